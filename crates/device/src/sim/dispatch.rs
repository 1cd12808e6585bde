//! Which handler an input reaches.

use minijinja::Value;
use tracelode_core::trace::{Direction, Flags, Input, Point};

use super::language::Kind;
use super::step::Event;
use super::view::{Role, View};
use crate::Fault;

/// A field drops what is typed beyond this many characters.
const MAX_TYPED: usize = 1000;

impl View {
    pub fn event(&self, input: &Input) -> Result<Event, Fault> {
        if let Some(idx) = input.target().filter(|&idx| idx >= self.widgets.len()) {
            return Err(Fault::Undelivered(format!("the screen has no widget {idx}")));
        }
        let has = |idx: usize, flags| self.widgets[idx].flags.has(flags);
        Ok(match input {
            Input::Launch => Event::Launch,
            Input::ModifiedTouch(..) | Input::RightClick(_) | Input::Hover(_) | Input::Drag(..) => {
                return Err(Fault::no_mouse());
            }
            Input::Touch(idx) => self.touch(*idx, "tap", Flags::CLICKABLE),
            Input::LongTouch(idx) => self.touch(*idx, "hold", Flags::LONG_CLICKABLE),
            Input::DoubleTouch(idx) => self.touch(*idx, "double", Flags::DOUBLE_CLICKABLE),
            Input::SetText(idx, text) if has(*idx, Flags::EDITABLE | Flags::ENABLED) => {
                self.send("change", *idx, Some(text.chars().take(MAX_TYPED).collect::<String>().into()))
            }
            Input::SetText(idx, _) => return Err(Fault::Undelivered(format!("widget {idx} takes no text"))),
            Input::Scroll(idx, direction) => self.scroll(*idx, *direction).unwrap_or(Event::Ignored),
            Input::Key(key, _) if key == "BACK" || key == "ESCAPE" => back(),
            Input::Key(key, target) if key == "ENTER" => {
                let field = target.or_else(|| (0..self.widgets.len()).find(|&idx| has(idx, Flags::FOCUSED)));
                field
                    .filter(|&idx| has(idx, Flags::ENABLED))
                    .map_or(Event::Ignored, |idx| self.send("submit", idx, None))
            }
            Input::Tap(point) => self.top_at(*point).map_or(Event::Ignored, |idx| {
                let is_field = has(idx, Flags::EDITABLE | Flags::ENABLED);
                if is_field { self.send("tap", idx, None) } else { self.touch(idx, "tap", Flags::CLICKABLE) }
            }),
            Input::Swipe(point, direction) => {
                self.top_at(*point).and_then(|idx| self.scroll(idx, *direction)).unwrap_or(Event::Ignored)
            }
            Input::Type(text) => match (0..self.widgets.len()).find(|&idx| has(idx, Flags::FOCUSED | Flags::ENABLED)) {
                Some(idx) => {
                    self.event(&Input::SetText(idx, self.widgets[idx].text.clone().unwrap_or_default() + text))?
                }
                None => Event::Ignored,
            },
            Input::Key(key, _) => return Err(Fault::Undelivered(format!("the simulator has no key {key}"))),
        })
    }

    /// A toast lets touches through.
    fn top_at(&self, (x, y): Point) -> Option<usize> {
        (0..self.widgets.len()).rfind(|&idx| {
            let [left, top, right, bottom] = self.widgets[idx].bounds;
            (left..right).contains(&x) && (top..bottom).contains(&y) && self.parts[idx].kind != Kind::Toast
        })
    }

    fn upwards(&self, idx: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(idx), |&at| self.widgets[at].parent)
    }

    /// A touch rises to the first widget that takes it. One that only takes taps takes any touch as a tap.
    fn touch(&self, idx: usize, event: &str, flag: Flags) -> Event {
        let has = |idx: usize, flags| self.widgets[idx].flags.has(flags);
        let taker = self.upwards(idx).find(|&at| has(at, flag) || has(at, Flags::CLICKABLE));
        match taker.filter(|&at| has(at, Flags::ENABLED)) {
            None => Event::Ignored,
            Some(at) if matches!(self.parts[at].role, Role::Up) => back(),
            Some(at) if flag != Flags::CLICKABLE && has(at, flag) => self.send(event, at, None),
            Some(at) if self.parts[at].is_bound => self.send("change", at, Some((!has(at, Flags::CHECKED)).into())),
            Some(at) => self.send("tap", at, None),
        }
    }

    /// A list moves by all but one of its rows.
    fn scroll(&self, idx: usize, direction: Direction) -> Option<Event> {
        let list = self.upwards(idx).find(|&at| self.widgets[at].flags.has(Flags::SCROLLABLE))?;
        let Role::List { first, rows, total, .. } = self.parts[list].role else { return None };
        let first = match direction {
            Direction::Up => first.saturating_sub((rows - 1).max(1)),
            Direction::Down => (first + (rows - 1).max(1)).min(total - rows),
            Direction::Left | Direction::Right => return None,
        };
        Some(self.send("scroll", list, Some(first.into())))
    }

    fn send(&self, event: &str, idx: usize, value: Option<Value>) -> Event {
        let part = &self.parts[idx];
        let (Some(id), Role::Control(bindings) | Role::List { bindings, .. }) = (&part.id, &part.role) else {
            return Event::Ignored;
        };
        let bindings = bindings.iter().cloned().chain(value.map(|value| ("value".into(), value))).collect();
        Event::Handled { handler: format!("{event}.{id}"), bindings, focus: part.kind.is_field().then(|| id.clone()) }
    }
}

fn back() -> Event {
    Event::Handled { handler: "back".into(), bindings: Vec::new(), focus: None }
}
