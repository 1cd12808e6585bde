//! Decides whether the failures of a claim that nothing excuses are worth a finding.

use super::cause::Cause;
use super::claim::{Claim, Firmness, RowRule, ValueRule};

/// Strengths of a cause: the least that counts, the least for two conditions under a soft claim, and what needs no purity.
const STRONG: f64 = 16.0;
const STRONG_PAIR: f64 = 32.0;
const OVERWHELMING: f64 = 60.0;
/// A widget that is missing or disabled may depend on data that no screen shows.
const OVERWHELMING_FOR_WIDGETS: f64 = 100.0;
/// A screen that is still loading after a second look needs little more.
const WEAK: f64 = 12.0;
/// Of the steps that meet a cause, the share that must be odd; and the same under a soft claim.
const PURE: f64 = 0.5;
const PURE_FOR_SOFT: f64 = 0.7;
/// A soft claim that fails more often than this was no expectation.
const MAX_SOFT_SHARE: f64 = 0.4;
/// Numbers of runs with an odd step. A few can agree by chance.
const SEVERAL: usize = 3;
const MANY: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case", const_into_str)]
pub enum Verdict {
    Odd,
    /// It shows the same fault as another.
    Merged,
    /// It comes of what another left behind.
    Consequence,
    Unconfirmed,
    LostEvents,
    OwnBehaviour,
    TooCommon,
    Noise,
    Explained,
    Sound,
}

/// What is known of the odd steps.
pub(super) struct Evidence<'a> {
    /// Of the steps to which the claim applies.
    pub share: f64,
    /// The same before any were excused.
    pub whole_share: f64,
    pub runs: usize,
    /// On how many different screens and controls they lie.
    pub contexts: usize,
    /// Whether the claim held on one of those at another time.
    pub is_contradicted: bool,
    pub cause: Option<&'a Cause>,
}

pub(super) fn verdict(claim: Claim, evidence: &Evidence<'_>, max_odd_share: f64) -> Verdict {
    let Evidence { share, runs, contexts, is_contradicted, .. } = *evidence;
    let is_rare = share <= max_odd_share;
    match claim.firmness() {
        _ if matches!(claim, Claim::Cleared(_)) => Verdict::Odd,
        // Rows also go because they no longer fit a filter.
        _ if matches!(claim, Claim::Rows(RowRule::RemovesSubject, _)) && !is_rare && evidence.whole_share > 0.5 => {
            Verdict::TooCommon
        }
        _ if matches!(claim, Claim::Value(ValueRule::Rises | ValueRule::Falls, _))
            && (share > MAX_SOFT_SHARE || runs < SEVERAL) =>
        {
            Verdict::TooCommon
        }
        Firmness::Evident if runs > 1 => Verdict::Odd,
        _ if runs > 1 && evidence.cause.is_some_and(|cause| confirms(cause, claim, evidence, is_rare)) => Verdict::Odd,
        _ if !is_rare => Verdict::TooCommon,
        _ if !is_contradicted && runs > contexts * 3 / 2 && !claim.reads_text() => Verdict::OwnBehaviour,
        // Two rows can rightly be the same.
        Firmness::Firm if matches!(claim, Claim::Distinct(_)) && runs < MANY => Verdict::Unconfirmed,
        Firmness::Firm if runs > 1 || is_contradicted && claim == Claim::Responds => Verdict::Odd,
        _ => Verdict::Unconfirmed,
    }
}

fn confirms(cause: &Cause, claim: Claim, &Evidence { share, runs, .. }: &Evidence<'_>, is_rare: bool) -> bool {
    let (is_clear, is_historic) = (cause.strength >= STRONG && cause.purity() >= PURE, cause.is_historic(claim));
    let is_sure = runs >= SEVERAL
        && share <= MAX_SOFT_SHARE
        && cause.purity() >= PURE_FOR_SOFT
        && (cause.literals.len() == 1 || cause.strength >= STRONG_PAIR);
    let is_overwhelming = |strength: f64| is_rare && runs >= MANY && cause.strength >= strength;
    match claim {
        Claim::Loads if runs >= SEVERAL && cause.strength >= WEAK => true,
        Claim::Opens(_) | Claim::EndsOn(_) if is_rare && is_clear => true,
        Claim::Shows(_) if is_historic && is_overwhelming(OVERWHELMING) => true,
        Claim::Shows(_) | Claim::Enabled(_) if cause.has_passing() && is_overwhelming(OVERWHELMING_FOR_WIDGETS) => true,
        Claim::Shows(_) | Claim::Enabled(_) if !is_rare => false,
        _ => {
            is_clear && is_historic && (claim.firmness() == Firmness::Firm || is_sure || is_overwhelming(OVERWHELMING))
        }
    }
}
