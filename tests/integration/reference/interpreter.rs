//! Takes one invocation through its instructions, calls and holes. What the heap does is left to a [`Heap`].

use std::collections::{BTreeSet, HashMap};

use super::trace::{Call, End, Invocation, Object, Rule, Slot, Step, Target, VALUE, Var};

/// The colour `n` is that of the `n`th parameter.
pub type Colours = BTreeSet<usize>;

/// What a variable holds: an object or a value, and the place of its colours in the [`Heap`].
#[derive(Clone, Copy)]
pub struct Datum {
    pub object: Object,
    pub location: usize,
}

pub trait Heap {
    /// Whether two parameters that are one object can flow into each other.
    const ALIASES_FLOW: bool;

    fn new(parameters: usize) -> Self;
    fn datum(&mut self, object: Object, colours: Colours) -> Datum;
    /// A datum that is new, or that comes out of a hole.
    fn fresh(&mut self, object: Object, colours: Colours) -> Datum;
    fn colours(&self, datum: Datum) -> Colours;
    fn contents(&self, datum: Datum) -> Colours;
    fn load(&mut self, holder: Datum, field: String, object: Object) -> Datum;
    fn store(&mut self, holder: Datum, field: String, datum: Datum);
    fn pour(&mut self, into: Datum, colours: &Colours);
    fn refer(&mut self, from: Object, to: Object);
    fn share(&mut self, _original: Object, _copy: Object) {}
    /// The colours that flow into a parameter, once the invocation has ended.
    fn reaching_parameter(&self, parameter: Datum) -> Colours;
    fn reaching_result(&self, result: Datum) -> Colours;
}

/// The result or the exception with which an invocation or a call ended.
type Exit = Option<Datum>;

struct Interpreter<H> {
    heap: H,
    statics: Datum,
    implicit: bool,
}

/// The flows of one invocation, as sources and sinks.
pub fn flows<H: Heap>(invocation: &Invocation, implicit: bool) -> BTreeSet<(String, String)> {
    let count = invocation.parameters.len();
    let mut heap = H::new(count);
    let statics = heap.datum(Object::MAX, Colours::new());
    let parameters: Vec<_> =
        invocation.parameters.iter().enumerate().map(|(nth, (_, object))| heap.datum(*object, [nth].into())).collect();
    let mut interpreter = Interpreter { heap, statics, implicit };
    let result = interpreter.run(invocation, &parameters).filter(|_| invocation.returns());

    let name = |nth: usize| match nth + usize::from(!invocation.method.has_receiver) {
        0 => "this".to_owned(),
        number => format!("arg#{number}"),
    };
    let heap = interpreter.heap;
    let mut flows = BTreeSet::new();
    for (sink, parameter) in parameters.iter().enumerate() {
        for &source in heap.reaching_parameter(*parameter).range(..count) {
            let is_alias = parameter.object != VALUE && parameter.object == parameters[source].object;
            if source != sink && (H::ALIASES_FLOW || !is_alias) {
                flows.insert((name(source), name(sink)));
            }
        }
    }
    if let Some(result) = result {
        flows.extend(heap.reaching_result(result).range(..count).map(|&source| (name(source), "return".into())));
    }
    flows
}

impl<H: Heap> Interpreter<H> {
    fn run(&mut self, invocation: &Invocation, parameters: &[Datum]) -> Exit {
        let names = invocation.parameters.iter().map(|(name, _)| *name);
        let mut variables: HashMap<Var, Datum> = names.zip(parameters.iter().copied()).collect();
        let mut thrown = None;
        for step in &invocation.steps {
            let holder = |name: &Option<Var>| name.map_or(self.statics, |name| variables[name]);
            let (to, datum) = match step {
                Step::Literal(to) => (to, self.heap.datum(VALUE, Colours::new())),
                Step::New(to, object) => (to, self.heap.fresh(*object, Colours::new())),
                Step::Copy(to, from) => (to, variables[from]),
                Step::Op(to, operands) => {
                    let colours = operands.iter().flat_map(|operand| self.heap.colours(variables[operand])).collect();
                    (to, self.heap.datum(VALUE, colours))
                }
                Step::Load { to, holder: name, slot, object } => {
                    let mut datum = self.heap.load(holder(name), slot.key(), *object);
                    if let (true, Slot::Element(Some(index), _)) = (self.implicit, slot) {
                        let colours = &self.heap.colours(datum) | &self.heap.colours(variables[index]);
                        datum = self.heap.datum(*object, colours);
                    }
                    (to, datum)
                }
                Step::Store { holder: name, slot, from } => {
                    self.heap.store(holder(name), slot.key(), variables[from]);
                    continue;
                }
                Step::Branch => continue,
                Step::Initialiser(initialiser) => {
                    self.run(initialiser, &[]);
                    continue;
                }
                Step::Call(call) => {
                    let operands: Vec<_> = call.operands.iter().map(|operand| variables[operand]).collect();
                    let exit = self.call(call, &operands);
                    let End::Result(to, object) = &call.end else {
                        thrown = exit.filter(|_| matches!(call.end, End::Thrown));
                        continue;
                    };
                    (to, self.arrive(exit, *object))
                }
                Step::Throw(exception) => {
                    thrown = Some(variables[exception]);
                    continue;
                }
                Step::Catch(to, object) => (to, self.arrive(thrown.take(), *object)),
                Step::Return(result) => return result.map(|result| variables[result]),
                Step::Unwind => break,
            };
            variables.insert(to, datum);
        }
        thrown
    }

    fn arrive(&mut self, left: Option<Datum>, object: Object) -> Datum {
        match left {
            Some(left) if left.object == object => left,
            _ => self.heap.fresh(object, self.contents(left.as_slice())),
        }
    }

    fn contents(&self, data: &[Datum]) -> Colours {
        data.iter().flat_map(|datum| self.heap.contents(*datum)).collect()
    }

    fn call(&mut self, call: &Call, operands: &[Datum]) -> Exit {
        let (callee, arguments) = match &call.target {
            Target::Recorded(callee) => (callee, operands),
            Target::Lambda(callee) => (callee, &operands[1..]),
            Target::Hole { model, callbacks } => return self.hole(call, operands, model.as_deref(), callbacks),
        };
        let captured = callee.parameters.len() - arguments.len();
        let parameter = |(nth, (_, object)): (usize, &(Var, Object))| match nth.checked_sub(captured) {
            Some(argument) => self.arrive(Some(arguments[argument]), *object),
            None => self.heap.load(operands[0], format!("#{nth}"), *object),
        };
        let parameters: Vec<_> = callee.parameters.iter().enumerate().map(parameter).collect();
        self.run(callee, &parameters)
    }

    fn hole(&mut self, call: &Call, operands: &[Datum], model: Option<&[Rule]>, callbacks: &[Invocation]) -> Exit {
        let (receiver, arguments) = operands.split_at(usize::from(call.method.has_receiver));
        let named = |name: &str| match name {
            "this" => receiver,
            "args" => arguments,
            "last" => &arguments[arguments.len() - 1..],
            "return" => &[],
            "operands" => operands,
            _ => &arguments[name["arg#".len()..].parse::<usize>().unwrap() - 1..][..1],
        };
        let rules = model.unwrap_or(&[["operands", "->", "operands"], ["operands", "->", "return"]]);
        let flows: Vec<_> =
            rules.iter().filter(|rule| matches!(rule[1], "->" | "=>") || rule[1] == "~>" && self.implicit).collect();
        let sources: Vec<_> = rules
            .iter()
            .filter(|rule| matches!(rule[1], "->" | "=>"))
            .flat_map(|rule| named(rule[0]))
            .copied()
            .collect();

        let mut given = Colours::new();
        let mut met: Vec<_> = operands.iter().map(|operand| operand.object).collect();
        for callback in callbacks {
            let pool = &self.contents(&sources) | &given;
            let parameter = |&(_, object): &(Var, Object)| {
                let operand = operands.iter().find(|operand| object != VALUE && operand.object == object);
                operand.copied().unwrap_or_else(|| self.heap.fresh(object, pool.clone()))
            };
            let parameters: Vec<_> = callback.parameters.iter().map(parameter).collect();
            let exit = self.run(callback, &parameters);
            given.extend(self.contents(exit.as_slice()));
            met.extend(parameters.iter().chain(&exit).map(|datum| datum.object));
        }

        let pool = &self.contents(&sources) | &given;
        let read: Vec<_> = flows.iter().map(|[from, _, to]| (&self.contents(named(from)) | &given, *to)).collect();
        let mut result = Colours::new();
        for (colours, to) in read {
            named(to).iter().for_each(|operand| self.heap.pour(*operand, &colours));
            if to == "return" || to == "this" && call.method.name.ends_with("<init>") {
                result.extend(colours);
            }
        }

        let returned = if let End::Result(_, object) = call.end { object } else { VALUE };
        let objects = |name| match name {
            "return" => vec![returned],
            _ => named(name).iter().map(|operand| operand.object).collect(),
        };
        for [from, _, to] in rules.iter().filter(|rule| rule[1] == "=>") {
            let mut copies = objects(to);
            copies.extend((*to == "this" && call.method.name.ends_with("<init>")).then_some(returned));
            objects(from).iter().for_each(|original| copies.iter().for_each(|copy| self.heap.share(*original, *copy)));
        }
        met.push(returned);
        let mut references: Vec<_> =
            rules.iter().filter(|rule| rule[1] == "holds").map(|[from, _, to]| (objects(from), objects(to))).collect();
        references.extend(model.is_none().then(|| (met.clone(), met)));
        for (holders, held) in references {
            holders.iter().for_each(|from| held.iter().for_each(|to| self.heap.refer(*from, *to)));
        }
        Some(self.heap.fresh(returned, if matches!(call.end, End::Thrown) { pool } else { result }))
    }
}
