//! Interprets a thread's events: keeps its frames and variables, and tells a colouring what moves where.

mod unrecorded;

use tracelode_core::trace::{Entry, Execution, MAX_DEPTH, VALUE};

use super::colouring::{Basis, Colouring, STATICS, Slot, Value};
use super::program::{CLASS, Call, ELEMENT_MARK, Method, Op, Program, Register, capture};

/// An invocation that has ended.
pub(super) struct Ended<E> {
    pub method: u32,
    pub first_seq: u64,
    pub last_seq: u64,
    /// A summary of the fields and the kinds of holes that it touched.
    pub touched: u64,
    pub ending: E,
}

impl<E> Ended<E> {
    pub fn events(&self) -> u64 {
        self.last_seq - self.first_seq + 1
    }
}

struct Frame<'p, D> {
    method: u32,
    first_seq: u64,
    entry: Entry,
    /// Where its registers start.
    base: usize,
    callers_touched: u64,
    call: Option<&'p Call>,
    /// Whether the open call reached recorded code, and so is no hole.
    answered: bool,
    /// What the open call's target returned or threw, or what this frame threw.
    outcome: Value<D>,
    /// The colours of what callbacks gave to the open call.
    gathered: D,
    /// Where the objects that those callbacks met start in [`Machine::met`].
    met_from: usize,
}

pub(super) struct Machine<'p, C: Colouring> {
    program: &'p Program,
    pub colouring: C,
    implicit: bool,
    registers: Vec<Value<C::Label>>,
    frames: Vec<Frame<'p, C::Label>>,
    /// The innermost frame's `base`, and where its registers end.
    base: usize,
    top: usize,
    touched: u64,
    /// The parameters of an invocation that is starting. They are coloured together.
    targets: Vec<Register>,
    parameters: Vec<Value<C::Label>>,
    met: Vec<u64>,
}

impl<'p, C: Colouring> Machine<'p, C> {
    pub fn new(program: &'p Program, colouring: C, implicit: bool) -> Self {
        Machine {
            program,
            colouring,
            implicit,
            // The room for the widest method keeps even a site of the wrong method within bounds.
            registers: vec![Value::default(); program.widest],
            frames: Vec::new(),
            base: 0,
            top: 0,
            touched: 0,
            targets: Vec::new(),
            parameters: Vec::new(),
            met: Vec::new(),
        }
    }

    /// The method and first event of each open invocation, the outermost first.
    pub fn open(&self) -> impl Iterator<Item = (u32, u64)> {
        self.frames.iter().map(|frame| (frame.method, frame.first_seq))
    }

    /// The first event of the outermost open invocation that began at `seq` or later.
    pub fn first_open_from(&self, seq: u64) -> Option<u64> {
        self.frames.get(self.frames.partition_point(|frame| frame.first_seq < seq)).map(|frame| frame.first_seq)
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.registers[..]) + size_of_val(&self.frames[..]) + size_of_val(&self.met[..])
    }

    /// Interprets the events from `first_seq` on. Fails with the first one that cannot follow those before it.
    pub fn run(
        &mut self,
        events: &[Execution],
        first_seq: u64,
        mut ended: impl FnMut(Ended<C::Ending>),
    ) -> Result<(), u64> {
        for (seq, event) in (first_seq..).zip(events) {
            self.colouring.at(seq);
            match self.program.ops[event.site as usize] {
                Op::Copy { to, from } => {
                    let value = self.get(from);
                    self.set(to, value);
                }
                Op::Literal(to) => self.set(to, Value::default()),
                Op::Branch => {}
                Op::Unknown => return Err(seq),
                Op::Binary { to, left, right } => self.compute(to, &[left, right]),
                Op::Many { to, operands } => self.compute(to, &self.program.operands[operands as usize]),
                Op::New(to) => {
                    let value = self.colouring.arrive(event.object, C::Label::default());
                    self.set(to, value);
                }
                Op::LoadField { to, holder, slot, mark } => {
                    self.touched |= 1 << mark;
                    let label = self.colouring.load(self.get(holder), slot, event.object);
                    self.set(to, Value { object: event.object, label });
                }
                Op::LoadElement { to, holder, index } => self.load_element(to, holder, index, event),
                Op::StoreField { holder, from, slot, mark } => {
                    self.touched |= 1 << mark;
                    self.colouring.store(self.get(holder), slot, self.get(from));
                }
                Op::StoreElement { holder, from } => {
                    self.touched |= 1 << ELEMENT_MARK;
                    self.colouring.store(self.get(holder), Slot::element(event.element), self.get(from));
                }
                Op::Start { entry, method } => self.start(entry, method, seq).ok_or(seq)?,
                Op::Param(to) => self.bind(to, event.object).ok_or(seq)?,
                Op::Call(call) => {
                    let frame = self.frames.last_mut().ok_or(seq)?;
                    frame.call = Some(&self.program.calls[call as usize]);
                    (frame.answered, frame.gathered) = (false, C::Label::default());
                }
                Op::Result(to) | Op::Catch(to) => {
                    let throws = matches!(self.program.ops[event.site as usize], Op::Catch(_));
                    let value = self.settle(event.object, throws).ok_or(seq)?;
                    self.set(to, value);
                }
                Op::Throw(from) => self.frames.last_mut().ok_or(seq)?.outcome = self.get(from),
                Op::Return(from) => {
                    let value = self.get(from);
                    let value = Value { label: self.colouring.pass(value.label, Basis::Observed), ..value };
                    ended(self.leave(value, value, seq).ok_or(seq)?);
                }
                Op::Unwind => {
                    let thrown = self.frames.last().ok_or(seq)?.outcome.object;
                    let exception = self.settle(thrown, true).ok_or(seq)?;
                    ended(self.leave(Value::default(), exception, seq).ok_or(seq)?);
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn get(&self, register: Register) -> Value<C::Label> {
        self.registers[self.base + usize::from(register)]
    }

    #[inline]
    fn set(&mut self, register: Register, value: Value<C::Label>) {
        self.registers[self.base + usize::from(register)] = value;
    }

    #[inline]
    fn compute(&mut self, to: Register, operands: &[Register]) {
        let label =
            operands.iter().fold(C::Label::default(), |label, &from| self.colouring.join(label, self.get(from).label));
        let label = self.colouring.pass(label, Basis::Observed);
        self.set(to, Value { object: VALUE, label });
    }

    #[inline]
    fn load_element(&mut self, to: Register, holder: Register, index: Register, event: &Execution) {
        self.touched |= 1 << ELEMENT_MARK;
        let mut label = self.colouring.load(self.get(holder), Slot::element(event.element), event.object);
        if self.implicit {
            let selector = self.colouring.pass(self.get(index).label, Basis::Implicit);
            let both = self.colouring.join(label, selector);
            label = self.colouring.arrive(event.object, both).label;
        }
        self.set(to, Value { object: event.object, label });
    }

    #[inline]
    fn start(&mut self, entry: Entry, method: u32, seq: u64) -> Option<()> {
        if self.frames.len() >= MAX_DEPTH || !self.targets.is_empty() {
            return None;
        }
        let entry = match self.frames.last_mut() {
            Some(caller) if caller.call.is_some() && entry != Entry::Callback => {
                caller.answered = true;
                entry
            }
            _ => Entry::Callback,
        };
        let definition = &self.program.methods[method as usize];
        (self.base, self.top) = (self.top, self.top + definition.registers);
        if self.registers.len() < self.base + self.program.widest {
            self.registers.resize(self.base + self.program.widest, Value::default());
        }
        self.registers[self.base..self.top].fill(Value::default());
        self.set(CLASS, Value { object: STATICS, label: C::Label::default() });
        self.frames.push(Frame {
            method,
            first_seq: seq,
            entry,
            base: self.base,
            callers_touched: std::mem::take(&mut self.touched),
            call: None,
            answered: false,
            outcome: Value::default(),
            gathered: C::Label::default(),
            met_from: self.met.len(),
        });
        if definition.parameters == 0 {
            self.colouring.begin(seq, &mut []);
        }
        Some(())
    }

    #[inline]
    fn bind(&mut self, to: Register, object: u64) -> Option<()> {
        let frame = self.frames.last()?;
        let (first_seq, method) = (frame.first_seq, &self.program.methods[frame.method as usize]);
        let value = self.incoming(frame.entry, self.targets.len(), method, object);
        self.targets.push(to);
        self.parameters.push(value);
        if self.targets.len() == method.parameters {
            self.colouring.begin(first_seq, &mut self.parameters);
            for (&to, &value) in self.targets.iter().zip(&self.parameters) {
                self.registers[self.base + usize::from(to)] = value;
            }
            self.targets.clear();
            self.parameters.clear();
            // What callbacks of the caller met stays the caller's.
            self.frames.last_mut()?.met_from = self.met.len();
        }
        Some(())
    }

    /// The method's `nth` parameter as the enclosing invocations see it.
    #[inline]
    fn incoming(&mut self, entry: Entry, nth: usize, method: &Method, object: u64) -> Value<C::Label> {
        let caller = self.frames.len().checked_sub(2).map(|at| &self.frames[at]);
        let Some((caller, call)) = caller.and_then(|caller| Some((caller, caller.call?))) else {
            return self.colouring.arrive(object, C::Label::default());
        };
        let (base, gathered) = (caller.base, caller.gathered);
        let operand = |at: usize| {
            call.operands.get(at).map_or_else(Value::default, |&from| self.registers[base + usize::from(from)])
        };
        // A reference to a constructor makes the receiver, and does not hold it.
        let made = usize::from(method.is_constructor);
        let captured = method.parameters.saturating_sub(call.operands.len().saturating_sub(1));
        let value = match entry {
            Entry::Direct => self.renamed(operand(nth), object),
            Entry::Forward if nth < made => self.colouring.arrive(object, C::Label::default()),
            Entry::Forward if nth >= captured => self.renamed(operand(nth - captured + 1), object),
            Entry::Forward => Value { object, label: self.colouring.load(operand(0), capture(nth - made), object) },
            Entry::Callback => {
                let handed_on = (0..call.operands.len()).map(operand).find(|it| it.is_object() && it.object == object);
                handed_on.unwrap_or_else(|| {
                    self.met.extend((object != VALUE).then_some(object));
                    let label = self.pool(call, base, gathered);
                    self.colouring.arrive(object, label)
                })
            }
        };
        Value { object, label: self.colouring.pass(value.label, Basis::Observed) }
    }

    /// A value that was boxed, unboxed or renumbered on its way takes all its contents along.
    #[inline]
    fn renamed(&mut self, value: Value<C::Label>, object: u64) -> Value<C::Label> {
        if value.object == object {
            return value;
        }
        let label = self.colouring.contents(value);
        self.colouring.arrive(object, label)
    }

    #[inline]
    fn leave(&mut self, result: Value<C::Label>, mut leaving: Value<C::Label>, seq: u64) -> Option<Ended<C::Ending>> {
        let frame = self.frames.pop().filter(|_| self.targets.is_empty())?;
        let (ending, touched) = (self.colouring.end(result, &mut leaving.label), self.touched);
        (self.top, self.touched) = (frame.base, touched | frame.callers_touched);
        self.met.truncate(frame.met_from);
        self.base = self.frames.last().map_or(0, |caller| caller.base);
        match self.frames.last_mut() {
            Some(caller) if frame.entry != Entry::Callback => caller.outcome = leaving,
            Some(caller) if caller.call.is_some() => {
                let label = self.colouring.contents(leaving);
                caller.gathered = self.colouring.join(caller.gathered, label);
                self.met.extend(leaving.is_object().then_some(leaving.object));
            }
            _ => {}
        }
        Some(Ended { method: frame.method, first_seq: frame.first_seq, last_seq: seq, touched, ending })
    }

    /// Closes the open call, if there is one, and gives the result or the exception, which is `object`.
    #[inline]
    fn settle(&mut self, object: u64, throws: bool) -> Option<Value<C::Label>> {
        let frame = self.frames.last_mut()?;
        let (outcome, gathered, met_from) = (std::mem::take(&mut frame.outcome), frame.gathered, frame.met_from);
        let value = match frame.call.take() {
            Some(call) if !frame.answered => self.fill_hole(call, gathered, met_from, object, throws),
            _ => self.renamed(outcome, object),
        };
        self.met.truncate(met_from);
        Some(value)
    }
}
