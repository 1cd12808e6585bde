//! The crash that stands for each crash finding: its stack, the log before it, and the runs that have it.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use tracelode_core::Result;
use tracelode_core::text::{count, printable};

use super::Source;
use crate::engine::fetch_by;

/// A stack that overflowed has thousands of lines. Its cause is at the top, and a root cause at the bottom.
const STACK_HEAD: usize = 80;
const STACK_TAIL: usize = 60;

const EXAMPLES: &str = "
    SELECT s.finding_id, c.*, r.source FROM shown_crashes s
    JOIN crashes c ON c.run_id = s.run_id AND c.file = s.file AND c.line = s.line AND c.stack_id = s.stack_id
    JOIN runs r ON r.run_id = s.run_id WHERE s.nth = 1";
const RUNS: &str = "
    SELECT s.finding_id, s.run_id, r.source, r.build, count(*) AS crashes, min(s.seq) AS first_seq
    FROM shown_crashes s JOIN runs r ON r.run_id = s.run_id GROUP BY 1, 2, 3, 4 ORDER BY crashes DESC, r.source, s.run_id";
/// An entry may take several lines of its file.
const LOG: &str = "
    SELECT w.finding_id, l.line, l.time, l.level, l.tag, l.pid, l.message
    FROM (SELECT finding_id, run_id, file, unnest(generate_series(line - 100, line - 1)) AS line FROM shown_crashes WHERE nth = 1) w
    JOIN logs l ON l.run_id = w.run_id AND l.file = w.file AND l.line = w.line
    QUALIFY row_number() OVER (PARTITION BY w.finding_id ORDER BY l.line DESC) <= 20 ORDER BY l.line";

#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct Crash {
    stack_id: String,
    kind: String,
    pub(super) exception: String,
    message: Option<String>,
    pub(super) frame: Option<String>,
    process: Option<String>,
    thread: Option<String>,
    stack: String,
    run_id: String,
    seq: Option<i64>,
    source: String,
    file: String,
    line: i64,
    #[serde(default)]
    log: Vec<LogLine>,
    #[serde(default)]
    runs: Vec<AffectedRun>,
}

#[derive(Clone, Deserialize, Serialize)]
struct LogLine {
    line: i64,
    time: Option<String>,
    level: Option<String>,
    tag: Option<String>,
    pid: Option<i64>,
    message: String,
}

#[derive(Clone, Deserialize, Serialize)]
struct AffectedRun {
    run_id: String,
    source: String,
    build: Option<String>,
    crashes: u64,
    first_seq: Option<i64>,
}

/// By `finding_id`.
pub(super) async fn load(source: &Source<'_>) -> Result<HashMap<String, Crash>> {
    if source.lake.manifest.rows("app_crashes") == 0 {
        return Ok(HashMap::new());
    }
    let session = source.session_with_views().await?;
    let mut runs = fetch_by(session, "finding_id", RUNS).await?;
    let mut logs = fetch_by(session, "finding_id", LOG).await?;
    let whole = |(id, mut examples): (String, Vec<Crash>)| {
        let (runs, log) = (runs.remove(&id).unwrap_or_default(), logs.remove(&id).unwrap_or_default());
        Some((id, Crash { runs, log, ..examples.pop()? }))
    };
    Ok(fetch_by(session, "finding_id", EXAMPLES).await?.into_iter().filter_map(whole).collect())
}

impl Crash {
    /// The stack for a person to read, without the middle of a long one.
    pub(super) fn stack_lines(&self) -> Vec<String> {
        let mut lines: Vec<String> = self.stack.lines().map(readable).collect();
        if lines.len() > STACK_HEAD + STACK_TAIL + 1 {
            let middle = STACK_HEAD..lines.len() - STACK_TAIL;
            let note = format!("    ... {}; the table crashes has them", count(middle.len(), "more line"));
            lines.splice(middle, [note]);
        }
        lines
    }

    pub(super) fn log_lines(&self) -> Vec<String> {
        self.log.iter().map(LogLine::in_words).collect()
    }

    /// A heading, and the stack.
    pub(super) fn lines(&self) -> impl Iterator<Item = String> {
        let heading = format!("Stack, from line {} of {} (run: {}):", self.line, self.file, self.source);
        [heading].into_iter().chain(self.stack_lines())
    }
}

impl LogLine {
    fn in_words(&self) -> String {
        // The date may be a guess.
        let clock = self.time.as_deref().and_then(|time| time.split_once('T')).map(|(_, clock)| format!("{clock:12}"));
        let prefix = [clock, self.pid.map(|pid| format!("{pid:5}")), self.level.clone()];
        let words = prefix.into_iter().chain([self.tag.as_ref().map(|tag| format!("{tag}:"))]).flatten();
        readable(&words.chain([self.message.clone()]).collect::<Vec<_>>().join(" "))
    }
}

fn readable(line: &str) -> String {
    printable(&line.replace('\t', "    "))
}
