//! What a call does when its target was not recorded: what a base model says, or else the worst case.

use std::ops::Range;

use rustc_hash::FxHashMap;
use tracelode_core::trace::{BaseModel, MethodName, Port, Ports, Relation};

/// A call's operand by its place, or its result.
pub(super) type End = Option<usize>;

#[derive(Debug)]
pub(super) enum Effect {
    /// Every operand flows into every other and into the result, and all of them refer to each other.
    WorstCase,
    Model {
        flows: Box<[Transfer]>,
        links: Box<[(End, End)]>,
    },
}

#[derive(Debug)]
pub(super) struct Transfer {
    pub from: usize,
    pub to: End,
    pub relation: Relation,
}

impl Transfer {
    pub fn is_implicit(&self) -> bool {
        self.relation == Relation::Selects
    }
}

/// The built-in models and the user's. Of several that cover a method, the last one counts.
#[derive(Debug, Default)]
pub struct BaseModels {
    models: Vec<BaseModel>,
    /// Places in `models`. A lookup then need not try the thousands that an export can hold.
    by_class: FxHashMap<Option<String>, Vec<usize>>,
}

impl BaseModels {
    pub const BUILT_IN: &str = include_str!("../../models/base.models");

    pub fn built_in() -> Self {
        let mut models = BaseModels::default();
        for (method, rules) in Self::BUILT_IN.lines().filter_map(BaseModel::split) {
            models.add(BaseModel::parse(method, rules).unwrap_or_else(|error| panic!("data/base.models: {error}")));
        }
        models
    }

    pub fn add(&mut self, model: BaseModel) {
        self.by_class.entry(model.class().map(str::to_owned)).or_default().push(self.models.len());
        self.models.push(model);
    }

    pub fn find(&self, name: &MethodName) -> Option<&BaseModel> {
        let last_of = |class| self.by_class.get(&class)?.iter().rfind(|&&at| self.models[at].covers(name));
        last_of(Some(name.class.clone())).max(last_of(None)).map(|&at| &self.models[at])
    }

    /// `arguments` are the places of the call's operands after its receiver, if it has one.
    pub(super) fn effect(&self, callee: &MethodName, arguments: Range<usize>) -> Effect {
        let Some(model) = self.find(callee) else { return Effect::WorstCase };
        let ends = |ports: Ports| -> Vec<End> {
            match ports {
                Ports::One(Port::This) => (0..arguments.start).map(Some).collect(),
                Ports::One(Port::Arg(nth)) => arguments.clone().skip(usize::from(nth - 1)).take(1).map(Some).collect(),
                Ports::Arguments => arguments.clone().map(Some).collect(),
                Ports::Last => arguments.clone().rev().take(1).map(Some).collect(),
                Ports::One(Port::Return) => vec![None],
            }
        };
        let (mut flows, mut links) = (Vec::new(), Vec::new());
        for &(from, relation, to) in &model.rules {
            let mut sinks = ends(to);
            // The constructor of a value gives it as its result.
            if to == Ports::One(Port::This) && callee.method == "<init>" {
                sinks.push(None);
            }
            for (from, &to) in ends(from).into_iter().flat_map(|from| sinks.iter().map(move |to| (from, to))) {
                match (relation, from) {
                    (Relation::Holds, _) => links.push((from, to)),
                    (_, Some(from)) => flows.push(Transfer { from, to, relation }),
                    (_, None) => {}
                }
            }
        }
        Effect::Model { flows: flows.into(), links: links.into() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_model_that_covers_a_method_counts() {
        let mut models = BaseModels::built_in();
        let concat = MethodName::parse("java.lang.String.concat(Ljava/lang/String;)Ljava/lang/String;").unwrap();
        assert_eq!(models.find(&concat).unwrap().rules.len(), 2);
        models.add(BaseModel::parse("java.*.concat(*", "none").unwrap());
        assert_eq!(models.find(&concat).unwrap().rules.len(), 0);
        models.add(BaseModel::parse("java.lang.String.trim|concat(*", "this -> return").unwrap());
        assert_eq!(models.find(&concat).unwrap().rules.len(), 1);
        assert!(models.find(&MethodName::parse("some.Other.method()V").unwrap()).is_none());
    }
}
