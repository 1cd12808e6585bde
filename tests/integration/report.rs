//! The HTML report, as text. `browser` opens it.

use std::fs;

use crate::recorder::{Screen, View};
use crate::support::{APP, Sandbox, screen};

pub const HOSTILE: &str = "<script>alert(1)</script>";

/// An analysed lake whose one finding has markup in every text, and a screenshot of the screen before.
pub fn hostile_finding() -> Sandbox {
    let sandbox = Sandbox::new();
    let main = Screen::new(APP, "Main\"><img src=x>", vec![View::button("go", HOSTILE)]);
    let next = |buttons: &[&'static str]| {
        Screen::new(APP, "Next", buttons.iter().map(|id| View::button(id, &format!("<{id}>"))).collect())
    };
    let mut recorder = sandbox.recorder(0);
    let state = recorder.save(&main);
    let picture = state
        .with_file_name(state.file_name().unwrap().to_str().unwrap().replace("state_", "screen_"))
        .with_extension("png");
    image::RgbImage::from_pixel(540, 960, image::Rgb([200, 220, 255])).save(picture).unwrap();
    for step in 0..20 {
        recorder.step(&main, main.tap("go", 0), &next(if step == 15 { &["a", "b"] } else { &["a", "b", "script"] }));
    }
    sandbox.write("runs/0/events/event_<b>.json", "{");
    sandbox.ok(&["analyze", "runs"]);
    sandbox
}

#[test]
fn the_report_needs_only_the_lake_and_marks_what_differs() {
    let sandbox = hostile_finding();
    assert_eq!(
        sandbox.value("SELECT seq, moment, width FROM screenshots JOIN images USING (image_id)"),
        "0|before|540"
    );
    fs::remove_dir_all(sandbox.path("runs")).unwrap();
    let path = sandbox.ok(&["report", "--out", "elsewhere"]).out;
    let html = fs::read_to_string(sandbox.path(path.trim())).unwrap();
    assert_eq!(html, fs::read_to_string(sandbox.path("lake/report/index.html")).unwrap());
    assert_eq!(html.matches("data:image/jpeg").count(), 1);
    assert_eq!(html.matches("class=\"mark differs\"").count(), 1);
    for part in ["differs: Button &quot;&lt;script&gt;&quot;", "Steps to reproduce (16)", "event_&lt;b&gt;.json"] {
        assert!(html.contains(part), "{part}");
    }
    assert!(!html.contains("<script") && !html.contains("<img"));
}

#[test]
fn a_report_with_nothing_to_show_says_why() {
    let sandbox = Sandbox::new();
    let main = screen("Main", &["go"]);
    sandbox.recorder(0).step(&main, main.tap("go", 0), &main);
    let html = || fs::read_to_string(sandbox.path("lake/report/index.html")).unwrap();
    sandbox.ok(&["ingest", "runs"]);
    assert!(sandbox.ok(&["report"]).err.contains("not up to date"));
    assert!(html().contains("missing or out of date") && !html().contains("No findings"));
    sandbox.fails(&["report", "--fail-on-findings"], 3, "findings has not been computed");
    sandbox.fails(&["analyze", "--fail-on-findings"], 3, "too little evidence: judged 0 of 1 event,");
    assert!(html().contains("Too few repeats") && html().contains("(11 more)") && !html().contains("out of date"));
    sandbox.fails(&["report", "--app", "com.example.ap"], 2, "did you mean `com.example.app`?");
}
