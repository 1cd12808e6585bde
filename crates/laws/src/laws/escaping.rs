//! A text that was typed is shown as it was: it is neither escaped twice nor taken for markup.
//!
//! Some apps take markup on purpose, so that half is a convention. It is only about a field of one line, whose text
//! was seen as it is somewhere else.

use std::collections::VecDeque;

use tracelode_core::text::collapsed;
use tracelode_core::trace::{Assertion, quoted};

use super::Detector;
use crate::check::{Checks, Failure, Law};
use crate::trail::Trail;

static ESCAPED: Law = Law::strict("escaped_once", "a text is escaped twice");
static MARKUP: Law = Law::convention("markup_is_text", "a text is taken for markup");

/// The texts that are followed at once. An older one has been seen wherever it shows.
const FOLLOWED: usize = 16;

#[derive(Default)]
pub(super) struct Escaping {
    typed: VecDeque<Typed>,
}

struct Typed {
    text: String,
    /// What precedes its first `<` or `&`, by which it is known.
    start: String,
    /// How it begins once that sign is escaped.
    escaped: String,
    /// What a browser leaves of it, without white space.
    without_tag: Option<String>,
    was_whole: bool,
}

impl Typed {
    fn new(text: &str, is_one_line: bool) -> Option<Self> {
        let (text, at) = (collapsed(text), collapsed(text).find(['<', '&'])?);
        let (start, rest) = text.split_at(at);
        let escaped = format!("{start}{}", if rest.starts_with('<') { "&lt;" } else { "&amp;" });
        let after_tag = rest.split_once('>').map(|(_, after)| after).filter(|_| is_one_line && rest.starts_with('<'));
        let without_tag = after_tag.filter(|it| !it.is_empty()).map(|after| unspaced(&format!("{start}{after}")));
        let start = Some(start.trim_end().to_owned()).filter(|it| it.contains(char::is_alphabetic))?;
        (!text.starts_with(&escaped)).then_some(Typed { text, start, escaped, without_tag, was_whole: false })
    }
}

fn unspaced(text: &str) -> String {
    text.replace(char::is_whitespace, "")
}

impl Detector for Escaping {
    fn step(&mut self, trail: &Trail, checks: &mut Checks) {
        let (turn, view) = (trail.now(), &trail.now().after);
        for typed in &mut self.typed {
            let is_typed = |(idx, text): (usize, &str)| text.contains(&typed.text) && !view.screen().is_field(idx);
            typed.was_whole |= turn.new_texts().any(is_typed);
            for (idx, _) in turn.new_texts().filter(|&(idx, it)| it.contains(&typed.start) && !view.is_verbatim(idx)) {
                let (shown, is_field) = (view.text(idx), view.screen().is_field(idx));
                let failure = || Failure {
                    expected: format!("It shows {}, as it was typed.", quoted(&typed.text)),
                    got: format!("It shows {}.", quoted(&shown)),
                    assertion: match is_field {
                        true => Assertion::Value { widget: idx, text: typed.text.clone() },
                        false => Assertion::Contains { text: typed.text.clone(), widget: Some(idx) },
                    },
                };
                let is_whole = shown.contains(&typed.text);
                // The source of a rich text has closing tags.
                if is_whole || shown.contains(&typed.escaped) && !shown.contains("</") {
                    checks.expect(&ESCAPED, view.site(idx), is_whole, failure);
                }
                let without_tag = typed.without_tag.as_ref().filter(|_| !is_field && typed.was_whole);
                if without_tag.is_some_and(|left| is_whole || unspaced(&shown).contains(left)) {
                    checks.expect(&MARKUP, view.site(idx), is_whole, failure);
                }
            }
        }
        let is_one_line = turn.target.is_some_and(|idx| turn.before.class(idx) == "input");
        self.typed.extend(turn.input.as_ref().and_then(|input| Typed::new(input.text()?, is_one_line)));
        if self.typed.len() > FOLLOWED {
            self.typed.pop_front();
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::sketch::{Run, page};

    #[test]
    fn a_typed_text_is_shown_as_it_was() {
        let held = |shown: &str| {
            let typed = Run::on(page("/", "body\n input #name\n button #go")).fill("name", "Ann <b>&%");
            let run = typed.click("go", page("/done", &format!("body\n {shown}")));
            [run.held("escaped_once"), run.held("markup_is_text")]
        };
        assert_eq!(held("p \"Saved Ann <b>&%\""), [Some(true), Some(true)]);
        assert_eq!(held("p \"Ann &lt;b&gt;&amp;%\""), [Some(false), None]);
        assert_eq!(held("td \"Ann\"\n  b \"&%\"\n p \"Ann <b>&%\""), [Some(true), Some(false)]);
        assert_eq!(held("td \"Ann\"\n  b \"&%\""), [None, None]);
        assert_eq!([held("p \"Ann-b\""), held("pre \"Ann &lt;b&gt;\"")], [[None, None]; 2]);
    }
}
