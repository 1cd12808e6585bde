//! The shortest way from each source to each sink that it reaches, and the methods at which taint is lost.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use rustc_hash::FxHashMap;
use tracelode_core::trace::code::{Name, member};

use super::facts::{Facts, Note, Place, Variable};
use super::library::Origin;
use super::program::{MethodId, Program};
use super::rules::Solution;
use super::world::Node;

/// Data from one call of a source that reaches one call of a sink.
#[derive(Clone, Debug, PartialEq)]
pub struct Flow {
    /// Each with its kind, such as `DEVICE_ID` or `SMS`, and the platform's method.
    pub source: (Name, Name),
    pub sink: (Name, Name),
    /// From the source to the sink.
    pub steps: Vec<PathStep>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PathStep {
    pub method: MethodId,
    /// `None` at the method's start.
    pub pc: Option<u32>,
    pub line: Option<u32>,
    pub kind: StepKind,
    /// The method or the field that it is about.
    pub member: Option<Name>,
}

#[derive(Clone, Copy, Debug, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case", const_into_str)]
pub enum StepKind {
    Source,
    Parameter,
    Result,
    Field,
    Caught,
    Specification(Origin),
    Sink,
}

/// A platform method that tainted data reaches, and of which nothing says what it does.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Gap {
    pub method: Name,
    /// The numbers of the sources that reach it, and of its calls that they reach.
    pub sources: usize,
    pub calls: usize,
}

pub(super) fn follow(program: &Program<'_>, facts: &Facts<'_>, solution: Solution) -> (Vec<Flow>, Vec<Gap>) {
    let Solution { sources, mut steps, .. } = solution;
    // The engine's order is no promise, and which of two equally short ways is shown should not change.
    steps.sort_unstable_by_key(|(from, to)| (*from, to.variable(), *to));
    let mut starts: BTreeMap<Variable, Vec<Node>> = BTreeMap::new();
    sources.iter().for_each(|(node,)| starts.entry(node.variable().unwrap_or_default()).or_default().push(*node));
    let note = |node: Node| Some(&facts.variables[node.variable()? as usize]);

    let (mut flows, mut gaps) = (BTreeMap::new(), BTreeMap::<&Name, (BTreeSet<Variable>, BTreeSet<Place>)>::new());
    for (source, mut nodes) in starts {
        let (from, Note::Source(kind, api)) = &facts.variables[source as usize] else { continue };
        nodes.sort_unstable();
        let mut before: FxHashMap<Node, Option<Node>> = nodes.iter().map(|node| (*node, None)).collect();
        let mut pending = VecDeque::from(nodes);
        while let Some(node) = pending.pop_front() {
            match note(node) {
                Some((to, Note::Sink(sink_kind, sink_api))) => {
                    _ = flows.entry((*from, *to)).or_insert_with(|| {
                        let way: Vec<Node> = std::iter::successors(Some(node), |node| before[node]).collect();
                        let mut steps: Vec<PathStep> =
                            way.into_iter().rev().filter_map(|node| step(program, note(node)?)).collect();
                        steps.dedup();
                        Flow { source: (kind.clone(), api.clone()), sink: (sink_kind.clone(), sink_api.clone()), steps }
                    })
                }
                Some((place, Note::Gap(method))) => {
                    let (sources, calls) = gaps.entry(method).or_default();
                    sources.insert(source);
                    calls.insert(*place);
                }
                _ => {}
            }
            for (_, next) in
                steps[steps.partition_point(|(from, _)| *from < node)..].iter().take_while(|(from, _)| *from == node)
            {
                before.entry(*next).or_insert_with(|| {
                    pending.push_back(*next);
                    Some(node)
                });
            }
        }
    }
    let gap = |(method, (sources, calls)): (&Name, (BTreeSet<_>, BTreeSet<_>))| Gap {
        method: method.clone(),
        sources: sources.len(),
        calls: calls.len(),
    };
    (flows.into_values().collect(), gaps.into_iter().map(gap).collect())
}

fn step(program: &Program<'_>, (place, note): &(Place, Note<'_>)) -> Option<PathStep> {
    let (kind, name) = match note {
        Note::Plain | Note::Gap(_) => return None,
        Note::Source(_, api) => (StepKind::Source, Some(api.clone())),
        Note::Sink(_, api) => (StepKind::Sink, Some(api.clone())),
        Note::Specified(api, origin) => (StepKind::Specification(*origin), Some(api.clone())),
        Note::Parameter => (StepKind::Parameter, None),
        Note::Caught => (StepKind::Caught, None),
        Note::Read(field) => (StepKind::Field, Some((*field).into())),
        // That of a platform method has just been told as a source or a specification.
        Note::Result(method) => {
            let (class, name, descriptor) = member(method)?;
            program.resolve(class, name, descriptor).map(|_| (StepKind::Result, Some((*method).into())))?
        }
    };
    let code = &program.method(place.method).instructions;
    let line = code.get(place.instruction.unwrap_or(0) as usize).and_then(|instruction| instruction.line);
    Some(PathStep {
        method: place.method,
        pc: place.instruction.map(|idx| code[idx as usize].pc),
        line,
        kind,
        member: name,
    })
}
