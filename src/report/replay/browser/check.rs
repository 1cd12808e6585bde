//! What a test checks after its last step.

use std::ops::RangeInclusive;

use itertools::Itertools;
use tracelode_core::secrets::has_token;
use tracelode_core::text::collapsed;
use tracelode_core::trace::{Assertion, Flags};

use super::super::defect::{Crash, Defect};
use super::locate::{Purpose, Search};
use super::locator::{Locator, Pattern, Step, escaped, with_any_numbers};
use super::page::Page;
use super::{aim, contrast};

/// It ends at `usize::MAX` if there is no limit.
pub(super) type Times = RangeInclusive<usize>;

/// A scope that has no steps is the whole page. A regular expression is valid in JavaScript and in Python.
pub(super) enum Check {
    /// No uncaught error matches this regular expression.
    NoError(String),
    /// No address that matches this regular expression answers with 5xx.
    NoServerError(String),
    /// The tab neither hangs nor crashes.
    Responds,
    Count(Locator, Times),
    /// How often a scope has a text, also as a value or a label.
    Shows(Locator, String, Times),
    Contains(Locator, String),
    /// A scope shows something else than the first texts in their order, with at most the second besides.
    Differs(Locator, Vec<String>, Vec<String>),
    Value(Locator, String),
    /// The labels of the selected options, with commas between them.
    Selected(Locator, String),
    Checked(Locator, bool),
    Enabled(Locator, bool),
    /// The page's text is not what was remembered.
    Changes,
    /// The address matches this regular expression.
    Address(String),
    /// Whether the page has this title.
    Title(String, bool),
    /// Whether the last step opens a dialog of the browser with this message.
    Dialog(String, bool),
}

/// The error says why nothing can be checked.
pub(super) type Checked = Result<Check, String>;

pub(super) fn of(defect: Option<&Defect>) -> Checked {
    let defect = defect.ok_or("the steps were shrunk for a goal that is no finding")?;
    if let Some(crash) = &defect.crash {
        return Ok(of_crash(crash));
    }
    let odd = defect.odd.as_ref().ok_or("the lake has lost the finding's step")?;
    let assertion = match (&defect.assertion, &defect.usual) {
        (Some(json), _) => {
            serde_json::from_str(json).map_err(|error| format!("findings.assertion is not valid: {error}"))?
        }
        (None, Some(usual)) => contrast::assertion(odd, usual, &defect.masks)
            .ok_or("no text, state or address tells the finding's odd step from its usual one")?,
        (None, None) => return Err("the finding has no assertion, and no usual step to compare with".into()),
    };
    let usual = defect.usual.as_ref().map(|usual| Page::new(&usual.after));
    Screens { after: &Page::new(&odd.after), others: [Some(Page::new(&odd.before)), usual] }.check(assertion)
}

fn of_crash(crash: &Crash) -> Check {
    let message = crash.message.as_deref().filter(|it| !it.trim().is_empty());
    match message {
        Some(request) if crash.kind == "http" => {
            Check::NoServerError(address_pattern(request.split_once(' ').map_or(request, |(_, route)| route)))
        }
        _ if matches!(&*crash.exception, "TabCrash" | "TabHang") => Check::Responds,
        // The recorder has left the origin out of any address, and put tokens in place of secrets.
        _ => {
            let message = collapsed(message.unwrap_or(&crash.exception));
            let word = |word: &str| match word.split_once('/') {
                _ if has_token(word) => ".*".to_owned(),
                Some((head, rest)) => format!(r"{}\S*\/{}", with_any_numbers(head), with_any_numbers(rest)),
                None => with_any_numbers(word),
            };
            Check::NoError(message.split(' ').map(word).join(" "))
        }
    }
}

/// Matches the addresses that have this route.
fn address_pattern(route: &str) -> String {
    let pattern = |path: &str| {
        let segment = |segment: &str| match segment.strip_suffix(":id") {
            Some(key) => format!("{}[^/?#]+", escaped(key)),
            // An address has other characters in percent-encoding.
            None if !segment.is_ascii() => "[^/?#]+".to_owned(),
            None => escaped(segment).replace('_', "[._]"),
        };
        path.trim_end_matches('/').split('/').map(segment).join(r"\/")
    };
    let (path, fragment) = route.split_once('#').map_or((route, None), |(path, fragment)| (path, Some(fragment)));
    let rest = match fragment {
        Some(fragment) => format!(r"(\?[^#]*)?[#?]!?{}\/?(\?|$)", pattern(fragment)),
        None => r"(\?[^#]*)?(#!?\/?(\?.*)?)?$".to_owned(),
    };
    format!(r"^\w+:\/\/[^/]+{}(\/index)?(\.\w+)?\/?{rest}", pattern(path))
}

struct Screens<'a> {
    /// After the odd step.
    after: &'a Page<'a>,
    /// They tell how a text is shown that the odd step left out.
    others: [Option<Page<'a>>; 2],
}

impl Screens<'_> {
    fn check(&self, assertion: Assertion) -> Checked {
        let page = self.after;
        let plain = |text: String| match has_token(&text) {
            true => Err("the text to check holds a secret".to_owned()),
            false => Ok(collapsed(&text)),
        };
        Ok(match assertion {
            Assertion::Text { text, min, max, widget } => {
                if min > max.unwrap_or(usize::MAX) || (min, max) == (0, None) {
                    return Err("findings.assertion allows any count, or none".into());
                }
                self.count(plain(text)?, min..=max.unwrap_or(usize::MAX), widget)?
            }
            Assertion::Contains { text, widget } => Check::Contains(self.scope(widget)?, plain(text)?),
            Assertion::Differs { widget } => {
                let scope = self.scope(Some(widget))?;
                let shown = page.subtree(widget).filter_map(|it| Some((it, page.widget(it).text.clone()?)));
                let times = page.subtree(widget).map(|it| page.own_text(it)).counts();
                let (mut ordered, mut others) = (Vec::new(), Vec::new());
                for (idx, text) in shown {
                    let is_whole = page.has_value(idx) || page.own_text(idx) == page.content(idx);
                    // A control that each row has may show only under the mouse.
                    let is_tool = page.layout.screen().upwards(idx).take(2).any(|at| page.is_control(at))
                        && !page.has_value(idx)
                        && (times[page.own_text(idx)] > 1 || aim::host(page, idx).is_some());
                    if is_whole && !is_tool { &mut ordered } else { &mut others }.push(plain(text)?);
                }
                match page.whole_text(widget) {
                    Some(text) if widget > 0 => {
                        Check::Count([scope, vec![Step::HasText(Pattern::Whole(text.into()))]].concat(), 0..=0)
                    }
                    _ if page.has(widget, Flags::CHECKABLE) => Check::Checked(scope, !page.has(widget, Flags::CHECKED)),
                    _ if ordered.len() + others.len() == 0
                        && let Some(label) = page.subtree(widget).find_map(|it| page.description(it)) =>
                    {
                        Check::Shows(scope, label.into(), 0..=0)
                    }
                    _ => Check::Differs(scope, ordered, others),
                }
            }
            Assertion::Value { widget, text } => {
                let field = self.locate(widget, Purpose::Content)?;
                match page.class(widget) {
                    "select" => Check::Selected(field, plain(text)?),
                    // Spaces in a value count.
                    _ if page.has_value(widget) => Check::Value(field, plain(text.clone()).map(|_| text)?),
                    _ => Check::Count([field, vec![Step::HasText(Pattern::Whole(plain(text)?))]].concat(), 1..=1),
                }
            }
            Assertion::Checked { widget, is_checked } => {
                let label = page.all().contains(&widget).then(|| aim::label(page, widget)).flatten();
                let locator = self.locate(label.unwrap_or(widget), Purpose::Element)?;
                Check::Checked(locator, is_checked)
            }
            Assertion::Enabled { widget, is_enabled } => {
                Check::Enabled(self.locate(widget, Purpose::Element)?, is_enabled)
            }
            Assertion::Changes => Check::Changes,
            Assertion::Route { route } => Check::Address(address_pattern(&route)),
        })
    }

    fn locate(&self, widget: usize, purpose: Purpose) -> Result<Locator, String> {
        if !self.after.all().contains(&widget) || self.after.is_browser_dialog() {
            return Err(format!("findings.assertion names widget {widget}, which the page after the step lacks"));
        }
        let locator = Search::new(self.after, widget, purpose).locator();
        locator.ok_or_else(|| "nothing that was recorded names the element to check".into())
    }

    /// The recorder does not see what a modal dialog covers.
    fn scope(&self, widget: Option<usize>) -> Result<Locator, String> {
        let page = self.after;
        let is_modal = |&it: &usize| it > 0 && page.class(it) == "dialog" && page.content(it) == page.content(0);
        match widget.filter(|&it| it > 0).or_else(|| page.all().find(is_modal)) {
            Some(widget) => self.locate(widget, Purpose::Content),
            None => Ok(Vec::new()),
        }
    }

    fn count(&self, text: String, times: Times, widget: Option<usize>) -> Checked {
        let is_it = |own: &Option<String>| own.as_deref().is_some_and(|own| collapsed(own) == text);
        let pages = [self.after].into_iter().chain(self.others.iter().flatten());
        let places = Vec::from_iter(pages.flat_map(|page| {
            let shows = move |&it: &usize| is_it(&page.widget(it).text) || is_it(&page.widget(it).description);
            page.all().filter(shows).map(move |idx| (page, idx))
        }));
        let is_wanted = *times.start() > 0;
        let is_all = |holds: fn(&Page, usize) -> bool| !places.is_empty() && places.iter().all(|it| holds(it.0, it.1));
        if is_all(|page, _| page.is_browser_dialog()) {
            return Ok(Check::Dialog(text, is_wanted));
        }
        if is_all(|_, idx| idx == 0) {
            return Ok(Check::Title(text, is_wanted));
        }
        let scope = self.scope(widget)?;
        let (inside, is_own) = match widget {
            Some(widget) => (self.after.subtree(widget), self.after.layout.end(widget) == widget + 1),
            None => (self.after.all(), false),
        };
        let is_plain = |&(page, idx): &(&Page, usize)| {
            let is_outside = std::ptr::eq(page, self.after) && !inside.contains(&idx);
            is_outside || page.whole_text(idx) == Some(&text) && !page.ancestors(idx).any(|at| page.is_frame(at))
        };
        Ok(if !is_own && !places.is_empty() && places.iter().all(is_plain) {
            let scope = scope.strip_suffix(&[Step::Visible]).unwrap_or(&scope).to_vec();
            Check::Count([scope, vec![Step::Text(Pattern::Whole(text)), Step::Visible]].concat(), times)
        } else {
            Check::Shows(scope, text, times)
        })
    }
}

#[cfg(test)]
mod tests {
    use regex::Regex;
    use tracelode_core::trace::route;
    use url::Url;

    use super::*;

    #[test]
    fn the_pattern_of_a_route_matches_its_addresses_and_no_others() {
        let addresses = [
            "/",
            "/index.html#/",
            "/?q=1",
            "/shop",
            "/shop/index.html?q=1#!/active",
            "/shop#/done",
            "/v2/notes/17/edit.php",
            "/v2/notes/17",
            "/#/note/6f1c2a9e-77aa/tags?x=1",
            "/a.b/item-3#page=4",
        ]
        .map(|path| Url::parse(&format!("http://localhost:81{path}")).unwrap());
        for (own, other) in addresses.iter().cartesian_product(&addresses) {
            let pattern = Regex::new(&address_pattern(&route(own))).unwrap();
            assert_eq!(pattern.is_match(other.as_str()), route(own) == route(other), "{pattern} on {other}");
        }
    }
}
