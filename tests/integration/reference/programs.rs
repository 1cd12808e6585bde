//! Random programs. Each instruction is drawn as it runs, on a real heap, so every trace is a possible one.

use std::collections::{BTreeMap, HashMap};

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::trace::{Call, End, Invocation, Method, Object, Rule, Slot, Step, Target, VALUE, Var};

const NAMES: [Var; 8] = ["this", "a", "b", "c", "d", "e", "x", "y"];
/// So few objects exist beforehand that arguments often share some.
const OLD_OBJECTS: Object = 14;
const STATICS: Object = Object::MAX;

/// An unrecorded method, and its base model if it has one.
pub type Native = (Method, Option<Vec<Rule>>);

#[derive(Clone, Copy)]
pub enum Shape {
    Short,
    /// One chain of calls that has more than 64 parameters live.
    Deep,
    /// Over 20,000 events, most of them in the middle of a few invocations.
    Long,
}

/// How an invocation ended, with the object that it returned or threw.
type Exit = Result<Object, Object>;

#[derive(Default)]
struct Frame {
    variables: BTreeMap<Var, Object>,
    steps: Vec<Step>,
}

impl Frame {
    fn assign(&mut self, to: Var, object: Object, step: Step) {
        self.variables.insert(to, object);
        self.steps.push(step);
    }
}

pub struct Machine<'a> {
    rng: ChaCha8Rng,
    class: String,
    natives: &'a [Native],
    heap: HashMap<(Object, String), Object>,
    last_object: Object,
    /// Old objects are numbered from here, and statics named after it, so that a change starts a separate world.
    world: Object,
}

/// Unrecorded methods: every third has no model, and every fifth is a constructor.
pub fn natives(seed: u64) -> Vec<Native> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let native = |nth: usize| {
        let constructor = nth.is_multiple_of(5);
        let method = Method {
            name: format!("ext.N{nth}.{}", if constructor { "<init>" } else { "run" }),
            has_receiver: constructor || rng.random_bool(0.6),
            arguments: rng.random_range(1..=3),
            has_result: !constructor && rng.random_bool(0.8),
        };
        let mut sources = ["args", "last", "arg#1", "arg#2", "arg#3"][..2 + method.arguments].to_vec();
        sources.extend(method.has_receiver.then_some(["this"; 2]).into_iter().flatten());
        let mut sinks = sources.clone();
        sinks.extend(method.has_result.then_some(["return"; 3]).into_iter().flatten());
        let rule = |_| {
            let arrow = *["->", "=>", "~>", "holds"].choose(&mut rng).unwrap();
            [*sources.choose(&mut rng).unwrap(), arrow, *sinks.choose(&mut rng).unwrap()]
        };
        let model = (!nth.is_multiple_of(3)).then(|| (0..nth % 4).map(rule).collect());
        (method, model)
    };
    (0..90).map(native).collect()
}

impl<'a> Machine<'a> {
    /// Runs the program `seed`, whose methods are those of the class `p.P<seed>`.
    pub fn run(seed: u64, shape: Shape, natives: &'a [Native]) -> Vec<Invocation> {
        let (rng, class) = (ChaCha8Rng::seed_from_u64(seed), format!("p.P{seed}"));
        let mut machine = Machine { rng, class, natives, heap: HashMap::new(), last_object: OLD_OBJECTS, world: 0 };
        match shape {
            Shape::Short => (0..3).map(|_| machine.outermost(3)).collect(),
            Shape::Deep => vec![machine.chain(24, 0, None).0],
            Shape::Long => vec![machine.chain(5, 21_000, None).0],
        }
    }

    fn chance(&mut self, percent: u32) -> bool {
        self.rng.random_ratio(percent, 100)
    }

    fn new_object(&mut self) -> Object {
        self.last_object += 1;
        self.last_object
    }

    fn old_object_or_value(&mut self) -> Object {
        if self.chance(30) { VALUE } else { self.world + self.rng.random_range(1..=OLD_OBJECTS) }
    }

    /// Mostly `object` itself, but now and then it is boxed or unboxed on its way.
    fn passed(&mut self, object: Object) -> Object {
        match self.chance(4) {
            true if object == VALUE => self.new_object(),
            true => VALUE,
            false => object,
        }
    }

    /// The name tells the signature, so methods are met again, by themselves too.
    fn method(&mut self, kind: &str, parameters: usize) -> Method {
        let (has_receiver, has_result) = (parameters > 0 && self.chance(50), self.chance(75));
        let name = format!("{}.{kind}{parameters}_{}{}", self.class, u8::from(has_receiver), u8::from(has_result));
        Method { name, has_receiver, arguments: parameters - usize::from(has_receiver), has_result }
    }

    fn target(&mut self) -> Var {
        NAMES.choose(&mut self.rng).unwrap()
    }

    fn variable(&mut self, frame: &mut Frame) -> Var {
        if frame.variables.is_empty() {
            frame.assign("x", VALUE, Step::Literal("x"));
        }
        frame.variables.keys().nth(self.rng.random_range(0..frame.variables.len())).unwrap()
    }

    fn variables(&mut self, frame: &mut Frame, count: usize) -> Vec<Var> {
        (0..count).map(|_| self.variable(frame)).collect()
    }

    /// What a field holds. That of an object from before the trace is drawn when it is first read.
    fn read(&mut self, holder: Object, key: String) -> Object {
        let unknown = if holder == VALUE { VALUE } else { self.old_object_or_value() };
        *self.heap.entry((holder, key)).or_insert(unknown)
    }

    fn write(&mut self, holder: Object, key: String, object: Object) {
        if holder != VALUE {
            self.heap.insert((holder, key), object);
        }
    }

    fn slot(&mut self, frame: &mut Frame) -> (Option<Var>, Object, Slot) {
        let field = *["f", "g"].choose(&mut self.rng).unwrap();
        if self.chance(12) {
            return (None, STATICS, Slot::Field(format!("p.World{}.{field}", self.world)));
        }
        let holder = self.variable(frame);
        let object = frame.variables[holder];
        // Every third object is an array.
        let slot = if object.is_multiple_of(3) {
            Slot::Element(self.chance(70).then(|| self.variable(frame)), self.rng.random_range(0..2))
        } else {
            Slot::Field(field.into())
        };
        (Some(holder), object, slot)
    }

    /// Runs one random instruction. An error is an exception that nothing has caught yet.
    fn step(&mut self, frame: &mut Frame, depth: usize) -> Result<(), Object> {
        let to = self.target();
        match self.rng.random_range(0..100) {
            0..3 => frame.assign(to, VALUE, Step::Literal(to)),
            3..11 => {
                let object = self.new_object();
                frame.assign(to, object, Step::New(to, object));
            }
            11..15 => {
                let from = self.variable(frame);
                frame.assign(to, frame.variables[from], Step::Copy(to, from));
            }
            15..21 => {
                let count = self.rng.random_range(1..=3);
                let operands = self.variables(frame, count);
                frame.assign(to, VALUE, Step::Op(to, operands));
            }
            21..46 => {
                let (holder, place, slot) = self.slot(frame);
                let object = self.read(place, slot.key());
                frame.assign(to, object, Step::Load { to, holder, slot, object });
            }
            46..66 => {
                let ((holder, place, slot), from) = (self.slot(frame), self.variable(frame));
                self.write(place, slot.key(), frame.variables[from]);
                frame.steps.push(Step::Store { holder, slot, from });
            }
            66..68 => {
                let exception = self.variable(frame);
                frame.steps.push(Step::Throw(exception));
                return Err(frame.variables[exception]);
            }
            68 => return Err(self.new_object()),
            69..78 => return self.hole(frame, depth),
            78..93 if depth > 0 => {
                let count = self.rng.random_range(0..=4);
                let (method, operands) = (self.method("m", count), self.variables(frame, count));
                let objects: Vec<_> = operands.iter().map(|operand| self.passed(frame.variables[operand])).collect();
                let (callee, exit) = self.invoke(method.clone(), &objects, depth - 1);
                return self.close(frame, method, operands, Target::Recorded(callee), exit);
            }
            93..98 if depth > 0 => return self.lambda(frame, depth),
            98 if depth > 0 => {
                let name = format!("{}.<clinit>", self.class);
                let method = Method { name, has_receiver: false, arguments: 0, has_result: false };
                let (initialiser, exit) = self.invoke(method, &[], depth - 1);
                frame.steps.push(Step::Initialiser(initialiser));
                // The runtime throws an error of its own in place of the initialiser's.
                return exit.map(drop).map_err(|_| self.new_object());
            }
            _ => frame.steps.push(Step::Branch),
        }
        Ok(())
    }

    fn close(
        &mut self,
        frame: &mut Frame,
        method: Method,
        operands: Vec<Var>,
        target: Target,
        exit: Exit,
    ) -> Result<(), Object> {
        let makes_value = method.name.ends_with("<init>") && frame.variables[operands[0]] == VALUE;
        let end = match exit {
            Ok(_) if makes_value => End::Result(self.target(), VALUE),
            Ok(object) if method.has_result => End::Result(self.target(), self.passed(object)),
            Ok(_) => End::Void,
            Err(_) => End::Thrown,
        };
        if let End::Result(to, object) = end {
            frame.variables.insert(to, object);
        }
        frame.steps.push(Step::Call(Call { method, operands, target, end }));
        exit.map(drop)
    }

    fn hole(&mut self, frame: &mut Frame, depth: usize) -> Result<(), Object> {
        let (method, model) = self.natives.choose(&mut self.rng).unwrap().clone();
        let operands = self.variables(frame, method.arguments + usize::from(method.has_receiver));
        let mut known: Vec<_> = operands.iter().map(|operand| frame.variables[operand]).collect();
        if self.chance(20) {
            self.write(known[0], "f".into(), known[known.len() - 1]);
        }
        known.extend([self.read(known[0], "f".into()), self.new_object(), self.new_object(), VALUE]);
        let mut exit = if self.chance(10) { Err(self.new_object()) } else { Ok(*known.choose(&mut self.rng).unwrap()) };
        let mut callbacks = Vec::new();
        while depth > 0 && self.chance(30) {
            let count = self.rng.random_range(0..=3);
            let objects: Vec<_> = (0..count).map(|_| *known.choose(&mut self.rng).unwrap()).collect();
            let method = self.method("back", count);
            let (callback, its_exit) = self.invoke(method, &objects, depth - 1);
            callbacks.push(callback);
            if self.chance(40) {
                exit = its_exit;
                break;
            }
        }
        self.close(frame, method, operands, Target::Hole { model, callbacks }, exit)
    }

    /// Calls a lambda that is made here, or one that some variable already holds.
    fn lambda(&mut self, frame: &mut Frame, depth: usize) -> Result<(), Object> {
        let (captured, arguments) = (self.rng.random_range(0..=2), self.rng.random_range(0..=2));
        let mut lambda = self.variable(frame);
        if frame.variables[lambda] == VALUE || self.chance(60) {
            let object = self.new_object();
            lambda = self.target();
            frame.assign(lambda, object, Step::New(lambda, object));
            for (nth, from) in self.variables(frame, captured).into_iter().enumerate() {
                self.write(object, format!("#{nth}"), frame.variables[from]);
                frame.steps.push(Step::Store { holder: Some(lambda), slot: Slot::Field(format!("#{nth}")), from });
            }
        }
        let mut operands = self.variables(frame, arguments);
        let mut objects: Vec<_> =
            (0..captured).map(|nth| self.read(frame.variables[lambda], format!("#{nth}"))).collect();
        objects.extend(operands.iter().map(|operand| self.passed(frame.variables[operand])));
        operands.insert(0, lambda);
        let body = self.method("lambda", objects.len());
        let called = Method { name: "ext.Function.apply".into(), has_receiver: true, arguments, ..body };
        let (callee, exit) = self.invoke(body, &objects, depth - 1);
        self.close(frame, called, operands, Target::Lambda(callee), exit)
    }

    fn catch(&mut self, frame: &mut Frame, exception: Object) {
        let (to, object) = (self.target(), self.passed(exception));
        frame.assign(to, object, Step::Catch(to, object));
    }

    /// Runs a few instructions, up to the first exception that is not caught.
    fn block(&mut self, frame: &mut Frame, depth: usize, catch_percent: u32) -> Result<(), Object> {
        for _ in 0..self.rng.random_range(1..=9) {
            match self.step(frame, depth) {
                Err(exception) if self.chance(catch_percent) => self.catch(frame, exception),
                outcome => outcome?,
            }
        }
        Ok(())
    }

    fn invoke_with(
        &mut self,
        method: Method,
        objects: &[Object],
        body: impl FnOnce(&mut Self, &mut Frame) -> Result<(), Object>,
    ) -> (Invocation, Exit) {
        let names = &NAMES[usize::from(!method.has_receiver)..];
        let parameters: Vec<_> = names.iter().copied().zip(objects.iter().copied()).collect();
        let mut frame = Frame { variables: parameters.iter().copied().collect(), steps: Vec::new() };
        let exit = body(self, &mut frame).map(|()| method.has_result.then(|| self.variable(&mut frame)));
        frame.steps.push(exit.map_or(Step::Unwind, Step::Return));
        let exit = exit.map(|result| result.map_or(VALUE, |result| frame.variables[result]));
        (Invocation { method, parameters, steps: frame.steps }, exit)
    }

    fn invoke(&mut self, method: Method, objects: &[Object], depth: usize) -> (Invocation, Exit) {
        self.invoke_with(method, objects, |machine, frame| machine.block(frame, depth, 50))
    }

    fn outermost(&mut self, depth: usize) -> Invocation {
        let objects: Vec<_> = (0..self.rng.random_range(1..=5)).map(|_| self.old_object_or_value()).collect();
        let method = self.method("m", objects.len());
        self.invoke(method, &objects, depth).0
    }

    /// `links` nested invocations, the innermost of which idles for `idle` events.
    fn chain(&mut self, links: usize, idle: usize, given: Option<(Method, Vec<Object>)>) -> (Invocation, Exit) {
        let (method, objects) =
            given.unwrap_or_else(|| (self.method("link", 4), (0..4).map(|_| self.old_object_or_value()).collect()));
        self.invoke_with(method, &objects, |machine, frame| {
            machine.block(frame, 0, 100)?;
            if links == 1 {
                machine.idle(frame, idle);
            } else {
                let (method, operands) = (machine.method("link", 4), machine.variables(frame, 4));
                let objects = operands.iter().map(|operand| frame.variables[operand]).collect();
                let (callee, exit) = machine.chain(links - 1, idle, Some((method.clone(), objects)));
                if let Err(exception) = machine.close(frame, method, operands, Target::Recorded(callee), exit) {
                    machine.catch(frame, exception);
                }
            }
            machine.block(frame, 0, 50)
        })
    }

    /// Work on unrelated objects, across which the open invocations have to remember theirs.
    /// Were it related, they would end with every possible flow, and tell nothing.
    fn idle(&mut self, frame: &mut Frame, mut events: usize) {
        let home = self.world;
        while events > 0 {
            self.world = self.last_object;
            self.last_object += OLD_OBJECTS;
            let name = format!("{}.idle", self.class);
            let method = Method { name, has_receiver: false, arguments: 0, has_result: false };
            let (callee, _) = self.invoke_with(method.clone(), &[], |machine, frame| {
                (0..4).try_for_each(|_| machine.block(frame, 2, 100))
            });
            events = events.saturating_sub(callee.events());
            let call = Call { method, operands: Vec::new(), target: Target::Recorded(callee), end: End::Void };
            frame.steps.push(Step::Call(call));
        }
        self.world = home;
    }
}
