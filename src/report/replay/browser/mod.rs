//! A finding as a regression test for a web app.
//!
//! ```text
//! steps ──► action ──► locate ─┐
//!                              ├─► Test ──► playwright, selenium
//! defect ──► check, contrast ──┘
//! ```
//!
//! All choices are made on the left. A writer only spells them in its tool's words.

mod action;
mod aim;
mod check;
mod contrast;
mod locate;
mod locator;
mod page;
pub(super) mod playwright;
pub(super) mod selenium;
mod source;

use tracelode_core::trace::{Input, Layout};

use self::action::{Action, File, PageStep, input_of};
use self::check::{Check, Checked};
use self::page::Page;
use super::Replay;
use super::input::Text;

struct Test {
    title: String,
    /// The paragraphs of the comment above it.
    about: Vec<String>,
    /// Empty if none was recorded.
    start_url: String,
    actions: Vec<Action>,
    check: Checked,
    warnings: Vec<String>,
}

/// The actions of a step, with the answers to the dialogs that it opens.
#[derive(Default)]
struct Group {
    answers: Vec<Action>,
    actions: Vec<Action>,
}

impl Test {
    fn of(replay: &Replay) -> Self {
        let (recorded, defect) = (&replay.recorded, replay.defect.as_ref());
        let (mut groups, mut warnings) = (vec![Group { answers: Vec::new(), actions: vec![Action::Open] }], Vec::new());
        let (blank, mut answer) = (Layout::default(), None::<(&str, &Text)>);
        // The replay may begin with a launch that was not recorded.
        let steps = &replay.steps[replay.steps.len() - recorded.steps.len()..];
        for (nth, (step, script_step)) in recorded.steps.iter().zip(steps).enumerate() {
            let (page, text) = (Page::new(recorded.layout(step).unwrap_or(&blank)), script_step.text.as_ref());
            let (mut caveats, mut actions) = (Vec::new(), Vec::new());
            match input_of(step) {
                Some(Input::Launch) if nth == 0 => {}
                Some(Input::SetText(..)) if page.is_browser_dialog() => answer = step.text.as_deref().zip(text),
                Some(input) if page.is_browser_dialog() && input != Input::Launch => {
                    let is_ok =
                        matches!(input, Input::Touch(_)) && recorded.widget(step).and_then(|it| it.id()) == Some("ok");
                    let accepts = is_ok || input.detail() == Some("ENTER");
                    let reply = match (page.widget(0).id(), answer.take().filter(|_| accepts)) {
                        (Some("file"), file) => file.map(|(name, _)| File::named(name).map(Action::WillChoose)),
                        (_, text) if accepts => Some(Ok(Action::WillAccept(text.map(|(_, text)| text.clone())))),
                        _ => Some(Ok(Action::WillDismiss)),
                    };
                    match (reply, groups.last_mut()) {
                        (Some(Ok(reply)), Some(opener)) => opener.answers.push(reply),
                        (Some(Err(why)), _) => caveats.push(why),
                        _ => {}
                    }
                }
                _ => match (PageStep { recorded, nth, page: &page, text }).actions(&mut caveats) {
                    Ok(own) => actions = own,
                    Err(why) => caveats.push(why),
                },
            }
            let own = script_step.warnings(caveats);
            let comments = own.iter().map(|warning| Action::Comment(format!("Warning: {warning}")));
            match groups.last_mut() {
                Some(last) if actions.is_empty() => last.actions.extend(comments),
                _ => groups.push(Group { answers: Vec::new(), actions: comments.chain(actions).collect() }),
            }
            warnings.extend(own);
        }

        let check = check::of(defect);
        if let Err(why) = &check {
            warnings.push(format!("nothing can be asserted, because {why}; the test fails until you add an assertion"));
        }
        if recorded.start_url.is_none() {
            warnings.push("the run has no web address, so its widgets may not be those of a web page".into());
        }
        let (title, about) = match defect {
            Some(defect) => {
                let facts = [("Expected", &defect.expected), ("Got", &defect.got)];
                let facts = facts.into_iter().filter_map(|(name, text)| Some(format!("{name}: {}", text.as_ref()?)));
                (defect.summary.clone(), [replay.title()].into_iter().chain(facts).collect())
            }
            None => (recorded.finding_id.clone(), vec![replay.title()]),
        };
        let before_last = match check {
            Ok(Check::Changes) => Some(Action::Remember),
            Ok(Check::Dialog(..)) => Some(Action::ForgetDialogs),
            _ => None,
        };
        let actions = in_order(groups, before_last);
        Test { title, about, start_url: recorded.start_url.clone().unwrap_or_default(), actions, check, warnings }
    }

    fn has_dialogs(&self) -> bool {
        let answers = |action: &Action| matches!(action, Action::WillAccept(_) | Action::WillDismiss);
        self.actions.iter().any(answers) || matches!(self.check, Ok(Check::Dialog(..)))
    }
}

/// The page settles after each step, as it did for the recorder.
fn in_order(groups: Vec<Group>, mut before_last: Option<Action>) -> Vec<Action> {
    let (last, mut all, mut keeps_mouse) = (groups.len() - 1, Vec::new(), false);
    for (nth, Group { answers, actions }) in groups.into_iter().enumerate() {
        for action in &actions {
            match action {
                Action::Hover { .. } => keeps_mouse = true,
                Action::Press(..) | Action::Retype(..) | Action::Fill(..) | Action::Type(_) | Action::Comment(_) => {}
                _ => keeps_mouse = false,
            }
        }
        all.extend(before_last.take_if(|_| nth == last));
        all.extend(answers.into_iter().chain(actions).chain([Action::Settle { keeps_mouse }]));
    }
    all
}
