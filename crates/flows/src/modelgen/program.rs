//! A recording's sites, compiled so that the machine needs no names.

use std::ops::Range;

use rustc_hash::FxHashMap;
use tracelode_core::trace::{Entry, Id, Instruction, MAX_SITES, Member, MethodName};

use super::colouring::Slot;
use super::holes::{BaseModels, Effect};
use crate::interner::Interner;

/// A variable's place in its frame.
pub(super) type Register = u16;

/// Never written, so it has no colours.
const NOTHING: Register = 0;
/// Never read.
const DISCARD: Register = 1;
/// Always the holder of the static fields.
pub(super) const CLASS: Register = 2;
const RESERVED: usize = 3;

/// The lambda fields `#0`, `#1`, ... get these numbers in every program.
const CAPTURES: u32 = 256;

#[derive(Clone, Copy, Debug)]
pub(super) enum Op {
    /// Stands for every site that the program lacks, so that reading events needs no check.
    Unknown,
    Start {
        entry: Entry,
        method: u32,
    },
    Param(Register),
    Literal(Register),
    New(Register),
    Copy {
        to: Register,
        from: Register,
    },
    Binary {
        to: Register,
        left: Register,
        right: Register,
    },
    /// An operation on more than two variables, which [`Program::operands`] lists.
    Many {
        to: Register,
        operands: u32,
    },
    /// `mark` is the field's bit in a summary of what an invocation touched.
    LoadField {
        to: Register,
        holder: Register,
        slot: Slot,
        mark: u8,
    },
    LoadElement {
        to: Register,
        holder: Register,
        index: Register,
    },
    StoreField {
        holder: Register,
        from: Register,
        slot: Slot,
        mark: u8,
    },
    StoreElement {
        holder: Register,
        from: Register,
    },
    Call(u32),
    Result(Register),
    Return(Register),
    Throw(Register),
    Unwind,
    Catch(Register),
    Branch,
}

/// Marks below this one stand for fields.
pub(super) const ELEMENT_MARK: u8 = 61;
pub(super) const MODEL_MARK: u8 = 62;
pub(super) const WORST_CASE_MARK: u8 = 63;

#[derive(Debug)]
pub(super) struct Call {
    /// The receiver, if there is one, and the arguments.
    pub operands: Box<[Register]>,
    /// What it does if it turns out to be a hole.
    pub effect: Effect,
}

#[derive(Debug)]
pub(super) struct Method {
    pub id: i32,
    /// The receiver counts.
    pub parameters: usize,
    pub is_static: bool,
    pub is_constructor: bool,
    pub registers: usize,
}

#[derive(Debug, Default)]
pub struct Program {
    pub(super) ops: Vec<Op>,
    pub(super) calls: Vec<Call>,
    pub(super) methods: Vec<Method>,
    pub(super) operands: Vec<Box<[Register]>>,
    /// The most registers of any method.
    pub(super) widest: usize,
    fields: Interner<Box<str>>,
    /// Each site's place in `ops`.
    places: Vec<u32>,
}

impl Program {
    /// The number by which the machine knows a site.
    #[inline]
    pub fn place(&self, site: i32) -> u32 {
        self.places.get(site.cast_unsigned() as usize).copied().unwrap_or(0)
    }

    /// A step of a path: `.name` or `[]`.
    pub(super) fn step_name(&self, slot: Slot) -> String {
        match slot.as_field().map(|field| &self.fields.items[field as usize]) {
            Some(field) => format!(".{}", field.rsplit('.').next().unwrap_or(field)),
            None => "[]".into(),
        }
    }

    /// `this`, `arg#1` or `return`, for a place in an invocation's flows.
    pub(super) fn port_name(&self, method: u32, port: usize) -> String {
        match &self.methods[method as usize] {
            method if port == method.parameters => "return".into(),
            method if method.is_static => format!("arg#{}", port + 1),
            _ if port == 0 => "this".into(),
            _ => format!("arg#{port}"),
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.ops[..]) + 4 * self.places.len() + 128 * self.calls.len() + 64 * self.fields.items.len()
    }
}

pub(super) fn capture(nth: usize) -> Slot {
    Slot::field(u32::try_from(nth).unwrap_or(u32::MAX).min(CAPTURES - 1))
}

/// Takes a recording's methods, then their sites.
pub struct ProgramBuilder<'a> {
    program: Program,
    models: &'a BaseModels,
    methods: FxHashMap<i32, u32>,
    variables: FxHashMap<(u32, String), Register>,
}

impl<'a> ProgramBuilder<'a> {
    pub fn new(models: &'a BaseModels) -> Self {
        let program = Program { ops: vec![Op::Unknown], ..Program::default() };
        let (methods, variables) = Default::default();
        let mut builder = ProgramBuilder { program, models, methods, variables };
        for nth in 0..CAPTURES {
            builder.field(&format!("#{nth}"));
        }
        builder
    }

    pub fn method(&mut self, id: i32, name: &str, parameters: usize, is_static: bool) {
        self.methods.insert(id, self.program.methods.len() as u32);
        self.program.methods.push(Method {
            id,
            parameters,
            is_static,
            is_constructor: name == "<init>",
            registers: RESERVED,
        });
    }

    pub fn site(&mut self, site: i32, method_id: i32, instruction: &Instruction) -> Result<(), String> {
        let place = usize::try_from(site).ok().filter(|&site| site < MAX_SITES).ok_or("its number is out of range")?;
        let method = *self.methods.get(&method_id).ok_or_else(|| format!("there is no method {method_id}"))?;
        let op = self.compile(method, instruction).ok_or("its method has too many variables")?;
        let Program { ops, places, .. } = &mut self.program;
        ops.push(op);
        places.resize(places.len().max(place + 1), 0);
        places[place] = ops.len() as u32 - 1;
        Ok(())
    }

    pub fn finish(mut self) -> Program {
        self.program.widest = self.program.methods.iter().map(|method| method.registers).max().unwrap_or(RESERVED);
        self.program
    }

    fn field(&mut self, name: &str) -> (Slot, u8) {
        let number = self.program.fields.number(name.into());
        (Slot::field(number), (Id::of(name).0 % u64::from(ELEMENT_MARK)) as u8)
    }

    fn register(&mut self, method: u32, name: &str) -> Option<Register> {
        let registers = &mut self.program.methods[method as usize].registers;
        let next = Register::try_from(*registers).ok();
        if let Some(known) = self.variables.get(&(method, name.to_owned())) {
            return Some(*known);
        }
        *registers += 1;
        self.variables.insert((method, name.to_owned()), next?);
        next
    }

    fn register_or(&mut self, method: u32, name: Option<&String>, otherwise: Register) -> Option<Register> {
        name.map_or(Some(otherwise), |name| self.register(method, name))
    }

    fn registers<'n>(&mut self, method: u32, names: impl Iterator<Item = &'n String>) -> Option<Box<[Register]>> {
        names.map(|name| self.register(method, name)).collect()
    }

    fn compile(&mut self, method: u32, instruction: &Instruction) -> Option<Op> {
        Some(match instruction {
            Instruction::Start(entry) => Op::Start { entry: *entry, method },
            Instruction::Param(x) => Op::Param(self.register(method, x)?),
            Instruction::Literal(x) => Op::Literal(self.register(method, x)?),
            Instruction::New(x) => Op::New(self.register(method, x)?),
            Instruction::Copy { to, from } => {
                Op::Copy { to: self.register(method, to)?, from: self.register(method, from)? }
            }
            Instruction::Op { to, from } => {
                let (to, from) = (self.register(method, to)?, self.registers(method, from.iter())?);
                match *from {
                    [left] => Op::Binary { to, left, right: NOTHING },
                    [left, right] => Op::Binary { to, left, right },
                    _ => {
                        self.program.operands.push(from);
                        Op::Many { to, operands: self.program.operands.len() as u32 - 1 }
                    }
                }
            }
            Instruction::Load { to, holder, member } => {
                let (to, holder) = (self.register(method, to)?, self.register_or(method, holder.as_ref(), CLASS)?);
                match member {
                    Member::Field(name) => {
                        let (slot, mark) = self.field(name);
                        Op::LoadField { to, holder, slot, mark }
                    }
                    Member::Element(index) => {
                        Op::LoadElement { to, holder, index: self.register_or(method, index.as_ref(), NOTHING)? }
                    }
                }
            }
            Instruction::Store { holder, member, from } => {
                let (holder, from) = (self.register_or(method, holder.as_ref(), CLASS)?, self.register(method, from)?);
                match member {
                    Member::Field(name) => {
                        let (slot, mark) = self.field(name);
                        Op::StoreField { holder, from, slot, mark }
                    }
                    Member::Element(_) => Op::StoreElement { holder, from },
                }
            }
            Instruction::Call { callee, receiver, arguments } => {
                let operands = self.registers(method, receiver.iter().chain(arguments))?;
                self.call(callee, usize::from(receiver.is_some())..operands.len(), operands)
            }
            Instruction::Result(x) => Op::Result(self.register_or(method, x.as_ref(), DISCARD)?),
            Instruction::Return(x) => Op::Return(self.register_or(method, x.as_ref(), NOTHING)?),
            Instruction::Throw(x) => Op::Throw(self.register(method, x)?),
            Instruction::Unwind => Op::Unwind,
            Instruction::Catch(x) => Op::Catch(self.register(method, x)?),
            Instruction::Branch(_) => Op::Branch,
        })
    }

    fn call(&mut self, callee: &MethodName, arguments: Range<usize>, operands: Box<[Register]>) -> Op {
        self.program.calls.push(Call { effect: self.models.effect(callee, arguments), operands });
        Op::Call(self.program.calls.len() as u32 - 1)
    }
}
