//! Input events, and steps: events placed between two screens.

use super::{Id, Widget};

/// One input to the device.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Event {
    pub kind: String,
    /// The text typed.
    pub text: Option<String>,
    /// The key, direction, orientation or command.
    pub detail: Option<String>,
    pub lifecycle: Option<Lifecycle>,
    /// The recorder's copy of the widget that it aimed at.
    pub widget: Option<Widget>,
    pub point: Option<(i32, i32)>,
}

/// An event that starts or stops the app instead of using it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case", const_into_str)]
pub enum Lifecycle {
    Launch,
    Stop,
}

/// Why a step does not continue the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case", const_into_str)]
pub enum Gap {
    LostEvent,
    ScreenChanged,
}

/// An event with the screens around it. A screen that was not saved is `None`.
#[derive(Clone, Debug)]
pub struct Step {
    pub event: Event,
    pub before: Option<Id>,
    pub after: Option<Id>,
    /// The addresses of the two screens, in a web app.
    pub url: Option<String>,
    pub after_url: Option<String>,
    /// The receiving widget of `before`, and how it was recognised.
    pub target: Option<(usize, &'static str)>,
    pub gap: Option<Gap>,
    /// Microseconds since 1970 on the recorder's local clock.
    pub time: Option<i64>,
    pub file: String,
}
