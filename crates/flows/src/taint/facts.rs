//! The input relations of the analysis (the thesis's table 2.1), grouped by method.

use rustc_hash::FxHashMap;
use tracelode_core::trace::code::Name;

use super::library::Origin;
use super::program::{ClassId, MethodId};

/// A local, a temporary of a model, or with [`GLOBAL`] a static field.
pub(super) type Variable = u32;
pub(super) type Field = u32;
pub(super) type AllocationId = u32;
pub(super) type CallId = u32;
pub(super) type TypeId = u32;

pub(super) const GLOBAL: Variable = 1 << 31;
/// All that an array or a platform object holds, and what was put there under no known key.
pub(super) const CONTENT: Field = 0;
const UNKEYED: Field = 1;
/// The stream that a stream writes to; whom an intent is for; the intent that a component got.
pub(super) const INNER: Field = 2;
pub(super) const TARGET: Field = 3;
pub(super) const INTENT: Field = 4;
const FIXED_FIELDS: [&str; 5] = ["[]", "[?]", "<inner>", "target", "intent"];

/// An instruction by its index, or with `None` the start of its method.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    pub method: MethodId,
    pub instruction: Option<u32>,
}

/// What a path says of a variable. A `&str` is a method or a field.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Note<'a> {
    Plain,
    Parameter,
    Result(&'a str),
    Read(&'a str),
    Caught,
    Specified(Name, Origin),
    Source(Name, Name),
    Sink(Name, Name),
    /// What a method without a specification is given.
    Gap(Name),
}

/// Where objects come from.
#[derive(Clone, Debug, Default)]
pub(super) struct Allocation {
    /// `None` for an array, and for a class of the platform.
    pub class: Option<ClassId>,
    pub is_text: bool,
    /// Whether it only stands for a view of a container, such as an entry, where the result may also be an element.
    pub is_view: bool,
    /// Whether it is one object in all contexts.
    pub is_shared: bool,
    /// For a constant that names a class or an action.
    pub name: Option<Name>,
}

pub(super) enum Callee<'a> {
    Known(MethodId),
    /// The class that the receiver must be of, if it is an own one; the name and the descriptor.
    Virtual(Option<&'a str>, &'a str, &'a str),
}

pub(super) struct Call<'a> {
    pub callee: Callee<'a>,
    /// The receiver first, if there is one. A constant has no variable.
    pub arguments: Vec<Option<Variable>>,
    pub result: Option<Variable>,
    pub thrown: Option<Variable>,
    /// Gets the receivers that run no own code, for a model.
    pub others: Option<Variable>,
}

/// In each pair and triple, data goes from left to right.
#[derive(Default)]
pub(super) struct Body {
    pub parameters: Vec<Variable>,
    pub result: Option<Variable>,
    pub thrown: Option<Variable>,
    pub allocations: Vec<(AllocationId, Variable)>,
    pub assigns: Vec<(Variable, Variable)>,
    pub casts: Vec<(Variable, TypeId, Variable)>,
    pub loads: Vec<(Variable, Field, Variable)>,
    pub stores: Vec<(Variable, Variable, Field)>,
    pub calls: Vec<CallId>,
    pub initialisers: Vec<MethodId>,
    /// The value is computed from the other: taint passes, and objects do not.
    pub derives: Vec<(Variable, Variable)>,
    /// The same, with all that the other's objects hold.
    pub extracts: Vec<(Variable, Variable)>,
    pub sources: Vec<Variable>,
    /// What the platform gets, and may call back.
    pub escapes: Vec<Variable>,
    /// An intent, and what of it leaves the app.
    pub sends: Vec<(Variable, Variable)>,
    /// The actions of a filter, and their receiver.
    pub listens: Vec<(Variable, Variable)>,
    /// From a class's name to its object, and back.
    pub instantiates: Vec<(Variable, Variable)>,
    pub names: Vec<(Variable, Variable)>,
}

/// What the platform may do with an object of an own class.
#[derive(Default)]
pub(super) struct Role {
    /// The bodies that call its callbacks, and its constructors.
    pub callbacks: Vec<MethodId>,
    pub constructors: Vec<MethodId>,
    /// Whether its fields go where it goes.
    pub is_serialized: bool,
    /// The one that the platform makes of it, and its name.
    pub instance: Option<AllocationId>,
    pub name: Option<AllocationId>,
}

#[derive(Default)]
pub(super) struct Facts<'a> {
    /// Those of the methods by their ids, and then those in which the platform acts.
    pub bodies: Vec<Body>,
    pub variables: Vec<(Place, Note<'a>)>,
    pub allocations: Vec<Allocation>,
    pub calls: Vec<Call<'a>>,
    /// What each cast is to.
    pub types: Vec<&'a str>,
    pub roles: Vec<Role>,
    /// The body that sets up the globals, and the objects that the platform makes by itself.
    pub setup: MethodId,
    pub roots: Vec<AllocationId>,
    /// The components that an intent for a name reaches.
    pub recipients: FxHashMap<Name, Vec<AllocationId>>,
    pub global_objects: Vec<(AllocationId, Variable)>,
    fields: FxHashMap<String, Field>,
    globals: FxHashMap<String, Variable>,
    names: FxHashMap<Name, AllocationId>,
}

/// A field, or the content of an array or a platform object under a key, if that is known.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Slot {
    Field(Field),
    Content(Option<Field>),
}

impl<'a> Facts<'a> {
    pub fn variable(&mut self, place: Place, note: Note<'a>) -> Variable {
        self.variables.push((place, note));
        self.variables.len() as Variable - 1
    }

    pub fn field(&mut self, name: &str) -> Field {
        let fixed = FIXED_FIELDS.iter().position(|fixed| *fixed == name).map(|idx| idx as Field);
        let next = (FIXED_FIELDS.len() + self.fields.len()) as Field;
        fixed.or(self.fields.get(name).copied()).unwrap_or_else(|| *self.fields.entry(name.to_owned()).or_insert(next))
    }

    /// The variable, and whether it is new.
    pub fn global(&mut self, name: &str) -> (Variable, bool) {
        let next = GLOBAL | self.globals.len() as Variable;
        let known = self.globals.get(name).copied();
        (known.unwrap_or_else(|| *self.globals.entry(name.to_owned()).or_insert(next)), known.is_none())
    }

    /// One that the platform has, which holds an object of its own from the start.
    pub fn platform_global(&mut self, name: &str) -> Variable {
        let (global, is_new) = self.global(&format!("@{name}"));
        if is_new {
            let object = self.allocation(None, true);
            self.global_objects.push((object, global));
        }
        global
    }

    pub fn allocation(&mut self, class: Option<ClassId>, is_shared: bool) -> AllocationId {
        self.allocations.push(Allocation { class, is_shared, ..Allocation::default() });
        self.allocations.len() as AllocationId - 1
    }

    pub fn name(&mut self, name: &str) -> AllocationId {
        self.names.get(name).copied().unwrap_or_else(|| {
            let id = self.allocation(None, true);
            let allocation = &mut self.allocations[id as usize];
            (allocation.is_text, allocation.name) = (true, Some(name.into()));
            *self.names.entry(name.into()).or_insert(id)
        })
    }

    pub fn call(&mut self, body: &mut Body, call: Call<'a>) {
        body.calls.push(self.calls.len() as CallId);
        self.calls.push(call);
    }
}

impl Call<'_> {
    /// Each argument with its parameter. The receiver of a virtual call is passed object by object instead.
    pub fn passed_to(&self, callee: &Body) -> impl Iterator<Item = (Variable, Variable)> {
        let pairs =
            self.arguments.iter().zip(&callee.parameters).skip(matches!(self.callee, Callee::Virtual(..)).into());
        pairs.filter_map(|(argument, parameter)| Some(((*argument)?, *parameter)))
    }
}

impl Body {
    /// About the number of rows that it gives in each context.
    pub fn size(&self) -> usize {
        1 + self.assigns.len()
            + self.loads.len()
            + self.stores.len()
            + self.calls.len()
            + self.derives.len()
            + self.extracts.len()
    }

    pub fn load(&mut self, base: Variable, slot: Slot, to: Variable) {
        match slot {
            Slot::Field(field) => self.loads.push((base, field, to)),
            Slot::Content(None) => self.loads.push((base, CONTENT, to)),
            Slot::Content(Some(key)) => self.loads.extend([key, UNKEYED].map(|field| (base, field, to))),
        }
    }

    pub fn store(&mut self, from: Variable, base: Variable, slot: Slot) {
        match slot {
            Slot::Field(field) => self.stores.push((from, base, field)),
            Slot::Content(key) => {
                self.stores.extend([key.unwrap_or(UNKEYED), CONTENT].map(|field| (from, base, field)))
            }
        }
    }
}

/// The fields through which what a stream is given reaches the one that it wraps.
pub(super) const WRITTEN: [Field; 2] = [CONTENT, UNKEYED];
