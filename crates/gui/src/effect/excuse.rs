//! Which conditions can make it right for a claim to fail.

use super::claim::{Claim, Firmness, RowRule, ValueRule};
use super::condition::{Condition, Side, Size, Source};
use super::names::Name;
use super::rule::{Literal, Rule};
use super::timeline::PriorFinding;

/// A situation excuses a claim if it fails on this share of the steps in it.
pub(super) const MIN_PURITY: f64 = 0.85;
/// An edit need not change what is derived from it.
const MIN_PURITY_OF_EDITS: f64 = 0.3;
/// The strength that an excuse needs, unless it is a boundary.
const MIN_STRENGTH: f64 = 10.0;
/// Another screen or no effect is a habit of an ordinary situation from this many steps on, as in the vote.
const MIN_HABIT: usize = 4;

/// Whether a rule made of conditions that [`may_excuse`] fits well enough.
pub(super) fn excuses(claim: Claim, rule: &Rule<'_, Condition>) -> bool {
    let conditions = || rule.literals.iter().map(|literal| literal.condition);
    let min_steps = if claim.reads_text() && !matches!(claim, Claim::Cleared(_)) { 2 } else { MIN_HABIT };
    let is_significant = rule.odd >= min_steps && rule.strength >= MIN_STRENGTH;
    // What another screen showed stays the same for long, so it fits a stretch of odd steps by chance.
    let is_remote =
        conditions().any(|condition| matches!(condition, Condition::Setting(..) | Condition::SeenEmpty(..)));
    let is_pure = rule.purity() >= MIN_PURITY && (!is_remote || rule.usual == 0 || rule.strength >= 3.0 * MIN_STRENGTH);
    match (claim, &rule.literals[..]) {
        (Claim::Value(ValueRule::Stays, _), [Literal { condition: Condition::Edited(_), holds: true, .. }]) => {
            rule.purity() >= MIN_PURITY_OF_EDITS
        }
        // Like and Unlike are one control. Each gets its own vote, though a fault may blur them.
        (Claim::Value(ValueRule::Rises | ValueRule::Falls, _), [Literal { condition: Condition::Label(_), .. }]) => {
            rule.purity() > 0.5
        }
        (_, [one]) => is_pure && one.condition.steps_to_excuse().map_or(is_significant, |steps| rule.odd >= steps),
        _ => {
            let has_boundary = conditions().any(|condition| condition.steps_to_excuse().is_some());
            let is_plausible = rule.literals.iter().any(|literal| literal.holds)
                && (has_boundary || claim.firmness() == Firmness::Soft);
            is_pure && is_significant && is_plausible
        }
    }
}

/// No failure may excuse itself, as an empty list would the loss of its rows. `closes` says that the event
/// mostly closes its screen, which is when edits take effect.
pub(super) fn may_excuse(claim: Claim, condition: Condition, holds: bool, closes: bool) -> bool {
    use Condition::{
        Blank, Brings, Has, HasSubject, Label, On, One, OpenedBy, Route, Says, SeenEmpty, Selected, Setting, Zero,
    };
    let source = condition.source();
    let widget = match condition {
        Has(_, it) | On(_, it) | Says(_, it, _) | Zero(_, it) | One(_, it) | Brings(it) | Blank(_, it) => Some(it),
        _ => None,
    };
    let is_own = widget.is_some() && widget == claim.topic();
    let is_mode = matches!(condition, Says(..) | Selected(..) | On(..) | Blank(..) | Route(..));
    let is_subject = (HasSubject..=Condition::SubjectLast).contains(&condition);
    let is_other_use = matches!(condition, Label(_) | OpenedBy(Side::Before, _) | HasSubject);
    let is_elsewhere = matches!(condition, Setting(..) | SeenEmpty(..));
    match claim {
        Claim::Cleared(PriorFinding::Crash(_)) | Claim::Loads => false,
        _ if matches!(condition, Condition::EditedOnly(_)) => {
            holds && matches!(claim, Claim::Rows(RowRule::ChangesSubject, _))
        }
        _ if source == Source::Answer && !holds => false,
        Claim::Cleared(PriorFinding::Vote(_)) => matches!(source, Source::Given | Source::Answer),
        Claim::Selects => matches!(condition, Label(_)) || source == Source::Answer,
        Claim::Toggles => {
            matches!(condition, Label(_) | Condition::TargetOn | Condition::Size(Side::Before, _, Size::None))
                || source == Source::Answer
        }
        Claim::Responds if is_elsewhere => false,
        Claim::Rows(RowRule::RemovesSubject, _) => {
            is_other_use
                || is_subject
                || is_mode && source != Source::Outcome
                || source == Source::Answer
                || matches!(condition, Condition::Beneath(Side::Before, ..) | Setting(..))
        }
        Claim::Responds | Claim::TakesText | Claim::EndsOn(_) | Claim::Opens(_) => {
            matches!(source, Source::Given | Source::Answer)
        }
        Claim::Lasts(_) | Claim::Distinct(_) => false,
        Claim::Rows(RowRule::HitsSubject | RowRule::AddsNoTwins | RowRule::RemovesNoOther, _) => {
            matches!(condition, Label(_))
        }
        Claim::Value(ValueRule::StaysFilled | ValueRule::StaysSet, _) => is_other_use || source == Source::Answer,
        Claim::Value(ValueRule::Rises | ValueRule::Falls, _) => {
            let is_edge = is_own || matches!(condition, Condition::Highest(_) | Condition::Disabled(_));
            is_other_use
                || is_subject
                || condition == Condition::TargetOn
                || is_edge && source == Source::Given
                || source == Source::Answer
        }
        Claim::Copies(from, _) => {
            condition == HasSubject
                || matches!(condition, Label(_))
                || condition == Condition::Edited(from)
                || matches!(condition, Setting(..))
                || source == Source::Answer && !is_own
        }
        Claim::Counts(_) | Claim::Matches(..) => {
            source == Source::Outcome && !is_own && (is_mode || matches!(condition, Has(..)))
                || matches!(condition, Setting(..))
        }
        Claim::Survives(_) => source == Source::Outcome && is_mode && !is_own,
        Claim::Shows(_) | Claim::Enabled(_) => source == Source::Outcome && !is_own || is_subject || is_elsewhere,
        Claim::Value(rule, own) if matches!(condition, Condition::Edited(_)) => {
            let is_other = ![own, Name::EMPTY].map(Condition::Edited).contains(&condition);
            rule == ValueRule::Changes || rule == ValueRule::Stays && (closes || is_other)
        }
        Claim::Value(ValueRule::Follows, _) => matches!(source, Source::Given | Source::Answer) && !is_own,
        Claim::Echoes(_) | Claim::Rows(..) | Claim::Value(..) | Claim::KeepsMode | Claim::Starts(_) => {
            source != Source::Outcome && !(is_own && source == Source::Answer)
        }
    }
}
