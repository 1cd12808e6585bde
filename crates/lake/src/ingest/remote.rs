//! Files that a URL names. Those in S3 are read in blocks as they are needed; one on a web server is fetched whole.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use futures::TryStreamExt;
use object_store::{GetOptions, ObjectMeta, ObjectStoreExt};
use tracelode_core::trace::Id;
use tracelode_core::{Context, Error, Result};

use super::input::{Folder, Input, position_after};
use crate::objects::{Download, Remote, public_form, wait};

/// Telling a format takes the first block. Each further one is larger, while the reading goes straight on.
const BLOCK_BYTES: [u64; 2] = [64 << 10, 8 << 20];

/// The first request that failed. That is no damage of a file, to note and pass over, so the ingest stores nothing.
pub(super) type Outage = Arc<OnceLock<String>>;

struct Object {
    remote: Remote,
    meta: ObjectMeta,
    outage: Outage,
}

/// What a URL names: a folder, or one of the files in it.
pub(super) fn locate(url: &str, scratch: &Path, outage: &Outage) -> Result<(Folder, Option<Input>)> {
    let path = PathBuf::from(public_form(url));
    let alone = |file: Input| {
        let members = BTreeMap::from([(file.path.clone(), file.clone())]);
        (Folder::of_members(path.parent().unwrap_or(&path), members), Some(file))
    };
    if url.starts_with("https://") || url.starts_with("http://") {
        let file = Download::start(url).and_then(|download| Input::from_pipe("", download, scratch));
        return Ok(alone(file.at(&path)?.at(path.clone())));
    }
    let remote = Remote::open(url)?;
    let key = remote.key.clone();
    let input = |meta: ObjectMeta| {
        let relative = remote.relative(&meta.location);
        let path = if relative.is_empty() { path.clone() } else { path.join(relative) };
        let version =
            Id::of(meta.e_tag.as_deref().unwrap_or_default()).then(meta.last_modified.timestamp().unsigned_abs());
        let object = Arc::new(Object { remote: remote.clone(), meta, outage: Arc::clone(outage) });
        Input::remote(path, object.meta.size, version.0, move || Box::new(ObjectReader::new(&object)))
    };
    let listed = wait(remote.ask(|store| store.list(Some(&key)).try_collect::<Vec<_>>())).at(&path)?;
    // Consoles mark a folder with an empty object of its name.
    let mut members: BTreeMap<PathBuf, Input> = listed.into_iter().map(input).map(|it| (it.path.clone(), it)).collect();
    let folders: Vec<PathBuf> = members.keys().flat_map(|path| path.parent()).map(Path::to_owned).collect();
    for folder in folders.iter().flat_map(|folder| folder.ancestors()).chain([&*path]) {
        members.remove(folder);
    }
    if !members.is_empty() {
        return Ok((Folder::of_members(&path, members), None));
    }
    match wait(remote.ask(|store| async move { store.head(&key).await })) {
        Err(error) if error.kind() == ErrorKind::NotFound || remote.key.as_ref().is_empty() => {
            Err(Error::Failed(format!("{}: no such file or folder", remote.url)))
        }
        meta => Ok(alone(input(meta.at(&path)?))),
    }
}

struct ObjectReader {
    object: Arc<Object>,
    position: u64,
    block_start: u64,
    block: Bytes,
}

impl ObjectReader {
    fn new(object: &Arc<Object>) -> Self {
        ObjectReader { object: Arc::clone(object), position: 0, block_start: 0, block: Bytes::new() }
    }

    fn fetch(&mut self, wanted: u64) -> io::Result<()> {
        let Object { remote, meta, outage } = &*self.object;
        let goes_on = self.position == self.block_start + self.block.len() as u64;
        let length =
            wanted.max(if goes_on { 4 * self.block.len() as u64 } else { 0 }).clamp(BLOCK_BYTES[0], BLOCK_BYTES[1]);
        let range = self.position..meta.size.min(self.position + length);
        let options = GetOptions { if_match: meta.e_tag.clone(), range: Some(range.into()), ..GetOptions::default() };
        let key = meta.location.clone();
        let block = wait(remote.ask(|store| async move { store.get_opts(&key, options).await?.bytes().await }));
        let note = |error: &io::Error| {
            let cause = if error.kind() == ErrorKind::AlreadyExists {
                "it changed while it was read".into()
            } else {
                error.to_string()
            };
            outage.get_or_init(|| format!("{}/{}: {cause}", remote.url, remote.relative(&meta.location)));
        };
        (self.block_start, self.block) = (self.position, block.inspect_err(note)?);
        Ok(())
    }
}

impl Read for ObjectReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if let Some(outage) = self.object.outage.get() {
            return Err(io::Error::other(outage.clone()));
        }
        if self.position >= self.object.meta.size {
            return Ok(0);
        }
        if !(self.block_start..self.block_start + self.block.len() as u64).contains(&self.position) {
            self.fetch(buffer.len() as u64)?;
        }
        let length = (&self.block[(self.position - self.block_start) as usize..]).read(buffer)?;
        self.position += length as u64;
        Ok(length)
    }
}

impl Seek for ObjectReader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = position_after(to, self.position, self.object.meta.size)?;
        Ok(self.position)
    }
}
