//! The two ends of a flow.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Serialize, Serializer};

use super::signature::Signature;
use super::tally::Tally;
use super::{Method, MethodKey, Specs};

/// Where data enters or leaves a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Port {
    This,
    /// Counted from 1. The JVM allows 255 parameters.
    Arg(u8),
    Return,
}

/// Source and sink.
pub(super) type Transfer = (Port, Port);

pub(super) const TO_ITSELF: &str = "flow from a thing to itself";

impl Port {
    /// The reverse of `Display`.
    pub(super) fn parse(text: &str) -> Option<Port> {
        match text {
            "this" => Some(Port::This),
            "return" => Some(Port::Return),
            _ => text.strip_prefix("arg#")?.parse().ok().filter(|number| *number > 0).map(Port::Arg),
        }
    }

    /// The argument at a position counted from 0.
    pub(super) fn at_index(index: usize) -> Option<Port> {
        u8::try_from(index).ok()?.checked_add(1).map(Port::Arg)
    }

    /// Whether `method` has this port, as far as its descriptor tells.
    pub(super) fn exists_in(self, method: &Method) -> bool {
        let signature = || Signature::parse(&method.descriptor);
        match self {
            Port::This => !method.is_static,
            Port::Arg(number) => signature().is_none_or(|signature| usize::from(number) <= signature.parameters.len()),
            Port::Return => signature().is_none_or(|signature| signature.result != "void"),
        }
    }
}

impl fmt::Display for Port {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Port::This => f.write_str("this"),
            Port::Arg(number) => write!(f, "arg#{number}"),
            Port::Return => f.write_str("return"),
        }
    }
}

impl Serialize for Port {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// A lifted method and its flows.
pub(super) struct Lifted<'a> {
    pub method: &'a Method,
    pub flows: BTreeSet<Transfer>,
}

/// Joins the lifted methods with their flows, and counts the flows that make no sense.
pub(super) fn lifted<'a>(specs: &'a Specs, left_out: &mut Tally) -> BTreeMap<MethodKey<'a>, Lifted<'a>> {
    let methods = specs.methods.iter().filter(|method| method.is_lifted());
    let mut lifted: BTreeMap<_, _> =
        methods.map(|method| (method.key(), Lifted { method, flows: BTreeSet::new() })).collect();
    for flow in &specs.flows {
        let Some(Lifted { method, flows }) = lifted.get_mut(&flow.method_key()) else {
            left_out.add("flow of a method that was not lifted");
            continue;
        };
        let port = |text| Port::parse(text).filter(|port| port.exists_in(method));
        match (port(&flow.source), port(&flow.sink)) {
            (Some(source), Some(sink)) if source == sink => left_out.add(TO_ITSELF),
            (Some(source), Some(sink)) if source != Port::Return => _ = flows.insert((source, sink)),
            _ => left_out.add("flow whose source or sink its method does not have"),
        }
    }
    lifted
}
