//! Small web pages and runs for the tests of the laws.

use itertools::Itertools;
use tracelode_core::trace::{Capture, Flags, Input, Layout, Widget};

use crate::{Check, Checker};

/// Reads lines such as `input #name "Two words" ~"Name" +editable`, indented by their depth.
pub fn page(route: &str, outline: &str) -> Capture {
    let (mut open, mut widgets) = (Vec::<(usize, usize)>::new(), Vec::new());
    for line in outline.lines().filter(|line| !line.trim().is_empty()) {
        let indent = line.len() - line.trim_start().len();
        open.retain(|&(outer, _)| outer < indent);
        let mut widget = Widget { parent: open.last().map(|it| it.1), ..Widget::default() };
        widget.flags = Flags::VISIBLE | Flags::ENABLED;
        for (words, quote) in line.split('"').chain([""]).tuples() {
            let text = Some(quote.to_owned()).filter(|text| !text.is_empty());
            let place = if words.ends_with('~') { &mut widget.description } else { &mut widget.text };
            *place = text.or(place.take());
            for word in words.trim_end_matches('~').split_whitespace() {
                let flag = |name: &str| Flags::NAMED.iter().find(|it| it.0 == name).unwrap().1;
                match word.split_at(1) {
                    ("#", id) => widget.resource_id = Some(id.into()),
                    ("+", name) => widget.flags = widget.flags | flag(name),
                    ("-", name) => widget.flags = widget.flags & Flags(!flag(name).0),
                    _ => widget.class = Some(word.into()),
                }
            }
        }
        let is_control = matches!(widget.class.as_deref(), Some("a" | "button" | "option" | "checkbox"));
        widget.flags = widget.flags | Flags::CLICKABLE.when(is_control);
        widget.flags = widget.flags | Flags::CHECKABLE.when(widget.class.as_deref() == Some("checkbox"));
        widget.flags = widget.flags | Flags::EDITABLE.when(widget.class.as_deref() == Some("input"));
        open.push((indent, widgets.len()));
        widgets.push(widget);
    }
    Capture { activity: Some(route.into()), in_app: true, layout: Layout::new(widgets).unwrap(), ..Capture::default() }
}

/// A table at depth 1, from rows such as `Ann|Leeds`. The first row has the headers.
pub fn table(rows: &[&str]) -> String {
    let row = |text: &str, cell: fn(usize, &str) -> String| {
        format!("\n   tr{}", text.split('|').enumerate().map(|(nth, text)| cell(nth, text)).join(""))
    };
    let head = row(rows[0], |nth, text| format!("\n    th #c{nth}\n     a \"{text}\""));
    let body = rows[1..].iter().map(|text| row(text, |nth, text| format!("\n    td #c{nth} \"{text}\""))).join("");
    format!("\n table\n  thead{head}\n  tbody{body}")
}

/// A page with a search field, a table, a count and a pager.
pub fn listing(query: &str, rows: &[&str], count: &str) -> Capture {
    let table = table(&[&["Name|City"], rows].concat());
    let search = format!("\n form\n  input #search \"{query}\"\n  button \"Search\"");
    page("/people", &format!("body{search}{table}\n p \"{count}\"\n a #previous \"Previous\"\n a #next \"Next\""))
}

pub struct Run {
    checker: Checker,
    screen: Capture,
    last: Vec<Check>,
}

impl Run {
    pub fn on(screen: Capture) -> Self {
        let mut checker = Checker::default();
        checker.show(screen.clone());
        Run { checker, screen, last: Vec::new() }
    }

    /// The last widget with this caption or id.
    fn find(&self, name: &str) -> usize {
        let is_named = |it: &Widget| it.caption() == Some(name) || it.id() == Some(name);
        self.screen.layout.widgets().iter().rposition(is_named).unwrap_or_else(|| panic!("no {name}"))
    }

    pub fn send(mut self, input: Input, after: Capture) -> Self {
        self.last = self.checker.step(0, Some(input), after.clone());
        Run { screen: after, ..self }
    }

    pub fn click(self, name: &str, after: Capture) -> Self {
        let input = Input::Touch(self.find(name));
        self.send(input, after)
    }

    pub fn fill(self, name: &str, text: &str) -> Self {
        let (idx, mut widgets) = (self.find(name), self.screen.layout.widgets().to_vec());
        widgets[idx].text = Some(text.to_owned()).filter(|text| !text.is_empty());
        let after = Capture { layout: Layout::new(widgets).unwrap(), ..self.screen.clone() };
        self.send(Input::SetText(idx, text.into()), after)
    }

    /// Whether a law held on the last step; `None` if it was not put to the test.
    pub fn held(&self, law: &str) -> Option<bool> {
        let own = self.last.iter().filter(|check| check.law.name == law);
        own.map(|check| check.failure.is_none()).reduce(|a, b| a && b)
    }

    pub fn failure(&self) -> &crate::Failure {
        self.last.iter().find_map(|check| check.failure.as_ref()).expect("a law failed")
    }
}
