//! Instruction traces, as `schemas/instruction-traces.md` describes them, and files of base models.

mod events;
mod files;
mod models;
mod reading;
mod rows;

use rustc_hash::FxHashSet;
use tracelode_core::Result;
use tracelode_core::text::path_text;

pub(super) use self::files::{Kind, Source};
use self::reading::{Listing, Recording};
use super::Summary;
use super::recording::Issue;
use super::removal::remove_recordings;
use super::summary::problems_of;
use super::tables::Tables;
use crate::storage::{Columns, Family, Transaction, get};

struct Known {
    recording_id: String,
    /// What stays when a recording grows or is edited: its token, or for a text trace its path.
    lineage: String,
    source: String,
    events: usize,
    has_issues: bool,
}

/// The recordings of instructions in the lake.
pub(super) struct Calls {
    known: Vec<Known>,
    replaced: FxHashSet<String>,
    /// A text trace that was edited stays if this ingest also met a copy of it.
    texts_met: FxHashSet<String>,
}

impl Calls {
    pub fn load(lake: &Transaction) -> Result<Self> {
        let mut known = Vec::new();
        if lake.manifest().holds(Family::Calls) {
            lake.scan("call_recordings", &[], |batch| {
                let (ids, tokens, sources) =
                    (batch.texts("recording_id")?, batch.texts("token")?, batch.texts("source")?);
                let (events, issues) = (batch.counts("events")?, batch.counts("issues")?);
                known.extend((0..batch.num_rows()).map(|row| Known {
                    recording_id: ids.value(row).to_owned(),
                    lineage: get(tokens, row).unwrap_or(sources.value(row)).to_owned(),
                    source: sources.value(row).to_owned(),
                    events: events.value(row).try_into().unwrap_or(0),
                    has_issues: issues.value(row) > 0,
                }));
                Ok(())
            })?;
        }
        Ok(Calls { known, replaced: FxHashSet::default(), texts_met: FxHashSet::default() })
    }

    /// Stores what is new in `source`, and returns the issues to store.
    pub fn add(&mut self, tables: &mut Tables, source: &Source, summary: &mut Summary) -> Result<Vec<Issue>> {
        let mut issues = Vec::new();
        let listings = match source {
            Source::Text(file) => vec![Listing::of_text(file)],
            Source::Binary { templates, logs, .. } => Listing::of_binary(templates, logs, &mut issues),
            Source::Models(file) => {
                let models = models::store(tables, file, &mut issues)?;
                summary.calls.model_files += usize::from(models.is_some());
                summary.calls.models += models.unwrap_or(0);
                Vec::new()
            }
        };
        for listing in listings {
            let mut own = Vec::new();
            let is_copy = self.add_recording(tables, &listing, &path_text(source.path()), summary, &mut own)?;
            if is_copy { summary.add_problems(&problems_of(&own)) } else { issues.extend(own) }
        }
        summary.add_problems(&problems_of(&issues));
        Ok(issues)
    }

    /// Returns whether it is a copy of what the lake has from another path.
    fn add_recording(
        &mut self,
        tables: &mut Tables,
        listing: &Listing,
        source: &str,
        summary: &mut Summary,
        issues: &mut Vec<Issue>,
    ) -> Result<bool> {
        let same = self.known.iter().find(|known| known.recording_id == listing.recording_id);
        // One that the lake has is read again if it had issues, to report them again.
        let recording =
            if same.is_none_or(|same| same.has_issues) { listing.read(&tables.lake, issues)? } else { None };
        let Some(events) = recording.as_ref().map(Recording::events).or(same.map(|same| same.events)) else {
            return Ok(false);
        };
        let lineage = listing.token.as_deref().unwrap_or(source);
        let is_version = |known: &&Known| known.lineage == lineage && known.recording_id != listing.recording_id;
        let versions: Vec<&Known> = self.known.iter().filter(is_version).collect();
        // A recorder only appends, so a copy that has no more events is an older or a damaged one.
        let is_better = |other: &&Known| {
            listing.token.is_some() && (other.events, !other.has_issues) >= (events, issues.is_empty())
        };
        let better = versions.iter().copied().find(is_better);
        if better.is_none() {
            self.replaced.extend(versions.iter().map(|other| other.recording_id.clone()));
            self.texts_met.extend(listing.token.is_none().then(|| listing.recording_id.clone()));
        }
        let (None, Some(recording)) = (better.or(same), recording) else {
            summary.calls.unchanged += 1;
            return Ok(better.or(same).is_some_and(|kept| kept.source != source));
        };
        *if versions.is_empty() { &mut summary.calls.added } else { &mut summary.calls.replaced } += 1;
        summary.calls.events += events;
        rows::add(tables, listing, recording, source, issues.len())?;
        let (recording_id, lineage, source) = (listing.recording_id.clone(), lineage.to_owned(), source.to_owned());
        self.known.push(Known { recording_id, lineage, source, events, has_issues: !issues.is_empty() });
        Ok(false)
    }

    /// Deletes the recordings that others have taken the place of.
    pub fn finish(mut self, lake: &mut Transaction) -> Result<()> {
        self.replaced.retain(|id| !self.texts_met.contains(id));
        remove_recordings(lake, &self.replaced)
    }
}
