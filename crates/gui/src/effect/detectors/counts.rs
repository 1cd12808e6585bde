//! A number counts or adds up the rows of a list.

use rustc_hash::{FxHashMap, FxHashSet};
use tracelode_core::trace::{Flags, quoted};

use super::tuning::SEVERAL;
use super::{Contrast, Detector, Entry, Say, Scope};
use crate::effect::app::App;
use crate::effect::aspect::Aspect;
use crate::effect::claim::{Claim, Expectation};
use crate::effect::fault::Symptom;
use crate::effect::names::{Amount, Name, ONE};
use crate::effect::scene::Scene;
use crate::effect::view::{Item, Row, View};
use crate::judge::Basis;

pub(super) const ENTRY: Entry =
    Entry { scope: Scope::Place, expectations: &[&COUNTS, &ANNOUNCES], learn: |scenes, _| Box::new(learn(scenes)) };

/// The topic is the number.
static COUNTS: Expectation = Expectation {
    name: "counts",
    basis: Basis::Evident,
    symptom: Symptom::WrongCount,
    excuses: |aspect| matches!(aspect, Aspect::OutcomeMode | Aspect::OutcomeWidget | Aspect::Setting),
};

/// The number is on what opens the list. That is less sure: a folder may announce only its unread messages.
static ANNOUNCES: Expectation =
    Expectation { name: "counts", basis: Basis::Firm, symptom: Symptom::WrongCount, excuses: COUNTS.excuses };

/// The tallies of a place, each with the values on which number and list have agreed.
struct Counts(Vec<(Tally, FxHashSet<Amount>)>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Measure {
    Rows,
    Checked,
    Unchecked,
    Selected,
    /// The sum of one cell's numbers.
    Sum(Name),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Tally {
    number: Name,
    list: Name,
    measure: Measure,
    /// Whether the number is on the row or control that opens the list, and not beside it.
    is_announced: bool,
}

impl Tally {
    fn claim(self) -> Claim {
        match self.measure {
            Measure::Sum(cell) => COUNTS.of(self.number).with(cell),
            _ if self.is_announced => ANNOUNCES.of(self.number).with(self.list),
            _ => COUNTS.of(self.number).with(self.list),
        }
    }

    /// What the number says, and what the list gives.
    fn read(self, scene: &Scene<'_>) -> Option<(Amount, Amount)> {
        self.compare(scene.app, self.text(scene)?, scene.after)
    }

    fn text(self, scene: &Scene<'_>) -> Option<Name> {
        match self.is_announced {
            true => announcers(scene).find(|item| item.selector == self.number).map(|item| item.text),
            false => scene.after.reading(self.number),
        }
    }

    fn compare(self, app: &App<'_>, text: Name, view: &View) -> Option<(Amount, Amount)> {
        let said = app.names().amount(text)?;
        let rows = app
            .habits
            .rows(view, self.list)
            .filter(|rows| !app.habits.is_cut_off(view, self.list) && !rows.iter().any(Row::has_field))?;
        let count = |test: fn(&Row) -> bool| ONE * rows.iter().filter(|row| test(row)).count() as Amount;
        let found = match self.measure {
            Measure::Rows => count(|_| true),
            Measure::Checked => count(Row::is_checked),
            Measure::Unchecked => count(|row| !row.is_checked()),
            Measure::Selected => count(|row| row.cells.iter().any(|cell| cell.flags.has(Flags::SELECTED))),
            Measure::Sum(cell) => {
                rows.iter().map(|row| app.names().amount(row.cell(cell)?.text)).sum::<Option<Amount>>()?
            }
        };
        Some((said, found))
    }

    fn on(self, app: &App<'_>, view: &View) -> Option<(Amount, Amount)> {
        self.compare(app, view.reading(self.number).filter(|_| !self.is_announced)?, view)
    }

    /// The same, unless neither has changed since the screen was last seen.
    fn news(self, scene: &Scene<'_>) -> Option<(Amount, Amount)> {
        self.read(scene).filter(|&now| scene.earlier.and_then(|(_, view)| self.on(scene.app, view)) != Some(now))
    }

    /// Whether they agree after the step. Once they have parted, later steps are not to blame.
    fn holds(self, scene: &Scene<'_>, agreed: &FxHashSet<Amount>) -> Option<bool> {
        // A sum may have something added under some amounts, such as postage.
        let (said, found) = self.news(scene).filter(|&both| both != (0, 0)).filter(|(said, found)| {
            said == found || agreed.contains(found) || self.is_announced && agreed.contains(said)
        })?;
        let views = scene.earlier.map(|(_, view)| view).into_iter().chain([scene.before]);
        views.filter_map(|view| self.on(scene.app, view)).all(|(said, found)| said == found).then_some(said == found)
    }
}

/// The row or control with which the step opens another screen.
fn announcers<'a>(scene: &Scene<'a>) -> impl Iterator<Item = &'a Item> {
    let row =
        scene.subject.filter(|subject| subject.step == scene.at).into_iter().flat_map(|subject| &subject.row.cells);
    let opens = !scene.resumes() && scene.step.target.is_some();
    row.chain(scene.before.item(scene.step.selector)).filter(move |_| opens)
}

#[derive(Default)]
struct Record {
    agreed: usize,
    steps: usize,
    /// Those on which both agreed, and whether that told anything.
    values: FxHashMap<Amount, bool>,
}

/// Each number gets the measure that fits it best, if that fits most of the steps that change either.
fn learn(scenes: &[Scene<'_>]) -> Counts {
    let mut records: FxHashMap<Tally, Record> = FxHashMap::default();
    for scene in scenes {
        let names = scene.app.names();
        for list in &scene.after.lists {
            let cells = list.rows.iter().take(1).flat_map(|row| &row.cells);
            let sums = cells.filter(|cell| names.amount(cell.text).is_some()).map(|cell| Measure::Sum(cell.selector));
            for measure in
                [Measure::Rows, Measure::Checked, Measure::Unchecked, Measure::Selected].into_iter().chain(sums)
            {
                let beside =
                    scene.after.items.iter().filter(|item| !item.is_field() && !scene.app.noise.is_fleeting(item));
                for (number, is_announced) in beside.map(|it| (it, false)).chain(announcers(scene).map(|it| (it, true)))
                {
                    let tally = Tally { number: number.selector, list: list.selector, measure, is_announced };
                    let Some((said, found)) = tally.news(scene) else { continue };
                    let record = records.entry(tally).or_default();
                    record.steps += 1;
                    if said == found {
                        record.agreed += 1;
                        // The sum of one row is just a copy of it.
                        *record.values.entry(said).or_default() |=
                            list.rows.len() > 1 || !matches!(measure, Measure::Sum(_));
                    }
                }
            }
        }
    }
    let agreement = |record: &Record| record.agreed as f64 / record.steps as f64;
    records.retain(|_, it| 2 * it.agreed >= it.steps && it.values.values().filter(|&&tells| tells).count() >= SEVERAL);
    let mut fits: Vec<(Tally, Record)> = records.into_iter().collect();
    fits.sort_by(|a, b| {
        a.0.number.cmp(&b.0.number).then(agreement(&b.1).total_cmp(&agreement(&a.1))).then(a.0.cmp(&b.0))
    });
    fits.dedup_by_key(|(tally, _)| tally.number);
    Counts(fits.into_iter().map(|(tally, record)| (tally, record.values.into_keys().collect())).collect())
}

impl Detector for Counts {
    fn check(&self, scene: &Scene<'_>, say: &mut Say<'_>) {
        for (tally, agreed) in &self.0 {
            tally.holds(scene, agreed).inspect(|&holds| say(tally.claim(), holds));
        }
    }

    fn contrast(&self, claim: Claim, _: &Scene<'_>, odd: &Scene<'_>) -> Contrast {
        let Some(&(tally, _)) = self.0.iter().find(|(tally, _)| tally.claim() == claim) else {
            return Contrast::default();
        };
        let what = match tally.measure {
            Measure::Rows => "the number of rows".to_owned(),
            Measure::Checked => "the number of checked rows".to_owned(),
            Measure::Selected => "the number of selected rows".to_owned(),
            Measure::Unchecked => "the number of unchecked rows".to_owned(),
            Measure::Sum(cell) => format!("the sum of {}", odd.tell_widget(cell)),
        };
        let (said, found) = (tally.text(odd).unwrap_or_default(), tally.read(odd).map_or(0, |(_, found)| found));
        let decimals = if found % ONE == 0 { 0 } else { 2 };
        Contrast::new(
            format!("keeps {} at {what} in {}", odd.tell_widget(tally.number), odd.tell_widget(tally.list)),
            format!("showed {} where that is {:.decimals$}", quoted(&odd.app.names()[said]), found as f64 / ONE as f64),
        )
    }

    /// An announced number may have been wrong when it was shown.
    fn witness(&self, odd: &Scene<'_>) -> Option<usize> {
        let mut announced = self.0.iter().filter(|(tally, _)| tally.is_announced);
        odd.past().next().filter(|_| announced.any(|(tally, agreed)| tally.holds(odd, agreed) == Some(false)))
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::failures;
    use super::ENTRY;

    #[test]
    fn a_count_that_parts_from_its_list_fails_once() {
        let run = "
            List [add] count=1 | a
            add > List [add] count=2 | a b
            add > List [add] count=3 | a b c
            add > List [add] count=4 | a b c d
            add > List [add] count=4 | a b c
            add > List [add] count=4 | a b";
        assert_eq!(
            failures(&ENTRY, run),
            [r#"4 counts: keeps count at the number of rows in list, but showed "4" where that is 3"#]
        );
    }
}
