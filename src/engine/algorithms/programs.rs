//! The programs of all recordings, compiled once for all partitions of an operator, and their events.

use std::sync::Arc;

use datafusion::arrow::array::{Array, RecordBatch};
use rustc_hash::FxHashMap;
use tracelode_core::trace::{BaseModel, Execution, Instruction, VALUE};
use tracelode_core::{Context, Error, Result};
use tracelode_flows::modelgen::{BaseModels, Program, ProgramBuilder};
use tracelode_lake::Columns;

use crate::engine::operator::{Group, Input, Lookups, Shared};

pub(super) const EVENTS: Input =
    Input::of("exec_events", "seq site object element").called("events").ordered_by(&["seq"]);

pub(super) const PROGRAMS: Lookups = Lookups {
    inputs: &[
        Input::of("call_threads", "thread_id recording_id").called("threads").ordered_by(&["thread_id"]),
        Input::of("methods", "recording_id method_id method parameters is_static")
            .ordered_by(&["recording_id", "method_id"]),
        Input::of("sites", "recording_id site method_id instruction").ordered_by(&["recording_id", "site"]),
        Input::of("base_models", "source line method rules").ordered_by(&["source", "line"]),
    ],
    prepare,
};

pub(super) struct Programs {
    recordings: FxHashMap<String, String>,
    programs: FxHashMap<String, Program>,
}

fn prepare(lookups: &mut Group<'_>) -> Result<Shared> {
    let mut recordings = FxHashMap::default();
    while let Some(batch) = lookups.next(0)? {
        let pairs = batch.texts("thread_id")?.iter().zip(batch.texts("recording_id")?);
        recordings.extend(pairs.filter_map(|(thread, recording)| Some((thread?.to_owned(), recording?.to_owned()))));
    }
    let mut models = BaseModels::built_in();
    while let Some(batch) = lookups.next(3)? {
        for (method, rules) in batch.texts("method")?.iter().zip(batch.texts("rules")?) {
            let (method, rules) = (method.unwrap_or_default(), rules.unwrap_or_default());
            models.add(BaseModel::parse(method, rules).context(format_args!("the base model of {method}"))?);
        }
    }
    let mut builders: FxHashMap<String, ProgramBuilder<'_>> = FxHashMap::default();
    while let Some(batch) = lookups.next(1)? {
        let (ids, methods) = (batch.texts("recording_id")?, batch.ints("method_id")?);
        let (names, parameters, statics) =
            (batch.texts("method")?, batch.ints("parameters")?, batch.bools("is_static")?);
        for row in 0..batch.num_rows() {
            let builder = builders.entry(ids.value(row).to_owned()).or_insert_with(|| ProgramBuilder::new(&models));
            builder.method(
                methods.value(row),
                names.value(row),
                parameters.value(row).try_into().unwrap_or(0),
                statics.value(row),
            );
        }
    }
    // A builder holds names that its program does not, so each is finished as soon as its sites end.
    let (mut programs, mut current) = (FxHashMap::default(), None::<(String, ProgramBuilder<'_>)>);
    while let Some(batch) = lookups.next(2)? {
        let (ids, sites) = (batch.texts("recording_id")?, batch.ints("site")?);
        let (methods, instructions) = (batch.ints("method_id")?, batch.texts("instruction")?);
        for row in 0..batch.num_rows() {
            let (id, site) = (ids.value(row), sites.value(row));
            programs.extend(current.take_if(|(own, _)| own != id).map(|(id, builder)| (id, builder.finish())));
            let (_, builder) = current.get_or_insert_with(|| {
                builders.remove_entry(id).unwrap_or_else(|| (id.to_owned(), ProgramBuilder::new(&models)))
            });
            Instruction::parse(&instructions.value(row).split_ascii_whitespace().collect::<Vec<_>>())
                .and_then(|instruction| builder.site(site, methods.value(row), &instruction))
                .context(format_args!("site {site} of recording {id}"))?;
        }
    }
    programs.extend(current.map(|(id, builder)| (id, builder.finish())));
    lookups.reserve(programs.values().map(Program::bytes).sum())?;
    Ok(Arc::new(Programs { recordings, programs }))
}

impl Programs {
    /// The recording of a thread, and its program.
    pub fn of(&self, thread_id: &str) -> Result<(&str, &Program)> {
        let found = self.recordings.get(thread_id).and_then(|id| Some((id.as_str(), self.programs.get(id)?)));
        found.ok_or_else(|| Error::Failed("the other inputs lack this thread, or its recording's sites".into()))
    }
}

/// Reads a thread's batches as events, and sees that none is missing.
#[derive(Default)]
pub(super) struct EventReader {
    first_seq: Option<i64>,
    read: i64,
}

impl EventReader {
    /// Adds the batch to `events`.
    pub fn read(&mut self, batch: &RecordBatch, program: &Program, events: &mut Vec<Execution>) -> Result<()> {
        let (seqs, sites) = (batch.counts("seq")?.values(), batch.ints("site")?);
        let (objects, elements) = (batch.counts("object")?, batch.ints("element")?);
        let expected = self.first_seq.get_or_insert(seqs[0]).wrapping_add(self.read);
        self.read += seqs.len() as i64;
        // They come sorted, so the two ends tell.
        let is_whole = seqs[0] == expected && seqs[seqs.len() - 1] == expected.wrapping_add(seqs.len() as i64 - 1);
        if !is_whole || sites.null_count() > 0 {
            return Err(Error::Failed(format!("events are missing or repeated soon after seq {expected}")));
        }
        let start = events.len();
        events.extend(sites.values()[..].iter().zip(&elements.values()[..]).map(|(&site, &element)| Execution {
            site: program.place(site),
            element: element.cast_unsigned(),
            object: VALUE,
        }));
        let events = &mut events[start..];
        let mut set_object = |row: usize| events[row].object = objects.values()[row].cast_unsigned();
        match objects.nulls() {
            Some(nulls) => nulls.valid_indices().for_each(&mut set_object),
            None => (0..objects.len()).for_each(&mut set_object),
        }
        Ok(())
    }

    pub fn seq(&self, place: u64) -> i64 {
        self.first_seq.unwrap_or(0).wrapping_add(place.cast_signed())
    }
}
