//! What a text field asks for.

use tracelode_core::trace::{Flags, short_class};
use tracelode_core::words::{Meaning, Meanings};

use super::screen::ScreenControls;
use super::words::{meanings, names};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Wanted {
    Password,
    Search,
    Email,
    Address,
    Phone,
    Date,
    DateTime,
    Month,
    Week,
    Time,
    Year,
    Number,
    Colour,
    Json,
    File,
    Words,
}

/// The first that fits decides, so `Search by date` is a search and `phone number` no quantity.
const CLUES: [(Meaning, Wanted); 10] = [
    (Meaning::Password, Wanted::Password),
    (Meaning::Search, Wanted::Search),
    (Meaning::Email, Wanted::Email),
    (Meaning::Url, Wanted::Address),
    (Meaning::Phone, Wanted::Phone),
    (Meaning::Date, Wanted::Date),
    (Meaning::Time, Wanted::Time),
    (Meaning::Year, Wanted::Year),
    (Meaning::Json, Wanted::Json),
    (Meaning::Number, Wanted::Number),
];

impl Wanted {
    pub fn meant(meanings: Meanings) -> Option<Self> {
        CLUES.iter().find(|(meaning, _)| meanings.has(*meaning)).map(|(_, wanted)| *wanted)
    }

    /// By HTML's `type`. The browser then takes nothing else.
    pub fn declared(kind: &str) -> Option<Self> {
        Some(match kind {
            "search" => Wanted::Search,
            "email" => Wanted::Email,
            "url" => Wanted::Address,
            "tel" => Wanted::Phone,
            "date" => Wanted::Date,
            "datetime-local" => Wanted::DateTime,
            "month" => Wanted::Month,
            "week" => Wanted::Week,
            "time" => Wanted::Time,
            "number" | "range" => Wanted::Number,
            "color" => Wanted::Colour,
            "file" => Wanted::File,
            _ => return None,
        })
    }

    fn like(text: &str) -> Option<Self> {
        let shape = String::from_iter(text.trim().chars().map(|c| if c.is_ascii_digit() { '9' } else { c }));
        Some(match shape.as_str() {
            "9999-99-99" => Wanted::Date,
            "99:99" | "99:99:99" => Wanted::Time,
            _ if shape.starts_with("9999-99-99") => Wanted::DateTime,
            _ if shape.contains('@') && !shape.contains(' ') => Wanted::Email,
            _ if shape.starts_with("http") && shape.contains("://") => Wanted::Address,
            _ if shape.parse::<f64>().is_ok_and(f64::is_finite) => Wanted::Number,
            _ => return None,
        })
    }
}

/// What names a field, the surest first: its id, description and hint, its class, and the label before it.
pub(super) fn field_names(controls: &ScreenControls, field: usize) -> Vec<&str> {
    let (screen, widget) = (controls.screen(), controls.screen().widget(field));
    let before = field.checked_sub(1).filter(|&before| screen.actions(before).next().is_none());
    let is_label = |&before: &usize| widget.description.is_none() && screen.widget(before).parent == widget.parent;
    let label = before.filter(is_label).and_then(|before| screen.widget(before).caption());
    // On a phone, an empty field shows its hint as its text.
    let is_content = |name: &&str| controls.shown.hints.is_desktop && widget.text.as_deref() == Some(*name);
    let own = names(widget).filter(|name| !is_content(name)).chain(controls.hint(field).placeholder.as_deref());
    own.chain(widget.class.as_deref().map(short_class)).chain(label).collect()
}

pub(super) fn wanted(controls: &ScreenControls, field: usize) -> Wanted {
    let widget = controls.screen().widget(field);
    if widget.flags.has(Flags::PASSWORD) {
        return Wanted::Password;
    }
    let declared = Wanted::declared(controls.hint(field).kind.as_deref().unwrap_or(controls.class(field)));
    let by_name =
        || field_names(controls, field).into_iter().find_map(|name| Wanted::meant(meanings(&controls.words, [name])));
    let by_content = || Wanted::like(widget.text.as_deref()?);
    // One label may stand before a date and a time.
    let moment = by_content().filter(|it| matches!(it, Wanted::Date | Wanted::DateTime | Wanted::Time));
    declared.or(moment).or_else(by_name).or_else(by_content).unwrap_or(Wanted::Words)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_id_the_hint_the_label_or_the_content_tells() {
        for (field, expected) in [
            ("Edit #userEmail +edit", Wanted::Email),
            ("Edit \"Search…\" +edit", Wanted::Search),
            ("Text \"Price\"\n Edit +edit", Wanted::Number),
            ("Edit \"12.5\" +edit", Wanted::Number),
            ("Edit #phone_number +edit", Wanted::Phone),
            ("Edit #message +edit", Wanted::Words),
        ] {
            let screen = ScreenControls::sketch(&format!("Frame\n {field}"));
            assert_eq!(wanted(&screen, screen.layout().widgets().len() - 1), expected, "{field}");
        }
    }
}
