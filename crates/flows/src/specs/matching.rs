//! Finds the lifted methods that stand for a method of a model.

use std::collections::BTreeMap;

use serde::Serialize;

use super::hierarchy::Hierarchy;
use super::models::{Parameters, Selector};
use super::signature::{Signature, distance, is_primitive};
use super::{CONSTRUCTOR, Method};

/// How our methods came to stand for a model's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum MatchedBy {
    /// The class declares it, and it was lifted.
    Declared,
    /// The class inherits a lifted implementation.
    Inherited,
    /// The lifted methods that override it, together.
    Overrides,
}

pub(super) enum Match<'a> {
    Lifted(MatchedBy, Vec<&'a Method>),
    BaseModel,
    NotLifted,
}

/// The descriptor without the return type, in which the JDK and Android may differ.
pub(super) fn parameter_part(descriptor: &str) -> &str {
    descriptor.rfind(')').map_or(descriptor, |end| &descriptor[..=end])
}

/// One declaration for each overload that the selector fits best. Two are ambiguous, unless it asks for all.
pub(super) fn overloads<'a>(hierarchy: &Hierarchy<'a>, selector: &Selector) -> Vec<&'a Method> {
    let Selector { class, method: name, parameters, .. } = selector;
    let mut candidates = hierarchy.declared(class, name).to_vec();
    if *parameters == Parameters::Any {
        candidates.retain(|method| !method.is_synthetic);
    }
    if *parameters != Parameters::Any || candidates.is_empty() {
        let mut relatives = hierarchy.supertypes(class);
        if hierarchy.is_interface(class) && !hierarchy.knows_methods_of(class) {
            // It was not recorded, so only its implementations tell what it declares.
            relatives.extend(hierarchy.subtypes(class));
        }
        let methods = relatives.into_iter().flat_map(|relative| hierarchy.declared(relative, name));
        candidates.extend(methods.filter(|method| is_inheritable(hierarchy, method) && !method.is_synthetic));
    }
    let distance = |method: &Method| match parameters {
        Parameters::Any => Some(0),
        Parameters::Types(types) => distance(types, &Signature::parse(&method.descriptor)?.parameters),
        Parameters::Descriptor(theirs) => (parameter_part(theirs) == parameter_part(&method.descriptor)).then_some(0),
    };
    let Some(least) = candidates.iter().filter_map(|method| distance(method)).min() else { return Vec::new() };
    let mut overloads = BTreeMap::new();
    for method in candidates.into_iter().filter(|method| distance(method) == Some(least)) {
        overloads.entry(parameter_part(&method.descriptor)).or_insert(method);
    }
    overloads.into_values().collect()
}

/// What runs when `overload` is called on an object of `class`.
pub(super) fn implementations<'a>(
    hierarchy: &Hierarchy<'a>,
    class: &str,
    overload: &Method,
    with_subtypes: bool,
    join_overrides: bool,
) -> Match<'a> {
    let inherited = || {
        let declarations =
            hierarchy.supertypes(class).into_iter().filter_map(|name| declaration(hierarchy, name, overload));
        declarations.into_iter().find(|method| is_inheritable(hierarchy, method))
    };
    let nearest = declaration(hierarchy, class, overload).or_else(inherited);
    match nearest {
        Some(method) if method.has_base_model => return Match::BaseModel,
        Some(method) if method.is_lifted() => {
            let matched_by = if method.class == class { MatchedBy::Declared } else { MatchedBy::Inherited };
            return Match::Lifted(matched_by, vec![method]);
        }
        _ => {}
    }
    // `Object` has no abstract methods; those without a body are native.
    let is_abstract = nearest.is_some_and(|method| !method.has_body && method.class != "java.lang.Object");
    if !(join_overrides && is_virtual(overload) && (is_abstract || with_subtypes || hierarchy.is_interface(class))) {
        return Match::NotLifted;
    }
    let overrides = hierarchy.subtypes(class).into_iter().filter_map(|name| declaration(hierarchy, name, overload));
    let (modelled, mut lifted): (Vec<_>, Vec<_>) =
        overrides.filter(|method| is_virtual(method)).partition(|method| method.has_base_model);
    lifted.retain(|method| method.is_lifted());
    lifted.sort_by_key(|method| method.key());
    match (lifted.is_empty(), modelled.is_empty()) {
        (false, _) => Match::Lifted(MatchedBy::Overrides, lifted),
        (true, false) => Match::BaseModel,
        (true, true) => Match::NotLifted,
    }
}

/// The method of `class` with the name and parameters of `overload`, or the one that a bridge with them leads to.
fn declaration<'a>(hierarchy: &Hierarchy<'a>, class: &str, overload: &Method) -> Option<&'a Method> {
    let declared = hierarchy.declared(class, &overload.method).iter().copied();
    let same =
        declared.clone().filter(|method| parameter_part(&method.descriptor) == parameter_part(&overload.descriptor));
    let found = same.min_by_key(|method| (method.is_synthetic, !method.is_lifted()))?;
    if !found.is_synthetic || !is_virtual(found) {
        return Some(found);
    }
    let targets: Vec<&Method> = declared.filter(|method| can_bridge(found, method)).collect();
    match targets[..] {
        // The bridge only makes an inherited method public.
        [] => None,
        [target] => Some(target),
        // Whichever it calls, the bridge has the same flows.
        _ => Some(found),
    }
}

/// Generics make `compareTo(Object)` a bridge to `compareTo(Date)`: only classes differ.
fn can_bridge(bridge: &Method, target: &Method) -> bool {
    let Some((from, to)) = Signature::parse(&bridge.descriptor).zip(Signature::parse(&target.descriptor)) else {
        return false;
    };
    let fits = |(a, b): (&String, &String)| a == b || !(is_primitive(a) || is_primitive(b));
    !target.is_synthetic
        && is_virtual(target)
        && from.parameters.len() == to.parameters.len()
        && from.parameters.iter().zip(&to.parameters).all(fits)
}

pub(super) fn is_virtual(method: &Method) -> bool {
    !method.is_static && method.access != "private" && method.method != CONSTRUCTOR
}

fn is_inheritable(hierarchy: &Hierarchy, method: &Method) -> bool {
    is_virtual(method) || (method.is_static && method.access != "private" && !hierarchy.is_interface(&method.class))
}
