//! Runs the statements of handlers.

use std::ops::ControlFlow::{self, Break, Continue};

use minijinja::Value;
use tracelode_core::Result;
use tracelode_core::trace::Id;

use super::language::{Arguments, Effect, Place, Record, Slot, Statement, Target};
use super::machine::{Bindings, Machine, Move};
use crate::LogLine;

pub(super) const MAX_CALLS: usize = 16;

impl Machine<'_> {
    /// Runs a handler, or what a fault puts in its place, between the faults' watchers.
    pub fn call(&mut self, name: &str, bindings: &mut Bindings) -> Result<()> {
        let Some((name, handler)) = self.program.handlers.get_key_value(name) else { return Ok(()) };
        self.calls.push(name.clone());
        handler.before.iter().try_for_each(|watcher| self.block(watcher, bindings).map(drop))?;
        let body = self.replacement(&handler.replacements, bindings)?.unwrap_or(&handler.body);
        let _ = self.block(body, bindings)?;
        handler.after.iter().try_for_each(|watcher| self.block(watcher, bindings).map(drop))?;
        self.calls.pop();
        Ok(())
    }

    fn block(&mut self, statements: &[Statement], bindings: &mut Bindings) -> Result<ControlFlow<()>> {
        let outer = bindings.len();
        let mut flow = Continue(());
        for statement in statements {
            if flow.is_break() || self.crash.is_some() {
                break;
            }
            self.spend(1, &statement.place)?;
            flow = self.control(statement, bindings)?;
        }
        bindings.truncate(outer);
        Ok(flow)
    }

    fn control(&mut self, Statement { place, effect }: &Statement, bindings: &mut Bindings) -> Result<ControlFlow<()>> {
        match effect {
            Effect::Stop => return Ok(Break(())),
            Effect::If(branches) => {
                for (condition, body) in branches {
                    if self.holds(condition.as_ref(), true, bindings)? {
                        return self.block(body, bindings);
                    }
                }
            }
            Effect::For(name, list, body) => {
                for item in self.list(list, bindings)?.iter() {
                    bindings.push((name.clone(), item.clone()));
                    let flow = self.block(body, bindings)?;
                    bindings.pop();
                    if flow.is_break() {
                        return Ok(flow);
                    }
                }
            }
            Effect::Do(_) if self.calls.len() >= MAX_CALLS => {
                return Err(place.error(format!("scripts call each other more than {MAX_CALLS} deep")));
            }
            Effect::Do(name) => self.call(name, bindings)?,
            Effect::Sound => {
                if let Some(handler) = self.calls.last().and_then(|name| self.program.handlers.get(name)) {
                    let _ = self.block(&handler.body, bindings)?;
                }
            }
            _ => self.apply(effect, place, bindings)?,
        }
        Ok(Continue(()))
    }

    fn apply(&mut self, effect: &Effect, place: &Place, bindings: &mut Bindings) -> Result<()> {
        match effect {
            Effect::Set(target, value) => {
                let value = self.value(value, bindings)?;
                self.assign(target, value, place, bindings)?;
            }
            Effect::Let(name, value) => bindings.push((name.clone(), self.value(value, bindings)?)),
            Effect::Add(collection, arguments) => {
                let blank = &self.program.collections[*collection].blank;
                let mut record = blank.clone();
                for (at, value) in self.arguments(arguments, bindings)? {
                    record.set(&blank.fields[at], value).map_err(|cause| place.error(cause))?;
                }
                bindings.push(("added".into(), self.world.add(record).map_err(|cause| place.error(cause))?));
            }
            Effect::Remove(records) => {
                records_in(&self.value(records, bindings)?, place)?.into_iter().for_each(|r| self.world.remove(r));
            }
            Effect::Open { screen, arguments, replaces } => {
                let (screen, replaces, given) = (*screen, *replaces, self.arguments(arguments, bindings)?);
                self.moves.push(Move::Open { screen, given, replaces, place: place.clone() });
            }
            Effect::Close(above) => self.moves.push(Move::Close(*above, place.clone())),
            Effect::Load(seconds) => {
                let seconds = f64::try_from(self.value(seconds, bindings)?).ok().filter(|seconds| *seconds >= 0.0);
                self.moves.push(Move::Load(seconds.ok_or_else(|| place.error("`load` takes a number of seconds"))?));
            }
            Effect::Toast(text) => {
                let lingers = self.world.chance(Id::of("toast")) < 0.5;
                self.world.toast = Some((self.text(text, bindings)?, self.world.step + u64::from(lingers)));
            }
            Effect::Log(text) => {
                let message = self.text(text, bindings)?;
                self.logs.push(LogLine { level: 'I', tag: Some("app".into()), message });
            }
            Effect::Crash(text) => self.crash = Some(self.text(text, bindings)? + &self.stack_trace()),
            Effect::Scroll(list) => {
                let first_row = bindings.iter().rfind(|(name, _)| &**name == "value").and_then(|(_, v)| v.as_usize());
                if let (Some(frame), Some(first_row)) = (self.world.state.stack.last_mut(), first_row) {
                    frame.windows.insert(list.clone(), first_row);
                }
            }
            Effect::If(_) | Effect::For(..) | Effect::Do(_) | Effect::Sound | Effect::Stop | Effect::Pass => {}
        }
        Ok(())
    }

    fn arguments(&mut self, arguments: &Arguments, bindings: &Bindings) -> Result<Vec<(usize, Value)>> {
        arguments.iter().map(|(at, value)| Ok((*at, self.value(value, bindings)?))).collect()
    }

    fn assign(&mut self, target: &Target, value: Value, place: &Place, bindings: &Bindings) -> Result<()> {
        let variable = match target {
            Target::Field(records, field) => {
                for record in records_in(&self.value(records, bindings)?, place)? {
                    self.world.update(record, field, value.clone()).map_err(|cause| place.error(cause))?;
                }
                return Ok(());
            }
            Target::Variable(Slot::Global(at)) => self.world.state.globals.get_mut(*at),
            Target::Variable(Slot::Hidden(at)) => self.world.hidden.get_mut(*at),
            Target::Variable(Slot::Local(at)) => {
                self.world.state.stack.last_mut().and_then(|top| top.vars.get_mut(*at))
            }
            Target::Variable(_) => None,
        };
        *variable.ok_or_else(|| place.error("the variable is not known here"))? = value;
        Ok(())
    }

    /// The running handlers, as Java would print them.
    fn stack_trace(&self) -> String {
        let frame = |name: &str| {
            let (owner, event) = name.split_once('.').unwrap_or_default();
            format!("\n\tat {}.{owner}.{}(Unknown Source)", self.program.package, event.replace('.', "_"))
        };
        self.calls.iter().rev().map(|name| frame(name)).collect()
    }
}

/// A record, or each of a list.
fn records_in<'v>(value: &'v Value, place: &Place) -> Result<Vec<&'v Record>> {
    let items = value.downcast_object_ref::<Vec<Value>>().map_or(std::slice::from_ref(value), Vec::as_slice);
    let not_one = |item: &Value| place.error(format!("expected a record, found {}", item.kind()));
    items.iter().map(|item| Record::of(item).ok_or_else(|| not_one(item))).collect()
}
