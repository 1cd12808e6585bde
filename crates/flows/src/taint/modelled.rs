//! Turns the model of a platform method into facts at one call, as the thesis's simplified implementations are.

use tracelode_core::trace::code::Name;
use tracelode_core::trace::{Port, Ports};

use super::facts::{Body, Call, Callee, Facts, INNER, Note, Place, Slot, Variable};
use super::language::{AccessPath, Part, Root, Rule};
use super::library::{Model, Origin};

/// Immutable, so that their taint is that of the variable that has them.
pub(super) const VALUE_CLASSES: [&str; 11] =
    ["String", "CharSequence", "Integer", "Long", "Short", "Byte", "Character", "Boolean", "Float", "Double", "Number"];
/// As a parameter's type, these are elements to keep, and no containers to copy from.
const ELEMENT_TYPES: [&str; 4] =
    ["Ljava/lang/Object;", "Ljava/lang/Throwable;", "Ljava/io/Serializable;", "Landroid/os/Parcelable;"];
const ANY_OBJECT: &str = ELEMENT_TYPES[0];

pub(super) fn is_value(descriptor: &str) -> bool {
    let class = descriptor.strip_prefix("Ljava/lang/").and_then(|rest| rest.strip_suffix(';'));
    descriptor.len() == 1 || class.is_some_and(|class| VALUE_CLASSES.contains(&class))
}

/// A parameter or the result of a call.
#[derive(Clone, Default)]
pub(super) struct End<'a> {
    pub variable: Option<Variable>,
    pub descriptor: &'a str,
    /// If it is a constant.
    pub key: Option<String>,
}

pub(super) struct Site<'a, 'b> {
    pub facts: &'b mut Facts<'a>,
    pub body: &'b mut Body,
    pub place: Place,
    /// The platform's method, in full.
    pub api: Name,
    pub this: End<'a>,
    pub arguments: Vec<End<'a>>,
    pub result: End<'a>,
    /// Whether the platform is the caller, and so sets the arguments.
    pub is_callback: bool,
}

impl<'a> Site<'a, '_> {
    pub fn add_rules(&mut self, model: &Model) {
        let key = model.rules.iter().find_map(|(rule, _)| if let Rule::Keyed(nth) = rule { Some(*nth) } else { None });
        let content = self.keyed(key);
        for (rule, origin) in &model.rules {
            self.add(rule, *origin, content);
        }
    }

    /// The rules, the object that a call gives, and the gap if it has no specification.
    pub fn apply(&mut self, model: &Model) {
        self.add_rules(model);
        let rules = || model.rules.iter().map(|(rule, _)| rule);
        let whole = |root: Root| AccessPath(root, Part::Whole);
        // A builder takes something in, and gives itself back.
        let is_builder = [self.this.descriptor, "Ljava/lang/Appendable;"].contains(&self.result.descriptor)
            && rules().any(|rule| matches!(rule, Rule::Flows(_, to) if *to == whole(Root::THIS)));
        let is_given = |rule: &Rule| match rule {
            Rule::Into(from, to) => {
                *to == whole(Root::RETURN) && (*from == whole(Root::THIS) || matches!(from.0, Root::Global(_)))
            }
            _ => false,
        };
        match (self.this.variable, self.result.variable) {
            _ if self.is_callback || is_value(self.result.descriptor) => {}
            (Some(this), Some(result)) if is_builder => self.body.assigns.push((this, result)),
            (_, Some(result)) if !rules().any(is_given) => {
                self.body.allocations.push((self.facts.allocation(None, false), result))
            }
            _ => {}
        }
        if !model.is_known && !self.is_callback {
            self.note_gap();
        }
    }

    fn add(&mut self, rule: &Rule, origin: Origin, content: Slot) {
        let specified = Note::Specified(self.api.clone(), origin);
        match rule {
            Rule::Flows(from, to) => {
                let carried = self.variable(specified);
                self.carry(from, content, carried);
                self.deliver(carried, to, content);
            }
            Rule::Into(from, to) => {
                let moved = self.variable(specified);
                self.read(from)
                    .into_iter()
                    .for_each(|end| self.body.assigns.extend(end.variable.map(|it| (it, moved))));
                self.write(moved, to);
            }
            Rule::Source(kind, to) => {
                let source = self.variable(Note::Source(kind.clone(), self.api.clone()));
                self.body.sources.push(source);
                self.write(source, to);
            }
            Rule::Sink(from, kind) => {
                let sink = self.variable(Note::Sink(kind.clone(), self.api.clone()));
                self.variables(from).into_iter().for_each(|from| self.body.extracts.push((from, sink)));
            }
            Rule::Sends(intent) => {
                let sink = self.variable(Note::Sink("INTENT".into(), self.api.clone()));
                self.variables(intent).into_iter().for_each(|intent| self.body.sends.push((intent, sink)));
            }
            Rule::Wraps(outer, inner) => {
                self.pairs(inner, outer)
                    .into_iter()
                    .for_each(|(inner, outer)| self.body.stores.push((inner, outer, INNER)));
            }
            Rule::Receives(receiver, filter) => {
                let pairs = self.pairs(filter, receiver);
                self.body.listens.extend(pairs);
            }
            Rule::Instantiates(name, to) => {
                let pairs = self.pairs(name, to);
                self.body.instantiates.extend(pairs);
            }
            Rule::Names(object, to) => {
                let pairs = self.pairs(object, to);
                self.body.names.extend(pairs);
            }
            Rule::Keyed(_) => {}
        }
    }

    fn variable(&mut self, note: Note<'a>) -> Variable {
        self.facts.variable(self.place, note)
    }

    fn key(&self, nth: usize) -> Option<&str> {
        self.arguments.get(nth - 1)?.key.as_deref()
    }

    fn keyed(&mut self, nth: Option<usize>) -> Slot {
        let name = nth.and_then(|nth| self.key(nth)).map(|key| format!("[{key}]"));
        Slot::Content(name.map(|name| self.facts.field(&name)))
    }

    /// What a path stands for before its part is taken.
    fn roots(&mut self, AccessPath(root, part): &AccessPath) -> Vec<End<'a>> {
        let ends = match root {
            Root::Call(Ports::One(Port::This)) => vec![self.this.clone()],
            Root::Call(Ports::One(Port::Arg(nth))) => {
                self.arguments.get(usize::from(nth - 1)).into_iter().cloned().collect()
            }
            Root::Call(Ports::Arguments) => self.arguments.clone(),
            Root::Call(Ports::Last) => self.arguments.last().into_iter().cloned().collect(),
            Root::Call(Ports::One(Port::Return)) => vec![self.result.clone()],
            Root::Global(name) => {
                let name = match part {
                    // With an unknown key, it is one of its own.
                    Part::Keyed(nth) => {
                        format!("{name}[{}]", self.key(*nth).map_or_else(|| format!("{:?}", self.place), str::to_owned))
                    }
                    _ => name.to_string(),
                };
                vec![End { variable: Some(self.facts.platform_global(&name)), descriptor: "L;", key: None }]
            }
        };
        ends.into_iter().filter(|end| end.variable.is_some()).collect()
    }

    fn slot(&mut self, AccessPath(root, part): &AccessPath) -> Option<Slot> {
        match part {
            Part::Field(name) => Some(Slot::Field(self.facts.field(name))),
            Part::Keyed(nth) if !matches!(root, Root::Global(_)) => Some(self.keyed(Some(*nth))),
            _ => None,
        }
    }

    fn read(&mut self, path: &AccessPath) -> Vec<End<'a>> {
        let (roots, slot) = (self.roots(path), self.slot(path));
        if roots.is_empty() || slot.is_none() && path.1 != Part::Text {
            return roots;
        }
        let part = self.variable(Note::Plain);
        for base in roots.into_iter().filter_map(|end| end.variable) {
            match slot {
                Some(slot) => self.body.load(base, slot, part),
                None => {
                    let callee = Callee::Virtual(None, "toString", "()Ljava/lang/String;");
                    let call =
                        Call { callee, arguments: vec![Some(base)], result: Some(part), thrown: None, others: None };
                    self.facts.call(self.body, call);
                }
            }
            // A container that is tainted as a whole gives tainted parts.
            self.body.derives.extend(matches!(slot, Some(Slot::Content(_))).then_some((base, part)));
        }
        vec![End { variable: Some(part), descriptor: ANY_OBJECT, key: None }]
    }

    fn variables(&mut self, path: &AccessPath) -> Vec<Variable> {
        self.read(path).into_iter().filter_map(|end| end.variable).collect()
    }

    fn pairs(&mut self, one: &AccessPath, other: &AccessPath) -> Vec<(Variable, Variable)> {
        let (ones, others) = (self.variables(one), self.variables(other));
        ones.iter().flat_map(|one| others.iter().map(move |other| (*one, *other))).collect()
    }

    /// A callee can change what its arguments hold, but not the arguments themselves.
    fn write(&mut self, value: Variable, path: &AccessPath) {
        let is_set =
            matches!(path.0, Root::Global(_)) || (path.0 == Root::RETURN) != self.is_callback && path.0 != Root::THIS;
        let slot = self.slot(path).or((!is_set).then_some(Slot::Content(None)));
        for to in self.roots(path).into_iter().filter_map(|end| end.variable) {
            match slot {
                Some(slot) => self.body.store(value, to, slot),
                None => self.body.assigns.push((value, to)),
            }
        }
    }

    /// An element itself, or else what a container holds.
    fn carry(&mut self, path: &AccessPath, content: Slot, carried: Variable) {
        let is_receiver = *path == AccessPath(Root::THIS, Part::Whole);
        for End { variable, descriptor, .. } in self.read(path) {
            let Some(from) = variable else { continue };
            if !is_receiver && (is_value(descriptor) || ELEMENT_TYPES.contains(&descriptor)) {
                self.body.assigns.push((from, carried));
            } else {
                self.body.load(from, if is_receiver { content } else { Slot::Content(None) }, carried);
                self.body.derives.push((from, carried));
            }
        }
    }

    fn deliver(&mut self, carried: Variable, path: &AccessPath, content: Slot) {
        if self.slot(path).is_some() {
            return self.write(carried, path);
        }
        for End { variable, descriptor, .. } in self.roots(path) {
            let Some(to) = variable else { continue };
            let is_result = path.0 == Root::RETURN;
            if is_result && is_value(descriptor) {
                self.body.extracts.push((carried, to));
                continue;
            }
            if is_result && ELEMENT_TYPES.contains(&descriptor) {
                // Either an element, or a view of elements such as a map's entry. Those must not be stored in each other.
                let view = self.variable(Note::Plain);
                self.body.store(carried, view, Slot::Content(None));
                let allocation = self.facts.allocation(None, false);
                self.facts.allocations[allocation as usize].is_view = true;
                self.body.allocations.push((allocation, view));
                self.body.assigns.extend([(carried, to), (view, to)]);
            } else {
                self.body.store(carried, to, if path.0 == Root::THIS { content } else { Slot::Content(None) });
            }
        }
    }

    fn note_gap(&mut self) {
        // What a test of the data says flows on only through a branch.
        let has_result = self.result.variable.is_some() && self.result.descriptor != "Z";
        let has_outlet = has_result || self.this.variable.is_some() && !self.arguments.is_empty();
        if has_outlet || self.arguments.iter().any(|end| !is_value(end.descriptor)) {
            let gap = self.variable(Note::Gap(self.api.clone()));
            self.body.extracts.extend(self.arguments.iter().filter_map(|end| Some((end.variable?, gap))));
            self.carry(&AccessPath(Root::THIS, Part::Whole), Slot::Content(None), gap);
        }
    }
}
