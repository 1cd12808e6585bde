//! How many rows a step adds, and where.

use rustc_hash::FxHashSet;

use super::{Contrast, Detector, Entry, Say, Scope};
use crate::effect::aspect::Aspect;
use crate::effect::changes::Compared;
use crate::effect::claim::{Claim, Expectation};
use crate::effect::fault::Symptom;
use crate::effect::rows::Fate;
use crate::effect::scene::Scene;
use crate::effect::timeline::Kind;
use crate::effect::topic::Topic;
use crate::effect::view::Row;
use crate::judge::Basis;

pub(super) const ENTRY: Entry = Entry {
    scope: Scope::Answered,
    expectations: &[&NO_TWINS, &ONE_ROW, &UNCHECKED, &NO_ROW, &FIRST, &LAST],
    learn: |_, _| Box::new(Additions),
};

/// The rows that it adds differ from each other.
static NO_TWINS: Expectation = Expectation {
    name: "adds_no_twins",
    basis: Basis::Evident,
    symptom: Symptom::ExtraRow,
    excuses: |aspect| aspect == Aspect::Control,
};

/// It adds one.
static ONE_ROW: Expectation = Expectation {
    name: "adds_one",
    basis: Basis::Firm,
    symptom: Symptom::LostEntry,
    excuses: Aspect::precedes_outcome,
};

/// That one is unchecked.
static UNCHECKED: Expectation = Expectation {
    name: "adds_unchecked",
    basis: Basis::Firm,
    symptom: Symptom::WrongChecks,
    excuses: Aspect::precedes_outcome,
};

/// It adds none.
static NO_ROW: Expectation = Expectation {
    name: "adds_none",
    basis: Basis::Soft,
    symptom: Symptom::ExtraRow,
    excuses: Aspect::precedes_outcome,
};

/// It adds one at the top.
static FIRST: Expectation = Expectation {
    name: "adds_first",
    basis: Basis::Soft,
    symptom: Symptom::WrongOrder,
    excuses: Aspect::precedes_outcome,
};

/// It adds one at the bottom.
static LAST: Expectation = Expectation {
    name: "adds_last",
    basis: Basis::Soft,
    symptom: Symptom::WrongOrder,
    excuses: Aspect::precedes_outcome,
};

struct Additions;

impl Detector for Additions {
    fn check(&self, scene: &Scene<'_>, say: &mut Say<'_>) {
        // What typing adds are results or suggestions, which come in any number.
        let is_comparable = |list: &Compared<'_>| !list.is_cut_off && !list.is_feed && scene.step.kind != Kind::Type;
        for (name, list) in scene.own_lists().filter(|(_, list)| is_comparable(list)) {
            let added = &list.matching.added;
            say(ONE_ROW.of(name), added.len() == 1);
            if !added.is_empty() && !list.matching.fates.contains(&Fate::Removed) {
                say(NO_TWINS.of(name), twin(&list).is_none());
            }
            if !scene.is_undisturbed(Topic::Cells(name), scene.at) {
                continue;
            }
            say(NO_ROW.of(name), added.is_empty());
            let [at] = added[..] else { continue };
            if list.new[at].is_checkable() {
                say(UNCHECKED.of(name), !list.new[at].is_checked());
            }
            if !list.old.is_empty() && list.old.iter().all(|old| old.content != list.new[at].content) {
                say(FIRST.of(name), at == 0);
                say(LAST.of(name), at + 1 == list.new.len());
            }
        }
    }

    fn contrast(&self, claim: Claim, _: &Scene<'_>, odd: &Scene<'_>) -> Contrast {
        let elsewhere =
            |expected| Contrast { got: "added it elsewhere".into(), ..odd.contrast_rows(expected, claim.topic) };
        let expected = match claim.expectation {
            it if it == &NO_TWINS => "adds no row twice",
            it if it == &ONE_ROW => "adds one row",
            it if it == &UNCHECKED => "adds an unchecked row",
            it if it == &FIRST => return elsewhere("adds a row at the top"),
            it if it == &LAST => return elsewhere("adds a row at the bottom"),
            _ => "adds no row",
        };
        let twin = odd.compare(claim.topic).and_then(|list| twin(&list));
        odd.contrast_rows(expected, claim.topic).asserting(twin.and_then(|row| odd.assert_rows_like(row, false)))
    }
}

fn twin<'a>(list: &Compared<'a>) -> Option<&'a Row> {
    let mut seen = FxHashSet::default();
    list.matching.added.iter().map(|&at| &list.new[at]).find(|row| !seen.insert(row.content))
}

#[cfg(test)]
mod tests {
    use super::super::testing::failures;
    use super::ENTRY;

    #[test]
    fn a_row_that_is_added_twice_fails() {
        let run = "
            List [add] | a
            add > List [add] | a b
            add > List [add] | a b c
            add > List [add] | a b c d d";
        assert_eq!(
            failures(&ENTRY, run),
            [
                concat!(
                    r#"3 adds_no_twins: adds no row twice in list, but added "d" and "d"; "#,
                    r#"{"kind":"text","text":"d","min":0,"max":1,"widget":null}"#
                ),
                concat!(
                    r#"3 adds_one: adds one row in list, but added "d" and "d"; "#,
                    r#"{"kind":"text","text":"d","min":0,"max":1,"widget":null}"#
                )
            ]
        );
    }
}
