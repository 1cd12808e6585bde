//! What becomes of the row that a step acts on.

use rustc_hash::FxHashSet;

use super::{Contrast, Detector, Entry, Say, Scope};
use crate::effect::aspect::Aspect;
use crate::effect::claim::{Claim, Expectation};
use crate::effect::fault::Symptom;
use crate::effect::rows::Fate;
use crate::effect::scene::Scene;
use crate::effect::topic::Topic;
use crate::judge::Basis;

pub(super) const ENTRY: Entry = Entry {
    scope: Scope::Answered,
    expectations: &[&HITS, &REMOVES, &ALONE, &CHANGES, &KEEPS, &LEAVES],
    learn: |_, _| Box::new(SubjectRow),
};

/// If one row changes or goes, it is that one.
static HITS: Expectation = Expectation {
    name: "hits_subject",
    basis: Basis::Evident,
    symptom: Symptom::WrongRow,
    excuses: |aspect| aspect == Aspect::Control,
};

/// It goes.
static REMOVES: Expectation = Expectation {
    name: "removes_subject",
    basis: Basis::Evident,
    symptom: Symptom::WrongRow,
    excuses: |aspect| {
        use Aspect::{Answer, Control, DestinationMode, Mode, Setting, Subject, Way};
        matches!(aspect, Control | Way | Subject | Mode | DestinationMode | Setting | Answer)
    },
};

/// If it goes, no other does.
static ALONE: Expectation = Expectation {
    name: "removes_no_other",
    basis: Basis::Evident,
    symptom: Symptom::HarmsOthers,
    excuses: |aspect| matches!(aspect, Aspect::Control | Aspect::Subject),
};

/// It changes or goes. That is less sure, as a list need not show every field of its records.
static CHANGES: Expectation = Expectation {
    name: "changes_subject",
    basis: Basis::Soft,
    symptom: Symptom::WrongRow,
    excuses: Aspect::precedes_outcome,
};

/// It does not go.
static KEEPS: Expectation = Expectation {
    name: "keeps_subject",
    basis: Basis::Firm,
    symptom: Symptom::HarmsSubject,
    excuses: Aspect::precedes_outcome,
};

/// It neither changes nor goes.
static LEAVES: Expectation = Expectation {
    name: "leaves_subject",
    basis: Basis::Soft,
    symptom: Symptom::HarmsSubject,
    excuses: Aspect::precedes_outcome,
};

struct SubjectRow;

impl Detector for SubjectRow {
    fn check(&self, scene: &Scene<'_>, say: &mut Say<'_>) {
        for name in scene.lists().into_iter().filter(|_| scene.resumes()) {
            let Some(list) = scene.compare(name) else { continue };
            let fates = &list.matching.fates;
            let Some(own) = list.subject.map(|at| fates[at]).filter(|&fate| fate != Fate::OutOfSight) else { continue };
            let has_twins = list.old.iter().map(|row| row.content).collect::<FxHashSet<_>>().len() < list.old.len();
            // So much has come and gone that the row cannot be followed.
            let is_crowded = fates.iter().filter(|&&fate| fate == Fate::Removed).count() > 1
                || list.is_cut_off && !list.matching.added.is_empty();
            if list.is_feed && (is_crowded || has_twins) {
                continue;
            }
            // Whatever else has happened to the list, a row that is deleted must go.
            say(REMOVES.of(name), own == Fate::Removed);
            if !scene.is_undisturbed(Topic::Rows(name), scene.at) {
                continue;
            }
            let are_cells_own = scene.is_undisturbed(Topic::Cells(name), scene.at);
            let is_touched = |fate: &Fate| *fate == Fate::Removed || are_cells_own && matches!(fate, Fate::Changed(_));
            let is_edited = (0..fates.len()).any(|at| Some(at) != list.subject && list.old[at].has_field());
            let is_clear = fates.len() > 1 && !is_edited && !list.is_feed && !has_twins;
            if is_clear && fates.iter().filter(|fate| is_touched(fate)).count() == 1 {
                say(HITS.of(name), is_touched(&own));
            }
            if are_cells_own {
                say(CHANGES.of(name), is_touched(&own));
                say(LEAVES.of(name), !is_touched(&own));
            }
            if are_cells_own && own == Fate::Removed && fates.len() > 1 && !list.is_feed {
                say(ALONE.of(name), fates.iter().filter(|&&fate| fate == Fate::Removed).count() == 1);
            }
            // A row's own control may well move it out of a filter.
            if are_cells_own && !scene.detour().is_empty() && !(list.is_cut_off && own == Fate::Removed) {
                say(KEEPS.of(name), own != Fate::Removed);
            }
        }
    }

    fn contrast(&self, claim: Claim, usual: &Scene<'_>, odd: &Scene<'_>) -> Contrast {
        let goes = usual
            .compare(claim.topic)
            .is_some_and(|list| list.subject.is_some_and(|at| list.matching.fates[at] == Fate::Removed));
        let row = odd.compare(claim.topic).and_then(|list| Some(&list.old[list.subject?]));
        let (expected, is_due) = match claim.expectation {
            it if it == &REMOVES => ("removes", Some(false)),
            it if it == &KEEPS => ("keeps", Some(true)),
            it if it == &ALONE => ("removes only", None),
            it if it == &LEAVES => ("does not change", None),
            _ => ("changes", goes.then_some(false)),
        };
        odd.contrast_rows(&format!("{expected} the row acted on"), claim.topic)
            .asserting(row.zip(is_due).and_then(|(row, is_due)| odd.assert_rows_like(row, is_due)))
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::failures;
    use super::ENTRY;

    #[test]
    fn deleting_another_row_fails() {
        let run = "
            List [new] | a b c d e
            name@0 > List [new] | b c d e
            name@0 > List [new] | c d e
            name@0 > List [new] | c d";
        assert_eq!(
            failures(&ENTRY, run),
            [
                concat!(
                    r#"3 changes_subject: changes the row acted on in list, but removed "e", and not "c"; "#,
                    r#"{"kind":"text","text":"c","min":0,"max":0,"widget":null}"#
                ),
                concat!(
                    r#"3 hits_subject: changes the row acted on in list, but removed "e", and not "c"; "#,
                    r#"{"kind":"text","text":"c","min":0,"max":0,"widget":null}"#
                ),
                concat!(
                    r#"3 removes_subject: removes the row acted on in list, but removed "e", and not "c"; "#,
                    r#"{"kind":"text","text":"c","min":0,"max":0,"widget":null}"#
                )
            ]
        );
    }
}
