//! The facts of one method, from its instructions.

mod calls;
mod constants;
mod order;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use tracelode_core::trace::code::{Access, Instruction, Name, Operation, member, signature};

use super::facts::{Body, Facts, Field, Note, Place, Slot, Variable};
use super::library::{Library, Model};
use super::program::{MethodId, Program};
use super::values::{Value, Values, index_of};

/// What the lowering of all methods shares.
pub(super) struct Lowering<'a, 'p> {
    pub program: &'p Program<'a>,
    pub library: &'a Library,
    pub facts: Facts<'a>,
    /// The ids of the layouts' password fields.
    pub passwords: FxHashSet<String>,
    /// The actions that the manifest's filters name.
    pub actions: FxHashSet<&'a str>,
    /// By the reference in a call: the platform's method in full, and its model.
    pub models: FxHashMap<&'a str, Rc<(Name, Model)>>,
    /// For a field, the one that takes the stores which come after all loads from a new object.
    pub late_fields: FxHashMap<Field, Field>,
}

struct Lowerer<'a, 'p, 'l> {
    all: &'l mut Lowering<'a, 'p>,
    code: &'a [Instruction],
    values: &'l Values,
    body: Body,
    place: Place,
    variables: FxHashMap<Value, Variable>,
    /// Merges whose variables are used, and have yet to get their inputs.
    merges: Vec<(u32, u16)>,
    /// What was last stored in a field of an object, on the only way here.
    stored: FxHashMap<(Value, Field), Value>,
    accesses: Vec<order::Access>,
    /// Whether it makes an intent filter, whose actions may be any of its texts.
    has_filter: bool,
}

impl<'a> Lowering<'a, '_> {
    /// `None` if the method is too large.
    pub fn lower(&mut self, id: MethodId) -> Option<Body> {
        let method = self.program.method(id);
        let (code, values) = (&method.instructions[..], Values::of(method)?);
        let has_filter = code
            .iter()
            .filter_map(|it| it.reference.as_ref())
            .any(|it| it.starts_with("android.content.IntentFilter."));
        let (body, variables, merges, stored, accesses) = Default::default();
        let place = Place { method: id, instruction: None };
        let mut lowerer =
            Lowerer { all: self, code, values: &values, body, place, variables, merges, stored, accesses, has_filter };

        let this = (!method.access.has(Access::STATIC)).then_some("L;");
        let parameters: Vec<&str> = this.into_iter().chain(signature(&method.descriptor)?.0).collect();
        let mut register = usize::from(method.registers).saturating_sub(parameters.iter().map(|it| width(it)).sum());
        for parameter in parameters {
            let variable = lowerer.all.facts.variable(place, Note::Parameter);
            lowerer.variables.insert(Value::Parameter(register as u16), variable);
            lowerer.body.parameters.push(variable);
            register += width(parameter);
        }
        (lowerer.body.result, lowerer.body.thrown) = (Some(lowerer.temporary()), Some(lowerer.temporary()));
        for (idx, operands) in values.operands.iter().enumerate() {
            if values.is_target[idx] {
                lowerer.stored.clear();
            }
            lowerer.place.instruction = Some(idx as u32);
            operands.as_ref().map(|operands| lowerer.instruction(idx, operands));
        }
        lowerer.add_accesses();
        while let Some(merge) = lowerer.merges.pop() {
            let to = lowerer.variables[&Value::Merge(merge.0, merge.1)];
            for input in values.merged.get(&merge).into_iter().flatten() {
                lowerer.read(*input).into_iter().for_each(|from| lowerer.body.assigns.push((from, to)));
            }
        }
        lowerer.body.initialisers.sort_unstable();
        lowerer.body.initialisers.dedup();
        Some(lowerer.body)
    }
}

fn width(descriptor: &str) -> usize {
    if matches!(descriptor, "J" | "D") { 2 } else { 1 }
}

impl<'a> Lowerer<'a, '_, '_> {
    fn temporary(&mut self) -> Variable {
        self.all.facts.variable(self.place, Note::Plain)
    }

    /// `None` for what can hold neither an object that matters nor taint.
    fn read(&mut self, value: Value) -> Option<Variable> {
        if let Some(known) = self.variables.get(&value) {
            return Some(*known);
        }
        let (idx, note) = match value {
            Value::Undefined | Value::Parameter(_) => return None,
            Value::Merge(idx, register) => {
                self.merges.push((idx, register));
                (idx, Note::Plain)
            }
            Value::Result(idx) => {
                let instruction = &self.code[idx as usize];
                let reference = instruction.reference.as_deref().unwrap_or_default();
                match instruction.opcode.operation() {
                    Operation::Constant if self.tracked_name(value).is_none() => return None,
                    Operation::Load | Operation::LoadStatic => (idx, Note::Read(reference)),
                    Operation::Invoke(_) => (idx, Note::Result(reference)),
                    Operation::MoveException => (idx, Note::Caught),
                    _ => (idx, Note::Plain),
                }
            }
        };
        let variable = self.all.facts.variable(Place { instruction: Some(idx), ..self.place }, note);
        if let Some(name) = self.tracked_name(value) {
            self.body.allocations.push((self.all.facts.name(&name), variable));
        }
        self.variables.insert(value, variable);
        Some(variable)
    }

    /// `None` if there is nothing to add.
    fn instruction(&mut self, idx: usize, operands: &[Value]) -> Option<()> {
        let (instruction, result) = (&self.code[idx], Value::Result(idx as u32));
        let (operand, reference) = (|nth: usize| operands.get(nth).copied(), instruction.reference.as_deref());
        match instruction.opcode.operation() {
            Operation::Return => {
                let from = self.read(operand(0)?)?;
                self.body.assigns.push((from, self.body.result?));
            }
            Operation::Cast => {
                let cast = (self.read(operand(0)?)?, self.all.facts.types.len() as u32, self.read(result)?);
                self.all.facts.types.push(reference?);
                self.body.casts.push(cast);
            }
            Operation::New | Operation::MoveException => {
                let (to, class) = (self.read(result)?, reference.and_then(|name| self.all.program.own_class(name)));
                let allocation = self.all.facts.allocation(class, false);
                self.all.facts.allocations[allocation as usize].is_text = reference == Some("java.lang.String");
                self.body.allocations.push((allocation, to));
                self.body.initialisers.extend(self.all.program.initialisers(class?));
            }
            Operation::NewFilledArray => {
                let array = self.read(result)?;
                self.body.allocations.push((self.all.facts.allocation(None, false), array));
                for (nth, element) in operands.iter().enumerate() {
                    let slot = Slot::Content(Some(self.all.facts.field(&format!("[{nth}]"))));
                    self.read(*element).into_iter().for_each(|from| self.body.store(from, array, slot));
                }
            }
            Operation::Throw => {
                let (exception, thrown) = (self.read(operand(0)?)?, self.thrown(instruction)?);
                self.body.extracts.push((exception, thrown));
                self.catchers(instruction).into_iter().for_each(|caught| self.body.assigns.push((exception, caught)));
            }
            Operation::LoadElement => {
                let (array, slot, to) = (self.read(operand(1)?)?, self.element(operand(2)?), self.read(result)?);
                self.body.load(array, slot, to);
                self.body.derives.push((array, to));
            }
            Operation::StoreElement => {
                let (from, array, slot) = (self.read(operand(0)?)?, self.read(operand(1)?)?, self.element(operand(2)?));
                self.body.store(from, array, slot);
            }
            Operation::Load => {
                let field = self.field(reference?)?;
                self.load(idx, operand(1)?, field)?;
            }
            Operation::Store => {
                let field = self.field(reference?)?;
                self.store(idx, operand(0)?, operand(1)?, field)?;
            }
            Operation::LoadStatic => {
                let assign = (self.static_field(reference?)?, self.read(result)?);
                self.body.assigns.push(assign);
            }
            Operation::StoreStatic => {
                let (to, from) = (self.static_field(reference?)?, self.read(operand(0)?)?);
                self.body.assigns.push((from, to));
            }
            Operation::Invoke(invocation) => self.invoke(idx, invocation, operands)?,
            operation @ (Operation::Compute | Operation::Update) => {
                for input in operands.iter().skip(usize::from(operation == Operation::Compute)) {
                    let derive = self.read(*input).and_then(|from| Some((from, self.read(result)?)));
                    self.body.derives.extend(derive);
                }
            }
            Operation::Other | Operation::Move | Operation::MoveResult | Operation::Constant | Operation::Goto => {}
        }
        Some(())
    }

    fn element(&mut self, index: Value) -> Slot {
        Slot::Content(self.constant(index).map(|index| self.all.facts.field(&format!("[{index}]"))))
    }

    /// A field of the platform goes by its bare name, which is how a model names it.
    fn field(&mut self, reference: &str) -> Option<Field> {
        let (class, name, descriptor) = member(reference)?;
        Some(match self.all.program.field_owner(class, name, descriptor) {
            Some(owner) => self.all.facts.field(&format!("{owner}.{name}:{descriptor}")),
            None => self.all.facts.field(name),
        })
    }

    fn static_field(&mut self, reference: &str) -> Option<Variable> {
        let (class, name, descriptor) = member(reference)?;
        // The platform's are constants, or objects such as `System.out` that nothing is read back from.
        let owner = self.all.program.field_owner(class, name, descriptor)?;
        self.body.initialisers.extend(self.all.program.initialisers(owner));
        Some(self.all.facts.global(&format!("{owner}.{name}:{descriptor}")).0)
    }

    /// The variables of the handlers around an instruction.
    fn catchers(&mut self, instruction: &Instruction) -> Vec<Variable> {
        let handlers = instruction.handlers.iter().flat_map(|it| it.iter()).filter_map(|pc| index_of(self.code, *pc));
        let handlers: Vec<usize> =
            handlers.filter(|idx| self.code[*idx].opcode.operation() == Operation::MoveException).collect();
        handlers.into_iter().filter_map(|idx| self.read(Value::Result(idx as u32))).collect()
    }

    /// Where the taint of an exception from an instruction goes: to any of its handlers, and on to the caller.
    fn thrown(&mut self, instruction: &Instruction) -> Option<Variable> {
        let catchers = self.catchers(instruction);
        if catchers.is_empty() {
            return self.body.thrown;
        }
        let thrown = self.temporary();
        self.body.derives.extend(catchers.into_iter().chain(self.body.thrown).map(|to| (thrown, to)));
        Some(thrown)
    }
}
