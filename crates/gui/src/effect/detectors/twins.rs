//! A list gets no second row for something that it has already.

use rustc_hash::FxHashMap;

use super::{Contrast, Detector, Entry, Say, Scope};
use crate::effect::claim::{Claim, Expectation};
use crate::effect::fault::Symptom;
use crate::effect::names::Name;
use crate::effect::rows::Fate;
use crate::effect::scene::Scene;
use crate::effect::view::Row;
use crate::judge::Basis;

pub(super) const ENTRY: Entry =
    Entry { scope: Scope::Place, expectations: &[&DISTINCT], learn: |_, _| Box::new(Twins) };

/// The topic is the list.
static DISTINCT: Expectation =
    Expectation { name: "distinct", basis: Basis::Evident, symptom: Symptom::Twins, excuses: |_| false };

struct Twins;

/// Of the rows that came since the list was last seen, one with the words of another. `None` if none came.
fn added_twin<'a>(scene: &Scene<'a>, list: Name) -> Option<Option<&'a Row>> {
    let list = scene.compare(list).filter(|list| !list.is_feed && !list.matching.fates.contains(&Fate::Removed))?;
    // Two lines for one product differ in their amounts.
    let words = |row: &Row| Vec::from_iter(row.texts().filter(|&text| scene.app.names().amount(text).is_none()));
    let added = list.matching.added.iter().map(|&at| &list.new[at]);
    let added = Vec::from_iter(added.filter(|row| !row.has_field() && !words(row).is_empty() && list.new.len() > 1));
    let mut times: FxHashMap<Vec<Name>, usize> = FxHashMap::default();
    list.new.iter().filter(|_| !added.is_empty()).for_each(|row| *times.entry(words(row)).or_default() += 1);
    let twin = added.iter().copied().find(|row| times[&words(row)] > 1);
    // The user may well enter the same thing again.
    let typed = || scene.detour().iter().map(|step| step.typed).chain(scene.entries().into_iter().map(|it| it.text));
    let is_typed = |text: Name| scene.app.habits.was_typed(text) || typed().any(|typed| text == typed);
    let is_entered = twin.is_some_and(|row| row.texts().any(is_typed));
    (!added.is_empty() && !is_entered).then_some(twin)
}

impl Detector for Twins {
    fn check(&self, scene: &Scene<'_>, say: &mut Say<'_>) {
        // On the list's own screen, the user can see what they add twice.
        for list in scene.after.lists.iter().map(|list| list.selector).filter(|_| !scene.is_inert && !scene.resumes()) {
            added_twin(scene, list).inspect(|twin| say(DISTINCT.of(list), twin.is_none()));
        }
    }

    fn contrast(&self, claim: Claim, _: &Scene<'_>, odd: &Scene<'_>) -> Contrast {
        let twin = added_twin(odd, claim.topic).flatten();
        Contrast::new(
            format!("shows no row of {} twice", odd.tell_widget(claim.topic)),
            format!("showed {} twice", twin.map_or("a row".into(), |row| odd.tell_row(row))),
        )
        .asserting(twin.and_then(|row| odd.assert_rows_like(row, false)))
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::failures;
    use super::ENTRY;

    #[test]
    fn a_second_line_for_one_product_fails_unless_it_was_typed() {
        let run = "
            Main {draft=} [open]
            open > Cart [up] | tea:1
            up > Main {draft=} [open]
            open > Cart [up] | tea:1 jam:1
            up > Main {draft=} [open]
            draft<jam > Main {draft=jam} [open]
            open > Cart [up] | tea:1 jam:1 jam:1
            up > Main {draft=} [open]
            open > Cart [up] | tea:1 jam:1 jam:1 tea:2";
        assert_eq!(
            failures(&ENTRY, run),
            [concat!(
                r#"8 distinct: shows no row of list twice, but showed "tea" twice; "#,
                r#"{"kind":"text","text":"tea","min":0,"max":1,"widget":null}"#
            )]
        );
    }
}
