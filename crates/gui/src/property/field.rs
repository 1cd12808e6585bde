//! The fields of an item: how a widget shows a value, and when two values are the same.

use serde::Deserialize;
use tracelode_core::trace::{Assertion, Flags, Layout, Widget, quoted};

use super::names::{Name, name};

/// Parts the labels in a value of [`FieldType::Choices`]. No [`Name`] has it.
const SEPARATOR: &str = "\n";
pub(super) const TRUE: &str = "true";
pub(super) const FALSE: &str = "false";

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", const_into_str)]
pub(super) enum FieldType {
    #[default]
    Text,
    Number,
    Choice,
    Choices,
    Switch,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Field {
    pub name: String,
    pub kind: FieldType,
    /// Values, each with the text that stands for it on a screen.
    pub shown_as: Vec<(Name, Name)>,
    /// What `fuzz` types, if not any value will do.
    pub examples: Vec<String>,
}

/// A field as one widget shows it.
#[derive(Clone, Debug)]
pub(super) struct Reading {
    pub idx: usize,
    /// Empty if the field has no value.
    pub value: Name,
    pub control: Control,
}

/// How a user changes the value.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Control {
    None,
    Typed,
    Checkbox,
    /// The widgets to choose from.
    Options(Vec<usize>),
}

/// For each field of a data type. `None` where the screen does not show it.
pub(super) type Readings = Vec<Option<Reading>>;

fn is_option(widget: &Widget) -> bool {
    widget.class.as_deref() == Some("option") || widget.flags.has(Flags::CHECKABLE)
}

/// Lists and drop-downs write dashes for no value.
fn is_placeholder(text: &str) -> bool {
    text.chars().all(|c| "-–— ".contains(c))
}

/// What is left of a text that was cut short with an ellipsis.
pub(super) fn stump(text: &str) -> Option<&str> {
    text.strip_suffix('…').or_else(|| text.strip_suffix("...")).map(str::trim_end)
}

/// The number in a text such as `$1,204.50`, and half a unit of its last digit.
fn number(text: &str) -> Option<(f64, f64)> {
    let text = text.trim_matches(|c: char| !c.is_ascii_digit() && !"-.".contains(c));
    let is_grouped = text.split(',').skip(1).all(|group| group.split('.').next().is_some_and(|it| it.len() == 3));
    let plain = text.replace(' ', "").replace(',', if is_grouped { "" } else { "." });
    let decimals = plain.split_once('.').map_or(0, |(_, rest)| rest.len());
    Some((plain.parse().ok()?, 0.5 * 0.1f64.powi(decimals.try_into().ok()?)))
}

fn labels(value: &str) -> impl Iterator<Item = &str> + Clone {
    value.split(SEPARATOR).filter(|label| !label.is_empty())
}

/// Whether each label of `part` has its own in `all`. A page may decorate them, as in `(Felix)`.
fn are_among(part: &str, all: &str) -> bool {
    fn bare(label: &str) -> &str {
        label.trim_matches(|c: char| !c.is_alphanumeric())
    }
    let mut rest: Vec<&str> = labels(all).map(bare).collect();
    labels(part).all(|label| rest.iter().position(|it| *it == bare(label)).map(|at| rest.swap_remove(at)).is_some())
}

impl Field {
    /// `None` for a password, whose text is not recorded.
    pub fn read(&self, layout: &Layout, idx: usize) -> Option<Reading> {
        let widgets = layout.widgets();
        let inside = || (idx..layout.end(idx)).filter(|&at| widgets[at].flags.has(Flags::VISIBLE));
        let options: Vec<usize> = inside().filter(|&at| is_option(&widgets[at])).collect();
        let (control, texts): (Control, Vec<&str>) =
            match (inside().find(|&at| layout.screen().is_field(at)), &options[..]) {
                (Some(at), _) if widgets[at].flags.has(Flags::PASSWORD) => return None,
                (Some(at), _) => {
                    let value = self.value_of(widgets[at].text.as_deref().unwrap_or_default());
                    return Some(Reading { idx: at, value, control: Control::Typed });
                }
                (None, &[at]) if self.kind == FieldType::Switch && widgets[at].flags.has(Flags::CHECKABLE) => {
                    let value = if widgets[at].flags.has(Flags::CHECKED) { TRUE } else { FALSE };
                    return Some(Reading { idx: at, value: value.into(), control: Control::Checkbox });
                }
                (None, [_, ..]) => {
                    let is_chosen = |it: &&Widget| it.flags.has(Flags::SELECTED) || it.flags.has(Flags::CHECKED);
                    let chosen = options.iter().map(|&at| &widgets[at]).filter(is_chosen).filter_map(Widget::caption);
                    (Control::Options(options.clone()), chosen.collect())
                }
                (None, []) => {
                    let texts: Vec<&str> = inside().filter_map(|at| widgets[at].text.as_deref()).collect();
                    // An icon has only a description.
                    let icons = || inside().filter_map(|at| widgets[at].caption()).collect();
                    (Control::None, if texts.is_empty() { icons() } else { texts })
                }
            };
        let texts = texts.into_iter().filter(|text| !is_placeholder(text));
        let value = match self.kind {
            FieldType::Choices => Vec::from_iter(texts.map(|text| self.value_of(text))).join(SEPARATOR).into(),
            _ => self.value_of(&Vec::from_iter(texts).join(" ")),
        };
        Some(Reading { idx, value, control })
    }

    /// The value that a shown or typed text stands for.
    pub fn value_of(&self, text: &str) -> Name {
        let text = name(text);
        match self.shown_as.iter().find(|(_, shown)| *shown == text) {
            Some((value, _)) => value.clone(),
            None if self.kind != FieldType::Switch => text,
            // Where nothing else stands for off, no mark does.
            None if text.is_empty() && self.shown_as.iter().all(|(value, _)| &**value != FALSE) => FALSE.into(),
            None => text.to_lowercase().into(),
        }
    }

    /// Whether two values may be the same one, shown in two ways.
    pub fn is_same(&self, a: &str, b: &str) -> bool {
        let begins = |short: &str, long: &str| stump(short).is_some_and(|stump| long.starts_with(stump));
        a == b
            || match self.kind {
                FieldType::Text | FieldType::Choice => begins(a, b) || begins(b, a),
                FieldType::Number => number(a).zip(number(b)).is_some_and(|((a, a_margin), (b, b_margin))| {
                    let rounding = if a_margin == b_margin { 0.0 } else { a_margin.max(b_margin) };
                    (a - b).abs() <= rounding + a.abs() * 1e-12
                }),
                FieldType::Choices => are_among(a, b) && are_among(b, a),
                FieldType::Switch => false,
            }
    }

    pub fn agrees(&self, expected: &str, shown: &Reading) -> bool {
        self.is_same(expected, &shown.value) || expected.is_empty() && shown.is_unticked()
    }

    /// Whether `shown` has nothing but a part of what was expected.
    pub fn is_lost(&self, expected: &str, shown: &str) -> bool {
        shown.is_empty() || self.kind == FieldType::Choices && are_among(shown, expected)
    }

    /// `city "Leeds"`, or `no city`.
    pub fn worded(&self, value: &str) -> String {
        match value {
            "" => format!("no `{}`", self.name),
            _ => format!("`{}` {}", self.name, Vec::from_iter(labels(value).map(quoted)).join(", ")),
        }
    }

    /// What holds if the widget of `shown` has the `expected` value.
    pub fn assertion(&self, expected: &str, shown: &Reading) -> Assertion {
        let (widget, text) = (shown.idx, expected.to_owned());
        // Any other value can be written in several ways.
        let is_literal = self.kind == FieldType::Text && self.shown_as.is_empty() && stump(expected).is_none();
        match shown.control {
            Control::Checkbox => Assertion::Checked { widget, is_checked: expected == TRUE },
            Control::Typed if is_literal || shown.value.is_empty() => Assertion::Value { widget, text },
            Control::None if is_literal && !shown.value.contains(expected) => {
                Assertion::Contains { text, widget: Some(widget) }
            }
            _ => Assertion::Differs { widget },
        }
    }
}

impl Reading {
    /// A checkbox looks the same for off and for no value.
    fn is_unticked(&self) -> bool {
        self.control == Control::Checkbox && &*self.value == FALSE
    }

    /// Whether the value is all there is to know of the field.
    pub fn is_complete(&self) -> bool {
        !self.is_unticked() && stump(&self.value).is_none()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn field(kind: FieldType) -> Field {
        Field { kind, ..Field::default() }
    }

    #[test]
    fn a_value_may_be_rounded_grouped_or_cut_short_and_zero_is_not_nothing() {
        let cases = [
            (FieldType::Number, "3.48121", "3.481", true),
            (FieldType::Number, "1204.5", "$1,204.50", true),
            (FieldType::Number, "1.5", "1,50 €", true),
            (FieldType::Number, "3.48", "3.49", false),
            (FieldType::Number, "-1", "1", false),
            (FieldType::Number, "0", "", false),
            (FieldType::Text, "A long story", "A long…", true),
            (FieldType::Text, "A long story", "A long", false),
            (FieldType::Text, "007", "7", false),
            (FieldType::Choices, "Rex\nTom", "(Tom)\n(Rex)", true),
            (FieldType::Choices, "Rex\nRex", "Rex", false),
        ];
        for (kind, a, b, is_same) in cases {
            assert_eq!([field(kind).is_same(a, b), field(kind).is_same(b, a)], [is_same; 2], "{a} and {b}");
        }
    }

    #[test]
    fn no_mark_is_off_unless_off_has_a_mark_of_its_own() {
        let mut switch = Field { shown_as: vec![(TRUE.into(), "tick".into())], ..field(FieldType::Switch) };
        assert_eq!(["tick", "True", ""].map(|text| switch.value_of(text).to_string()), [TRUE, TRUE, FALSE]);
        switch.shown_as.push((FALSE.into(), "cross".into()));
        assert_eq!(["cross", ""].map(|text| switch.value_of(text).to_string()), [FALSE, ""]);
    }
}
