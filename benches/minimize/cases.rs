//! Random runs of 500 events, each with the goal that it reaches last, and real runs with their last goals.

use std::path::{Path, PathBuf};
use std::{fmt, fs};

use serde::de::DeserializeOwned;
use tracelode_lake::Lake;

use super::score::tracelode;
use super::{flaky, peer};
use crate::subject::Subject;

const EVENTS: usize = 500;
/// The thesis's check of a whole trace: so many successes in so many replays.
const ADMISSION: (usize, usize) = (15, 20);
/// A run has no case if none of so many goals passes that check.
const MAX_GOALS: usize = 10;

/// An app on a device, with the lake of its runs.
pub struct Source {
    pub app: String,
    pub flakiness: &'static str,
    pub device: String,
    pub lake: PathBuf,
    /// What the lake starts with.
    recording: Option<PathBuf>,
}

pub struct Case<'a> {
    pub source: &'a Source,
    run: String,
    /// As `Subject::load` takes it.
    goal: (String, String),
    /// The step after which the run first meets it.
    seq: usize,
    is_literal: bool,
}

fn sorted_files(folder: &Path) -> Vec<(String, PathBuf)> {
    let paths = fs::read_dir(folder).expect("the folder can be read").flatten().map(|entry| entry.path());
    let mut files = Vec::from_iter(paths.map(|it| (it.file_stem().unwrap_or_default().display().to_string(), it)));
    files.sort();
    files
}

pub fn simulated(folder: &Path) -> Vec<Source> {
    let mut apps = sorted_files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("data/apps"));
    apps.retain(|(_, path)| path.is_file());
    let source = |(app, path): &(String, PathBuf), flakiness| {
        let (lake, text) = (folder.join(format!("{app}-{flakiness}")), fs::read_to_string(path).expect("an app"));
        let file = lake.with_extension("toml");
        fs::write(&file, flaky::app(&text, flakiness)).expect("the folder can be written");
        Source { app: app.clone(), flakiness, device: format!("sim:{}", file.display()), lake, recording: None }
    };
    apps.iter().flat_map(|app| flaky::KINDS.map(|kind| source(app, kind))).collect()
}

pub fn recorded(folder: &Path) -> Vec<Source> {
    let source = |(name, path): (String, PathBuf)| {
        let (lake, probe) = (folder.join(&name), tempfile::tempdir().expect("a folder can be made"));
        tracelode(probe.path(), &["ingest", &path.to_string_lossy()]);
        let device = format!("replay:{}", query::<String>(probe.path(), "SELECT min(app) FROM runs")[0]);
        Source { app: name, flakiness: "recorded", device, lake, recording: Some(path) }
    };
    sorted_files(&peer::corpus("droidbot")).into_iter().filter(|(_, path)| path.is_dir()).map(source).collect()
}

fn query<T: DeserializeOwned>(lake: &Path, sql: &str) -> Vec<T> {
    let table = tracelode(lake, &["sql", "--format", "csv", sql]);
    csv::Reader::from_reader(table.as_bytes()).into_deserialize().map(|row| row.expect("the columns fit")).collect()
}

impl Source {
    fn record(&self, runs: usize) {
        match &self.recording {
            Some(recording) => drop(tracelode(&self.lake, &["ingest", &recording.to_string_lossy()])),
            None => self.explore(runs),
        }
        tracelode(&self.lake, &["run", "model"]);
    }

    fn explore(&self, runs: usize) {
        let (events, length) = ((runs * EVENTS).to_string(), EVENTS.to_string());
        let device = ["explore", "--device", &self.device, "--app", "bench", "--screenshots", "none"];
        let budget = ["--strategy", "random", "--events", &events, "--run-length", &length];
        tracelode(&self.lake, &[&device[..], &budget].concat());
    }

    pub fn cases(&self, runs: usize, is_literal: bool) -> Vec<Case<'_>> {
        if !self.lake.exists() {
            self.record(runs);
        }
        let cases = |run: String, tried: usize| {
            let goals = query::<(String, String, usize)>(&self.lake, &goals(&run)).into_iter().take(tried);
            let case =
                move |(kind, name, seq)| Case { source: self, run: run.clone(), goal: (kind, name), seq, is_literal };
            goals.map(case).filter(Case::is_admitted)
        };
        let all = query(&self.lake, &format!("SELECT run_id FROM runs WHERE steps >= {EVENTS} ORDER BY 1")).into_iter();
        match self.recording {
            // A random walk over a recorded graph soon ends where nothing was recorded, so the real run serves.
            Some(_) => all.flat_map(|run| cases(run, usize::MAX)).take(runs).collect(),
            None => all.take(runs).filter_map(|run| cases(run, MAX_GOALS).next()).collect(),
        }
    }
}

/// The activities and the widgets with an id that a run does not start with, from the last to show up.
fn goals(run: &str) -> String {
    let pop_up = flaky::POP_UP;
    format!(
        "WITH seen AS (
            SELECT seq, after_layout AS layout_id FROM steps WHERE run_id = '{run}'
            UNION ALL SELECT seq - 1, before_layout FROM steps WHERE run_id = '{run}'
        ), shown AS (
            SELECT 'activity' AS kind, l.activity AS name, seq FROM seen JOIN layouts l USING (layout_id)
            UNION ALL SELECT 'widget', 'id=\"' || w.resource_id || '\"', seq FROM seen JOIN widgets w USING (layout_id) WHERE w.visible
        ), first AS (
            SELECT kind, name, min(seq) AS seq FROM shown WHERE name <> '' AND strpos(name, '{pop_up}') = 0 GROUP BY 1, 2
        )
        SELECT kind, name, seq FROM first WHERE seq > 0 QUALIFY row_number() OVER (PARTITION BY seq ORDER BY kind, name) = 1
        ORDER BY seq DESC"
    )
}

impl Case<'_> {
    pub fn subject(&self, uses_model: bool) -> Subject {
        let (lake, (kind, name)) = (Lake::open(&self.source.lake, &()).expect("the lake opens"), &self.goal);
        let subject = Subject::load(&lake, &self.run, (kind, name), uses_model, self.is_literal);
        subject.expect("the run meets the goal")
    }

    fn is_admitted(&self) -> bool {
        let (subject, (successes, replays)) = (self.subject(false), ADMISSION);
        let mut stage = subject.on(&self.source.device, &self.source.lake).expect("the device opens");
        let whole = subject.whole();
        let (mut last_events, mut failures) = (Vec::new(), 0);
        while last_events.len() + failures < replays && failures <= replays - successes {
            match stage.play(&whole).expect("the device works") {
                Some(played) => last_events.push(played.last().copied()),
                None => failures += 1,
            }
        }
        // What comes at any moment, as a call does, has no steps that matter.
        last_events.sort_unstable();
        let has_a_cause = last_events.chunk_by(|a, b| a == b).any(|same| 3 * same.len() >= last_events.len());
        last_events.len() >= successes && has_a_cause
    }
}

impl fmt::Display for Case<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} at {}", self.run, self.goal.1, self.seq)
    }
}
