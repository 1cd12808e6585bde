//! What a live device knows of a screen beyond its tree. It guides the explorer, and is not recorded.

use std::collections::BTreeMap;

use serde::Deserialize;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hints {
    pub widgets: BTreeMap<usize, Hint>,
    /// Whether the screen is used with a mouse and a keyboard.
    pub is_desktop: bool,
    /// Whether the app listens for keys outside its fields.
    pub hears_keys: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Hint {
    /// Where a link leads, or where a button sends its form.
    pub url: Option<String>,
    pub submits: bool,
    /// Whether a script waits for the mouse to come over it.
    pub hears_hover: bool,
    /// For a text that is red, or has the class of an error.
    pub is_red: bool,
    pub is_required: bool,
    /// For a select that takes several options.
    pub is_multiple: bool,
    /// For an option that stands for no value.
    pub is_blank: bool,
    // The attributes of a field, as in HTML.
    #[serde(rename = "type")]
    pub kind: Option<String>,
    pub placeholder: Option<String>,
    pub pattern: Option<String>,
    pub accept: Option<String>,
    pub min: Option<String>,
    pub max: Option<String>,
    pub step: Option<f64>,
    pub min_length: Option<usize>,
    pub max_length: Option<usize>,
}

impl Hints {
    pub fn of(&self, idx: usize) -> &Hint {
        static NONE: std::sync::LazyLock<Hint> = std::sync::LazyLock::new(Hint::default);
        self.widgets.get(&idx).unwrap_or(&NONE)
    }
}
