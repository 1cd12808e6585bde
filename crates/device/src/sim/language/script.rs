//! The statements of a handler.

use std::sync::Arc;

use tracelode_core::Result;

use super::expression::Scope;
use super::names::{Names, Role};
use super::snippet::{Line, Place, Snippet, cut, is_name, split, word};
use super::{Expression, Slot, Template};

const KEYWORDS: [&str; 18] = [
    "add", "close", "crash", "do", "elif", "else", "for", "if", "let", "load", "log", "open", "pass", "remove",
    "replace", "sound", "stop", "toast",
];

pub struct Statement {
    pub place: Place,
    pub effect: Effect,
}

/// Values for variables or fields, by their position.
pub type Arguments = Vec<(usize, Expression)>;

pub enum Effect {
    Set(Target, Expression),
    Let(Arc<str>, Expression),
    /// The first branch whose condition holds, or that has none.
    If(Vec<(Option<Expression>, Vec<Statement>)>),
    For(Arc<str>, Expression, Vec<Statement>),
    Add(usize, Arguments),
    Remove(Expression),
    Open {
        screen: usize,
        arguments: Arguments,
        replaces: bool,
    },
    /// Closes the top screen, or all above this one.
    Close(Option<usize>),
    Load(Expression),
    Toast(Template),
    Log(Template),
    Crash(Template),
    Do(Arc<str>),
    /// Moves the window of the list with this id.
    Scroll(Arc<str>),
    /// Runs the handler that a fault replaced.
    Sound,
    Stop,
    Pass,
}

/// What an assignment changes.
pub enum Target {
    Variable(Slot),
    Field(Box<Expression>, String),
}

impl Target {
    pub(super) fn compile(text: &str, names: &Names, place: &Place) -> Result<Target> {
        if let Some((record, field)) = text.rsplit_once('.') {
            names.declared.check_field(field, place)?;
            return Ok(Target::Field(Expression::compile(record, names, place)?.into(), field.to_owned()));
        }
        match names.slot(text, place)? {
            slot @ (Slot::Global(_) | Slot::Hidden(_) | Slot::Local(_)) => Ok(Target::Variable(slot)),
            _ => Err(place.error(format!("`{text}` cannot be assigned to"))),
        }
    }
}

pub(super) fn compile(snippet: Snippet, names: &Names) -> Result<Vec<Statement>> {
    block(&snippet.lines()?, names.clone())
}

/// Reads `NAME in LIST`, and declares the name.
pub(super) fn repetition(text: &str, names: &mut Names, place: &Place) -> Result<(Arc<str>, Expression)> {
    let (name, rest) = word(text);
    let ("in", list) = word(rest) else { return Err(place.error("expected `for NAME in LIST`")) };
    let list = Expression::compile(list, names, place)?;
    Ok((names.declare(name, Slot::Bound, place)?, list))
}

fn block(lines: &[Line], mut names: Names) -> Result<Vec<Statement>> {
    let mut statements: Vec<Statement> = Vec::new();
    for line in lines {
        let (place, (keyword, rest)) = (&line.place, word(line.text));
        if !["if", "elif", "else", "for"].contains(&keyword) {
            if let Some(child) = line.children.first() {
                return Err(child.place.error("the line is indented, but the one above opens no block"));
            }
            statements.extend(simple_statements(line.text, &mut names, place)?);
            continue;
        }
        let (head, tail) = cut(rest, ':').ok_or_else(|| place.error(format!("`{keyword}` needs a colon")))?;
        let body = |mut names: Names| match (tail.is_empty(), line.children.is_empty()) {
            (true, false) => block(&line.children, names),
            (false, true) => simple_statements(tail, &mut names, place),
            _ => Err(place.error("statements go either after the colon or, indented, below it")),
        };
        let condition = || Expression::compile(head, &names, place).map(Some);
        match (keyword, statements.last_mut().map(|last| &mut last.effect)) {
            ("for", _) => {
                let mut inner = names.clone();
                let (name, list) = repetition(head, &mut inner, place)?;
                statements.push(Statement { place: place.clone(), effect: Effect::For(name, list, body(inner)?) });
            }
            ("if", _) => {
                let effect = Effect::If(vec![(condition()?, body(names.clone())?)]);
                statements.push(Statement { place: place.clone(), effect });
            }
            ("else", _) if !head.is_empty() => return Err(place.error("`else` takes no condition; use `elif`")),
            (_, Some(Effect::If(branches))) if branches.iter().all(|(condition, _)| condition.is_some()) => {
                branches.push((if keyword == "elif" { condition()? } else { None }, body(names.clone())?));
            }
            _ => return Err(place.error(format!("`{keyword}` follows no `if`"))),
        }
    }
    Ok(statements)
}

fn simple_statements(text: &str, names: &mut Names, place: &Place) -> Result<Vec<Statement>> {
    let statement = |text| {
        let effect = effect(text, names, place)?;
        let is_private = matches!(effect, Effect::Set(Target::Variable(Slot::Hidden(_)), _) | Effect::Let(..));
        if names.role == Role::Watcher && !is_private {
            return Err(place.error("`before` and `after` may only assign to the fault's own variables"));
        }
        Ok(Statement { place: place.clone(), effect })
    };
    split(text, ';').into_iter().map(statement).collect()
}

fn effect(text: &str, names: &mut Names, place: &Place) -> Result<Effect> {
    let expression = |source| Expression::compile(source, names, place);
    let assignment = |text| cut(text, '=').filter(|(target, _)| target.split('.').all(is_name));
    if let Some((target, value)) = assignment(text) {
        return Ok(Effect::Set(Target::compile(target, names, place)?, expression(value)?));
    }
    Ok(match word(text) {
        ("let", rest) => {
            let (name, value) = assignment(rest).ok_or_else(|| place.error("expected `let NAME = VALUE`"))?;
            let value = expression(value)?;
            Effect::Let(names.declare(name, Slot::Bound, place)?, value)
        }
        ("add", rest) => {
            let (name, given) = word(rest);
            let Slot::Collection(collection) = names.slot(name, place)? else {
                return Err(place.error(format!("`{name}` is no collection")));
            };
            let arguments = arguments(given, "field", &names.declared.fields[collection], names, place)?;
            names.declare("added", Slot::Bound, place)?;
            Effect::Add(collection, arguments)
        }
        (keyword @ ("open" | "replace"), rest) => {
            let (name, given) = word(rest);
            let screen = names.declared.screen(name, place)?;
            let arguments = arguments(given, "variable", &names.declared.screens[screen].1, names, place)?;
            Effect::Open { screen, arguments, replaces: keyword == "replace" }
        }
        ("close", "") => Effect::Close(None),
        ("close", rest) if word(rest).0 == "to" => Effect::Close(Some(names.declared.screen(word(rest).1, place)?)),
        ("remove", rest) => Effect::Remove(expression(rest)?),
        ("load", rest) => Effect::Load(expression(rest)?),
        ("toast", rest) => Effect::Toast(Template::compile(rest, names, place)?),
        ("log", rest) => Effect::Log(Template::compile(rest, names, place)?),
        ("crash", rest) => Effect::Crash(Template::compile(rest, names, place)?),
        ("do", name) => {
            let scripts = &names.declared.scripts;
            let known = [&*names.owner, "app"].iter().find_map(|owner| scripts.get(&format!("{owner}.{name}")));
            let short_names = scripts.iter().filter_map(|name| Some(name.split_once('.')?.1));
            Effect::Do(known.ok_or_else(|| place.unknown("script", name, short_names))?.as_str().into())
        }
        ("sound", "") if names.role == Role::Replacement => Effect::Sound,
        ("stop", "") => Effect::Stop,
        ("pass", "") => Effect::Pass,
        ("if" | "elif" | "else" | "for", _) => return Err(place.error(format!("`{text}` must start a line"))),
        (keyword, _) if KEYWORDS.contains(&keyword) => return Err(place.error(format!("`{text}` is not valid here"))),
        _ => return Err(place.unknown("statement", text, KEYWORDS)),
    })
}

/// Reads `(NAME = VALUE, …)`. A bare `NAME` stands for `NAME = NAME`.
fn arguments(text: &str, what: &str, known: &[String], names: &Names, place: &Place) -> Result<Arguments> {
    let inside =
        if text.is_empty() { Some("") } else { text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) };
    let inside = inside.ok_or_else(|| place.error(format!("expected `(NAME = VALUE, …)`, found `{text}`")))?;
    let argument = |text| {
        let (name, value) = cut(text, '=').unwrap_or((text, text));
        let at = known.iter().position(|known| known == name);
        let at = at.ok_or_else(|| place.unknown(what, name, known.iter().map(String::as_str)))?;
        Ok((at, Expression::compile(value, names, place)?))
    };
    split(inside, ',').into_iter().map(argument).collect()
}
