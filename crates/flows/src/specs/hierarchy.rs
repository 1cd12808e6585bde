//! Which of our classes extend which, and what they declare.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Method, Specs};

type Edges<'a> = FxHashMap<&'a str, BTreeSet<&'a str>>;

#[derive(Default)]
pub(super) struct Hierarchy<'a> {
    superclass: Edges<'a>,
    supertypes: Edges<'a>,
    subtypes: Edges<'a>,
    interfaces: FxHashSet<&'a str>,
    /// By class and name, ordered by descriptor.
    methods: FxHashMap<&'a str, BTreeMap<&'a str, Vec<&'a Method>>>,
}

impl<'a> Hierarchy<'a> {
    pub fn new(specs: &'a Specs) -> Self {
        let mut hierarchy = Hierarchy::default();
        for class in &specs.classes {
            hierarchy.superclass.entry(&class.class).or_default().extend(class.superclass.as_deref());
            hierarchy.interfaces.extend(class.interfaces.split_whitespace());
            for supertype in class.superclass.as_deref().into_iter().chain(class.interfaces.split_whitespace()) {
                hierarchy.supertypes.entry(&class.class).or_default().insert(supertype);
                hierarchy.subtypes.entry(supertype).or_default().insert(&class.class);
            }
        }
        let mut methods: Vec<&Method> = specs.methods.iter().collect();
        // Of two rows for one method, the lifted one comes first.
        methods.sort_by_key(|method| (method.key(), !method.is_lifted()));
        methods.dedup_by_key(|method| method.key());
        for method in methods {
            hierarchy.methods.entry(&method.class).or_default().entry(&method.method).or_default().push(method);
        }
        hierarchy
    }

    /// True only if some class names it as one.
    pub fn is_interface(&self, class: &str) -> bool {
        self.interfaces.contains(class)
    }

    pub fn knows_methods_of(&self, class: &str) -> bool {
        self.methods.contains_key(class)
    }

    /// The overloads that the class itself declares, bridges included.
    pub fn declared(&self, class: &str, name: &str) -> &[&'a Method] {
        self.methods.get(class).and_then(|methods| methods.get(name)).map_or(&[], Vec::as_slice)
    }

    /// In the order of method look-up: the superclasses, then each interface before those that it extends.
    pub fn supertypes(&self, class: &str) -> Vec<&'a str> {
        let mut interfaces = reachable(&self.supertypes, class);
        interfaces.retain(|name| self.is_interface(name));
        interfaces.sort_by_cached_key(|name| std::cmp::Reverse(reachable(&self.supertypes, name).len()));
        // A class file gives an interface the superclass `Object`, whose code is not what implements it.
        let superclasses = if self.is_interface(class) { Vec::new() } else { reachable(&self.superclass, class) };
        [superclasses, interfaces].concat()
    }

    pub fn subtypes(&self, class: &str) -> Vec<&'a str> {
        reachable(&self.subtypes, class)
    }
}

/// Nearest first. A damaged trace may hold a cycle.
fn reachable<'a>(edges: &Edges<'a>, start: &str) -> Vec<&'a str> {
    let mut seen = FxHashSet::from_iter([start]);
    let mut waiting = VecDeque::from([start]);
    let mut found = Vec::new();
    while let Some(class) = waiting.pop_front() {
        for next in edges.get(class).into_iter().flatten().filter(|next| seen.insert(next)) {
            waiting.push_back(next);
            found.push(*next);
        }
    }
    found
}
