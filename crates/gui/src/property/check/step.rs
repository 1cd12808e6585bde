//! A step, as the checker takes it.

use std::sync::Arc;

use tracelode_core::trace::{Direction, Input};

use crate::property::Scene;
use crate::property::spec::Gesture;

#[derive(Clone, Debug)]
pub struct CheckedStep {
    pub seq: i32,
    pub event: Event,
    pub before: Option<Arc<Scene>>,
    pub after: Option<Arc<Scene>>,
    /// Whether an event before it is missing from the recording.
    pub is_after_loss: bool,
    pub crash: Option<Crash>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Crash {
    pub stack_id: String,
    pub exception: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    pub(super) what: What,
    pub(super) target: Option<usize>,
    pub(super) text: Option<Box<str>>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum What {
    Gesture(Gesture),
    Launch,
    Stop,
    Hover,
    /// Anything that a property file has no word for.
    Other,
}

impl Event {
    /// From the columns of `steps`. `kind` is the `lifecycle`, if the step has one.
    pub fn new(kind: &str, target: Option<usize>, text: Option<&str>, detail: Option<&str>) -> Self {
        let detail = detail.unwrap_or_default();
        let what = match kind {
            "touch" | "select" | "unselect" => What::Gesture(Gesture::Tap),
            "long_touch" => What::Gesture(Gesture::Hold),
            "double_touch" => What::Gesture(Gesture::DoubleTap),
            "set_text" => What::Gesture(Gesture::Type),
            "key" => What::Gesture(Gesture::Key(detail.to_ascii_uppercase().trim_start_matches("KEYCODE_").into())),
            "scroll" => {
                let direction = Direction::ALL.into_iter().find(|it| detail.eq_ignore_ascii_case(it.into_str()));
                direction.map_or(What::Other, |direction| What::Gesture(Gesture::Scroll(direction)))
            }
            // These take the app's data with them.
            "launch" | "stop" if detail.contains("pm clear") || detail.contains("uninstall") => What::Other,
            "launch" => What::Launch,
            "stop" => What::Stop,
            "hover" => What::Hover,
            _ => What::Other,
        };
        Event { what, target, text: text.map(Box::from) }
    }

    pub(in crate::property) fn of(input: &Input) -> Self {
        Event::new(input.kind(), input.target(), input.text(), input.detail())
    }

    pub(super) fn is(&self, gesture: &Gesture) -> bool {
        matches!(&self.what, What::Gesture(own) if own == gesture)
    }
}
