//! The facts of a call: to own code, to the platform, or to either.

use std::rc::Rc;

use tracelode_core::trace::code::{Invocation, Name, Operation, class_name, member, signature};

use super::{Lowerer, width};
use crate::taint::facts::{Call, Callee, Note};
use crate::taint::language::{AccessPath, Part, Root, Rule};
use crate::taint::library::Model;
use crate::taint::modelled::{End, Site, is_value};
use crate::taint::program::OBJECT;
use crate::taint::values::Value;

/// The platform calls nothing back on what it takes as one of these.
const PASSIVE_TYPES: [&str; 5] = [
    "Ljava/lang/Object;",
    "Ljava/lang/Throwable;",
    "Ljava/io/Serializable;",
    "Landroid/os/Parcelable;",
    "Landroid/content/Context;",
];

impl<'a> Lowerer<'a, '_, '_> {
    pub(super) fn invoke(&mut self, idx: usize, invocation: Invocation, operands: &[Value]) -> Option<()> {
        let (instruction, program) = (&self.code[idx], self.all.program);
        let reference = instruction.reference.as_deref().filter(|_| invocation != Invocation::Dynamic)?;
        let (class, name, descriptor) = member(reference)?;
        let (parameters, result_type) = signature(descriptor)?;
        let has_this = invocation != Invocation::Static;
        let (mut values, mut at) = (operands.get(..has_this.into())?.to_vec(), usize::from(has_this));
        for parameter in &parameters {
            values.push(*operands.get(at)?);
            at += width(parameter);
        }
        let mut arguments: Vec<_> = values.iter().map(|value| self.read(*value)).collect();
        let is_kept = self.code.get(idx + 1).is_some_and(|next| next.opcode.operation() == Operation::MoveResult);
        let result = is_kept.then(|| self.read(Value::Result(idx as u32))).flatten();

        let own = program.resolve(class, name, descriptor);
        let callee = match invocation {
            Invocation::Virtual if program.is_overridden(name, descriptor) => {
                Some(Callee::Virtual(program.own_class(class).map(|_| class), name, descriptor))
            }
            _ => own.map(Callee::Known),
        };
        if let Some(callee) = callee {
            let others = own.is_none().then(|| self.temporary());
            let call = Call { callee, arguments: arguments.clone(), result, thrown: self.thrown(instruction), others };
            self.all.facts.call(&mut self.body, call);
            if let Some(others) = others {
                self.body.derives.extend(arguments[0].replace(others).map(|receiver| (receiver, others)));
            }
            self.stored.clear();
        }
        if let Some(own) = own {
            self.body.initialisers.extend(program.initialisers(program.methods[own as usize].0).filter(|_| !has_this));
        }
        let known = self.model(reference, own.is_some())?;
        if own.is_some() && known.1.rules.is_empty() {
            return Some(());
        }

        let types = has_this.then_some("L;").into_iter().chain(parameters);
        let end = |((variable, value), descriptor): ((_, &Value), _)| End {
            variable,
            descriptor,
            key: self.constant(*value),
        };
        let mut ends: Vec<End<'a>> = arguments.into_iter().zip(&values).zip(types).map(end).collect();
        if own.is_none() {
            self.hand_over(
                &ends[usize::from(has_this && (class == OBJECT || class.starts_with("java.lang.String")))..],
            );
        }
        let mut this = if has_this { ends.remove(0) } else { End::default() };
        if has_this && class_name(result_type) == class {
            this.descriptor = result_type;
        }
        let (api, model) = (known.0.clone(), &known.1);
        if let Some(result) = result.filter(|_| self.finds_password(model, &ends)) {
            let source = self.all.facts.variable(self.place, Note::Source("PASSWORD".into(), api.clone()));
            self.body.sources.push(source);
            self.body.derives.push((source, result));
        }
        let result = End { variable: result, descriptor: result_type, key: None };
        let (facts, body) = (&mut self.all.facts, &mut self.body);
        let mut site = Site { facts, body, place: self.place, api, this, arguments: ends, result, is_callback: false };
        if own.is_some() {
            site.add_rules(model)
        } else {
            site.apply(model)
        }
        Some(())
    }

    /// The platform may call back what it is given, here or on another thread. It cannot know an object that is new.
    fn hand_over(&mut self, ends: &[End<'_>]) {
        let stored = std::mem::take(&mut self.stored);
        self.stored = stored.into_iter().filter(|((base, _), _)| self.is_new(*base)).collect();
        let active = ends.iter().filter(|end| !is_value(end.descriptor) && !PASSIVE_TYPES.contains(&end.descriptor));
        self.body.escapes.extend(active.filter_map(|end| end.variable));
    }

    /// An own method's code says what it does, but a list may make it a source or a sink.
    fn model(&mut self, reference: &'a str, is_own: bool) -> Option<Rc<(Name, Model)>> {
        let (program, library, (class, name, descriptor)) = (self.all.program, self.all.library, member(reference)?);
        let look_up = || {
            if let Some(own) = program.own_class(class).filter(|_| is_own) {
                return Rc::new((
                    reference.into(),
                    library.sources_and_sinks(program.ancestors(own), name, descriptor),
                ));
            }
            let mut classes = library.with_ancestors(program.platform_ancestors(class));
            classes.sort_by_key(|class| *class == OBJECT);
            let api = format!("{}.{name}{descriptor}", classes.first().unwrap_or(&class));
            Rc::new((api.into(), library.call(&classes, name, descriptor)))
        };
        Some(Rc::clone(self.all.models.entry(reference).or_insert_with(look_up)))
    }

    /// Whether the call looks a view up by the id of a password field.
    fn finds_password(&self, model: &Model, arguments: &[End<'_>]) -> bool {
        model.rules.iter().any(|(rule, _)| match rule {
            Rule::Into(AccessPath(Root::Global(name), Part::Keyed(nth)), _) if &**name == "views" => arguments
                .get(nth - 1)
                .and_then(|end| end.key.as_ref())
                .is_some_and(|id| self.all.passwords.contains(id)),
            _ => false,
        })
    }
}
