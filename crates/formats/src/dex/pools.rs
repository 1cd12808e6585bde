//! The strings, types, fields and methods that the rest of a DEX file refers to by number.

use tracelode_core::trace::code::{Name, Pool, class_name};

use super::bytes::{Cursor, Read};

/// A field or a method.
pub(super) struct Member {
    pub name: Name,
    pub descriptor: Name,
    /// With its class.
    pub reference: Name,
}

#[derive(Default)]
pub(super) struct Pools {
    strings: Vec<Name>,
    /// Each as a descriptor, and as a class.
    types: Vec<(Name, Name)>,
    pub fields: Vec<Member>,
    pub methods: Vec<Member>,
}

pub(super) fn item<'a, T>(pool: &'a [T], index: impl Into<u32>, cursor: &Cursor<'_>) -> Read<&'a T> {
    let index = index.into();
    pool.get(index as usize).ok_or_else(|| cursor.damage(format_args!("refers to item {index} of {}", pool.len())))
}

/// Reads the table whose size and offset are next in the header.
pub(super) fn table<'a, T>(
    header: &mut Cursor<'a>,
    what: &'static str,
    mut each: impl FnMut(&mut Cursor<'a>) -> Read<T>,
) -> Read<Vec<T>> {
    let (count, offset) = (header.u32()?, header.u32()?);
    let mut cursor = header.to(offset, what);
    (0..count).map(|_| each(&mut cursor)).collect()
}

/// Java's own UTF-8, which spells out each half of a surrogate pair. A lone half becomes U+FFFD.
fn text(bytes: &[u8]) -> Option<Name> {
    if let Ok(text) = str::from_utf8(bytes) {
        return Some(text.into());
    }
    let (mut units, mut bytes) = (Vec::new(), bytes.iter().map(|byte| u16::from(*byte)));
    while let Some(first) = bytes.next() {
        let mut more = || bytes.next().filter(|byte| byte & 0xc0 == 0x80).map(|byte| byte & 0x3f);
        units.push(match first {
            0x00..0x80 => first,
            0xc0..0xe0 => (first & 0x1f) << 6 | more()?,
            0xe0..0xf0 => (first & 0x0f) << 12 | more()? << 6 | more()?,
            _ => return None,
        });
    }
    Some(String::from_utf16_lossy(&units).into())
}

impl Pools {
    /// `header` is at the size of the strings, and ends up at that of the classes.
    pub fn read(header: &mut Cursor<'_>) -> Read<Self> {
        let strings = table(header, "the table of strings", |ids| {
            let mut string = ids.to(ids.clone().u32()?, "a string");
            ids.at += 4;
            string.unsigned()?;
            text(string.until_zero()?).ok_or_else(|| string.damage("is not UTF-8"))
        })?;
        let types = table(header, "the table of types", |ids| {
            let descriptor: &Name = item(&strings, ids.u32()?, ids)?;
            ids.spend(descriptor.len())?;
            Ok((descriptor.clone(), class_name(descriptor).into()))
        })?;
        let mut pools = Pools { strings, types, ..Pools::default() };
        let prototypes: Vec<Name> = table(header, "the table of prototypes", |ids| {
            let (_, result, parameters) = (ids.u32()?, ids.u32()?, ids.u32()?);
            let parameters: String = pools.type_list(*ids, parameters)?.iter().map(|(it, _)| &**it).collect();
            let result = &item(&pools.types, result, ids)?.0;
            ids.spend(result.len())?;
            Ok(format!("({parameters}){result}").into())
        })?;
        let descriptors: Vec<Name> = pools.types.iter().map(|(descriptor, _)| descriptor.clone()).collect();
        pools.fields = table(header, "the table of fields", |ids| pools.member(ids, &descriptors, ":"))?;
        pools.methods = table(header, "the table of methods", |ids| pools.member(ids, &prototypes, ""))?;
        Ok(pools)
    }

    fn member(&self, ids: &mut Cursor<'_>, descriptors: &[Name], joint: &str) -> Read<Member> {
        let (class, descriptor) = (self.class(ids.u16()?.into(), ids)?, item(descriptors, ids.u16()?, ids)?.clone());
        let name = self.string(ids.u32()?, ids)?;
        ids.spend(class.len() + name.len() + descriptor.len())?;
        Ok(Member { reference: format!("{class}.{name}{joint}{descriptor}").into(), name, descriptor })
    }

    pub fn type_list(&self, cursor: Cursor<'_>, offset: u32) -> Read<Vec<&(Name, Name)>> {
        let mut list = cursor.to(offset, "a list of types");
        let count = if offset == 0 { 0 } else { list.u32()? };
        let next = |_| item(&self.types, list.u16()?, &list).and_then(|it| list.spend(it.0.len()).map(|()| it));
        (0..count).map(next).collect()
    }

    pub fn string(&self, index: u32, cursor: &Cursor<'_>) -> Read<Name> {
        item(&self.strings, index, cursor).cloned()
    }

    pub fn class(&self, index: u32, cursor: &Cursor<'_>) -> Read<Name> {
        Ok(item(&self.types, index, cursor)?.1.clone())
    }

    pub fn reference(&self, pool: Pool, index: u32, cursor: &Cursor<'_>) -> Read<Option<Name>> {
        Ok(Some(match pool {
            Pool::String => self.string(index, cursor)?,
            Pool::Type => self.class(index, cursor)?,
            Pool::Field => item(&self.fields, index, cursor)?.reference.clone(),
            Pool::Method => item(&self.methods, index, cursor)?.reference.clone(),
            Pool::Other => return Ok(None),
        }))
    }
}
