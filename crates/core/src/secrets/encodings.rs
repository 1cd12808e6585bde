//! Finds secrets in a text, in the forms that apps give them in URLs, JSON, HTML and headers.

use std::collections::BTreeMap;
use std::ops::Range;

use aho_corasick::AhoCorasick;
use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use percent_encoding::{AsciiSet, CONTROLS, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::trace::quoted;

/// A secret of fewer characters is found only as a whole word: `test` is not in `Latest` by design.
const MIN_INSIDE_WORDS: usize = 6;
/// One of fewer is found only as a whole text, or in quotes: `4` would take the numbers out of every screen.
const MIN_AS_WORD: usize = 4;

const UNRESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
/// What the usual encoders escape: all of them, most languages', JavaScript's for a component, and a browser's for a query.
const ESCAPED: [&AsciiSet; 5] = [
    NON_ALPHANUMERIC,
    UNRESERVED,
    &UNRESERVED.remove(b'/'),
    &UNRESERVED.remove(b'!').remove(b'*').remove(b'\'').remove(b'(').remove(b')'),
    &CONTROLS.add(b' ').add(b'"').add(b'#').add(b'<').add(b'>').add(b'\''),
];

#[derive(Clone)]
pub(super) struct Finder {
    searcher: AhoCorasick,
    /// For each pattern, the name of its secret and that secret's number of characters.
    secrets: Vec<(String, usize)>,
}

impl Finder {
    /// From each value with its name.
    pub fn new(secrets: &BTreeMap<String, String>) -> Self {
        let mut patterns = BTreeMap::new();
        for (value, name) in secrets {
            let length = value.trim().chars().count();
            let forms = if length < MIN_AS_WORD { vec![format!("\"{value}\"")] } else { forms(value, length) };
            patterns.extend(forms.into_iter().map(|form| (form, (name.clone(), length))));
        }
        let searcher = AhoCorasick::new(patterns.keys()).expect("it takes gigabytes of secrets to pass the limits");
        Finder { searcher, secrets: patterns.into_values().collect() }
    }

    /// Each place with its secret's name. They may overlap.
    pub fn find(&self, text: &str) -> Vec<(Range<usize>, &str)> {
        let found = self.searcher.find_overlapping_iter(text).filter_map(|found| {
            let (name, length) = &self.secrets[found.pattern()];
            let is_in_word = text[..found.start()].ends_with(char::is_alphanumeric)
                || text[found.end()..].starts_with(char::is_alphanumeric);
            match *length {
                ..MIN_AS_WORD => Some((found.start() + 1..found.end() - 1, name.as_str())),
                ..MIN_INSIDE_WORDS if is_in_word => None,
                _ => Some((found.range(), name.as_str())),
            }
        });
        found.collect()
    }
}

fn forms(value: &str, length: usize) -> Vec<String> {
    let inner = |text: String| text[1..text.len() - 1].to_owned();
    let json = inner(serde_json::Value::from(value).to_string());
    let as_ascii = |c: char| match c.is_ascii() {
        true => c.to_string(),
        false => c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect(),
    };
    let html = quick_xml::escape::escape(value);
    let mut forms = vec![
        value.to_owned(),
        crate::text::collapsed(value),
        // As the name of a widget cuts it, and as a route has it.
        inner(quoted(value)).trim_end_matches('…').to_owned(),
        value.replace('.', "_"),
        json.chars().map(as_ascii).collect(),
        json.replace('/', "\\/"),
        json,
        quick_xml::escape::partial_escape(value).into_owned(),
        form_urlencoded::byte_serialize(value.as_bytes()).collect(),
    ];
    forms.extend(["&apos;", "&#39;", "&#x27;"].map(|apostrophe| html.replace("&apos;", apostrophe)));
    for escaped in ESCAPED {
        let parts = || utf8_percent_encode(value, escaped);
        let is_escape = |part: &str| part.len() == 3 && part.starts_with('%');
        let lower: String = parts().map(|it| if is_escape(it) { it.to_lowercase() } else { it.to_owned() }).collect();
        forms.extend([parts().to_string(), lower].into_iter().flat_map(|form| [form.replace("%20", "+"), form]));
    }
    if length >= MIN_INSIDE_WORDS {
        forms.extend((0..3).map(|offset| in_base64(value, offset)));
    }
    forms
}

/// The digits that depend on nothing but the value, when it starts so many bytes into a group of three.
fn in_base64(value: &str, offset: usize) -> String {
    let digits = BASE64_STANDARD_NO_PAD.encode([&[0; 2][..offset], value.as_bytes()].concat());
    digits[(8 * offset).div_ceil(6)..8 * (offset + value.len()) / 6].to_owned()
}
