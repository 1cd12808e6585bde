//! Writes a property file for a person to read and change.

use std::collections::BTreeSet;
use std::fmt::Write;

use tracelode_core::text::printable;

/// An event's keys and their texts. `optional` has none.
pub(super) type Event = Vec<(&'static str, String)>;

#[derive(Default)]
pub(super) struct Draft(pub String);

/// Selectors are full of double quotes, which single ones leave alone.
pub(super) fn literal(text: &str) -> String {
    match text.contains(|c: char| c == '\'' || c.is_control()) {
        true => serde_json::Value::from(text).to_string().replace('\u{7f}', "\\u007f"),
        false if text.contains(['"', '\\']) => format!("'{text}'"),
        false => format!("\"{text}\""),
    }
}

pub(super) fn key(name: &str) -> String {
    let is_bare = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
    if is_bare { name.to_owned() } else { literal(name) }
}

pub(super) fn list(texts: &[String]) -> String {
    format!("[{}]", Vec::from_iter(texts.iter().map(|it| literal(it))).join(", "))
}

/// `plain`, or else that with the first number from 2 on that is not yet `taken`. It is taken from then on.
pub(super) fn unique_name(plain: &str, separator: &str, taken: &mut BTreeSet<String>) -> String {
    let numbered = (2..).map(|nth| format!("{plain}{separator}{nth}"));
    [plain.to_owned()].into_iter().chain(numbered).find(|it| taken.insert(it.clone())).unwrap_or_default()
}

impl Draft {
    pub fn line(&mut self, line: &str) {
        let _ = writeln!(self.0, "{line}");
    }

    pub fn comment(&mut self, text: &str) {
        self.line(&format!("# {}", printable(text)));
    }

    pub fn data(&mut self, name: &str) {
        self.line(&format!("\n[data.{}]", key(name)));
    }

    pub fn text(&mut self, key: &str, text: &str) {
        self.line(&format!("{key} = {}", literal(text)));
    }

    /// Nothing for none.
    pub fn selectors(&mut self, key: &str, selectors: &[String]) {
        match selectors {
            [] => {}
            [one] => self.text(key, one),
            more => self.line(&format!("{key} = {}", list(more))),
        }
    }

    pub fn events(&mut self, key: &str, events: &[Event]) {
        self.line(&format!("{key} = ["));
        for event in events {
            let pair = |(key, text): &(&str, String)| {
                format!("{key} = {}", if *key == "optional" { "true".to_owned() } else { literal(text) })
            };
            self.line(&format!("  {{ {} }},", Vec::from_iter(event.iter().map(pair)).join(", ")));
        }
        self.line("]");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_reads_back() {
        for text in ["", "a \"b\" \\", "it's\n\u{7f}\u{1b}", "'''", "# é"] {
            let mut draft = Draft::default();
            draft.comment(text);
            draft.data(text);
            draft.text("key", text);
            assert_eq!(draft.0.parse::<toml::Table>().unwrap()["data"][text]["key"].as_str(), Some(text));
        }
    }
}
