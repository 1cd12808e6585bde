//! How a transaction begins and ends: under a lock on a disk, and by a conditional write in a bucket.

use std::collections::HashSet;
use std::fs::{self};
use std::hash::{BuildHasher, RandomState};
use std::io::ErrorKind;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use object_store::{ObjectMeta, UpdateVersion};
use tracelode_core::{Context, Error, Progress, Result};

use super::bucket::{LONGEST_WRITE, Tag};
use super::disk::{self};
use super::folder::Place;
use super::manifest::Manifest;
use super::parquet_file::Drafts;
use super::transaction::Claim;
use super::{Lake, TableDef, Transaction};

/// Each conflict means that another writer got on, so only a crowd of them uses these up.
const MAX_ATTEMPTS: u32 = 20;
/// A writer that lost the server's answer finds its commit among this many.
const WRITERS_KEPT: usize = 256;

fn tag_of(meta: ObjectMeta) -> Tag {
    Some(UpdateVersion { e_tag: meta.e_tag, version: meta.version })
}

fn random() -> u64 {
    RandomState::new().hash_one(std::process::id())
}

/// Decides whether a write is done again.
#[derive(Default)]
pub struct Attempts(u32);

impl Attempts {
    /// `None` after a conflict, and a pause that keeps two writers from meeting again.
    pub fn settle<T>(&mut self, result: Result<T>, progress: &dyn Progress) -> Option<Result<T>> {
        self.0 += 1;
        match result {
            Err(Error::Conflict(conflict)) if self.0 < MAX_ATTEMPTS => {
                progress.note(&format!("{conflict}; starting again"));
                std::thread::sleep(Duration::from_millis(random() % (200 * u64::from(self.0))));
                None
            }
            result => Some(result),
        }
    }
}

/// Does a write until it meets no conflict.
pub fn until_committed<T>(progress: &dyn Progress, mut write: impl FnMut() -> Result<T>) -> Result<T> {
    let mut attempts = Attempts::default();
    loop {
        if let Some(result) = attempts.settle(write(), progress) {
            return result;
        }
    }
}

impl Lake {
    /// Begins to write. On a disk that waits for any other writer.
    pub fn begin(&self, progress: &dyn Progress) -> Result<Transaction> {
        let (base, drafts, first_number, claim) = match &self.folder.place {
            Place::Disk(disk) => {
                let held = disk.lock_for_writing(progress)?;
                let base = self.load()?.0;
                disk.settle(&base)?;
                (base, disk.spare(), 0, Claim::Lock { disk: disk.clone(), _held: held })
            }
            Place::Bucket(bucket) => {
                // Writers cannot see each other, so each numbers its files from a random start.
                let (first_number, internal) = (random() >> 1, self.folder.internal());
                let (base, meta) = self.load()?;
                if meta.is_none() {
                    bucket.check_conditions(first_number)?;
                }
                let drafts =
                    fs::create_dir_all(&internal).and_then(|()| tempfile::tempdir_in(&internal)).at(&internal)?;
                let (bucket, tag, path) = (Arc::clone(bucket), meta.and_then(tag_of), drafts.path().to_owned());
                let claim =
                    Claim::Condition { bucket, tag, began: SystemTime::now(), is_in_doubt: false, _drafts: drafts };
                (base, path, first_number, claim)
            }
        };
        let drafts = Arc::new(Drafts::new(self.folder.clone(), drafts, base.commit + 1, first_number));
        Ok(Transaction { manifest: base.clone(), base, drafts, claim })
    }
}

impl Transaction {
    /// Publishes the changes, if there are any. In a bucket this can be an [`Error::Conflict`].
    pub fn commit(mut self) -> Result<()> {
        loop {
            for table in TableDef::all() {
                if self.manifest.files(table.name).is_empty() {
                    let files = self.writer(table.schema()).finish_table()?;
                    self.manifest.tables.entry(table.name.to_owned()).or_default().files = files;
                }
            }
            self.manifest.forget_unread_versions();
            let next = self.manifest.after(&self.base);
            if self.folder().temporary.is_some() && self.base.format_version == next.format_version {
                return Err(Error::Failed("the lake is read-only, so it cannot be changed".into()));
            }
            if next == self.base.after(&self.base) && self.base.format_version == next.format_version {
                return Ok(());
            }
            if let Claim::Lock { disk, .. } = &self.claim {
                disk::sync(&disk.spare())?;
                tracelode_core::file::write_durably(&disk.manifest(), &next.to_bytes().at(&disk.0)?)?;
                self.base = next;
                disk::sync(&disk.internal())?;
                return disk.settle(&self.base);
            }
            match self.swap(next)? {
                Some(theirs) => self.rebase(theirs)?,
                None => return Ok(()),
            }
        }
    }

    /// Commits in a bucket, or else returns the manifest of a writer that came first.
    fn swap(&mut self, mut next: Manifest) -> Result<Option<Manifest>> {
        let Claim::Condition { bucket, tag, began, is_in_doubt, .. } = &mut self.claim else { return Ok(None) };
        let (url, writer) = (&bucket.remote.url, self.drafts.first_number);
        if began.elapsed().is_ok_and(|time| time.as_secs() > LONGEST_WRITE.num_seconds().unsigned_abs()) {
            let days = LONGEST_WRITE.num_days();
            return Err(Error::Failed(format!("{url}: a write must be done within {days} days; split it up")));
        }
        if let Some((theirs, meta)) = bucket.load()?.filter(|(found, _)| found.commit != self.base.commit) {
            *tag = tag_of(meta);
            return Ok(Some(theirs));
        }
        next.writers = [writer].into_iter().chain(self.base.writers.iter().copied()).take(WRITERS_KEPT).collect();
        if let Err(error) = bucket.swap(&next, tag.clone()) {
            // The write may have arrived though its answer did not, and a repeat of it is then refused.
            *is_in_doubt = true;
            let unsure =
                || format!("{url}: the commit was cut off, and the lake has all of it or none; run this again");
            let found = bucket.load().context(unsure())?;
            if !found.as_ref().is_some_and(|(found, _)| found.writers.contains(&writer)) {
                let is_refused = error.kind() == ErrorKind::AlreadyExists;
                // This write can only have become the commit after its base, whose writer must still be on the list.
                let knows_winner = |(found, _): &(Manifest, _)| found.commit < self.base.commit + WRITERS_KEPT as u64;
                let (theirs, meta) = found.filter(|_| is_refused).filter(knows_winner).ok_or(error).context(unsure())?;
                (*is_in_doubt, *tag) = (false, tag_of(meta));
                return Ok(Some(theirs));
            }
            *is_in_doubt = false;
        }
        self.base = next;
        let unsettled =
            format!("{url}: the commit is made, but a glob is wrong until the next write or `lake compact`");
        bucket.settle().context(unsettled).map(|()| None)
    }
}

impl Drop for Transaction {
    /// Gives back the space of what was written and not committed. If this fails, a later writer does it.
    fn drop(&mut self) {
        match &self.claim {
            Claim::Lock { disk, .. } => drop(disk.settle(&self.base)),
            Claim::Condition { is_in_doubt: true, .. } => {}
            Claim::Condition { bucket, .. } => {
                let files = self.base.tables.values().flat_map(|table| &table.files);
                let committed: HashSet<&String> = files.map(|file| &file.name).collect();
                let discarded = bucket.discard(self.drafts.names().filter(|name| !committed.contains(name)));
                if discarded.is_ok() && self.base.writers.first() != Some(&self.drafts.first_number) {
                    let _ = bucket.settle();
                }
            }
        }
    }
}
