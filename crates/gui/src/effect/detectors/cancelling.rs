//! Cancel returns to the screen beneath, and changes nothing there.

use tracelode_core::words::Meaning;

use super::{Contrast, Detector, Entry, Say, Scope};
use crate::effect::claim::{Claim, Expectation};
use crate::effect::fault::Symptom;
use crate::effect::scene::Scene;
use crate::effect::topic::Topic;
use crate::judge::Basis;

pub(super) const ENTRY: Entry =
    Entry { scope: Scope::Answered, expectations: &[&CANCELS], learn: |_, _| Box::new(Cancelling) };

/// Nothing that was entered or shown excuses it.
static CANCELS: Expectation =
    Expectation { name: "cancels", basis: Basis::Evident, symptom: Symptom::HarmsValue, excuses: |_| false };

struct Cancelling;

/// What differs since the screen was left, and no other step can have changed.
fn harmed(scene: &Scene<'_>) -> Option<Topic> {
    let is_own = |topic: Topic| !scene.app.noise.is_feed(topic.name()) && scene.is_undisturbed(topic, scene.at);
    scene.changes().into_iter().find(|&(topic, has_changed)| has_changed && is_own(topic)).map(|(topic, _)| topic)
}

impl Detector for Cancelling {
    fn check(&self, scene: &Scene<'_>, say: &mut Say<'_>) {
        if scene.label_means(Meaning::Cancel) && scene.returns() && scene.resumes() {
            say(CANCELS.claim(), harmed(scene).is_none());
        }
    }

    fn contrast(&self, _: Claim, _: &Scene<'_>, odd: &Scene<'_>) -> Contrast {
        let got = harmed(odd).map(|topic| match topic {
            Topic::Widget(name) => format!("{} in {}", odd.tell_change(name), odd.tell_widget(name)),
            _ => odd.tell_rows(topic.name()).unwrap_or("changed the order of the rows".into()),
        });
        Contrast::new("changes nothing", got.unwrap_or_default())
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::failures;
    use super::ENTRY;

    #[test]
    fn a_cancel_that_deletes_fails_and_a_confirmation_is_not_checked() {
        let run = |answer: &str| {
            let asked = "ask > Question [cancel] [ok]";
            let script = format!(
                "List [ask] | a b
                {asked}
                {answer} > List [ask] | a b
                {asked}
                {answer} > List [ask] | a b
                {asked}
                {answer} > List [ask] | b"
            );
            failures(&ENTRY, &script)
        };
        assert_eq!(run("cancel"), [r#"6 cancels: changes nothing, but removed "a""#]);
        assert_eq!(run("ok"), [""; 0]);
    }
}
