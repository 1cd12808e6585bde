//! The algorithms as table functions. Each file only moves rows in and out; the work is in the crates `gui` and `flows`.

mod app_code;
mod behaviours;
mod clusters;
mod controls;
mod convergence;
mod differences;
mod flows;
mod gathered;
mod layouts;
mod masks;
mod paths;
mod pixels;
mod programs;
mod properties;
mod scenes;
mod states;
mod surprises;
mod taint;
mod walks;
mod witnesses;

use std::sync::Arc;

use datafusion::arrow::datatypes::{Field, Schema, SchemaRef};
use rustc_hash::FxHashMap;
use tracelode_lake::ColumnType;

/// The schema of an output that is no table of the lake.
fn schema(columns: &[(&str, ColumnType)]) -> SchemaRef {
    Arc::new(Schema::new(columns.iter().map(|(name, kind)| Field::new(*name, kind.arrow(), true)).collect::<Vec<_>>()))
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
