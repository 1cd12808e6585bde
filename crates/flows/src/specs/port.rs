//! The lifted methods with their flows.

use std::collections::{BTreeMap, BTreeSet};

pub(super) use tracelode_core::trace::Port;

use super::omissions::Omissions;
use super::signature::Signature;
use super::{Method, MethodKey, Specs};

/// A method of the JVM that a format can name.
pub(super) struct Entry<'a> {
    pub method: &'a Method,
    pub signature: Signature,
    pub flows: BTreeSet<Transfer>,
}

/// Source and sink.
pub(super) type Transfer = (Port, Port);

pub(super) const TO_ITSELF: &str = "flow from a thing to itself";

impl Method {
    /// As far as its descriptor tells.
    pub(super) fn has(&self, port: Port) -> bool {
        let signature = || Signature::parse(&self.descriptor);
        match port {
            Port::This => !self.is_static,
            Port::Arg(number) => signature().is_none_or(|signature| usize::from(number) <= signature.parameters.len()),
            Port::Return => signature().is_none_or(|signature| signature.result != "void"),
        }
    }
}

/// A lifted method and its flows.
pub(super) struct Lifted<'a> {
    pub method: &'a Method,
    pub flows: BTreeSet<Transfer>,
}

/// Joins the lifted methods with their flows, and counts the flows that make no sense.
pub(super) fn lifted<'a>(specs: &'a Specs, left_out: &mut Omissions) -> BTreeMap<MethodKey<'a>, Lifted<'a>> {
    let methods = specs.methods.iter().filter(|method| method.is_lifted());
    let mut lifted: BTreeMap<_, _> =
        methods.map(|method| (method.key(), Lifted { method, flows: BTreeSet::new() })).collect();
    for flow in &specs.flows {
        let Some(Lifted { method, flows }) = lifted.get_mut(&flow.method_key()) else {
            left_out.add("flow of a method that was not lifted");
            continue;
        };
        let port = |text| Port::parse(text).filter(|port| method.has(*port));
        match (port(&flow.source), port(&flow.sink)) {
            (Some(source), Some(sink)) if source == sink => left_out.add(TO_ITSELF),
            (Some(source), Some(sink)) if source != Port::Return => _ = flows.insert((source, sink)),
            _ => left_out.add("flow whose source or sink its method does not have"),
        }
    }
    lifted
}
