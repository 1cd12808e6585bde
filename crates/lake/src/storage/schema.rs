//! The built-in tables, read from `schemas/`.

use std::sync::{Arc, LazyLock};

use arrow::datatypes::{DataType, Field, Schema, SchemaRef, TimeUnit};
use serde::Deserialize;

macro_rules! definitions {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../../schemas/", $name, ".toml")))),*]
    };
}

/// Tables that ingest and `minimize` write. No pipeline may replace them.
const RECORDED: &[(&str, &str)] = definitions![
    "runs",
    "steps",
    "layouts",
    "widgets",
    "captures",
    "screenshots",
    "images",
    "logs",
    "crashes",
    "ingest_issues",
    "run_digests",
    "finding_reruns",
    "minimize_replays",
    "minimized_traces",
    "minimized_steps",
];

/// Tables that the built-in pipelines write.
const DERIVED: &[(&str, &str)] = definitions![
    "app_builds",
    "superseded_runs",
    "controls",
    "screen_types",
    "moves",
    "state_layouts",
    "states",
    "transitions",
    "coverage",
    "plans",
    "masks",
    "behaviours",
    "cluster_members",
    "clusters",
    "verdicts",
    "odd_steps",
    "vote_examples",
    "vote_findings",
    "logged_runs",
    "app_crashes",
    "crash_findings",
    "surprising_steps",
    "finding_examples",
    "findings",
    "occurrences",
    "oracle_coverage",
    "input_warnings",
    "stuck_spans",
    "run_health",
    "control_health",
    "unstable_events",
];

/// Tables that only `compare` writes. `analyze` does not, so a lake is not out of date without them.
const COMPARED: &[(&str, &str)] = definitions![
    "named_runs",
    "compared_runs",
    "compared_masks",
    "compared_behaviours",
    "compared_steps",
    "changed_behaviours",
    "compared_examples",
    "lost_screens",
    "compared_crashes",
    "compare_warnings"
];

/// The same for `properties` and `shorten`.
const CHECKED: &[(&str, &str)] = definitions!["property_checks", "property_examples", "shortened_steps"];

/// And for `pixels`.
const PICTURED: &[(&str, &str)] = definitions![
    "pixel_regions",
    "pixel_frames",
    "pixel_points",
    "pixel_screens",
    "pixel_layouts",
    "pixel_widgets",
    "pixel_steps",
    "pixel_screenshots",
    "pixel_responses",
];

/// The same two kinds, for instruction traces.
const RECORDED_CALLS: &[(&str, &str)] =
    definitions!["call_recordings", "call_threads", "classes", "methods", "sites", "exec_events", "base_models"];
const DERIVED_CALLS: &[(&str, &str)] =
    definitions!["lifted_invocations", "flow_specs", "flow_paths", "spec_methods", "spec_convergence", "branch_gaps"];

/// And for the code of apps.
const RECORDED_CODE: &[(&str, &str)] = definitions![
    "apk_files",
    "apk_classes",
    "apk_fields",
    "apk_methods",
    "apk_instructions",
    "apk_components",
    "apk_views"
];
const DERIVED_CODE: &[(&str, &str)] =
    definitions!["taint_results", "taint_analyses", "taint_steps", "taint_flows", "taint_gaps"];

/// The kind of input that a table is about. A lake may hold any of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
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

/// The definition of a built-in table.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TableDef {
    #[serde(skip)]
    pub name: &'static str,
    #[serde(skip)]
    pub recorded: bool,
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
            let groups = [
                (RECORDED, true, Family::Gui),
                (DERIVED, false, Family::Gui),
                (COMPARED, false, Family::Gui),
                (CHECKED, false, Family::Gui),
                (PICTURED, false, Family::Gui),
                (RECORDED_CALLS, true, Family::Calls),
                (DERIVED_CALLS, false, Family::Calls),
                (RECORDED_CODE, true, Family::Code),
                (DERIVED_CODE, false, Family::Code),
            ];
            let parse = |(definitions, recorded, family): (&'static [(&str, &str)], bool, Family)| {
                definitions.iter().map(move |&(name, text)| TableDef {
                    name,
                    recorded,
                    family,
                    ..toml::from_str(text).unwrap_or_else(|error| panic!("schemas/{name}.toml: {error}"))
                })
            };
            let mut tables: Vec<TableDef> = Vec::new();
            for mut table in groups.into_iter().flat_map(parse) {
                let model = tables.iter().find(|earlier| Some(earlier.name) == table.like.as_deref());
                table.columns.extend(model.into_iter().flat_map(|model| model.columns.clone()));
                tables.push(table);
            }
            tables
        });
        &TABLES
    }

    /// Recorded tables, and what the pipeline `pixels` puts in their place.
    pub const STAND_INS: [(&str, &str); 4] = [
        ("steps", "pixel_steps"),
        ("layouts", "pixel_layouts"),
        ("widgets", "pixel_widgets"),
        ("screenshots", "pixel_screenshots"),
    ];

    pub fn is_on_request(&self) -> bool {
        COMPARED.iter().chain(CHECKED).chain(PICTURED).any(|(name, _)| *name == self.name)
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
    use super::*;

    #[test]
    fn every_toml_file_in_schemas_is_a_table_with_a_sentence_for_each_column() {
        let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/schemas")).unwrap();
        let mut files: Vec<String> = folder.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        let mut tables: Vec<String> = TableDef::all().iter().map(|table| format!("{}.toml", table.name)).collect();
        files.retain(|name| name.ends_with("toml"));
        files.sort();
        tables.sort();
        assert_eq!(files, tables);
        for table in TableDef::all() {
            for column in &table.columns {
                assert!(column.doc.ends_with('.'), "{}.{}", table.name, column.name);
            }
        }
    }
}
