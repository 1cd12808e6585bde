//! Gestures and typing as scripts of `input` commands.

use tracelode_core::text::shell_word;
use tracelode_core::trace::{Flags, Widget};
use tracelode_formats::android::{can_type, text_arguments};

use crate::Fault;
use crate::phone::{Gesture, LONG_PRESS_MILLIS, SWIPE_MILLIS};

/// `input` waits for each key, so more would outlast the time-out.
const MOST_CHARACTERS: usize = 500;
/// A field for a password may not show how much it holds.
const UNSEEN_CHARACTERS: usize = 64;
/// From Android 13 on, `input keycombination` holds Ctrl down.
const SELECTS_ALL_FROM: u32 = 33;

pub fn gesture(gesture: Gesture) -> String {
    match gesture {
        Gesture::Tap((x, y)) => format!("input tap {x} {y}"),
        // Before Android 12, `input` takes longer to start than two taps may be apart.
        Gesture::DoubleTap((x, y)) => format!("input tap {x} {y} & sleep 0.12; input tap {x} {y} && wait $!"),
        Gesture::LongPress((x, y)) => format!("input swipe {x} {y} {x} {y} {LONG_PRESS_MILLIS}"),
        Gesture::Swipe((x1, y1), (x2, y2)) => format!("input swipe {x1} {y1} {x2} {y2} {SWIPE_MILLIS}"),
    }
}

/// Replaces what the focused `field` holds. `sdk` is the device's API level.
pub fn typing(field: &Widget, text: &str, sdk: u32) -> Result<String, Fault> {
    let refusal = |cause: String| Err(Fault::Undelivered(cause));
    if !text.chars().all(can_type) {
        return refusal("adb types only printable ASCII".into());
    }
    if text.len() > MOST_CHARACTERS {
        return refusal(format!("adb types at most {MOST_CHARACTERS} characters"));
    }
    let shown = field.text.as_ref().map_or(0, |old| old.chars().count());
    let held = if field.flags.has(Flags::PASSWORD) { shown.max(UNSEEN_CHARACTERS) } else { shown };
    let erasing = match held {
        0 => None,
        _ if sdk >= SELECTS_ALL_FROM => Some("input keycombination CTRL_LEFT A && input keyevent DEL".to_owned()),
        // The cursor may be anywhere, and MOVE_END goes only to the end of its line.
        1..=MOST_CHARACTERS => Some(format!("input keyevent{}{}", " DEL".repeat(held), " FORWARD_DEL".repeat(held))),
        _ => return refusal(format!("before Android 13, adb erases at most {MOST_CHARACTERS} characters")),
    };
    let pieces = text_arguments(text).map(|piece| format!("input text {}", shell_word(&piece)));
    Ok(erasing.into_iter().chain(pieces).collect::<Vec<_>>().join(" && "))
}
