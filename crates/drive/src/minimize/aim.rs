//! What a replay must show, and the watch that tells when it has.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use tracelode_core::Result;
use tracelode_core::trace::{Goal, Id, short_class};
use tracelode_formats::crash::stack_id;
use tracelode_gui::property::{CheckedStep, Crash, Event, RunChecker, Scene, Spec, WidgetPattern};

use crate::law_watch::LawWatch;
use crate::replayer::Observer;
use crate::session::RunEvent;

/// A question about a finished replay.
pub trait Query: fmt::Display + Send + Sync {
    /// `scratch` is an empty folder.
    fn holds(&self, recording: &Path, scratch: &Path) -> Result<bool>;
}

#[derive(Clone)]
pub enum Aim {
    Finding(Goal),
    Activity(String),
    /// Any whose stack has this text.
    Crash(String),
    Widget(WidgetPattern),
    /// Any, or that of a finding, given with its app. `text` is the property file's.
    Violation {
        spec: Arc<Spec>,
        text: String,
        finding: Option<(String, String)>,
    },
    Query(Arc<dyn Query>),
}

impl Aim {
    /// Whether it is told by what the last step does, which must then stay.
    pub(super) fn needs_last_step(&self) -> bool {
        matches!(self, Aim::Finding(Goal::Outcome(_) | Goal::Twin(_)))
    }

    /// Differs for any two aims that could judge a replay differently.
    pub(super) fn identity(&self) -> String {
        match self {
            Aim::Finding(goal) => format!("{goal:?}"),
            Aim::Violation { text, .. } => text.clone(),
            other => other.to_string(),
        }
    }
}

impl fmt::Display for Aim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Aim::Finding(_) | Aim::Violation { finding: Some(_), .. } => f.write_str("the finding"),
            Aim::Activity(name) => write!(f, "the activity {name}"),
            Aim::Crash(text) if text.is_empty() => f.write_str("a crash"),
            Aim::Crash(text) => write!(f, "a crash with {text}"),
            Aim::Widget(pattern) => write!(f, "the widget {pattern}"),
            Aim::Violation { .. } => f.write_str("a violated property"),
            Aim::Query(query) => query.fmt(f),
        }
    }
}

pub(super) struct Watch<'a> {
    aim: &'a Aim,
    /// Some aims can be judged only at the end.
    pub is_met: bool,
    pub laws: LawWatch<'a>,
    run_checker: Option<RunChecker>,
    scene: Option<Arc<Scene>>,
    /// The latest step, which the checker gets when it is over.
    step: Option<CheckedStep>,
}

impl<'a> Watch<'a> {
    pub fn new(aim: &'a Aim) -> Self {
        let run_checker =
            if let Aim::Violation { spec, .. } = aim { Some(RunChecker::new(Arc::clone(spec))) } else { None };
        let laws = if let Aim::Finding(goal) = aim { LawWatch::new(goal) } else { LawWatch::default() };
        Watch { aim, is_met: false, laws, run_checker, scene: None, step: None }
    }

    pub fn notify(&mut self, run_event: &RunEvent) {
        self.laws.notify(run_event);
        self.is_met |= self.laws.is_done();
        match (self.aim, run_event) {
            (Aim::Activity(name), RunEvent::Screen(screen)) => {
                let is_named = |full: &str| full == name || short_class(full) == name.trim_start_matches('.');
                self.is_met |= screen.activity.as_deref().is_some_and(is_named);
            }
            (Aim::Widget(pattern), RunEvent::Screen(screen)) => self.is_met |= pattern.is_on(&screen.layout),
            (Aim::Crash(text), RunEvent::Crash(stack)) => self.is_met |= stack.contains(text.as_str()),
            (Aim::Finding(Goal::Crash(id)), RunEvent::Crash(stack)) => {
                self.is_met |= stack_id(stack).hex().as_str() == id
            }
            (Aim::Violation { spec, .. }, run_event) => self.follow(spec, run_event),
            _ => {}
        }
    }

    fn follow(&mut self, spec: &Spec, run_event: &RunEvent) {
        match run_event {
            RunEvent::Screen(screen) => {
                let scene = self.scene.insert(Arc::new(Scene::new(spec, &screen.layout, "")));
                if let Some(step) = &mut self.step {
                    step.after.get_or_insert_with(|| Arc::clone(scene));
                }
            }
            RunEvent::Crash(stack) => {
                let crash = || Crash { stack_id: stack_id(stack).to_string(), exception: String::new() };
                if let Some(step) = &mut self.step {
                    step.crash.get_or_insert_with(crash);
                }
            }
            RunEvent::Event(input) => {
                let (seq, before) = (self.step.as_ref().map_or(0, |step| step.seq + 1), self.scene.clone());
                let event = Event::new(input.kind(), input.target(), input.text(), input.detail());
                self.check(Some(CheckedStep { seq, event, before, after: None, is_after_loss: false, crash: None }));
            }
        }
    }

    /// Hands over the step that has ended. With no `next`, so has the replay.
    fn check(&mut self, next: Option<CheckedStep>) {
        let (Aim::Violation { spec, finding, .. }, Some(run_checker)) = (self.aim, &mut self.run_checker) else {
            return;
        };
        std::mem::replace(&mut self.step, next).into_iter().for_each(|step| run_checker.push(step));
        if self.step.is_none() {
            run_checker.finish();
        }
        let is_wanted =
            |(app, id): &(String, String), found: Id| tracelode_gui::property::finding_id(app, found) == *id;
        for signature in run_checker.checks().filter_map(|check| check.signature(spec)) {
            self.is_met |= finding.as_ref().is_none_or(|finding| is_wanted(finding, signature));
        }
    }

    pub fn finish(mut self) -> bool {
        self.check(None);
        self.is_met
    }
}
