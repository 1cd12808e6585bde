//! What becomes of the rows that a step does not act on.

use super::{Contrast, Detector, Entry, Say, Scope};
use crate::effect::aspect::Aspect;
use crate::effect::changes::Compared;
use crate::effect::claim::{Claim, Expectation};
use crate::effect::fault::Symptom;
use crate::effect::rows::Fate;
use crate::effect::scene::Scene;
use crate::effect::topic::Topic;
use crate::effect::view::Row;
use crate::judge::Basis;

pub(super) const ENTRY: Entry = Entry {
    scope: Scope::Answered,
    expectations: &[&KEEPS_UNCHECKED, &REMOVES_CHECKED, &KEEPS, &LEAVES, &LEAVES_CHECKS, &ORDER],
    learn: |_, _| Box::new(OtherRows),
};

/// No unchecked one goes.
static KEEPS_UNCHECKED: Expectation = Expectation {
    name: "keeps_unchecked",
    basis: Basis::Evident,
    symptom: Symptom::HarmsOthers,
    excuses: Aspect::precedes_outcome,
};

/// Every checked one goes.
static REMOVES_CHECKED: Expectation = Expectation {
    name: "removes_checked",
    basis: Basis::Firm,
    symptom: Symptom::WrongChecks,
    excuses: Aspect::precedes_outcome,
};

/// None goes.
static KEEPS: Expectation = Expectation {
    name: "keeps_others",
    basis: Basis::Firm,
    symptom: Symptom::HarmsOthers,
    excuses: Aspect::precedes_outcome,
};

/// None changes.
static LEAVES: Expectation = Expectation {
    name: "leaves_others",
    basis: Basis::Soft,
    symptom: Symptom::HarmsOthers,
    excuses: Aspect::precedes_outcome,
};

/// None is checked or unchecked.
static LEAVES_CHECKS: Expectation = Expectation {
    name: "leaves_checks",
    basis: Basis::Firm,
    symptom: Symptom::HarmsOthers,
    excuses: Aspect::precedes_outcome,
};

/// They stay in order.
static ORDER: Expectation = Expectation {
    name: "keeps_order",
    basis: Basis::Soft,
    symptom: Symptom::WrongOrder,
    excuses: Aspect::precedes_outcome,
};

struct OtherRows;

fn others<'a>(list: &Compared<'a>) -> Vec<(&'a Row, Fate)> {
    let all = list.old.iter().zip(list.matching.fates.iter().copied()).enumerate();
    let others =
        all.filter(|&(at, (row, fate))| Some(at) != list.subject && !row.has_field() && fate != Fate::OutOfSight);
    others.map(|(_, other)| other).collect()
}

impl Detector for OtherRows {
    fn check(&self, scene: &Scene<'_>, say: &mut Say<'_>) {
        for (name, list) in scene.own_lists().filter(|(name, _)| scene.is_undisturbed(Topic::Cells(*name), scene.at)) {
            let others = others(&list);
            let kept = Vec::from_iter(others.iter().filter_map(|(_, fate)| fate.position()));
            // A row that seems to have moved up in a feed is a new one with the same words.
            if list.is_feed && !kept.is_sorted() {
                continue;
            }
            let mut of_all =
                |expectation: &'static Expectation, applies: fn(&Row) -> bool, test: &dyn Fn(&Row, Fate) -> bool| {
                    let mut rows = others.iter().filter(|(row, _)| applies(row)).peekable();
                    if rows.peek().is_some() {
                        say(expectation.of(name), rows.all(|&(row, fate)| test(row, fate)));
                    }
                };
            of_all(&LEAVES, |_| true, &|_, fate| !matches!(fate, Fate::Changed(_)));
            of_all(&LEAVES_CHECKS, Row::is_checkable, &|row, fate| {
                fate.position().is_none_or(|at| list.new[at].is_checked() == row.is_checked())
            });
            if !list.is_cut_off && !list.is_feed {
                of_all(&REMOVES_CHECKED, Row::is_checked, &|_, fate| fate == Fate::Removed);
                of_all(&KEEPS, |_| true, &|_, fate| fate != Fate::Removed);
                of_all(&KEEPS_UNCHECKED, |row| row.is_checkable() && !row.is_checked(), &|_, fate| {
                    fate != Fate::Removed
                });
                (kept.len() > 1).then(|| say(ORDER.of(name), kept.is_sorted()));
            }
        }
    }

    fn contrast(&self, claim: Claim, _: &Scene<'_>, odd: &Scene<'_>) -> Contrast {
        let lost = |is_due: fn(&Row) -> bool| {
            let (row, _) = others(&odd.compare(claim.topic)?)
                .into_iter()
                .find(|&(row, fate)| fate == Fate::Removed && is_due(row))?;
            odd.assert_rows_like(row, true)
        };
        let (expected, assertion) = match claim.expectation {
            it if it == &KEEPS_UNCHECKED => ("keeps the unchecked rows", lost(|row| !row.is_checked())),
            it if it == &KEEPS => ("keeps the other rows", lost(|_| true)),
            it if it == &REMOVES_CHECKED => ("removes the checked rows", None),
            it if it == &LEAVES => ("changes no other row", None),
            it if it == &ORDER => {
                let contrast = odd.contrast_rows("keeps the order of the rows", claim.topic);
                return Contrast { got: "changed their order".into(), ..contrast };
            }
            _ => ("checks and unchecks no other row", None),
        };
        odd.contrast_rows(expected, claim.topic).asserting(assertion)
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::failures;
    use super::ENTRY;

    #[test]
    fn clearing_an_unchecked_row_fails() {
        let run = "
            List [clear] | +a -b -c
            clear > List [clear] | -b -c
            List [clear] | +a -b -c
            clear > List [clear] | -b";
        assert_eq!(
            failures(&ENTRY, run),
            [concat!(
                r#"2 keeps_unchecked: keeps the unchecked rows in list, but removed "a" and "c"; "#,
                r#"{"kind":"text","text":"c","min":1,"max":null,"widget":null}"#
            )]
        );
    }

    #[test]
    fn checking_a_row_unchecks_no_other() {
        let run = "
            List [new] | -a -b -c
            done@0 > List [new] | +a -b -c
            done@1 > List [new] | +a +b -c
            done@2 > List [new] | -a +b +c";
        assert_eq!(
            failures(&ENTRY, run),
            [
                r#"3 leaves_checks: checks and unchecks no other row in list, but changed "a" and "c""#,
                r#"3 leaves_others: changes no other row in list, but changed "a" and "c""#
            ]
        );
    }
}
