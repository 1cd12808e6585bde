//! `tracelode demo`.

use std::fs;
use std::path::PathBuf;

use tracelode_core::{Context, Error, Result};
use tracelode_drive::default_folder;
use tracelode_lake::{Columns, Family};

use super::analyze::analyze;
use super::args::Analyze;
use super::project::Project;
use super::terminal::{Exit, say};

const NAME: &str = "todomvc.tar.zst";
const SAMPLE: &[u8] = include_bytes!("../../data/todomvc.tar.zst");

/// Writes the sample beside the lake, where the findings can name it, and analyses it.
pub(super) async fn run(lake: PathBuf) -> Result<Exit> {
    // A team's pipelines and baseline are not about the sample.
    let project = Project { lake, settings: Default::default() };
    let folder = default_folder(&project.lake);
    let sample = folder.join(NAME);
    let before = project.open_or_create()?.snapshot()?;
    let mut has_others = before.manifest.holds(Family::Calls) || before.manifest.holds(Family::Code);
    before.folder.scan("runs", before.manifest.files("runs"), &["source"], |runs| {
        has_others |= runs.texts("source")?.iter().flatten().any(|source| !source.contains(NAME));
        Ok(())
    })?;
    drop(before);
    if has_others {
        let lake = project.lake.display();
        return Err(Error::Usage(format!(
            "{lake} has recordings already; give the demo a lake of its own with --lake"
        )));
    }
    fs::create_dir_all(&folder).and_then(|()| fs::write(&sample, SAMPLE)).at(&sample)?;
    say(&format!("Analysing {}, a real app recorded in Chromium.", sample.display()));
    analyze(&project, &Analyze { paths: vec![sample], ..Analyze::default() }).await
}
