//! The paths that the user gave, as places to start from.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use tracelode_core::{Context, Error, Result};

use crate::ingest::droidbot;
use crate::ingest::input::{Folder, Input};
use crate::ingest::remote::{Outage, locate};
use crate::objects::as_url;

pub(in crate::ingest) enum Root {
    Folder(Folder),
    /// Files of one folder. They are looked at together, so that `dumps/*.xml` is one run.
    Files {
        folder: Folder,
        files: Vec<Input>,
        named_beside: Vec<Folder>,
    },
}

impl Root {
    /// The paths made absolute and sorted, without those that lie inside another. Pipes are read here, once.
    pub fn of(paths: &[PathBuf], scratch: &Path, outage: &Outage) -> Result<Vec<Root>> {
        let (mut on_disk, mut pipes, mut urls) = (Vec::new(), Vec::new(), BTreeSet::new());
        for path in paths {
            if path.as_os_str() == "-" {
                if io::stdin().is_terminal() {
                    return Err(Error::Usage(
                        "- reads standard input, which is a terminal; pipe a recording in".into(),
                    ));
                }
                pipes.push(Input::from_pipe("standard input", io::stdin().lock(), scratch).context("standard input")?);
            } else if let Some(url) = as_url(path) {
                urls.insert(url);
            } else if is_pipe(path) {
                pipes.push(File::open(path).and_then(|pipe| Input::from_pipe("pipe", pipe, scratch)).at(path)?);
            } else {
                on_disk.push(resolve(path));
            }
        }
        on_disk.sort();
        on_disk.dedup_by(|inner, outer| inner.starts_with(outer) && inner.exists());

        let mut folders = Vec::new();
        let mut files: BTreeMap<PathBuf, Vec<Input>> = BTreeMap::new();
        for path in on_disk {
            match path.parent() {
                Some(parent) if path.is_file() => {
                    files.entry(parent.to_owned()).or_default().push(Input::on_disk(path))
                }
                _ => folders.push(Folder::on_disk(path)),
            }
        }
        let with_files = files.into_iter().map(|(folder, files)| {
            let named_beside = folders.iter().filter(|it| it.path.parent() == Some(&folder)).cloned().collect();
            Root::Files { folder: Folder::on_disk(folder), files, named_beside }
        });
        let mut roots: Vec<Root> = with_files.collect();
        roots.extend(folders.into_iter().map(Root::Folder));
        for url in urls {
            roots.push(match locate(url, scratch, outage)? {
                (folder, Some(file)) => Root::Files { folder, files: vec![file], named_beside: Vec::new() },
                (folder, None) => Root::Folder(folder),
            });
        }
        // The files that a piped trace names are looked for where the user is.
        let here = || Folder::on_disk(resolve(Path::new(".")));
        roots.extend(pipes.into_iter().map(|pipe| Root::Files {
            folder: here(),
            files: vec![pipe],
            named_beside: Vec::new(),
        }));
        Ok(roots)
    }

    pub fn paths(&self) -> Vec<&Path> {
        match self {
            Root::Folder(folder) => vec![&folder.path],
            Root::Files { files, .. } => files.iter().map(|file| file.path.as_path()).collect(),
        }
    }
}

pub(in crate::ingest) fn resolve(path: &Path) -> PathBuf {
    // A link to a file keeps its name, which may give its place in a series.
    let absolute = std::path::absolute(path).ok().filter(|path| path.is_file());
    if let Some(file) = absolute.and_then(|path| Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))) {
        return file;
    }
    let path = path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.to_owned());
    // Pointing at a run's `events` folder means that run.
    match path.parent() {
        Some(parent) if droidbot::is_part_of_run(&Folder::on_disk(path.clone())) => parent.to_owned(),
        _ => path,
    }
}

/// As the shell's `<(command)` gives.
fn is_pipe(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| std::os::unix::fs::FileTypeExt::is_fifo(&metadata.file_type()))
}
