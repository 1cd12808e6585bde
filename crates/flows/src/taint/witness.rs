//! Follows the data of static flows through the instructions that one thread ran, to see which of them happened.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use tracelode_core::trace::{Entry, Execution, Instruction, Member, MethodName, VALUE};

/// A call in the app: the method that it is in, its line, and the name and descriptor of what it calls.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Spot {
    pub within: String,
    pub line: Option<i32>,
    pub callee: String,
}

/// A static flow.
#[derive(Clone, Debug, Default)]
pub struct Claim {
    pub source: Spot,
    pub sink: Spot,
    /// The names and descriptors of the platform's methods on its path. Its data passes no other unrecorded call.
    pub through: Vec<String>,
}

/// An instruction of a recording.
pub struct Site {
    pub within: String,
    pub line: Option<i32>,
    pub instruction: Instruction,
}

/// The claims whose data something has.
type Labels = BTreeSet<usize>;

#[derive(Clone, Default)]
struct Held {
    labels: Labels,
    object: u64,
}

struct OpenCall<'a> {
    site: &'a Site,
    callee: &'a MethodName,
    receiver: Option<Held>,
    arguments: Vec<Held>,
    /// `Some` once recorded code has run for it.
    returned: Option<Held>,
}

#[derive(Default)]
struct Frame<'a> {
    variables: FxHashMap<&'a str, Held>,
    /// For the parameters still to come, the last first.
    passed: Vec<Held>,
    is_called: bool,
    call: Option<OpenCall<'a>>,
}

pub struct Witness<'a> {
    claims: &'a [Claim],
    frames: Vec<Frame<'a>>,
    /// By object, field and index. Only what is tainted is kept.
    cells: FxHashMap<(u64, &'a str, u32), Labels>,
    /// What an unrecorded method put into an object.
    contents: FxHashMap<u64, Labels>,
    thrown: Labels,
    pub confirmed: Labels,
}

fn signature(method: &MethodName) -> String {
    format!("{}{}", method.method, method.descriptor)
}

impl Spot {
    fn is_at(&self, site: &Site, callee: &MethodName) -> bool {
        self.within == site.within
            && self.line.zip(site.line).is_none_or(|(own, line)| own == line)
            && self.callee == signature(callee)
    }
}

impl<'a> Witness<'a> {
    pub fn new(claims: &'a [Claim]) -> Self {
        let (cells, contents, thrown, confirmed) = Default::default();
        Witness { claims, frames: Vec::new(), cells, contents, thrown, confirmed }
    }

    fn claims(&self, is_meant: impl Fn(&Claim) -> bool) -> Labels {
        (0..self.claims.len()).filter(|idx| is_meant(&self.claims[*idx])).collect()
    }

    fn get(&self, variable: &str) -> Held {
        self.frames.last().and_then(|frame| frame.variables.get(variable)).cloned().unwrap_or_default()
    }

    fn set(&mut self, variable: &'a str, labels: Labels, object: u64) {
        self.frames.last_mut().map(|frame| frame.variables.insert(variable, Held { labels, object }));
    }

    /// With what its object holds.
    fn deep(&self, held: &Held) -> Labels {
        held.labels.iter().chain(self.contents.get(&held.object).into_iter().flatten()).copied().collect()
    }

    fn cell(&self, holder: Option<&String>, member: &'a Member, event: Execution) -> (u64, &'a str, u32) {
        let object = holder.map_or(VALUE, |holder| self.get(holder).object);
        if let Member::Field(name) = member { (object, name, 0) } else { (object, "[]", event.element) }
    }

    pub fn step(&mut self, site: &'a Site, event: Execution) {
        match &site.instruction {
            Instruction::Start(entry) => {
                let call = self.frames.last().and_then(|frame| frame.call.as_ref()).filter(|_| *entry == Entry::Direct);
                let passed =
                    call.into_iter().flat_map(|call| call.receiver.iter().chain(&call.arguments)).rev().cloned();
                self.frames.push(Frame { passed: passed.collect(), is_called: call.is_some(), ..Frame::default() });
            }
            Instruction::Param(name) => {
                let (is_first, passed) =
                    self.frames.last_mut().map(|it| (it.variables.is_empty(), it.passed.pop())).unwrap_or_default();
                // A callback is its own source.
                let own = self.claims(|it| {
                    !is_first && it.source.within == site.within && site.within.ends_with(&it.source.callee)
                });
                self.set(name, &passed.unwrap_or_default().labels | &own, event.object);
            }
            Instruction::Literal(to) | Instruction::New(to) => self.set(to, Labels::new(), event.object),
            Instruction::Copy { to, from } => {
                let Held { labels, object } = self.get(from);
                self.set(to, labels, object);
            }
            Instruction::Op { to, from } => {
                self.set(to, from.iter().flat_map(|it| self.get(it).labels).collect(), VALUE)
            }
            Instruction::Load { to, holder, member } => {
                let mut labels =
                    self.cells.get(&self.cell(holder.as_ref(), member, event)).cloned().unwrap_or_default();
                labels.extend(holder.iter().flat_map(|holder| self.get(holder).labels));
                self.set(to, labels, event.object);
            }
            Instruction::Store { holder, member, from } => {
                let (cell, labels) = (self.cell(holder.as_ref(), member, event), self.get(from).labels);
                if matches!(member, Member::Element(_)) && !labels.is_empty() {
                    self.contents.entry(cell.0).or_default().extend(&labels);
                }
                _ = if labels.is_empty() { self.cells.remove(&cell) } else { self.cells.insert(cell, labels) };
            }
            Instruction::Call { callee, receiver, arguments } => {
                let (receiver, arguments) =
                    (receiver.as_ref().map(|it| self.get(it)), arguments.iter().map(|it| self.get(it)));
                let call = OpenCall { site, callee, receiver, arguments: arguments.collect(), returned: None };
                let arriving: Labels =
                    call.receiver.iter().chain(&call.arguments).flat_map(|held| self.deep(held)).collect();
                self.confirmed
                    .extend(arriving.into_iter().filter(|claim| self.claims[*claim].sink.is_at(site, callee)));
                self.frames.last_mut().map(|frame| frame.call.insert(call));
            }
            Instruction::Result(to) => {
                let call = self.frames.last_mut().and_then(|frame| frame.call.take());
                let labels = call.map(|call| self.close(call)).unwrap_or_default();
                to.iter().for_each(|to| self.set(to, labels.clone(), event.object));
            }
            Instruction::Return(value) => {
                let held = value.as_ref().map(|value| self.get(value)).unwrap_or_default();
                let is_called = self.frames.pop().is_some_and(|frame| frame.is_called);
                let call = self.frames.last_mut().and_then(|frame| frame.call.as_mut()).filter(|_| is_called);
                call.map(|call| call.returned.insert(held));
            }
            Instruction::Throw(exception) => self.thrown = self.deep(&self.get(exception)),
            Instruction::Unwind => drop(self.frames.pop()),
            Instruction::Catch(to) => {
                self.frames.last_mut().map(|frame| frame.call.take());
                let labels = std::mem::take(&mut self.thrown);
                self.set(to, labels, event.object);
            }
            Instruction::Branch(_) => {}
        }
    }

    /// The labels of a call's result.
    fn close(&mut self, call: OpenCall<'_>) -> Labels {
        let mut labels = self.claims(|claim| claim.source.is_at(call.site, call.callee));
        if let Some(returned) = call.returned {
            return &labels | &returned.labels;
        }
        let mut passing: Labels =
            call.receiver.iter().chain(&call.arguments).flat_map(|held| self.deep(held)).collect();
        passing.retain(|claim| self.claims[*claim].through.contains(&signature(call.callee)));
        if let Some(receiver) = call.receiver.filter(|receiver| receiver.object != VALUE && !passing.is_empty()) {
            self.contents.entry(receiver.object).or_default().extend(&passing);
        }
        labels.append(&mut passing);
        labels
    }
}
