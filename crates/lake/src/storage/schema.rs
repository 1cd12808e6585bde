//! The built-in tables, read from `schemas/`.

use std::sync::{Arc, LazyLock};

use arrow::datatypes::{DataType, Field, Schema, SchemaRef, TimeUnit};
use serde::{Deserialize, Serialize};

/// The name and the text of each file in `schemas/`.
const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/schemas.rs"));

/// `schemas/catalog/tables.toml`, which explains the fields.
pub static CATALOG: LazyLock<Catalog> =
    LazyLock::new(|| toml::from_str(include_str!("../../schemas/catalog/tables.toml")).expect("the catalog is valid"));

#[derive(Deserialize)]
pub struct Catalog {
    pub for_all_inputs: Vec<String>,
    pub stand_ins: StandIns,
    groups: Vec<Group>,
}

#[derive(Deserialize)]
pub struct StandIns {
    /// Each recorded table with its stand-in.
    pub tables: Vec<(String, String)>,
    pub except: Vec<String>,
    pub used_by: String,
}

#[derive(Deserialize)]
struct Group {
    input: Family,
    kind: Kind,
    tables: Vec<String>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Recorded,
    Derived,
    OnRequest,
}

/// The kind of input that a table is about. A lake may hold any of them.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize, PartialEq, Eq, Hash)]
#[serde(rename_all = "lowercase")]
pub enum Family {
    #[default]
    Gui,
    Calls,
    Code,
}

impl Family {
    /// The table that has a row for each recording.
    pub fn recordings(self) -> &'static str {
        match self {
            Family::Gui => "runs",
            Family::Calls => "call_recordings",
            Family::Code => "apk_files",
        }
    }
}

/// Rows that runs share, and that stay for as long as one of them refers to them. They are the same whoever
/// adds them.
pub(crate) struct Shared {
    pub key: &'static str,
    /// The first has one row for each key.
    pub tables: &'static [&'static str],
    pub references: &'static [(&'static str, &'static str)],
}

pub(crate) const SHARED: [Shared; 2] = [
    Shared {
        key: "layout_id",
        tables: &["layouts", "widgets"],
        references: &[
            ("captures", "layout_id"),
            ("screenshots", "layout_id"),
            ("steps", "before_layout"),
            ("steps", "after_layout"),
        ],
    },
    Shared { key: "image_id", tables: &["images"], references: &[("screenshots", "image_id")] },
];

/// The definition of a built-in table.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TableDef {
    #[serde(skip)]
    pub name: &'static str,
    #[serde(skip)]
    pub recorded: bool,
    #[serde(skip)]
    pub is_on_request: bool,
    #[serde(skip)]
    pub family: Family,
    pub about: String,
    /// The table whose columns it has.
    pub like: Option<String>,
    #[serde(default)]
    pub columns: Vec<ColumnDef>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ColumnDef {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: ColumnType,
    #[serde(default)]
    pub nullable: bool,
    pub doc: String,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum ColumnType {
    Text,
    Int32,
    Int64,
    Float64,
    Bool,
    Timestamp,
    Binary,
}

impl ColumnType {
    pub const ALL: [ColumnType; 7] =
        [Self::Text, Self::Int32, Self::Int64, Self::Float64, Self::Bool, Self::Timestamp, Self::Binary];

    pub fn arrow(self) -> DataType {
        match self {
            ColumnType::Text => DataType::Utf8,
            ColumnType::Int32 => DataType::Int32,
            ColumnType::Int64 => DataType::Int64,
            ColumnType::Float64 => DataType::Float64,
            ColumnType::Bool => DataType::Boolean,
            ColumnType::Timestamp => DataType::Timestamp(TimeUnit::Microsecond, None),
            ColumnType::Binary => DataType::Binary,
        }
    }
}

impl TableDef {
    /// Every built-in table, in the order that data flows through them.
    pub fn all() -> &'static [TableDef] {
        static TABLES: LazyLock<Vec<TableDef>> = LazyLock::new(|| {
            let mut tables: Vec<TableDef> = Vec::new();
            for (group, name) in
                CATALOG.groups.iter().flat_map(|group| group.tables.iter().map(move |name| (group, name)))
            {
                let text = FILES.iter().find(|(file, _)| file == name).map_or("", |(_, text)| text);
                let mut table = TableDef {
                    name,
                    recorded: group.kind == Kind::Recorded,
                    is_on_request: group.kind == Kind::OnRequest,
                    family: group.input,
                    ..toml::from_str(text).unwrap_or_else(|error| panic!("schemas/{name}.toml: {error}"))
                };
                let model = tables.iter().find(|earlier| Some(earlier.name) == table.like.as_deref());
                table.columns.extend(model.into_iter().flat_map(|model| model.columns.clone()));
                tables.push(table);
            }
            tables
        });
        &TABLES
    }

    pub fn find(name: &str) -> Option<&'static TableDef> {
        Self::all().iter().find(|table| table.name == name)
    }

    /// The Arrow schema of a table that the source names.
    pub fn schema_of(name: &'static str) -> SchemaRef {
        Self::find(name).unwrap_or_else(|| panic!("schemas/ has no {name}")).schema()
    }

    pub fn fields(&self) -> Vec<Field> {
        self.columns.iter().map(|column| Field::new(&column.name, column.kind.arrow(), column.nullable)).collect()
    }

    pub fn schema(&self) -> SchemaRef {
        Arc::new(Schema::new(self.fields()))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn every_toml_file_in_schemas_is_a_table_with_a_sentence_for_each_column() {
        let files = BTreeSet::from_iter(FILES.iter().map(|(name, _)| *name));
        let tables = BTreeSet::from_iter(TableDef::all().iter().map(|table| table.name));
        assert_eq!(files, tables);
        for table in TableDef::all() {
            for column in &table.columns {
                assert!(column.doc.ends_with('.'), "{}.{}", table.name, column.name);
            }
        }
    }
}
