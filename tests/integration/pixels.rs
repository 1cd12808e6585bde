//! Exploring and analysing from screenshots alone.

use std::fs;

use crate::explore::run_files;
use crate::support::{Sandbox, repo};

/// Every seventh purchase is lost.
const KIOSK: &str = r#"
name = "kiosk"
start = "shelf"

[state]
sales = 0

[screens.shelf]
view = '''
Tile #buy "Buy"; at [128, 96]; colour [30, 90, 200]
Tile #help "Help"; at [128, 400]; colour [200, 120, 30]
'''
tap.buy = '''
sales = sales + 1
if sales % 7 == 0: log "lost"
else: open receipt
'''
tap.help = 'open help'
back = 'pass'

[screens.receipt]
view = '''
Toolbar "Thank you"
Tile #done "Done"; at [32, 544]; colour [30, 160, 70]
'''
tap.done = 'close'

[screens.help]
view = '''
Title "Questions"
Text "Ask at the counter."
Tile #done "Close"; at [224, 288]; colour [90, 30, 120]
'''
tap.done = 'close'
"#;

fn app(name: &str) -> String {
    format!("sim:{}", repo(&format!("data/apps/{name}.toml")).display())
}

fn explore(sandbox: &Sandbox, device: &str, strategy: &str, more: &[&str]) -> String {
    sandbox.ok(&[&["explore", "--device", device, "--strategy", strategy], more].concat()).out
}

fn number(sandbox: &Sandbox, query: &str) -> u64 {
    sandbox.value(query).parse().unwrap()
}

#[test]
fn the_agents_go_further_along_the_chain_than_random_taps() {
    let reached = ["pixels", "pixels-plain", "taps"].map(|strategy| {
        let sandbox = Sandbox::new();
        explore(&sandbox, &app("pixels/chain"), strategy, &["--events", "100"]);
        assert_eq!(sandbox.rows("SELECT DISTINCT strategy FROM runs"), [strategy]);
        assert_eq!(number(&sandbox, "SELECT count(*) FROM screenshots WHERE moment = 'after'"), 100);
        number(&sandbox, "SELECT count(*) FROM layouts")
    });
    assert!(reached[0] == 50 && reached[1] > reached[2] && reached[2] < 10, "{reached:?}");
}

#[test]
fn an_agent_resumes_from_the_lake_and_learns_from_the_runs_of_others() {
    let wasted = "SELECT count(*) FROM steps JOIN runs USING (run_id) WHERE strategy = 'pixels' AND before_layout = after_layout";
    let device = app("pixels/chain");
    let resumed = Sandbox::new();
    explore(&resumed, &device, "pixels", &["--events", "30"]);
    let before = number(&resumed, "SELECT count(*) FROM layouts");
    fs::remove_dir_all(resumed.path("lake-recordings")).unwrap();
    explore(&resumed, &device, "pixels", &["--events", "60"]);
    assert!(number(&resumed, "SELECT count(*) FROM layouts") > before + 5, "it had {before}");

    // The thesis's agent has no choice but to try the background, unless a recording has shown it to be dead.
    let wasted = wasted.replace("'pixels'", "'pixels-plain'");
    let [fresh, taught] = [false, true].map(|is_taught| {
        let sandbox = Sandbox::new();
        if is_taught {
            explore(&sandbox, &device, "taps", &["--events", "40"]);
        }
        explore(&sandbox, &device, "pixels-plain", &["--events", "1"]);
        number(&sandbox, &wasted)
    });
    assert_eq!((fresh, taught), (1, 0));
}

#[test]
fn the_agent_types_swipes_and_keeps_off_what_is_avoided() {
    let sandbox = Sandbox::new();
    explore(&sandbox, &app("contacts"), "pixels", &["--events", "2000", "--avoid", "delete"]);
    let effective = "SELECT DISTINCT kind FROM steps WHERE before_layout <> after_layout ORDER BY 1";
    let kinds = sandbox.rows(effective);
    assert!(["scroll", "touch", "type"].iter().all(|kind| kinds.contains(&kind.to_string())), "{kinds:?}");
    let deletes = "SELECT count(*) FROM steps s JOIN widgets w ON w.layout_id = s.before_layout WHERE w.resource_id LIKE '%delete%'";
    assert!(number(&sandbox, deletes) > 0);
    assert_eq!(number(&sandbox, &format!("{deletes} AND w.idx = s.target AND s.kind = 'touch'")), 0);
}

#[test]
fn a_bug_is_found_rerun_shrunk_and_exported_with_no_tree_at_all() {
    let sandbox = Sandbox::new();
    sandbox.write("kiosk.toml", KIOSK);
    explore(&sandbox, "sim:kiosk.toml", "pixels", &["--events", "700", "--no-trees"]);
    assert_eq!(number(&sandbox, "SELECT count(*) FROM widgets"), 0);
    let analyzed = sandbox.ok(&["analyze"]).out;
    assert_eq!(number(&sandbox, "SELECT count(DISTINCT screen) FROM pixel_screens"), 3);
    let real = "SELECT DISTINCT o.finding_id FROM occurrences o JOIN logs l ON l.run_id = o.run_id AND l.seq = o.seq AND l.message = 'lost'";
    assert_eq!(sandbox.rows("SELECT finding_id FROM findings"), sandbox.rows(real), "{analyzed}");
    let id = sandbox.value(real);

    sandbox.write("sound.toml", KIOSK.replace("sales % 7 == 0", "false"));
    for (device, sentence) in
        [("sim:sound.toml", "Reproduced 0 of 2 times."), ("sim:kiosk.toml", "Reproduced 2 of 2 times.")]
    {
        let out = sandbox.ok(&["rerun", &id, "--device", device, "--times", "2"]).out;
        assert!(out.contains(sentence), "{out}");
    }
    sandbox.ok(&["minimize", &id, "--device", "sim:kiosk.toml"]);
    // Six purchases, each with its receipt, and the seventh.
    assert_eq!(number(&sandbox, "SELECT count(*) FROM minimized_steps"), 13);
    let script = sandbox.ok(&["export", &id, "--format", "adb"]).out;
    assert!(script.matches("input tap 176 120").count() > 0 && !script.contains("x11y7"), "{script}");
}

#[test]
fn the_report_has_what_responds_and_each_strategy_s_coverage() {
    let sandbox = Sandbox::new();
    sandbox.write("kiosk.toml", KIOSK);
    for strategy in ["taps", "pixels", "random"] {
        explore(&sandbox, "sim:kiosk.toml", strategy, &["--events", "100"]);
    }
    sandbox.ok(&["analyze"]);
    assert_eq!(number(&sandbox, "SELECT count(*) FROM pixel_frames WHERE is_inferred"), 0);
    let beliefs = "SELECT shape, min(responds) > 0.6, max(responds) < 0.3 FROM pixel_responses
        WHERE shape = 'Backdrop' OR (x1, y1) IN ((128, 96), (128, 400)) GROUP BY 1 ORDER BY 1";
    assert_eq!(sandbox.rows(beliefs), ["Backdrop|false|true", "Button|true|false"]);
    let page = fs::read_to_string(sandbox.path("lake/report/index.html")).unwrap();
    assert!(page.contains("<b>pixels</b>: 3 pages in 100 events") && page.contains("<b>taps</b>"));
    assert!(page.contains(r#"<rect x="128" y="96" width="96" height="48" style="--responds: "#));
}

#[test]
fn the_trees_come_back_after_they_were_hidden() {
    let sandbox = Sandbox::new();
    explore(&sandbox, &app("notes"), "random", &["--events", "200", "--screenshots", "all"]);
    let events = |args: &[&str]| {
        sandbox.ok(args);
        sandbox.rows("SELECT DISTINCT event FROM transitions ORDER BY 1")
    };
    let (by_trees, by_pixels) = (events(&["analyze"]), events(&["analyze", "--pixels"]));
    assert!(by_pixels.iter().any(|event| event.starts_with("touch Button#x")), "{by_pixels:?}");
    assert!(by_pixels.iter().all(|event| !event.contains("TextView")), "{by_pixels:?}");
    assert_eq!(events(&["analyze"]), by_trees);
}

#[test]
fn a_screenshot_that_is_broken_or_of_another_size_costs_only_its_own_steps() {
    let sandbox = Sandbox::new();
    explore(&sandbox, &app("pixels/chain"), "pixels", &["--events", "20", "--no-trees"]);
    let mut pictures = run_files(&sandbox);
    pictures.retain(|file| file.extension().is_some_and(|it| it == "png"));
    let whole = fs::read(&pictures[0]).unwrap();
    fs::write(&pictures[0], &whole[..whole.len() / 2]).unwrap();
    image::open(&pictures[1]).unwrap().rotate90().save(&pictures[1]).unwrap();
    fs::remove_dir_all(sandbox.path("lake")).unwrap();

    let ran = sandbox.ok(&["analyze", "lake-recordings"]);
    assert!(ran.err.contains(pictures[0].file_name().unwrap().to_str().unwrap()), "{}", ran.err);
    assert_eq!(number(&sandbox, "SELECT count(*) FROM pixel_screens") as usize, pictures.len() - 1);
    assert_eq!(sandbox.rows("SELECT DISTINCT width FROM pixel_layouts ORDER BY 1"), ["360", "640"]);
    assert!(explore(&sandbox, &app("pixels/chain"), "pixels", &["--events", "20"]).contains("Explored 20 events"));
}

#[test]
fn a_strategy_that_does_not_fit_the_device_is_refused() {
    let (sandbox, device) = (Sandbox::new(), app("notes"));
    sandbox.fails(
        &["explore", "--device", &device, "--no-trees"],
        2,
        "--no-trees needs a strategy that sees only screenshots",
    );
    let blind = ["explore", "--device", &device, "--strategy", "pixels", "--no-trees", "--avoid", "delete"];
    sandbox.fails(&blind, 2, "--avoid knows controls by their tree");
    explore(&sandbox, &device, "random", &["--events", "20"]);
    sandbox.fails(
        &["explore", "--device", "replay:notes", "--strategy", "pixels"],
        2,
        "replay:notes gives no screenshots",
    );
}
