//! The lines that say what a platform method does, as `data/android.models` explains them.

use tracelode_core::trace::code::Name;
use tracelode_core::trace::{BaseModel, Port, Ports};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Root {
    Call(Ports),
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
pub(super) struct AccessPath(pub Root, pub Part);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rule {
    Flows(AccessPath, AccessPath),
    Into(AccessPath, AccessPath),
    Wraps(AccessPath, AccessPath),
    Keyed(usize),
    Source(Name, AccessPath),
    Sink(AccessPath, Name),
    Sends(AccessPath),
    Receives(AccessPath, AccessPath),
    Instantiates(AccessPath, AccessPath),
    Names(AccessPath, AccessPath),
}

pub(super) enum Line {
    Call(BaseModel, Vec<Rule>),
    Callback(BaseModel, Vec<Rule>),
    /// A class, and what it extends or implements.
    Class(String, Vec<String>),
}

impl Root {
    pub const THIS: Root = Root::Call(Ports::One(Port::This));
    pub const RETURN: Root = Root::Call(Ports::One(Port::Return));
}

fn argument(word: &str) -> Option<usize> {
    if let Port::Arg(nth) = Port::parse(word)? { Some(nth.into()) } else { None }
}

fn path(word: &str) -> Result<AccessPath, String> {
    let (root, part) = word.split_at(word.find(['.', '[']).unwrap_or(word.len()));
    let root = root.strip_prefix('@').map(|name| Root::Global(name.into())).or(Ports::parse(root).map(Root::Call));
    let part = match part {
        "" => Some(Part::Whole),
        ".toString()" => Some(Part::Text),
        _ => match part.strip_prefix('.') {
            Some(field) => field.chars().all(char::is_alphanumeric).then(|| Part::Field(field.into())),
            None => part.strip_prefix('[').and_then(|key| argument(key.strip_suffix(']')?)).map(Part::Keyed),
        },
    };
    let expected = "this, arg#N, args, last, return or @name, and then perhaps .field or [arg#N]";
    root.zip(part)
        .map(|(root, part)| AccessPath(root, part))
        .ok_or_else(|| format!("expected {expected}, not `{word}`"))
}

fn rule(text: &str) -> Result<Option<Rule>, String> {
    Ok(Some(match text.split_ascii_whitespace().collect::<Vec<_>>()[..] {
        // A `.models` file for the lifter serves here too. A look-up is no explicit flow, and a flow comes with `holds`.
        ["none"] | [_, "~>" | "holds", _] => return Ok(None),
        [kind, "->", to] if kind.starts_with('$') => Rule::Source(kind[1..].into(), path(to)?),
        [from, "->", kind] if kind.starts_with('!') => Rule::Sink(path(from)?, kind[1..].into()),
        [from, "->" | "=>", to] => Rule::Flows(path(from)?, path(to)?),
        [from, "into", to] => Rule::Into(path(from)?, path(to)?),
        [outer, "wraps", inner] => Rule::Wraps(path(outer)?, path(inner)?),
        [receiver, "receives", filter] => Rule::Receives(path(receiver)?, path(filter)?),
        [name, "instantiates", to] => Rule::Instantiates(path(name)?, path(to)?),
        [object, "names", to] => Rule::Names(path(object)?, path(to)?),
        ["sends", intent] => Rule::Sends(path(intent)?),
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
