//! A lake in object storage, which has no locks and no renames.
//!
//! A writer uploads to `_lake/spare/`, and commits by replacing the manifest on condition that it is still the one that
//! the writer read. Files then move, by a copy and a delete: new ones into their tables' folders, and replaced ones to
//! `_lake/replaced/`. No one can know of readers or of other writers, so what is left over is deleted by its age.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};

use bytes::Bytes;
use chrono::TimeDelta;
use futures::{StreamExt, TryStreamExt, stream};
use object_store::buffered::BufWriter;
use object_store::{ObjectMeta, ObjectStoreExt, PutMode, UpdateVersion};
use tracelode_core::trace::Digest;
use tracelode_core::{Context, Error, Result};

use super::manifest::{DataFile, Manifest, is_part_name, is_table_name};
use crate::objects::{Remote, public_form, wait};

const MANIFEST: &str = "_lake/manifest.json";
const SPARE: &str = "_lake/spare";
const REPLACED: &str = "_lake/replaced";

/// The longest that a reader can count on.
const REPLACED_STAY: TimeDelta = TimeDelta::days(1);
/// An upload that no commit has taken up by then is a dead writer's.
const UPLOADS_STAY: TimeDelta = TimeDelta::days(7);
/// So a living one must be done well before.
pub(crate) const LONGEST_WRITE: TimeDelta = TimeDelta::days(6);

const PART_BYTES: usize = 8 << 20;
const REQUESTS_AT_ONCE: usize = 16;

#[derive(Debug)]
pub(crate) struct Bucket {
    pub remote: Remote,
    /// This machine's folder for it: drafts, the memo of ingest, the report.
    pub local: PathBuf,
}

/// What a conditional write compares; `None` if there is no manifest yet.
pub(crate) type Tag = Option<UpdateVersion>;

/// A data file, which may move while it is read.
pub(crate) struct Object {
    remote: Remote,
    /// Where it may be, the likeliest first.
    places: [String; 3],
}

impl Object {
    pub async fn read(&mut self, ranges: Vec<Range<u64>>) -> io::Result<Vec<Bytes>> {
        // It moves at most twice, so two rounds cannot both miss it.
        let mut looks = 2 * self.places.len();
        loop {
            let (key, ranges) = (self.remote.under(&self.places[0]), ranges.clone());
            looks -= 1;
            match self.remote.ask(|store| async move { store.get_ranges(&key, &ranges).await }).await {
                Err(error) if error.kind() == ErrorKind::NotFound && looks > 0 => self.places.rotate_left(1),
                read => return read,
            }
        }
    }
}

impl Bucket {
    pub fn open(url: &str) -> Result<Self> {
        if !url.starts_with("s3://") {
            return Err(Error::Usage(format!("{}: a lake must be a folder, or s3://BUCKET/FOLDER", public_form(url))));
        }
        let remote = Remote::open(url)?;
        let home = std::env::var_os("XDG_DATA_HOME").filter(|it| !it.is_empty()).map(PathBuf::from);
        let home = home.or_else(|| Some(std::env::home_dir()?.join(".local/share"))).unwrap_or_else(std::env::temp_dir);
        let endpoint = ["AWS_ENDPOINT_URL", "AWS_ENDPOINT"].into_iter().find_map(|name| std::env::var(name).ok());
        let id = Digest::default().text(remote.url.as_str()).text(endpoint.as_deref()).finish();
        Ok(Bucket { local: home.join("tracelode").join(id.to_string()), remote })
    }

    fn name_of(&self, relative: &str) -> String {
        format!("{}/{relative}", self.remote.url)
    }

    pub fn object(&self, table: &str, name: &str) -> Object {
        Object {
            remote: self.remote.clone(),
            places: [table, SPARE, REPLACED].map(|folder| format!("{folder}/{name}")),
        }
    }

    /// All objects under a folder of the lake, by their names from the lake's top.
    pub fn list(&self, folder: &str) -> Result<Vec<(String, ObjectMeta)>> {
        let key = self.remote.under(folder);
        let listed = wait(self.remote.ask(|store| store.list(Some(&key)).try_collect::<Vec<_>>()));
        let named = |meta: ObjectMeta| (self.remote.relative(&meta.location).to_owned(), meta);
        Ok(listed.context(self.name_of(folder))?.into_iter().map(named).collect())
    }

    /// The data files under a folder of the lake, each with the folder that it lies in and its name.
    fn parts(&self, folder: &str) -> Result<Vec<(String, String, ObjectMeta)>> {
        let part = |(path, meta): (String, ObjectMeta)| {
            let (folder, name) = path.rsplit_once('/').filter(|(_, name)| is_part_name(name))?;
            Some((folder.to_owned(), name.to_owned(), meta))
        };
        Ok(self.list(folder)?.into_iter().filter_map(part).collect())
    }

    pub fn has_tables(&self) -> Result<bool> {
        Ok(self.parts("")?.iter().any(|(folder, ..)| is_table_name(folder)))
    }

    pub fn keeps_replaced_files(&self) -> Result<bool> {
        Ok(!self.parts(REPLACED)?.is_empty())
    }

    pub fn holds(&self, table: &str, files: &[DataFile]) -> bool {
        let mut missing: HashSet<(String, u64)> = files.iter().map(|file| (file.name.clone(), file.bytes)).collect();
        [table, SPARE, table, REPLACED].into_iter().any(|folder| {
            for (_, name, meta) in self.parts(folder).unwrap_or_default() {
                missing.remove(&(name, meta.size));
            }
            missing.is_empty()
        })
    }

    pub fn load(&self) -> Result<Option<(Manifest, ObjectMeta)>> {
        let key = self.remote.under(MANIFEST);
        let fetched = wait(self.remote.ask(|store| async move {
            let object = store.get(&key).await?;
            Ok((object.meta.clone(), object.bytes().await?))
        }));
        match fetched {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            other => {
                let (meta, bytes) = other.context(&self.remote.url)?;
                Ok(Some((Manifest::parse(&bytes, &self.name_of(MANIFEST))?, meta)))
            }
        }
    }

    pub fn upload(&self, draft: &Path, name: &str) -> Result<()> {
        let (key, mut file) = (self.remote.under(&format!("{SPARE}/{name}")), File::open(draft).at(draft)?);
        let failed = |source: io::Error| object_store::Error::Generic { store: "S3", source: Box::new(source) };
        let upload = self.remote.ask(|store| async move {
            let mut writer = BufWriter::with_capacity(store, key, PART_BYTES).with_max_concurrency(2);
            loop {
                let mut part = Vec::new();
                if (&mut file).take(PART_BYTES as u64).read_to_end(&mut part).map_err(failed)? == 0 {
                    return tokio::io::AsyncWriteExt::shutdown(&mut writer).await.map_err(failed);
                }
                writer.put(part.into()).await?;
            }
        });
        wait(upload).context(self.name_of(SPARE))
    }

    fn put_if(&self, relative: &str, content: Vec<u8>, tag: Tag) -> io::Result<()> {
        let (key, mode) = (self.remote.under(relative), tag.map_or(PutMode::Create, PutMode::Update));
        wait(self.remote.ask(|store| async move { store.put_opts(&key, content.into(), mode.into()).await })).map(drop)
    }

    /// Replaces the manifest, unless another writer has. That is `AlreadyExists`.
    pub fn swap(&self, manifest: &Manifest, tag: Tag) -> io::Result<()> {
        self.put_if(MANIFEST, manifest.to_bytes()?, tag)
    }

    /// Some servers take a condition and ignore it. Writers would then undo each other's commits.
    pub fn check_conditions(&self, writer: u64) -> Result<()> {
        let probe = format!("_lake/probe-{writer}");
        let wrong = UpdateVersion { e_tag: Some(format!("\"{}\"", "0".repeat(32))), version: None };
        let mut refusals = 0;
        for tag in [None, None, Some(wrong)] {
            match self.put_if(&probe, b"probe".to_vec(), tag) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => refusals += 1,
                other => other.context(&self.remote.url)?,
            }
        }
        self.relocate(vec![(probe, None)])?;
        let ignored = "the server ignores the conditions of writes (If-Match, If-None-Match), which a lake needs";
        if refusals < 2 { Err(ignored).context(&self.remote.url) } else { Ok(()) }
    }

    /// Moves each object, or deletes it if it has nowhere to go. Another writer may be doing the same.
    fn relocate(&self, moves: Vec<(String, Option<String>)>) -> Result<()> {
        let keys = |(from, to): &(String, Option<String>)| {
            (self.remote.under(from), to.as_ref().map(|to| self.remote.under(to)))
        };
        let one = |(from, to)| {
            let request = self.remote.ask(|store| async move {
                if let Some(to) = &to {
                    // Servers differ in what they answer if the source has just gone.
                    if let Err(error) = store.copy(&from, to).await {
                        return store.head(&from).await.and(Err(error));
                    }
                }
                store.delete(&from).await
            });
            async {
                request.await.or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
            }
        };
        wait(stream::iter(moves.iter().map(keys)).map(one).buffer_unordered(REQUESTS_AT_ONCE).try_collect())
            .context(&self.remote.url)
    }

    /// Deletes uploads that will be in no commit.
    pub fn discard(&self, names: impl Iterator<Item = String>) -> Result<()> {
        self.relocate(names.map(|name| (format!("{SPARE}/{name}"), None)).collect())
    }

    /// Makes the tables' folders match the manifest, and deletes what is too old to be needed.
    pub fn settle(&self) -> Result<()> {
        let mut settled = None;
        loop {
            // Listed first: whatever is then in a table's folder is of this manifest or of an earlier one.
            let parts = self.parts("")?;
            let Some((manifest, meta)) = self.load()?.filter(|(manifest, _)| Some(manifest.commit) != settled) else {
                return Ok(());
            };
            let files =
                manifest.tables.iter().flat_map(|(table, it)| it.files.iter().map(move |file| (&file.name, table)));
            let homes: HashMap<&String, &String> = files.collect();
            let mut moves = Vec::new();
            for (folder, name, part) in &parts {
                // Both times are the server's.
                let age = meta.last_modified - part.last_modified;
                let to = match (folder.as_str(), homes.get(name)) {
                    (SPARE, Some(table)) => Some(table.as_str()),
                    (SPARE, None) if age > UPLOADS_STAY => None,
                    (REPLACED, None) if age > REPLACED_STAY => None,
                    (table, None) if manifest.tables.contains_key(table) => Some(REPLACED),
                    _ => continue,
                };
                moves.push((format!("{folder}/{name}"), to.map(|to| format!("{to}/{name}"))));
            }
            if moves.is_empty() {
                return Ok(());
            }
            // A commit meanwhile may have replaced a file that is moved in here, so look again.
            self.relocate(moves)?;
            settled = Some(manifest.commit);
        }
    }
}
