//! The lake, a folder of Parquet tables with atomic commits, and all that fills it without the query engine.

pub mod cli;
pub mod ingest;
pub mod objects;
pub mod settings;
mod storage;
mod text_file;

pub use self::storage::*;
pub use self::text_file::read_text;

const BUILD: &str = "x";
