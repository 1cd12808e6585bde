//! A running time, such as a stopwatch or a player's position, runs on or starts again as it usually does.

use std::collections::BTreeMap;

use tracelode_core::trace::quoted;

use super::{Contrast, Detector, Entry, Say, Scope};
use crate::effect::aspect::Aspect;
use crate::effect::claim::{Claim, Expectation};
use crate::effect::fault::Symptom;
use crate::effect::names::{Name, seconds};
use crate::effect::scene::Scene;
use crate::judge::Basis;

pub(super) const ENTRY: Entry = Entry {
    scope: Scope::Answered,
    expectations: &[&RUNS_ON, &REWINDS],
    learn: |scenes, _| Box::new(Timers::learn(scenes)),
};

/// The time does not go back.
static RUNS_ON: Expectation = Expectation {
    name: "runs_on",
    basis: Basis::Evident,
    symptom: Symptom::HarmsValue,
    excuses: |aspect| matches!(aspect, Aspect::Control | Aspect::Answer),
};

/// It does.
static REWINDS: Expectation =
    Expectation { name: "rewinds", basis: Basis::Evident, symptom: Symptom::WrongValue, excuses: RUNS_ON.excuses };

/// For each widget, the latest time that it has gone back to. Up to that, a new start cannot be seen.
struct Timers(BTreeMap<Name, u32>);

/// The widgets that show a time, each with its texts and times before and after a step that stays.
/// A masked one is left out, as a clock goes round by itself.
fn times<'a>(scene: &'a Scene<'_>) -> impl Iterator<Item = (Name, [Name; 2], [u32; 2])> + 'a {
    let names = scene.app.names();
    let texts = scene.after.items.iter().filter(|item| scene.stays() && !item.is_field() && item.notice.is_none());
    texts.map(|item| item.selector).filter_map(move |widget| {
        let (old, new) = scene.before.reading(widget).zip(scene.after.reading(widget))?;
        Some((widget, [old, new], [seconds(&names[old])?, seconds(&names[new])?]))
    })
}

impl Timers {
    fn learn(scenes: &[Scene<'_>]) -> Self {
        let mut starts = BTreeMap::new();
        for (widget, _, [old, new]) in scenes.iter().flat_map(times) {
            let start = starts.entry(widget).or_default();
            *start = if new < old { new.max(*start) } else { *start };
        }
        Timers(starts)
    }
}

impl Detector for Timers {
    fn check(&self, scene: &Scene<'_>, say: &mut Say<'_>) {
        for (widget, _, [old, new]) in times(scene).filter(|(widget, _, [old, _])| *old > self.0[widget]) {
            say(RUNS_ON.of(widget), new >= old);
            say(REWINDS.of(widget), new < old);
        }
    }

    fn contrast(&self, claim: Claim, _: &Scene<'_>, odd: &Scene<'_>) -> Contrast {
        let (names, widget) = (odd.app.names(), odd.tell_widget(claim.topic));
        let [old, new] = times(odd).find(|it| it.0 == claim.topic).map(|it| it.1).unwrap_or_default();
        let expected =
            if claim.expectation == &RUNS_ON { format!("lets {widget} run on") } else { format!("sets {widget} back") };
        Contrast::new(expected, format!("took it from {} to {}", quoted(&names[old]), quoted(&names[new])))
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::failures;
    use super::ENTRY;

    #[test]
    fn a_stopwatch_that_starts_again_from_zero_fails() {
        let run = "
            Watch [start] time=00:05
            start > Watch [start] time=00:07
            start > Watch [start] time=01:02
            start > Watch [start] time=00:00";
        assert_eq!(failures(&ENTRY, run), [r#"3 runs_on: lets time run on, but took it from "01:02" to "00:00""#]);
    }

    #[test]
    fn a_song_that_starts_where_the_last_one_was_fails_unless_that_had_hardly_begun() {
        let run = "
            Player [next] time=00:40
            next > Player [next] time=00:02
            next > Player [next] time=00:03
            Player [next] time=00:50
            next > Player [next] time=00:03
            Player [next] time=00:30
            next > Player [next] time=00:32";
        assert_eq!(failures(&ENTRY, run), [r#"4 rewinds: sets time back, but took it from "00:30" to "00:32""#]);
    }
}
