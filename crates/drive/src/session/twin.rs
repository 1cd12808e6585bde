//! A run on two builds at once. Step `n` of one recording is step `n` of the other.

use std::path::Path;
use std::thread;

use rustc_hash::FxHashMap;
use serde_json::{Value, json};
use tracelode_core::trace::{Digest, Id, Input, Pairing, Side};
use tracelode_core::{Error, Result};
use tracelode_device::Fault;
use tracelode_formats::crash::stack_id;
use tracelode_gui::twin::{Failure, Finding, Round, ScreenId, Step, Twins, are_apart, mirror};

use super::{Run, Sent, Session};

/// Builds that show different screens get this many events to meet again, as by a link that both screens have.
const MAX_STEPS_APART: usize = 2;

/// The base build's side of a run.
pub(super) struct Follower<'a> {
    run: Run<'a>,
    /// `None` if even the first screens were apart, so that being so says nothing.
    steps_apart: Option<usize>,
    /// Whether one build has taken an event that the other has not.
    is_out_of_step: bool,
    so_far: Steps,
}

/// The steps of both builds, as the comparison takes them.
#[derive(Default)]
struct Steps {
    twins: Twins,
    screens: FxHashMap<Id, ScreenId>,
    round: Round,
}

impl Steps {
    fn screen(&mut self, run: &Run<'_>) -> Option<ScreenId> {
        let (seen, in_app) = (run.observation(), run.is_in_app());
        let id = Digest::default().text(seen.package.as_str()).text(seen.activity.as_deref()).finish();
        let add = || self.twins.add_screen(seen.activity.as_deref(), in_app, &seen.layout);
        Some(*self.screens.entry(id.then(seen.layout.content_hash().0)).or_insert_with(add))
    }

    /// For a run that has just taken `input`.
    fn step(&mut self, before: Option<ScreenId>, input: &Input, run: &Run<'_>) -> Step {
        let failure = |stack: String| Failure {
            stack_id: stack_id(&stack).to_string(),
            description: stack.lines().next().unwrap_or_default().to_owned(),
        };
        Step {
            kind: input.kind().to_owned(),
            target: input.target(),
            text: input.text().map(str::to_owned),
            before,
            after: self.screen(run),
            failures: run.observation().failures().map(failure).collect(),
            requests: run.outcome().requests.clone(),
        }
    }
}

/// Devices without a clock take less time for a step than a thread takes to start.
fn both<A, B: Send>(is_instant: bool, head: impl FnOnce() -> A, base: impl FnOnce() -> B + Send) -> (A, B) {
    if is_instant {
        return (head(), base());
    }
    thread::scope(|scope| {
        let base = scope.spawn(base);
        (head(), base.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

impl Session {
    /// Makes `base` the build that this one is compared with. Both get the name of one app, and names of their own.
    pub fn pair_with(&mut self, mut base: Session) -> Result<()> {
        let head_name = self.app.build.get_or_insert_with(|| Side::Head.into_str().into()).clone();
        if base.source.build.is_none() {
            base.app.build = base.app.build.filter(|name| *name != head_name).or(Some(Side::Base.into_str().into()));
        }
        if base.app.build.as_ref() == Some(&head_name) {
            return Err(Error::Usage(format!("both builds are called {head_name}; give another --against-build")));
        }
        base.app.name.clone_from(&self.app.name);
        self.base = Some(Box::new(base));
        Ok(())
    }

    /// The build that it was paired with, for [`Session::start_beside`].
    pub(crate) fn take_base(&mut self) -> Option<Session> {
        self.base.take().map(|base| *base)
    }

    /// An id for the runs that begin with this seed.
    pub(crate) fn pair_id(&self, base: &Session, seed: u64) -> Id {
        let mut id = Digest::default();
        for session in [self, base] {
            id.text(session.app.name.as_str()).text(session.app.build.as_deref()).text(session.source.url.as_str());
        }
        let time = if self.source.is_repeatable { 0 } else { crate::now() };
        id.number(seed).number(time.cast_unsigned()).finish()
    }

    /// As [`Session::start`], but `base` is reset too, and gets every input that the run is sent. Its recording lies
    /// beside `file`. With a `pair`, which is an id and a round, the headers name each other.
    pub(crate) fn start_beside<'a>(
        &'a mut self,
        base: &'a mut Session,
        seed: u64,
        file: Option<&Path>,
        more: &Value,
        pair: Option<(Id, i32)>,
    ) -> Result<Result<Run<'a>, String>> {
        let [head_header, base_header] = [Side::Head, Side::Base].map(|side| {
            let mut header = more.clone();
            pair.into_iter()
                .for_each(|(id, round)| header["pair"] = json!(Pairing { id: id.to_string(), side, round }));
            header
        });
        let base_file = file.map(|file| file.with_extension("base.jsonl"));
        let (head, base) = both(
            self.source.is_repeatable,
            || self.start(seed, file, &head_header),
            || base.start(seed, base_file.as_deref(), &base_header),
        );
        Ok(match (head?, base?) {
            (Ok(mut head), Ok(run)) => {
                let steps_apart = (!are_apart(&head.observation().layout, &run.observation().layout)).then_some(0);
                head.follower =
                    Some(Box::new(Follower { run, steps_apart, is_out_of_step: false, so_far: Steps::default() }));
                Ok(head)
            }
            (Err(cause), _) => Err(cause),
            (_, Err(cause)) => Err(in_base(&cause)),
        })
    }
}

fn in_base(cause: &str) -> String {
    format!("in the base build: {cause}")
}

impl<'a> Follower<'a> {
    /// An input that the base has no widget for goes to neither build, which keeps them in step.
    pub fn send(&mut self, head: &mut Run<'a>, input: &Input) -> Result<Sent> {
        let mirrored = mirror(input, &head.observation().layout, &self.run.observation().layout);
        let Some(mirrored) = mirrored.filter(|_| !self.is_out_of_step) else {
            let fault = Fault::Undelivered("the base build has no such control here".into());
            return Ok(Sent::Refused { fault, has_screen_changed: false });
        };
        let before = [self.so_far.screen(head), self.so_far.screen(&self.run)];
        let (in_head, followed) = both(head.is_repeatable(), || head.send(input), || self.run.send(&mirrored));
        let is_done = |sent: &Sent| matches!(sent, Sent::Done { .. });
        Ok(match (in_head?, followed?) {
            (lost @ Sent::Lost { .. }, _) => lost,
            (sent, Sent::Lost { cause, .. }) => Sent::Lost { cause: in_base(&cause), was_delivered: is_done(&sent) },
            (sent, followed) => {
                self.is_out_of_step = is_done(&sent) != is_done(&followed);
                if is_done(&sent) && is_done(&followed) {
                    let steps =
                        (self.so_far.step(before[0], input, head), self.so_far.step(before[1], &mirrored, &self.run));
                    self.so_far.round.head.push(steps.0);
                    self.so_far.round.base.push(steps.1);
                }
                let is_apart = are_apart(&head.observation().layout, &self.run.observation().layout);
                self.steps_apart = self.steps_apart.map(|steps| if is_apart { steps + 1 } else { 0 });
                sent
            }
        })
    }

    pub fn run(&mut self) -> &mut Run<'a> {
        &mut self.run
    }

    pub fn findings(&self) -> Vec<Finding> {
        self.so_far.twins.findings(&[vec![self.so_far.round.clone()]])
    }

    pub fn needs_reset(&self) -> bool {
        self.is_out_of_step || self.steps_apart > Some(MAX_STEPS_APART)
    }
}
