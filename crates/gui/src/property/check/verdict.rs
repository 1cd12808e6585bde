//! What came of an operation, or of a screen that disagreed with the model.

use std::fmt;

use tracelode_core::trace::{Assertion, Digest, Id, quoted};

use super::Crash;
use super::compare::{Mismatch, Symptom};
use crate::property::names::{Awkward, Name};
use crate::property::spec::RESTART;
use crate::property::{Scene, Spec};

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
    /// Other operations with the same events and the same effect, which hold if this one does.
    pub(super) equals: Vec<usize>,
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

    /// Whether both are about the same performance of one operation.
    pub(super) fn is_of_same_operation(&self, other: &Check) -> bool {
        (self.cause, self.first_seq) == (other.cause, other.first_seq)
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

    pub(in crate::property) fn mismatch(&self) -> Option<&Mismatch> {
        match self.violated()? {
            Violation::Data(_, mismatch) => Some(mismatch),
            Violation::EndlessLoading | Violation::Crash(_) => None,
        }
    }

    pub fn expected_and_shown(&self) -> Option<(&str, &str)> {
        self.mismatch().map(|mismatch| (mismatch.expected.as_str(), mismatch.shown.as_str()))
    }

    /// The field that has a wrong value.
    pub fn field<'a>(&self, spec: &'a Spec) -> Option<&'a str> {
        Some(&spec.data[self.data?].fields[self.mismatch()?.field?].name)
    }

    /// What a test can check on the screen that showed the violation.
    pub fn assertion(&self) -> Option<&Assertion> {
        self.mismatch()?.assertion.as_deref()
    }

    /// For a screen that came later than the one after its step, whose widgets an assertion cannot name.
    pub(super) fn unpin_assertion(&mut self) {
        if let Verdict::Violated(violation) = &mut self.verdict
            && let Violation::Data(_, Mismatch { assertion, .. }) = &mut **violation
        {
            let unpinned = match assertion.take().map(|it| *it) {
                Some(Assertion::Text { text, min, max, .. }) => Some(Assertion::Text { text, min, max, widget: None }),
                Some(Assertion::Contains { text, .. }) => Some(Assertion::Contains { text, widget: None }),
                _ => None,
            };
            *assertion = unpinned.map(Box::new);
        }
    }

    /// Ends it with a violation that this screen shows, and that no later one needs to explain.
    pub(super) fn violated_by(self, mismatch: Mismatch, scene: &Scene, seq: i32) -> Check {
        let consequence = if mismatch.is_loss { Consequence::DataLoss } else { Consequence::WrongBehaviour };
        let verdict = Verdict::Violated(Box::new(Violation::Data(consequence, mismatch)));
        Check { seq, scene: Some(scene.id.clone()), verdict, ..self }
    }

    /// The same for the violations that one bug is likely to cause. Their kinds may differ, by what the run did next.
    pub fn signature(&self, spec: &Spec) -> Option<Id> {
        let mut signature = Digest::default();
        // Creates and updates mostly save a field by the same code.
        if let Some(field) = self.field(spec) {
            return Some(signature.text("field").text(field).text(self.data(spec)).finish());
        }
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
