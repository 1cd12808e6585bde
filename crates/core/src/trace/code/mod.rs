//! The code of an Android app, as its package has it.

mod opcode;

use std::sync::Arc;

use smallvec::SmallVec;

pub use self::opcode::{Format, Invocation, Opcode, Operation, Pool};

/// Names recur by the million, so they are shared. A class is dotted, with `$` before a nested one.
pub type Name = Arc<str>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Code {
    pub classes: Vec<Class>,
    pub components: Vec<Component>,
    pub views: Vec<View>,
}

/// The flags of a class or a member.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Access(pub u32);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Class {
    pub name: Name,
    pub access: Access,
    pub superclass: Option<Name>,
    pub interfaces: Vec<Name>,
    pub source_file: Option<Name>,
    pub fields: Vec<Field>,
    pub methods: Vec<Method>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Field {
    pub name: Name,
    pub descriptor: Name,
    pub access: Access,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Method {
    pub name: Name,
    pub descriptor: Name,
    pub access: Access,
    /// The parameters arrive in the last of them.
    pub registers: u16,
    /// In order of `pc`. None if it is abstract or native.
    pub instructions: Vec<Instruction>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Instruction {
    /// In units of two bytes from the method's start.
    pub pc: u32,
    pub line: Option<u32>,
    pub opcode: Opcode,
    pub registers: SmallVec<[u16; 6]>,
    pub literal: Option<i64>,
    /// A string, a class, `Class.field:descriptor` or `Class.method(descriptor)`.
    pub reference: Option<Name>,
    /// Where it may jump.
    pub targets: Box<[u32]>,
    /// Where an exception from it may be caught.
    pub handlers: Option<Arc<[u32]>>,
}

/// What the manifest tells the platform to create.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Component {
    /// `application`, `activity`, `service`, `receiver` or `provider`.
    pub kind: String,
    pub class: String,
    pub is_enabled: bool,
    /// Of its intent filters.
    pub actions: Vec<String>,
}

/// An element of a layout or a menu that has to do with the code.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct View {
    pub file: String,
    pub class: String,
    pub id: Option<u32>,
    pub on_click: Option<String>,
    pub is_password: bool,
}

impl Access {
    pub const PUBLIC: u32 = 0x1;
    pub const PRIVATE: u32 = 0x2;
    pub const PROTECTED: u32 = 0x4;
    pub const STATIC: u32 = 0x8;
    pub const INTERFACE: u32 = 0x200;
    pub const ABSTRACT: u32 = 0x400;

    /// Whether it has any of these flags.
    pub fn has(self, flags: u32) -> bool {
        self.0 & flags != 0
    }

    pub fn visibility(self) -> &'static str {
        let known = [(Self::PUBLIC, "public"), (Self::PROTECTED, "protected"), (Self::PRIVATE, "private")];
        known.into_iter().find(|(flag, _)| self.has(*flag)).map_or("package", |(_, name)| name)
    }
}

/// The class, the name and the descriptor in a reference to a method or a field.
pub fn member(reference: &str) -> Option<(&str, &str, &str)> {
    let (owner, descriptor) = reference.split_at(reference.find(['(', ':'])?);
    let (class, name) = owner.rsplit_once('.')?;
    Some((class, name, descriptor.strip_prefix(':').unwrap_or(descriptor)))
}

/// The descriptors of a method's parameters, and that of its result.
pub fn signature(descriptor: &str) -> Option<(Vec<&str>, &str)> {
    let (mut rest, result) = descriptor.strip_prefix('(')?.split_once(')')?;
    let mut parameters = Vec::new();
    while !rest.is_empty() {
        let element = rest.trim_start_matches('[');
        let length = if element.starts_with('L') { element.find(';')? + 1 } else { 1 };
        let (parameter, after) = rest.split_at_checked(rest.len() - element.len() + length)?;
        parameters.push(parameter);
        rest = after;
    }
    Some((parameters, result))
}

/// `Ljava/lang/String;` is `java.lang.String`. An array or a primitive keeps its descriptor.
pub fn class_name(descriptor: &str) -> String {
    let class = descriptor.strip_prefix('L').and_then(|rest| rest.strip_suffix(';'));
    class.map_or_else(|| descriptor.to_owned(), |class| class.replace('/', "."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn references_and_descriptors_come_apart() {
        assert_eq!(member("a.B$C.run(I)V"), Some(("a.B$C", "run", "(I)V")));
        assert_eq!(member("a.B.size:[I"), Some(("a.B", "size", "[I")));
        assert_eq!(signature("(J[[La/B;[ZLc;)La/B;"), Some((vec!["J", "[[La/B;", "[Z", "Lc;"], "La/B;")));
        assert_eq!([signature("([)V"), signature("(La)V"), signature("(é)V"), signature("I")], [const { None }; 4]);
    }
}
