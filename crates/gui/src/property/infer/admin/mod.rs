//! Proposes properties for admin pages: a table whose rows lead to a form, with a form for new items beside it.
//!
//! ```text
//! site: screens by route ──► records: which column is which input? ──► operations ──► file
//!                                         ▲                                             │
//!                                         └── drops what the recorded runs contradict ◄─┘
//! ```

mod columns;
mod file;
mod implied;
mod markers;
mod operations;
mod records;
mod site;
mod slots;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::sync::Arc;

use self::file::File;
use self::site::Site;
use super::support::{MIN_HELD_SHARE, Support, checks, tally};
use super::{Proposal, Recorded};
use crate::property::spec::Kind;
use crate::property::{Check, Spec};

/// How a file fares on the recorded runs.
struct Trial {
    spec: Arc<Spec>,
    checks: Vec<Vec<Check>>,
    supports: Vec<Support>,
}

impl Trial {
    fn of(file: &File, recorded: &Recorded) -> Option<Trial> {
        let spec = Arc::new(Spec::parse(&file.write("", &[]).0).ok()?);
        let checks = checks(recorded, &spec);
        Some(Trial { supports: tally(&spec, &checks), checks, spec })
    }

    fn count(&self, test: impl Fn(&Check) -> bool) -> usize {
        self.checks.iter().flatten().filter(|check| test(check)).count()
    }

    fn verdicts(&self, verdict: &str) -> usize {
        self.count(|check| check.verdict() == verdict)
    }

    /// Whether a field so often shows another value than the saved one that the app more likely rewrites it. A value
    /// that is gone is not held against its field, since that is the bug to find.
    fn is_rewritten(&self, data: &str, field: &str) -> bool {
        let spec = &*self.spec;
        let is_own = |check: &Check| check.data(spec) == Some(data);
        let is_save = |check: &Check| matches!(check.kind(spec), Some("create" | "update"));
        let held = self.count(|it| is_own(it) && is_save(it) && it.verdict() == "held");
        let wrong = self.count(|it| is_own(it) && it.field(spec) == Some(field) && it.violation() != Some("data_loss"));
        (held as f64) < MIN_HELD_SHARE * (held + wrong) as f64
    }
}

/// `None` if the runs show no such pages, or no change to their items that was made `min_support` times.
pub(super) fn propose(recorded: &Recorded, min_support: usize, heading: &str) -> Option<Proposal> {
    let site = Site::new(recorded);
    let records = records::find(&site);
    records.first()?;
    let operations =
        records.iter().enumerate().flat_map(|(nth, record)| operations::find(&site, nth, record)).collect();
    let loading = recorded.screens.iter().filter(|layout| layout.screen().indicators().next().is_some());
    let is_always_loading = 2 * loading.count() > recorded.screens.len();
    let mut file =
        File { records, operations, risky: operations::risky(&site), is_persistent: false, is_always_loading };
    // A demo may keep its data in the page, so it counts as persistent only if changes were seen to outlast a restart.
    let forgetful = Trial::of(&file, recorded)?;
    file.is_persistent = true;
    let lasting = Trial::of(&file, recorded)?;
    let gain = |verdict| lasting.verdicts(verdict).saturating_sub(forgetful.verdicts(verdict));
    file.is_persistent = gain("held") > gain("violated");
    let mut trial = if file.is_persistent { lasting } else { forgetful };
    // What is dropped makes the checker know less, and so can take the support from something else.
    loop {
        let (size, mut performed) = (file.size(), BTreeMap::new());
        for (operation, support) in file.operations.iter().zip(&trial.supports) {
            *performed.entry((operation.record, operation.kind)).or_insert(0) += support.performed();
        }
        // A list with pages seldom shows the result of an operation, so one that is performed often need hold only once.
        let mut supports = trial.supports.iter();
        file.operations.retain(|it| {
            supports.next().is_some_and(|own| own.is_enough(1)) && performed[&(it.record, it.kind)] >= min_support
        });
        for record in &mut file.records {
            record.fields.retain(|field| !trial.is_rewritten(&record.data, &field.field.name));
        }
        file.operations.iter().find(|it| it.kind != Kind::Search)?;
        if file.size() == size {
            let (text, lines) = file.write(heading, &trial.supports);
            return Some(Proposal { text: Some(text), lines });
        }
        trial = Trial::of(&file, recorded)?;
    }
}
