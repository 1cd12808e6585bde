//! Turns the files of a recording into runs. The parsing itself is in `formats` and `droidbot`.

mod frames;
mod inputs;
mod json_lines;
mod logs;
mod minimized;
mod rerun;
mod rico;
mod timeline;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tracelode_core::Result;
use tracelode_core::secrets::Secrets;
use tracelode_core::text::path_text;
use tracelode_core::trace::{Digest, Id};
use tracelode_formats::{Diagnostic, Diagnostics};

pub(super) use self::frames::{Frame, Series, TreeFormat};
pub(super) use self::inputs::InputFormat;
pub(super) use self::logs::each_log_line;
pub(super) use self::minimized::ReadTrace;
pub(super) use self::rerun::{JudgedRerun, ReadReplay};
pub(super) use self::rico::RicoTrace;
use super::Options;
use super::droidbot::{self, RunFolder};
use super::input::{Folder, Input};
use super::recording::{Issue, Piece, Run, Subject};
use crate::storage::key_with_build;

/// Files that belong together. Most hold one run.
pub(super) struct Recording {
    pub source: PathBuf,
    pub trace: Trace,
    /// The logcats that lie beside it.
    pub logs: Vec<Input>,
}

pub(super) enum Trace {
    DroidBot(RunFolder),
    Rico(RicoTrace),
    Frames(Series),
    Inputs(InputFormat, Input),
    /// With the folder in which the files that it names lie, and the number of the reader that must translate it first.
    JsonLines(Folder, Input, Option<usize>),
    /// A logcat or a pasted stack that goes with no steps.
    Log(Input),
}

/// A run, or the reasons why there is none.
pub(super) struct Reading {
    pub source: String,
    /// Runs with the same key are successive states of one recording, unless their content says otherwise.
    pub key: String,
    pub run: Option<Box<Run>>,
    pub issues: Vec<Issue>,
    /// The id that the run would have with its passwords, as it has in a lake from format version 1.
    pub unconcealed_id: Option<String>,
}

/// Where what is read goes. Only their failure is an error; what is wrong with a file is an issue.
#[derive(Clone, Copy)]
pub(super) struct Sink<'a> {
    pub pieces: &'a dyn Fn(Vec<Piece>) -> Result<()>,
    pub readings: &'a dyn Fn(Reading) -> Result<()>,
    pub reruns: &'a dyn Fn(ReadReplay) -> Result<()>,
}

impl Recording {
    pub fn new(source: PathBuf, trace: Trace) -> Self {
        Recording { source, trace, logs: Vec::new() }
    }

    pub fn has_steps(&self) -> bool {
        match &self.trace {
            Trace::Frames(series) => series.frames.len() > 1,
            trace => !matches!(trace, Trace::Log(_)),
        }
    }

    /// A path that stays the same while the recording grows.
    pub fn key(&self) -> &Path {
        if let Trace::Frames(series) = &self.trace { series.first_path() } else { &self.source }
    }

    /// A hash of the files' names, sizes and times. While it stays the same there is nothing new to read.
    pub fn stamp(&self) -> Id {
        let files: Vec<&Input> = match &self.trace {
            Trace::DroidBot(folder) => folder.files().collect(),
            Trace::Rico(trace) => trace.files().collect(),
            Trace::Frames(series) => series.frames.iter().flat_map(Frame::files).collect(),
            Trace::Inputs(_, file) | Trace::JsonLines(_, file, _) | Trace::Log(file) => vec![file],
        };
        let mut digest = Digest::default();
        files.into_iter().chain(&self.logs).for_each(|file| file.stamp(&mut digest));
        digest.finish()
    }

    pub fn read(&self, options: &Options, secrets: &Arc<Secrets>, sink: Sink<'_>) -> Result<()> {
        let (logs, issues) = (&self.logs, Vec::new());
        let mut reader = Reader { recording: self, options, secrets, sink, logs, issues, runs: 0 };
        match &self.trace {
            Trace::Inputs(_, file) | Trace::JsonLines(_, file, _) | Trace::Log(file) if !reader.is_sound(file) => {
                Ok(())
            }
            Trace::DroidBot(folder) => {
                let run = droidbot::read(folder, options.app.as_deref(), secrets, &sink.pieces, &mut reader.issues)?;
                run.map_or(Ok(()), |run| reader.deliver(run, true))
            }
            Trace::Rico(trace) => rico::read(trace, &mut reader),
            Trace::Frames(series) => frames::read(series, &mut reader),
            Trace::Inputs(format, file) => inputs::read(*format, file, &mut reader),
            Trace::JsonLines(folder, file, None) => json_lines::read(folder, file, &mut reader),
            Trace::JsonLines(folder, file, Some(nth)) => match options.readers.translated(*nth, file) {
                Ok(lines) => json_lines::read(folder, &lines, &mut reader),
                Err(error) => {
                    reader.refuse(file, Diagnostic::of_error(&error));
                    Ok(())
                }
            },
            Trace::Log(file) => logs::read_alone(file, &mut reader),
        }?;
        if !reader.issues.is_empty() {
            reader.send(None)?;
        }
        let alone =
            |log: &Input| Recording::new(log.path.clone(), Trace::Log(log.clone())).read(options, secrets, sink);
        reader.logs.iter().try_for_each(alone)
    }
}

/// The reading of one recording.
struct Reader<'a> {
    recording: &'a Recording,
    options: &'a Options,
    secrets: &'a Arc<Secrets>,
    sink: Sink<'a>,
    /// The logs that no run has taken yet.
    logs: &'a [Input],
    /// They go with the next run.
    issues: Vec<Issue>,
    runs: usize,
}

impl Reader<'_> {
    fn note(&mut self, file: &Input, diagnostics: Diagnostics) {
        self.issues.extend(diagnostics.into_iter().map(|diagnostic| Issue::of(&file.path, diagnostic)));
    }

    fn refuse(&mut self, file: &Input, diagnostic: Diagnostic) {
        self.issues.push(Issue::of(&file.path, diagnostic));
    }

    fn is_sound(&mut self, file: &Input) -> bool {
        file.check_packing().map_err(|diagnostic| self.refuse(file, diagnostic)).is_ok()
    }

    fn subject(&mut self, package: Option<String>, build: Option<String>) -> Subject {
        self.subject_called(package, build, self.options.app.as_deref())
    }

    fn subject_called(&mut self, package: Option<String>, build: Option<String>, name: Option<&str>) -> Subject {
        let subject = Subject::new(package, build, name, self.secrets);
        if subject.is_nameless() && name.is_none() {
            let message = format!("does not name its app, which is called `{}`; name it with --app", subject.app);
            self.issues.push(Issue::missing("unknown_app", &self.recording.source, message));
        }
        subject
    }

    /// `is_only` says that the recording has no other run, so the logs beside it are this one's.
    fn deliver(&mut self, mut run: Run, is_only: bool) -> Result<()> {
        if is_only {
            for log in std::mem::take(&mut self.logs) {
                let attached = log.check_packing().and_then(|()| logs::attach(log, &mut run, self));
                attached.unwrap_or_else(|diagnostic| self.refuse(log, diagnostic));
            }
        }
        if let Some(build) = &self.options.build {
            run.subject.build = Some(build.clone());
        }
        self.send(Some(run))
    }

    fn send(&mut self, mut run: Option<Run>) -> Result<()> {
        let mut key = self.recording.key().to_owned();
        if self.runs > 0 {
            key.push(format!("run {}", self.runs + 1));
            // Two tests in one file can start alike, and neither is an older self of the other.
            let anchors = run.iter_mut().filter(|run| !run.is_dated).flat_map(|run| &mut run.anchors);
            anchors.for_each(|anchor| *anchor = anchor.then(self.runs as u64));
        }
        // A CI job writes the same steps to the same path for every build, and its clock may be the same too.
        let build = run.as_ref().and_then(|run| run.subject.build.as_ref());
        let key = build.map_or_else(|| path_text(&key), |build| key_with_build(&path_text(&key), build));
        self.runs += 1;
        let (source, issues) = (path_text(&self.recording.source), std::mem::take(&mut self.issues));
        (self.sink.readings)(Reading { source, key, run: run.map(Box::new), issues, unconcealed_id: None })
    }
}
