//! The events of one recording of input, and how the parsers of such logs collect them.

use tracelode_core::trace::Event;

use super::{Diagnostic, Diagnostics, LoggedEvent};

/// One invocation of Monkey, one script or one getevent log.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct InputLog {
    pub package: Option<String>,
    pub build: Option<String>,
    /// In the order in which they ended, so that more of a file only ever adds to them.
    pub events: Vec<LoggedEvent>,
    pub first_line: u64,
    /// Whether the times are calendar times, not uptime.
    pub has_wall_clock: bool,
}

/// Pairs the two halves of a key press, and marks the event after a loss.
#[derive(Default)]
pub struct Collector {
    events: Vec<LoggedEvent>,
    /// A key press counts once something follows it: until then its line may be cut.
    pressed: Option<LoggedEvent>,
    held_keys: rustc_hash::FxHashSet<String>,
    has_lost: bool,
}

impl Collector {
    pub fn count(&self) -> usize {
        self.events.len()
    }

    pub fn is_empty(&self) -> bool {
        self.events.is_empty() && self.pressed.is_none()
    }

    pub fn add(&mut self, event: Event, line: u64, time: Option<i64>) {
        let logged = self.next_event(event, line, time);
        self.events.push(logged);
    }

    pub fn key_down(&mut self, key: String, event: Event, line: u64, time: Option<i64>) {
        self.held_keys.insert(key);
        self.pressed = Some(self.next_event(event, line, time));
    }

    pub fn key_up(&mut self, key: &str, line: u64, diagnostics: &mut Diagnostics) {
        if self.held_keys.remove(key) {
            self.events.extend(self.pressed.take());
        } else {
            self.lacks_start(line, diagnostics);
        }
    }

    pub fn lose(&mut self, diagnostic: Diagnostic, diagnostics: &mut Diagnostics) {
        diagnostics.add(diagnostic);
        self.has_lost = true;
    }

    pub fn damaged(&mut self, line: u64, cause: &str, diagnostics: &mut Diagnostics) {
        self.lose(Diagnostic::skipped("damaged_line", format!("line {line} {cause}")), diagnostics);
    }

    pub fn lacks_start(&mut self, line: u64, diagnostics: &mut Diagnostics) {
        self.lacks_half(format!("line {line} ends a touch or key press that has no start"), diagnostics);
    }

    pub fn lacks_end(&mut self, line: u64, diagnostics: &mut Diagnostics) {
        self.lacks_half(format!("line {line} starts a touch that has no end"), diagnostics);
    }

    /// `open_touches` are the lines of the touches that are still down.
    pub fn finish(
        self,
        open_touches: impl IntoIterator<Item = u64>,
        diagnostics: &mut Diagnostics,
    ) -> Vec<LoggedEvent> {
        for line in open_touches.into_iter().chain(self.pressed.map(|press| press.line)) {
            let message = format!("ends before the touch or key press of line {line} does");
            diagnostics.add(Diagnostic::missing("incomplete_gesture", message));
        }
        self.events
    }

    /// A loss that was just reported explains the missing half.
    fn lacks_half(&mut self, message: String, diagnostics: &mut Diagnostics) {
        if !self.has_lost {
            self.lose(Diagnostic::missing("incomplete_gesture", message), diagnostics);
        }
    }

    fn next_event(&mut self, event: Event, line: u64, time: Option<i64>) -> LoggedEvent {
        self.events.extend(self.pressed.take());
        LoggedEvent { event, line, time, follows_loss: std::mem::take(&mut self.has_lost) }
    }
}

pub fn event(kind: &str, detail: Option<&str>) -> Event {
    Event { kind: kind.into(), detail: detail.map(Into::into), ..Event::default() }
}

/// A digit keeps its `KEYCODE_`, because a bare number is a key's code.
pub fn key_event(name: &str) -> Event {
    let is_digit = name.bytes().all(|byte| byte.is_ascii_digit());
    event("key", Some(&if is_digit { format!("KEYCODE_{name}") } else { name.to_owned() }))
}

#[cfg(test)]
pub mod testing {
    use super::*;

    pub fn spell(event: &Event) -> String {
        let point = event.point.map(|(x, y)| format!("{x},{y}"));
        let lifecycle = event.lifecycle.map(|lifecycle| format!("({})", lifecycle.into_str()));
        let parts = [Some(event.kind.clone()), event.detail.clone(), event.text.clone(), point, lifecycle];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    /// An event that follows a loss starts with `!`.
    pub fn steps(logs: &[InputLog]) -> Vec<String> {
        let mark = |logged: &LoggedEvent| if logged.follows_loss { "!" } else { "" };
        logs.iter().flat_map(|log| &log.events).map(|logged| mark(logged).to_owned() + &spell(&logged.event)).collect()
    }

    pub fn messages(diagnostics: Diagnostics) -> Vec<String> {
        diagnostics.into_iter().map(|diagnostic| format!("{}: {}", diagnostic.problem, diagnostic.message)).collect()
    }

    pub fn assert_every_cut_gives_a_prefix(text: &str, read: fn(&str) -> (Vec<InputLog>, Vec<String>)) {
        let events = |text| read(text).0.into_iter().flat_map(|log| log.events).collect::<Vec<_>>();
        let whole = events(text);
        for (cut, _) in text.char_indices() {
            assert!(whole.starts_with(&events(&text[..cut])), "{}", &text[..cut]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::testing::{messages, spell};
    use super::*;

    #[test]
    fn keys_keep_the_order_of_their_presses_and_an_unreleased_last_one_is_left_out() {
        let (mut collector, mut diagnostics) = (Collector::default(), Diagnostics::default());
        for (line, (name, is_down)) in
            (1..).zip([("ALT", true), ("4", true), ("4", false), ("ALT", false), ("A", true)])
        {
            if is_down {
                collector.key_down(name.into(), key_event(name), line, None);
            } else {
                collector.key_up(name, line, &mut diagnostics);
            }
        }
        let events: Vec<String> =
            collector.finish([], &mut diagnostics).iter().map(|logged| spell(&logged.event)).collect();
        assert_eq!(events, ["key ALT", "key KEYCODE_4"]);
        assert_eq!(messages(diagnostics), ["incomplete_gesture: ends before the touch or key press of line 5 does"]);
    }
}
