//! The numbers and texts that a method spells out, which serve as keys and as the addresses of intents.

use tracelode_core::trace::code::{Operation, Pool};

use super::Lowerer;
use crate::taint::program::OBJECT;
use crate::taint::values::Value;

const MAX_DEPTH: u32 = 4;
/// Those of `const/4` up to `const-wide/high16`.
const NUMBERS: std::ops::RangeInclusive<u8> = 0x12..=0x19;
const CONST_CLASS: u8 = 0x1c;

impl Lowerer<'_, '_, '_> {
    /// A number in decimal, a text, or the name of a class.
    pub(super) fn constant(&self, value: Value) -> Option<String> {
        self.folded(value, MAX_DEPTH)
    }

    fn folded(&self, value: Value, depth: u32) -> Option<String> {
        let Value::Result(idx) = value else { return None };
        let (instruction, operands) = (&self.code[idx as usize], self.values.operands[idx as usize].as_ref()?);
        let operand = |nth: usize| self.folded(*operands.get(nth)?, depth.checked_sub(1)?);
        let number = |nth: usize| operand(nth)?.parse::<usize>().ok();
        match (instruction.opcode, instruction.reference.as_deref()) {
            (opcode, _) if NUMBERS.contains(&opcode.0) => instruction.literal.map(|it| it.to_string()),
            (opcode, text) if opcode.pool() == Pool::String || opcode.0 == CONST_CLASS => text.map(str::to_owned),
            (opcode, Some(method)) if matches!(opcode.operation(), Operation::Invoke(_)) => {
                match method.strip_prefix("java.lang.String.")?.strip_suffix(")Ljava/lang/String;")? {
                    "concat(Ljava/lang/String;" => Some(operand(0)? + &operand(1)?),
                    "substring(I" => operand(0)?.get(number(1)?..).map(str::to_owned),
                    "substring(II" => operand(0)?.get(number(1)?..number(2)?).map(str::to_owned),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// A text that may address an intent or name a class to make. Only these become objects, as all would be too many.
    pub(super) fn tracked_name(&self, value: Value) -> Option<String> {
        let Value::Result(idx) = value else { return None };
        let (opcode, program) = (self.code[idx as usize].opcode, self.all.program);
        let text = self.constant(value).filter(|_| !NUMBERS.contains(&opcode.0))?;
        let is_tracked = match program.own_class(&text) {
            Some(class) if opcode.0 == CONST_CLASS => program
                .ancestors(class)
                .iter()
                .any(|it| *it != OBJECT && it.starts_with("android") && program.own_class(it).is_none()),
            Some(_) => true,
            None => opcode.0 != CONST_CLASS && (self.has_filter || self.all.actions.contains(text.as_str())),
        };
        is_tracked.then_some(text)
    }
}
