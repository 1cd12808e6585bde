//! Numbers that count or add up the rows of a list.

use rustc_hash::{FxHashMap, FxHashSet};
use tracelode_core::trace::Flags;

use super::app::App;
use super::names::{Amount, Name, ONE};
use super::scene::Scene;
use super::view::{Item, Row, View};

/// A number counts a list if they agree after this share of the steps that change either...
const MIN_AGREEMENT: f64 = 0.5;
/// ...and have agreed on this many different values.
const MIN_VALUES: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Measure {
    Rows,
    Checked,
    Unchecked,
    Selected,
    /// The sum of one cell's numbers.
    Sum(Name),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Tally {
    pub number: Name,
    pub list: Name,
    pub measure: Measure,
    /// Whether the number is on the row or control that opens the list, and not beside it.
    pub is_announced: bool,
}

impl Tally {
    /// What the number says, and what the list gives.
    pub fn read(self, scene: &Scene<'_>) -> Option<(Amount, Amount)> {
        self.compare(scene.app, self.text(scene)?, scene.after)
    }

    pub fn text(self, scene: &Scene<'_>) -> Option<Name> {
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
    pub fn holds(self, scene: &Scene<'_>, agreed: &FxHashSet<Amount>) -> Option<bool> {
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

/// The best measure for each number on the screens that these steps lead to, with the values on which they have agreed.
pub(super) fn learn(scenes: &[Scene<'_>]) -> Vec<(Tally, FxHashSet<Amount>)> {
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
    records.retain(|_, it| {
        agreement(it) >= MIN_AGREEMENT && it.values.values().filter(|&&tells| tells).count() >= MIN_VALUES
    });
    let mut fits: Vec<(Tally, Record)> = records.into_iter().collect();
    fits.sort_by(|a, b| {
        a.0.number.cmp(&b.0.number).then(agreement(&b.1).total_cmp(&agreement(&a.1))).then(a.0.cmp(&b.0))
    });
    fits.dedup_by_key(|(tally, _)| tally.number);
    fits.into_iter().map(|(tally, record)| (tally, record.values.into_keys().collect())).collect()
}
