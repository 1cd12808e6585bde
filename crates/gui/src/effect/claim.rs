//! What an event or a screen may be expected to do. Each claim holds on a step, fails on it, or does not apply.

use super::names::Name;
use super::tally::{Measure, Tally};
use super::timeline::PriorFinding;

/// In the order in which they best describe a step that fails several.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case", const_into_str)]
pub(super) enum Claim {
    /// Another oracle has nothing against the step.
    Cleared(PriorFinding),
    Loads,
    Responds,
    EndsOn(Name),
    /// This control comes up, and not another dialog or pane.
    Opens(Name),
    /// The text of the first widget shows in the second, which the step brings up or changes.
    Copies(Name, Name),
    /// What was typed into this field shows outside it.
    Echoes(Name),
    Rows(RowRule, Name),
    /// The field holds what was typed.
    TakesText,
    Toggles,
    Selects,
    Counts(Tally),
    Value(ValueRule, Name),
    /// The tab, search or record that the screen shows stays the same.
    KeepsMode,
    /// What was changed in this list or widget is still so after a restart.
    Survives(Name),
    /// The list or widget is the same when its screen is next opened, if nothing else was done.
    Lasts(Name),
    /// No row of the list is there twice.
    Distinct(Name),
    /// Every row of the list has the text of the field.
    Matches(Name, Name),
    /// A form comes up with this widget as it mostly does.
    Starts(Name),
    Shows(Name),
    Enabled(Name),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case", const_into_str)]
pub(super) enum RowRule {
    /// If one row changes or goes, it is the one acted on.
    HitsSubject,
    RemovesSubject,
    /// If the row acted on goes, no other does.
    RemovesNoOther,
    ChangesSubject,
    /// Rows that are added differ from each other.
    AddsNoTwins,
    AddsOne,
    AddsUnchecked,
    RemovesChecked,
    AllChecked,
    NoneChecked,
    KeepsSubject,
    KeepsUnchecked,
    KeepsOthers,
    LeavesOthers,
    /// No other row is checked or unchecked.
    LeavesChecks,
    AddsNone,
    LeavesSubject,
    AddsFirst,
    AddsLast,
    KeepsOrder,
}

/// What becomes of a widget, or of a cell of the row acted on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case", const_into_str)]
pub(super) enum ValueRule {
    RisesByOne,
    FallsByOne,
    /// If the number changes at once, it does so in this direction.
    Rises,
    Falls,
    Changes,
    /// It becomes what it has mostly become from the same value.
    Follows,
    Stays,
    /// A field is not emptied.
    StaysFilled,
    /// A switch is the same after a dialog or screen above it has closed.
    StaysSet,
    Empties,
}

/// How far a failure speaks for itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Firmness {
    /// It is wrong on its face, however often it happens.
    Evident,
    /// It is wrong if it is rare and nothing on the screen accounts for it.
    Firm,
    /// It may be one of many things that an app rightly does, so it needs a cause that should make no difference.
    Soft,
}

impl Claim {
    /// As in `surprising_steps.claim`. The ids of surprises are made from it.
    pub fn name(self) -> &'static str {
        match self {
            Claim::Cleared(PriorFinding::Crash(_)) => "crash",
            Claim::Cleared(PriorFinding::Vote(_)) => "vote",
            Claim::Rows(rule, _) => rule.into_str(),
            Claim::Value(rule, _) => rule.into_str(),
            _ => self.into_str(),
        }
    }

    pub fn firmness(self) -> Firmness {
        use RowRule::{AddsFirst, AddsLast, AddsNone, KeepsOrder, LeavesOthers, LeavesSubject};
        match self {
            // A folder may announce its unread messages.
            Claim::Counts(tally) if tally.is_announced && !matches!(tally.measure, Measure::Sum(_)) => Firmness::Soft,
            Claim::Copies(..) | Claim::Toggles | Claim::Selects | Claim::Survives(_) | Claim::Counts(_) => {
                Firmness::Evident
            }
            Claim::Rows(
                RowRule::HitsSubject | RowRule::AddsNoTwins | RowRule::RemovesNoOther | RowRule::RemovesSubject,
                _,
            )
            | Claim::Value(ValueRule::StaysFilled | ValueRule::StaysSet, _) => Firmness::Evident,
            Claim::Rows(AddsFirst | AddsLast | AddsNone | KeepsOrder | LeavesOthers | LeavesSubject, _) => {
                Firmness::Soft
            }
            Claim::Rows(..)
            | Claim::Responds
            | Claim::Echoes(_)
            | Claim::TakesText
            | Claim::Matches(..)
            | Claim::Lasts(_)
            | Claim::Distinct(_) => Firmness::Firm,
            Claim::Value(ValueRule::Rises | ValueRule::Falls, _) => Firmness::Evident,
            _ => Firmness::Soft,
        }
    }

    /// Whether it says more than a comparison of trees could.
    pub fn reads_text(self) -> bool {
        !matches!(self, Claim::Responds | Claim::EndsOn(_) | Claim::Shows(_) | Claim::Opens(_) | Claim::Enabled(_))
    }

    /// Whether it is about a screen, whichever event led there.
    pub fn is_invariant(self) -> bool {
        use Claim::{Counts, Enabled, Lasts, Matches, Shows, Survives};
        matches!(self, Counts(_) | Survives(_) | Matches(..) | Shows(_) | Enabled(_) | Lasts(_) | Claim::Distinct(_))
    }

    /// The list or widget that it is about.
    pub fn topic(self) -> Option<Name> {
        match self {
            Claim::Rows(_, name) | Claim::Value(_, name) | Claim::Copies(_, name) | Claim::Matches(name, _) => {
                Some(name)
            }
            Claim::Shows(name) | Claim::Enabled(name) | Claim::Echoes(name) | Claim::Opens(name) => Some(name),
            Claim::Survives(name) | Claim::Distinct(name) | Claim::Lasts(name) | Claim::Starts(name) => Some(name),
            Claim::Counts(tally) => Some(tally.number),
            _ => None,
        }
    }
}
