//! What was changed is still so after a restart.

use tracelode_core::trace::Flags;

use super::{Contrast, Detector, Entry, Say, Scope};
use crate::effect::aspect::Aspect;
use crate::effect::claim::{Claim, Expectation};
use crate::effect::fault::Symptom;
use crate::effect::names::Name;
use crate::effect::scene::Scene;
use crate::effect::topic::Topic;
use crate::effect::view::Item;
use crate::judge::Basis;

pub(super) const ENTRY: Entry =
    Entry { scope: Scope::Place, expectations: &[&SURVIVES], learn: |_, _| Box::new(Restart) };

/// The topic is a list or a switch.
static SURVIVES: Expectation = Expectation {
    name: "survives",
    basis: Basis::Evident,
    symptom: Symptom::LostAtRestart,
    excuses: |aspect| aspect == Aspect::OutcomeMode,
};

struct Restart;

impl Detector for Restart {
    fn check(&self, scene: &Scene<'_>, say: &mut Say<'_>) {
        if scene.is_inert || !scene.spans_restart() {
            return;
        }
        let is_switch = |item: &&Item| item.flags.has(Flags::CHECKABLE);
        let switches: Vec<Name> = scene.after.items.iter().filter(is_switch).map(|item| item.selector).collect();
        // Further in, a list may be that of another record.
        let is_at_start = scene.app.route[scene.at].beneath.is_none();
        let is_sure = |topic: Topic| match topic {
            Topic::Widget(name) => switches.contains(&name),
            _ => is_at_start && scene.compare(topic.name()).is_some_and(|list| !list.is_feed && !list.is_cut_off),
        };
        for (topic, has_changed) in scene.changes() {
            if !scene.is_undisturbed(topic, scene.at + 1) || !is_sure(topic) {
                continue;
            }
            let name = topic.name();
            let is_written = match topic {
                Topic::Widget(_) => scene.was_written(topic),
                _ => scene.was_written(Topic::Rows(name)) || scene.was_written(Topic::Cells(name)),
            };
            if is_written && (has_changed || !switches.contains(&name)) {
                say(SURVIVES.of(name), !has_changed);
            } else if is_written {
                // A switch that is never saved would outvote itself, so those beside it vouch for what it should do.
                switches.iter().for_each(|&switch| say(SURVIVES.of(switch), true));
            }
        }
    }

    fn contrast(&self, claim: Claim, _: &Scene<'_>, odd: &Scene<'_>) -> Contrast {
        let list = odd.compare(claim.topic).map(|_| odd.tell_rows(claim.topic).unwrap_or("changed the order".into()));
        Contrast::new(
            format!("shows {} as it was before a restart", odd.tell_widget(claim.topic)),
            list.unwrap_or_else(|| odd.tell_change(claim.topic)),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::failures;
    use super::ENTRY;

    #[test]
    fn a_switch_that_a_restart_turns_back_fails() {
        let run = "
            Main [open]
            open > Settings [up] -wifi -sound
            wifi > Settings [up] +wifi -sound
            up > Main [open]
            launch > Main [open]
            open > Settings [up] +wifi -sound
            sound > Settings [up] +wifi +sound
            up > Main [open]
            launch > Main [open]
            open > Settings [up] +wifi +sound
            sound > Settings [up] +wifi -sound
            up > Main [open]
            launch > Main [open]
            open > Settings [up] +wifi +sound";
        assert_eq!(
            failures(&ENTRY, run),
            ["13 survives: shows sound as it was before a restart, but changed it from off to on"]
        );
    }
}
