//! What an algorithm declares in order to run in the operator, and a call of one.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;
use std::sync::{PoisonError, RwLock};

use datafusion::arrow::datatypes::SchemaRef;
use serde::{Deserialize, Serialize};
use tracelode_core::text::suggestion;
use tracelode_core::{Error, Result};
use tracelode_lake::{ColumnType, TableDef};

use super::group::{Group, Shared};

/// An algorithm of the shape "for each group, in order, consume rows and emit rows".
pub(crate) struct Algorithm {
    /// Where it is defined, which gives the fingerprint of its code.
    pub module: &'static str,
    /// Its name as a SQL table function.
    pub name: &'static str,
    pub about: &'static str,
    /// The text columns that form a group. Every input has them.
    pub keys: &'static [&'static str],
    pub inputs: &'static [Input],
    pub lookups: Option<Lookups>,
    pub options: &'static [Setting],
    pub output: fn() -> SchemaRef,
    pub run: fn(&mut Group<'_>, &Call) -> Result<()>,
}

inventory::collect!(Algorithm);

/// Those that a program has added.
static ADDED: RwLock<Vec<&'static Algorithm>> = RwLock::new(Vec::new());

/// One of an algorithm's input tables.
pub(crate) struct Input {
    pub name: &'static str,
    /// The columns that it reads besides the keys: some of a built-in table's, with the types that they have there, and its own.
    table: &'static str,
    columns: &'static str,
    own: &'static [(&'static str, ColumnType)],
    /// The order of rows within a group. It must be total if the algorithm heeds it, or results would depend on the threads.
    pub order: &'static [&'static str],
}

impl Input {
    /// Reads these columns of a table, separated by spaces, in no particular order of rows.
    pub const fn of(table: &'static str, columns: &'static str) -> Self {
        Input { name: table, table, columns, own: &[], order: &[] }
    }

    pub const fn with(self, own: &'static [(&'static str, ColumnType)]) -> Self {
        Input { own, ..self }
    }

    pub const fn called(self, name: &'static str) -> Self {
        Input { name, ..self }
    }

    pub const fn ordered_by(self, order: &'static [&'static str]) -> Self {
        Input { order, ..self }
    }

    pub fn columns(&self) -> Vec<(&'static str, ColumnType)> {
        let typed = |name| {
            let column = TableDef::find(self.table).and_then(|table| table.columns.iter().find(|it| it.name == name));
            (name, column.unwrap_or_else(|| panic!("schemas/ has no {}.{name}", self.table)).kind)
        };
        self.columns.split_whitespace().map(typed).chain(self.own.iter().copied()).collect()
    }
}

/// Further inputs, which have no keys: all groups need all of them. They are read once and made into one value.
///
/// That leaves the grouped input free to stay in the partitions that its files are in.
pub(crate) struct Lookups {
    pub inputs: &'static [Input],
    pub prepare: fn(&mut Group<'_>) -> Result<Shared>,
}

/// A named option and its default.
pub(crate) enum Setting {
    Count(&'static str, u64),
    Share(&'static str, f64),
    /// Off by default.
    Flag(&'static str),
    /// The content of a file, and empty by default.
    Text(&'static str),
}

impl Setting {
    fn name(&self) -> &'static str {
        match self {
            Setting::Count(name, _) | Setting::Share(name, _) | Setting::Flag(name) | Setting::Text(name) => name,
        }
    }

    fn default(&self) -> String {
        match self {
            Setting::Count(_, value) => value.to_string(),
            Setting::Share(_, value) => value.to_string(),
            Setting::Flag(_) => false.to_string(),
            Setting::Text(_) => "''".to_owned(),
        }
    }

    fn check(&self, value: &str) -> Result<(), &'static str> {
        match self {
            Setting::Count(..) => value.parse::<u64>().map(drop).map_err(|_| "a whole number from 0 up"),
            Setting::Text(_) => unquoted(value).map(drop).ok_or("a text in single quotes"),
            Setting::Flag(_) => value.parse::<bool>().map(drop).map_err(|_| "true or false"),
            Setting::Share(..) => value
                .parse()
                .ok()
                .filter(|share| (0.0..=1.0).contains(share))
                .map(drop::<f64>)
                .ok_or("a number from 0 to 1"),
        }
    }
}

fn unquoted(value: &str) -> Option<&str> {
    value.strip_prefix('\'')?.strip_suffix('\'')
}

impl Algorithm {
    /// In no particular order.
    pub fn built_in() -> impl Iterator<Item = &'static Algorithm> {
        inventory::iter::<Algorithm>.into_iter()
    }

    pub fn find(name: &str) -> Option<&'static Algorithm> {
        let added = ADDED.read().unwrap_or_else(PoisonError::into_inner);
        Algorithm::built_in().chain(added.iter().copied()).find(|algorithm| algorithm.name == name)
    }

    pub(super) fn add(self) {
        ADDED.write().unwrap_or_else(PoisonError::into_inner).push(Box::leak(Box::new(self)));
    }

    /// The grouped inputs and then the lookups, each with its keys.
    pub fn all_inputs(&self) -> impl Iterator<Item = (&'static Input, &'static [&'static str])> {
        let lookups = self.lookups.iter().flat_map(|lookups| lookups.inputs);
        self.inputs.iter().map(|input| (input, self.keys)).chain(lookups.map(|input| (input, &[][..])))
    }

    /// How to call it, such as `mine_states((moves), min_repeats => 2)`.
    pub fn usage(&self) -> String {
        let inputs = self.all_inputs().map(|(input, _)| format!("({})", input.name));
        let options = self.options.iter().map(|option| format!("{} => {}", option.name(), option.default()));
        format!("{}({})", self.name, inputs.chain(options).collect::<Vec<_>>().join(", "))
    }
}

/// An algorithm with values for its options. With its inputs this is the whole state of an
/// operator, so its serde form is the one codec that all algorithms need to travel to another process.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Hash, Serialize, Deserialize)]
pub(crate) struct Call {
    algorithm: String,
    options: BTreeMap<String, String>,
}

impl Call {
    pub fn new(algorithm: &Algorithm, given: Vec<(String, String)>) -> crate::Result<Self> {
        let mut options: BTreeMap<_, _> =
            algorithm.options.iter().map(|option| (option.name().to_owned(), option.default())).collect();
        for (name, value) in given {
            let Some(option) = algorithm.options.iter().find(|option| option.name() == name) else {
                let hint = suggestion(&name, algorithm.options.iter().map(Setting::name));
                return Err(crate::Error::Usage(format!("{} has no option `{name}`{hint}", algorithm.usage())));
            };
            option.check(&value).map_err(|wanted| {
                crate::Error::Usage(format!("{}: {name} must be {wanted}, not {value}", algorithm.name))
            })?;
            options.insert(name, value);
        }
        Ok(Call { algorithm: algorithm.name.to_owned(), options })
    }

    pub fn algorithm(&self) -> Result<&'static Algorithm> {
        Algorithm::find(&self.algorithm)
            .ok_or_else(|| Error::Failed(format!("there is no algorithm {}", self.algorithm)))
    }

    pub fn option<T: FromStr>(&self, name: &str) -> Result<T> {
        let value = self.options.get(name).and_then(|value| value.parse().ok());
        value.ok_or_else(|| Error::Failed(format!("{} has no usable option {name}", self.algorithm)))
    }

    pub fn text(&self, name: &str) -> &str {
        self.options.get(name).and_then(|value| unquoted(value)).unwrap_or_default()
    }

    /// An option whose text is JSON, or else empty.
    pub fn json<T: serde::de::DeserializeOwned + Default>(&self, name: &str) -> tracelode_core::Result<T> {
        match self.text(name) {
            "" => Ok(T::default()),
            text => tracelode_core::Context::context(serde_json::from_str(text), name),
        }
    }
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.algorithm)?;
        self.options.iter().try_for_each(|(name, value)| match unquoted(value) {
            Some(text) => write!(f, ", {name}=({} bytes)", text.len()),
            None => write!(f, ", {name}={value}"),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_algorithm_names_columns_that_exist_and_survives_the_codec() {
        for algorithm in Algorithm::built_in() {
            let call = Call::new(
                algorithm,
                algorithm.options.iter().map(|option| (option.name().into(), option.default())).collect(),
            )
            .unwrap();
            assert!(algorithm.all_inputs().all(|(input, _)| !input.columns().is_empty()));
            let decoded: Call = serde_json::from_slice(&serde_json::to_vec(&call).unwrap()).unwrap();
            assert_eq!((&decoded, decoded.algorithm().unwrap().name), (&call, algorithm.name));
        }
    }
}
