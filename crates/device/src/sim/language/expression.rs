//! Jinja expressions, and texts with expressions in them.

use std::collections::BTreeSet;
use std::sync::Arc;

use minijinja::Value;
use minijinja::value::Object;
use tracelode_core::Result;
use tracelode_core::trace::Id;

use super::filters::{FILTERS, JINJA};
use super::snippet::{Place, is_name, unquoted, word};

/// The names that an expression may use.
pub(super) trait Scope {
    fn slot(&self, name: &str, place: &Place) -> Result<Slot>;

    fn check_field(&self, field: &str, place: &Place) -> Result<()>;
}

/// Where the value of a name is found.
#[derive(Clone, Debug)]
pub enum Slot {
    Global(usize),
    /// A fault's own variable.
    Hidden(usize),
    Collection(usize),
    /// A variable of the screen on top.
    Local(usize),
    /// Given by `for`, `let`, `add` or the event.
    Bound,
    Derived(Arc<Expression>),
    Now,
    Random,
    Screen,
    Depth,
}

const MAX_BYTES: usize = 1000;

#[derive(Debug)]
pub struct Expression {
    pub place: Place,
    /// The variables that it reads.
    pub inputs: Vec<(Arc<str>, Slot)>,
    /// Tells its `random` from that of other expressions.
    pub salt: Id,
    source: String,
    /// `None` for a bare variable, which needs no interpreter.
    code: Option<minijinja::Expression<'static, 'static>>,
}

#[derive(Debug)]
struct Inputs(Vec<(Arc<str>, Value)>);

impl Object for Inputs {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        self.get_value_by_str(key.as_str()?)
    }

    fn get_value_by_str(self: &Arc<Self>, key: &str) -> Option<Value> {
        self.0.iter().find(|(name, _)| **name == *key).map(|(_, value)| value.clone())
    }
}

impl Expression {
    pub(super) fn compile(source: &str, names: &impl Scope, place: &Place) -> Result<Expression> {
        let source = source.trim();
        if source.is_empty() {
            return Err(place.error("an expression is missing"));
        }
        if source.len() > MAX_BYTES {
            return Err(place.error(format!("the expression is longer than {MAX_BYTES} bytes")));
        }
        if unquoted(source).any(|(at, c, _)| c == '}' && source[at..].starts_with("}}")) {
            return Err(place.error(format!("in `{source}`: an expression needs no braces around it")));
        }
        // minijinja does not report the variables in front of a slice.
        if unquoted(source).any(|(_, c, depth)| c == ':' && depth > 0) {
            return Err(place.error(format!("in `{source}`: there are no slices or maps; use `take` and `skip`")));
        }
        let code = JINJA.compile_expression_owned(source.to_owned()).map_err(|error| failure(source, place, &error))?;
        for (at, ..) in unquoted(source).filter(|&(_, c, _)| c == '|') {
            let filter = word(&source[at + 1..]).0;
            if !FILTERS.contains(&filter) {
                return Err(place.unknown("filter", filter, FILTERS));
            }
        }
        let paths: BTreeSet<String> = code.undeclared_variables(true).into_iter().collect();
        for field in paths.iter().flat_map(|path| path.split('.').skip(1)) {
            names.check_field(field, place)?;
        }
        let read: BTreeSet<&str> = paths.iter().filter_map(|path| path.split('.').next()).collect();
        let inputs: Vec<_> =
            read.iter().map(|&name| Ok((name.into(), names.slot(name, place)?))).collect::<Result<_>>()?;
        let code = (!is_name(source) || inputs.is_empty()).then_some(code);
        Ok(Expression { place: place.clone(), inputs, salt: Id::of(source), source: source.to_owned(), code })
    }

    /// Its value, given those of its [`inputs`](Self::inputs).
    pub fn apply(&self, mut inputs: Vec<(Arc<str>, Value)>) -> Result<Value> {
        let Some(code) = &self.code else { return Ok(inputs.swap_remove(0).1) };
        match code.eval(Value::from_object(Inputs(inputs))) {
            Ok(value) if value.is_undefined() => Err(self.place.error(format!("`{}` has no value", self.source))),
            Ok(value) => Ok(value),
            Err(error) => Err(failure(&self.source, &self.place, &error)),
        }
    }
}

fn failure(source: &str, place: &Place, error: &minijinja::Error) -> tracelode_core::Error {
    let detail = error.detail().map(|detail| format!(": {detail}")).unwrap_or_default();
    place.error(format!("in `{source}`: {}{detail}", error.kind()))
}

/// A text with `{{ expressions }}` in it.
#[derive(Default)]
pub struct Template(pub Vec<Piece>);

pub enum Piece {
    Text(String),
    Value(Expression),
}

impl Template {
    /// Reads a text in double quotes.
    pub(super) fn compile(quoted: &str, names: &impl Scope, place: &Place) -> Result<Template> {
        let inside = quoted.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        let mut rest =
            inside.ok_or_else(|| place.error(format!("expected a text in double quotes, found `{quoted}`")))?;
        if rest.contains("{%") {
            return Err(place.error("a text takes {{ expressions }} only, no {% statements %}"));
        }
        let mut pieces = Vec::new();
        while let Some((text, open)) = rest.split_once("{{") {
            let (source, after) = open.split_once("}}").ok_or_else(|| place.error("`{{` is not closed"))?;
            pieces.push(Piece::Text(text.replace("\\\"", "\"")));
            pieces.push(Piece::Value(Expression::compile(source, names, place)?));
            rest = after;
        }
        pieces.push(Piece::Text(rest.replace("\\\"", "\"")));
        Ok(Template(pieces))
    }
}
