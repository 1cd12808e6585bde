//! Key presses as a US keyboard makes them.

use chromiumoxide_cdp::cdp::browser_protocol::input::{DispatchKeyEventParams, DispatchKeyEventType};
use tracelode_core::trace::Modifier;

/// Android's name, the web's, and the key code.
const NAMED: [(&str, &str, i64); 14] = [
    ("ENTER", "Enter", 13),
    ("ESCAPE", "Escape", 27),
    ("TAB", "Tab", 9),
    ("DEL", "Backspace", 8),
    ("FORWARD_DEL", "Delete", 46),
    ("INSERT", "Insert", 45),
    ("DPAD_LEFT", "ArrowLeft", 37),
    ("DPAD_UP", "ArrowUp", 38),
    ("DPAD_RIGHT", "ArrowRight", 39),
    ("DPAD_DOWN", "ArrowDown", 40),
    ("MOVE_HOME", "Home", 36),
    ("MOVE_END", "End", 35),
    ("PAGE_UP", "PageUp", 33),
    ("PAGE_DOWN", "PageDown", 34),
];
/// Each key's two characters, its name and its code.
const PUNCTUATION: [(&str, &str, i64); 12] = [
    ("  ", "Space", 32),
    (";:", "Semicolon", 186),
    ("=+", "Equal", 187),
    (",<", "Comma", 188),
    ("-_", "Minus", 189),
    (".>", "Period", 190),
    ("/?", "Slash", 191),
    ("`~", "Backquote", 192),
    ("[{", "BracketLeft", 219),
    ("\\|", "Backslash", 220),
    ("]}", "BracketRight", 221),
    ("'\"", "Quote", 222),
];
const SHIFTED_DIGITS: &str = ")!@#$%^&*(";

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Key {
    key: String,
    code: String,
    number: i64,
    text: Option<String>,
    modifiers: i64,
}

/// Its bit in the protocol.
pub(super) fn bit(modifier: Modifier) -> i64 {
    1 << modifier as u8
}

impl Key {
    /// A character that the keyboard lacks comes from a key without a code, as on a keyboard of another country.
    pub fn typing(c: char) -> Self {
        let upper = c.to_ascii_uppercase();
        let digit = c.to_digit(10).map(|digit| digit as usize).or_else(|| SHIFTED_DIGITS.find(c));
        let (code, number, is_shifted) = match (digit, PUNCTUATION.iter().find(|(both, ..)| both.contains(c))) {
            _ if c.is_ascii_alphabetic() => (format!("Key{upper}"), upper as i64, c == upper),
            (Some(digit), _) => (format!("Digit{digit}"), 48 + digit as i64, !c.is_ascii_digit()),
            (_, Some(&(both, code, number))) => (code.into(), number, !both.starts_with(c)),
            _ => Default::default(),
        };
        Key {
            key: c.into(),
            code,
            number,
            text: Some(c.into()),
            modifiers: if is_shifted { bit(Modifier::Shift) } else { 0 },
        }
    }

    pub fn of_modifier(modifier: Modifier) -> Self {
        let (key, number) = [("Alt", 18), ("Control", 17), ("Meta", 91), ("Shift", 16)][modifier as usize];
        Key { key: key.into(), code: format!("{key}Left"), number, text: None, modifiers: bit(modifier) }
    }

    /// The modifiers and the key of a name such as `CTRL+SHIFT+Z`.
    pub fn named(name: &str) -> Option<(Vec<Modifier>, Self)> {
        let (held, name) = name.rsplit_once('+').unwrap_or(("", name));
        let held: Vec<Modifier> = held.split_terminator('+').map(|it| it.parse().ok()).collect::<Option<_>>()?;
        let plain = |key: &str, number| Key { key: key.into(), code: key.into(), number, ..Key::default() };
        let function =
            name.strip_prefix('F').and_then(|nth| nth.parse::<i64>().ok()).filter(|nth| (1..=12).contains(nth));
        let mut key = match (NAMED.iter().find(|(known, ..)| *known == name), function, name.parse::<char>()) {
            (Some(&(_, key, number)), ..) => Key { text: (key == "Enter").then(|| "\r".into()), ..plain(key, number) },
            (_, Some(nth), _) => plain(name, 111 + nth),
            (.., Ok(c)) => Key::typing(if held.contains(&Modifier::Shift) { c } else { c.to_ascii_lowercase() }),
            _ if name == "SPACE" => Key::typing(' '),
            _ => return None,
        };
        key.modifiers |= held.iter().map(|&modifier| bit(modifier)).fold(0, |all, one| all | one);
        key.text.take_if(|_| held.iter().any(|&modifier| modifier != Modifier::Shift));
        Some((held, key))
    }

    pub fn down(&self) -> DispatchKeyEventParams {
        let kind = if self.text.is_some() { DispatchKeyEventType::KeyDown } else { DispatchKeyEventType::RawKeyDown };
        DispatchKeyEventParams { text: self.text.clone(), ..self.event(kind) }
    }

    pub fn up(&self) -> DispatchKeyEventParams {
        self.event(DispatchKeyEventType::KeyUp)
    }

    fn event(&self, kind: DispatchKeyEventType) -> DispatchKeyEventParams {
        DispatchKeyEventParams {
            key: Some(self.key.clone()),
            code: Some(self.code.clone()),
            windows_virtual_key_code: Some(self.number),
            modifiers: Some(self.modifiers),
            ..DispatchKeyEventParams::new(kind)
        }
    }
}

/// The web's names of the keys of a press such as `CTRL+Z`, with the modifiers first.
pub fn web_keys(name: &str) -> Option<Vec<String>> {
    let (held, last) = Key::named(name)?;
    let names = held.into_iter().map(Key::of_modifier).chain([last]).map(|it| it.key);
    Some(names.map(|name| if name == " " { "Space".to_owned() } else { name }).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shortcut_types_nothing_and_an_unknown_name_is_no_key() {
        let (held, undo) = Key::named("CTRL+Z").unwrap();
        assert_eq!(
            (held, undo.key.as_str(), undo.number, undo.text, undo.modifiers),
            (vec![Modifier::Ctrl], "z", 90, None, 2)
        );
        assert_eq!(
            [Key::typing('?').modifiers, Key::typing('/').modifiers, Key::named("F2").unwrap().1.number],
            [8, 0, 113]
        );
        assert_eq!(["CAMERA", "HYPER+A", "F13", ""].map(Key::named), [None, None, None, None]);
    }
}
