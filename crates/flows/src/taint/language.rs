//! The lines that say what a platform method does, as `data/android.models` explains them.

use tracelode_core::trace::code::Name;
use tracelode_core::trace::{self, BaseModel};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Root {
    This,
    /// Counted from 1.
    Argument(usize),
    Arguments,
    Last,
    Return,
    /// Something that the whole app shares.
    Global(Name),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Part {
    Whole,
    Field(Name),
    /// What it holds under the key in this argument.
    Keyed(usize),
    /// It, and what its `toString` gives.
    Text,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Port(pub Root, pub Part);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rule {
    Flows(Port, Port),
    Into(Port, Port),
    Wraps(Port, Port),
    Keyed(usize),
    Source(Name, Port),
    Sink(Port, Name),
    Sends(Port),
    Receives(Port, Port),
    Instantiates(Port, Port),
    Names(Port, Port),
}

pub(super) enum Line {
    Call(BaseModel, Vec<Rule>),
    Callback(BaseModel, Vec<Rule>),
    /// A class, and what it extends or implements.
    Class(String, Vec<String>),
}

impl From<trace::Port> for Port {
    fn from(port: trace::Port) -> Self {
        let root = match port {
            trace::Port::This => Root::This,
            trace::Port::Argument(nth) => Root::Argument(nth),
            trace::Port::Arguments => Root::Arguments,
            trace::Port::Last => Root::Last,
            trace::Port::Return => Root::Return,
        };
        Port(root, Part::Whole)
    }
}

fn argument(word: &str) -> Option<usize> {
    word.strip_prefix("arg#")?.parse().ok().filter(|nth| *nth > 0)
}

fn port(word: &str) -> Result<Port, String> {
    let (root, part) = word.split_at(word.find(['.', '[']).unwrap_or(word.len()));
    let root = match root {
        "this" => Some(Root::This),
        "args" => Some(Root::Arguments),
        "last" => Some(Root::Last),
        "return" => Some(Root::Return),
        _ => root.strip_prefix('@').map(|name| Root::Global(name.into())).or(argument(root).map(Root::Argument)),
    };
    let part = match part {
        "" => Some(Part::Whole),
        ".toString()" => Some(Part::Text),
        _ => match part.strip_prefix('.') {
            Some(field) => field.chars().all(char::is_alphanumeric).then(|| Part::Field(field.into())),
            None => part.strip_prefix('[').and_then(|key| argument(key.strip_suffix(']')?)).map(Part::Keyed),
        },
    };
    let expected = "this, arg#N, args, last, return or @name, and then perhaps .field or [arg#N]";
    root.zip(part).map(|(root, part)| Port(root, part)).ok_or_else(|| format!("expected {expected}, not `{word}`"))
}

fn rule(text: &str) -> Result<Option<Rule>, String> {
    Ok(Some(match text.split_ascii_whitespace().collect::<Vec<_>>()[..] {
        // A `.models` file for the lifter serves here too. A look-up is no explicit flow, and a flow comes with `holds`.
        ["none"] | [_, "~>" | "holds", _] => return Ok(None),
        [kind, "->", to] if kind.starts_with('$') => Rule::Source(kind[1..].into(), port(to)?),
        [from, "->", kind] if kind.starts_with('!') => Rule::Sink(port(from)?, kind[1..].into()),
        [from, "->" | "=>", to] => Rule::Flows(port(from)?, port(to)?),
        [from, "into", to] => Rule::Into(port(from)?, port(to)?),
        [outer, "wraps", inner] => Rule::Wraps(port(outer)?, port(inner)?),
        [receiver, "receives", filter] => Rule::Receives(port(receiver)?, port(filter)?),
        [name, "instantiates", to] => Rule::Instantiates(port(name)?, port(to)?),
        [object, "names", to] => Rule::Names(port(object)?, port(to)?),
        ["sends", intent] => Rule::Sends(port(intent)?),
        ["keyed", key] if let Some(nth) = argument(key) => Rule::Keyed(nth),
        _ => {
            return Err(format!(
                "expected a rule such as `arg#1 -> return`, `$KIND -> return` or `args -> !KIND`, not `{}`",
                text.trim()
            ));
        }
    }))
}

impl Line {
    /// `None` if it is blank or a comment.
    pub fn parse(line: &str) -> Result<Option<Self>, String> {
        let Some((first, rest)) = BaseModel::split(line) else { return Ok(None) };
        let model = |(method, rules): (&str, &str)| -> Result<_, String> {
            let rules = rules.split(',').filter_map(|text| rule(text).transpose());
            Ok((BaseModel::parse(method, "none")?, rules.collect::<Result<_, _>>()?))
        };
        Ok(Some(match (first, BaseModel::split(rest)) {
            ("class", Some((class, parents))) if let Some(parents) = parents.strip_prefix("extends ") => {
                Line::Class(class.to_owned(), parents.split_ascii_whitespace().map(str::to_owned).collect())
            }
            ("callback", Some(rest)) => model(rest).map(|(method, rules)| Line::Callback(method, rules))?,
            _ => model((first, rest)).map(|(method, rules)| Line::Call(method, rules))?,
        }))
    }
}
