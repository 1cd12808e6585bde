//! The one rule for what a password field is, and for what it shows.

use super::{HIDDEN, Secrets};
use crate::trace::{Digest, Flags, Id, WidgetRef};
use crate::words::{Meaning, Words};

const BULLETS: [char; 5] = ['•', '●', '·', '*', '∙'];

/// An empty field on Android shows its hint as its text.
fn is_hint(text: &str) -> bool {
    let is_prose = text.chars().all(|c| c.is_alphabetic() || c.is_whitespace() || ":.…*()-".contains(c));
    // In lower case, so that `myPassword` is one word and no hint.
    is_prose && Words::in_use().within(&text.to_lowercase()).has(Meaning::Password)
}

/// "Show password" clears a field's flag, and leaves its id, or else its place.
fn key(activity: Option<&str>, widget: WidgetRef<'_>) -> Id {
    let ([class, id, ..], mut digest) = (widget.texts, Digest::default());
    match id.filter(|id| !id.is_empty()) {
        Some(id) => digest.text(id),
        None => widget.bounds.iter().fold(digest.text(activity).text(class), |it, &edge| it.number(edge as u64)),
    }
    .finish()
}

impl Secrets {
    /// Whether any widget has been flagged as a password field.
    pub fn has_fields(&self) -> bool {
        !self.fields.is_empty()
    }

    /// Whether a widget is a password field. If so, what it shows is a secret, unless that is bullets or a hint.
    pub fn see(&mut self, activity: Option<&str>, widget: WidgetRef<'_>) -> bool {
        let [_, id, text, description] = widget.texts;
        if widget.flags.has(Flags::PASSWORD) {
            self.fields.insert(key(activity, widget));
        } else {
            // Without an id or bounds, all fields of a class would be one.
            let is_identified = id.is_some_and(|id| !id.is_empty()) || widget.bounds != [0; 4];
            let may_be_revealed = self.has_fields() && widget.flags.has(Flags::EDITABLE) && is_identified;
            if !may_be_revealed || !self.fields.contains(&key(activity, widget)) {
                return false;
            }
        }
        let is_content = |text: &&str| {
            !text.chars().all(|c| BULLETS.contains(&c) || c.is_whitespace())
                && Some(*text) != description
                && !is_hint(text)
        };
        if let Some(text) = text.filter(is_content) {
            let name = self.given_name(text).unwrap_or(HIDDEN).to_owned();
            self.conceal_as(&name, text);
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::trace::Widget;

    fn field(id: &str, text: &str, flags: Flags) -> Widget {
        Widget { resource_id: Some(id.into()), text: Some(text.into()), flags, ..Widget::default() }
    }

    #[test]
    fn a_revealed_field_is_known_by_its_id_and_a_hint_is_no_secret() {
        let mut secrets = Secrets::default();
        for hint in ["Enter your password", "請輸入密碼", "•••"] {
            assert!(secrets.see(None, (&field("pw", hint, Flags::PASSWORD)).into()));
        }
        assert!(secrets.is_empty());
        assert!(!secrets.see(None, (&field("user", "ada", Flags::EDITABLE)).into()));
        assert!(secrets.see(None, (&field("pw", "password1", Flags::EDITABLE)).into()));
        assert_eq!(secrets.conceal("ada password1"), "ada {{secret:HIDDEN}}");
        secrets.typed("password1", false);
        assert_eq!(secrets.conceal("password1"), "{{secret:PASSWORD_1}}");
    }
}
