//! The algorithms as table functions. Each file only moves rows in and out; the work is in the crates `gui` and `flows`.

mod app_code;
mod behaviours;
mod clusters;
mod controls;
mod convergence;
mod differences;
mod flows;
mod gathered;
mod law_verdicts;
mod laws;
mod layouts;
mod masks;
mod pages;
mod paths;
mod pixels;
mod programs;
mod properties;
mod scenes;
mod shared_texts;
mod states;
mod surprises;
mod taint;
mod twins;
mod walks;
mod witnesses;

use std::sync::Arc;

use datafusion::arrow::array::{RecordBatch, StringArray};
use datafusion::arrow::datatypes::{Field, Schema, SchemaRef};
use rustc_hash::FxHashMap;
use tracelode_core::{Error, Result};
use tracelode_lake::{ColumnType, Columns};

/// The schema of an output that is no table of the lake.
fn schema(columns: &[(&str, ColumnType)]) -> SchemaRef {
    Arc::new(Schema::new(columns.iter().map(|(name, kind)| Field::new(*name, kind.arrow(), true)).collect::<Vec<_>>()))
}

/// The layouts and the screen types of a batch of `moves`, before and after each step.
fn sides(moves: &RecordBatch) -> Result<[(&StringArray, &StringArray); 2]> {
    let side = |layout, screen_type| Ok::<_, Error>((moves.texts(layout)?, moves.texts(screen_type)?));
    Ok([side("before_layout", "before_type")?, side("after_layout", "after_type")?])
}

/// Numbers texts in the order they are met.
#[derive(Default)]
struct Interner {
    numbers: FxHashMap<Arc<str>, usize>,
    texts: Vec<Arc<str>>,
}

impl Interner {
    /// What an entry with a short text costs.
    const ENTRY_BYTES: usize = 96;

    fn number(&mut self, text: &str) -> usize {
        if let Some(&number) = self.numbers.get(text) {
            return number;
        }
        let text: Arc<str> = text.into();
        self.numbers.insert(Arc::clone(&text), self.texts.len());
        self.texts.push(text);
        self.texts.len() - 1
    }

    fn text(&self, number: usize) -> &str {
        &self.texts[number]
    }
}
