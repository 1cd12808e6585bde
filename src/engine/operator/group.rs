//! What an algorithm sees: one group's rows from each input, a place for its output, and a memory account.

use std::any::Any;
use std::cmp::Ordering;
use std::sync::Arc;
use std::time::{Duration, Instant};

use datafusion::arrow::array::{Array, AsArray, RecordBatch};
use datafusion::execution::SendableRecordBatchStream;
use datafusion::execution::memory_pool::MemoryReservation;
use datafusion::physical_plan::metrics::{BaselineMetrics, Count, Gauge};
use futures::StreamExt;
use tokio::runtime::Handle;
use tokio::sync::mpsc::Sender;
use tracelode_core::{Error, Result};
use tracelode_lake::{BatchBuilder, Row};

/// A sorted input whose first columns are the keys.
struct Cursor {
    stream: Option<SendableRecordBatchStream>,
    /// The rows of the last batch that are still to be read.
    rest: Option<RecordBatch>,
}

pub(crate) type Shared = Arc<dyn Any + Send + Sync>;

/// One partition of the operator, run on a blocking thread so that algorithms can be plain loops.
pub(super) struct Worker {
    pub runtime: Handle,
    pub output: Sender<datafusion::error::Result<RecordBatch>>,
    pub rows: BatchBuilder,
    pub memory: MemoryReservation,
    pub baseline: BaselineMetrics,
    pub input_rows: Count,
    pub groups: Count,
    pub peak_memory: Gauge,
}

/// The rows of every input that share one key.
pub(crate) struct Group<'a> {
    pub(super) worker: &'a mut Worker,
    cursors: Vec<Cursor>,
    pub(super) key: Vec<String>,
    shared: Option<Shared>,
    /// Time spent on inputs and on the consumer, which is not this operator's own.
    pub(super) waited: Duration,
}

/// A null key counts as the empty text, which sorts next to it.
fn key_at(batch: &RecordBatch, keys: usize, row: usize) -> impl Iterator<Item = &str> {
    let columns = batch.columns()[..keys].iter().map(AsArray::as_string::<i32>);
    columns.map(move |column| if column.is_valid(row) { column.value(row) } else { "" })
}

impl<'a> Group<'a> {
    /// Until it advances, it has no key and so holds all rows.
    pub(super) fn new(worker: &'a mut Worker, inputs: Vec<SendableRecordBatchStream>, shared: Option<Shared>) -> Self {
        let cursors = inputs.into_iter().map(|stream| Cursor { stream: Some(stream), rest: None }).collect();
        Group { worker, cursors, key: Vec::new(), shared, waited: Duration::ZERO }
    }

    /// What the algorithm made of its lookups.
    pub fn shared<T: Send + Sync + 'static>(&self) -> Result<Arc<T>> {
        let shared = self.shared.clone().and_then(|shared| shared.downcast().ok());
        shared.ok_or_else(|| Error::Failed("the algorithm has no such lookups".into()))
    }

    /// The value of the `nth` key column.
    pub fn key(&self, nth: usize) -> String {
        self.key[nth].clone()
    }

    fn peek(&mut self, input: usize) -> Result<Option<&RecordBatch>> {
        let cursor = &mut self.cursors[input];
        while let (None, Some(stream)) = (&cursor.rest, &mut cursor.stream) {
            if self.worker.output.is_closed() {
                return Err(Error::Failed("the query was cancelled".into()));
            }
            let asked = Instant::now();
            match self.worker.runtime.block_on(stream.next()).transpose().map_err(crate::Error::from)? {
                Some(batch) => cursor.rest = Some(batch).filter(|batch| batch.num_rows() > 0),
                None => cursor.stream = None,
            }
            self.waited += asked.elapsed();
        }
        Ok(cursor.rest.as_ref())
    }

    /// Moves to the least key that any input still has.
    pub(super) fn advance(&mut self, keys: usize) -> Result<bool> {
        let mut least: Option<Vec<String>> = None;
        for input in 0..self.cursors.len() {
            let key = self.peek(input)?.map(|batch| key_at(batch, keys, 0).map(str::to_owned).collect());
            least = least.into_iter().chain(key).min();
        }
        Ok(least.map(|key| self.key = key).is_some())
    }

    /// The next rows of this group from `input`, in the declared order.
    pub fn next(&mut self, input: usize) -> Result<Option<RecordBatch>> {
        self.peek(input)?;
        let Some(batch) = &self.cursors[input].rest else { return Ok(None) };
        let (mut inside, mut outside) = (0, batch.num_rows());
        while inside < outside {
            let middle = inside.midpoint(outside);
            match key_at(batch, self.key.len(), middle).cmp(self.key.iter().map(String::as_str)) {
                Ordering::Greater => outside = middle,
                _ => inside = middle + 1,
            }
        }
        if inside == 0 {
            return Ok(None);
        }
        let (rows, left) = (batch.slice(0, inside), batch.num_rows() - inside);
        self.cursors[input].rest = (left > 0).then(|| batch.slice(inside, left));
        self.worker.input_rows.add(inside);
        Ok(Some(rows))
    }

    /// All of this group's rows from a small input, counted against the memory pool.
    pub fn collect(&mut self, input: usize) -> Result<Vec<RecordBatch>> {
        let mut batches = Vec::new();
        while let Some(batch) = self.next(input)? {
            let sizes = batch.columns().iter().map(|column| column.to_data().get_slice_memory_size());
            self.reserve(sizes.sum::<Result<usize, _>>().map_err(crate::Error::from)?)?;
            batches.push(batch);
        }
        Ok(batches)
    }

    /// Counts `bytes` more of the algorithm's state against the memory pool, until the group ends.
    pub fn reserve(&mut self, bytes: usize) -> Result<()> {
        self.worker.memory.try_grow(bytes).map_err(crate::Error::from)?;
        self.worker.peak_memory.set_max(self.worker.memory.size());
        Ok(())
    }

    pub fn emit(&mut self, row: &Row<'_>) -> Result<()> {
        self.worker.rows.push(row)?.map_or(Ok(()), |batch| self.send(batch))
    }

    /// For an algorithm that makes its own batches.
    pub fn emit_batch(&mut self, batch: RecordBatch) -> Result<()> {
        match batch.schema_ref() == self.worker.rows.schema() {
            true => self.send(batch),
            false => Err(Error::Failed(format!("it gave rows of {}, which is not its output", batch.schema()))),
        }
    }

    pub(super) fn send(&mut self, batch: RecordBatch) -> Result<()> {
        self.worker.baseline.record_output(batch.num_rows());
        let offered = Instant::now();
        let sent = self.worker.runtime.block_on(self.worker.output.send(Ok(batch)));
        self.waited += offered.elapsed();
        sent.map_err(|_| Error::Failed("the query was cancelled".into()))
    }
}
