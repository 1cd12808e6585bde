//! Reading recordings: what is kept, what is reported, and when a run is the same run.

use std::fs;
use std::path::PathBuf;

use serde_json::json;

use crate::recorder::{Recorder, Screen, View, back, launch};
use crate::support::{APP, Sandbox, assert_same_tables, copy_folder, screen};

/// Goes back and forth between two screens; returns the event files.
fn ping_pong(recorder: &mut Recorder, steps: usize) -> Vec<PathBuf> {
    let (a, b) = (screen("A", &["next"]), screen("B", &["done"]));
    (0..steps)
        .map(|step| if step % 2 == 0 { recorder.step(&a, a.tap("next", 0), &b) } else { recorder.step(&b, back(), &a) })
        .collect()
}

#[test]
fn a_run_becomes_rows() {
    let sandbox = Sandbox::new();
    let form = Screen::new(
        APP,
        "Form",
        vec![View::group("LinearLayout", "", vec![View { class: "EditText", ..View::label("name", "") }])],
    );
    let home = Screen::new("com.example.home", "Home", vec![]);
    let mut recorder = sandbox.recorder(0);
    recorder.step(&home, launch(APP), &form);
    recorder.step(&form, json!({"event_type": "set_text", "view": form.views[2], "text": "héllo, \"you\"\n"}), &form);
    recorder.step(&form, json!({"event_type": "touch", "x": 500, "y": 60, "view": null}), &form);
    assert_eq!(sandbox.ok(&["ingest", "."]).out, "Read 1 run (1 new), and stored 3 steps.\n");

    assert_eq!(
        sandbox.value("SELECT app, build, format, steps, screens, started_at FROM runs"),
        "com.example.app|1.0|droidbot|3|2|2026-01-05T09:00:00"
    );
    assert_eq!(sandbox.value("SELECT source FROM runs"), recorder.folder.canonicalize().unwrap().to_str().unwrap());
    assert_eq!(
        sandbox.rows("SELECT seq, kind, target, target_match, text, lifecycle FROM steps ORDER BY seq"),
        ["0|intent||||launch", "1|set_text|2|exact|héllo, \"you\"\n|", "2|touch|2|position||"],
    );
    assert_eq!(
        sandbox.rows("SELECT activity, in_app FROM layouts ORDER BY 1"),
        ["com.example.app.Form|true", "com.example.home.Home|false"]
    );
    assert_eq!(
        sandbox.rows("SELECT idx, parent, depth, last_descendant, short_class(class), editable FROM widgets JOIN layouts USING (layout_id) WHERE in_app ORDER BY idx"),
        ["0||0|2|FrameLayout|false", "1|0|1|2|LinearLayout|false", "2|1|2|2|EditText|true"],
    );
}

#[test]
fn damaged_files_are_reported_and_leave_gaps() {
    let sandbox = Sandbox::new();
    let mut recorder = sandbox.recorder(0);
    let events = ping_pong(&mut recorder, 8);
    fs::write(&events[1], "").unwrap();
    fs::write(&events[2], "{\"event\": {\n").unwrap();
    fs::remove_file(&events[5]).unwrap();
    fs::write(recorder.save(&screen("B", &["done"])), "[1, 2]").unwrap();
    sandbox.write("runs/0/states/screen_1.png", "not a picture");

    let ran = sandbox.ok(&["ingest", "runs"]);
    assert!(
        ran.err.contains("event_2026-01-05_090006.json: is cut short: EOF while parsing an object at line 2"),
        "{}",
        ran.err
    );
    assert_eq!(
        sandbox.rows("SELECT severity, problem, count(*) FROM ingest_issues GROUP BY 1, 2 ORDER BY 1, 2"),
        ["missing|missing_screen|1", "skipped|damaged_file|2", "skipped|damaged_screenshot|1", "skipped|empty_file|1"],
    );
    assert_eq!(
        sandbox.rows("SELECT seq, gap, before_layout IS NULL, after_layout IS NULL FROM steps ORDER BY seq"),
        ["0||false|true", "1|lost_event|true|false", "2||false|true", "3|screen_changed|false|true", "4||true|false"],
    );
    // The second time the folder is not read again, and is still held against --strict.
    sandbox.fails(&["ingest", "runs", "--strict"], 3, "skipped 4 inputs");
    assert_eq!(sandbox.value("SELECT count(*) FROM ingest_issues"), "5");
}

#[test]
fn mending_files_replaces_the_run_and_its_issues() {
    let (damaged, whole) = (Sandbox::new(), Sandbox::new());
    let events = ping_pong(&mut damaged.recorder(0), 4);
    fs::write(&events[2], "").unwrap();
    damaged.write("runs/1/events/event_1.json", "");
    damaged.ok(&["ingest", "runs"]);
    for sandbox in [&damaged, &whole] {
        let _ = fs::remove_dir_all(sandbox.path("runs/1"));
        ping_pong(&mut sandbox.recorder(0), 4);
        sandbox.ok(&["ingest", "runs", "--strict"]);
    }
    assert_same_tables(&damaged.tables(&["source"]), &whole.tables(&["source"]));
}

#[test]
fn a_copy_changes_nothing_and_a_grown_run_replaces_its_older_self() {
    let sandbox = Sandbox::new();
    let mut recorder = sandbox.recorder(0);
    ping_pong(&mut recorder, 4);
    copy_folder(&sandbox.path("runs/0"), &sandbox.path("early"));
    sandbox.ok(&["ingest", "runs"]);
    let manifest = || fs::read(sandbox.path("lake/_lake/manifest.json")).unwrap();
    let first = manifest();
    assert!(sandbox.ok(&["ingest", "early"]).out.contains("1 already in the lake"));
    assert!(manifest() == first);

    ping_pong(&mut recorder, 2);
    assert!(sandbox.ok(&["ingest", "runs"]).out.contains("1 grown or changed"));
    sandbox.ok(&["ingest", "early"]);
    assert_eq!(sandbox.value("SELECT count(DISTINCT run_id), count(*) FROM steps"), "1|6");
    sandbox.ok(&["lake", "verify"]);

    let grown = sandbox.tables(&[]);
    fs::remove_dir_all(sandbox.path("lake")).unwrap();
    sandbox.ok(&["ingest", "early", "runs"]);
    assert_same_tables(&sandbox.tables(&[]), &grown);
}

#[test]
fn a_run_is_the_same_run_whichever_of_its_files_are_damaged() {
    let sandbox = Sandbox::new();
    let events = ping_pong(&mut sandbox.recorder(0), 30);
    let ingested = || {
        sandbox.ok(&["ingest", "runs"]);
        sandbox.value("SELECT count(*), sum(steps), (SELECT count(*) FROM ingest_issues) AS issues FROM runs")
    };
    events[..10].iter().for_each(|event| fs::write(event, "").unwrap());
    assert_eq!(ingested(), "1|20|10");
    ping_pong(&mut sandbox.recorder(0), 30);
    assert_eq!(ingested(), "1|30|0");
    fs::write(&events[0], "{").unwrap();
    assert_eq!([ingested(), ingested()], ["1|30|1"; 2]);

    // The folder is cleared and used for another recording.
    fs::remove_dir_all(sandbox.path("runs/0")).unwrap();
    ping_pong(&mut Recorder::new(&sandbox.path("runs/0"), APP, 1), 2);
    assert_eq!(ingested(), "2|32|0");
}

#[test]
fn the_copy_of_a_run_that_was_then_edited_is_a_run_of_its_own_at_once() {
    let sandbox = Sandbox::new();
    let events = ping_pong(&mut sandbox.recorder(0), 4);
    copy_folder(&sandbox.path("runs/0"), &sandbox.path("runs/copy"));
    sandbox.ok(&["ingest", "runs"]);
    fs::write(&events[3], fs::read_to_string(&events[3]).unwrap().replace("BACK", "HOME")).unwrap();
    assert_eq!(sandbox.ok(&["ingest", "runs"]).out, "Read 2 runs (1 new, 1 grown or changed), and stored 8 steps.\n");
    assert!(sandbox.ok(&["ingest", "runs"]).out.contains("2 already"));
}

#[test]
fn a_screenshot_that_is_cut_short_is_reported() {
    let sandbox = Sandbox::new();
    ping_pong(&mut sandbox.recorder(0), 1);
    for name in ["whole.png", "whole.jpg", "cut.png", "cut.jpg"] {
        let path = sandbox.path(&format!("runs/0/states/screen_{name}"));
        image::RgbImage::from_fn(99, 99, |x, y| image::Rgb([(x * y) as u8, 0, 0])).save(&path).unwrap();
        let bytes = fs::read(&path).unwrap();
        fs::write(path, &bytes[..bytes.len() - if name.starts_with("cut") { 40 } else { 0 }]).unwrap();
    }
    sandbox.ok(&["ingest", "runs"]);
    assert_eq!(
        sandbox.rows("SELECT file FROM screenshots ORDER BY 1"),
        ["states/screen_whole.jpg", "states/screen_whole.png"]
    );
    assert_eq!(sandbox.value("SELECT count(*) FROM ingest_issues WHERE message LIKE '%cut short'"), "2");
}

#[test]
fn runs_that_only_start_alike_are_both_kept() {
    let sandbox = Sandbox::new();
    for (folder, last) in [("one", "A"), ("two", "C")] {
        let mut recorder = Recorder::new(&sandbox.path(folder), APP, 0);
        ping_pong(&mut recorder, 3);
        recorder.step(&screen("B", &["done"]), back(), &screen(last, &[]));
    }
    sandbox.ok(&["ingest", "one", "two"]);
    assert_eq!(sandbox.value("SELECT count(DISTINCT run_id), count(*) FROM steps"), "2|8");
}

#[test]
fn renaming_the_app_leaves_nothing_of_the_old_name() {
    let sandbox = Sandbox::new();
    ping_pong(&mut sandbox.recorder(0), 2);
    sandbox.ok(&["ingest", "runs"]);
    sandbox.ok(&["ingest", "runs", "--app", "It's mine"]);
    assert_eq!(sandbox.rows("SELECT app, package, in_app FROM layouts"), ["It's mine|com.example.app|true"; 2]);
    sandbox.ok(&["lake", "verify"]);
}

#[test]
fn runs_are_found_at_any_depth_and_inside_each_other() {
    let sandbox = Sandbox::new();
    for (nth, folder) in ["a/events/b", "a/events/b/nested", "states"].into_iter().enumerate() {
        ping_pong(&mut Recorder::new(&sandbox.path(&format!("all/{folder}")), APP, nth), 2);
    }
    #[cfg(unix)]
    for (target, link) in [("all", "all/a/loop"), ("all/states", "all/latest")] {
        std::os::unix::fs::symlink(sandbox.path(target), sandbox.path(link)).unwrap();
    }
    assert!(sandbox.ok(&["ingest", "all", "all/a", "--strict"]).out.starts_with("Read 3 runs (3 new)"));
    assert!(sandbox.ok(&["ingest", "all/states/events"]).out.contains("1 already"));
}

#[test]
fn the_app_is_named_by_the_graph_then_the_dump_then_the_launch() {
    let sandbox = Sandbox::new();
    let main = screen("Main", &[]);
    sandbox.recorder(0).step(&main, launch("from.launch"), &main);
    let app = || {
        sandbox.ok(&["ingest", "runs"]);
        sandbox.value("SELECT app FROM runs")
    };
    sandbox.write("runs/0/utg.js", "var utg = \n{\"nodes\": [], \"app_package\": \"from.graph\"}");
    assert_eq!(app(), "from.graph");
    sandbox.write("runs/0/utg.js", "var utg = \n{\"nodes\": [");
    assert_eq!(app(), APP);
    assert!(sandbox.value("SELECT message FROM ingest_issues").starts_with("is cut short"));
    fs::remove_file(sandbox.path(&format!("runs/0/dumpsys_package_{APP}.txt"))).unwrap();
    assert_eq!(app(), "from.launch");
}

fn state(id: &str, text: &str) -> String {
    json!({"state_str": id, "foreground_activity": "a.b/.Main", "views": [{"temp_id": 0, "parent": -1, "text": text}]})
        .to_string()
}

const TEXTS_AROUND_STEPS: &str = "SELECT b.text, a.text, gap FROM steps
    JOIN widgets b ON b.layout_id = before_layout JOIN widgets a ON a.layout_id = after_layout ORDER BY seq";

#[test]
fn genie_steps_get_the_trees_nearest_in_time_and_a_skipped_counter_is_a_gap() {
    let sandbox = Sandbox::new();
    let event = json!({"event": {"event_type": "key", "name": "BACK"}, "start_state": "s", "stop_state": "s", "utg_event_id": 0}).to_string();
    for tag in ["100010-9", "100020-10", "100030-12"] {
        sandbox.write(&format!("g/events/event_2020-01-01_{tag}.json"), &event);
    }
    for (tag, text) in [("100009-1", "a"), ("100012-2", "b"), ("100019-3", "c"), ("100022-4", "d"), ("100032-5", "e")] {
        sandbox.write(&format!("g/states/state_2020-01-01_{tag}.json"), state("s", text));
    }
    sandbox.ok(&["ingest", "g"]);
    assert_eq!(sandbox.rows(TEXTS_AROUND_STEPS), ["a|b|", "c|d|", "d|e|lost_event"]);
    assert_eq!(sandbox.value("SELECT format FROM runs"), "genie");
}

#[test]
fn kea_counts_its_states_and_names_rotations_only_in_words() {
    let sandbox = Sandbox::new();
    let event = json!({"event": {"event_type": null}, "start_state": "s", "stop_state": "s", "event_str": "RotateDeviceToPortraitEvent()"});
    for count in 1..=11 {
        sandbox.write(&format!("k/all_states/state_{count}.json"), state("s", &count.to_string()));
    }
    for second in 10..20 {
        sandbox.write(&format!("k/events/event_2025-01-01_1000{second}.json"), event.to_string());
    }
    sandbox.ok(&["ingest", "k"]);
    assert_eq!(sandbox.rows(TEXTS_AROUND_STEPS)[8..], ["9|10|", "10|11|"]);
    assert_eq!(
        sandbox.value("SELECT DISTINCT format, kind, detail FROM steps JOIN runs USING (run_id)"),
        "kea|rotate|portrait"
    );
}

#[test]
fn inputs_past_a_limit_are_refused_and_the_rest_is_kept() {
    let sandbox = Sandbox::new();
    ping_pong(&mut sandbox.recorder(0), 2);
    let chain: Vec<_> = (0..600).map(|id| json!({"temp_id": id, "parent": id - 1})).collect();
    sandbox.write("runs/0/states/state_1.json", json!({"state_str": "deep", "views": chain}).to_string());
    sandbox.write("runs/0/states/state_2.json", format!("{{\"x\": {}", "[".repeat(1_000_000)));
    fs::File::create(sandbox.path("runs/0/states/state_3.json")).unwrap().set_len(65 << 20).unwrap();
    sandbox.ok(&["ingest", "runs"]);
    let messages = sandbox.rows("SELECT message FROM ingest_issues ORDER BY source").join("\n");
    assert!(
        ["more than 500 deep", "is cut short", "the limit is 64 MiB"].iter().all(|cause| messages.contains(cause)),
        "{messages}"
    );
    assert_eq!(sandbox.value("SELECT count(*) FROM layouts"), "2");
}

#[test]
fn no_readable_input_is_a_failure_that_says_why() {
    let sandbox = Sandbox::new();
    sandbox.fails(&["analyze", "nowhere"], 3, "nowhere: no such file or folder");
    assert!(!sandbox.path("lake").exists());
    sandbox.write("docs/readme.txt", "hello");
    sandbox.fails(&["ingest", "docs"], 3, "docs: holds no recording");
    sandbox.fails(&["ingest", "docs/readme.txt"], 3, "readme.txt: is a file, not a recording");
    sandbox.fails(&["analyze"], 3, "the lake has no runs");
    sandbox.fails(&["ingest"], 2, "PATH");
    ping_pong(&mut sandbox.recorder(0), 2);
    assert!(sandbox.ok(&["ingest", "runs", "nowhere"]).err.contains("nowhere: cannot be read"));
}
