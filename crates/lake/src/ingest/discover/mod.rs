//! Finds the recordings under the paths that the user gave.

mod group;
mod kind;
mod roots;
mod series;

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use self::group::Group;
pub(super) use self::roots::{Root, resolve};
use super::Options;
use super::calls::Source;
use super::droidbot::RunFolder;
use super::input::{Archive, ArchiveKind, Folder, Input, Listing};
use super::readers::{Recording, Trace};
use super::recording::Issue;
use crate::storage::Family;

pub(super) enum Found {
    Recording(Recording),
    Calls(Source),
    Apk(Input),
    /// It is opened only if it has changed.
    Archive {
        input: Input,
        kind: ArchiveKind,
        is_named: bool,
    },
    /// A path that gave no run, and why.
    Nothing(PathBuf, Issue),
    /// A file in no known format.
    PassedOver(PathBuf),
}

fn nothing(path: &Path, problem: &'static str, message: impl Into<String>) -> Found {
    Found::Nothing(path.to_owned(), Issue::skipped(problem, path, message))
}

/// Gives each find to `emit`, in order of path, until it breaks.
pub(super) struct Walk<'a, F> {
    options: &'a Options,
    emit: F,
    /// Links can lead to one folder by several paths, or back to an ancestor.
    seen: HashSet<PathBuf>,
    found_any: bool,
    /// Folders with only pictures. Most hold icons, so they count as runs only if there is nothing else.
    image_folders: Vec<(Folder, Vec<Input>)>,
    /// The same goes for APKs, which often lie beside the runs that were made of them.
    apks: Vec<Input>,
    /// Folders under which the pictures are those of a recording.
    paired: HashSet<PathBuf>,
}

impl<'a, F: FnMut(Found) -> ControlFlow<()>> Walk<'a, F> {
    pub fn new(options: &'a Options, emit: F) -> Self {
        let (seen, image_folders, apks, paired) = Default::default();
        Walk { options, emit, seen, found_any: false, image_folders, apks, paired }
    }

    pub fn root(&mut self, root: &Root) -> ControlFlow<()> {
        match root {
            Root::Folder(folder) => self.tree(folder, true),
            Root::Files { folder, files, named_beside } => {
                let mut listing = Listing { files: files.clone(), folders: named_beside.clone() };
                let group = Group::of(folder, &mut listing, None, &[], self.options, true);
                for file in &group.unknown {
                    let what = if file.bytes == 0 { "is empty" } else { "is a file, not a recording" };
                    self.not_a_recording(&file.path, what)?;
                }
                let apks = group.apks.into_iter().map(Found::Apk);
                group.finds.into_iter().chain(apks).try_for_each(|found| self.found(found))?;
                let pictures = if group.paired_folder.is_some() { Vec::new() } else { group.pictures };
                // Those of the named folders that hold its pictures are no runs of their own.
                let is_paired =
                    |beside: &&Folder| group.paired_folder.as_ref().is_some_and(|it| beside.path.starts_with(it));
                self.paired.extend(named_beside.iter().filter(is_paired).map(|beside| beside.path.clone()));
                self.pictures_as_runs(vec![(folder.clone(), pictures)])
            }
        }
    }

    pub fn archive(&mut self, input: &Input, kind: ArchiveKind, is_named: bool, scratch: &Path) -> ControlFlow<()> {
        match Archive::open(input, kind, scratch) {
            Ok(Archive { root, damage: None }) => self.tree(&root, is_named),
            Ok(Archive { root, damage: Some(damage) }) => {
                // Under a name of its own, since the archive's top can be a run's folder.
                let message = format!("{damage}; the members before that were read");
                let issue = Issue::skipped("damaged_archive", &input.path, message);
                self.found(Found::Nothing(input.path.join(""), issue))?;
                self.tree(&root, false)
            }
            Err(error) if error.kind() == std::io::ErrorKind::FileTooLarge => {
                self.found(nothing(&input.path, "too_large", error.to_string()))
            }
            Err(error) => {
                self.found(nothing(&input.path, "damaged_archive", format!("is not a readable archive: {error}")))
            }
        }
    }

    fn found(&mut self, found: Found) -> ControlFlow<()> {
        self.found_any = true;
        (self.emit)(found)
    }

    fn tree(&mut self, top: &Folder, is_named: bool) -> ControlFlow<()> {
        self.found_any = self.seen.contains(&top.path);
        // Each with the folders beside it, and whether it lies in a run's folder.
        let mut todo = vec![(top.clone(), Vec::new(), false)];
        while let Some((folder, beside, is_inside_run)) = todo.pop() {
            if !self.seen.insert(folder.path.clone()) {
                continue;
            }
            let (mut listing, run) = match self.list(&folder) {
                Ok(listed) => listed,
                Err(error) => {
                    self.found(nothing(&folder.path, "unreadable_path", format!("cannot be read: {error}")))?;
                    continue;
                }
            };
            let mut group = Group::of(&folder, &mut listing, run, &beside, self.options, false);
            self.paired.extend(group.paired_folder.take());
            let is_inside_run = is_inside_run || group.is_run_folder;
            if !is_inside_run {
                group.unknown.iter().try_for_each(|file| (self.emit)(Found::PassedOver(file.path.clone())))?;
                self.apks.append(&mut group.apks);
                // DroidBot saves its first picture before its first event.
                let is_image_folder = !group.pictures.is_empty() && !folder.name.ends_with("states");
                self.image_folders.extend(is_image_folder.then_some((folder, group.pictures)));
            }
            group.finds.into_iter().try_for_each(|found| self.found(found))?;
            let image_folders: Vec<Folder> =
                listing.folders.iter().filter(|it| series::is_for_pictures(it)).cloned().collect();
            todo.extend(listing.folders.into_iter().rev().map(|inner| (inner, image_folders.clone(), is_inside_run)));
        }
        let apks = std::mem::take(&mut self.apks);
        if is_named && !self.found_any {
            apks.into_iter().try_for_each(|apk| self.found(Found::Apk(apk)))?;
        }
        let mut image_folders = std::mem::take(&mut self.image_folders);
        let has_paired_pictures = self.paired.contains(&top.path) && !image_folders.is_empty();
        if self.found_any || has_paired_pictures || !is_named {
            image_folders.retain(|(folder, _)| !folder.path.ancestors().any(|outer| self.paired.contains(outer)));
            let mut pictures = image_folders.into_iter().flat_map(|(_, pictures)| pictures);
            return pictures.try_for_each(|picture| (self.emit)(Found::PassedOver(picture.path)));
        }
        if image_folders.is_empty() {
            self.not_a_recording(&top.path, "holds no recording")
        } else {
            self.pictures_as_runs(image_folders)
        }
    }

    fn list(&self, folder: &Folder) -> std::io::Result<(Listing, Option<RunFolder>)> {
        let mut listing = folder.list()?;
        let is_lake = listing.folders.iter().any(|inner| inner.name == "_lake");
        let is_left_out =
            |name: &str| matches!(name, ".git" | "__MACOSX") || is_lake && matches!(name, "_lake" | "report");
        listing.folders.retain(|inner| !is_left_out(&inner.name));
        let run = RunFolder::take_from(folder, &mut listing)?;
        Ok((listing, run))
    }

    fn pictures_as_runs(&mut self, image_folders: Vec<(Folder, Vec<Input>)>) -> ControlFlow<()> {
        for (folder, pictures) in image_folders.into_iter().filter(|(_, pictures)| !pictures.is_empty()) {
            let source = if let [only] = pictures.as_slice() { only.path.clone() } else { folder.path };
            self.found(Found::Recording(Recording::new(source, Trace::Frames(series::of_pictures(pictures)))))?;
        }
        ControlFlow::Continue(())
    }

    fn not_a_recording(&mut self, path: &Path, what: &str) -> ControlFlow<()> {
        let runs = "a DroidBot, Kea, Genie or Rico folder, screen dumps, screenshots, a Monkey log or script, \
                    a getevent log, a logcat, a crash stack, or JSON Lines that start with {\"tracelode\": 1}";
        let calls = "an instruction trace (.trace, or .template with .tlog)";
        let expected = match self.options.only {
            Some(Family::Gui) => runs.to_owned(),
            Some(Family::Calls) => calls.to_owned(),
            Some(Family::Code) | None => format!("{runs}; or {calls}; or an APK"),
        };
        self.found(nothing(path, "not_a_recording", format!("{what}; expected {expected}")))
    }
}
