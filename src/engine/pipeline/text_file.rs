//! Reads the files that people write: pipelines, and the property files that their parameters name.

use std::io::Read;
use std::path::Path;

use crate::analysis::property::Spec;
use crate::analysis::taint::{Library, Origin};
use crate::error::Context;
use crate::specs::flowdroid_sources_and_sinks;
use crate::{Error, Result};

const MAX_FILE_BYTES: u64 = 1 << 20;

/// `what` is such as "a pipeline file".
pub(crate) fn read_text(path: &Path, what: &str) -> Result<String> {
    let mut bytes = Vec::new();
    let file = std::fs::File::open(path).at(path)?;
    file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).at(path)?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(Error::Failed(format!("{}: {what} may have at most 1 MiB", path.display())));
    }
    match crate::text::decode(&bytes) {
        (text, false) => Ok(text),
        (_, true) => Err(Error::Failed(format!("{}: is neither UTF-8 nor UTF-16; save it as UTF-8", path.display()))),
    }
}

/// Its text and its meaning.
pub(crate) fn read_properties(path: &Path) -> Result<(String, Spec)> {
    let text = read_text(path, "a property file")?;
    let spec = Spec::parse(&text).map_err(|error| Error::Failed(format!("{}:{error}", path.display())))?;
    Ok((text, spec))
}

/// In the lines of a `.models` file, whether it is one or FlowDroid's.
pub(crate) fn read_sources_and_sinks(path: &Path) -> Result<String> {
    let text = read_text(path, "a list of sources and sinks")?;
    let check = |lines: String| match Library::default().add(Origin::Android, &lines) {
        Ok(()) if !lines.contains("-> !") => Err("names no sink".to_owned()),
        checked => checked.map(|()| lines),
    };
    let lines = flowdroid_sources_and_sinks(&text).unwrap_or(Ok(text));
    lines.and_then(check).map_err(|cause| Error::Failed(format!("{}: {cause}", path.display())))
}
