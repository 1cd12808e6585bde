//! The keys that a phone can be sent.

use tracelode_core::text::printable;

use crate::Fault;

/// The numbers of Android's `KeyEvent`. Appium takes no names, and `input` passes over a wrong one in silence.
const CODES: [(&str, u16); 22] = [
    ("HOME", 3),
    ("BACK", 4),
    ("DPAD_UP", 19),
    ("DPAD_DOWN", 20),
    ("DPAD_LEFT", 21),
    ("DPAD_RIGHT", 22),
    ("DPAD_CENTER", 23),
    ("VOLUME_UP", 24),
    ("VOLUME_DOWN", 25),
    ("TAB", 61),
    ("SPACE", 62),
    ("ENTER", 66),
    ("DEL", 67),
    ("MENU", 82),
    ("SEARCH", 84),
    ("PAGE_UP", 92),
    ("PAGE_DOWN", 93),
    ("ESCAPE", 111),
    ("FORWARD_DEL", 112),
    ("MOVE_HOME", 122),
    ("MOVE_END", 123),
    ("APP_SWITCH", 187),
];

pub fn key_code(name: &str) -> Result<u16, Fault> {
    let code = CODES.iter().find(|(known, _)| *known == name).map(|&(_, code)| code);
    code.ok_or_else(|| Fault::Undelivered(format!("a phone has no key `{}`", printable(name))))
}
