//! The events that Monkey's log and its scripts have in common.

use itertools::Itertools;
use tracelode_core::trace::{Event, Lifecycle};

use crate::gesture::{PIXEL_SLOP, Position, Stroke};
use crate::input_log::{event, key_event};

/// Android's keys in the order of their codes, from 0.
const KEYS: &str = "UNKNOWN SOFT_LEFT SOFT_RIGHT HOME BACK CALL ENDCALL 0 1 2 3 4 5 6 7 8 9 STAR POUND DPAD_UP \
    DPAD_DOWN DPAD_LEFT DPAD_RIGHT DPAD_CENTER VOLUME_UP VOLUME_DOWN POWER CAMERA CLEAR A B C D E F G H I J K L M N O \
    P Q R S T U V W X Y Z COMMA PERIOD ALT_LEFT ALT_RIGHT SHIFT_LEFT SHIFT_RIGHT TAB SPACE SYM EXPLORER ENVELOPE \
    ENTER DEL GRAVE MINUS EQUALS LEFT_BRACKET RIGHT_BRACKET BACKSLASH SEMICOLON APOSTROPHE SLASH AT NUM HEADSETHOOK \
    FOCUS PLUS MENU NOTIFICATION SEARCH MEDIA_PLAY_PAUSE MEDIA_STOP MEDIA_NEXT MEDIA_PREVIOUS MEDIA_REWIND \
    MEDIA_FAST_FORWARD MUTE PAGE_UP PAGE_DOWN PICTSYMBOLS SWITCH_CHARSET BUTTON_A BUTTON_B BUTTON_C BUTTON_X BUTTON_Y \
    BUTTON_Z BUTTON_L1 BUTTON_R1 BUTTON_L2 BUTTON_R2 BUTTON_THUMBL BUTTON_THUMBR BUTTON_START BUTTON_SELECT \
    BUTTON_MODE ESCAPE FORWARD_DEL CTRL_LEFT CTRL_RIGHT CAPS_LOCK SCROLL_LOCK META_LEFT META_RIGHT FUNCTION SYSRQ \
    BREAK MOVE_HOME MOVE_END INSERT FORWARD MEDIA_PLAY MEDIA_PAUSE MEDIA_CLOSE MEDIA_EJECT MEDIA_RECORD F1 F2 F3 F4 \
    F5 F6 F7 F8 F9 F10 F11 F12 NUM_LOCK NUMPAD_0 NUMPAD_1 NUMPAD_2 NUMPAD_3 NUMPAD_4 NUMPAD_5 NUMPAD_6 NUMPAD_7 \
    NUMPAD_8 NUMPAD_9 NUMPAD_DIVIDE NUMPAD_MULTIPLY NUMPAD_SUBTRACT NUMPAD_ADD NUMPAD_DOT NUMPAD_COMMA NUMPAD_ENTER \
    NUMPAD_EQUALS NUMPAD_LEFT_PAREN NUMPAD_RIGHT_PAREN VOLUME_MUTE INFO CHANNEL_UP CHANNEL_DOWN ZOOM_IN ZOOM_OUT TV \
    WINDOW GUIDE DVR BOOKMARK CAPTIONS SETTINGS TV_POWER TV_INPUT STB_POWER STB_INPUT AVR_POWER AVR_INPUT PROG_RED \
    PROG_GREEN PROG_YELLOW PROG_BLUE APP_SWITCH";

/// Takes a code, or a name with or without `KEYCODE_`. A code with no name here stays a number.
pub fn key(word: &str) -> Option<Event> {
    if let Ok(code) = word.parse::<usize>() {
        return Some(KEYS.split(' ').nth(code).map_or_else(|| event("key", Some(&code.to_string())), key_event));
    }
    let name = word.strip_prefix("KEYCODE_").unwrap_or(word);
    let is_name = !name.is_empty() && name.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'));
    is_name.then(|| key_event(name))
}

/// Drops the fractions, so that a line that is cut within one gives the same pixel.
pub fn position(x: &str, y: &str) -> Option<Position> {
    let pixel = |text: &str| text.parse::<f64>().ok().filter(|value| value.abs() < 1e9).map(|value| value as i32);
    Some([Some(pixel(x)?), Some(pixel(y)?)])
}

pub fn microseconds(milliseconds: &str) -> Option<i64> {
    milliseconds.parse::<i64>().ok()?.checked_mul(1000)
}

/// Fingers that go straight from one place to another.
pub fn gesture(from: &[Position], to: &[Position], held: i64) -> Option<Event> {
    let mut stroke = Stroke::new(0, None, *from.first()?);
    stroke.move_to(from);
    stroke.move_to(to);
    Some(stroke.classify(held, PIXEL_SLOP))
}

pub fn launch(component: &str) -> Event {
    Event { lifecycle: Some(Lifecycle::Launch), ..event("intent", Some(&format!("am start -n {component}"))) }
}

/// The package that an `am start -n` starts.
pub fn launched_package(event: &Event) -> Option<&str> {
    let mut words = event.detail.as_deref()?.strip_prefix("am start ")?.split_whitespace();
    words.find(|word| *word == "-n")?;
    Some(words.next()?.split_once('/')?.0)
}

/// Takes quarter turns from the natural orientation, which is taken to be a phone's.
pub fn rotation(turns: &str) -> Option<Event> {
    match turns {
        "0" | "2" => Some(event("rotate", Some("portrait"))),
        "1" | "3" => Some(event("rotate", Some("landscape"))),
        _ => None,
    }
}

pub fn flip(is_open: bool) -> Event {
    event("flip", Some(if is_open { "open" } else { "closed" }))
}

/// `input text` reads `%s` as a space.
pub fn typing(text: &str) -> Event {
    Event { text: Some(text.replace("%s", " ")), ..event("set_text", None) }
}

pub fn shell_command(command: &str) -> Event {
    let intent = |lifecycle| Some(Event { lifecycle, ..event("intent", Some(command)) });
    let drag = |x1, y1, x2, y2, held| gesture(&[position(x1, y1)?], &[position(x2, y2)?], microseconds(held)?);
    let known = match *command.split_whitespace().collect::<Vec<_>>() {
        ["input", "text", ref words @ ..] => Some(typing(&words.join(" "))),
        ["input", "keyevent", word] => key(word),
        ["input", "tap", x, y] => drag(x, y, x, y, "0"),
        ["input", "swipe", x1, y1, x2, y2] => drag(x1, y1, x2, y2, "0"),
        ["input", "swipe", x1, y1, x2, y2, held] => drag(x1, y1, x2, y2, held),
        ["am", "start", ..] => intent(Some(Lifecycle::Launch)),
        ["am", "force-stop", ..] => intent(Some(Lifecycle::Stop)),
        ["am", ..] => intent(None),
        _ => None,
    };
    known.unwrap_or_else(|| event("shell", Some(command)))
}

/// The first of the `candidates` that `launched` names most often.
pub fn most_launched<'a>(candidates: &[&'a str], launched: &[&str]) -> Option<&'a str> {
    let counts = launched.iter().counts();
    candidates.iter().rev().copied().max_by_key(|package| counts.get(package).copied())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input_log::testing::spell;

    #[test]
    fn codes_get_androids_names() {
        let words = ["4", "11", "66", "82", "111", "164", "187", "999", "KEYCODE_4", "KEYCODE_HOME", "HOME"];
        let names = words.map(|word| key(word).unwrap().detail.unwrap()).join(" ");
        assert_eq!(names, "BACK KEYCODE_4 ENTER MENU ESCAPE VOLUME_MUTE APP_SWITCH 999 KEYCODE_4 HOME HOME");
        assert_eq!(key("go back"), None);
    }

    #[test]
    fn shell_commands_that_are_input_become_input() {
        for (command, step) in [
            ("input text a%sb", "set_text a b"),
            ("input keyevent 3", "key HOME"),
            ("input tap 5 6", "touch 5,6"),
            ("input swipe 5 6 5 6 900", "long_touch 5,6"),
            ("am force-stop a.b", "intent am force-stop a.b (stop)"),
            ("input tap NaN 6", "shell input tap NaN 6"),
        ] {
            assert_eq!(spell(&shell_command(command)), step);
        }
    }
}
