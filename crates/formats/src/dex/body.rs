//! The instructions of one method, with their lines and their exception handlers.

use std::sync::Arc;

use smallvec::SmallVec;
use tracelode_core::trace::code::{Format, Instruction, Opcode};

use super::bytes::{Cursor, Read};
use super::pools::Pools;

/// The first units of the tables that lie among the instructions.
const PACKED_SWITCH: u16 = 0x100;
const SPARSE_SWITCH: u16 = 0x200;
const ARRAY_DATA: u16 = 0x300;
const FILL_ARRAY_DATA: u8 = 0x26;
const CONST_WIDE_HIGH: u8 = 0x19;

/// The number of registers, and the instructions.
pub(super) fn read(mut item: Cursor<'_>, pools: &Pools) -> Read<(u16, Vec<Instruction>)> {
    let (registers, _, _, tries) = (item.u16()?, item.u16()?, item.u16()?, item.u16()?);
    let (debug_offset, units) = (item.u32()?, item.u32()? as usize);
    let (start, mut instructions) = (item.at, Vec::new());
    while item.at < start + 2 * units {
        let place = item;
        let Some(instruction) = instruction(&mut item, start, pools)? else { continue };
        if let Some(register) = instruction.registers.iter().find(|register| **register >= registers) {
            return Err(place.damage(format_args!("uses register {register} of {registers}")));
        }
        instructions.push(instruction);
    }
    if item.at != start + 2 * units {
        return Err(item.damage("ends in the middle of an instruction"));
    }
    item.at += 2 * (units % 2);
    add_handlers(item, tries, &mut instructions)?;
    if debug_offset != 0 {
        add_lines(item.to(debug_offset, "the lines of a method"), &mut instructions)?;
    }
    let is_start = |pc: &&u32| instructions.binary_search_by_key(*pc, |it| it.pc).is_ok();
    match instructions.iter().flat_map(|it| &it.targets).find(|target| !is_start(target)) {
        Some(target) => {
            Err(item.to(start, "a method").damage(format_args!("jumps to {target}, where no instruction starts")))
        }
        None => Ok((registers, instructions)),
    }
}

/// `None` for a table.
fn instruction(code: &mut Cursor<'_>, start: usize, pools: &Pools) -> Read<Option<Instruction>> {
    use Format::*;
    let (place, first) = (*code, code.u16()?);
    let table_bytes = match first {
        PACKED_SWITCH => Some(4 + 4 * usize::from(code.u16()?)),
        SPARSE_SWITCH => Some(8 * usize::from(code.u16()?)),
        ARRAY_DATA => Some((usize::from(code.u16()?) * code.u32()? as usize).next_multiple_of(2)),
        _ => None,
    };
    if let Some(bytes) = table_bytes {
        return code.bytes(bytes).map(|_| None);
    }
    let (pc, opcode) = (((place.at - start) / 2) as u32, Opcode(first as u8));
    let format =
        opcode.format().ok_or_else(|| place.damage(format_args!("has the unknown opcode {:#04x}", opcode.0)))?;
    let (byte, low, high) = (first >> 8, first >> 8 & 0xf, first >> 12);
    let short = |code: &mut Cursor<'_>| code.u16().map(|unit| i64::from(unit.cast_signed()));
    let int = |code: &mut Cursor<'_>| code.u32().map(|units| i64::from(units.cast_signed()));
    let mut registers: SmallVec<[u16; 6]> = match format {
        F10x | F10t | F20t | F30t | F35c | F3rc | F45cc | F4rcc => SmallVec::new(),
        F12x | F22t | F22s | F22c => [low, high][..].into(),
        F11n => [low][..].into(),
        F32x => [code.u16()?, code.u16()?][..].into(),
        F22x => [byte, code.u16()?][..].into(),
        F23x => [byte, code.u8()?.into(), code.u8()?.into()][..].into(),
        F22b => [byte, code.u8()?.into()][..].into(),
        F11x | F21t | F21s | F21h | F21c | F31i | F31t | F31c | F51l => [byte][..].into(),
    };
    let literal = match format {
        F11n => Some((first.cast_signed() >> 12).into()),
        F22b => Some(code.u8()?.cast_signed().into()),
        F21s | F22s => Some(short(code)?),
        F21h => Some(short(code)? << if opcode.0 == CONST_WIDE_HIGH { 48 } else { 16 }),
        F31i => Some(int(code)?),
        F51l => Some(i64::from(code.u32()?) | int(code)? << 32),
        _ => None,
    };
    let jumps = match format {
        F10t => vec![(byte as i8).into()],
        F20t | F21t | F22t => vec![short(code)?],
        F30t => vec![int(code)?],
        F31t if opcode.0 == FILL_ARRAY_DATA => int(code).map(|_| Vec::new())?,
        F31t => cases(place.to(place.at as i64 + 2 * int(code)?, "the table of a switch"))?,
        _ => Vec::new(),
    };
    let reference = match format {
        F21c | F22c | F35c | F3rc | F45cc | F4rcc => pools.reference(opcode.pool(), code.u16()?.into(), &place)?,
        F31c => pools.reference(opcode.pool(), code.u32()?, &place)?,
        _ => None,
    };
    if matches!(format, F35c | F45cc) {
        let four = code.u16()?;
        registers.extend([four & 0xf, four >> 4 & 0xf, four >> 8 & 0xf, four >> 12, low].into_iter().take(high.into()));
    } else if matches!(format, F3rc | F4rcc) {
        let lowest = code.u16()?;
        code.spend(byte.into())?;
        registers.extend((0..byte).map(|nth| lowest.saturating_add(nth)));
    }
    code.bytes(if matches!(format, F45cc | F4rcc) { 2 } else { 0 })?;
    // The lake spells out each use of a name.
    code.spend(reference.as_ref().map_or(0, |name| name.len() / 16))?;
    let targets = jumps.into_iter().map(|jump| u32::try_from(i64::from(pc) + jump).unwrap_or(u32::MAX)).collect();
    Ok(Some(Instruction { pc, line: None, opcode, registers, literal, reference, targets, handlers: None }))
}

fn cases(mut table: Cursor<'_>) -> Read<Vec<i64>> {
    let (kind, count) = (table.u16()?, table.u16()?);
    match kind {
        PACKED_SWITCH => table.bytes(4)?,
        SPARSE_SWITCH => table.bytes(4 * usize::from(count))?,
        _ => return Err(table.damage("is missing")),
    };
    (0..count).map(|_| Ok(table.u32()?.cast_signed().into())).collect()
}

fn add_handlers(mut tries: Cursor<'_>, count: u16, instructions: &mut [Instruction]) -> Read<()> {
    let lists = tries.at + 8 * usize::from(count);
    for _ in 0..count {
        let (first, units) = (tries.u32()?, tries.u16()?);
        let mut list = tries.to(lists + usize::from(tries.clone().u16()?), "a list of handlers");
        tries.at += 2;
        let size = list.signed()?;
        let mut handlers =
            (0..size.unsigned_abs()).map(|_| list.unsigned().and(list.unsigned())).collect::<Read<Vec<_>>>()?;
        if size <= 0 {
            handlers.push(list.unsigned()?);
        }
        if let Some(pc) = handlers.iter().find(|pc| instructions.binary_search_by_key(*pc, |it| it.pc).is_err()) {
            return Err(list.damage(format_args!("has {pc}, where no instruction starts")));
        }
        let [from, to] =
            [first, first.saturating_add(units.into())].map(|pc| instructions.partition_point(|it| it.pc < pc));
        list.spend((to - from) * handlers.len())?;
        let handlers: Arc<[u32]> = handlers.into();
        let covered = instructions[from..to].iter_mut().filter(|it| it.opcode.may_throw());
        covered.for_each(|instruction| instruction.handlers = Some(Arc::clone(&handlers)));
    }
    Ok(())
}

/// Runs the little program that says where each line starts.
fn add_lines(mut program: Cursor<'_>, instructions: &mut [Instruction]) -> Read<()> {
    let (mut line, mut pc) = (program.unsigned()?, 0_u32);
    (0..program.unsigned()?).try_for_each(|_| program.unsigned().map(drop))?;
    let (mut current, mut rest) = (None, instructions.iter_mut().peekable());
    loop {
        let operands = match program.u8()? {
            0 => break,
            1 => program.unsigned().map(|step| pc = pc.saturating_add(step)).map(|()| 0)?,
            2 => program.signed().map(|step| line = line.wrapping_add_signed(step)).map(|()| 0)?,
            3 => 3,
            4 => 4,
            5 | 6 | 9 => 1,
            7 | 8 => 0,
            special => {
                let both = special - 10;
                (line, pc) =
                    (line.wrapping_add_signed(i32::from(both % 15) - 4), pc.saturating_add((both / 15).into()));
                std::iter::from_fn(|| rest.next_if(|it| it.pc < pc)).for_each(|it| it.line = current);
                current = Some(line).filter(|line| i32::try_from(*line).is_ok());
                0
            }
        };
        (0..operands).try_for_each(|_| program.unsigned().map(drop))?;
    }
    rest.for_each(|instruction| instruction.line = current);
    Ok(())
}
