//! Every result of a search has the query.

use super::{Contrast, Detector, Entry, Say, Scope};
use crate::effect::aspect::Aspect;
use crate::effect::claim::{Claim, Expectation};
use crate::effect::fault::Symptom;
use crate::effect::scene::Scene;
use crate::effect::view::{Item, Row};
use crate::judge::Basis;

pub(super) const ENTRY: Entry =
    Entry { scope: Scope::Place, expectations: &[&MATCHES], learn: |_, _| Box::new(Search) };

/// The topic is the list, and it is compared with the field.
static MATCHES: Expectation = Expectation {
    name: "matches",
    basis: Basis::Firm,
    symptom: Symptom::WrongResults,
    excuses: |aspect| matches!(aspect, Aspect::OutcomeMode | Aspect::OutcomeWidget | Aspect::Setting),
};

struct Search;

impl Detector for Search {
    fn check(&self, scene: &Scene<'_>, say: &mut Say<'_>) {
        let Scene { after, app, step, .. } = *scene;
        let is_query =
            |item: &&Item| item.is_field() && app.modes.has(after.place, item.selector) && app.habits.is_data(item);
        let Some(field) = after.item(step.selector).filter(is_query).filter(|_| !scene.is_inert) else { return };
        let query = app.names()[field.text].to_lowercase();
        let matches = |row: &Row| row.texts().any(|text| app.names()[text].to_lowercase().contains(&query));
        for list in after.lists.iter().filter(|list| !list.rows.is_empty()) {
            say(MATCHES.of(list.selector).with(field.selector), list.rows.iter().all(matches));
        }
    }

    fn contrast(&self, claim: Claim, _: &Scene<'_>, odd: &Scene<'_>) -> Contrast {
        let [list, field] = [claim.topic, claim.other].map(|widget| odd.tell_widget(widget));
        Contrast::new(
            format!("shows only rows of {list} that have the text of {field}"),
            format!("showed one without {}", odd.tell_state(odd.after.item(claim.other))),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::failures;
    use super::ENTRY;

    #[test]
    fn a_result_without_the_query_fails() {
        let run = "
            List {query=} | Tea Team Jam
            query<te > List {query=te} | Tea Team
            query<j > List {query=j} | Jam
            query<am > List {query=am} | Team Jam
            query<ja > List {query=ja} | Tea Team Jam";
        assert_eq!(
            failures(&ENTRY, run),
            [r#"4 matches: shows only rows of list that have the text of query, but showed one without "ja""#]
        );
    }
}
