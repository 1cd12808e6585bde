//! Which definition each register holds where it is read. Giving each its own variable makes locals flow-sensitive.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tracelode_core::trace::code::{Instruction, Method, Operation};

/// Registers times the places where ways meet. Compilers stay far below it.
const MAX_CELLS: usize = 4_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Value {
    Undefined,
    /// As the register held it at the start.
    Parameter(u16),
    /// Of the instruction at this index. A call's result is the call's.
    Result(u32),
    /// One of several that meet in a register at the instruction of this index.
    Merge(u32, u16),
}

#[derive(Default)]
pub(super) struct Values {
    /// For each instruction that can be reached, what its registers hold before it.
    pub operands: Vec<Option<SmallVec<[Value; 4]>>>,
    pub merged: FxHashMap<(u32, u16), BTreeSet<Value>>,
    /// Whether something jumps to an instruction.
    pub is_target: Vec<bool>,
}

pub(super) fn index_of(instructions: &[Instruction], pc: u32) -> Option<usize> {
    instructions.binary_search_by_key(&pc, |instruction| instruction.pc).ok()
}

pub(super) fn jumps(instruction: &Instruction) -> impl Iterator<Item = u32> {
    instruction.targets.iter().chain(instruction.handlers.iter().flat_map(|it| it.iter())).copied()
}

impl Values {
    /// `None` if the method is too large.
    pub fn of(method: &Method) -> Option<Self> {
        let code = &method.instructions[..];
        let mut values =
            Values { operands: vec![None; code.len()], is_target: vec![false; code.len()], ..Values::default() };
        code.iter().flat_map(jumps).filter_map(|pc| index_of(code, pc)).for_each(|idx| values.is_target[idx] = true);
        if values.is_target.iter().filter(|it| **it).count() * usize::from(method.registers) > MAX_CELLS {
            return None;
        }
        let start: Vec<Value> = (0..method.registers).map(Value::Parameter).collect();
        let mut states = FxHashMap::from_iter([(0, start.clone())]);
        let mut pending = BTreeSet::from([0]);
        while let Some(first) = pending.pop_first() {
            values.walk(code, first, states[&first].clone(), &mut |target, arriving| {
                let mut is_changed = !states.contains_key(&target);
                let known = states.entry(target).or_insert_with(|| arriving.to_vec());
                for (register, (known, arriving)) in (0..=u16::MAX).zip(known.iter_mut().zip(arriving)) {
                    let merge = Value::Merge(target as u32, register);
                    if known != arriving && *known != merge {
                        (*known, is_changed) = (merge, true);
                    }
                }
                pending.extend(is_changed.then_some(target));
            });
        }
        let mut merged = FxHashMap::<_, BTreeSet<Value>>::default();
        let mut note = |target: usize, arriving: &[Value]| {
            for (register, (known, arriving)) in (0..=u16::MAX).zip(states[&target].iter().zip(arriving)) {
                if *known == Value::Merge(target as u32, register) && known != arriving {
                    merged.entry((target as u32, register)).or_default().insert(*arriving);
                }
            }
        };
        note(0, &start);
        states.iter().for_each(|(first, state)| values.walk(code, *first, state.clone(), &mut note));
        Some(Values { merged, ..values })
    }

    /// Runs from one place where ways meet to the next, and tells `arrive` of each way out.
    fn walk(
        &mut self,
        code: &[Instruction],
        first: usize,
        mut state: Vec<Value>,
        arrive: &mut dyn FnMut(usize, &[Value]),
    ) {
        for (idx, instruction) in code.iter().enumerate().skip(first) {
            if idx > first && self.is_target[idx] {
                return arrive(idx, &state);
            }
            let held = |register: &u16| state.get(usize::from(*register)).copied().unwrap_or(Value::Undefined);
            let operands: SmallVec<[Value; 4]> = instruction.registers.iter().map(held).collect();
            jumps(instruction).filter_map(|pc| index_of(code, pc)).for_each(|target| arrive(target, &state));
            use Operation::*;
            let written = match instruction.opcode.operation() {
                Move => operands.get(1).copied(),
                MoveResult => Some(Value::Result((idx as u32).saturating_sub(1))),
                MoveException | Constant | Cast | New | LoadElement | Load | LoadStatic | Compute | Update => {
                    Some(Value::Result(idx as u32))
                }
                _ => None,
            };
            let register = instruction.registers.first().and_then(|register| state.get_mut(usize::from(*register)));
            register.into_iter().zip(written).for_each(|(register, value)| *register = value);
            self.operands[idx] = Some(operands);
            if matches!(instruction.opcode.operation(), Return | Throw | Goto) {
                return;
            }
        }
    }
}
