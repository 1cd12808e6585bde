//! What a regression test checks after a finding's last step.

use serde::{Deserialize, Serialize};

/// It holds in a sound app and fails in the faulty one. `findings.assertion` has it as JSON.
///
/// A `widget` is a position in the layout after the finding's odd step. Texts have their white space collapsed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", tag = "kind")]
pub enum Assertion {
    /// From `min` to `max` widgets have just this text or description, on the whole screen or inside `widget`.
    Text {
        text: String,
        min: usize,
        max: Option<usize>,
        widget: Option<usize>,
    },
    /// The widget and those inside it show this text somewhere. Without a widget, the screen does.
    Contains {
        text: String,
        widget: Option<usize>,
    },
    /// The widget and those inside it no longer show just what they showed in the recording.
    Differs {
        widget: usize,
    },
    /// A field holds this text.
    Value {
        widget: usize,
        text: String,
    },
    Checked {
        widget: usize,
        is_checked: bool,
    },
    Enabled {
        widget: usize,
        is_enabled: bool,
    },
    /// The last step changes the text that the screen shows.
    Changes,
    /// The app is at this route.
    Route {
        route: String,
    },
}
