//! Writes one thread's rows of `exec_events`.

use std::sync::Arc;

use arrow::array::{ArrayRef, Int32Builder, Int64Array, Int64Builder, RecordBatch, StringArray};
use tracelode_core::trace::{Execution, VALUE};
use tracelode_core::{Context, Result};

use crate::storage::{DataFile, TableDef, TableWriter, Transaction};

const BATCH_EVENTS: usize = 8192;

pub(super) struct EventWriter {
    writer: TableWriter,
    /// The recording's and the thread's id, and the columns that repeat them.
    ids: [String; 2],
    id_columns: Vec<ArrayRef>,
    sites: Int32Builder,
    objects: Int64Builder,
    elements: Int32Builder,
    written: usize,
    pub events: usize,
    /// Readers hand over events without looking back, so the first failure waits here.
    outcome: Result<()>,
}

impl EventWriter {
    pub fn new(lake: &Transaction, recording_id: &str, thread_id: &str) -> Self {
        EventWriter {
            writer: lake.writer(TableDef::schema_of("exec_events")).for_thread(thread_id),
            ids: [recording_id.to_owned(), thread_id.to_owned()],
            id_columns: Vec::new(),
            sites: Int32Builder::with_capacity(0),
            objects: Int64Builder::with_capacity(0),
            elements: Int32Builder::with_capacity(0),
            written: 0,
            events: 0,
            outcome: Ok(()),
        }
    }

    #[inline]
    pub fn push(&mut self, event: Execution, has_element: bool) {
        self.sites.append_value(event.site.cast_signed());
        self.objects.append_option((event.object != VALUE).then_some(event.object.cast_signed()));
        self.elements.append_option(has_element.then_some(event.element.cast_signed()));
        self.events += 1;
        if self.events - self.written == BATCH_EVENTS {
            self.flush();
        }
    }

    fn flush(&mut self) {
        let (first, rows) = (self.written as i64, self.events - self.written);
        if self.id_columns.first().is_none_or(|column| column.len() != rows) {
            let repeated = |id| Arc::new(StringArray::from_iter_values(std::iter::repeat_n(id, rows))) as ArrayRef;
            self.id_columns = self.ids.iter().map(repeated).collect();
        }
        let own: [ArrayRef; 4] = [
            Arc::new(Int64Array::from_iter_values(first..first + rows as i64)),
            Arc::new(self.sites.finish()),
            Arc::new(self.objects.finish()),
            Arc::new(self.elements.finish()),
        ];
        self.written = self.events;
        if self.outcome.is_ok() {
            let batch = RecordBatch::try_new(TableDef::schema_of("exec_events"), [&self.id_columns[..], &own].concat());
            self.outcome = batch.context("exec_events").and_then(|batch| self.writer.write(&batch));
        }
    }

    pub fn finish(mut self) -> Result<Vec<DataFile>> {
        self.flush();
        self.outcome?;
        self.writer.finish()
    }
}
