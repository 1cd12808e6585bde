//! A goal in SQL. It is asked of a lake that holds one replay and nothing else.

use std::fmt;
use std::path::Path;

use datafusion::arrow::array::RecordBatch;
use datafusion::arrow::util::display::array_value_to_string;
use datafusion::prelude::{DataFrame, SQLOptions};
use tracelode_core::Context;
use tracelode_drive::minimize::Query;
use tracelode_lake::{Lake, Snapshot, ingest};

use crate::{Error, Result, engine};

pub(crate) struct SqlQuery(String);

impl SqlQuery {
    /// `text` is a query, or a condition such as `EXISTS (...)`. Any lake has the tables to check it against.
    pub async fn checked(text: &str, lake: &Snapshot) -> Result<Self> {
        let first_word = text.trim_start().split(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default();
        let is_query = ["select", "with", "from"].iter().any(|word| first_word.eq_ignore_ascii_case(word));
        let query = SqlQuery(if is_query { text.to_owned() } else { format!("SELECT true WHERE {text}") });
        let plan = async { Ok::<_, Error>(query.frame(lake).await?.create_physical_plan().await?) };
        plan.await.map_err(|error| Error::Usage(format!("--sql: {error}")))?;
        Ok(query)
    }

    async fn frame(&self, lake: &Snapshot) -> Result<DataFrame> {
        let read_only = SQLOptions::new().with_allow_ddl(false).with_allow_dml(false).with_allow_statements(false);
        Ok(engine::session_over(lake, &[])?.sql_with_options(&self.0, read_only).await?.limit(0, Some(2))?)
    }
}

impl fmt::Display for SqlQuery {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Query for SqlQuery {
    /// Whether it gives any row but a lone false, 0 or null.
    fn holds(&self, recording: &Path, scratch: &Path) -> tracelode_core::Result<bool> {
        let lake = Lake::open_or_create(&scratch.join("lake"), &())?;
        ingest::ingest(&lake, &[recording.to_owned()], &ingest::Options::default(), &())?;
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build();
        let rows = async { Ok::<_, Error>(self.frame(&lake.snapshot()?).await?.collect().await?) };
        let mut batches: Vec<RecordBatch> = runtime.context("cannot start threads")?.block_on(rows).context("--sql")?;
        batches.retain(|batch| batch.num_rows() > 0);
        Ok(match &batches[..] {
            [only] if only.num_rows() == 1 && only.num_columns() == 1 => {
                only.column(0).logical_null_count() == 0
                    && !["false", "0"].contains(&&*array_value_to_string(only.column(0), 0).context("--sql")?)
            }
            some => !some.is_empty(),
        })
    }
}
