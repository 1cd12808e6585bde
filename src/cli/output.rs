//! Prints query results as a table, CSV or JSON.

use std::borrow::Cow;
use std::io::{self, Write};
use std::sync::Arc;

use datafusion::arrow::array::{Array, ArrayRef, RecordBatch, StringArray};
use datafusion::arrow::datatypes::{DataType, Schema};
use datafusion::arrow::json::WriterBuilder;
use datafusion::arrow::json::writer::JsonArray;
use datafusion::arrow::util::display::{ArrayFormatter, FormatOptions};
use datafusion::arrow::util::pretty::pretty_format_batches_with_schema;
use datafusion::execution::SendableRecordBatchStream;
use futures::TryStreamExt;
use tracelode_core::Context;
use tracelode_core::text::printable;

use super::args::Format;
use super::terminal::written;
use crate::Result;

/// A table is laid out in memory, so a long one is printed in blocks of about this many rows.
const TABLE_BLOCK_ROWS: usize = 10_000;

/// Prints the rows as they arrive. `raw` leaves formulas in CSV as they are.
pub(super) async fn print(mut rows: SendableRecordBatchStream, format: Format, raw: bool) -> Result<()> {
    let schema = rows.schema();
    if schema.fields().is_empty() {
        return Ok(());
    }
    let (mut block, mut first) = (Vec::new(), true);
    loop {
        let batch = rows.try_next().await?;
        let done = batch.is_none();
        block.extend(batch.filter(|batch| batch.num_rows() > 0));
        let held: usize = block.iter().map(RecordBatch::num_rows).sum();
        if !done && (held == 0 || format == Format::Table && held < TABLE_BLOCK_ROWS) {
            continue;
        }
        let bytes = match format {
            Format::Table if first || held > 0 => table(&schema, &block)?.into_bytes(),
            Format::Table => Vec::new(),
            Format::Csv => csv(&schema, &block, first, raw)?,
            Format::Json => json(&block, first, done)?,
        };
        let sent = io::stdout().write_all(&bytes).and_then(|()| io::stdout().flush());
        // A reader that has gone is no error, but ends the output.
        if done || sent.is_err() {
            return Ok(written(sent)?);
        }
        (block, first) = (Vec::new(), false);
        // Rows that are always ready would otherwise leave no moment to notice Ctrl-C.
        tokio::task::yield_now().await;
    }
}

fn is_text(column: &ArrayRef) -> bool {
    let data_type = column.data_type();
    data_type.is_string() || matches!(data_type, DataType::Dictionary(_, values) if values.is_string())
}

fn cells(column: &ArrayRef) -> Result<Vec<Option<String>>> {
    let (formatter, nulls) = (ArrayFormatter::try_new(column, &FormatOptions::default())?, column.logical_nulls());
    let is_null = |row: usize| nulls.as_ref().is_some_and(|nulls| nulls.is_null(row));
    (0..column.len())
        .map(|row| Ok(if is_null(row) { None } else { Some(formatter.value(row).try_to_string()?) }))
        .collect()
}

fn table(schema: &Schema, batches: &[RecordBatch]) -> Result<String> {
    let shown = |column: &ArrayRef| -> Result<ArrayRef> {
        let show = |cell: Option<String>| match cell {
            None => "NULL".to_owned(),
            Some(hex) if column.data_type().is_binary() && hex.len() > 32 => {
                format!("{}… ({} bytes)", &hex[..16], hex.len() / 2)
            }
            Some(text) => text.split('\n').map(printable).collect::<Vec<_>>().join("\n"),
        };
        Ok(Arc::new(StringArray::from_iter_values(cells(column)?.into_iter().map(show))))
    };
    let fields = schema.fields().iter().map(|field| field.as_ref().clone().with_data_type(DataType::Utf8));
    let schema = Arc::new(Schema::new(fields.collect::<Vec<_>>()));
    let as_text = |batch: &RecordBatch| {
        Ok(RecordBatch::try_new(Arc::clone(&schema), batch.columns().iter().map(shown).collect::<Result<_>>()?)?)
    };
    let batches = batches.iter().map(as_text).collect::<Result<Vec<_>>>()?;
    Ok(format!("{}\n", pretty_format_batches_with_schema(Arc::clone(&schema), &batches)?))
}

fn csv(schema: &Schema, batches: &[RecordBatch], header: bool, raw: bool) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    if header {
        writer.write_record(schema.fields().iter().map(|field| field.name())).context("CSV")?;
    }
    for batch in batches {
        let columns = batch
            .columns()
            .iter()
            .map(|column| Ok((cells(column)?, !raw && is_text(column))))
            .collect::<Result<Vec<_>>>()?;
        for row in 0..batch.num_rows() {
            let record = columns.iter().map(|(cells, guard)| match cells[row].as_deref().unwrap_or_default() {
                text if *guard && is_formula(text) => Cow::Owned(format!("'{text}").into_bytes()),
                text => Cow::Borrowed(text.as_bytes()),
            });
            writer.write_record(record).context("CSV")?;
        }
    }
    Ok(writer.into_inner().context("CSV")?)
}

/// Whether a spreadsheet would run the text. `-5`, `+1 (555) 0100` and `@name` call nothing, and stay as they are.
fn is_formula(text: &str) -> bool {
    let text = text.trim_start();
    let calls = |rest: &str| {
        rest.contains('|')
            || rest.split('(').rev().skip(1).any(|before| before.trim_end().contains(char::is_alphabetic))
    };
    text.len() > 1 && text.starts_with('=') || text.strip_prefix(['+', '-', '@']).is_some_and(calls)
}

/// Part of one JSON array of objects.
fn json(batches: &[RecordBatch], first: bool, last: bool) -> Result<Vec<u8>> {
    let mut writer = WriterBuilder::new().with_explicit_nulls(true).build::<_, JsonArray>(Vec::new());
    writer.write_batches(&batches.iter().collect::<Vec<_>>())?;
    writer.finish()?;
    let array = writer.into_inner();
    let objects = array.get(1..array.len().saturating_sub(1)).unwrap_or_default();
    let opening: &[u8] = if first {
        b"["
    } else if objects.is_empty() {
        b""
    } else {
        b","
    };
    Ok([opening, objects, if last { b"]\n" } else { b"" }].concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_texts_that_would_run_are_formulas() {
        for text in ["=1+1", " =A1", "@SUM(A1)", "+cmd|' /C calc'!A0", "-2+HYPERLINK (\"x\")"] {
            assert!(is_formula(text), "{text}");
        }
        for text in ["=", "-5", "+1 (555) 0100", "@name", "- milk", "a=b"] {
            assert!(!is_formula(text), "{text}");
        }
    }
}
