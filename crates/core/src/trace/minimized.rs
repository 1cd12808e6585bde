//! The few steps that a search has left of a run, as the header of their recording tells of them.

use serde::{Deserialize, Serialize};

use super::Symptom;

/// The fields are the columns of `minimized_traces`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct MinimizedTrace {
    pub trace_id: String,
    pub job_id: String,
    pub app: Option<String>,
    pub finding_id: Option<String>,
    pub run_id: Option<String>,
    pub source: Option<String>,
    pub goal: String,
    pub build: Option<String>,
    pub method: String,
    pub events_before: usize,
    pub events: usize,
    pub candidate: String,
    pub replays: usize,
    pub checks: u32,
    pub reproduced: u32,
    pub rate_low: f64,
    pub rate_high: f64,
    pub confirmed: bool,
    /// In microseconds since 1970.
    pub finished_at: i64,
    pub symptom: Option<Symptom>,
    /// For each event of the recording, the run and the step that it was; `None` if it closed a pop-up.
    pub origins: Vec<Option<(String, i32)>>,
}
