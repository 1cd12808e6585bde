//! Where the platform enters an app: its components, the views of its layouts, and the callbacks of what it is given.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use tracelode_core::trace::code::{Access, Class, Code, Component, Method, member, signature};

use super::facts::{AllocationId, Body, Call, Callee, Note, Place, Role};
use super::lower::Lowering;
use super::modelled::{End, Site, is_value};
use super::program::{ClassId, MethodId, OBJECT, is_virtual};

/// What the components of a bare DEX file, which has no manifest, are known by.
const BASES: [(&str, &str); 5] = [
    ("android.app.Application", "application"),
    ("android.app.Activity", "activity"),
    ("android.app.Service", "service"),
    ("android.content.BroadcastReceiver", "receiver"),
    ("android.content.ContentProvider", "provider"),
];
const SERIALIZED: [&str; 3] = ["java.io.Serializable", "java.io.Externalizable", "android.os.Parcelable"];

struct Entries<'a, 'p, 'l> {
    all: &'l mut Lowering<'a, 'p>,
    /// The body that enters each method.
    bodies: FxHashMap<MethodId, MethodId>,
    /// The names and descriptors that own code calls.
    called: FxHashSet<(&'a str, &'a str)>,
    /// The names that layouts call.
    handlers: FxHashSet<&'a str>,
}

pub(super) fn add<'a>(all: &mut Lowering<'a, '_>, code: &'a Code) {
    let program = all.program;
    let own = program.methods.iter().filter(|(class, _)| program.is_own(*class));
    let references: FxHashSet<&str> =
        own.flat_map(|(_, it)| &it.instructions).filter_map(|it| it.reference.as_deref()).collect();
    let called = references.into_iter().filter_map(member).map(|(_, name, descriptor)| (name, descriptor)).collect();
    let handlers = code.views.iter().filter_map(|view| view.on_click.as_deref()).collect();
    let mut entries = Entries { all, bodies: FxHashMap::default(), called, handlers };
    for class in 0..program.classes.len() as ClassId {
        let role = entries.role(class);
        entries.all.facts.roles.push(role);
    }

    let guessed = if code.components.is_empty() { entries.guess_components() } else { Vec::new() };
    let mut setup = Body::default();
    for Component { kind, class, actions, .. } in code.components.iter().chain(&guessed).filter(|it| it.is_enabled) {
        let Some(instance) = entries.root(class) else { continue };
        let facts = &mut entries.all.facts;
        actions
            .iter()
            .chain([class])
            .for_each(|name| facts.recipients.entry(name.as_str().into()).or_default().push(instance));
        setup.allocations.push((instance, facts.platform_global(kind)));
    }
    for view in &code.views {
        let made = entries.root(&view.class).zip(view.id);
        setup.allocations.extend(made.map(|(instance, id)| {
            (instance, entries.all.facts.platform_global(&format!("views[{}]", id.cast_signed())))
        }));
    }
    let facts = &mut entries.all.facts;
    setup.allocations.append(&mut facts.global_objects);
    facts.setup = facts.bodies.len() as MethodId;
    facts.bodies.push(setup);
}

impl<'a> Entries<'a, '_, '_> {
    fn root(&mut self, class: &str) -> Option<AllocationId> {
        let instance = self.all.facts.roles[self.all.program.own_class(class)? as usize].instance?;
        self.all.facts.roots.push(instance);
        Some(instance)
    }

    fn platform_ancestors(&self, class: ClassId) -> Vec<&'a str> {
        let program = self.all.program;
        self.all.library.with_ancestors(program.platform_ancestors(&program.classes[class as usize].name))
    }

    fn guess_components(&self) -> Vec<Component> {
        let component = |(class, id): (&Class, ClassId)| {
            let ancestors = self.platform_ancestors(id);
            let (_, kind) = BASES.iter().find(|(base, _)| ancestors.contains(base))?;
            Some(Component {
                kind: (*kind).into(),
                class: class.name.to_string(),
                is_enabled: true,
                actions: Vec::new(),
            })
        };
        self.all.program.classes.iter().zip(0..).filter_map(component).collect()
    }

    fn role(&mut self, id: ClassId) -> Role {
        let program = self.all.program;
        let class = &program.classes[id as usize];
        if !program.is_own(id) || class.access.has(Access::ABSTRACT | Access::INTERFACE) {
            return Role::default();
        }
        let mut ancestors = self.platform_ancestors(id);
        let is_serialized = ancestors.iter().any(|ancestor| SERIALIZED.contains(ancestor));
        ancestors.retain(|ancestor| *ancestor != OBJECT && !SERIALIZED.contains(ancestor));
        let visible =
            program.lineage(id).filter(|it| program.is_own(*it)).flat_map(|it| &program.classes[it as usize].methods);
        let callbacks = visible
            .filter(|method| !ancestors.is_empty() && is_virtual(method) && self.is_callback(id, &ancestors, method))
            .filter_map(|method| program.dispatch(id, &method.name, &method.descriptor))
            .sorted_unstable()
            .dedup();
        let constructors = class.methods.iter().filter(|method| &*method.name == "<init>");
        // The platform passes arguments only to the constructors of views.
        let constructors = constructors.filter(|it| {
            &*it.descriptor == "()V" || it.descriptor.starts_with("(Landroid/content/Context;Landroid/util/")
        });
        let constructors: Vec<MethodId> =
            constructors.filter_map(|it| program.declared(id, &it.name, &it.descriptor)).collect();
        Role {
            callbacks: callbacks.map(|method| self.entry(method)).collect(),
            constructors: constructors.into_iter().map(|method| self.entry(method)).collect(),
            is_serialized,
            instance: Some(self.all.facts.allocation(Some(id), true)),
            name: (!ancestors.is_empty()).then(|| self.all.facts.name(&class.name)),
        }
    }

    /// Android's own classes are not at hand, so what overrides their methods is told by its name, or by its having no
    /// other use.
    fn is_callback(&self, class: ClassId, ancestors: &[&str], method: &'a Method) -> bool {
        let (program, name, descriptor) = (self.all.program, &*method.name, &*method.descriptor);
        let overrides_library =
            || program.lineage(class).any(|it| !program.is_own(it) && program.declared(it, name, descriptor).is_some());
        let is_handler = self.handlers.contains(name) && descriptor.starts_with("(Landroid/view/");
        let is_component = BASES.iter().any(|(base, _)| ancestors.contains(base));
        let is_otherwise_unused =
            !is_component && method.access.has(Access::PUBLIC) && !self.called.contains(&(name, descriptor));
        is_handler
            || is_otherwise_unused
            || self.all.library.callback(ancestors, name, descriptor).is_known
            || overrides_library()
    }

    /// The body in which the platform calls a method. Its one parameter is the receiver.
    fn entry(&mut self, id: MethodId) -> MethodId {
        if let Some(known) = self.bodies.get(&id) {
            return *known;
        }
        let (program, place) = (self.all.program, Place { method: id, instruction: None });
        let (class, method) = program.methods[id as usize];
        let model = self.all.library.callback(&self.platform_ancestors(class), &method.name, &method.descriptor);
        let (parameters, result_type) = signature(&method.descriptor).unwrap_or_default();
        let (facts, mut body) = (&mut self.all.facts, Body::default());
        let mut end = |descriptor| End { variable: Some(facts.variable(place, Note::Plain)), descriptor, key: None };
        let (this, result) = (end("L;"), end(result_type));
        let arguments: Vec<End<'a>> = parameters.into_iter().map(end).collect();
        let objects = arguments.iter().filter(|end| !is_value(end.descriptor)).filter_map(|end| end.variable);
        body.allocations.extend(objects.map(|variable| (facts.allocation(None, false), variable)));
        body.parameters.extend(this.variable);
        body.initialisers.extend(program.initialisers(class));
        let variables = [&this].into_iter().chain(&arguments).map(|end| end.variable).collect();
        facts.call(
            &mut body,
            Call {
                callee: Callee::Known(id),
                arguments: variables,
                result: result.variable,
                thrown: None,
                others: None,
            },
        );
        let api = format!("{}{}", method.name, method.descriptor).into();
        Site { facts, body: &mut body, place, api, this, arguments, result, is_callback: true }.apply(&model);
        facts.bodies.push(body);
        *self.bodies.entry(id).or_insert(facts.bodies.len() as MethodId - 1)
    }
}
