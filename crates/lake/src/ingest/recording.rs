//! What a reader hands to the lake, whatever the format.

use std::path::Path;
use std::sync::Arc;

use tracelode_core::Result;
use tracelode_core::secrets::{Blackout, Secrets};
use tracelode_core::text::path_text;
use tracelode_core::trace::{Digest, Id, PackedLayout, Pairing, Request, Step};
pub(super) use tracelode_formats::Severity;
use tracelode_formats::clock::Clock;
use tracelode_formats::{Diagnostic, crash, json_lines};

use super::input::Input;
use crate::row;
use crate::storage::Row;

#[derive(Clone, Debug)]
pub(super) struct Issue {
    pub source: String,
    pub severity: Severity,
    pub problem: &'static str,
    pub message: String,
}

impl Issue {
    pub fn of(source: &Path, Diagnostic { severity, problem, message }: Diagnostic) -> Self {
        Issue { source: path_text(source), severity, problem, message }
    }

    pub fn skipped(problem: &'static str, source: &Path, message: impl Into<String>) -> Self {
        Issue::of(source, Diagnostic::skipped(problem, message))
    }

    pub fn missing(problem: &'static str, source: &Path, message: impl Into<String>) -> Self {
        Issue::of(source, Diagnostic::missing(problem, message))
    }

    pub fn repaired(problem: &'static str, source: &Path, message: impl Into<String>) -> Self {
        Issue::of(source, Diagnostic::repaired(problem, message))
    }
}

/// A screen tree with its surroundings.
pub(super) struct Screen {
    pub id: Id,
    pub app: String,
    pub activity: Option<String>,
    pub package: Option<String>,
    pub in_app: bool,
    pub layout: PackedLayout,
}

impl Screen {
    pub fn new(
        subject: &Subject,
        package: Option<String>,
        activity: Option<String>,
        layout: PackedLayout,
    ) -> Arc<Self> {
        let in_app = package.is_none() || subject.package.is_none() || package == subject.package;
        let id = Digest::with_capacity(256)
            .text(subject.app.as_str())
            .text(package.as_deref())
            .text(activity.as_deref())
            .number(in_app.into())
            .number(layout.content_hash().0)
            .finish();
        Arc::new(Screen { id, app: subject.app.clone(), activity, package, in_app, layout })
    }
}

pub(super) struct Image {
    pub id: Id,
    pub media_type: &'static str,
    pub width: u32,
    pub height: u32,
    pub data: Vec<u8>,
}

impl Image {
    /// Gives `push` its row of `images`.
    pub fn push_row(&self, phash: Option<i64>, push: impl FnOnce(&Row<'_>) -> Result<()>) -> Result<()> {
        push(row! {
            image_id: self.id, media_type: self.media_type, width: i64::from(self.width),
            height: i64::from(self.height), data: self.data.as_slice(), phash: phash,
        })
    }

    /// `None` if it shows a secret and cannot be decoded.
    pub fn blacked_out(self, blackout: &Blackout) -> Option<Self> {
        if blackout.is_empty() {
            return Some(self);
        }
        let data = tracelode_formats::blackout::apply(blackout, &self.data).ok()?;
        Some(Image { id: Id::of(&data), media_type: "image/png", data, ..self })
    }
}

/// The app that a run tests.
#[derive(Default)]
pub(super) struct Subject {
    pub app: String,
    pub package: Option<String>,
    pub build: Option<String>,
    /// What must not be stored of its runs.
    pub secrets: Arc<Secrets>,
}

impl Subject {
    pub const UNKNOWN_APP: &str = "unknown";

    /// `name` is what the user or the trace calls the app.
    pub fn new(package: Option<String>, build: Option<String>, name: Option<&str>, secrets: &Arc<Secrets>) -> Self {
        let app = name.or(package.as_deref()).unwrap_or(Self::UNKNOWN_APP).to_owned();
        Subject { app, package, build, secrets: Arc::clone(secrets) }
    }

    pub fn is_nameless(&self) -> bool {
        self.package.is_none() && self.app == Self::UNKNOWN_APP
    }

    /// The app that a crash of `package` is filed under, and whether it is that app's own.
    pub fn blame<'a>(&'a self, package: Option<&'a str>) -> (&'a str, bool) {
        let own = self.package.as_deref().or(Some(self.app.as_str()).filter(|app| is_package(app)));
        match package {
            Some(package) if self.is_nameless() => (package, true),
            _ => (&self.app, package.zip(own).is_none_or(|(package, own)| package == own)),
        }
    }
}

/// Tells `com.example.shop` from a name such as `Shop 2.0`.
pub(super) fn is_package(name: &str) -> bool {
    let is_word = |word: &str| {
        word.starts_with(|c: char| c.is_ascii_alphabetic())
            && word.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'))
    };
    name.contains('.') && name.split('.').all(is_word)
}

/// A saved screen tree.
pub(super) struct Capture {
    pub file: String,
    pub recorder_id: String,
    pub layout: Id,
    pub time: Option<i64>,
}

pub(super) struct Screenshot {
    pub file: String,
    pub image: Id,
    pub layout: Option<Id>,
    /// The first step that shows it, and whether `before` or `after`.
    pub step: Option<(usize, &'static str)>,
}

/// A row of `crashes`.
#[derive(Default)]
pub(super) struct Crash {
    pub found: crash::Crash,
    pub seq: Option<usize>,
    pub in_run: Option<bool>,
    pub package: Option<String>,
    pub time: Option<i64>,
    pub file: String,
}

impl Crash {
    /// Not yet placed in time or among the steps.
    pub fn of(found: crash::Crash, file: String) -> Self {
        // `uiautomator` and `monkey` die without naming a process.
        let shell = found.stack.contains("at com.android.commands.").then_some("com.android.shell");
        Crash { package: found.package().or(shell).map(str::to_owned), found, file, ..Crash::default() }
    }
}

/// A log that is read again while it is stored.
pub(super) struct LogFile {
    pub input: Input,
    pub clock: Clock,
    pub records: usize,
}

/// A row of `logs` from a trace that has its log among its steps.
pub(super) struct LogLine {
    pub seq: Option<usize>,
    pub entry: json_lines::Log,
    pub file: String,
    pub line: u64,
}

/// A row of `requests`.
pub(super) struct RequestLine {
    pub seq: Option<usize>,
    pub request: Request,
    pub time: Option<i64>,
}

/// What tells one log from another, and from its older self.
#[derive(Default)]
pub(super) struct LogHashes {
    pub lines: Vec<u32>,
    pub sum: u64,
    /// Of the lines up to the first with a time, which no other log has, or else of the first few.
    pub anchor: Id,
    has_anchor: bool,
    is_cut: bool,
}

impl LogHashes {
    pub fn add(&mut self, line: &str, has_time: bool, is_ended: bool) {
        let hash = Id::of(line).then(self.lines.len() as u64);
        if !self.has_anchor {
            self.anchor = self.anchor.then(hash.0);
        }
        self.sum = self.sum.wrapping_add(hash.0);
        self.lines.push(hash.short());
        self.has_anchor |= has_time || self.lines.len() >= Run::ANCHORS;
        self.is_cut = !is_ended && self.lines.len() > 1;
    }

    /// A last line without an end may be longer in a later state of the file.
    pub fn finished_lines(&self) -> &[u32] {
        &self.lines[..self.lines.len() - usize::from(self.is_cut)]
    }
}

#[derive(Default)]
pub(super) struct Logs {
    pub files: Vec<LogFile>,
    pub lines: Vec<LogLine>,
    pub hashes: Vec<LogHashes>,
    pub crashes: Vec<Crash>,
    pub requests: Vec<RequestLine>,
}

impl Logs {
    pub fn line_count(&self) -> usize {
        self.hashes.iter().map(|log| log.lines.len()).sum()
    }
}

/// A run. Its screens and images have been sent ahead of it.
#[derive(Default)]
pub(super) struct Run {
    pub subject: Subject,
    pub format: &'static str,
    pub test: Option<u32>,
    pub strategy: Option<String>,
    pub origin: Option<String>,
    pub title: Option<String>,
    pub pairing: Option<Pairing>,
    pub steps: Vec<Step>,
    pub captures: Vec<Capture>,
    pub screenshots: Vec<Screenshot>,
    pub logs: Logs,
    /// A hash of each thing recorded, but for the build and the logs. What is recorded later changes none of them.
    pub parts: Vec<Id>,
    /// Hashes of its beginning. Runs that share one are compared.
    pub anchors: Vec<Id>,
    /// Whether its first events carry a real date, so that no other recording has them.
    pub is_dated: bool,
    /// Whether what its recorder writes later can change how its earlier files are read, as by naming the app.
    pub can_change: bool,
    /// Whether its steps have times of day, on which a log can be laid.
    pub has_clock: bool,
}

impl Run {
    pub const ANCHORS: usize = 8;

    pub fn part(name: &str, content: Id) -> Id {
        Id::of(name).then(content.0)
    }

    pub fn app_part(app: &str) -> Id {
        Run::part("app", Id::of(app))
    }

    pub fn step_finder(&self, clock: &Clock) -> StepFinder {
        let steps = self.steps.iter().enumerate().filter(|_| clock.is_aligned());
        let mut moments: Vec<(i64, usize)> = steps.filter_map(|(seq, step)| Some((step.time?, seq))).collect();
        moments.sort_unstable();
        StepFinder(moments)
    }
}

/// Finds the last step that was sent by a time.
pub(super) struct StepFinder(Vec<(i64, usize)>);

impl StepFinder {
    /// Android reports an ANR up to a minute after its cause.
    const MARGIN: i64 = 120_000_000;

    /// Whether the run was going on; `None` if that cannot be told.
    pub fn spans(&self, time: Option<i64>) -> Option<bool> {
        let (first, last) = (self.0.first()?.0, self.0.last()?.0);
        Some((first.saturating_sub(Self::MARGIN)..=last.saturating_add(Self::MARGIN)).contains(&time?))
    }

    pub fn at(&self, time: Option<i64>) -> Option<usize> {
        let time = time.filter(|_| self.spans(time) == Some(true))?;
        Some(self.0[self.0.partition_point(|&(sent, _)| sent <= time).checked_sub(1)?].1)
    }
}

/// The heavy parts of a run, which stream to the lake as they are read.
pub(super) enum Piece {
    Screen(Arc<Screen>),
    Image(Image),
}
