//! The filters that expressions can use: some of Jinja's, and ours for records, money and time.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use minijinja::value::Kwargs;
use minijinja::{Environment, Error, ErrorKind, UndefinedBehavior, Value};
use tracelode_core::text::count;

#[rustfmt::skip]
pub(super) const FILTERS: [&str; 41] = [
    "abs", "capitalize", "default", "float", "int", "join", "length", "list", "lower", "map", "max", "min", "reject",
    "rejectattr", "replace", "reverse", "round", "select", "selectattr", "sort", "split", "string", "sum", "trim",
    "unique", "upper",
    "clock", "first", "get", "last", "matching", "money", "number", "pick", "plural", "pluck", "skip", "take",
    "toggle", "under", "where",
];

pub(super) static JINJA: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut jinja = Environment::new();
    jinja.set_undefined_behavior(UndefinedBehavior::Strict);
    jinja.set_debug(false);
    jinja.add_filter("clock", |ticks: i64| format!("{:02}:{:02}", ticks.div_euclid(60), ticks.rem_euclid(60)));
    jinja.add_filter("first", |list: Vec<Value>| list.first().cloned().unwrap_or(().into()));
    jinja.add_filter("get", get);
    jinja.add_filter("last", |list: Vec<Value>| list.last().cloned().unwrap_or(().into()));
    jinja.add_filter("matching", matching);
    jinja.add_filter("money", |amount: f64| format!("{}${:.2}", if amount <= -0.005 { "-" } else { "" }, amount.abs()));
    jinja.add_filter("number", number);
    jinja.add_filter("pick", pick);
    jinja.add_filter("plural", |number: usize, noun: &str| count(number, noun));
    jinja.add_filter("pluck", pluck);
    jinja.add_filter("skip", |whole: &Value, number: usize| part(whole, number, usize::MAX));
    jinja.add_filter("take", |whole: &Value, number: usize| part(whole, 0, number));
    jinja.add_filter("toggle", toggle);
    jinja.add_filter("under", under);
    jinja.add_filter("where", having);
    jinja
});

fn field(record: &Value, name: &str) -> Result<Value, Error> {
    let value = record.get_attr(name).ok().filter(|value| !value.is_undefined());
    value.ok_or_else(|| Error::new(ErrorKind::InvalidOperation, format!("an item has no field `{name}`")))
}

fn keep(list: Vec<Value>, mut test: impl FnMut(&Value) -> Result<bool, Error>) -> Result<Vec<Value>, Error> {
    list.into_iter().filter_map(|item| test(&item).map(|passes| passes.then_some(item)).transpose()).collect()
}

fn get(list: Vec<Value>, id: &Value) -> Result<Value, Error> {
    Ok(keep(list, |record| Ok(field(record, "id")? == *id))?.pop().unwrap_or(().into()))
}

fn having(mut list: Vec<Value>, wanted: Kwargs) -> Result<Vec<Value>, Error> {
    for name in wanted.args() {
        let value: &Value = wanted.get(name)?;
        list = keep(list, |record| Ok(field(record, name)? == *value))?;
    }
    Ok(list)
}

fn matching(list: Vec<Value>, name: &str, query: &str) -> Result<Vec<Value>, Error> {
    let query = query.trim().to_lowercase();
    keep(list, |record| Ok(field(record, name)?.to_string().to_lowercase().contains(&query)))
}

fn pluck(list: Vec<Value>, name: &str) -> Result<Vec<Value>, Error> {
    list.iter().map(|record| field(record, name)).collect()
}

/// The number that a person typed, or none.
fn number(text: &str) -> Value {
    match text.trim().parse::<f64>() {
        Ok(number) if number.abs() < 1e15 && number.fract() == 0.0 => (number as i64).into(),
        Ok(number) if number.abs() < 1e15 => number.into(),
        _ => ().into(),
    }
}

fn pick(list: Vec<Value>, share: f64) -> Value {
    list.get((share * list.len() as f64) as usize).cloned().unwrap_or(().into())
}

/// Some of the characters of a text, or of the items of a list.
fn part(whole: &Value, skipped: usize, taken: usize) -> Result<Value, Error> {
    Ok(match whole.as_str() {
        Some(text) => text.chars().skip(skipped).take(taken).collect::<String>().into(),
        None => whole.try_iter()?.skip(skipped).take(taken).collect::<Vec<_>>().into(),
    })
}

fn toggle(mut list: Vec<Value>, item: Value) -> Vec<Value> {
    match list.iter().position(|other| *other == item) {
        Some(at) => drop(list.remove(at)),
        None => list.push(item),
    }
    list
}

/// The records whose chain of `parent` fields leads to this id.
fn under(list: Vec<Value>, id: Value) -> Result<Vec<Value>, Error> {
    let mut links =
        list.iter().map(|item| Ok((field(item, "parent")?, field(item, "id")?))).collect::<Result<Vec<_>, Error>>()?;
    links.sort();
    let (mut found, mut open) = (BTreeSet::new(), vec![id]);
    while let Some(id) = open.pop() {
        let children = links[links.partition_point(|link| link.0 < id)..].iter().take_while(|link| link.0 == id);
        open.extend(children.filter(|link| found.insert(link.1.as_i64())).map(|link| link.1.clone()));
    }
    keep(list, |record| Ok(found.contains(&field(record, "id")?.as_i64())))
}
