//! The lake: a folder of Parquet tables with atomic commits.
//!
//! ```no_run
//! let lake = tracelode::lake::Lake::open("lake")?;
//! for table in lake.snapshot()?.tables() {
//!     println!("{}: {} rows", table.name, table.rows);
//! }
//! # Ok::<(), tracelode::Error>(())
//! ```

use std::fmt;
use std::path::Path;

pub use tracelode_lake::{TableInfo, TableStatus};

use crate::Result;

/// A lake on a disk or in S3. Any number of processes may read it while others write.
#[derive(Clone, Debug)]
pub struct Lake(pub(crate) tracelode_lake::Lake);

/// The lake as of one commit. Its files stay readable for as long as it lives.
#[derive(Clone, Debug)]
pub struct Snapshot(pub(crate) tracelode_lake::Snapshot);

impl Lake {
    /// Opens the lake in `dir`, which must exist. It is a folder, or `s3://BUCKET/FOLDER`.
    ///
    /// A lake of an earlier format is migrated first, in one commit.
    pub fn open(dir: impl AsRef<Path>) -> Result<Self> {
        Ok(Lake(tracelode_lake::Lake::open(dir.as_ref(), &())?))
    }

    /// Opens the lake in `dir`, and makes an empty one if there is none.
    pub fn open_or_create(dir: impl AsRef<Path>) -> Result<Self> {
        Ok(Lake(tracelode_lake::Lake::open_or_create(dir.as_ref(), &())?))
    }

    /// The lake's folder. For a lake in S3, the folder in which this machine keeps its drafts and its report.
    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// The lake as it is now.
    pub fn snapshot(&self) -> Result<Snapshot> {
        Ok(Snapshot(self.0.snapshot()?))
    }
}

impl Snapshot {
    /// The version of the lake's format.
    pub fn format_version(&self) -> u32 {
        self.0.manifest.format_version
    }

    /// The number of commits so far.
    pub fn commit(&self) -> u64 {
        self.0.manifest.commit
    }

    /// Every table: the built-in ones, then those that users' pipelines added.
    pub fn tables(&self) -> Vec<TableInfo> {
        self.0.tables()
    }

    /// Reads the whole lake and returns what is wrong with it, a sentence each.
    pub fn verify(&self) -> Result<Vec<String>> {
        Ok(self.0.verify()?)
    }
}

/// Its folder or its URL.
impl fmt::Display for Lake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
