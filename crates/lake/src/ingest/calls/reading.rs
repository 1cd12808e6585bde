//! Reads a recording of either form into files of events and a template.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;
use tracelode_core::Result;
use tracelode_core::text::{count, thousands};
use tracelode_core::trace::{Digest, Execution};
use tracelode_formats::calls::log::{self, Log, Stop};
use tracelode_formats::calls::template::Template;
use tracelode_formats::calls::text::TextTrace;

use super::events::EventWriter;
use super::files::Content;
use crate::ingest::input::Input;
use crate::ingest::recording::{Issue, Severity};
use crate::storage::{DataFile, Transaction};

/// The files of one recording, known by their content before they are parsed.
pub(super) struct Listing {
    pub recording_id: String,
    pub token: Option<String>,
    pub bytes: u64,
    /// The template, or the text trace.
    head: Content,
    logs: Vec<Content>,
}

pub(super) struct Thread {
    pub thread_id: String,
    pub name: String,
    pub source: PathBuf,
    pub events: usize,
    pub complete: bool,
    pub files: Vec<DataFile>,
}

pub(super) struct Recording {
    pub template: Template,
    /// How often each of its sites ran.
    pub executions: Vec<u64>,
    pub threads: Vec<Thread>,
}

impl Recording {
    pub fn events(&self) -> usize {
        self.threads.iter().map(|thread| thread.events).sum()
    }
}

fn issue(stop: Stop, path: &Path, kept: usize) -> Issue {
    match stop {
        Stop::Cut(bytes) => {
            let message = format!("stops at byte {} without its end; kept {}", thousands(bytes), count(kept, "event"));
            Issue::repaired("cut_short", path, message)
        }
        Stop::Damaged(offset, cause) => {
            Issue::skipped("damaged_log", path, format!("at byte offset {offset}: {cause}"))
        }
    }
}

fn open_log<R: Read>(input: std::io::Result<R>) -> Result<(Log<R>, String, String), Stop> {
    Log::open(input.map_err(|error| Stop::Damaged(0, error.to_string()))?)
}

impl Listing {
    fn new(token: Option<String>, head: Content, mut logs: Vec<Content>) -> Self {
        // `zstd` leaves the original beside its copy.
        logs.sort_by(|a, b| (a.hash, &a.file.path).cmp(&(b.hash, &b.file.path)));
        logs.dedup_by_key(|log| log.hash);
        let mut digest = Digest::default();
        let mut bytes = 0;
        for file in [&head].into_iter().chain(&logs) {
            digest.number(file.hash.0);
            bytes += file.bytes;
        }
        Listing { recording_id: digest.finish().to_string(), token, bytes, head, logs }
    }

    pub fn of_text(file: &Input) -> Self {
        Listing::new(None, Content::of(file), Vec::new())
    }

    /// Gives each log to the template that it was written for.
    pub fn of_binary(templates: &[Input], logs: &[Input], issues: &mut Vec<Issue>) -> Vec<Self> {
        // Logs first: a template that is hashed later has every site that they name.
        let logs: Vec<Content> = logs.par_iter().map(Content::of).collect();
        let mut heads: Vec<(String, Content, Vec<Content>)> = Vec::new();
        for file in templates {
            match file.open_unlimited().map_err(|error| error.to_string()).and_then(Template::token_of) {
                Ok(token) if heads.iter().any(|(known, ..)| *known == token) => {}
                Ok(token) => heads.push((token, Content::of(file), Vec::new())),
                Err(cause) => issues.push(Issue::skipped("damaged_template", &file.path, cause)),
            }
        }
        let tokens: Vec<String> = heads.iter().map(|(token, ..)| token.clone()).collect();
        let found = if tokens.is_empty() { "no readable .template".to_owned() } else { tokens.join(", ") };
        for log in logs {
            let place = open_log(log.open()).and_then(|(_, token, _)| {
                tokens.iter().position(|known| *known == token).ok_or_else(|| log::wrong_template(&token, &found))
            });
            match place {
                Ok(place) => heads[place].2.push(log),
                Err(stop) => issues.push(issue(stop, &log.file.path, 0)),
            }
        }
        heads.into_iter().map(|(token, head, logs)| Listing::new(Some(token), head, logs)).collect()
    }

    /// `None` if it has no event that could be read.
    pub fn read(&self, lake: &Transaction, issues: &mut Vec<Issue>) -> Result<Option<Recording>> {
        let (known, path) = (issues.len(), &self.head.file.path);
        let (problem, read) = match self.token {
            Some(_) => ("damaged_template", self.read_binary(lake, issues)?),
            None => ("damaged_trace", self.read_text(lake, issues)?),
        };
        let (mut recording, cut) = match read {
            Ok(read) => read,
            Err(cause) => {
                issues.push(Issue::skipped(problem, path, cause));
                return Ok(None);
            }
        };
        issues.extend(cut.map(|cause| Issue::repaired("cut_short", path, cause)));
        let untraced = recording.template.untraced.iter();
        issues.extend(untraced.map(|cause| Issue::missing("not_instrumented", path, cause)));
        recording.threads.retain(|thread| thread.events > 0);
        if recording.threads.is_empty() && issues[known..].iter().all(|issue| issue.severity != Severity::Skipped) {
            let hint = if self.token.is_some() {
                "a log's name ends in .tlog or .tlog.zst"
            } else {
                "a line ends in LF or CRLF"
            };
            issues.push(Issue::skipped("no_events", path, format!("no thread has any event; {hint}")));
        }
        Ok(Some(recording).filter(|recording| !recording.threads.is_empty()))
    }

    fn thread_id(&self, distinction: &str) -> String {
        Digest::default().text(self.recording_id.as_str()).text(distinction).finish().to_string()
    }

    /// The outer error is the lake's, and the inner one the input's.
    fn read_text(
        &self,
        lake: &Transaction,
        issues: &mut Vec<Issue>,
    ) -> Result<Result<(Recording, Option<String>), String>> {
        let (mut writers, mut executions) = (Vec::<(String, String, EventWriter)>::new(), Vec::new());
        let read = self.head.open().map_err(|error| error.to_string()).and_then(|input| {
            let (trace, cut) = TextTrace::read(input, |thread, name, instruction, event| {
                if thread == writers.len() {
                    let thread_id = self.thread_id(name);
                    let writer = EventWriter::new(lake, &self.recording_id, &thread_id);
                    writers.push((thread_id, name.to_owned(), writer));
                }
                executions.resize(executions.len().max(event.site as usize + 1), 0);
                executions[event.site as usize] += 1;
                writers[thread].2.push(event, instruction.has_element());
            })?;
            let doubtful = |note| Issue::missing("doubtful_line", &self.head.file.path, note);
            issues.extend(trace.lints.into_notes().into_iter().map(doubtful));
            Ok((trace.template, cut))
        });
        let (template, cut) = match read {
            Ok(read) => read,
            Err(cause) => return Ok(Err(cause)),
        };
        executions.resize(template.sites.len(), 0);
        let thread = |(thread_id, name, writer): (String, String, EventWriter)| {
            let (source, events) = (self.head.file.path.clone(), writer.events);
            Ok(Thread { thread_id, name, source, events, complete: cut.is_none(), files: writer.finish()? })
        };
        let threads = writers.into_iter().map(thread).collect::<Result<_>>()?;
        Ok(Ok((Recording { template, executions, threads }, cut)))
    }

    fn read_binary(
        &self,
        lake: &Transaction,
        issues: &mut Vec<Issue>,
    ) -> Result<Result<(Recording, Option<String>), String>> {
        let (template, cut) = match self.head.open().map_err(|error| error.to_string()).and_then(Template::read) {
            Ok(read) => read,
            Err(cause) => return Ok(Err(cause)),
        };
        let (places, executions) = (log::places(&template), Mutex::new(vec![0; template.sites.len()]));
        let read_log = |content: &Content| {
            let thread_id = self.thread_id(&content.hash.to_string());
            let mut writer = EventWriter::new(lake, &self.recording_id, &thread_id);
            let (mut counts, mut name) = (vec![0u64; template.sites.len()], String::new());
            let read = open_log(content.open()).and_then(|(log, _, own_name)| {
                name = own_name;
                log.events(&template, &places, |event| {
                    let site = &template.sites[event.site as usize];
                    counts[event.site as usize] += 1;
                    writer.push(Execution { site: site.number, ..event }, site.instruction.has_element());
                })
            });
            let (source, events, complete) = (content.file.path.clone(), writer.events, read.is_ok());
            let is_damaged = matches!(read, Err(Stop::Damaged(..)));
            let issue = read.err().map(|stop| issue(stop, &source, events));
            if is_damaged {
                return Ok((None, issue));
            }
            let mut totals = executions.lock().unwrap_or_else(PoisonError::into_inner);
            totals.iter_mut().zip(counts).for_each(|(total, count)| *total += count);
            drop(totals);
            Ok((Some(Thread { thread_id, name, source, events, complete, files: writer.finish()? }), issue))
        };
        let (threads, more): (Vec<_>, Vec<_>) = self.logs.par_iter().map(read_log).collect::<Result<_>>()?;
        issues.extend(more.into_iter().flatten());
        let (threads, executions) = (threads.into_iter().flatten().collect(), executions.into_inner());
        Ok(Ok((Recording { template, executions: executions.unwrap_or_else(PoisonError::into_inner), threads }, cut)))
    }
}
