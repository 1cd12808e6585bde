//! Reads and checks the files that a pipeline's parameters name.

use std::path::Path;

use tracelode_core::file::read_text;
use tracelode_core::{Error, Result};
use tracelode_flows::specs::flowdroid_sources_and_sinks;
use tracelode_flows::taint::{Library, Origin};
use tracelode_gui::property::Spec;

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
