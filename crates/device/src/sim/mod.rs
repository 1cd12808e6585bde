//! `sim:FILE`: an app that is described in a file, and runs in simulated time.

mod canvas;
mod dispatch;
mod geometry;
mod language;
mod machine;
mod paint;
mod render;
mod run;
mod step;
#[cfg(test)]
mod tests;
mod truth;
mod view;
mod world;

use std::mem::take;

use tracelode_core::text::suggestion;
use tracelode_core::trace::{Input, Layout};
use tracelode_core::{Error, Result};

use self::language::Program;
use self::machine::FaultSet;
use self::step::{Event, Outcome};
use self::world::World;
use super::{App, Device, Fault, LogLine, Observation, Options};

const LAUNCHER: &str = "com.android.launcher3";

struct Simulator {
    program: Program,
    name: String,
    faults: FaultSet,
    /// The seconds that an observation waits for a screen to load.
    settle: f64,
    present: Outcome,
    /// For each fault whose damage does not show yet, the app as it would be without it.
    twins: Vec<Option<Outcome>>,
    is_observed: bool,
    logs: Vec<LogLine>,
    crashes: Vec<String>,
}

/// `address` is `FILE`, or `FILE?faults=ID,ID` to have only those on.
pub(crate) fn open(address: &str, options: &Options) -> Result<Box<dyn Device>> {
    let (file, chosen) = address.rsplit_once("?faults=").map_or((address, None), |(file, ids)| (file, Some(ids)));
    if file.is_empty() {
        return Err(Error::Usage("sim: needs the file of an app, as in sim:FILE".into()));
    }
    let program = Program::load(file.as_ref())?;
    let known = || program.faults.iter().map(String::as_str);
    let mut faults = FaultSet::default();
    for id in chosen.map_or(known().collect::<Vec<_>>(), |ids| ids.split_terminator(',').collect()) {
        let unknown = || Error::Usage(format!("{file} has no fault `{id}`{}", suggestion(id, known())));
        faults = faults.with(known().position(|known| known == id).ok_or_else(unknown)?);
    }
    let (name, settle) = (options.app.as_ref().unwrap_or(&program.name).clone(), options.settle.as_secs_f64());
    let present = step::step(&program, &World::new(&program, 0), &Event::Wait, faults, settle)?;
    let (twins, logs, crashes) = Default::default();
    let mut simulator = Simulator { program, name, faults, settle, present, twins, is_observed: false, logs, crashes };
    simulator.restart(0)?;
    Ok(Box::new(simulator))
}

impl Simulator {
    fn restart(&mut self, seed: u64) -> Result<()> {
        self.present.world = World::new(&self.program, seed);
        self.twins = self.program.faults.iter().map(|_| None).collect();
        (self.logs, self.crashes) = Default::default();
        self.advance(Some(&Input::Launch), &Event::Launch)
    }

    fn step(&self, world: &World, event: &Event, faults: FaultSet) -> Result<Outcome> {
        step::step(&self.program, world, event, faults, self.settle)
    }

    fn advance(&mut self, input: Option<&Input>, event: &Event) -> Result<()> {
        let mut next = self.step(&self.present.world, event, self.faults)?;
        self.logs.append(&mut next.logs);
        for fault in 0..self.twins.len() {
            if self.shows(fault, input, event, &next)? {
                let message = self.program.faults[fault].clone();
                self.logs.push(LogLine { level: 'I', tag: Some("fault".into()), message });
            }
        }
        self.crashes.extend(next.crash.take());
        (self.present, self.is_observed) = (next, false);
        Ok(())
    }
}

fn fatal(error: impl ToString) -> Fault {
    Fault::Fatal(error.to_string())
}

impl Device for Simulator {
    fn app(&self) -> App {
        App {
            name: self.name.clone(),
            package: self.program.package.clone(),
            build: self.program.build.clone(),
            site: None,
        }
    }

    fn reset(&mut self, seed: u64) -> Result<(), Fault> {
        self.restart(seed).map_err(fatal)
    }

    fn observe(&mut self) -> Result<Observation, Fault> {
        // A step includes the first wait for its screen.
        if self.is_observed && self.present.world.state.stack.last().is_some_and(|top| top.loading > 0.0) {
            self.advance(None, &Event::Wait).map_err(fatal)?;
        }
        self.is_observed = true;
        let view = &self.present.view;
        Ok(Observation {
            package: if view.activity.is_some() { self.program.package.clone() } else { LAUNCHER.into() },
            activity: view.activity.clone().or_else(|| Some(format!("{LAUNCHER}.Launcher"))),
            layout: Layout::new(view.widgets.clone()).map_err(fatal)?,
            logs: take(&mut self.logs),
            crashes: take(&mut self.crashes),
            ..Observation::default()
        })
    }

    fn perform(&mut self, input: &Input) -> Result<(), Fault> {
        let event = self.present.view.event(input)?;
        self.advance(Some(input), &event).map_err(fatal)
    }

    fn screenshot(&mut self) -> Result<Option<Vec<u8>>, Fault> {
        paint::paint(&self.present.view).png().map(Some).map_err(fatal)
    }
}
