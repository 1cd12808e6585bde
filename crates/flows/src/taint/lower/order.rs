//! The two ways in which the order of a method's statements counts for fields, though the heap as a whole has none.
//!
//! A load sees only the store that came just before it. And a load from an object that the method has made does not see
//! the stores that the method makes after it.

use tracelode_core::trace::code::Operation;

use super::Lowerer;
use crate::taint::facts::{Field, Slot, Variable};
use crate::taint::values::{Value, jumps};

/// A load from a new object, or a store into one.
pub(super) struct Access {
    idx: usize,
    base: Value,
    field: Field,
    variable: Variable,
    is_store: bool,
}

/// Marks a load that is not to get the field's late stores.
const EARLY: Field = 1 << 31;

impl Lowerer<'_, '_, '_> {
    pub(super) fn is_new(&self, base: Value) -> bool {
        matches!(base, Value::Result(idx) if self.code[idx as usize].opcode.operation() == Operation::New)
    }

    pub(super) fn load(&mut self, idx: usize, base: Value, field: Field) -> Option<()> {
        let to = self.read(Value::Result(idx as u32))?;
        if let Some(value) = self.stored.get(&(base, field)).copied() {
            let from = self.read(value)?;
            self.body.assigns.push((from, to));
        } else if self.is_new(base) {
            self.accesses.push(Access { idx, base, field, variable: to, is_store: false });
        } else {
            let base = self.read(base)?;
            self.body.load(base, Slot::Field(field), to);
            self.body.derives.push((base, to));
        }
        Some(())
    }

    pub(super) fn store(&mut self, idx: usize, value: Value, base: Value, field: Field) -> Option<()> {
        // Any other object may be this one.
        self.stored.retain(|(_, other), _| *other != field);
        self.stored.insert((base, field), value);
        let from = self.read(value)?;
        if self.is_new(base) {
            self.accesses.push(Access { idx, base, field, variable: from, is_store: true });
        } else {
            let base = self.read(base)?;
            self.body.store(from, base, Slot::Field(field));
        }
        Some(())
    }

    pub(super) fn add_accesses(&mut self) {
        let (code, mut accesses) = (self.code, std::mem::take(&mut self.accesses));
        let back_jumps =
            code.iter().flat_map(|it| jumps(it).filter(|target| *target <= it.pc).map(|target| target..=it.pc));
        let loops: Vec<_> = if accesses.is_empty() { Vec::new() } else { back_jumps.collect() };
        accesses.sort_by_key(|access| (access.base, access.field, access.idx));
        for same in accesses.chunk_by(|one, other| (one.base, one.field) == (other.base, other.field)) {
            let Some(base) = self.read(same[0].base) else { continue };
            let is_once = |access: &Access| loops.iter().all(|span| !span.contains(&code[access.idx].pc));
            let early = same.iter().take_while(|access| !access.is_store && is_once(access)).count();
            let mut stored_in = same[0].field;
            if early > 0 && early < same.len() {
                let late = self.all.facts.field(&format!("late {stored_in}"));
                self.all.late_fields.insert(std::mem::replace(&mut stored_in, late), late);
            }
            for (nth, access) in same.iter().enumerate() {
                match access.is_store {
                    true => self.body.store(access.variable, base, Slot::Field(stored_in)),
                    false => self.body.load(
                        base,
                        Slot::Field(access.field | if nth < early { EARLY } else { 0 }),
                        access.variable,
                    ),
                }
            }
        }
    }
}

impl super::Lowering<'_, '_> {
    /// Once all methods are lowered, lets every load but the early ones see the late stores.
    pub fn join_late_fields(&mut self) {
        for body in &mut self.facts.bodies {
            let late =
                body.loads.iter().filter_map(|(base, field, to)| Some((*base, *self.late_fields.get(field)?, *to)));
            let late: Vec<_> = late.collect();
            body.loads.iter_mut().for_each(|(_, field, _)| *field &= !EARLY);
            body.loads.extend(late);
        }
    }
}
