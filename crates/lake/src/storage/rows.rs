//! Arrow batches written and read a row at a time, by column name.

use std::sync::Arc;

use arrow::array::{
    Array, ArrayRef, AsArray, BinaryArray, BinaryBuilder, BooleanArray, BooleanBuilder, Float64Builder, Int32Array,
    Int32Builder, Int64Array, Int64Builder, RecordBatch, StringArray, StringBuilder, TimestampMicrosecondBuilder,
};
use arrow::datatypes::{DataType, SchemaRef};
use tracelode_core::trace::Id;
use tracelode_core::{Context, Error, Result};

const BATCH_ROWS: usize = 8192;
const BATCH_BYTES: usize = 4 << 20;

/// A value on its way into a column.
#[derive(Clone, Copy, Debug)]
pub enum Cell<'a> {
    Null,
    Text(&'a str),
    Id(Id),
    Int(i64),
    Float(f64),
    Bool(bool),
    Bytes(&'a [u8]),
}

macro_rules! cell_from {
    ($($source:ty => |$value:ident| $cell:expr),* $(,)?) => {
        $(impl<'a> From<$source> for Cell<'a> {
            fn from($value: $source) -> Self {
                $cell
            }
        })*
    };
}

cell_from! {
    &'a str => |value| Cell::Text(value),
    &'a String => |value| Cell::Text(value),
    &'a Option<String> => |value| value.as_deref().into(),
    Id => |value| Cell::Id(value),
    i32 => |value| Cell::Int(value.into()),
    i64 => |value| Cell::Int(value),
    usize => |value| Cell::Int(i64::try_from(value).unwrap_or(i64::MAX)),
    u64 => |value| Cell::Int(i64::try_from(value).unwrap_or(i64::MAX)),
    f64 => |value| Cell::Float(value),
    bool => |value| Cell::Bool(value),
    &'a [u8] => |value| Cell::Bytes(value),
}

impl<'a, T: Into<Cell<'a>>> From<Option<T>> for Cell<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Cell::Null, Into::into)
    }
}

/// A row's values with their column names, in the schema's order.
pub type Row<'a> = [(&'static str, Cell<'a>)];

/// Spells a [`Row`]: `row! { app: name, seq: 0 }`.
#[macro_export]
macro_rules! row {
    ($($column:ident: $value:expr),* $(,)?) => {
        &[$((stringify!($column), $crate::Cell::from($value))),*]
    };
}

enum Column {
    Text(StringBuilder),
    Int32(Int32Builder),
    Int64(Int64Builder),
    Float(Float64Builder),
    Bool(BooleanBuilder),
    Time(TimestampMicrosecondBuilder),
    Bytes(BinaryBuilder),
}

/// Collects rows into batches of bounded size.
pub struct BatchBuilder {
    schema: SchemaRef,
    columns: Vec<Column>,
    rows: usize,
    bytes: usize,
}

impl BatchBuilder {
    pub fn new(schema: SchemaRef) -> Self {
        let column = |data_type: &DataType| match data_type {
            DataType::Int32 => Column::Int32(Int32Builder::new()),
            DataType::Int64 => Column::Int64(Int64Builder::new()),
            DataType::Float64 => Column::Float(Float64Builder::new()),
            DataType::Boolean => Column::Bool(BooleanBuilder::new()),
            DataType::Timestamp(..) => Column::Time(TimestampMicrosecondBuilder::new()),
            DataType::Binary => Column::Bytes(BinaryBuilder::new()),
            _ => Column::Text(StringBuilder::new()),
        };
        let columns = schema.fields().iter().map(|field| column(field.data_type())).collect();
        BatchBuilder { schema, columns, rows: 0, bytes: 0 }
    }

    pub fn schema(&self) -> &SchemaRef {
        &self.schema
    }

    /// Adds a row, and returns a batch once there is a full one.
    pub fn push(&mut self, row: &Row<'_>) -> Result<Option<RecordBatch>> {
        // Checking each batch's first row holds the code to `schemas/` at no cost per row.
        let names = self.schema.fields().iter().map(|field| field.name().as_str());
        if self.rows == 0 && !names.eq(row.iter().map(|(name, _)| *name)) {
            return Err(Error::Failed(format!("the row {row:?} does not have the columns of {}", self.schema)));
        }
        for (column, (name, cell)) in self.columns.iter_mut().zip(row) {
            self.bytes +=
                column.append(*cell).ok_or_else(|| Error::Failed(format!("column {name} cannot hold {cell:?}")))?;
        }
        self.rows += 1;
        if self.rows >= BATCH_ROWS || self.bytes >= BATCH_BYTES { self.take() } else { Ok(None) }
    }

    /// The rows not yet returned, if there are any.
    pub fn take(&mut self) -> Result<Option<RecordBatch>> {
        if self.rows == 0 {
            return Ok(None);
        }
        (self.rows, self.bytes) = (0, 0);
        let arrays = self.columns.iter_mut().map(Column::finish).collect();
        RecordBatch::try_new(Arc::clone(&self.schema), arrays).map(Some).context("a row does not fit its table")
    }
}

impl Column {
    /// Returns the bytes of variable size added, or `None` if the cell does not fit the column.
    fn append(&mut self, cell: Cell<'_>) -> Option<usize> {
        match (self, cell) {
            (Column::Text(column), Cell::Text(value)) => column.append_value(value),
            (Column::Text(column), Cell::Id(value)) => column.append_value(value.hex().as_str()),
            (Column::Int32(column), Cell::Int(value)) => column.append_value(value.try_into().ok()?),
            (Column::Int64(column), Cell::Int(value)) => column.append_value(value),
            (Column::Time(column), Cell::Int(value)) => column.append_value(value),
            (Column::Float(column), Cell::Float(value)) => column.append_value(value),
            (Column::Bool(column), Cell::Bool(value)) => column.append_value(value),
            (Column::Bytes(column), Cell::Bytes(value)) => column.append_value(value),
            (Column::Text(column), Cell::Null) => column.append_null(),
            (Column::Int32(column), Cell::Null) => column.append_null(),
            (Column::Int64(column), Cell::Null) => column.append_null(),
            (Column::Time(column), Cell::Null) => column.append_null(),
            (Column::Float(column), Cell::Null) => column.append_null(),
            (Column::Bool(column), Cell::Null) => column.append_null(),
            (Column::Bytes(column), Cell::Null) => column.append_null(),
            _ => return None,
        }
        Some(match cell {
            Cell::Text(value) => value.len(),
            Cell::Bytes(value) => value.len(),
            _ => 0,
        })
    }

    fn finish(&mut self) -> ArrayRef {
        match self {
            Column::Text(column) => Arc::new(column.finish()),
            Column::Int32(column) => Arc::new(column.finish()),
            Column::Int64(column) => Arc::new(column.finish()),
            Column::Float(column) => Arc::new(column.finish()),
            Column::Bool(column) => Arc::new(column.finish()),
            Column::Time(column) => Arc::new(column.finish()),
            Column::Bytes(column) => Arc::new(column.finish()),
        }
    }
}

/// Typed access to the columns of a batch.
pub trait Columns {
    fn typed<'a, T>(&'a self, name: &str, cast: impl FnOnce(&'a ArrayRef) -> Option<&'a T>) -> Result<&'a T>;

    fn texts(&self, name: &str) -> Result<&StringArray> {
        self.typed(name, AsArray::as_string_opt)
    }

    fn all_texts<const N: usize>(&self, names: [&str; N]) -> Result<[&StringArray; N]> {
        let columns = names.into_iter().map(|name| self.texts(name)).collect::<Result<Vec<_>>>()?;
        Ok(std::array::from_fn(|nth| columns[nth]))
    }

    fn ints(&self, name: &str) -> Result<&Int32Array> {
        self.typed(name, AsArray::as_primitive_opt)
    }

    fn counts(&self, name: &str) -> Result<&Int64Array> {
        self.typed(name, AsArray::as_primitive_opt)
    }

    fn bools(&self, name: &str) -> Result<&BooleanArray> {
        self.typed(name, AsArray::as_boolean_opt)
    }

    fn binaries(&self, name: &str) -> Result<&BinaryArray> {
        self.typed(name, AsArray::as_binary_opt)
    }
}

impl Columns for RecordBatch {
    fn typed<'a, T>(&'a self, name: &str, cast: impl FnOnce(&'a ArrayRef) -> Option<&'a T>) -> Result<&'a T> {
        let column = self.column_by_name(name).and_then(cast);
        column.ok_or_else(|| Error::Failed(format!("column {name} is missing or has another type")))
    }
}

/// A column's value that may be null.
pub fn get<A: arrow::array::ArrayAccessor>(column: A, row: usize) -> Option<A::Item> {
    Array::is_valid(&column, row).then(|| column.value(row))
}

#[cfg(test)]
mod tests {
    use arrow::datatypes::{Field, Schema};

    use super::*;

    fn builder() -> BatchBuilder {
        let fields = vec![Field::new("name", DataType::Utf8, true), Field::new("seq", DataType::Int32, false)];
        BatchBuilder::new(Arc::new(Schema::new(fields)))
    }

    #[test]
    fn rows_come_back_by_name() {
        let mut rows = builder();
        rows.push(row! { name: Id(255), seq: 1 }).unwrap();
        rows.push(row! { name: None::<&str>, seq: 2 }).unwrap();
        let batch = rows.take().unwrap().unwrap();
        let names = batch.texts("name").unwrap();
        assert_eq!((get(names, 0), get(names, 1)), (Some("00000000000000ff"), None));
        assert!(rows.take().unwrap().is_none());
    }

    #[test]
    fn a_row_that_disagrees_with_the_schema_is_an_error() {
        assert!(builder().push(row! { seq: 1, name: "a" }).is_err());
        assert!(builder().push(row! { name: "a", seq: i64::MAX }).is_err());
    }

    #[test]
    fn large_values_end_a_batch_early() {
        assert!(builder().push(row! { name: &"x".repeat(BATCH_BYTES), seq: 0 }).unwrap().is_some());
    }
}
