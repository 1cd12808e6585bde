//! Other people's models, reduced to flows between `this`, the arguments and the result.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::Arc;

use tracelode_core::Error;
use tracelode_core::text::printable;

use super::CONSTRUCTOR;
use super::omissions::Omissions;
use super::port::{Port, TO_ITSELF, Transfer};

/// What a set of model files says.
#[derive(Debug, Default)]
pub struct Models {
    pub(super) methods: BTreeMap<Selector, Model>,
    /// Files that held models.
    pub files: usize,
    /// What cannot be compared or was not understood.
    pub left_out: Omissions,
    /// The first few entries that were not understood, each as `file:line: cause`.
    pub warnings: Vec<String>,
}

/// The methods that a model is about.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Selector {
    pub class: String,
    pub method: String,
    pub parameters: Parameters,
    /// The model also holds for every method that overrides these.
    pub with_subtypes: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Parameters {
    /// Every overload.
    Any,
    /// Java types, in full or not.
    Types(Vec<String>),
    Descriptor(String),
}

/// All that the files say about one selector.
#[derive(Clone, Debug)]
pub(super) struct Model {
    /// The first file that lists it.
    pub origin: Arc<str>,
    /// Each flow with the first file that has it.
    pub flows: BTreeMap<Transfer, Arc<str>>,
    /// Some flows pass through a callback or were not understood, and are missing here.
    pub is_partial: bool,
}

/// One statement of a model file about a method.
pub(super) enum Claim {
    Flow(Port, Port),
    /// Complete in itself, but not a flow between two ports; with the reason to count it under.
    Other(&'static str),
    /// A flow into or out of a function that the method calls.
    Callback,
    /// Not understood: the line and the cause.
    Odd(usize, String),
}

/// How deep YAML, XML and Java classes may nest.
pub(super) const DEEPEST_NESTING: usize = 64;
const WARNINGS: usize = 20;

/// Where a reader puts what it finds in one file.
pub(super) struct ModelFile<'a> {
    pub name: Arc<str>,
    pub models: &'a mut Models,
}

impl ModelFile<'_> {
    /// Records that the file covers a method, even if it claims nothing.
    pub fn list(&mut self, selector: Selector, claims: impl IntoIterator<Item = Claim>) {
        let new = || Model { origin: self.name.clone(), flows: BTreeMap::new(), is_partial: false };
        let mut model = self.models.methods.remove(&selector).unwrap_or_else(new);
        let new_object_as_this =
            |port| if port == Port::Return && selector.method == CONSTRUCTOR { Port::This } else { port };
        for claim in claims {
            model.is_partial |= matches!(claim, Claim::Callback | Claim::Odd(..));
            match claim {
                Claim::Flow(source, sink) => match (new_object_as_this(source), new_object_as_this(sink)) {
                    (source, sink) if source == sink => self.leave_out(TO_ITSELF),
                    (Port::Return, _) => self.leave_out("flow out of a return value"),
                    flow => _ = model.flows.entry(flow).or_insert_with(|| self.name.clone()),
                },
                Claim::Other(reason) => self.leave_out(reason),
                Claim::Callback => self.leave_out("flow through a callback"),
                Claim::Odd(line, cause) => self.warn(line, cause),
            }
        }
        self.models.methods.insert(selector, model);
    }

    pub fn leave_out(&mut self, reason: &'static str) {
        self.models.left_out.add(reason);
    }

    /// Skips one entry; the rest of the file still counts.
    pub fn warn(&mut self, line: usize, cause: impl Display) {
        self.leave_out("entry that was not understood");
        if self.models.warnings.len() < WARNINGS {
            self.models.warnings.push(self.message(line, cause));
        }
    }

    /// Gives up on the file.
    pub fn error(&self, line: usize, cause: impl Display) -> Error {
        Error::Failed(self.message(line, cause))
    }

    pub fn too_deep(&self, line: usize) -> Error {
        self.error(line, format_args!("nested more than {DEEPEST_NESTING} deep"))
    }

    fn message(&self, line: usize, cause: impl Display) -> String {
        // A cause quotes the input, which may be one enormous line.
        let cause: String = cause.to_string().chars().take(300).collect();
        printable(&format!("{}:{line}: {cause}", self.name))
    }
}

impl Selector {
    pub fn new(class: &str, method: &str, parameters: Parameters) -> Selector {
        Selector { class: class.to_owned(), method: method.to_owned(), parameters, with_subtypes: false }
    }
}
