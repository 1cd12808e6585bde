//! What a lake's findings come from. The manifest keeps it, so that no command undoes what another has asked for.

use std::collections::BTreeSet;
use std::path::Path;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Analyses {
    /// In the order in which they were last run.
    pub pipelines: Vec<KeptPipeline>,
    pub property_files: Vec<PropertyFile>,
    /// Each base with its head, in the order in which they were last asked for.
    pub comparisons: Vec<[String; 2]>,
}

/// A pipeline that has oracles.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KeptPipeline {
    /// That of a built-in pipeline, or the absolute path of a file.
    pub name: String,
    /// A pipeline file that includes only built-in pipelines, and has its parameters' values as defaults.
    pub text: String,
    /// Those of its oracles that no later pipeline has taken over.
    pub oracles: BTreeSet<String>,
    /// If so, it goes when the settings no longer list it.
    pub is_from_settings: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PropertyFile {
    /// Absolute.
    pub path: String,
    /// The app that it was given for. Without one, the file itself says which it is for.
    pub app: Option<String>,
    pub text: String,
    pub is_from_settings: bool,
}

impl PropertyFile {
    /// In place of the path of a file of which a migrated lake has only the text.
    pub const UNNAMED: &str = "unnamed";

    /// Whether it is the same file for the same app, edited or not. A file that has moved keeps its name.
    fn replaces(&self, old: &PropertyFile) -> bool {
        let (path, old_path) = (Path::new(&self.path), Path::new(&old.path));
        let has_moved = old.path == Self::UNNAMED || path.file_name() == old_path.file_name() && !old_path.exists();
        (path == old_path || has_moved) && (self.app == old.app || old.path == Self::UNNAMED)
    }
}

impl Analyses {
    pub fn has_oracle(&self, name: &str) -> bool {
        self.pipelines.iter().any(|kept| kept.oracles.contains(name))
    }

    /// Adds the file, or updates it. A new text holds for every app that the file was given for.
    pub fn keep_property_file(&mut self, file: &PropertyFile) {
        self.property_files.retain(|old| !file.replaces(old));
        let elsewhere = self.property_files.iter_mut().filter(|old| old.path == file.path);
        elsewhere.for_each(|old| old.text.clone_from(&file.text));
        self.property_files.push(file.clone());
        self.property_files.sort_by(|a, b| (&a.path, &a.app).cmp(&(&b.path, &b.app)));
    }
}
