//! Tables as Parquet files: schemas, commits and checksums, on a disk or in a bucket.

mod analyses;
pub(crate) mod apps;
mod bucket;
pub(crate) mod checksum;
mod commit;
mod compact;
mod disk;
mod encoding;
pub(crate) mod folder;
mod footer;
pub(crate) mod manifest;
mod merge;
mod notes;
mod parquet_file;
mod repair;
mod rows;
mod schema;
mod source;
mod transaction;
mod verify;
mod widgets;

use std::fmt;
use std::fs::File;
use std::path::Path;
use std::sync::Arc;

pub use analyses::{Analyses, KeptPipeline, PropertyFile};
pub use apps::{APP, AppSet, Apps, apps_of, differing, has_apps};
pub use commit::{Attempts, until_committed};
pub use encoding::KEY_COLUMNS;
pub use folder::Folder;
use folder::Place;
pub use manifest::{DataFile, Manifest, StageRecord, is_part_name, is_table_name};
pub use merge::{BUILD_MARK, key_with_build};
pub use notes::Notes;
use object_store::ObjectMeta;
pub use parquet_file::{Drafts, TableWriter};
pub use repair::LostFile;
pub use rows::{BatchBuilder, Cell, Columns, Row, get};
pub use schema::{CATALOG, ColumnType, Family, TableDef};
pub(crate) use schema::{SHARED, Shared};
pub use source::{FileCache, Source};
use tracelode_core::{Error, Result};
pub use transaction::Transaction;
pub use widgets::{LayoutBuilder, WidgetRows, in_order};

/// The folder of everything that is not a table.
const INTERNAL: &str = "_lake";
/// The folder of its reports.
pub const REPORT: &str = "report";

/// A lake on a disk or in S3. Any number of processes may read it while others write.
#[derive(Clone, Debug)]
pub struct Lake {
    pub(crate) folder: Folder,
}

/// The lake as of one commit. Its files stay readable for as long as it lives.
#[derive(Clone, Debug)]
pub struct Snapshot {
    pub folder: Folder,
    pub manifest: Manifest,
    pub read_lock: ReadLock,
    /// Present in a preview, whose new files go with it.
    _uncommitted: Option<Arc<Transaction>>,
}

/// While anyone holds this, writers keep the files that they replace.
pub type ReadLock = Option<Arc<File>>;

/// The size and freshness of a table.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct TableInfo {
    /// The table's name.
    pub name: String,
    /// Number of rows.
    pub rows: u64,
    /// Number of Parquet files.
    pub files: usize,
    /// Their size on disk.
    pub bytes: u64,
    /// Where its rows come from and whether they are up to date.
    pub status: TableStatus,
}

/// Where a table's rows come from and whether they are up to date.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, strum::Display)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TableStatus {
    /// Ingest writes it.
    Recorded,
    /// A pipeline computed it from what the lake holds now.
    #[strum(serialize = "up to date")]
    Current,
    /// A pipeline computed it from data that has changed since.
    Stale,
    /// No pipeline has computed it yet.
    #[strum(serialize = "not computed")]
    NotComputed,
}

impl Lake {
    /// The lake's folder. For a lake in S3, the folder in which this machine keeps its drafts and its report.
    pub fn path(&self) -> &Path {
        self.folder.root()
    }

    pub fn folder(&self) -> &Folder {
        &self.folder
    }

    /// The manifest and, if it is an object, what the server says of it.
    pub(crate) fn load(&self) -> Result<(Manifest, Option<ObjectMeta>)> {
        let stored = || match &self.folder.place {
            Place::Disk(disk) => Ok::<_, Error>(Manifest::load(&disk.manifest())?.map(|manifest| (manifest, None))),
            Place::Bucket(bucket) => Ok(bucket.load()?.map(|(manifest, meta)| (manifest, Some(meta)))),
        };
        if let Some(stored) = stored()? {
            return Ok(stored);
        }
        let has_tables = match &self.folder.place {
            Place::Disk(disk) => disk.has_tables()?,
            Place::Bucket(bucket) => bucket.has_tables()?,
        };
        if !has_tables {
            return Ok((Manifest::empty(), None));
        }
        // Either the first commit has just happened, or a writer would delete these files as leftovers.
        stored()?.ok_or(Error::Damaged(format!(
            "{self}/{INTERNAL}/manifest.json: the manifest is missing, though the lake has tables; `tracelode lake repair` restores it from its copy"
        )))
    }

    /// The lake as it is now.
    pub fn snapshot(&self) -> Result<Snapshot> {
        let snapshot =
            |manifest, read_lock| Snapshot { folder: self.folder.clone(), manifest, read_lock, _uncommitted: None };
        let Place::Disk(disk) = &self.folder.place else { return Ok(snapshot(self.load()?.0, None)) };
        let read_lock = disk.lock_for_reading().map(Arc::new);
        let manifest = self.load()?.0;
        // A writer that died just after its commit left files to move. We find them anyway; a glob would not.
        if !disk.pending_moves(&manifest)?.is_empty()
            && let Ok(Some(_writing)) = disk::try_lock(&disk.write_lock())
        {
            let _ = disk.settle(&self.load()?.0);
        }
        Ok(snapshot(manifest, read_lock))
    }

    /// For how long the files that a commit replaced are still kept, for readers' sake; `None` if there are none.
    pub fn replaced_files(&self) -> Result<Option<&'static str>> {
        Ok(match &self.folder.place {
            Place::Disk(disk) => (!disk::part_names(&disk.spare())?.is_empty()).then_some(
                "a reader is at work, so the old files stay in _lake/spare until the next write or `lake compact`",
            ),
            Place::Bucket(bucket) => bucket.keeps_replaced_files()?.then_some(
                "the old files stay in _lake/replaced for a day, for readers; delete that folder to be rid of them now",
            ),
        })
    }
}

/// Its folder or its URL.
impl fmt::Display for Lake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.folder.fmt(f)
    }
}

impl Manifest {
    pub fn status(&self, table: &str) -> TableStatus {
        match self.stage(table) {
            Some(_) if self.is_stale(table) => TableStatus::Stale,
            Some(_) => TableStatus::Current,
            None if TableDef::find(table).is_some_and(|table| table.recorded) => TableStatus::Recorded,
            None => TableStatus::NotComputed,
        }
    }

    /// Whether the lake has any recording of this kind.
    pub fn holds(&self, family: Family) -> bool {
        self.rows(family.recordings()) > 0
    }

    /// A warning, if the table is stale or was never computed.
    pub fn outdated(&self, table: &str) -> Option<String> {
        let state = match self.status(table) {
            TableStatus::Stale => "was computed from older data",
            TableStatus::NotComputed => "has not been computed",
            TableStatus::Recorded | TableStatus::Current => return None,
        };
        Some(format!("{table} {state}; run `tracelode analyze`, or the pipeline that writes it"))
    }

    /// The built-in tables, then those that users' pipelines added.
    pub fn table_names(&self) -> impl Iterator<Item = &str> {
        let is_added = |name: &&str| TableDef::find(name).is_none() && !self.files(name).is_empty();
        let added = self.tables.keys().map(String::as_str).filter(is_added);
        TableDef::all().iter().map(|table| -> &str { table.name }).chain(added)
    }
}

impl Snapshot {
    /// Every table: the built-in ones, then those that users' pipelines added.
    pub fn tables(&self) -> Vec<TableInfo> {
        let info = |name: &str| {
            let files = self.manifest.files(name);
            TableInfo {
                name: name.to_owned(),
                rows: self.manifest.rows(name),
                files: files.len(),
                bytes: files.iter().map(|file| file.bytes).sum(),
                status: self.manifest.status(name),
            }
        };
        self.manifest.table_names().map(info).collect()
    }
}
