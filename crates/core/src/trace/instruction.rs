//! Instructions of a traced program, in the words of `schemas/instruction-traces.md`, and their executions.

use std::borrow::Cow;
use std::fmt;

use percent_encoding::percent_decode_str;

use super::code::signature;

/// The object number of a primitive, null, or an immutable object.
pub const VALUE: u64 = 0;

pub const MAX_SITES: usize = 1 << 24;
/// The most open invocations of a thread.
pub const MAX_DEPTH: usize = 1 << 20;

/// One execution of a site.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Execution {
    pub site: u32,
    /// The index of an array access.
    pub element: u32,
    /// What the instruction's variable now refers to.
    pub object: u64,
}

/// How a method came to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    Direct,
    Callback,
    Forward,
}

/// The part of an object that is read or written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Member {
    Field(String),
    /// With the variable that holds the index.
    Element(Option<String>),
}

/// A holder or receiver of `None` is a class: the field or method is static.
#[derive(Clone, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case", const_into_str)]
pub enum Instruction {
    Start(Entry),
    Param(String),
    Literal(String),
    New(String),
    Copy { to: String, from: String },
    Op { to: String, from: Vec<String> },
    Load { to: String, holder: Option<String>, member: Member },
    Store { holder: Option<String>, member: Member, from: String },
    Call { callee: MethodName, receiver: Option<String>, arguments: Vec<String> },
    Result(Option<String>),
    Return(Option<String>),
    Throw(String),
    Unwind,
    Catch(String),
    Branch(String),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct MethodName {
    pub class: String,
    pub method: String,
    pub descriptor: String,
}

/// Undoes the `%20` escapes of a word.
pub fn unescape(word: &str) -> String {
    percent_decode_str(word).decode_utf8_lossy().into_owned()
}

/// Makes a name one word.
fn escape(name: &str) -> Cow<'_, str> {
    let is_special = |c: char| c == '%' || c == ' ' || c.is_ascii_control();
    if !name.contains(is_special) {
        return name.into();
    }
    name.chars().map(|c| if is_special(c) { format!("%{:02X}", u32::from(c)) } else { c.into() }).collect()
}

impl MethodName {
    pub fn parse(word: &str) -> Result<Self, String> {
        let parts = word.find('(').and_then(|at| Some((word[..at].rsplit_once('.')?, &word[at..])));
        match parts {
            Some(((class, method), descriptor)) if !class.is_empty() && !method.is_empty() => {
                Ok(MethodName { class: unescape(class), method: unescape(method), descriptor: unescape(descriptor) })
            }
            _ => Err(format!("`{word}` is not a method; write it as Class.name(descriptor)")),
        }
    }

    /// The number of arguments, if the descriptor is the JVM's.
    pub fn jvm_arguments(&self) -> Option<usize> {
        let (parameters, result) = signature(&self.descriptor)?;
        let is_type = |it: &&str| it.trim_start_matches('[').starts_with(['B', 'C', 'D', 'F', 'I', 'J', 'L', 'S', 'Z']);
        let is_jvm = parameters.iter().all(is_type) && !result.is_empty() && !self.descriptor.contains('*');
        is_jvm.then_some(parameters.len())
    }
}

impl fmt::Display for MethodName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // These would move the places where the word is split.
        let class = escape(&self.class).replace('(', "%28");
        let method = escape(&self.method).replace('(', "%28").replace('.', "%2E");
        write!(f, "{class}.{method}{}", escape(&self.descriptor))
    }
}

fn variable(word: &str) -> Result<String, String> {
    if word.is_empty() || word == "-" || word.starts_with(['#', '[']) || word.contains('@') {
        return Err(format!("`{word}` cannot name a variable"));
    }
    Ok(word.to_owned())
}

fn variables(words: &[&str]) -> Result<Vec<String>, String> {
    words.iter().copied().map(variable).collect()
}

fn holder(word: &str) -> Result<Option<String>, String> {
    (word != "-").then(|| variable(word)).transpose()
}

fn member(word: &str) -> Result<Member, String> {
    match word.strip_prefix('[').map(|rest| rest.strip_suffix(']')) {
        None => Ok(Member::Field(unescape(word))),
        Some(Some("")) => Ok(Member::Element(None)),
        Some(Some(index)) => Ok(Member::Element(Some(variable(index)?))),
        Some(None) => Err(format!("`{word}` lacks its `]`")),
    }
}

const FORMS: [&str; 17] = [
    "enter",
    "callback",
    "forward",
    "param x",
    "literal x",
    "new x",
    "copy x y",
    "op x y ...",
    "load x y FIELD",
    "store y FIELD x",
    "call METHOD y ...",
    "result [x]",
    "return [x]",
    "throw x",
    "unwind",
    "catch x",
    "branch LABEL",
];

impl Instruction {
    /// Reads an instruction's words, without its `@` and `#`.
    pub fn parse(words: &[&str]) -> Result<Self, String> {
        Ok(match *words {
            ["enter"] => Instruction::Start(Entry::Direct),
            ["callback"] => Instruction::Start(Entry::Callback),
            ["forward"] => Instruction::Start(Entry::Forward),
            ["param", x] => Instruction::Param(variable(x)?),
            ["literal", x] => Instruction::Literal(variable(x)?),
            ["new", x] => Instruction::New(variable(x)?),
            ["copy", x, y] => Instruction::Copy { to: variable(x)?, from: variable(y)? },
            ["op", x, ref from @ ..] if !from.is_empty() => {
                Instruction::Op { to: variable(x)?, from: variables(from)? }
            }
            ["load", x, y, part] => Instruction::Load { to: variable(x)?, holder: holder(y)?, member: member(part)? },
            ["store", y, part, x] => {
                Instruction::Store { holder: holder(y)?, member: member(part)?, from: variable(x)? }
            }
            ["call", callee, y, ref arguments @ ..] => Instruction::Call {
                callee: MethodName::parse(callee)?,
                receiver: holder(y)?,
                arguments: variables(arguments)?,
            },
            ["result"] => Instruction::Result(None),
            ["result", x] => Instruction::Result(Some(variable(x)?)),
            ["return"] => Instruction::Return(None),
            ["return", x] => Instruction::Return(Some(variable(x)?)),
            ["throw", x] => Instruction::Throw(variable(x)?),
            ["unwind"] => Instruction::Unwind,
            ["catch", x] => Instruction::Catch(variable(x)?),
            ["branch", label] => Instruction::Branch(unescape(label)),
            [] => return Err("the instruction is missing".into()),
            [kind, ..] => {
                return Err(match FORMS.iter().find(|form| form.split(' ').next() == Some(kind)) {
                    Some(form) => format!("expected `{form}`"),
                    None => format!("there is no instruction `{kind}`"),
                });
            }
        })
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Instruction::Start(Entry::Direct) => "enter",
            Instruction::Start(Entry::Callback) => "callback",
            Instruction::Start(Entry::Forward) => "forward",
            _ => self.into_str(),
        }
    }

    /// Whether an execution can say which object it gave.
    pub fn gives_object(&self) -> bool {
        use Instruction::{Catch, Load, New, Param, Result};
        matches!(self, Param(_) | New(_) | Load { .. } | Result(Some(_)) | Catch(_))
    }

    pub fn member(&self) -> Option<&Member> {
        match self {
            Instruction::Load { member, .. } | Instruction::Store { member, .. } => Some(member),
            _ => None,
        }
    }

    pub fn has_element(&self) -> bool {
        matches!(self.member(), Some(Member::Element(_)))
    }
}

impl fmt::Display for Member {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Member::Field(name) => f.write_str(&escape(name).replace('[', "%5B")),
            Member::Element(index) => write!(f, "[{}]", index.as_deref().unwrap_or_default()),
        }
    }
}

/// The words that [`Instruction::parse`] reads.
impl fmt::Display for Instruction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use Instruction as I;
        let or_class = |holder: &Option<String>| holder.clone().unwrap_or_else(|| "-".into());
        f.write_str(self.kind())?;
        match self {
            I::Start(_) | I::Unwind | I::Result(None) | I::Return(None) => Ok(()),
            I::Param(x) | I::Literal(x) | I::New(x) | I::Throw(x) | I::Catch(x) => write!(f, " {x}"),
            I::Result(Some(x)) | I::Return(Some(x)) => write!(f, " {x}"),
            I::Copy { to, from } => write!(f, " {to} {from}"),
            I::Op { to, from } => write!(f, " {to} {}", from.join(" ")),
            I::Load { to, holder, member } => write!(f, " {to} {} {member}", or_class(holder)),
            I::Store { holder, member, from } => write!(f, " {} {member} {from}", or_class(holder)),
            I::Call { callee, receiver, arguments } => {
                write!(f, " {callee} {}", or_class(receiver))?;
                arguments.iter().try_for_each(|argument| write!(f, " {argument}"))
            }
            I::Branch(label) => write!(f, " {}", escape(label)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Instruction, String> {
        Instruction::parse(&text.split(' ').collect::<Vec<_>>())
    }

    #[test]
    fn an_instruction_prints_as_it_was_written() {
        let texts = "forward;op x y z;load x - a.B.f;load x y [i];store y [] x;store y %5Bodd x;result;return x;\
                     call a.B.does%20it%28%2E(I)V - x y;branch 1:taken";
        for text in texts.split(';') {
            assert_eq!(parse(text).unwrap().to_string(), text);
        }
        assert_eq!(MethodName::parse("a.B.does%20it(I)V").unwrap().method, "does it");
    }

    #[test]
    fn a_wrong_instruction_says_what_was_expected() {
        assert_eq!(parse("copy x").unwrap_err(), "expected `copy x y`");
        assert_eq!(parse("move x y").unwrap_err(), "there is no instruction `move`");
        assert_eq!(parse("copy x -").unwrap_err(), "`-` cannot name a variable");
        assert!(parse("call get() x").unwrap_err().contains("Class.name(descriptor)"));
    }
}
