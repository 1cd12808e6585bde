//! What came of an operation, or of a screen that disagreed with the model.

use std::fmt;

use tracelode_core::trace::{Digest, Id, quoted};

use super::Crash;
use super::compare::{Mismatch, Symptom};
use crate::property::Spec;
use crate::property::names::{Awkward, Name};
use crate::property::spec::RESTART;

#[derive(Clone, Debug, Default)]
pub struct Check {
    pub first_seq: i32,
    /// The step after which it was decided, or a violation first showed.
    pub seq: i32,
    /// The id of the scene after that step.
    pub scene: Option<Name>,
    pub(super) cause: Cause,
    pub(super) data: Option<usize>,
    pub item: Option<Name>,
    /// The new name or the query, as it was typed.
    pub text: Option<Box<str>>,
    pub awkward: Option<Awkward>,
    /// The items after the operation, in words.
    pub model: Option<String>,
    pub(in crate::property) verdict: Verdict,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Cause {
    Operation(usize),
    Restart,
    /// A harmless event, or an operation that was not finished.
    #[default]
    Other,
}

#[derive(Clone, Debug, Default)]
pub(in crate::property) enum Verdict {
    #[default]
    Held,
    Unknown(&'static str),
    Violated(Box<Violation>),
}

#[derive(Clone, Debug)]
pub(in crate::property) enum Violation {
    Data(Consequence, Mismatch),
    EndlessLoading,
    Crash(Crash),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::property) enum Consequence {
    WrongBehaviour,
    LateUpdate,
    DataLoss,
}

/// Of the violations with this [`Check::signature`].
pub fn finding_id(app: &str, signature: Id) -> String {
    format!("property-{}", Id::of(app).then(signature.0))
}

impl Check {
    pub(super) fn new(cause: Cause, data: Option<usize>, seq: i32) -> Self {
        Check { first_seq: seq, seq, cause, data, ..Check::default() }
    }

    pub fn operation<'a>(&self, spec: &'a Spec) -> Option<&'a str> {
        match self.cause {
            Cause::Operation(nth) => Some(&spec.operations[nth].name),
            Cause::Restart => Some(RESTART),
            Cause::Other => None,
        }
    }

    pub fn kind(&self, spec: &Spec) -> Option<&'static str> {
        if let Cause::Operation(nth) = self.cause { Some(spec.operations[nth].kind.into_str()) } else { None }
    }

    pub fn data<'a>(&self, spec: &'a Spec) -> Option<&'a str> {
        self.data.map(|nth| spec.data[nth].name.as_str())
    }

    pub fn verdict(&self) -> &'static str {
        match self.verdict {
            Verdict::Held => "held",
            Verdict::Unknown(_) => "unknown",
            Verdict::Violated(_) => "violated",
        }
    }

    pub fn reason(&self) -> Option<&'static str> {
        if let Verdict::Unknown(reason) = self.verdict { Some(reason) } else { None }
    }

    fn violated(&self) -> Option<&Violation> {
        if let Verdict::Violated(violation) = &self.verdict { Some(violation) } else { None }
    }

    pub fn violation(&self) -> Option<&'static str> {
        Some(match self.violated()? {
            Violation::Data(Consequence::WrongBehaviour, _) => "wrong_behaviour",
            Violation::Data(Consequence::LateUpdate, _) => "late_update",
            Violation::Data(Consequence::DataLoss, _) => "data_loss",
            Violation::EndlessLoading => "endless_loading",
            Violation::Crash(_) => "crash",
        })
    }

    pub fn expected_and_shown(&self) -> Option<(&str, &str)> {
        match self.violated()? {
            Violation::Data(_, mismatch) => Some((&mismatch.expected, &mismatch.shown)),
            Violation::EndlessLoading | Violation::Crash(_) => None,
        }
    }

    /// The same for the violations that one bug is likely to cause. Their kinds may differ, by what the run did next.
    pub fn signature(&self, spec: &Spec) -> Option<Id> {
        let mut signature = Digest::default();
        match self.violated()? {
            Violation::Crash(crash) => return Some(Id::of(&crash.stack_id)),
            Violation::EndlessLoading => signature.text("loading"),
            // What is lost decides whether rows are missing, extra or altered.
            Violation::Data(..) if self.cause == Cause::Restart => signature.text("data"),
            Violation::Data(_, Mismatch { symptom: Symptom::Count, .. }) => signature.text("count"),
            Violation::Data(..) if self.awkward == Some(Awkward::Markup) && self.is_mangled() => {
                signature.text("markup")
            }
            Violation::Data(..) => signature.text("data"),
        };
        Some(signature.text(self.operation(spec)).text(self.data(spec)).finish())
    }

    /// Whether a row has neither the name that it should have, nor the one that it had.
    fn is_mangled(&self) -> bool {
        let Some(Violation::Data(_, mismatch)) = self.violated() else { return false };
        mismatch.symptom == Symptom::Replaced && mismatch.stray != self.item
    }

    /// A violation in a sentence, without its kind.
    pub fn summary(&self, spec: &Spec) -> Option<String> {
        let operands = match (&self.item, &self.text) {
            (Some(item), Some(text)) if **item != **text => format!(" on {} with {}", quoted(item), quoted(text)),
            (Some(item), _) => format!(" on {}", quoted(item)),
            (None, Some(text)) => format!(" with {}", quoted(text)),
            (None, None) => String::new(),
        };
        let when = match self.cause {
            Cause::Operation(nth) => format!("after `{}`{operands}", spec.operations[nth].name),
            Cause::Restart => "after a restart".to_owned(),
            Cause::Other => "outside any operation".to_owned(),
        };
        Some(match self.violated()? {
            Violation::Data(_, Mismatch { expected, shown, .. }) => {
                format!("{when}, expected {expected}, but the screen shows {shown}")
            }
            Violation::EndlessLoading => format!("{when}, the screen keeps loading"),
            Violation::Crash(crash) => format!("{when}, the app fails with {}", crash.exception),
        })
    }

    /// All that does not depend on how a recording names its screens and crashes.
    pub fn line<'a>(&'a self, spec: &'a Spec) -> impl fmt::Display + 'a {
        let outcome = self.violation().unwrap_or(self.verdict());
        fmt::from_fn(move |out| {
            write!(out, "{}-{} {}: {outcome}", self.first_seq, self.seq, self.operation(spec).unwrap_or("-"))
        })
    }
}
