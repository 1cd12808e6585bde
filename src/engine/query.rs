//! Runs queries within the memory limit, and reads small results as values.

use std::collections::HashMap;

use datafusion::arrow::array::{Array, AsArray, RecordBatch, StructArray};
use datafusion::arrow::compute::cast;
use datafusion::arrow::datatypes::{DataType, Float64Type, Int64Type};
use datafusion::execution::SendableRecordBatchStream;
use datafusion::physical_plan::stream::RecordBatchStreamAdapter;
use datafusion::prelude::{DataFrame, SessionContext};
use futures::{StreamExt, TryStreamExt, stream};
use itertools::Itertools;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tracelode_core::Context;

use super::cluster::Cluster;
use super::effort::Effort;
use super::sql;
use crate::{Error, Result};

impl Effort {
    /// Starts a query that was planned in a quick session.
    pub async fn start(self, frame: DataFrame, cluster: Option<&Cluster>) -> Result<SendableRecordBatchStream> {
        let frame = match self {
            Effort::Quick => frame,
            _ => {
                let (state, plan) = frame.into_parts();
                DataFrame::new(self.applied_to(state)?, plan)
            }
        };
        match cluster {
            Some(cluster) => cluster.start(frame).await,
            None => Ok(frame.execute_stream().await?),
        }
    }
}

/// Runs a query with the least effort that gets it to its first rows within the memory.
pub(crate) async fn stream(frame: DataFrame, cluster: Option<&Cluster>) -> Result<SendableRecordBatchStream> {
    let mut effort = Effort::Quick;
    loop {
        let started = async {
            let mut rows = effort.start(frame.clone(), cluster).await?;
            Ok::<_, Error>((rows.try_next().await?, rows))
        };
        match started.await {
            Ok((first, rest)) => {
                let schema = rest.schema();
                let rest = stream::iter(first.is_some().then_some(rest)).flatten();
                return Ok(Box::pin(RecordBatchStreamAdapter::new(schema, stream::iter(first.map(Ok)).chain(rest))));
            }
            Err(error) => effort = effort.after(error)?,
        }
    }
}

/// Runs statements that create views or tables for the session.
pub(crate) async fn execute(session: &SessionContext, script: &str) -> Result<()> {
    for statement in sql::parse(script)? {
        let plan = session.state().statement_to_plan(statement).await?;
        let (mut attempt, mut effort) = (session.clone(), Effort::Quick);
        while let Err(error) = attempt.execute_logical_plan(plan.clone()).await {
            effort = effort.after(error.into())?;
            attempt = SessionContext::new_with_state(effort.applied_to(session.state())?);
        }
    }
    Ok(())
}

/// Runs a query with a small result and reads each row as a `T`. Null columns are left out.
pub(crate) async fn fetch<T: DeserializeOwned>(
    session: &SessionContext,
    query: &str,
) -> tracelode_core::Result<Vec<T>> {
    let batches =
        async { Ok::<Vec<RecordBatch>, Error>(stream(session.sql(query).await?, None).await?.try_collect().await?) };
    let mut rows = Vec::new();
    for batch in batches.await? {
        for row in values(&StructArray::from(batch))? {
            rows.push(T::deserialize(row).context(query)?);
        }
    }
    Ok(rows)
}

/// The same for a query of one text column.
pub(crate) async fn fetch_texts(session: &SessionContext, query: &str) -> tracelode_core::Result<Vec<String>> {
    let rows: Vec<HashMap<String, String>> = fetch(session, query).await?;
    Ok(rows.into_iter().flat_map(HashMap::into_values).collect())
}

/// As [`fetch`], grouped by a text column. The rows of a group keep their order.
pub(crate) async fn fetch_by<T: DeserializeOwned>(
    session: &SessionContext,
    column: &str,
    query: &str,
) -> tracelode_core::Result<HashMap<String, Vec<T>>> {
    let keyed =
        |row: Value| Ok((row[column].as_str().unwrap_or_default().to_owned(), T::deserialize(row).context(query)?));
    fetch(session, query).await?.into_iter().map(keyed).process_results(|rows| rows.into_group_map())
}

fn values(column: &dyn Array) -> Result<Vec<Value>> {
    fn all<T: Into<Value>>(cells: impl IntoIterator<Item = T>) -> Vec<Value> {
        cells.into_iter().map(Into::into).collect()
    }
    Ok(match column.data_type() {
        DataType::Boolean => all(column.as_boolean()),
        DataType::List(_) => {
            let lists = column.as_list::<i32>().iter().map(|list| list.map(|items| values(&items)).transpose());
            all(lists.collect::<Result<Vec<_>>>()?)
        }
        DataType::Struct(fields) => {
            let mut columns = column.as_struct().columns().iter().map(|it| values(it)).collect::<Result<Vec<_>>>()?;
            let mut object = |row: usize| {
                let cells = fields.iter().zip(&mut columns).map(|(field, it)| (field.name(), it[row].take()));
                Value::from_iter(cells.filter(|(_, cell)| !cell.is_null()))
            };
            all((0..column.len()).map(|row| column.is_valid(row).then(|| object(row))))
        }
        whole if whole.is_integer() => all(cast(column, &DataType::Int64)?.as_primitive::<Int64Type>()),
        number if number.is_numeric() => all(cast(column, &DataType::Float64)?.as_primitive::<Float64Type>()),
        _ => all(cast(column, &DataType::Utf8)?.as_string::<i32>()),
    })
}
