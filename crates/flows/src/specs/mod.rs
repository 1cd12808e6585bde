//! Lifted flow specifications in the formats of static analysers, and their models compared with ours.
//!
//! ```text
//! Specs ──► export ──► files ──► read ──► Models ──► compare with Specs ──► Comparison
//! ```
//!
//! Nothing here knows the lake or the query engine: the caller hands over the rows.

mod base_models;
mod codeql;
mod compare;
mod export;
mod flowdroid;
mod hierarchy;
mod matching;
mod models;
mod omissions;
mod port;
mod read;
mod signature;
mod stamp;
mod taint_lines;
#[cfg(test)]
mod testing;

pub use compare::{CompareOptions, Comparison, Outcome, Row, compare};
pub use export::{ExportOptions, Format, export};
pub use read::read;
use serde::Deserialize;
pub use signature::short_parameters;
pub use taint_lines::flowdroid_sources_and_sinks;

/// What the lake holds. A lifted method may have no flows.
#[derive(Clone, Debug, Default)]
pub struct Specs {
    pub methods: Vec<Method>,
    pub flows: Vec<Flow>,
    pub classes: Vec<Class>,
}

/// A method that a class declares.
#[derive(Clone, Debug, Deserialize)]
pub struct Method {
    /// Dotted, with `$` before a nested class.
    pub class: String,
    /// `<init>` for a constructor.
    pub method: String,
    /// A JVM descriptor or, from another recorder, any text that starts with `(`.
    pub descriptor: String,
    pub is_static: bool,
    /// `public`, `protected`, `package` or `private`.
    pub access: String,
    pub is_synthetic: bool,
    /// Lifted invocations. With none, the method is known only from its class file.
    pub invocations: u64,
    pub has_body: bool,
    pub has_base_model: bool,
}

/// What was reachable from `source` before a call may be reachable from `sink` after it.
///
/// Both are `this`, `return` or `arg#1` and up, also in a static method. A constructor's new object is `this`.
#[derive(Clone, Debug, Deserialize)]
pub struct Flow {
    pub class: String,
    pub method: String,
    pub descriptor: String,
    pub source: String,
    pub sink: String,
}

/// A class or interface, and its place in the hierarchy.
#[derive(Clone, Debug, Deserialize)]
pub struct Class {
    pub class: String,
    pub access: String,
    pub superclass: Option<String>,
    /// Separated by blanks.
    #[serde(default)]
    pub interfaces: String,
}

const CONSTRUCTOR: &str = "<init>";

/// Class, method and descriptor.
type MethodKey<'a> = (&'a str, &'a str, &'a str);

impl Method {
    fn key(&self) -> MethodKey<'_> {
        (&self.class, &self.method, &self.descriptor)
    }

    fn is_lifted(&self) -> bool {
        self.invocations > 0
    }
}

impl Flow {
    fn method_key(&self) -> MethodKey<'_> {
        (&self.class, &self.method, &self.descriptor)
    }
}
