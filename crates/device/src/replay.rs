//! `replay:APP`: an app as it was recorded. It shows only what a recording showed.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use tracelode_core::trace::{Id, Input};

use super::{App, Device, Fault, Observation};

/// The recordings of an app. Screens are given by their place in `screens`.
pub struct Recorded {
    pub app: App,
    pub screens: Vec<Observation>,
    /// Where each run started. It is not empty.
    pub starts: Vec<usize>,
    /// The steps from each screen.
    pub steps: FxHashMap<usize, Vec<RecordedStep>>,
}

pub struct RecordedStep {
    pub input: Input,
    pub to: usize,
    /// What that screen had turned into by the next step, if it changed on its own.
    pub later: Option<usize>,
    pub crashes: Vec<String>,
}

pub struct Replay {
    recorded: Arc<Recorded>,
    chance: Id,
    at: usize,
    later: Option<usize>,
    is_observed: bool,
    crashes: Vec<String>,
}

impl Replay {
    pub fn new(recorded: Arc<Recorded>) -> Self {
        Replay { recorded, chance: Id::default(), at: 0, later: None, is_observed: false, crashes: Vec::new() }
    }

    fn draw<'a, T>(&mut self, choices: &'a [T]) -> Option<&'a T> {
        self.chance = self.chance.then(0);
        choices.get(self.chance.0.checked_rem(choices.len() as u64)? as usize)
    }
}

impl Device for Replay {
    fn app(&self) -> App {
        self.recorded.app.clone()
    }

    fn reset(&mut self, seed: u64) -> Result<(), Fault> {
        let recorded = Arc::clone(&self.recorded);
        *self = Replay { chance: Id(seed), ..Replay::new(Arc::clone(&recorded)) };
        self.at = *self.draw(&recorded.starts).ok_or_else(|| Fault::Fatal("no recorded run reached the app".into()))?;
        Ok(())
    }

    fn observe(&mut self) -> Result<Observation, Fault> {
        if std::mem::replace(&mut self.is_observed, true) {
            self.at = self.later.take().unwrap_or(self.at);
        }
        Ok(Observation { crashes: std::mem::take(&mut self.crashes), ..self.recorded.screens[self.at].clone() })
    }

    fn perform(&mut self, input: &Input) -> Result<(), Fault> {
        let recorded = Arc::clone(&self.recorded);
        let layout = &recorded.screens[self.at].layout;
        // A recorder may have aimed at the caption of the button that is tapped now.
        let reached = |input: &Input| {
            let idx = input.target()?;
            Some(if idx < layout.widgets().len() { layout.screen().receiver(idx, input.kind()) } else { idx })
        };
        let is_alike = |step: &&RecordedStep| {
            (step.input.kind(), step.input.text(), step.input.detail()) == (input.kind(), input.text(), input.detail())
                && (reached(&step.input), step.input.point()) == (reached(input), input.point())
        };
        let alike: Vec<&RecordedStep> = recorded.steps.get(&self.at).into_iter().flatten().filter(is_alike).collect();
        let unknown = || Fault::Unrecorded(format!("no recording has this {} on this screen", input.kind()));
        let step = self.draw(&alike).ok_or_else(unknown)?;
        (self.at, self.later, self.is_observed, self.crashes) = (step.to, step.later, false, step.crashes.clone());
        Ok(())
    }

    fn screenshot(&mut self) -> Result<Option<Vec<u8>>, Fault> {
        Ok(None)
    }

    fn known_text(&mut self, field: usize) -> Option<String> {
        let recorded = Arc::clone(&self.recorded);
        let inputs = recorded.steps.get(&self.at)?.iter().map(|step| &step.input);
        let texts: Vec<&str> = inputs.filter(|input| input.target() == Some(field)).filter_map(Input::text).collect();
        self.draw(&texts).map(|&text| text.to_owned())
    }
}

#[cfg(test)]
mod tests {
    use tracelode_core::trace::Layout;

    use super::*;

    /// Screens are named by their number, and have a button with a caption and a field.
    fn replay(steps: &[(Input, usize, Option<usize>)]) -> Replay {
        let layout = Layout::sketch("Frame\n Button +click\n  Text\n Edit +edit");
        let screen =
            |nth: usize| Observation { package: nth.to_string(), layout: layout.clone(), ..Default::default() };
        let steps = steps.iter().cloned().map(|(input, to, later)| RecordedStep { input, to, later, crashes: vec![] });
        Replay::new(Arc::new(Recorded {
            app: App { name: "app".into(), package: "0".into(), build: None, site: None },
            screens: (0..3).map(screen).collect(),
            starts: vec![0],
            steps: FxHashMap::from_iter([(0, steps.collect())]),
        }))
    }

    #[test]
    fn outcomes_are_drawn_by_their_frequency_with_the_seed() {
        let mut replay = replay(&[1, 1, 1, 2].map(|to| (Input::Touch(2), to, None)));
        let mut outcome = |seed| {
            replay.reset(seed).and_then(|()| replay.perform(&Input::Touch(1))).unwrap();
            replay.observe().unwrap().package
        };
        let [first, again] = [(); 2].map(|()| (0..1000).map(&mut outcome).collect::<Vec<_>>());
        assert!(first == again && (200..300).contains(&first.iter().filter(|screen| *screen == "2").count()));
    }

    #[test]
    fn another_event_or_another_text_is_unrecorded() {
        let mut replay = replay(&[(Input::SetText(3, "milk".into()), 1, Some(2))]);
        for input in [Input::Touch(1), Input::Touch(99), Input::Launch, Input::SetText(3, "eggs".into())] {
            assert!(matches!(replay.perform(&input), Err(Fault::Unrecorded(_))), "{input:?}");
        }
        let text = replay.known_text(3).unwrap();
        replay.perform(&Input::SetText(3, text)).unwrap();
        assert_eq!([(); 3].map(|()| replay.observe().unwrap().package), ["1", "2", "2"]);
    }
}
