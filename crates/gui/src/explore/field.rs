//! What a text field asks for.

use tracelode_core::trace::{Action, Flags, short_class};

use super::screen::ScreenControls;
use super::words::{mentions, names};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Wanted {
    Password,
    Search,
    Email,
    Address,
    Phone,
    Date,
    Time,
    Year,
    Number,
    Words,
}

/// The first that fits decides, so `Search by date` is a search and `phone number` no quantity.
const CLUES: &[(Wanted, &[&str])] = &[
    (Wanted::Password, &["password", "passwd", "passphrase"]),
    (Wanted::Search, &["search", "searchbox", "query", "filter", "find"]),
    (Wanted::Email, &["email", "mail"]),
    (Wanted::Address, &["url", "website", "homepage"]),
    (Wanted::Phone, &["phone", "tel", "telephone", "mobile"]),
    (Wanted::Date, &["date", "birthday", "deadline"]),
    (Wanted::Time, &["time"]),
    (Wanted::Year, &["year"]),
    (
        Wanted::Number,
        &[
            "number",
            "num",
            "amount",
            "price",
            "cost",
            "quantity",
            "qty",
            "count",
            "age",
            "total",
            "sum",
            "weight",
            "height",
            "minutes",
            "seconds",
            "hours",
            "days",
            "duration",
            "percent",
            "limit",
            "spinbutton",
        ],
    ),
];

/// What names a field, the surest first: its id, description and hint, its class, and the label before it.
pub(super) fn field_names(screen: &ScreenControls, field: usize) -> Vec<&str> {
    let (layout, widgets) = (screen.layout(), screen.layout().widgets());
    let before = field.checked_sub(1).filter(|&before| Action::offered(layout, before).next().is_none());
    let is_label =
        |&before: &usize| widgets[field].description.is_none() && widgets[before].parent == widgets[field].parent;
    let label = before.filter(is_label).and_then(|before| widgets[before].caption());
    names(&widgets[field]).chain(widgets[field].class.as_deref().map(short_class)).chain(label).collect()
}

pub(super) fn wanted(screen: &ScreenControls, field: usize) -> Wanted {
    let widget = &screen.layout().widgets()[field];
    if widget.flags.has(Flags::PASSWORD) {
        return Wanted::Password;
    }
    let by_name = |name: &str| CLUES.iter().find(|(_, words)| mentions([name], words)).map(|(wanted, _)| *wanted);
    let by_content = || match widget.text.as_deref()?.trim() {
        text if text.contains('@') && !text.contains(' ') => Some(Wanted::Email),
        text if text.starts_with("http") && text.contains("://") => Some(Wanted::Address),
        text if text.parse::<f64>().is_ok_and(f64::is_finite) => Some(Wanted::Number),
        _ => None,
    };
    field_names(screen, field).into_iter().find_map(by_name).or_else(by_content).unwrap_or(Wanted::Words)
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
            assert_eq!(wanted(&screen, screen.selectors.len() - 1), expected, "{field}");
        }
    }
}
