//! A replay as one tool's files, with what is wrong with it.

use std::fs;
use std::path::{Path, PathBuf};

use tracelode_core::{Context, Error, Result};

use super::{Replay, ScriptStep};

pub(super) const FOR_DESKTOP: &str = "left out, because it needs a mouse or a keyboard";
pub(super) const UNKNOWN: &str = "left out, because the event is of an unknown kind or lacks what a replay needs";
pub(super) const UNFOCUSED: &str = "its field was not saved, so the text goes where the focus is";
pub(super) const UNPLACED: &str = "left out, because its screen or its widget was not saved";

/// The start of the names of exported events, which no recorder's have.
const EVENT_PREFIX: &str = "event_replay_";

/// A step in a tool's terms, or why the tool cannot do it.
pub(super) type Written<T> = Result<T, &'static str>;

pub(super) enum Content {
    Script {
        name: String,
        text: String,
    },
    /// The files of DroidBot's `events` folder, in order.
    Events(Vec<String>),
}

pub(crate) struct Rendered {
    pub(super) content: Content,
    pub warnings: Vec<String>,
}

/// Text for a comment or a terminal. YAML ends a line at more characters than a shell does.
fn one_line(text: &str) -> String {
    let escaped =
        |c: char| if c == ' ' || c.is_ascii_graphic() { c.to_string() } else { c.escape_default().to_string() };
    text.chars().map(escaped).collect()
}

pub(super) fn comment(text: &str) -> String {
    format!("# {}", one_line(text))
}

impl ScriptStep {
    /// Its caveats, and those of a tool.
    pub(super) fn warnings<'a>(&'a self, more: impl IntoIterator<Item = &'a str>) -> Vec<String> {
        let caveats = self.caveats.iter().map(String::as_str).chain(more);
        caveats.map(|caveat| one_line(&format!("{} ({}): {caveat}", self.label, self.kind))).collect()
    }
}

impl Replay {
    /// The lines of every step under their comments, and all the warnings. `write` may add caveats of its own.
    pub(super) fn script(
        &self,
        write: impl Fn(&ScriptStep, &mut Vec<&'static str>) -> Written<Vec<String>>,
    ) -> (Vec<String>, Vec<String>) {
        let (mut lines, mut all_warnings) = (Vec::new(), Vec::new());
        for step in &self.steps {
            let mut caveats = Vec::new();
            let written = write(step, &mut caveats);
            let warnings =
                step.warnings(caveats.into_iter().chain(written.as_ref().err().copied()).map(|it| -> &str { it }));
            lines.push(comment(&format!("{}: {}", step.label, step.kind)));
            lines.extend(warnings.iter().map(|warning| comment(&format!("warning: {warning}"))));
            lines.extend(written.unwrap_or_default());
            all_warnings.extend(warnings);
        }
        (lines, all_warnings)
    }
}

impl Rendered {
    /// Its text, unless it is a folder.
    pub fn single_file(&self) -> Option<&str> {
        if let Content::Script { text, .. } = &self.content { Some(text) } else { None }
    }

    /// Writes it in `folder`, and returns the path to hand to the tool.
    pub fn save(&self, folder: &Path) -> Result<PathBuf> {
        match &self.content {
            Content::Script { name, text } => {
                let path = folder.join(name);
                fs::create_dir_all(folder).and_then(|()| fs::write(&path, text)).at(&path)?;
                Ok(path)
            }
            Content::Events(events) => save_events(&folder.join("events"), events).map(|()| folder.to_owned()),
        }
    }
}

/// DroidBot plays every file in the folder, so an earlier export must go, and a recording must not be added to.
fn save_events(folder: &Path, events: &[String]) -> Result<()> {
    fs::create_dir_all(folder).at(folder)?;
    let old = fs::read_dir(folder).and_then(Iterator::collect::<std::io::Result<Vec<_>>>).at(folder)?;
    if old.iter().any(|entry| !entry.file_name().to_string_lossy().starts_with(EVENT_PREFIX)) {
        return Err(Error::Failed(format!("{}: holds files that are no export; give another --out", folder.display())));
    }
    old.iter().try_for_each(|entry| fs::remove_file(entry.path()).at(&entry.path()))?;
    events.iter().enumerate().try_for_each(|(nth, event)| {
        let path = folder.join(format!("{EVENT_PREFIX}{nth:07}.json"));
        fs::write(&path, event).at(&path)
    })
}
