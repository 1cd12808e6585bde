//! Sorts conditions by what they are about, so that an expectation can say which kinds excuse it.

use super::claim::Claim;
use super::condition::{Condition, Side};
use super::names::Name;
use crate::judge::{Basis, Role};

/// From what the user had before them, through what came of the step, to what no screen shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Aspect {
    /// Its label, and whether it is used on a row.
    Control,
    /// What opened the screen.
    Way,
    /// The row acted on.
    Subject,
    /// Whether it is the first or the last.
    Position,
    /// A number or list is at its least or greatest, or a control is disabled or on already.
    Limit,
    /// A tab, title, switch or empty field.
    Mode,
    /// Anything else on the screen.
    Screen,
    /// What was entered since the screen came up.
    Edit,
    /// The same for the widget that a text is copied from.
    SourceEdit,
    /// A switch on another screen.
    Setting,
    /// A list on another screen.
    OtherList,
    /// A message in reply.
    Answer,
    /// The screen that the step leads to, as it was last seen: its mode, and the rest.
    DestinationMode,
    Destination,
    /// That screen as it is: its mode, which widgets it has, and the rest.
    OutcomeMode,
    OutcomeWidget,
    OutcomeValue,
    /// That it has kept what the user typed.
    Draft,
    /// History that the app's stored data can account for.
    Lasting,
    /// History that it cannot.
    Passing,
}

impl Aspect {
    /// Whether the user knew it before the step.
    pub fn is_given(self) -> bool {
        self <= Aspect::OtherList
    }

    pub fn is_elsewhere(self) -> bool {
        matches!(self, Aspect::Setting | Aspect::OtherList)
    }

    /// Whether it could be seen, and is not just what the step did.
    pub fn precedes_outcome(self) -> bool {
        self <= Aspect::Destination
    }

    pub fn is_outcome(self) -> bool {
        matches!(self, Aspect::OutcomeMode | Aspect::OutcomeWidget | Aspect::OutcomeValue)
    }

    fn of(condition: Condition, claim: Claim) -> Aspect {
        use Condition as C;
        let by_side = |side, [before, remembered, after]: [Aspect; 3]| match side {
            Side::Before => before,
            Side::Remembered => remembered,
            Side::After => after,
        };
        let value = |side, before| by_side(side, [before, Aspect::Destination, Aspect::OutcomeValue]);
        match condition {
            C::Label(_) | C::HasSubject => Aspect::Control,
            C::OpenedBy(side, _) => value(side, Aspect::Way),
            C::SubjectOn | C::SubjectHas(_) | C::SubjectSays(..) => Aspect::Subject,
            C::SubjectFirst | C::SubjectLast => Aspect::Position,
            C::TargetOn | C::Highest(_) | C::Disabled(_) => Aspect::Limit,
            C::Zero(side, _) | C::One(side, _) | C::Size(side, ..) => value(side, Aspect::Limit),
            C::Says(side, ..) | C::Selected(side, ..) | C::On(side, _) | C::Blank(side, _) | C::Route(side, _) => {
                by_side(side, [Aspect::Mode, Aspect::DestinationMode, Aspect::OutcomeMode])
            }
            C::Beneath(side, ..) => value(side, Aspect::Mode),
            C::Has(side, _) => by_side(side, [Aspect::Screen, Aspect::Destination, Aspect::OutcomeWidget]),
            C::Checked(side, ..) | C::Unchecked(side, ..) => value(side, Aspect::Screen),
            C::Above(_) | C::Repeats(_) | C::LabelShown | C::Numeric(_) => Aspect::Screen,
            C::Edited(widget) if widget == claim.other && widget != Name::EMPTY => Aspect::SourceEdit,
            C::JustTyped => Aspect::SourceEdit,
            C::Edited(_) => Aspect::Edit,
            C::Setting(..) => Aspect::Setting,
            C::SeenEmpty(..) => Aspect::OtherList,
            C::Brings(_) | C::Tells(..) => Aspect::Answer,
            C::KeptDraft => Aspect::Draft,
            C::FirstVisit => Aspect::Destination,
            C::Earlier(_) | C::Sent(_) | C::ToSubject(_) | C::Repeated(_) => Aspect::Lasting,
            C::RowsFrom(..) | C::LongText(_) | C::SpacedText(_) => Aspect::Lasting,
            C::Between(_) | C::SinceLaunch(_) | C::SinceLastTime(_) | C::OnThisVisit(_) => Aspect::Passing,
            C::Recently(_) | C::JustAfter(_) | C::FirstOnVisit => Aspect::Passing,
        }
    }
}

/// What it would mean if the claim failed just where the condition holds, or with `holds` false where it does not.
pub(super) fn role(claim: Claim, is_about_place: bool, condition: Condition, holds: bool) -> Role {
    let aspect = Aspect::of(condition, claim);
    let is_effect = matches!(aspect, Aspect::Answer | Aspect::Draft) || aspect.is_outcome();
    let is_own_edit = claim.topic != Name::EMPTY && condition == Condition::Edited(claim.topic);
    // No failure may excuse itself, as a missing widget would by being missing. Neither does silence excuse one.
    if is_effect && condition.widget() == Some(claim.topic) || aspect == Aspect::Answer && !holds {
        Role::Ignored
    } else if (claim.expectation.excuses)(aspect)
        && (holds || aspect != Aspect::SourceEdit || claim.topic == Name::EMPTY)
    {
        if condition.is_boundary() { Role::Boundary } else { Role::Excuse }
    } else if is_effect || matches!(aspect, Aspect::DestinationMode | Aspect::Destination) {
        Role::Ignored
    } else if is_about_place && aspect.is_given() {
        // It describes the screen that was left, and so only stands in for the history.
        Role::Ignored
    } else if holds && (aspect == Aspect::Passing || is_own_edit) || claim.expectation.basis == Basis::Evident {
        // Nothing but its excuses should make a difference to an evident expectation.
        Role::Suspect
    } else {
        Role::Neutral
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::effect::detectors::expectations;
    use crate::effect::names::Names;

    #[test]
    fn an_empty_field_excuses_a_dead_button_and_not_the_wrong_row_and_no_failure_excuses_itself() {
        let mut names = Names::default();
        let (topic, field) = (names.of("topic"), names.of("field"));
        let role = |name: &str, condition, holds| {
            role(expectations().find(|it| it.name == name).unwrap().of(topic), name == "shows", condition, holds)
        };
        assert_eq!(role("responds", Condition::Blank(Side::Before, field), true), Role::Boundary);
        assert_eq!(role("hits_subject", Condition::Blank(Side::Before, field), true), Role::Suspect);
        assert_eq!(role("shows", Condition::Has(Side::After, field), false), Role::Excuse);
        assert_eq!(role("shows", Condition::Has(Side::After, topic), false), Role::Ignored);
        assert_eq!(role("shows", Condition::Repeated(2), true), Role::Neutral);
        assert_eq!(role("shows", Condition::FirstOnVisit, true), Role::Suspect);
    }
}
