//! Words and assertions for what a step did, which detectors put together.

use tracelode_core::text::{collapsed, count};
use tracelode_core::trace::{Assertion, Flags, quoted};

use super::detectors::Contrast;
use super::names::Name;
use super::rows::Fate;
use super::scene::Scene;
use super::view::{Item, Row};

impl Scene<'_> {
    pub fn tell_widget(&self, selector: Name) -> String {
        self.app.names().widget(selector, Name::EMPTY)
    }

    pub fn tell_text(&self, item: Option<&Item>) -> String {
        item.filter(|item| item.text != Name::EMPTY)
            .map_or("nothing".into(), |item| quoted(&self.app.names()[item.text]))
    }

    pub fn tell_state(&self, item: Option<&Item>) -> String {
        match item {
            Some(item) if item.flags.has(Flags::CHECKABLE) => if item.is_on() { "on" } else { "off" }.into(),
            Some(item) if !item.flags.has(Flags::ENABLED) => "disabled".into(),
            Some(item) if item.is_on() => "selected".into(),
            Some(item) => quoted(&self.app.names()[item.text]),
            None => "nothing".into(),
        }
    }

    /// What became of a widget.
    pub fn tell_change(&self, selector: Name) -> String {
        let value = self.values().into_iter().find(|value| value.new.selector == selector);
        let earlier = self.earlier.and_then(|(_, view)| view.item(selector));
        let items = value.map_or([earlier, self.after.item(selector)], |it| [Some(it.old), Some(it.new)]);
        let [old, new] = items.map(|item| self.tell_state(item));
        if old == new { format!("left it at {old}") } else { format!("changed it from {old} to {new}") }
    }

    /// What the step did, in the present tense.
    pub fn tell_outcome(&self) -> String {
        let (names, Scene { before, after, .. }) = (self.app.names(), self);
        let is_new = |item: &&Item| item.text != Name::EMPTY && before.item(item.selector).is_none();
        if before.route != after.route {
            format!("opens {}", &names[after.route])
        } else if let Some(list) = self.lists().into_iter().find(|&list| self.tell_rows(list).is_some()) {
            format!("changes {}", self.tell_widget(list))
        } else if let Some(item) = after.items.iter().find(is_new) {
            format!("shows {}", names.widget(item.selector, item.text))
        } else {
            let changed = before.items.iter().find(|item| after.item(item.selector) != Some(item));
            format!("changes {}", changed.map_or("the screen".into(), |item| self.tell_widget(item.selector)))
        }
    }

    /// The cell that best tells a row from others.
    fn title<'a>(&self, row: &'a Row) -> Option<&'a Item> {
        let is_word = |cell: &Item| self.app.names()[cell.text].chars().nth(1).is_some();
        let cells = row.cells.iter().rev().filter(|cell| cell.text != Name::EMPTY);
        cells.max_by_key(|cell| (is_word(cell), self.app.habits.variety(self.after.place, cell.selector)))
    }

    pub fn tell_row(&self, row: &Row) -> String {
        self.title(row).map_or("a row".into(), |cell| self.tell_text(Some(cell)))
    }

    /// What became of the rows of a list, unless they stayed as they were.
    pub fn tell_rows(&self, list: Name) -> Option<String> {
        let list = self.compare(list)?;
        let old = |wanted: fn(Fate) -> bool| {
            list.old.iter().zip(&list.matching.fates).filter(|(_, fate)| wanted(**fate)).map(|(row, _)| row).collect()
        };
        let groups: [(&str, Vec<&Row>); 3] = [
            ("removed", old(|fate| fate == Fate::Removed)),
            ("changed", old(|fate| matches!(fate, Fate::Changed(_)))),
            ("added", list.matching.added.iter().map(|&at| &list.new[at]).collect()),
        ];
        let clause = |(verb, rows): (&str, Vec<&Row>)| match rows[..] {
            [] => None,
            [row] => Some(format!("{verb} {}", self.tell_row(row))),
            [first, second] => Some(format!("{verb} {} and {}", self.tell_row(first), self.tell_row(second))),
            _ => Some(format!("{verb} {}", count(rows.len(), "row"))),
        };
        let clauses = groups.into_iter().filter_map(clause).collect::<Vec<_>>().join(" and ");
        let spared = list.subject.filter(|&at| matches!(list.matching.fates[at], Fate::Kept(_)));
        let spared = spared.map(|at| format!(", and not {}", self.tell_row(&list.old[at]))).unwrap_or_default();
        (!clauses.is_empty()).then(|| clauses + &spared)
    }

    pub fn contrast_rows(&self, expected: &str, list: Name) -> Contrast {
        let got = self.tell_rows(list).unwrap_or("left the rows as they were".into());
        Contrast::new(format!("{expected} in {}", self.tell_widget(list)), got)
    }

    /// That the app is where this step led.
    pub fn assert_route(&self) -> Assertion {
        Assertion::Route { route: self.app.names()[self.after.route].to_owned() }
    }

    /// That the screen shows a text. `None` if it does as it is, since that check could not fail.
    pub fn assert_shown(&self, text: Name) -> Option<Assertion> {
        let names = self.app.names();
        let is_shown = self.after.everything().any(|item| names[item.text].contains(&names[text]));
        (!is_shown && text != Name::EMPTY).then(|| Assertion::Contains { text: collapsed(&names[text]), widget: None })
    }

    /// That the title of a row is on the screen more often than it is now, or less often.
    pub fn assert_rows_like(&self, row: &Row, more: bool) -> Option<Assertion> {
        let title = self.title(row)?.text;
        let now = self.after.everything().filter(|item| item.text == title).count();
        let (min, max) = if more { (now + 1, None) } else { (0, Some(now.checked_sub(1)?)) };
        Some(Assertion::Text { text: collapsed(&self.app.names()[title]), min, max, widget: None })
    }
}
