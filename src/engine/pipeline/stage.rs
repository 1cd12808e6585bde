//! One stage: whether it has to run, and for which apps, and the shape of its table.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use datafusion::arrow::array::{RecordBatch, new_null_array};
use datafusion::arrow::compute::{CastOptions, cast_with_options};
use datafusion::arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use datafusion::sql::sqlparser::ast::Statement;
use itertools::Itertools;
use tracelode_core::Context;
use tracelode_core::trace::Id;
use tracelode_lake::{AppSet, Folder, Manifest, StageRecord, TableDef};

use super::definition::Definition;
use super::parameter::Parameter;
use crate::engine::{fingerprint, sql};
use crate::{Error, Result};

pub(super) struct Stage {
    pub table: String,
    pub origin: String,
    /// The query with its parameters filled in.
    pub statement: Statement,
    /// A hash of the query as parsed, so that comments and spacing do not count.
    query: String,
    /// A hash of the code that the query runs, and of the columns that its table must have.
    code: String,
    parameters: BTreeMap<String, String>,
    pub inputs: BTreeSet<String>,
    /// Tables that its query names, and the inputs that it gets in their place.
    pub stand_ins: Vec<(&'static str, &'static str)>,
    /// Whether each app's rows follow from that app's rows alone.
    pub is_by_app: bool,
}

impl Stage {
    pub fn compile(table: &str, definition: &Definition, values: &BTreeMap<String, Parameter>) -> Result<Self> {
        let mut statement = sql::parse_query(&definition.sql)?;
        let query = Id::of(statement.to_string()).to_string();
        let columns = TableDef::find(table).map(|table| table.schema().to_string());
        let code = Id::of(fingerprint::of_query(&statement.to_string()) + &columns.unwrap_or_default()).to_string();
        let mut parameters = BTreeMap::new();
        sql::bind(&mut statement, |name| {
            let value = values.get(name)?;
            parameters.insert(name.to_owned(), value.to_string());
            Some(value.literal())
        })?;
        let inputs = sql::tables_read(&sql::wrap(statement.clone()))?;
        let (table, origin) = (table.to_owned(), definition.origin.clone());
        let is_by_app = definition.is_by_app;
        Ok(Stage { table, origin, statement, query, code, parameters, inputs, stand_ins: Vec::new(), is_by_app })
    }

    /// A copy of a table in order of app, and then of what the stages sort by.
    pub fn sorting(table: &str, schema: &Schema) -> Result<Self> {
        let keys = ["app", "run_id", "seq", "layout_id", "idx"].into_iter();
        let keys: Vec<&str> = keys.filter(|key| schema.field_with_name(key).is_ok()).collect();
        let sql = format!("SELECT * FROM \"{table}\" ORDER BY {}", keys.join(", "));
        Stage::compile("", &Definition::new(String::new(), sql), &BTreeMap::new())
    }

    /// Why the stored table is not what this stage would write; `None` if it is.
    pub fn reason_to_run(&self, folder: &Folder, lake: &Manifest) -> Option<String> {
        let Some(stored) = lake.stage(&self.table) else { return Some("not computed yet".into()) };
        if !folder.holds(&self.table, lake.files(&self.table)) {
            return Some("a file of its table is missing or damaged".into());
        }
        if stored.query != self.query {
            return Some("its query changed".into());
        }
        if let Some((name, value)) =
            self.parameters.iter().find(|(name, value)| stored.parameters.get(*name) != Some(value))
        {
            if value.contains('\n') || value.starts_with(['[', '{']) {
                return Some(format!("{name} changed"));
            }
            return Some(format!(
                "{name} changed from {} to {value}",
                stored.parameters.get(name).map_or("nothing", String::as_str)
            ));
        }
        let changed =
            self.inputs.iter().filter(|input| stored.inputs.get(*input) != Some(&lake.version(input))).join(", ");
        if !changed.is_empty() {
            return Some(format!("{changed} changed"));
        }
        (stored.engine != self.code).then(|| "the code that it runs changed".into())
    }

    /// The apps whose rows in the inputs have changed, if nothing else has and the rest of the table therefore holds.
    pub fn changed_apps(&self, folder: &Folder, lake: &Manifest) -> Option<AppSet> {
        let stored = lake.stage(&self.table).filter(|_| self.is_by_app)?;
        let is_same = stored.engine == self.code && stored.query == self.query && stored.parameters == self.parameters;
        if !is_same || !stored.inputs.keys().eq(&self.inputs) || !folder.holds(&self.table, lake.files(&self.table)) {
            return None;
        }
        let changes = stored.inputs.iter().map(|(input, version)| lake.changed_apps(input, version));
        Some(changes.collect::<Option<Vec<_>>>()?.into_iter().flatten().collect())
    }

    pub fn record(&self, lake: &Manifest, content: Id) -> StageRecord {
        StageRecord {
            engine: self.code.clone(),
            query: self.query.clone(),
            parameters: self.parameters.clone(),
            inputs: self.inputs.iter().map(|input| (input.clone(), lake.version(input))).collect(),
            content: content.to_string(),
        }
    }

    /// The query's rows in the table's columns and types.
    pub fn conformed(batch: &RecordBatch, schema: &SchemaRef) -> Result<RecordBatch> {
        let strict = CastOptions { safe: false, ..CastOptions::default() };
        let column = |field: &Arc<Field>| match batch.column_by_name(field.name()) {
            Some(column) if !field.is_nullable() && column.logical_null_count() > 0 => {
                Err(Error::Failed(format!("the query must give a column {}, with a value in each row", field.name())))
            }
            Some(column) => Ok(cast_with_options(column, field.data_type(), &strict)
                .context(format_args!("column {}", field.name()))?),
            None => Ok(new_null_array(field.data_type(), batch.num_rows())),
        };
        Ok(RecordBatch::try_new(Arc::clone(schema), schema.fields().iter().map(column).collect::<Result<_>>()?)?)
    }

    /// A built-in table keeps its columns and types, and may gain more; any other is as the query makes it.
    pub fn stored_schema(&self, result: &Schema) -> Result<Schema> {
        let mut fields: Vec<Field> =
            TableDef::find(&self.table).filter(|table| !table.recorded).map(TableDef::fields).unwrap_or_default();
        if let Some(missing) =
            fields.iter().find(|field| !field.is_nullable() && result.column_with_name(field.name()).is_none())
        {
            return Err(Error::Failed(format!(
                "the query must give a column {}; see DESCRIBE {}",
                missing.name(),
                self.table
            )));
        }
        let mut seen = BTreeSet::new();
        for field in result.fields() {
            if !seen.insert(field.name()) {
                return Err(Error::Failed(format!("the query gives two columns named {}", field.name())));
            }
            if fields.iter().all(|known| known.name() != field.name()) {
                let data_type = if matches!(field.data_type(), DataType::Utf8View | DataType::Null) {
                    &DataType::Utf8
                } else {
                    field.data_type()
                };
                fields.push(Field::new(field.name(), data_type.clone(), true));
            }
        }
        Ok(Schema::new(fields))
    }
}
