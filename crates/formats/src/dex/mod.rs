//! Android's DEX files, versions 35 to 40. No crate for them both decodes instructions and survives damage.

mod body;
mod bytes;
mod pools;

use tracelode_core::trace::code::{Access, Class, Field, Method};

pub use self::bytes::Damage;
use self::bytes::{Budget, Cursor, Read};
use self::pools::{Pools, item, table};

const NO_INDEX: u32 = u32::MAX;
const LITTLE_ENDIAN: u32 = 0x1234_5678;
/// Where the checksum's bytes start, and where the header has the file's size and its first table.
const SUMMED_FROM: usize = 12;
const SIZE_AT: usize = 32;
const TABLES_AT: usize = 56;

pub fn is_dex(head: &[u8]) -> bool {
    matches!(head, [b'd', b'e', b'x', b'\n', b'0', b'0'..=b'9', b'0'..=b'9', 0, ..])
}

pub fn parse(file: &[u8]) -> Result<Vec<Class>, Damage> {
    let budget = Budget::of(file);
    let mut header = Cursor::new(file, &budget);
    if !is_dex(file) {
        return Err(header.damage("is not that of a DEX file"));
    }
    if !(&b"035"[..]..=b"040").contains(&&file[4..7]) {
        return Err(header.damage(format_args!("has version {}; 035 to 040 are read", file[4..7].escape_ascii())));
    }
    let (checksum, mut sizes) = (header.to(8, "the header").u32()?, header.to(SIZE_AT, "the header"));
    let (size, _, order) = (sizes.u32()? as usize, sizes.u32()?, sizes.u32()?);
    if order != LITTLE_ENDIAN {
        return Err(sizes.damage("is not little-endian"));
    }
    let summed = file.get(SUMMED_FROM..size);
    let summed =
        summed.ok_or_else(|| header.damage(format_args!("gives {size} bytes, and the file has {}", file.len())))?;
    if adler2::adler32_slice(summed) != checksum {
        return Err(header.damage("has a checksum that the content does not match"));
    }
    header.at = TABLES_AT;
    let pools = Pools::read(&mut header)?;
    table(&mut header, "the table of classes", |definition| class(definition, &pools))
}

fn class(definition: &mut Cursor<'_>, pools: &Pools) -> Read<Class> {
    let mut words = [0; 8];
    words.iter_mut().try_for_each(|word| definition.u32().map(|read| *word = read))?;
    let [name, access, superclass, interfaces, source_file, _, members, _] = words;
    let given = |index: u32| (index != NO_INDEX).then_some(index);
    let mut class = Class {
        name: pools.class(name, definition)?,
        access: Access(access),
        superclass: given(superclass).map(|index| pools.class(index, definition)).transpose()?,
        interfaces: pools.type_list(*definition, interfaces)?.into_iter().map(|(_, name)| name.clone()).collect(),
        source_file: given(source_file).map(|index| pools.string(index, definition)).transpose()?,
        ..Class::default()
    };
    if members != 0 {
        let named = |damage: Damage| Damage { cause: format!("in {}, {}", class.name, damage.cause), ..damage };
        (class.fields, class.methods) =
            self::members(definition.to(members, "the list of members"), pools).map_err(named)?;
    }
    Ok(class)
}

fn members(mut list: Cursor<'_>, pools: &Pools) -> Read<(Vec<Field>, Vec<Method>)> {
    let (mut fields, mut methods) = (Vec::new(), Vec::new());
    let counts = [list.unsigned()?, list.unsigned()?, list.unsigned()?, list.unsigned()?];
    // Static fields, other fields, direct methods and virtual ones.
    for (group, count) in counts.into_iter().enumerate() {
        let mut index = 0_u32;
        for _ in 0..count {
            index = index.saturating_add(list.unsigned()?);
            let member = item(if group < 2 { &pools.fields } else { &pools.methods }, index, &list)?;
            list.spend(member.reference.len())?;
            let (name, descriptor, access) = (member.name.clone(), member.descriptor.clone(), Access(list.unsigned()?));
            if group < 2 {
                fields.push(Field { name, descriptor, access });
                continue;
            }
            let (registers, instructions) = match list.unsigned()? {
                0 => Default::default(),
                offset => body::read(list.to(offset, "a method"), pools)?,
            };
            methods.push(Method { name, descriptor, access, registers, instructions });
        }
    }
    Ok((fields, methods))
}
