//! Recognises and opens the files of instruction traces, compressed or not.

use std::io::{self, BufRead, Read};
use std::path::{Path, PathBuf};

use tracelode_core::text::decode;
use tracelode_core::trace::Id;
use tracelode_formats::calls::{log, template, text};
use xxhash_rust::xxh3::Xxh3;

use crate::ingest::input::{Folder, Input};

/// Something to ingest.
pub(in crate::ingest) enum Source {
    Text(Input),
    Binary { folder: PathBuf, templates: Vec<Input>, logs: Vec<Input> },
    Models(Input),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::ingest) enum Kind {
    Text,
    Template,
    Log,
    Models,
}

/// A file's content, as far as it could be read when it was hashed. A recorder may still be adding to it.
#[derive(Clone)]
pub(super) struct Content {
    pub file: Input,
    pub hash: Id,
    pub bytes: u64,
    is_whole: bool,
}

impl Content {
    pub fn of(file: &Input) -> Self {
        let (mut hash, mut bytes) = (Xxh3::new(), 0);
        let read = file.open_unlimited().and_then(|mut input| {
            while let buffer @ [_, ..] = input.fill_buf()? {
                let length = buffer.len();
                hash.update(buffer);
                input.consume(length);
                bytes += length as u64;
            }
            Ok(())
        });
        Content { file: file.clone(), hash: Id(hash.digest()), bytes, is_whole: read.is_ok() }
    }

    /// Gives the bytes that were hashed, and then whatever error ended them.
    pub fn open(&self) -> io::Result<impl BufRead + use<>> {
        Ok(self.file.open_unlimited()?.take(if self.is_whole { self.bytes } else { u64::MAX }))
    }
}

impl Kind {
    pub fn by_ending(ending: &str) -> Option<Kind> {
        match ending {
            "trace" => Some(Kind::Text),
            "template" => Some(Kind::Template),
            "tlog" => Some(Kind::Log),
            "models" => Some(Kind::Models),
            _ => None,
        }
    }

    pub fn by_content(head: &[u8]) -> Option<Kind> {
        if head.starts_with(log::MAGIC) {
            return Some(Kind::Log);
        }
        let (head, _) = decode(head);
        let mut lines = head.lines().map(str::trim_ascii);
        match lines.find(|line| !line.is_empty() && !line.starts_with("//"))?.split_ascii_whitespace().next()? {
            text::MAGIC => Some(Kind::Text),
            template::MAGIC => Some(Kind::Template),
            _ => None,
        }
    }
}

impl Source {
    /// The sources that these files of `folder` make up. A template or a log that the user named stands for all there.
    pub fn group(folder: &Folder, mut files: Vec<(Kind, Input)>, is_named: bool) -> Vec<Source> {
        let is_binary = |kind: &Kind| matches!(kind, Kind::Template | Kind::Log);
        if is_named && files.iter().any(|(kind, _)| is_binary(kind)) {
            files.retain(|(kind, _)| !is_binary(kind));
            let kind = |file: &Input| Kind::by_ending(file.name().to_lowercase().rsplit_once('.')?.1).filter(is_binary);
            let all = folder.list().unwrap_or_default().files.into_iter().filter(|file| !file.is_special());
            files.extend(all.filter_map(|file| Some((kind(&file)?, file))));
        }
        let of = |kind: Kind| files.iter().filter(move |(own, _)| *own == kind).map(|(_, file)| file.clone());
        let (templates, logs): (Vec<Input>, Vec<Input>) = (of(Kind::Template).collect(), of(Kind::Log).collect());
        // Other tools use these endings as well. One file of ours is enough to claim the damaged ones beside it.
        let is_ours = |file: &Input| file.head().is_ok_and(|head| Kind::by_content(&head).is_some());
        let is_ours = templates.iter().chain(&logs).any(is_ours);
        let binary = is_ours.then(|| Source::Binary { folder: folder.path.clone(), templates, logs });
        of(Kind::Text).map(Source::Text).chain(binary).chain(of(Kind::Models).map(Source::Models)).collect()
    }

    pub fn path(&self) -> &Path {
        match self {
            Source::Text(file) | Source::Models(file) => &file.path,
            Source::Binary { folder, .. } => folder,
        }
    }
}
