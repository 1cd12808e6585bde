//! All that is known of the platform's methods, and what it comes to for one of them.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use tracelode_core::trace::code::signature;
use tracelode_core::trace::{BaseModel, MethodName, Port, Ports};

use super::language::{AccessPath, Line, Part, Root, Rule};

/// Where a line comes from. Of the specifications of one method, only those of the first origin that has any count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case", const_into_str)]
pub enum Origin {
    /// Sources, sinks and Android's own behaviour, which add to any specification.
    Android,
    /// A user's `.models` file.
    User,
    /// `data/base.models`, of whose lines the last counts.
    Base,
    /// `flow_specs`.
    Lifted,
    /// Another analyser's models.
    Imported,
    /// `data/jdk.models`.
    Mined,
    /// That `getX` gives what `setX` got.
    Convention,
}

struct Entry {
    origin: Origin,
    pattern: BaseModel,
    rules: Vec<Rule>,
}

#[derive(Default)]
struct Entries {
    all: Vec<Entry>,
    by_method: FxHashMap<String, Vec<usize>>,
    /// Those with a `*` in the method's name.
    loose: Vec<usize>,
}

#[derive(Default)]
pub struct Library {
    calls: Entries,
    callbacks: Entries,
    parents: FxHashMap<String, Vec<String>>,
}

/// What a call does.
#[derive(Default)]
pub(super) struct Model {
    pub rules: Vec<(Rule, Origin)>,
    /// Whether anything says what happens to its data, if only that nothing does.
    pub is_known: bool,
}

impl Entries {
    fn add(&mut self, entry: Entry) {
        let names = entry.pattern.method_pattern();
        if names.contains('*') {
            self.loose.push(self.all.len());
        } else {
            names.split('|').for_each(|name| self.by_method.entry(name.to_owned()).or_default().push(self.all.len()));
        }
        self.all.push(entry);
    }

    /// In the order in which they were added.
    fn named(&self, method: &str) -> Vec<&Entry> {
        let mut found = [self.by_method.get(method).map_or(&[][..], Vec::as_slice), &self.loose].concat();
        found.sort_unstable();
        found.into_iter().map(|idx| &self.all[idx]).collect()
    }
}

impl Library {
    /// The error has the line's number.
    pub fn add(&mut self, origin: Origin, text: &str) -> Result<(), String> {
        for (number, line) in (1..).zip(text.lines()) {
            match Line::parse(line).map_err(|cause| format!("line {number}: {cause}"))? {
                Some(Line::Call(pattern, rules)) => self.calls.add(Entry { origin, pattern, rules }),
                Some(Line::Callback(pattern, rules)) => self.callbacks.add(Entry { origin, pattern, rules }),
                Some(Line::Class(class, parents)) => self.parents.entry(class).or_default().extend(parents),
                None => {}
            }
        }
        Ok(())
    }

    /// The classes, and after them what they are known to extend.
    pub(super) fn with_ancestors<'a>(&'a self, mut classes: Vec<&'a str>) -> Vec<&'a str> {
        let mut done = 0;
        while let Some(class) = classes.get(done).copied() {
            for parent in self.parents.get(class).into_iter().flatten() {
                classes.extend((!classes.contains(&parent.as_str())).then_some(parent.as_str()));
            }
            done += 1;
        }
        classes
    }

    /// `classes` are the platform's that may declare the method, the nearest first.
    pub(super) fn call(&self, classes: &[&str], method: &str, descriptor: &str) -> Model {
        let classes = if method == "<init>" { &classes[..classes.len().min(1)] } else { classes };
        let (names, entries) = (names(classes, method, descriptor), self.calls.named(method));
        let of = |origin: Origin| entries.iter().copied().filter(move |entry| entry.origin == origin);
        let mut model = Model::default();
        for entry in of(Origin::Android).filter(|entry| names.iter().any(|name| entry.pattern.covers(name))) {
            model.add(&entry.rules, entry.origin);
        }
        let specification = [Origin::User, Origin::Base, Origin::Lifted, Origin::Imported, Origin::Mined]
            .into_iter()
            .find_map(|origin| {
                let nearest = names.iter().find_map(|name| {
                    let mut covering: Vec<&Entry> = of(origin).filter(|entry| entry.pattern.covers(name)).collect();
                    covering.drain(..if origin <= Origin::Base { covering.len().saturating_sub(1) } else { 0 });
                    (!covering.is_empty()).then(|| covering.iter().flat_map(|entry| entry.rules.clone()).collect())
                });
                let is_lifted = matches!(origin, Origin::Lifted | Origin::Mined) && method != "<init>";
                let is_java =
                    classes.iter().any(|class| class.starts_with("java.") && *class != super::program::OBJECT);
                let by_signature = || (is_lifted && is_java).then(|| by_signature(of(origin), descriptor)).flatten();
                Some((nearest.or_else(by_signature)?, origin))
            });
        if let Some((rules, origin)) = specification {
            model.add(&rules, origin);
        } else if !model.is_known && classes.iter().any(|class| class.starts_with("android")) {
            model.rules.extend(by_convention(method, descriptor).map(|rule| (rule, Origin::Convention)));
            model.is_known = method.starts_with("set") && !model.rules.is_empty();
        }
        model
    }

    /// Only those rules of a call.
    pub(super) fn sources_and_sinks(&self, classes: &[&str], method: &str, descriptor: &str) -> Model {
        let classes = if method == "<init>" { &classes[..classes.len().min(1)] } else { classes };
        let (names, mut model) = (names(classes, method, descriptor), Model::default());
        for entry in self.calls.named(method).into_iter().filter(|entry| entry.origin == Origin::Android) {
            let ends = || entry.rules.iter().filter(|rule| matches!(rule, Rule::Source(..) | Rule::Sink(..)));
            if ends().next().is_some() && names.iter().any(|name| entry.pattern.covers(name)) {
                model.add(&ends().cloned().collect::<Vec<_>>(), entry.origin);
            }
        }
        model
    }

    /// What happens around a method that the platform calls. It is known if the platform has such a method.
    pub(super) fn callback(&self, classes: &[&str], method: &str, descriptor: &str) -> Model {
        let (names, mut model) = (names(classes, method, descriptor), Model::default());
        let covering =
            self.callbacks.named(method).into_iter().filter(|it| names.iter().any(|name| it.pattern.covers(name)));
        covering.for_each(|entry| model.add(&entry.rules, entry.origin));
        model
    }
}

impl Model {
    fn add(&mut self, rules: &[Rule], origin: Origin) {
        for rule in rules {
            if self.rules.iter().all(|(known, _)| known != rule) {
                self.rules.push((rule.clone(), origin));
            }
        }
        // These two only refine a specification.
        self.is_known |= rules.is_empty() || rules.iter().any(|rule| !matches!(rule, Rule::Keyed(_) | Rule::Wraps(..)));
    }
}

fn names(classes: &[&str], method: &str, descriptor: &str) -> Vec<MethodName> {
    let name =
        |class: &&str| MethodName { class: (*class).into(), method: method.into(), descriptor: descriptor.into() };
    classes.iter().map(name).collect()
}

/// Specifications are lifted from the classes that ran, and an app calls their interfaces and their heirs. A flow counts
/// if a third of the classes that have any flow in a method of this name and descriptor have it.
fn by_signature<'a>(entries: impl Iterator<Item = &'a Entry>, descriptor: &str) -> Option<Vec<Rule>> {
    let alike: Vec<&Entry> = entries.filter(|entry| entry.pattern.descriptor_pattern() == descriptor).collect();
    let (with_flows, mut counts) = (alike.iter().filter(|entry| !entry.rules.is_empty()).count(), BTreeMap::new());
    alike.iter().flat_map(|entry| &entry.rules).for_each(|rule| *counts.entry(rule).or_insert(0) += 1);
    let common = counts.into_iter().filter(|(_, count)| 3 * count >= with_flows);
    (!alike.is_empty()).then(|| common.map(|(rule, _)| rule.clone()).collect())
}

fn by_convention(method: &str, descriptor: &str) -> Option<Rule> {
    let ((verb, property), (parameters, result)) = (method.split_at_checked(3)?, signature(descriptor)?);
    let property = AccessPath(Root::THIS, Part::Field(property.into()));
    match (verb, parameters.len(), result) {
        ("set", 1, _) => Some(Rule::Into(AccessPath(Root::Call(Ports::One(Port::Arg(1))), Part::Whole), property)),
        ("get", 0, _) if result != "V" => Some(Rule::Into(property, AccessPath(Root::RETURN, Part::Whole))),
        _ => None,
    }
}
