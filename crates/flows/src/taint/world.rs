//! The domains of the rules: contexts, objects and the nodes that hold values, and what is asked about them.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::facts::{
    Allocation, AllocationId, Body, CONTENT, Call, CallId, Callee, Facts, Field, GLOBAL, INNER, Role, TypeId, Variable,
};
use super::modelled::VALUE_CLASSES;
use super::program::{MethodId, OBJECT, Program};
use crate::interner::Interner;

/// The last few calls that led to a method. 0 has none.
pub(super) type Context = u32;
/// An allocation in a context.
pub(super) type Object = u32;

/// A variable in a context, a field of an object, or all that an object holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Node(u64);

const CELL: u64 = 1 << 63;
const WHOLE: Field = u32::MAX;

pub(super) fn at(context: Context, variable: Variable) -> Node {
    Node(u64::from(if variable & GLOBAL == 0 { context } else { 0 }) << 32 | u64::from(variable))
}

pub(super) fn cell(object: Object, field: Field) -> Node {
    Node(CELL | u64::from(object) << 32 | u64::from(field))
}

pub(super) fn whole(object: Object) -> Node {
    cell(object, WHOLE)
}

impl Node {
    /// If it is a local one.
    pub fn variable(self) -> Option<Variable> {
        Some(self.0 as u32).filter(|variable| self.0 & CELL == 0 && variable & GLOBAL == 0)
    }

    pub fn cell(self) -> Option<(Object, Field)> {
        (self.0 & CELL != 0).then_some((((self.0 & !CELL) >> 32) as u32, self.0 as u32))
    }
}

pub(super) struct World<'a, 'p> {
    pub program: &'p Program<'a>,
    pub facts: &'p Facts<'a>,
    depth: usize,
    contexts: RefCell<Interner<SmallVec<[u32; 4]>>>,
    objects: RefCell<Interner<(AllocationId, Context)>>,
    dispatched: RefCell<FxHashMap<(CallId, u32), Option<MethodId>>>,
    /// Derivations left. Counting them instead of seconds keeps a partial result the same on every machine.
    budget: Cell<u64>,
}

impl<'a, 'p> World<'a, 'p> {
    pub fn new(program: &'p Program<'a>, facts: &'p Facts<'a>, depth: usize, budget: u64) -> Self {
        let (contexts, objects, dispatched) = Default::default();
        let world = World { program, facts, depth, contexts, objects, dispatched, budget: Cell::new(budget) };
        world.contexts.borrow_mut().number(SmallVec::new());
        world
    }

    /// Whether there was enough left.
    pub fn spend(&self, amount: usize) -> bool {
        self.budget.set(self.budget.get().saturating_sub(amount as u64));
        self.budget.get() > 0
    }

    pub fn budget_left(&self) -> u64 {
        self.budget.get()
    }

    pub fn body(&self, method: MethodId) -> &'p Body {
        &self.facts.bodies[method as usize]
    }

    pub fn call(&self, call: CallId) -> &'p Call<'a> {
        &self.facts.calls[call as usize]
    }

    fn context(&self, newest: Option<u32>, older: Context, depth: usize) -> Context {
        let mut contexts = self.contexts.borrow_mut();
        let sites = newest.into_iter().chain(contexts.items[older as usize].iter().copied()).take(depth).collect();
        contexts.number(sites)
    }

    pub fn callee_context(&self, caller: Context, call: CallId) -> Context {
        self.context(Some(call), caller, self.depth)
    }

    /// In which the platform calls an object: one for each, so that two listeners of a class stay apart.
    pub fn entry_context(&self, object: Object) -> Context {
        self.context(Some(!self.objects.borrow().items[object as usize].0), 0, self.depth)
    }

    pub fn object(&self, allocation: AllocationId, context: Context) -> Object {
        let depth =
            if self.facts.allocations[allocation as usize].is_shared { 0 } else { self.depth.saturating_sub(1) };
        let context = self.context(None, context, depth);
        self.objects.borrow_mut().number((allocation, context))
    }

    pub fn allocation(&self, object: Object) -> &'p Allocation {
        &self.facts.allocations[self.objects.borrow().items[object as usize].0 as usize]
    }

    /// If it is of an own class.
    pub fn role(&self, object: Object) -> Option<&'p Role> {
        Some(&self.facts.roles[self.allocation(object).class? as usize])
    }

    /// The own method that a call runs for this receiver.
    pub fn dispatch(&self, call: CallId, receiver: Object) -> Option<MethodId> {
        let (class, Callee::Virtual(declared, name, descriptor)) =
            (self.allocation(receiver).class?, &self.call(call).callee)
        else {
            return None;
        };
        let is_fit = || declared.is_none_or(|declared| self.program.ancestors(class).contains(&declared));
        let find = || self.program.dispatch(class, name, descriptor).filter(|_| is_fit());
        *self.dispatched.borrow_mut().entry((call, class)).or_insert_with(find)
    }

    /// Whether an object may be of a class. The platform's own hierarchy is not known.
    pub fn fits(&self, object: Object, class: TypeId) -> bool {
        let (allocation, program, class) = (self.allocation(object), self.program, self.facts.types[class as usize]);
        let is_value = || class.strip_prefix("java.lang.").is_some_and(|name| VALUE_CLASSES.contains(&name));
        match allocation.class.map(|own| program.ancestors(own)) {
            Some(ancestors) if ancestors.contains(&class) => true,
            _ if program.own_class(class).is_some() => false,
            Some(ancestors) => {
                !class.starts_with('[')
                    && !is_value()
                    && ancestors.iter().any(|it| *it != OBJECT && program.own_class(it).is_none())
            }
            None => allocation.is_text || class == "java.lang.CharSequence" || !is_value(),
        }
    }

    /// The object whose field a node is, if what is there goes wherever the platform takes the object.
    pub fn holder(&self, node: Node) -> Option<Object> {
        let (object, field) = node.cell().filter(|(_, field)| ![WHOLE, INNER].contains(field))?;
        (field == CONTENT || self.role(object).is_none_or(|role| role.is_serialized)).then_some(object)
    }

    /// The components that the manifest has for a name.
    pub fn recipients(&self, name: Object) -> Vec<Object> {
        let components = self.allocation(name).name.as_ref().and_then(|name| self.facts.recipients.get(name));
        components.into_iter().flatten().map(|component| self.object(*component, 0)).collect()
    }

    /// The role of the own class that an object names.
    pub fn named_role(&self, name: Object) -> Option<&'p Role> {
        Some(&self.facts.roles[self.program.own_class(self.allocation(name).name.as_ref()?)? as usize])
    }
}
