//! The lake, a folder of Parquet tables with atomic commits, and all that fills it without the query engine.

pub mod cli;
pub mod ingest;
mod migration;
pub mod objects;
mod open;
pub mod settings;
mod storage;

pub use self::storage::*;
