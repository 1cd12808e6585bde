//! Reads the output folders of DroidBot and its forks Kea and Genie.

mod folder;
mod state;
mod steps;
mod subject;

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use tracelode_core::Result;
use tracelode_core::secrets::Secrets;
use tracelode_core::trace::Id;
use tracelode_formats::droidbot::event::RecordedEvent;

use self::folder::RunFile;
pub(super) use self::folder::{RunFolder, is_part_of_run};
use self::state::{RecordedState, StateReader};
use self::steps::{Aims, Entry, Saved};
use super::files::{read_image, read_json};
use super::input::Input;
use super::recording::{Capture, Issue, Piece, Run, Screenshot};

/// Files are parsed in parallel in chunks of at most this size, which bounds the memory in flight.
const CHUNK_BYTES: u64 = 4 << 20;
/// Fewer files are parsed on the spot. Waking the pool would cost more than it saves, and other runs keep it busy.
const PARALLEL_FILES: usize = 64;

/// Reads one run. Screens and images go to `send` as they are read; only its failure is an error.
pub(super) fn read(
    folder: &RunFolder,
    renamed: Option<&str>,
    secrets: &Arc<Secrets>,
    send: &impl Fn(Vec<Piece>) -> Result<()>,
    issues: &mut Vec<Issue>,
) -> Result<Option<Run>> {
    let mut entries = Vec::new();
    read_files(&folder.events, issues, read_event, |events| {
        entries.extend(events.into_iter().map(|(position, file, recorded)| Entry { file, position, recorded }));
        Ok(())
    })?;
    if entries.is_empty() {
        let message = "has no readable events/event_*.json, so it is not a run";
        issues.push(Issue::skipped("no_events", &folder.path, message));
        return Ok(None);
    }
    let subject = subject::identify(folder, entries.iter().map(|entry| &entry.recorded), renamed, secrets, issues);

    let aims = Aims::of(&entries);
    entries.iter_mut().for_each(|entry| secrets.conceal_event(&mut entry.recorded.event));
    let mut saved = Vec::new();
    let reader = StateReader::new(&subject, &aims);
    let read_state = |file: &Input, issues: &mut Vec<Issue>| reader.read(file, issues);
    read_files(&folder.states, issues, read_state, |states| {
        let pieces = states.into_iter().map(|(_, file, RecordedState { state_str, screen, targets, blackout, .. })| {
            saved.push(Saved { file, state_str, layout: screen.id, targets, blackout, first_use: None });
            Piece::Screen(screen)
        });
        send(pieces.collect())
    })?;
    let steps = steps::assemble(folder, &entries, &aims, &mut saved, issues);

    let states: FxHashMap<(&str, &str), &Saved<'_>> = saved.iter().map(|state| (state.file.key(), state)).collect();
    let mut screenshots = Vec::new();
    read_files(
        &folder.screenshots,
        issues,
        |file, _| read_image(file),
        |images| {
            let pieces = images.into_iter().filter_map(|(_, file, image)| {
                let state = states.get(&file.key());
                let image = match state {
                    Some(state) => image.blacked_out(&state.blackout)?,
                    None => image,
                };
                let (layout, step) = (state.map(|state| state.layout), state.and_then(|state| state.first_use));
                screenshots.push(Screenshot { file: file.name.clone(), image: image.id, layout, step });
                Some(Piece::Image(image))
            });
            send(pieces.collect())
        },
    )?;

    let format = if entries.iter().any(|entry| entry.recorded.from_genie) {
        "genie"
    } else if folder.states.iter().any(|file| file.key().0 != "states") {
        "kea"
    } else {
        "droidbot"
    };
    let captures = saved.into_iter().map(|state| Capture {
        file: state.file.name.clone(),
        recorder_id: state.state_str,
        layout: state.layout,
        time: state.file.clock().0,
    });
    let captures: Vec<Capture> = captures.collect();
    let mut parts: Vec<Id> = entries.iter().map(|entry| entry.recorded.digest(&entry.file.name)).collect();
    let anchors = parts.iter().take(Run::ANCHORS).copied().collect();
    parts.push(Run::app_part(&subject.app));
    parts.extend(captures.iter().map(|it| Run::part(&it.file, it.layout.then(Id::of(&it.recorder_id).0))));
    parts.extend(screenshots.iter().map(|screenshot| Run::part(&screenshot.file, screenshot.image)));
    let run = Run { subject, format, steps, captures, screenshots, parts, anchors, ..Run::default() };
    Ok(Some(Run { is_dated: true, can_change: true, has_clock: true, ..run }))
}

fn read_event(input: &Input, issues: &mut Vec<Issue>) -> Result<RecordedEvent, Issue> {
    let cause = "has neither `event.event_type` nor an `event_str` that names the event";
    RecordedEvent::from_file(read_json(input, "a DroidBot event", issues)?)
        .ok_or_else(|| Issue::skipped("damaged_file", &input.path, cause))
}

/// Parses `files` in parallel, and gives `consume` the readable ones in order, a chunk at a time,
/// each with its position.
fn read_files<'a, T: Send>(
    files: &'a [RunFile],
    issues: &mut Vec<Issue>,
    parse: impl Fn(&Input, &mut Vec<Issue>) -> Result<T, Issue> + Sync,
    mut consume: impl FnMut(Vec<(usize, &'a RunFile, T)>) -> Result<()>,
) -> Result<()> {
    let mut start = 0;
    while start < files.len() {
        let mut bytes = 0;
        let fits = |file: &&RunFile| {
            bytes += file.input.bytes;
            bytes <= CHUNK_BYTES
        };
        let end = start + files[start..].iter().take_while(fits).count().max(1);
        let parse_one = |file: &RunFile| {
            let mut issues = Vec::new();
            let value = parse(&file.input, &mut issues).map_err(|issue| issues.push(issue)).ok();
            (value, issues)
        };
        let chunk = &files[start..end];
        let parsed: Vec<_> = match files.len() < PARALLEL_FILES {
            true => chunk.iter().map(parse_one).collect(),
            false => chunk.par_iter().map(parse_one).collect(),
        };
        let mut readable = Vec::with_capacity(parsed.len());
        for (position, (value, found)) in (start..).zip(parsed) {
            issues.extend(found);
            readable.extend(value.map(|value| (position, &files[position], value)));
        }
        consume(readable)?;
        start = end;
    }
    Ok(())
}
