//! Reads whether an app took a form, and which fields its errors are about.

use rustc_hash::FxHashSet;
use tracelode_core::trace::{Flags, Id, Request};

use super::form::Form;
use super::screen::ScreenControls;
use super::words::contains_loosely;

/// An error in a part of the form with more fields than this is about the whole.
const MAX_GROUP: usize = 3;

#[derive(Debug, PartialEq)]
pub(super) struct Refusal {
    /// What the app said.
    pub answer: String,
    /// The slots that it is about, each with its own error.
    pub blamed: Vec<(usize, String)>,
}

/// Hashes of the red texts of a screen. Those that were there before a form was begun are no errors.
pub(super) fn red_texts(controls: &ScreenControls) -> FxHashSet<Id> {
    let red = controls.shown.hints.widgets.iter().filter(|(_, hint)| hint.is_red);
    red.filter_map(|(&idx, _)| controls.screen().widget(idx).text.as_ref().map(Id::of)).collect()
}

fn errors<'a>(controls: &'a ScreenControls, old_red: &FxHashSet<Id>) -> Vec<(usize, &'a str)> {
    let screen = controls.screen();
    let is_marked = |idx: usize| screen.upwards(idx).take(3).any(|at| screen.is_error(at));
    let red = controls.shown.hints.widgets.iter().filter(|(_, hint)| hint.is_red).map(|(&idx, _)| idx);
    let is_new = |&idx: &usize| screen.widget(idx).text.as_ref().is_some_and(|text| !old_red.contains(&Id::of(text)));
    let mut found = Vec::from_iter(screen.messages().filter(|&idx| is_marked(idx)).chain(red.filter(is_new)));
    found.sort_unstable();
    found.dedup();
    // A star marks a field as required, and a label or a button may merely be red.
    let says_something = |(idx, text): &(usize, &str)| {
        text.chars().filter(|c| c.is_alphabetic()).count() > 2
            && controls.class(*idx) != "label"
            && !screen.upwards(*idx).take(3).any(|at| screen.is_control(at))
    };
    found
        .into_iter()
        .filter_map(|idx| Some((idx, screen.widget(idx).text.as_deref()?)))
        .filter(says_something)
        .collect()
}

/// `form` is the submitted one if the screen still has it. `None` if it was accepted.
pub(super) fn refusal(
    controls: &ScreenControls,
    form: Option<&Form>,
    old_red: &FxHashSet<Id>,
    requests: &[Request],
    has_changed: bool,
) -> Option<Refusal> {
    let (screen, whole) = (controls.screen(), |answer: String| Some(Refusal { answer, blamed: Vec::new() }));
    let is_own = |request: &&Request| request.is_write() || request.kind.as_deref() == Some("document");
    let failed = requests.iter().filter(is_own).find(|it| it.has_failed()).and_then(|it| it.status);
    let failed = failed.and_then(|status| whole(format!("HTTP {status}")));
    let Some(form) = form else {
        let is_alert = controls.layout().widgets().first().is_some_and(|root| root.id() == Some("alert"));
        return failed.or_else(|| whole(controls.layout().widgets().get(1).filter(|_| is_alert)?.text.clone()?));
    };
    let (errors, mut blamed) = (errors(controls, old_red), Vec::<(usize, String)>::new());
    for &(idx, error) in &errors {
        let slots_in = |outer: usize| {
            Vec::from_iter(form.slots.iter().map(|it| it.0).filter(|at| controls.subtree(outer).contains(at)))
        };
        let group = screen.upwards(idx).map(slots_in).find(|slots| !slots.is_empty()).unwrap_or_default();
        let is_named = |&at: &usize| {
            screen.widget(at).description.as_ref().is_some_and(|it| it.len() > 2 && contains_loosely(error, it))
        };
        let is_invalid = |&at: &usize| screen.widget(at).flags.has(Flags::INVALID);
        let meant = match group {
            _ if group.len() <= MAX_GROUP && group.iter().any(is_invalid) => {
                group.into_iter().filter(is_invalid).collect()
            }
            _ if group.len() <= MAX_GROUP => group,
            // The browser's own bubble follows its field.
            _ if screen.widget(idx).flags.has(Flags::INVALID) => {
                Vec::from_iter(group.into_iter().rfind(|&at| at < idx))
            }
            _ => group.into_iter().filter(is_named).collect(),
        };
        blamed.extend(meant.into_iter().map(|at| (at, error.to_owned())));
    }
    for &(idx, _) in form.slots.iter().filter(|(idx, _)| screen.widget(*idx).flags.has(Flags::INVALID)) {
        blamed.extend(blamed.iter().all(|(known, _)| *known != idx).then(|| (idx, String::new())));
    }
    let own =
        blamed.iter().find(|(_, error)| !error.is_empty()).map(|(idx, error)| match &screen.widget(*idx).description {
            Some(name) => format!("{}: {error}", name.trim_end_matches(':')),
            None => error.clone(),
        });
    match own.or_else(|| errors.last().map(|(_, error)| (*error).to_owned())) {
        Some(answer) => Some(Refusal { answer, blamed }),
        None if !blamed.is_empty() && !requests.iter().any(|it| it.is_write() && !it.has_failed()) => {
            Some(Refusal { answer: "a field is marked as wrong".into(), blamed })
        }
        None if !has_changed && !requests.iter().any(|it| is_own(&it)) => whole("nothing happened".into()),
        None => failed,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refusal_of(outline: &str, status: u16, has_changed: bool) -> Option<Refusal> {
        let controls = ScreenControls::sketch(outline);
        let requests = [Request { method: "POST".into(), status: Some(status), ..Request::default() }];
        let form = controls.screen().fields().next().map(|field| Form::around(&controls, field));
        refusal(&controls, form.as_ref(), &FxHashSet::default(), &requests[..usize::from(status > 0)], has_changed)
    }

    #[test]
    fn an_error_is_about_the_fields_of_its_group() {
        let form =
            "Form\n Group\n  Edit #a +edit\n Group\n  Text #error \"Wrong\"\n  Edit #b +edit\n Button #save +click";
        assert_eq!(
            refusal_of(form, 200, true),
            Some(Refusal { answer: "Wrong".into(), blamed: vec![(5, "Wrong".into())] })
        );
    }

    #[test]
    fn without_an_error_the_server_or_the_screen_tells() {
        let answer = |outline, status, has_changed| refusal_of(outline, status, has_changed).map(|it| it.answer);
        let form = "Form\n Edit +edit\n Button #save +click";
        assert_eq!(
            [answer(form, 200, false), answer(form, 0, true), answer("Text \"Saved\"", 302, true)],
            [None, None, None]
        );
        assert_eq!(answer("Text \"Oops\"", 500, true).unwrap(), "HTTP 500");
        assert_eq!(answer(form, 0, false).unwrap(), "nothing happened");
    }
}
