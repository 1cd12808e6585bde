//! What a replay must show to count as a finding's recurrence.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Change, Turn};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Goal {
    /// A crash with this `stack_id`, at any step.
    Crash(String),
    Outcome(Outcome),
    /// The builds part at the last step, as in the change with this `partings.signature`.
    Twin(String),
    /// A failed check of a law that gives this finding, at any step.
    Law {
        app: String,
        finding_id: String,
    },
}

/// How the last step ends.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub signs: Vec<Sign>,
    /// A digest of the toast that the usual step brings up and the odd one does not.
    pub usual_toast: Option<String>,
    /// The selectors whose text varies on its own.
    pub masked: BTreeSet<String>,
    /// Whether the odd screen went away by itself, so that the first one after the step counts and not the last.
    pub is_passing: bool,
}

/// A selector at which the odd step differs from the usual one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sign {
    pub selector: String,
    /// Digests of what it showed when last seen before the odd step, and after it.
    pub last_seen: Option<String>,
    pub after: Option<String>,
    /// What the odd step did to it, if the usual step did something else.
    pub odd_change: Option<Change>,
}

impl Outcome {
    /// Whether a step ends so.
    ///
    /// Where the replay met other content than the recording did, as in a feed, only the kind of change can be compared.
    /// `None` if that leaves nothing to tell the odd outcome by.
    pub fn is_shown(&self, turn: &Turn) -> Option<bool> {
        if turn.new_toast().is_some_and(|toast| self.usual_toast.as_deref() == Some(toast)) {
            return Some(false);
        }
        let (mut is_whole, mut has_odd_change) = (true, false);
        for Sign { selector, last_seen, after: odd, odd_change } in &self.signs {
            let seen = turn.seen.digest(selector);
            let has_same_start = seen == *last_seen;
            let fits = match odd_change {
                _ if has_same_start => turn.after.digest(selector) == *odd,
                _ if odd.is_none() && !turn.after.at(selector).is_empty() => false,
                // A widget that only one of the two runs has ever seen may have got another name.
                Some(change) if seen.is_some() == last_seen.is_some() => turn.change(selector) == *change,
                _ => {
                    is_whole &= odd.is_none();
                    continue;
                }
            };
            if !fits {
                return Some(false);
            }
            is_whole &= has_same_start;
            has_odd_change |= odd_change.is_some();
        }
        (is_whole || has_odd_change).then_some(true)
    }
}
