//! A way to an element that every tool's writer understands. Each step means what it means in Playwright.

use itertools::Itertools;

/// The steps from the page to an element, each inside the one before.
pub(super) type Locator = Vec<Step>;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Step {
    /// By role and accessible name.
    Role(&'static str, Option<Pattern>),
    /// Any field or select, since a recording does not tell a text box from a search box.
    Field(Option<Pattern>),
    /// A dialog or an alert dialog.
    Modal,
    /// The innermost elements with this text.
    Text(Pattern),
    /// By a label, a tooltip or an icon.
    Titled {
        tag: String,
        title: String,
    },
    /// By an id, a test id, a name or a class. The tag may be empty.
    Named {
        tag: String,
        name: String,
    },
    Css(String),
    Children,
    /// Keeps those in which this text stands.
    HasText(Pattern),
    /// Keeps those that hold an element with just this text.
    Has(String),
    /// Keeps those that a user can see, which are all that a recording has.
    Visible,
    Nth(usize),
    Last,
    /// Goes into a frame.
    Frame,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Pattern {
    /// Anywhere, and in any case.
    Part(String),
    Whole(String),
    /// The whole text, but for symbols around it.
    Caption(String),
    /// Anywhere, and with any numbers in place of its own.
    AnyNumbers(String),
}

impl Step {
    pub fn has_any_numbers(&self) -> bool {
        matches!(
            self,
            Step::Role(_, Some(Pattern::AnyNumbers(_)))
                | Step::Text(Pattern::AnyNumbers(_))
                | Step::HasText(Pattern::AnyNumbers(_))
        )
    }
}

impl Pattern {
    pub fn fits(&self, text: &str) -> bool {
        let outline = |text: &str| -> String {
            let zeroed = text.chars().map(|c| if c.is_ascii_digit() { '0' } else { c });
            zeroed.dedup_by(|a, b| (*a, *b) == ('0', '0')).collect()
        };
        match self {
            Pattern::Part(part) => text.to_lowercase().contains(&part.to_lowercase()),
            Pattern::Whole(whole) => text == whole,
            Pattern::Caption(caption) => text
                .split_once(caption)
                .is_some_and(|(start, end)| ![start, end].concat().contains(|c: char| c.is_ascii_alphanumeric())),
            Pattern::AnyNumbers(part) => outline(text).contains(&outline(part)),
        }
    }
}

/// A regular expression of both JavaScript and Python that matches this text, and can stand between slashes.
pub(super) fn escaped(text: &str) -> String {
    let one = |c: char| match c {
        _ if r"\/.^$|?*+()[]{}".contains(c) => format!("\\{c}"),
        _ if c.is_control() || matches!(c, '\u{2028}' | '\u{2029}') => format!("\\u{:04x}", u32::from(c)),
        _ => c.to_string(),
    };
    text.chars().map(one).collect()
}

/// The same with any numbers in place of its own.
pub(super) fn with_any_numbers(text: &str) -> String {
    let runs = text.chars().chunk_by(char::is_ascii_digit);
    runs.into_iter()
        .map(|(is_number, run)| if is_number { r"\d+".into() } else { escaped(&String::from_iter(run)) })
        .collect()
}

/// The same for a text in a page, whose spaces may be line breaks or missing.
pub(super) fn with_any_spaces(regex: &str) -> String {
    regex.replace(' ', r"\s*")
}
