//! Screen dumps in XML: uiautomator's, and Appium's page source for Android and iOS.

mod element;
mod place;
mod reply;
mod sniff;
mod terminal;
#[cfg(test)]
mod tests;
mod tree;
mod value;

use std::ops::Range;

use memchr::memmem;

use self::place::Places;
use self::reply::Reply;
pub use self::sniff::is_dump;
use self::terminal::{Line, quote};
use self::tree::Root;
use super::{Doubt, Doubts, ScreenTree};

/// The screens of one file.
#[derive(Debug, PartialEq)]
pub struct Dump {
    /// `uiautomator`, `appium` or `appium-ios`.
    pub format: &'static str,
    /// At least one, and more if dumps were appended to the file.
    pub screens: Vec<ScreenTree>,
}

/// Reads every dump in `text`. One that is damaged is only a doubt as long as another can be read.
pub fn parse(text: &str, doubts: &mut Doubts) -> Result<Dump, Doubt> {
    let text = text.trim_start_matches('\u{feff}');
    let mut found = Findings::default();
    if reply::is_reply(text) {
        for (nth, reply) in reply::read(text).enumerate() {
            match reply {
                Ok(Reply::Source(xml)) if Root::find(&xml, 0).is_none() => {
                    let message = format!("reply {}: {} is not a native screen", nth + 1, quote(&xml));
                    found.lose(Doubt::skipped("damaged_file", message), doubts);
                }
                Ok(Reply::Source(xml)) => found.read(&xml, Places::new(&xml, Some(nth + 1)), doubts),
                Ok(Reply::Error(message)) => {
                    found.lose(failed(&format!("reply {}", nth + 1), &message), doubts);
                }
                Err(doubt) => found.lose(doubt, doubts),
            }
        }
    } else {
        found.read(text, Places::new(text, None), doubts);
    }
    match found.format {
        Some(format) => {
            found.first_loss.into_iter().for_each(|loss| doubts.add(loss));
            Ok(Dump { format, screens: found.screens })
        }
        None => Err(found.first_loss.unwrap_or_else(|| nothing_but(text))),
    }
}

#[derive(Default)]
struct Findings {
    format: Option<&'static str>,
    screens: Vec<ScreenTree>,
    /// Held back, because it is the error of a file that has no screen.
    first_loss: Option<Doubt>,
}

impl Findings {
    fn lose(&mut self, loss: Doubt, doubts: &mut Doubts) {
        if self.first_loss.is_none() && self.screens.is_empty() {
            self.first_loss = Some(loss);
        } else {
            doubts.add(loss);
        }
    }

    fn read(&mut self, text: &str, mut places: Places, doubts: &mut Doubts) {
        // A declaration starts a new dump even in the middle of one that was cut.
        let mut at = 0;
        for end in memmem::find_iter(text.as_bytes(), "<?xml").chain([text.len()]) {
            let mut awaits_root = text[at..end].starts_with("<?xml");
            while let Some((start, root)) = Root::find(&text[..end], at) {
                self.read_between(text, at..start, &mut places, doubts);
                let limit = root.next_of_its_kind(&text[..end], start).unwrap_or(end);
                (at, awaits_root) = (limit, false);
                match tree::read(&text[..limit], start, root) {
                    Ok(document) => {
                        for (offset, problem, cause) in document.repairs {
                            doubts.add(Doubt::repaired(problem, format!("{}: {cause}", places.name(offset))));
                        }
                        self.format.get_or_insert(document.format);
                        self.screens.push(document.screen);
                        at = document.end;
                    }
                    Err(fault) => {
                        let message = format!("{}: {}", places.name(fault.offset), fault.cause);
                        self.lose(Doubt::skipped(fault.problem, message), doubts);
                    }
                }
            }
            if awaits_root {
                let message = format!("{}: no screen follows the XML declaration", places.name(at));
                self.lose(Doubt::skipped("damaged_file", message), doubts);
            } else {
                self.read_between(text, at..end, &mut places, doubts);
            }
            at = end;
        }
    }

    /// Looks for signs of a lost screen in the text around the dumps.
    fn read_between(&mut self, text: &str, between: Range<usize>, places: &mut Places, doubts: &mut Doubts) {
        let (mut at, mut saw_remains) = (between.start, false);
        for line in text[between].split_inclusive('\n') {
            if Line::of(line) == Line::Failure {
                self.lose(failed(&places.name(at), line), doubts);
            } else if !saw_remains
                && ["<node ", "</node>", "</hierarchy>", "</XCUI"].iter().any(|tag| line.contains(tag))
            {
                saw_remains = true;
                let message = format!("{}: part of a dump whose beginning is lost", places.name(at));
                self.lose(Doubt::skipped("damaged_file", message), doubts);
            }
            at += line.len();
        }
    }
}

fn failed(place: &str, report: &str) -> Doubt {
    Doubt::skipped("dump_failed", format!("{place}: the dump failed with {}", quote(report)))
}

/// Explains a file that has neither a screen nor an error message.
fn nothing_but(text: &str) -> Doubt {
    let first = |kind| text.lines().find(|line| Line::of(line) == kind).map(quote);
    if let Some(status) = first(Line::Status) {
        let advice = "the dump itself is on the device, so fetch it with `adb pull`";
        Doubt::skipped("dump_failed", format!("holds only the status line {status}; {advice}"))
    } else if let Some(exception) = first(Line::Exception) {
        Doubt::skipped("dump_failed", format!("holds only the error {exception}"))
    } else {
        Doubt::skipped("damaged_file", "has no <hierarchy>, <displays>, <AppiumAUT> or <XCUIElementTypeApplication>")
    }
}
