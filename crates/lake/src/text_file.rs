//! Reads the files that people write: settings, pipelines and property files.

use std::io::Read;
use std::path::Path;

use tracelode_core::{Context, Error, Result};

const MAX_FILE_BYTES: u64 = 1 << 20;

/// `what` is such as "a pipeline file".
pub fn read_text(path: &Path, what: &str) -> Result<String> {
    let mut bytes = Vec::new();
    let file = std::fs::File::open(path).at(path)?;
    file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).at(path)?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(Error::Failed(format!("{}: {what} may have at most 1 MiB", path.display())));
    }
    match tracelode_core::text::decode(&bytes) {
        (text, false) => Ok(text),
        (_, true) => Err(Error::Failed(format!("{}: is neither UTF-8 nor UTF-16; save it as UTF-8", path.display()))),
    }
}
