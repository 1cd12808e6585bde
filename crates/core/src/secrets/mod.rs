//! Passwords and other secrets. Where data enters, each becomes a token such as `{{secret:PASSWORD_1}}`, and only a
//! device is ever given the value again.
//!
//! A token has a name and no hash, since a weak password can be guessed from any hash of it.

mod blackout;
mod encodings;
mod fields;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::ops::Range;
use std::sync::OnceLock;

use rustc_hash::FxHashSet;

pub use self::blackout::Blackout;
use self::encodings::Finder;
use crate::trace::{Event, Id, Layout, Widget};
use crate::{Error, Result};

const OPENING: &str = "{{secret:";
const CLOSING: &str = "}}";
/// What the explorer types into a password field when it was given nothing. It is the same everywhere, so that a
/// field which asks for it again gets it.
pub const MADE_UP_PASSWORD: &str = "Tr4ce-lode9";
pub const MADE_UP: &str = "MADE_UP";
/// The name of what a password field showed, and no step typed.
const HIDDEN: &str = "HIDDEN";

pub fn token(name: &str) -> String {
    [OPENING, name, CLOSING].concat()
}

pub fn is_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_uppercase())
        && name.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_')
}

/// The tokens in a text, each with its place and its name.
pub fn tokens(text: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    text.match_indices(OPENING).filter_map(|(start, _)| {
        let rest = &text[start + OPENING.len()..];
        let name = &rest[..rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_')?];
        let end = start + OPENING.len() + name.len() + CLOSING.len();
        (is_name(name) && rest[name.len()..].starts_with(CLOSING)).then_some((start..end, name))
    })
}

pub fn has_token(text: &str) -> bool {
    tokens(text).next().is_some()
}

/// The environment variable for a token. A trace can name any token, so this must not be just any variable.
pub fn variable(name: &str) -> String {
    if name.starts_with("PASSWORD") { name.to_owned() } else { format!("SECRET_{name}") }
}

#[derive(Clone, Default)]
pub struct Secrets {
    /// Each value that is concealed, with its name.
    concealed: BTreeMap<String, String>,
    /// The values that were given, by name. Some become secrets only when they are typed into a password field.
    given: BTreeMap<String, String>,
    /// Names that the settings take from a variable which is not set, each with that variable.
    unset: BTreeMap<String, String>,
    /// How many passwords have been given a number.
    numbered: usize,
    /// The keys of the fields that have been flagged as password fields.
    fields: FxHashSet<Id>,
    finder: OnceLock<Finder>,
}

/// Names only.
impl fmt::Debug for Secrets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(BTreeSet::from_iter(self.names())).finish()
    }
}

impl Secrets {
    pub fn is_empty(&self) -> bool {
        self.concealed.is_empty()
    }

    /// Of what it conceals.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.concealed.values().map(String::as_str)
    }

    /// A secret from now on.
    pub fn add(&mut self, name: &str, value: &str) {
        self.offer(name, value);
        self.conceal_as(name, value);
    }

    /// A value that has this name if it turns out to be a password.
    pub fn offer(&mut self, name: &str, value: &str) {
        if !has_token(value) {
            self.given.entry(name.to_owned()).or_insert_with(|| value.to_owned());
        }
    }

    /// A secret whose value should have been in this environment variable.
    pub fn add_unset(&mut self, name: &str, variable: &str) {
        self.unset.insert(name.to_owned(), variable.to_owned());
    }

    /// Also conceals what `other` does.
    pub fn extend(&mut self, other: &Secrets) {
        other.concealed.iter().for_each(|(value, name)| self.conceal_as(name, value));
    }

    fn conceal_as(&mut self, name: &str, value: &str) {
        if !value.is_empty()
            && !has_token(value)
            && self.concealed.get(value).is_none_or(|it| it == HIDDEN && it != name)
        {
            self.concealed.insert(value.to_owned(), name.to_owned());
            self.finder = OnceLock::new();
        }
    }

    fn given_name(&self, value: &str) -> Option<&str> {
        let given = self.given.iter().find(|(_, given)| *given == value).map(|(name, _)| name.as_str());
        given.or((value == MADE_UP_PASSWORD).then_some(MADE_UP))
    }

    /// Whether a replay could type this again, once it has become a token.
    pub fn is_given(&self, text: &str) -> bool {
        text.is_empty() || has_token(text) || self.given_name(text).is_some()
    }

    /// Takes note of a text that was typed. It is a secret if it went to a password field, or if one has shown it.
    pub fn typed(&mut self, text: &str, is_into_password_field: bool) {
        let known = self.concealed.get(text).map(|name| name != HIDDEN);
        if text.is_empty() || has_token(text) || known.unwrap_or(!is_into_password_field) {
            return;
        }
        let name = self.given_name(text).map(str::to_owned).unwrap_or_else(|| {
            loop {
                self.numbered += 1;
                let name = format!("PASSWORD_{}", self.numbered);
                if !self.given.contains_key(&name) {
                    return name;
                }
            }
        });
        self.add(&name, text);
    }

    /// The value of a token, from what was given or else from the environment.
    pub fn value(&self, name: &str) -> Option<String> {
        let known = self.given.get(name).map(String::as_str).or((name == MADE_UP).then_some(MADE_UP_PASSWORD));
        known.map(str::to_owned).or_else(|| std::env::var(variable(name)).ok())
    }

    /// The text with the values of its tokens, which are secrets from now on.
    pub fn reveal(&mut self, text: &str) -> Result<String> {
        let (mut revealed, mut done) = (String::new(), 0);
        for (place, name) in tokens(text) {
            let value = self.value(name).ok_or_else(|| {
                let variable = self.unset.get(name).cloned().unwrap_or_else(|| variable(name));
                Error::Failed(format!(
                    "a step types the secret {name}, whose value is not stored; set the environment variable {variable}, \
                     or give it under [secrets] in tracelode.toml"
                ))
            })?;
            self.add(name, &value);
            revealed.extend([&text[done..place.start], &value]);
            done = place.end;
        }
        Ok(revealed + &text[done..])
    }

    /// The text with a token in place of each secret, however that is encoded.
    pub fn conceal<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if self.is_empty() {
            return text.into();
        }
        if let Some(name) = self.concealed.get(text) {
            return token(name).into();
        }
        let mut found = self.finder.get_or_init(|| Finder::new(&self.concealed)).find(text);
        found.retain(|(secret, _)| {
            tokens(text).all(|(token, _)| token.end <= secret.start || secret.end <= token.start)
        });
        if found.is_empty() {
            return text.into();
        }
        found.sort_by_key(|(place, _)| (place.start, std::cmp::Reverse(place.end)));
        let (mut concealed, mut done) = (String::new(), 0);
        for (place, name) in found {
            if place.start >= done {
                concealed.extend([&text[done..place.start], &token(name)]);
            }
            done = done.max(place.end);
        }
        (concealed + &text[done..]).into()
    }

    /// Whether that changed it.
    pub fn conceal_in(&self, text: &mut String) -> bool {
        let Cow::Owned(concealed) = self.conceal(text) else { return false };
        *text = concealed;
        true
    }

    /// The same for a widget's id. Replays need ids, and a weak password such as `password` is often one by chance.
    pub fn conceal_id<'a>(&self, id: &'a str) -> Cow<'a, str> {
        let is_no_word =
            |value: &&String| value.len() >= 12 || value.len() >= 6 && !value.chars().all(char::is_alphabetic);
        if self.concealed.keys().filter(is_no_word).any(|value| id.contains(value)) {
            self.conceal(id)
        } else {
            id.into()
        }
    }

    fn conceal_in_id(&self, id: &mut String) {
        if let Cow::Owned(concealed) = self.conceal_id(id) {
            *id = concealed;
        }
    }

    fn conceal_widget(&self, widget: &mut Widget) {
        [&mut widget.text, &mut widget.description].into_iter().flatten().for_each(|text| _ = self.conceal_in(text));
        widget.resource_id.iter_mut().for_each(|id| self.conceal_in_id(id));
    }

    pub fn conceal_event(&self, event: &mut Event) {
        // The name of a key is no secret, though a short password may be the same text.
        let command = event.detail.iter_mut().filter(|detail| detail.contains(' '));
        event.text.iter_mut().chain(command).for_each(|text| _ = self.conceal_in(text));
        event.widget.iter_mut().for_each(|widget| self.conceal_widget(widget));
    }

    /// Gives what must be blacked out in a picture of the screen.
    pub fn conceal_screen(&self, activity: &mut Option<String>, layout: &mut Layout) -> Blackout {
        if self.is_empty() {
            return Blackout::default();
        }
        activity.iter_mut().for_each(|route| _ = self.conceal_in(route));
        let mut blackout = Blackout::on(layout.widgets().first().map(|root| root.bounds));
        layout.edit_texts(|id, texts, bounds| {
            id.into_iter().for_each(|id| self.conceal_in_id(id));
            for text in texts.into_iter().flatten() {
                if self.conceal_in(text) {
                    blackout.add(bounds);
                }
            }
        });
        blackout
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn concealed(typed: &[&str], text: &str) -> String {
        let mut secrets = Secrets::default();
        typed.iter().for_each(|typed| secrets.typed(typed, true));
        let once = secrets.conceal(text).into_owned();
        assert_eq!(secrets.conceal(&once), once);
        once.replace("{{secret:PASSWORD_", "<").replace("}}", ">")
    }

    #[test]
    fn the_shorter_a_password_the_more_it_must_stand_alone() {
        assert_eq!(concealed(&["hunter2"], "xhunter2x, hunter2"), "x<1>x, <1>");
        assert_eq!(concealed(&["test"], "Latest: test."), "Latest: <1>.");
        assert_eq!(concealed(&["4"], "4 times it showed Text \"4\""), "4 times it showed Text \"<1>\"");
        assert_eq!([concealed(&["4"], "4"), concealed(&[" "], " "), concealed(&[" "], "a b")], ["<1>", "<1>", "a b"]);
    }

    #[test]
    fn passwords_that_overlap_leave_nothing_of_each_other_and_spare_tokens() {
        assert_eq!(concealed(&["sésame12", "me1234567", "same12"], "(sésame1234567)"), "(<1>)");
        assert_eq!(concealed(&["secret", "PASSWORD"], "a secret PASSWORD"), "a <1> <2>");
    }

    #[test]
    fn a_password_is_found_as_urls_json_html_and_headers_encode_it() {
        let password = "p@ss \"wörd\"&1.x";
        for text in [
            "p%40ss+%22w%C3%B6rd%22%261.x",
            "p%40ss%20%22w%c3%b6rd%22%261.x",
            "p@ss%20%22w%C3%B6rd%22&1.x",
            "p@ss \\\"wörd\\\"&1.x",
            "p@ss \\\"w\\u00f6rd\\\"&1.x",
            "p@ss &quot;wörd&quot;&amp;1.x",
            "p@ss \"wörd\"&1_x",
        ] {
            assert_eq!(concealed(&[password], &format!("q={text};")), "q=<1>;", "{text}");
        }
        for user in ["a", "ab", "abc"] {
            let header = base64::Engine::encode(&base64::prelude::BASE64_STANDARD, format!("{user}:{password}"));
            assert!(concealed(&[password], &header).len() <= 14, "{}", concealed(&[password], &header));
        }
    }

    #[test]
    fn a_given_value_keeps_its_name_and_comes_back() {
        let mut secrets = Secrets::default();
        secrets.offer("PASSWORD_PIN", "8141");
        assert_eq!(secrets.conceal("8141"), "8141");
        secrets.typed("8141", true);
        assert_eq!(secrets.conceal("8141"), "{{secret:PASSWORD_PIN}}");
        assert_eq!(secrets.reveal("#{{secret:PASSWORD_PIN}}").unwrap(), "#8141");
        // A trace must not be able to have any variable typed into an app.
        assert!(secrets.reveal("{{secret:PATH}}").unwrap_err().to_string().contains("SECRET_PATH"));
    }
}
