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
use super::{Diagnostic, Diagnostics, ScreenTree};

/// The screens of one file.
#[derive(Debug, PartialEq)]
pub struct Dump {
    /// `uiautomator`, `appium` or `appium-ios`.
    pub format: &'static str,
    /// At least one, and more if dumps were appended to the file.
    pub screens: Vec<ScreenTree>,
}

/// Reads every dump in `text`. One that is damaged is only a diagnostic as long as another can be read.
pub fn parse(text: &str, diagnostics: &mut Diagnostics) -> Result<Dump, Diagnostic> {
    let mut found = Findings::default();
    if reply::is_reply(text) {
        for (nth, reply) in reply::read(text).enumerate() {
            match reply {
                Ok(Reply::Source(xml)) if Root::find(&xml, 0).is_none() => {
                    let message = format!("reply {}: {} is not a native screen", nth + 1, quote(&xml));
                    found.lose(Diagnostic::skipped("damaged_file", message), diagnostics);
                }
                Ok(Reply::Source(xml)) => found.read(&xml, Places::new(&xml, Some(nth + 1)), diagnostics),
                Ok(Reply::Error(message)) => {
                    found.lose(failed(&format!("reply {}", nth + 1), &message), diagnostics);
                }
                Err(diagnostic) => found.lose(diagnostic, diagnostics),
            }
        }
    } else {
        found.read(text, Places::new(text, None), diagnostics);
    }
    match found.format {
        Some(format) => {
            found.first_loss.into_iter().for_each(|loss| diagnostics.add(loss));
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
    first_loss: Option<Diagnostic>,
}

impl Findings {
    fn lose(&mut self, loss: Diagnostic, diagnostics: &mut Diagnostics) {
        if self.first_loss.is_none() && self.screens.is_empty() {
            self.first_loss = Some(loss);
        } else {
            diagnostics.add(loss);
        }
    }

    fn read(&mut self, text: &str, mut places: Places, diagnostics: &mut Diagnostics) {
        // A declaration starts a new dump even in the middle of one that was cut.
        let mut at = 0;
        for end in memmem::find_iter(text.as_bytes(), "<?xml").chain([text.len()]) {
            let mut awaits_root = text[at..end].starts_with("<?xml");
            while let Some((start, root)) = Root::find(&text[..end], at) {
                self.read_between(text, at..start, &mut places, diagnostics);
                let limit = root.next_of_its_kind(&text[..end], start).unwrap_or(end);
                (at, awaits_root) = (limit, false);
                match tree::read(&text[..limit], start, root) {
                    Ok(document) => {
                        for (offset, problem, cause) in document.repairs {
                            diagnostics.add(Diagnostic::repaired(problem, format!("{}: {cause}", places.name(offset))));
                        }
                        self.format.get_or_insert(document.format);
                        self.screens.push(document.screen);
                        at = document.end;
                    }
                    Err(fault) => {
                        let message = format!("{}: {}", places.name(fault.offset), fault.cause);
                        self.lose(Diagnostic::skipped(fault.problem, message), diagnostics);
                    }
                }
            }
            if awaits_root {
                let message = format!("{}: no screen follows the XML declaration", places.name(at));
                self.lose(Diagnostic::skipped("damaged_file", message), diagnostics);
            } else {
                self.read_between(text, at..end, &mut places, diagnostics);
            }
            at = end;
        }
    }

    /// Looks for signs of a lost screen in the text around the dumps.
    fn read_between(&mut self, text: &str, between: Range<usize>, places: &mut Places, diagnostics: &mut Diagnostics) {
        let (mut at, mut saw_remains) = (between.start, false);
        for line in text[between].split_inclusive('\n') {
            if Line::of(line) == Line::Failure {
                self.lose(failed(&places.name(at), line), diagnostics);
            } else if !saw_remains
                && ["<node ", "</node>", "</hierarchy>", "</XCUI"].iter().any(|tag| line.contains(tag))
            {
                saw_remains = true;
                let message = format!("{}: part of a dump whose beginning is lost", places.name(at));
                self.lose(Diagnostic::skipped("damaged_file", message), diagnostics);
            }
            at += line.len();
        }
    }
}

fn failed(place: &str, report: &str) -> Diagnostic {
    Diagnostic::skipped("dump_failed", format!("{place}: the dump failed with {}", quote(report)))
}

/// Explains a file that has neither a screen nor an error message.
fn nothing_but(text: &str) -> Diagnostic {
    let first = |kind| text.lines().find(|line| Line::of(line) == kind).map(quote);
    if let Some(status) = first(Line::Status) {
        let advice = "the dump itself is on the device, so fetch it with `adb pull`";
        Diagnostic::skipped("dump_failed", format!("holds only the status line {status}; {advice}"))
    } else if let Some(exception) = first(Line::Exception) {
        Diagnostic::skipped("dump_failed", format!("holds only the error {exception}"))
    } else {
        Diagnostic::skipped(
            "damaged_file",
            "has no <hierarchy>, <displays>, <AppiumAUT> or <XCUIElementTypeApplication>",
        )
    }
}
