//! One step of an app: an event, the changes to the back stack, and the time that passes.

use std::sync::Arc;

use minijinja::Value;
use tracelode_core::Result;
use tracelode_core::trace::Id;

use super::language::Program;
use super::machine::{Bindings, FaultSet, Machine, Move};
use super::run::MAX_CALLS;
use super::view::View;
use super::world::{Frame, World};
use crate::LogLine;

/// Beyond this, the oldest screens above the first are forgotten.
const MAX_STACK: usize = 100;

/// An input as the app gets it.
pub(super) enum Event {
    Launch,
    /// For a handler of the top screen, such as `tap.save`. `focus` is the field that it was typed into.
    Handled {
        handler: String,
        bindings: Bindings,
        focus: Option<Arc<str>>,
    },
    /// An input that nothing handles.
    Ignored,
    /// No input: only a screen that loads moves on.
    Wait,
}

/// An app after a step.
pub(super) struct Outcome {
    pub world: World,
    pub view: View,
    pub logs: Vec<LogLine>,
    pub crash: Option<String>,
    pub struck: FaultSet,
}

/// `settle` is how many seconds the observer waits for a screen to load.
pub(super) fn step(program: &Program, world: &World, event: &Event, faults: FaultSet, settle: f64) -> Result<Outcome> {
    let mut machine = Machine::new(program, world.clone(), faults);
    if !matches!(event, Event::Wait) {
        machine.deliver(event)?;
    }
    for frame in &mut machine.world.state.stack {
        frame.loading = (frame.loading - settle).max(0.0);
    }
    let view = machine.view()?;
    let Machine { world, logs, crash, struck, .. } = machine;
    Ok(Outcome { world, view, logs, crash, struck })
}

impl Machine<'_> {
    fn deliver(&mut self, event: &Event) -> Result<()> {
        let world = &mut self.world;
        world.step += 1;
        let seconds = 1 + (world.chance(Id::of("pause")) * 4.0) as u64;
        world.now += seconds;
        world.toast.take_if(|(_, last_step)| *last_step < world.step);
        world.state.stack.iter_mut().for_each(|frame| frame.loading -= seconds as f64);
        let is_dropped = world.chance(Id::of("drop")) < self.program.drop_rate;
        match event {
            Event::Launch => {
                self.world.kill(self.program);
                self.call("app.launch", &mut Vec::new())?;
                // The first screen goes under any that the script opened.
                let moves = std::mem::take(&mut self.moves);
                self.open(self.program.start, Vec::new(), 0)?;
                self.navigate(moves, 0)?;
            }
            Event::Handled { handler, bindings, focus } if !is_dropped => {
                if let (Some(top), Some(_)) = (self.world.state.stack.last_mut(), focus) {
                    top.focus.clone_from(focus);
                }
                self.tell_top(handler, bindings.clone(), 0)?;
            }
            _ => {}
        }
        if !self.world.state.stack.is_empty() {
            self.fire("app.tick", Vec::new(), 0)?;
        }
        if self.crash.is_some() {
            self.world.kill(self.program);
        }
        Ok(())
    }

    fn tell_top(&mut self, handler: &str, bindings: Bindings, depth: usize) -> Result<()> {
        let Some(top) = self.world.state.stack.last() else { return Ok(()) };
        self.fire(&format!("{}.{handler}", self.program.screens[top.screen].name), bindings, depth)
    }

    fn fire(&mut self, handler: &str, mut bindings: Bindings, depth: usize) -> Result<()> {
        self.call(handler, &mut bindings)?;
        let moves = std::mem::take(&mut self.moves);
        self.navigate(moves, depth)
    }

    fn navigate(&mut self, moves: Vec<Move>, depth: usize) -> Result<()> {
        let mut is_uncovered = false;
        for next in moves {
            let stack = &mut self.world.state.stack;
            match next {
                Move::Open { place, .. } | Move::Close(_, place) if depth >= MAX_CALLS => {
                    return Err(place.error(format!("screens open and close each other more than {MAX_CALLS} deep")));
                }
                Move::Open { screen, given, replaces, .. } => {
                    stack.pop_if(|_| replaces);
                    self.open(screen, given, depth + 1)?;
                    is_uncovered = false;
                }
                Move::Close(above, _) => {
                    let kept = |screen| stack.iter().rposition(|frame| frame.screen == screen).map_or(1, |at| at + 1);
                    stack.truncate(above.map_or(stack.len().saturating_sub(1), kept));
                    is_uncovered = true;
                }
                Move::Load(seconds) => stack.last_mut().into_iter().for_each(|top| top.loading = seconds),
            }
        }
        if is_uncovered { self.tell_top("resume", Vec::new(), depth + 1) } else { Ok(()) }
    }

    fn open(&mut self, screen: usize, given: Vec<(usize, Value)>, depth: usize) -> Result<()> {
        let mut vars = self.program.screens[screen].vars.clone();
        given.into_iter().for_each(|(at, value)| vars[at] = value);
        let stack = &mut self.world.state.stack;
        if stack.len() == MAX_STACK {
            stack.remove(1);
        }
        stack.push(Frame { screen, vars, ..Frame::default() });
        self.tell_top("enter", Vec::new(), depth)
    }
}
