//! Operators that another crate adds.

use datafusion::arrow::array::RecordBatch;
use datafusion::arrow::datatypes::{Field, Schema, SchemaRef};
use tracelode_lake::{ColumnType, is_table_name};

use super::{Algorithm, Group, Input};
use crate::{Error, Result};

/// An algorithm of your own, of the shape "for each group, in order, consume rows and emit rows".
///
/// SQL calls it as `SELECT * FROM name((SELECT ...))`. The engine groups, sorts and spills its input, and runs groups
/// side by side. A stage that calls it is not run again when only its code has changed.
///
/// ```
/// use std::sync::Arc;
///
/// use tracelode::datafusion::arrow::array::{Int64Array, RecordBatch};
/// use tracelode::datafusion::arrow::datatypes::{DataType, Field, Schema, SchemaRef};
/// use tracelode::engine::{Operator, Rows, add_operator};
///
/// struct RunLengths;
///
/// impl Operator for RunLengths {
///     const NAME: &str = "run_lengths";
///     const KEYS: &[&str] = &["run_id"];
///     const ORDER: &[&str] = &["seq"];
///
///     fn input() -> Schema {
///         Schema::new(vec![Field::new("seq", DataType::Int32, false)])
///     }
///
///     fn output() -> SchemaRef {
///         Arc::new(Schema::new(vec![Field::new("steps", DataType::Int64, false)]))
///     }
///
///     fn run(run: &mut Rows<'_, '_>) -> tracelode::Result<()> {
///         let mut steps = 0;
///         while let Some(batch) = run.next_batch()? {
///             steps += batch.num_rows() as i64;
///         }
///         run.emit(RecordBatch::try_new(Self::output(), vec![Arc::new(Int64Array::from(vec![steps]))])?)
///     }
/// }
///
/// add_operator::<RunLengths>()?;
/// assert!(add_operator::<RunLengths>().is_err());
/// # Ok::<(), tracelode::Error>(())
/// ```
pub trait Operator: 'static {
    /// Its name in SQL: lower-case letters, digits and `_`.
    const NAME: &'static str;
    /// The text columns that form a group; at least one.
    const KEYS: &'static [&'static str];
    /// The columns that order a group's rows. If they leave ties, the result can depend on the threads.
    const ORDER: &'static [&'static str];

    /// The columns that it reads besides the keys, in types that the lake's tables use. The query's are cast to them.
    fn input() -> Schema;

    /// The columns that it gives.
    fn output() -> SchemaRef;

    /// Runs once for each group.
    fn run(group: &mut Rows<'_, '_>) -> Result<()>;
}

/// The rows of one group, and the place for an [`Operator`]'s output.
pub struct Rows<'a, 'b>(&'a mut Group<'b>);

impl Rows<'_, '_> {
    /// The value of the `nth` of [`Operator::KEYS`]. A null is the empty text.
    pub fn key(&self, nth: usize) -> String {
        self.0.key(nth)
    }

    /// The group's next rows, in order.
    pub fn next_batch(&mut self) -> Result<Option<RecordBatch>> {
        Ok(self.0.next(0)?)
    }

    /// Counts `bytes` more of your state against the memory limit, until the group ends. Pass its error on.
    pub fn reserve(&mut self, bytes: usize) -> Result<()> {
        Ok(self.0.reserve(bytes)?)
    }

    /// Gives rows with the schema of [`Operator::output`].
    pub fn emit(&mut self, rows: RecordBatch) -> Result<()> {
        Ok(self.0.emit_batch(rows)?)
    }
}

/// Makes an operator known to all sessions and pipelines of this process.
pub fn add_operator<O: Operator>() -> Result<()> {
    let wrong = |problem: String| Error::Usage(format!("operator {}: {problem}", O::NAME));
    if !is_table_name(O::NAME) || Algorithm::find(O::NAME).is_some() {
        return Err(wrong("its name is taken, or is not of lower-case letters, digits and `_`".into()));
    }
    let column = |field: &Field| {
        let kind = ColumnType::ALL.into_iter().find(|kind| kind.arrow() == *field.data_type());
        let kind = kind.ok_or_else(|| wrong(format!("no table has the type of its column {}", field.name())))?;
        Ok((&*field.name().clone().leak(), kind))
    };
    let columns = O::input().fields().iter().map(|field| column(field)).collect::<Result<Vec<_>>>()?;
    if O::KEYS.is_empty() || O::ORDER.iter().any(|name| columns.iter().all(|(column, _)| column != name)) {
        return Err(wrong("it needs a key, and can be ordered only by columns of its input".into()));
    }
    let algorithm = Algorithm {
        module: "",
        name: O::NAME,
        about: "",
        keys: O::KEYS,
        inputs: vec![Input::of("rows", "").with(columns.leak()).ordered_by(O::ORDER)].leak(),
        lookups: None,
        options: &[],
        output: O::output,
        run: |group, _| Ok(O::run(&mut Rows(group))?),
    };
    algorithm.add();
    Ok(())
}
