//! Decides which files of one folder make up one recording.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use rayon::prelude::*;
use tracelode_formats::Diagnostic;

use super::kind::Kind;
use super::series::{self, numbers, stem};
use super::{Found, nothing};
use crate::ingest::Options;
use crate::ingest::calls::Source;
use crate::ingest::droidbot::RunFolder;
use crate::ingest::input::{Folder, Input, Listing};
use crate::ingest::readers::{InputFormat, Recording, RicoTrace, Trace};
use crate::ingest::recording::Issue;
use crate::storage::Family;

/// What one folder holds.
#[derive(Default)]
pub(super) struct Group {
    pub finds: Vec<Found>,
    pub apks: Vec<Input>,
    /// Pictures that go with no recording.
    pub pictures: Vec<Input>,
    pub unknown: Vec<Input>,
    /// Whether a recorder owns the folder, so that its other files are no surprise.
    pub is_run_folder: bool,
    /// The same for a recorder whose traces cannot be read.
    is_foreign: bool,
    /// A folder under which the pictures are those of a recording here.
    pub paired_folder: Option<PathBuf>,
}

struct Files(Vec<(Kind, Input)>);

impl Files {
    fn take(&mut self, wanted: Kind) -> Vec<Input> {
        self.0.extract_if(.., |(kind, _)| *kind == wanted).map(|(_, file)| file).collect()
    }
}

impl Group {
    /// Takes the files out of `listing`, and the folders that are parts of a recording.
    pub fn of(
        folder: &Folder,
        listing: &mut Listing,
        run: Option<RunFolder>,
        beside: &[Folder],
        options: &Options,
        is_named: bool,
    ) -> Self {
        let (mut group, only) = (Group::default(), options.only);
        let mut files = Files(Vec::new());
        drop_packed_copies(&mut listing.files);
        let kind_of = |file: &Input| match Kind::of(file, is_named) {
            Ok(kind @ (Kind::Archive(_) | Kind::Picture)) => Ok(kind),
            kind => options.readers.of(file).map_or(kind, |nth| Ok(Kind::Custom(nth))),
        };
        let kinds: Vec<_> = listing.files.par_iter().map(kind_of).collect();
        for (file, kind) in listing.files.drain(..).zip(kinds) {
            match kind {
                Ok(Kind::Archive(kind)) => group.finds.push(Found::Archive { input: file, kind, is_named }),
                Ok(Kind::Foreign(tool)) => {
                    let message = format!("is a trace of {tool}, which this release cannot read");
                    group.finds.push(nothing(&file.path, "unknown_format", message));
                    group.is_foreign = true;
                }
                // Only its header tells a trace in our format, so one that has lost it would go unnoticed.
                Ok(Kind::Unknown) if !is_named && only != Some(Family::Calls) && file.name().ends_with(".jsonl") => {
                    let what = if file.bytes == 0 { "is empty" } else { "does not start with {\"tracelode\": 1}" };
                    group.finds.push(nothing(&file.path, "not_a_recording", what));
                }
                Ok(kind) => files.0.push((kind, file)),
                Err(error) => {
                    let issue = Issue::of(&file.path, Diagnostic::of_error(&error));
                    group.finds.push(Found::Nothing(file.path, issue));
                }
            }
        }
        let mut finds = Vec::new();
        if only != Some(Family::Calls) {
            finds.extend(group.recordings(folder, listing, run, beside, &mut files).into_iter().map(Found::Recording));
            group.pictures = files.take(Kind::Picture);
        }
        if only.is_none() {
            group.apks = files.take(Kind::Code);
        }
        if only != Some(Family::Gui) {
            let calls = files.0.extract_if(.., |(kind, _)| matches!(kind, Kind::Calls(_)));
            let calls =
                calls.filter_map(|(kind, file)| if let Kind::Calls(kind) = kind { Some((kind, file)) } else { None });
            finds.extend(Source::group(folder, calls.collect(), is_named).into_iter().map(Found::Calls));
        }
        // Before the archives, so that a run that is here both packed and unpacked has its folder as its source.
        group.finds.splice(0..0, finds);
        group.unknown =
            if is_named { files.0.into_iter().map(|(_, file)| file).collect() } else { files.take(Kind::Unknown) };
        group
    }

    fn recordings(
        &mut self,
        folder: &Folder,
        listing: &mut Listing,
        run: Option<RunFolder>,
        beside: &[Folder],
        files: &mut Files,
    ) -> Vec<Recording> {
        let mut recordings = Vec::new();
        if let Some(run) = run {
            // DroidBot keeps the output of `getevent`, which only echoes the events that it sent.
            files.take(Kind::Inputs(InputFormat::Getevent));
            recordings.push(Recording::new(folder.path.clone(), Trace::DroidBot(run)));
        } else if let Some(trace) = rico_trace(listing, files) {
            recordings.push(Recording::new(folder.path.clone(), Trace::Rico(trace)));
        }
        let is_owned = !recordings.is_empty();

        let mut series = series::of_dumps(files.take(Kind::Dump), &mut files.0);
        series.extend(files.take(Kind::RicoHierarchy).into_iter().map(series::of_one_rico_screen));
        if !series.is_empty() {
            let mut pictures = files.take(Kind::Picture);
            let mut folders = listing.folders.iter().filter(|inner| series::is_for_pictures(inner)).chain(beside);
            if let Some(image_folder) =
                folders.find(|image_folder| pictures.is_empty() && image_folder.path != folder.path)
            {
                pictures = image_folder.list().map(|listing| listing.files).unwrap_or_default();
                pictures.retain(|file| Kind::of(file, false).is_ok_and(|kind| kind == Kind::Picture));
                self.paired_folder = Some(image_folder.path.clone());
            }
            files.0.extend(series::pair(&mut series, pictures).into_iter().map(|picture| (Kind::Picture, picture)));
        }
        let is_alone = !is_owned && series.len() == 1;
        for series in series {
            let source = if is_alone && series.frames.len() > 1 { &folder.path } else { series.first_path() };
            recordings.push(Recording::new(source.to_owned(), Trace::Frames(series)));
        }
        // The lines of a trace name their own screenshots.
        if self.paired_folder.is_none() && files.0.iter().any(|(kind, _)| *kind == Kind::JsonLines) {
            self.paired_folder =
                listing.folders.iter().find(|it| series::is_for_pictures(it)).map(|it| it.path.clone());
        }
        for (kind, file) in
            files.0.extract_if(.., |(kind, _)| matches!(kind, Kind::Inputs(_) | Kind::JsonLines | Kind::Custom(_)))
        {
            recordings.push(Recording::new(
                file.path.clone(),
                match kind {
                    Kind::Inputs(format) => Trace::Inputs(format, file),
                    Kind::Custom(nth) => Trace::JsonLines(folder.clone(), file, Some(nth)),
                    _ => Trace::JsonLines(folder.clone(), file, None),
                },
            ));
        }
        self.is_run_folder = is_owned || self.is_foreign;
        if recordings.iter().any(|recording| matches!(recording.trace, Trace::JsonLines(..))) {
            self.paired_folder = Some(folder.path.clone());
        }

        let mut alone = files.take(Kind::Stack);
        let logs = files.take(Kind::Logcat);
        for log in logs.iter().cloned() {
            match if is_owned { recordings.first_mut() } else { owner(&mut recordings, &log, &logs) } {
                Some(recording) => recording.logs.push(log),
                None => alone.push(log),
            }
        }
        recordings.extend(alone.into_iter().map(|log| Recording::new(log.path.clone(), Trace::Log(log))));
        recordings
    }
}

/// The only recording with steps, or else the only one that is named like the log.
fn owner<'a>(recordings: &'a mut [Recording], log: &Input, logs: &[Input]) -> Option<&'a mut Recording> {
    let mut stepped: Vec<&mut Recording> = recordings.iter_mut().filter(|recording| recording.has_steps()).collect();
    // A script only says what a recording beside it was to do.
    let is_script = |recording: &&mut Recording| matches!(recording.trace, Trace::Inputs(InputFormat::MonkeyScript, _));
    if !stepped.iter().all(is_script) {
        stepped.retain(|recording| !is_script(recording));
    }
    let has_own_log = |recording: &&mut Recording| logs.iter().any(|log| is_named_like(log, &recording.source));
    let is_rotated = |other: &Input| stem(&log.path) == other.name().to_lowercase();
    if stepped.len() > 1 || stepped.iter().any(has_own_log) && !logs.iter().any(is_rotated) {
        stepped.retain(|recording| is_named_like(log, &recording.source));
    }
    stepped.into_iter().exactly_one().ok()
}

fn is_named_like(log: &Input, source: &Path) -> bool {
    let [own, other] = [stem(&log.path), stem(source)];
    own.split('.').next() == other.split('.').next() || !numbers(&own).is_empty() && numbers(&own) == numbers(&other)
}

/// `gzip -k` leaves the original beside its copy.
fn drop_packed_copies(files: &mut Vec<Input>) {
    let original = |copy: &Input| {
        let path = Some(copy.path.with_file_name(copy.name())).filter(|path| *path != copy.path)?;
        Some(&files[files.binary_search_by(|file| file.path.cmp(&path)).ok()?])
    };
    let is_copy = |file: &Input| original(file).is_some_and(|original| original.head().ok() == file.head().ok());
    let mut are_copies = files.iter().map(is_copy).collect::<Vec<_>>().into_iter();
    files.retain(|_| are_copies.next() == Some(false));
}

fn rico_trace(listing: &mut Listing, files: &mut Files) -> Option<RicoTrace> {
    let is_gestures = |(kind, file): &(Kind, Input)| *kind == Kind::RicoGestures || file.name() == "gestures.json";
    let has_trees = listing.folders.iter().any(|inner| inner.name == "view_hierarchies");
    let at = files.0.iter().position(|file| is_gestures(file) && (has_trees || file.0 == Kind::RicoGestures))?;
    let mut take = |name: &str| {
        let at = listing.folders.iter().position(|inner| inner.name == name)?;
        // One that cannot be listed stays, and the walk reports it.
        let mut files = listing.folders[at].list().ok()?.files;
        files.retain(|file| !file.name().starts_with('.'));
        listing.folders.remove(at);
        Some(files)
    };
    Some(RicoTrace {
        gestures: files.0.remove(at).1,
        hierarchies: take("view_hierarchies").unwrap_or_default(),
        screenshots: take("screenshots").unwrap_or_default(),
    })
}
