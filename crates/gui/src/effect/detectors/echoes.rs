//! What was typed shows up outside its field.

use tracelode_core::trace::Flags;

use super::{Contrast, Detector, Entry, Say, Scope};
use crate::effect::aspect::Aspect;
use crate::effect::claim::{Claim, Expectation};
use crate::effect::fault::Symptom;
use crate::effect::scene::Scene;
use crate::effect::timeline::Kind;
use crate::effect::view::{Item, View};
use crate::judge::Basis;

pub(super) const ENTRY: Entry =
    Entry { scope: Scope::Answered, expectations: &[&ECHOES], learn: |_, _| Box::new(Echoes) };

/// The topic is the field.
static ECHOES: Expectation = Expectation {
    name: "echoes",
    basis: Basis::Evident,
    symptom: Symptom::LostEntry,
    excuses: |aspect| aspect.precedes_outcome() && aspect != Aspect::Edit,
};

struct Echoes;

impl Detector for Echoes {
    fn check(&self, scene: &Scene<'_>, say: &mut Say<'_>) {
        let Scene { after, app, .. } = *scene;
        if matches!(scene.step.kind, Kind::Type | Kind::Launch) {
            return;
        }
        let is_text = |item: &&Item| !item.is_field() && !app.noise.is_fleeting(item);
        let may_be_out_of_sight = after.lists.iter().any(|list| app.habits.is_cut_off(after, list.selector));
        for field in scene.entries().into_iter().filter(|field| !field.flags.has(Flags::PASSWORD)) {
            let shows = |view: &View| view.everything().filter(is_text).any(|item| scene.carries(field, item));
            // A query is found inside words, and in any case.
            let query = app.names()[field.text].to_lowercase();
            let matches = |item: &Item| app.names()[item.text].to_lowercase().contains(&query);
            let is_lost = || !may_be_out_of_sight && !after.everything().filter(is_text).any(matches);
            if !scene.earlier.is_some_and(|(_, view)| shows(view)) && (shows(after) || is_lost()) {
                say(ECHOES.of(field.selector), shows(after));
            }
        }
    }

    fn contrast(&self, claim: Claim, _: &Scene<'_>, odd: &Scene<'_>) -> Contrast {
        let entry = odd.entries().into_iter().find(|entry| entry.selector == claim.topic);
        let changes = odd.lists().into_iter().find_map(|list| odd.tell_rows(list));
        let changes = changes.map(|changes| format!(", and {changes}")).unwrap_or_default();
        Contrast::new(
            format!("shows what was typed into {}", odd.tell_widget(claim.topic)),
            format!("did not show {}{changes}", odd.tell_text(entry)),
        )
        .asserting(entry.and_then(|entry| odd.assert_shown(entry.text)))
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::failures;
    use super::ENTRY;

    #[test]
    fn an_entry_that_is_lost_fails_and_a_query_inside_a_word_does_not() {
        let run = "
            Main {draft=} [add] | rye
            draft<tea > Main {draft=tea} [add] | rye
            add > Main {draft=} [add] | rye tea
            draft<bo > Main {draft=bo} [add] | rye tea
            add > Main {draft=} [add] | rye tea Books
            draft<jam > Main {draft=jam} [add] | rye tea Books
            add > Main {draft=} [add] | rye tea Books";
        assert_eq!(
            failures(&ENTRY, run),
            [
                "6 echoes: shows what was typed into draft, but did not show \"jam\"; {\"kind\":\"contains\",\"text\":\"jam\",\"widget\":null}"
            ]
        );
    }
}
