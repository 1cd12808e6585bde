//! Converts one of PBFDroid's operations.

use std::collections::BTreeSet;

use super::json::{Condition, Dmf, Event, Kind, Widget};
use super::widget::selector;
use crate::property::draft::{self, Draft};

/// Stands for a widget that cannot be converted, in an operation that is then skipped.
const UNDEFINED: &str = "#undefined";
const USUAL_PROPORTION: f64 = 10.0;

struct Converter<'a> {
    dmf: &'a Dmf,
    /// The widgets whose text is read, each with its variable.
    reads: Vec<(&'a Widget, &'static str)>,
    used: BTreeSet<&'a str>,
    notes: Vec<String>,
    /// Why it cannot run.
    gaps: Vec<String>,
}

/// Writes it into the draft, and gives the notes on it.
pub(super) fn convert(dmf: &Dmf, name: &str, draft: &mut Draft) -> Vec<String> {
    let mut it = Converter { dmf, reads: Vec::new(), used: BTreeSet::new(), notes: Vec::new(), gaps: Vec::new() };
    let effect = it.effect();
    let (expect, absent) = it.postconditions();
    let (when, unless, needs_item) = it.preconditions();
    let events = it.events();
    for widget in dmf.widgets.iter().filter(|widget| !it.used.contains(widget.name.as_str())) {
        it.notes.push(format!("nothing uses the widget `{}`, so it is left out", widget.name));
    }
    let is_unchecked = expect.is_empty() && absent.is_empty();
    if is_unchecked && matches!(dmf.kind, Kind::View | Kind::Search) || events.is_empty() {
        it.gaps.push("it has nothing to do or to check".into());
    }
    let weight = dmf.proportion.parse().map_or(1.0, |proportion: f64| proportion / USUAL_PROPORTION);
    let (kind, usual_effect) = match dmf.kind {
        Kind::Add => ("create", "add"),
        Kind::View => ("read", "none"),
        Kind::Edit => ("update", "rename"),
        Kind::Delete => ("delete", "remove"),
        Kind::Search => ("search", "none"),
    };

    draft.line("");
    it.notes.iter().for_each(|note| draft.comment(note));
    draft.line("[[operations]]");
    draft.text("name", name);
    it.gaps.dedup();
    if !it.gaps.is_empty() {
        draft.text("skip", &it.gaps.join("; "));
        it.notes.push(format!("it is skipped until this is mended: {}", it.gaps.join("; ")));
    }
    draft.text("kind", kind);
    draft.text("data", &dmf.datatype);
    draft.selectors("when", &when);
    draft.selectors("unless", &unless);
    let extras = [(needs_item, "needs_item = true".to_owned()), (weight != 1.0, format!("weight = {weight:?}"))];
    extras.iter().filter(|(applies, _)| *applies).for_each(|(_, line)| draft.line(line));
    draft.events("events", &events);
    if effect != usual_effect {
        draft.text("effect", effect);
    }
    draft.selectors("expect", &expect);
    draft.selectors("absent", &absent);
    it.notes
}

impl<'a> Converter<'a> {
    fn widget(&mut self, name: &str) -> Option<&'a Widget> {
        let widget = self.dmf.widgets.iter().find(|widget| widget.name == name);
        self.used.extend(widget.map(|widget| widget.name.as_str()));
        self.gaps.extend(widget.is_none().then(|| format!("the widget `{name}` is not defined")));
        widget
    }

    /// Reads the widget of a reference such as `add_name.text`, unless it is read already, and gives its variable.
    fn read(&mut self, reference: &str, variable: &'static str) -> Option<&'static str> {
        let widget = self.widget(reference.strip_suffix(".text").unwrap_or(reference))?;
        if let Some(&(_, known)) = self.reads.iter().find(|(read, _)| read.name == widget.name) {
            return Some(known);
        } else if self.reads.iter().any(|(_, taken)| *taken == variable) {
            self.gaps.push(format!("`{reference}` is one text too many to keep"));
            return None;
        }
        self.reads.push((widget, variable));
        Some(variable)
    }

    fn effect(&mut self) -> &'static str {
        let (mut adds, mut removes) = (false, false);
        for impact in &self.dmf.impacts {
            match impact.operator.split(' ').next() {
                Some("add") => adds |= self.read(&impact.object, "new").is_some(),
                Some("delete") => removes |= self.read(&impact.object, "item").is_some(),
                _ => self.gaps.push(format!("the impact `{}` has no equal", impact.operator)),
            }
            if let Some((plain @ ("add" | "delete"), _)) = impact.operator.split_once(' ') {
                self.notes
                    .push(format!("the impact `{}`, which PBFDroid ignores, is taken as `{plain}`", impact.operator));
            }
        }
        [["none", "remove"], ["add", "rename"]][usize::from(adds)][usize::from(removes)]
    }

    fn selector(&mut self, name: &str, is_any_item: bool, is_first: bool) -> String {
        let Some(widget) = self.widget(name) else { return UNDEFINED.into() };
        let variable = match widget.text.ends_with(".text") {
            _ if is_any_item || widget.text.ends_with("::random") => Some("any"),
            true if self.dmf.kind == Kind::Search => self.read(&widget.text, "query"),
            true => self.read(&widget.text, "item"),
            false => None,
        };
        let nth = widget.instance.parse::<usize>().ok().or(is_first.then_some(0));
        if variable.is_some() && nth.is_some_and(|nth| nth > 0) {
            self.notes.push(format!("the `instance` of `{name}` is left out, since its text tells it apart"));
        }
        match (selector(widget, variable.map(|it| format!("{{{it}}}")).as_deref()), nth) {
            (Ok(selector), Some(nth)) if variable.is_none() => format!("{selector} @{}", nth.saturating_add(1)),
            (Ok(selector), _) => selector,
            (Err(why), _) => {
                self.gaps.push(why);
                UNDEFINED.into()
            }
        }
    }

    /// Puts it among the `sides` that must and must not be shown. False if it is not about a widget.
    fn sort(&mut self, condition: &Condition, sides: &mut [Vec<String>; 2]) -> bool {
        let Some(side) = ["in", "not in"].iter().position(|relation| *relation == condition.relation) else {
            return false;
        };
        sides[side].push(self.selector(&condition.widget, !condition.datatype.is_empty(), false));
        true
    }

    fn postconditions(&mut self) -> (Vec<String>, Vec<String>) {
        let mut sides = Default::default();
        for condition in &self.dmf.postconditions {
            if !self.sort(condition, &mut sides) {
                self.gaps.push(format!("the postcondition `{}` has no equal", condition.relation));
            } else if condition.screen.parse().is_ok_and(|screen: usize| screen != self.dmf.events.len()) {
                self.notes
                    .push(format!("as in PBFDroid, the last screen is checked and not screen {}", condition.screen));
            }
        }
        sides.into()
    }

    fn preconditions(&mut self) -> (Vec<String>, Vec<String>, bool) {
        let (mut sides, mut needs_item) = (Default::default(), false);
        for condition in &self.dmf.preconditions {
            let (relation, datatype) = (&condition.relation, &condition.datatype);
            if !datatype.is_empty() && *datatype != self.dmf.datatype {
                self.notes.push(format!("the precondition on `{datatype}` is taken to be on `{}`", self.dmf.datatype));
            }
            if relation == "is not empty" {
                needs_item = true;
            } else if !self.sort(condition, &mut sides) {
                self.notes.push(format!("the precondition `{relation}` has no equal, and is left out"));
            }
        }
        let [when, unless] = sides;
        (when, unless, needs_item)
    }

    fn events(&mut self) -> Vec<draft::Event> {
        // PBFDroid acts on a first match, and an item that is read by its position relies on that.
        let is_first = self.reads.iter().any(|(_, variable)| *variable == "item");
        let sent: Vec<Option<draft::Event>> = self.dmf.events.iter().map(|event| self.event(event, is_first)).collect();
        let mut events = Vec::new();
        for (screen, event) in sent.into_iter().chain([None]).enumerate() {
            for (widget, variable) in self.reads.clone() {
                if widget.screen.parse().unwrap_or(0).min(self.dmf.events.len()) == screen {
                    events.push(vec![("read", self.selector(&widget.name, false, false)), ("as", variable.into())]);
                }
            }
            events.extend(event);
        }
        events
    }

    fn event(&mut self, event: &Event, is_first: bool) -> Option<draft::Event> {
        let mut converted = match (event.action.as_str(), event.action.strip_prefix("scroll_")) {
            ("click", _) => vec![("tap", self.selector(&event.widget, false, is_first))],
            ("longclick", _) => vec![("hold", self.selector(&event.widget, false, is_first))],
            ("edit", _) => vec![("type", self.selector(&event.widget, false, false))],
            ("back", _) => return Some(vec![("key", "BACK".into())]),
            (_, Some(way @ ("left" | "right" | "forward" | "backward"))) => {
                let direction = way.replace("forward", "down").replace("backward", "up");
                vec![("scroll", self.selector(&event.widget, false, is_first)), ("direction", direction)]
            }
            (action @ ("sleep" | "scrollto"), _) => {
                self.used.extend(self.dmf.widgets.iter().map(|it| it.name.as_str()).find(|name| *name == event.widget));
                let what = if action == "sleep" { "waits for the screen" } else { "scrolls to a widget" };
                self.notes.push(format!("`{action} {}` is left out, since `fuzz` {what} by itself", event.text));
                return None;
            }
            (action, _) => {
                self.gaps.push(format!("the action `{action}` has no equal"));
                return None;
            }
        };
        match event.text.as_str() {
            "" | "random" => {}
            _ if event.action != "edit" => self.notes.push(format!("the text of a `{}` is left out", event.action)),
            text if text.ends_with("::random") => converted.push(("as", "item".into())),
            text => converted.push(("text", text.into())),
        }
        converted.extend((event.force == Some(false)).then(|| ("optional", String::new())));
        Some(converted)
    }
}
