//! Runs what a user types: any DataFusion statement, with `SHOW` and `DESCRIBE` that know the lake.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use datafusion::arrow::array::{ArrayRef, RecordBatch, StringArray, UInt64Array};
use datafusion::arrow::datatypes::DataType;
use datafusion::common::tree_node::TreeNode;
use datafusion::logical_expr::{DdlStatement, LogicalPlan};
use datafusion::prelude::{DataFrame, SessionContext};
use datafusion::sql::parser::Statement as EngineStatement;
use datafusion::sql::sqlparser::ast::Statement;
use tracelode_core::text::suggestion;
use tracelode_lake::{Snapshot, TableDef};

use super::functions::Function;
use super::operator::Algorithm;
use super::sql::SHORTCUTS;
use crate::{Error, Result};

const READ_ONLY: &str = "SQL only reads the lake; to store a query's result there, make it a stage of a pipeline";

/// A statement that is ready to run.
pub(crate) struct Prepared {
    pub frame: DataFrame,
    /// A warning for each table that it reads and that is stale or was never computed.
    pub outdated: Vec<String>,
}

/// Usage and purpose of each function that Tracelode adds to SQL.
pub(crate) fn function_reference() -> Vec<(String, &'static str)> {
    let scalars = BTreeSet::from_iter(Function::all().map(|function| (function.usage.to_owned(), function.about)));
    let operators = BTreeSet::from_iter(Algorithm::built_in().map(|algorithm| (algorithm.usage(), algorithm.about)));
    scalars.into_iter().chain(SHORTCUTS.map(|shortcut| (shortcut.usage(), shortcut.about))).chain(operators).collect()
}

fn texts<T: AsRef<str>>(values: impl IntoIterator<Item = T>) -> ArrayRef {
    Arc::new(StringArray::from_iter_values(values.into_iter().collect::<Vec<_>>()))
}

/// A view is only a way of reading a text.
fn stored_type(data_type: &DataType) -> String {
    if *data_type == DataType::Utf8View { &DataType::Utf8 } else { data_type }.to_string()
}

pub(crate) async fn prepare(session: &SessionContext, lake: &Snapshot, statement: EngineStatement) -> Result<Prepared> {
    let listing = |columns: Vec<(&str, ArrayRef)>| {
        Ok(Prepared { frame: session.read_batch(RecordBatch::try_from_iter(columns)?)?, outdated: Vec::new() })
    };
    let read: BTreeSet<String> = super::sql::tables_read(&statement)?;
    if let EngineStatement::Statement(plain) = &statement {
        match &**plain {
            Statement::ShowTables { show_options, .. } if show_options.filter_position.is_none() => {
                let tables = lake.tables();
                return listing(vec![
                    ("table_name", texts(tables.iter().map(|table| &table.name))),
                    ("rows", Arc::new(UInt64Array::from_iter_values(tables.iter().map(|table| table.rows)))),
                    (
                        "description",
                        texts(tables.iter().map(|table| TableDef::find(&table.name).map_or("", |table| &table.about))),
                    ),
                ]);
            }
            Statement::ShowFunctions { filter: None } => {
                let (usages, purposes): (Vec<_>, Vec<_>) = function_reference().into_iter().unzip();
                return listing(vec![("function", texts(usages)), ("description", texts(purposes))]);
            }
            Statement::ExplainTable { .. } => {
                if let Some(table) = read.first().and_then(|name| TableDef::find(name)) {
                    let fields = session.table_provider(table.name).await?.schema().fields().clone();
                    let doc = |name: &String| {
                        table.columns.iter().find(|column| column.name == *name).map_or("", |column| &column.doc)
                    };
                    return listing(vec![
                        ("column_name", texts(fields.iter().map(|field| field.name()))),
                        ("data_type", texts(fields.iter().map(|field| stored_type(field.data_type())))),
                        (
                            "is_nullable",
                            texts(fields.iter().map(|field| if field.is_nullable() { "YES" } else { "NO" })),
                        ),
                        ("description", texts(fields.iter().map(|field| doc(field.name())))),
                    ]);
                }
            }
            Statement::Insert(_) | Statement::Update { .. } | Statement::Delete(_) | Statement::Truncate { .. } => {
                return Err(Error::Failed(READ_ONLY.into()));
            }
            _ => {}
        }
    }
    let plan = session.state().statement_to_plan(statement).await.map_err(|error| {
        let missing = read.iter().find(|name| error.to_string().contains(&format!(".{name}' not found")));
        match missing {
            Some(name) => Error::Failed(format!(
                "there is no table `{name}`{}; SHOW TABLES lists them",
                suggestion(name, lake.manifest.table_names())
            )),
            None => error.into(),
        }
    })?;
    if changes_lake(&plan, lake)? {
        return Err(Error::Failed(READ_ONLY.into()));
    }
    let outdated = lake.manifest.table_names().filter(|name| read.contains(*name));
    let outdated = outdated.filter_map(|name| lake.manifest.outdated(name));
    Ok(Prepared { frame: session.execute_logical_plan(plan).await?, outdated: outdated.collect() })
}

/// Whether the plan would write a file in the lake's folder, or take the name of one of its tables.
fn changes_lake(plan: &LogicalPlan, lake: &Snapshot) -> Result<bool> {
    let nearest_existing =
        |path: &Path| std::path::absolute(path).ok()?.ancestors().find_map(|path| path.canonicalize().ok());
    let is_table = |name: &str| lake.manifest.table_names().any(|table| table == name);
    Ok(plan.exists(|node| {
        Ok(match node {
            LogicalPlan::Copy(copy) => nearest_existing(copy.output_url.trim_start_matches("file://").as_ref())
                .zip(nearest_existing(lake.folder.root()))
                .is_some_and(|(target, root)| target.starts_with(root)),
            LogicalPlan::Ddl(DdlStatement::CreateView(view)) => is_table(view.name.table()),
            LogicalPlan::Ddl(DdlStatement::CreateMemoryTable(table)) => is_table(table.name.table()),
            LogicalPlan::Ddl(DdlStatement::DropTable(table)) => is_table(table.name.table()),
            _ => false,
        })
    })?)
}
