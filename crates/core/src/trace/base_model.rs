//! Base models: what a call into unrecorded code does, as `data/base.models` spells it.

use super::instruction::{MethodName, unescape};
use super::port::{Port, Ports};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    /// `a -> b`
    Flows,
    /// `a => b`: the same, and `b` gets `a`'s own references, as in a shallow copy.
    Copies,
    /// `a ~> b`: `a` only selects what `b` gets.
    Selects,
    /// `a holds b`: `a` refers to the object `b`, so it gets whatever is later put into `b`.
    Holds,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BaseModel {
    /// `*` stands for any text, and `|` in the method's name separates alternatives.
    pattern: MethodName,
    pub rules: Vec<(Ports, Relation, Ports)>,
}

fn ports(word: &str) -> Result<Ports, String> {
    Ports::parse(word).ok_or_else(|| format!("expected this, arg#1, arg#2, ..., args, last or return, not `{word}`"))
}

fn rule(text: &str) -> Result<(Ports, Relation, Ports), String> {
    let (from, relation, to) = match text.split_ascii_whitespace().collect::<Vec<_>>()[..] {
        [from, "->", to] => (from, Relation::Flows, to),
        [from, "=>", to] => (from, Relation::Copies, to),
        [from, "~>", to] => (from, Relation::Selects, to),
        [from, "holds", to] => (from, Relation::Holds, to),
        _ => {
            return Err(format!("expected `a -> b`, `a => b`, `a ~> b`, `a holds b` or `none`, not `{}`", text.trim()));
        }
    };
    if from == "return" && relation != Relation::Holds {
        return Err("nothing can flow out of `return`".into());
    }
    Ok((ports(from)?, relation, ports(to)?))
}

fn matches(pattern: &str, text: &str) -> bool {
    let Some((head, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, tail) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inside = text.strip_prefix(head).and_then(|text| text.strip_suffix(tail));
    inside
        .is_some_and(|inside| middle.split('*').try_fold(inside, |rest, part| Some(rest.split_once(part)?.1)).is_some())
}

impl BaseModel {
    /// Splits a line into the method and its rules; `None` if it is blank or a comment.
    pub fn split(line: &str) -> Option<(&str, &str)> {
        let line = Some(line.trim_ascii()).filter(|line| !line.is_empty() && !line.starts_with("//"))?;
        Some(line.split_once([' ', '\t']).map_or((line, ""), |(method, rules)| (method, rules.trim_ascii())))
    }

    pub fn parse(method: &str, rules: &str) -> Result<Self, String> {
        let pattern = MethodName::parse(method).map_err(|_| {
            format!("`{}` is not a method; write Class.name(descriptor), or Class.name(*", unescape(method))
        })?;
        let rules: Vec<_> =
            if rules == "none" { Vec::new() } else { rules.split(',').map(rule).collect::<Result<_, _>>()? };
        let is_beyond = |end: &Ports| matches!((end, pattern.jvm_arguments()), (Ports::One(Port::Arg(nth)), Some(all)) if usize::from(*nth) > all);
        if let Some(Ports::One(Port::Arg(nth))) = rules.iter().flat_map(|&(from, _, to)| [from, to]).find(is_beyond) {
            return Err(format!("{pattern} has no arg#{nth}"));
        }
        Ok(BaseModel { pattern, rules })
    }

    /// The class that the model is for, unless it is for several.
    pub fn class(&self) -> Option<&str> {
        Some(self.pattern.class.as_str()).filter(|class| !class.contains('*'))
    }

    /// With its `*` and `|`.
    pub fn method_pattern(&self) -> &str {
        &self.pattern.method
    }

    pub fn descriptor_pattern(&self) -> &str {
        &self.pattern.descriptor
    }

    /// Whether it can match no call that a JVM makes.
    pub fn is_foreign(&self) -> bool {
        !self.pattern.descriptor.contains('*') && self.pattern.jvm_arguments().is_none()
    }

    pub fn covers(&self, name: &MethodName) -> bool {
        matches(&self.pattern.class, &name.class)
            && self.pattern.method.split('|').any(|method| matches(method, &name.method))
            && matches(&self.pattern.descriptor, &name.descriptor)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_stands_for_any_text() {
        assert!(matches("get*", "get") && matches("*a*b*", "xaxbx") && matches("(*)V", "(I)V"));
        assert!(!matches("a*a", "a") && !matches("*b*a*", "ab") && !matches("get", "getAll"));
    }

    #[test]
    fn a_wrong_rule_is_named() {
        let error = |rules| BaseModel::parse("a.B.c(*", rules).unwrap_err();
        assert!(error("arg#0 -> this").contains("not `arg#0`"));
        assert!(BaseModel::parse("a.B.c([[ILa/B;)V", "arg#3 -> this").unwrap_err().ends_with("has no arg#3"));
        assert!(error("").contains("or `none`"));
        assert!(error("this -> return, return -> this").contains("out of `return`"));
    }
}
