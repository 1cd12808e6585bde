//! What variables hold: texts, numbers, yes or no, records, and flat lists of those.

use std::sync::Arc;

use minijinja::Value;
use minijinja::value::{Enumerator, Object, ValueKind};
use tracelode_core::text::thousands;

/// The most items of a list, and records of a collection.
pub const MAX_ITEMS: usize = 10_000;
/// The most bytes of a text.
pub const MAX_TEXT: usize = 20_000;

/// One version of a record. Its collection and id say which record it is.
#[derive(Clone, Debug)]
pub struct Record {
    pub collection: usize,
    pub id: u64,
    pub fields: Arc<[String]>,
    pub values: Vec<Value>,
}

impl Record {
    pub fn of(value: &Value) -> Option<&Record> {
        value.downcast_object_ref()
    }

    pub fn get(&self, field: &str) -> Option<Value> {
        let at = self.fields.iter().position(|name| name == field);
        at.map(|at| self.values[at].clone()).or_else(|| (field == "id").then(|| self.id.into()))
    }

    pub fn set(&mut self, field: &str, value: Value) -> Result<(), String> {
        let is_record = |value: &Value| Record::of(value).is_some();
        if is_record(&value) || value.downcast_object_ref::<Vec<Value>>().is_some_and(|list| list.iter().any(is_record))
        {
            return Err(format!("the field `{field}` cannot hold a record; store its id"));
        }
        let at = self.fields.iter().position(|name| name == field);
        self.values[at.ok_or_else(|| format!("the record has no field `{field}` to set"))?] = value;
        Ok(())
    }
}

impl Object for Record {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        self.get(key.as_str()?)
    }

    fn get_value_by_str(self: &Arc<Self>, key: &str) -> Option<Value> {
        self.get(key)
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Values(self.fields.iter().map(String::as_str).chain(["id"]).map(Value::from).collect())
    }

    fn is_true(self: &Arc<Self>) -> bool {
        true
    }
}

/// A value as a variable keeps it: computed to the end, and within the limits.
pub fn storable(value: Value) -> Result<Value, String> {
    if !matches!(value.kind(), ValueKind::Seq | ValueKind::Iterable) {
        return single(value);
    }
    let items = value.try_iter().map_err(|error| error.to_string())?.take(MAX_ITEMS + 1);
    let items = items.map(single).collect::<Result<Vec<_>, _>>()?;
    if items.len() > MAX_ITEMS {
        return Err(format!("a list has more than {} items", thousands(MAX_ITEMS)));
    }
    Ok(Value::from_object(items))
}

fn single(value: Value) -> Result<Value, String> {
    match value.kind() {
        ValueKind::String if value.as_str().is_some_and(|text| text.len() > MAX_TEXT) => {
            Err(format!("a text is longer than {} bytes", thousands(MAX_TEXT)))
        }
        ValueKind::String | ValueKind::Number | ValueKind::Bool | ValueKind::None => Ok(value),
        _ if Record::of(&value).is_some() => Ok(value),
        _ => Err("a value must be a text, a number, true, false, a record, or a flat list of those".into()),
    }
}

pub(super) fn from_toml(value: &toml::Value) -> Result<Value, String> {
    storable(match value {
        toml::Value::String(text) => text.as_str().into(),
        toml::Value::Integer(number) => (*number).into(),
        toml::Value::Float(number) => (*number).into(),
        toml::Value::Boolean(truth) => (*truth).into(),
        toml::Value::Array(items) => Value::from_object(items.iter().map(from_toml).collect::<Result<Vec<_>, _>>()?),
        toml::Value::Datetime(_) => return Err("put a date or a time in quotes".into()),
        toml::Value::Table(_) => {
            return Err("a variable cannot start as a table; records go under [collections]".into());
        }
    })
}
