//! The stack of a crash line, which can come from any language.

use tracelode_core::trace::Digest;

use super::{Crash, Finder, Kind};

/// How many lines after the first make a `stack_id`.
const FRAMES: usize = 3;

impl Crash {
    /// If the stack is not Android's, its first line is taken for `Exception: message`, and the others for frames.
    pub fn of_stack(text: &str) -> Self {
        if let Some(crash) = Finder::of_lines(text.lines()).finish().into_iter().next().filter(|_| !is_script(text)) {
            return Crash { stack: text.to_owned(), ..crash };
        }
        let mut lines: Vec<&str> = text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        // Python puts the innermost frame and the exception last, and quotes the source of each frame.
        if text.trim_start().starts_with("Traceback (most recent call last)") {
            let exception = lines.pop();
            lines = exception
                .into_iter()
                .chain(lines.into_iter().rev().filter(|line| line.starts_with("File \"")))
                .collect();
        }
        let mut lines = lines.into_iter();
        let first = lines.next().unwrap_or_default();
        let (exception, message) = first.split_once(": ").map_or((first, None), |(name, rest)| (name, Some(rest)));
        let frames: Vec<&str> = lines.take(FRAMES).map(|line| line.strip_prefix("at ").unwrap_or(line)).collect();
        // Lakes keep these ids, so the way they are computed must not change.
        let mut digest = Digest::default();
        digest.text("other");
        for part in [exception].into_iter().chain(frames.iter().copied()).chain(message.filter(|_| frames.is_empty())) {
            digest.text(part.replace(|c: char| c.is_ascii_digit(), "").as_str());
        }
        Crash {
            kind: if exception.starts_with("HTTP 5") && frames.is_empty() { Kind::Http } else { Kind::Other },
            stack_id: digest.finish(),
            exception: exception.to_owned(),
            message: message.map(str::to_owned),
            frame: frames.first().map(|&frame| frame.to_owned()),
            stack: text.to_owned(),
            ..Crash::default()
        }
    }
}

/// JavaScript's frames can pass for Java's, but have a space before the parenthesis, or none.
fn is_script(text: &str) -> bool {
    let mut frames = text.lines().filter_map(|line| line.trim().strip_prefix("at ")).peekable();
    frames.peek().is_some() && frames.all(|frame| frame.contains(" (") || !frame.contains('('))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stack_of_another_language_is_grouped_without_its_message_and_numbers() {
        let read = |text: &str| match Crash::of_stack(text) {
            Crash { kind: Kind::Other, stack_id, exception, frame, .. } => (stack_id, exception, frame.unwrap()),
            crash => panic!("{crash:?}"),
        };
        let (id, exception, frame) = read("TypeError: a is null\n    at save (app.js:10:4)");
        assert_eq!((exception.as_str(), frame.as_str()), ("TypeError", "save (app.js:10:4)"));
        assert_eq!(read("TypeError: b is null\n    at save (app.js:99:1)").0, id);
        assert_eq!(
            read("TypeError: a is null\n    at r.save (/app.js:16:3)\n    at /app.js:1:2").2,
            "r.save (/app.js:16:3)"
        );
        let (_, exception, frame) =
            read("Traceback (most recent call last):\n  File \"a\", in f\n    g()\n  File \"b\", in g\nKeyError: 1");
        assert_eq!((exception.as_str(), frame.as_str()), ("KeyError", "File \"b\", in g"));
        assert_ne!(read("TypeError: a is null\n    at load (app.js:10:4)").0, id);
    }
}
