//! Runs one method on one case, and replays its result afresh.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use super::cases::Case;
use crate::subject::Stage;

pub const METHODS: [&str; 5] = ["default", "default without the lake", "heuristic", "ddmin", "picire"];
const FRESH_REPLAYS: u32 = 1000;

#[derive(Clone, Copy)]
pub struct Outcome {
    pub replays: usize,
    /// Whether it gave a result. If not, the whole trace stands for one.
    pub is_done: bool,
    pub events: usize,
    pub rate: f64,
}

/// Our side answers its questions, so that it has the same device as the others.
fn picire(stage: &mut Stage<'_>, whole: &[u32]) -> Vec<u32> {
    let mut command = Command::new(std::env::var_os("PYTHON").unwrap_or_else(|| "python3".into()));
    // Its assertions replay what it has accepted, and end the search if that fails by chance.
    command.args(["-O", "-c", include_str!("ask_picire.py")]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().expect("Python starts");
    let (mut answers, questions) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
    writeln!(answers, "{whole:?}").expect("Python reads");
    let mut result = None;
    for line in BufReader::new(questions).lines().map_while(Result::ok) {
        match serde_json::from_str::<(bool, Vec<u32>)>(&line).expect("a flag and a trace") {
            (true, trace) => result = Some(trace),
            (false, trace) => {
                writeln!(answers, "{}", stage.play(&trace).expect("the device works").is_some()).expect("Python reads");
            }
        }
    }
    child.wait().expect("Python ends");
    result.expect("picire is installed, and gives a result")
}

pub fn measure(case: &Case<'_>, method: &str) -> Outcome {
    let subject = case.subject(method == METHODS[0]);
    let mut stage = subject.on(&case.source.device, &case.source.lake).expect("the device opens");
    // Other luck than that which admitted the case.
    stage.seed = 1;
    let result = match method {
        "picire" => Some(picire(&mut stage, &subject.whole())),
        "heuristic" | "ddmin" => stage.minimize(method),
        _ => stage.minimize("adaptive"),
    };
    let (replays, is_done, trace) = (stage.replays, result.is_some(), result.unwrap_or_else(|| subject.whole()));
    let successes = (0..FRESH_REPLAYS).filter(|_| stage.play(&trace).expect("the device works").is_some()).count();
    Outcome { replays, is_done, events: trace.len(), rate: successes as f64 / f64::from(FRESH_REPLAYS) }
}
