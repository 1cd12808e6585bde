//! Recognises and opens the files of instruction traces, compressed or not.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::Xxh3;

use super::{log, template, text};
use crate::trace::Id;

const ZSTD_MAGIC: [u8; 4] = [0x28, 0xB5, 0x2F, 0xFD];
/// How far into a text file its first line that counts is looked for.
const SNIFF_BYTES: u64 = 64 << 10;

/// Something to ingest.
#[derive(Debug)]
pub(in crate::ingest) enum Source {
    Text(PathBuf),
    Binary { folder: PathBuf, templates: Vec<PathBuf>, logs: Vec<PathBuf> },
    Models(PathBuf),
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Text,
    Template,
    Log,
    Models,
}

pub(super) fn open(path: &Path) -> io::Result<Box<dyn BufRead + Send>> {
    let mut file = BufReader::with_capacity(1 << 16, File::open(path)?);
    if !file.fill_buf()?.starts_with(&ZSTD_MAGIC) {
        return Ok(Box::new(file));
    }
    Ok(Box::new(BufReader::with_capacity(1 << 16, zstd::Decoder::with_buffer(file)?)))
}

/// A file's content, as far as it could be read when it was hashed. A recorder may still be adding to it.
#[derive(Clone, Debug)]
pub(super) struct Content {
    pub path: PathBuf,
    pub hash: Id,
    pub bytes: u64,
    is_whole: bool,
}

impl Content {
    pub fn of(path: &Path) -> Self {
        let (mut hash, mut bytes) = (Xxh3::new(), 0);
        let read = open(path).and_then(|mut input| {
            while let buffer @ [_, ..] = input.fill_buf()? {
                let length = buffer.len();
                hash.update(buffer);
                input.consume(length);
                bytes += length as u64;
            }
            Ok(())
        });
        Content { path: path.to_owned(), hash: Id(hash.digest()), bytes, is_whole: read.is_ok() }
    }

    /// Gives the bytes that were hashed, and then whatever error ended them.
    pub fn open(&self) -> io::Result<impl BufRead + use<>> {
        Ok(open(&self.path)?.take(if self.is_whole { self.bytes } else { u64::MAX }))
    }
}

fn kind_by_name(path: &Path) -> Option<Kind> {
    let name = path.file_name()?.to_string_lossy().to_lowercase();
    match name.strip_suffix(".zst").unwrap_or(&name).rsplit_once('.')?.1 {
        "trace" => Some(Kind::Text),
        "template" => Some(Kind::Template),
        "tlog" => Some(Kind::Log),
        "models" => Some(Kind::Models),
        _ => None,
    }
}

fn kind_by_content(path: &Path) -> Option<Kind> {
    let mut head = Vec::new();
    // What came before an error is enough to tell, and reading the file reports the error.
    let _ = open(path).ok()?.take(SNIFF_BYTES).read_to_end(&mut head);
    if head.starts_with(log::MAGIC) {
        return Some(Kind::Log);
    }
    let head = String::from_utf8_lossy(&head);
    let mut lines = head.trim_start_matches('\u{feff}').lines().map(str::trim_ascii);
    match lines.find(|line| !line.is_empty() && !line.starts_with("//"))?.split_ascii_whitespace().next()? {
        text::MAGIC => Some(Kind::Text),
        template::MAGIC => Some(Kind::Template),
        _ => None,
    }
}

impl Source {
    /// The sources that lie directly in `folder`.
    pub fn list(folder: &Path) -> Vec<Source> {
        let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let mut named: Vec<_> =
            paths.filter_map(|path| Some((kind_by_name(&path).filter(|_| path.is_file())?, path))).collect();
        named.sort_by(|a, b| a.1.cmp(&b.1));
        let of = |kind: Kind| named.iter().filter(move |(own, _)| *own == kind).map(|(_, path)| path.clone());
        let logs: Vec<PathBuf> = of(Kind::Log).collect();
        // Other tools use these endings as well. One file of ours is enough to claim the damaged ones beside it.
        let texts = of(Kind::Text).filter(|path| kind_by_content(path) == Some(Kind::Text));
        let templates: Vec<PathBuf> = of(Kind::Template).collect();
        let is_ours = templates.iter().chain(&logs).any(|path| kind_by_content(path).is_some());
        let binary = is_ours.then(|| Source::Binary { folder: folder.into(), templates, logs });
        texts.map(Source::Text).chain(binary).chain(of(Kind::Models).map(Source::Models)).collect()
    }

    /// The source that a file named by the user is, or is part of.
    pub fn of_file(path: &Path) -> Option<Source> {
        match path.is_file().then(|| kind_by_content(path).or(kind_by_name(path)))?? {
            Kind::Text => Some(Source::Text(path.to_owned())),
            Kind::Models => Some(Source::Models(path.to_owned())),
            Kind::Template | Kind::Log => {
                Source::list(path.parent()?).into_iter().find(|source| matches!(source, Source::Binary { .. }))
            }
        }
    }

    pub fn path(&self) -> &Path {
        match self {
            Source::Text(path) | Source::Models(path) | Source::Binary { folder: path, .. } => path,
        }
    }
}
