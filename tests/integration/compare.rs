//! The pipeline `compare`.

use serde_json::{Value, json};

use crate::notes;
use crate::recorder::{Recorder, Screen, View, back, launch};
use crate::script::{Script, button};
use crate::support::{APP, Sandbox, screen};

const BUILDS: [&str; 6] = ["run", "compare", "--set", "base=old", "--set", "head=new"];

/// Records a build whose Main screen opens each of `targets` with a button of the target's name, `rounds` times.
fn record(sandbox: &Sandbox, build: &str, runs: usize, rounds: usize, targets: &[(&'static str, Screen)]) {
    let main = screen("Main", &targets.iter().map(|(button, _)| *button).collect::<Vec<_>>());
    for run in 0..runs {
        let day = run + 100 * usize::from(build == "new");
        let mut recorder = Recorder::new(&sandbox.path(&format!("{build}/{run}")), APP, day);
        // Each run starts with another button, so that no two have one history.
        for (button, target) in
            targets.iter().cycle().skip(day + usize::from(runs > 1 && day >= 100)).take(rounds * targets.len())
        {
            recorder.step(&main, main.tap(button, 0), target);
            if target.activity != main.activity {
                recorder.step(target, back(), &main);
            }
        }
    }
    sandbox.ok(&["ingest", build, "--build", build]);
}

fn details(with_price: bool) -> Screen {
    let mut views = vec![View::label("name", "Tea"), View::button("buy", "Buy")];
    views.extend(with_price.then(|| View::label("price", "3.50")));
    Screen::new(APP, "Details", views)
}

fn summaries(sandbox: &Sandbox) -> Vec<String> {
    sandbox.ok(&BUILDS);
    sandbox.rows("SELECT summary FROM findings ORDER BY rank")
}

#[test]
fn a_button_that_stops_working_is_found_with_the_screen_behind_it() {
    let sandbox = Sandbox::new();
    record(&sandbox, "old", 2, 6, &[("item", details(true)), ("help", screen("Help", &["close"]))]);
    record(&sandbox, "new", 2, 6, &[("item", details(true)), ("help", screen("Main", &["item", "help"]))]);
    assert_eq!(
        summaries(&sandbox),
        [
            "On Main, tap Button \"help\": in the base build it opens Help, but in the head build it changed nothing \
             (12 of 12 times, against 0 of 12).",
            "A screen of Help is not reached in the head build (0 of 2 runs, against 2 of 2). \
             The way there was to tap Button \"help\" on Main.",
        ]
    );
    assert_eq!(sandbox.value("SELECT oracle, occurrences FROM findings WHERE rank = 1"), "compare|12");
    assert_eq!(sandbox.run(&[&BUILDS[..], &["--fail-on-findings"]].concat()).code, 1);
    let page = std::fs::read_to_string(sandbox.path("").join(sandbox.ok(&["report"]).out.trim())).unwrap();
    assert!(page.contains("A screen of Help is not reached"));
}

#[test]
fn a_widget_that_is_gone_is_one_finding_however_many_ways_lead_to_its_screen() {
    let sandbox = Sandbox::new();
    record(&sandbox, "old", 2, 6, &[("item", details(true)), ("offer", details(true))]);
    record(&sandbox, "new", 2, 6, &[("item", details(false)), ("offer", details(false))]);
    let found = summaries(&sandbox);
    assert!(found.len() == 1 && found[0].contains("did so without TextView \"3.50\""), "{found:?}");
    assert_eq!(sandbox.value("SELECT count(*) FROM changed_behaviours"), "2");
}

#[test]
fn a_removed_button_loses_its_screen() {
    let sandbox = Sandbox::new();
    record(&sandbox, "old", 1, 2, &[("item", details(true)), ("help", screen("Help", &["close"]))]);
    record(&sandbox, "new", 1, 2, &[("item", details(true))]);
    sandbox.ok(&BUILDS);
    assert_eq!(sandbox.value("SELECT screen_name, verdict FROM lost_screens"), "Help|closed");
}

#[test]
fn one_scripted_run_of_each_build_is_enough() {
    let sandbox = Sandbox::new();
    record(&sandbox, "old", 1, 1, &[("help", screen("Help", &["close"])), ("item", details(true))]);
    record(&sandbox, "new", 1, 1, &[("help", screen("Help", &["close"])), ("item", details(false))]);
    assert_eq!(summaries(&sandbox).len(), 1);
    assert_eq!(sandbox.value("SELECT aspect, evidence FROM changed_behaviours"), "content|same_history");
}

#[test]
fn two_recordings_of_one_build_give_nothing() {
    // The app has a clock, changing data, and a bug that shows only sometimes.
    for (seed, runs, steps) in [(0, 1, 400), (2, 4, 125), (4, 12, 30)] {
        let sandbox = Sandbox::new();
        for (build, seed) in [("old", seed), ("new", seed + 1)] {
            notes::record(&sandbox.path(build), APP, runs, steps, seed);
            sandbox.ok(&["ingest", build, "--build", build]);
        }
        assert_eq!(summaries(&sandbox), [""; 0]);
        assert_eq!(sandbox.value("SELECT count(DISTINCT side), count(*) > 400 FROM compared_steps"), "2|true");
    }
}

#[test]
fn sides_that_name_no_runs_are_refused_and_folders_will_do() {
    let sandbox = Sandbox::new();
    record(&sandbox, "old", 1, 1, &[("item", details(true))]);
    sandbox.fails(&["run", "compare"], 3, "--set base=");
    sandbox.fails(&BUILDS, 3, "the builds in the lake are: old");
    record(&sandbox, "new", 1, 1, &[("item", details(true))]);
    let folder = |name| format!("head={}", sandbox.path(name).canonicalize().unwrap().display());
    sandbox.fails(&["run", "compare", "--set", "base=old", "--set", &folder("")], 3, "runs in common: 1");
    sandbox.ok(&["run", "compare", "--set", "base=old", "--set", &folder("new"), "--fail-on-findings"]);
    let report = sandbox.ok(&["report"]);
    let page = std::fs::read_to_string(sandbox.path("").join(report.out.trim())).unwrap();
    assert!(page.contains("the base <b>old</b>") && page.contains("not seen to differ") && report.err.is_empty());
    assert_eq!(sandbox.value("SELECT count(*) FROM compared_runs"), "2");
}

#[test]
fn a_head_that_never_starts_fails_the_gate() {
    let sandbox = Sandbox::new();
    record(&sandbox, "old", 1, 1, &[("item", details(true))]);
    let home = Screen::new("com.example.launcher", "Home", vec![View::button("icon", "App")]);
    Recorder::new(&sandbox.path("new"), APP, 100).step(&home, launch(APP), &home);
    sandbox.ok(&["ingest", "new", "--build", "new"]);
    sandbox.fails(&[&BUILDS[..], &["--fail-on-findings"]].concat(), 1, "A screen of Main is not reached");
}

#[test]
fn one_baseline_serves_the_vote_and_the_comparison_and_an_empty_lake_passes_no_gate() {
    let sandbox = Sandbox::with_sample();
    sandbox.ok(&["report", "--write-baseline", "accepted"]);
    let voted = std::fs::read_to_string(sandbox.path("accepted")).unwrap();
    sandbox.ok(&["run", "compare", "--set", "base=1.0", "--set", "head=1.0"]);
    sandbox.ok(&["report", "--write-baseline", "accepted"]);
    assert!(voted.contains("Edit") && std::fs::read_to_string(sandbox.path("accepted")).unwrap() == voted);
    sandbox.ok(&["lake", "forget", "--build", "1.0"]);
    sandbox.fails(&["run", "default", "--fail-on-findings"], 3, "nothing was checked");
}

#[test]
fn a_lost_screen_has_its_picture_and_steps_even_behind_another() {
    let sandbox = Sandbox::new();
    let (main, help, topic) = (screen("Main", &["help"]), screen("Help", &["topic"]), screen("Topic", &["deepest"]));
    let mut recorder = Recorder::new(&sandbox.path("old"), APP, 0);
    recorder.step(&main, main.tap("help", 0), &help);
    recorder.step(&help, help.tap("topic", 0), &topic);
    let home = Screen::new("com.example.launcher", "Home", vec![]);
    Recorder::new(&sandbox.path("new"), APP, 100).step(&home, launch(APP), &home);
    for build in ["old", "new"] {
        sandbox.ok(&["ingest", build, "--build", build]);
    }
    sandbox.ok(&BUILDS);
    let page = sandbox.ok(&["report", "--out", "-"]).out;
    for (name, pictures, steps) in [("Main", 1, None), ("Help", 2, Some(1)), ("Topic", 2, Some(2))] {
        let mut articles = page.split("<article").skip(1).map(|rest| rest.split("</article>").next().unwrap());
        let article = articles.find(|article| article.contains(&format!("A screen of {name} is"))).unwrap();
        assert_eq!(article.matches("<use ").count(), pictures, "{name}");
        assert!(steps.is_none_or(|steps| article.contains(&format!("Steps to reproduce ({steps})"))), "{name}");
    }
}

fn label(id: &str, text: &str) -> Value {
    json!({"class": "TextView", "resource_id": id, "text": text})
}

/// Writes so many runs of a build. Each opens the page `Cart` once, after steps that no run of the other build has.
fn carts(sandbox: &Sandbox, build: &str, runs: u64, cart: impl Fn(u64) -> Vec<Value>) {
    for nth in 0..runs {
        let day = nth + 100 * u64::from(build == "new");
        let home = |script: Script| script.screen("Home", &[button("cart"), button("old"), button("new")]);
        let start = home(Script::run("shop", Some(build), day));
        let start = if runs > 1 { home(start.tap(build)) } else { start };
        sandbox.write(&format!("runs/{day}.jsonl"), start.tap("cart").screen("Cart", &cart(day)).to_string());
    }
}

fn compared(runs: u64, old: impl Fn(u64) -> Vec<Value>, new: impl Fn(u64) -> Vec<Value>) -> String {
    let sandbox = Sandbox::new();
    carts(&sandbox, "old", runs, old);
    carts(&sandbox, "new", runs, new);
    sandbox.ok(&["ingest", "runs"]);
    sandbox.ok(&["compare", "old", "new"]).out
}

#[test]
fn a_wrong_number_and_a_short_list_are_found_in_one_script_or_in_many_runs() {
    let total = |text: &'static str| move |_| vec![label("total", text)];
    let list = |rows| move |_| vec![json!({"class": "ListView", "children": vec![label("item", "Tea"); rows]})];
    for runs in [1, 10] {
        let out = compared(runs, total("Total: 12"), total("Total: 9"));
        assert!(out.starts_with("shop: 1 difference between old and new") && out.contains("Total: 9"), "{out}");
        let out = compared(runs, list(4), list(3));
        assert!(out.starts_with("shop: 1 difference") && out.contains("Tea"), "{out}");
    }
}

#[test]
fn other_wording_a_time_and_data_that_varies_within_a_build_are_no_difference() {
    let none = "Found no difference between old and new.\n";
    let page = |title: &'static str| {
        move |day| vec![label("title", title), label("since", &format!("Since 10:{:02}", day / 10))]
    };
    assert_eq!(compared(1, page("Cart"), page("Basket")), none);
    let total = |day| vec![label("total", &format!("Total: {}", day % 7))];
    assert_eq!(compared(10, total, total), none);
}

#[test]
fn a_page_that_stops_answering_is_found_however_seldom_it_was_asked_for() {
    for (status, expected) in
        [(500, "Server error, HTTP 500"), (404, "GET /orders/:id gets the status 404 in the head build, and 200")]
    {
        let sandbox = Sandbox::new();
        for (build, status, days) in [("old", 200, 0..2), ("new", status, 100..120)] {
            for day in days {
                let mut run = Script::run("shop", Some(build), day).visits(&["Faq"]);
                if day % 100 == 0 {
                    let url = format!("http://localhost:{}/orders/7", 8000 + day);
                    run = run.line(json!({"request": {"method": "GET", "url": url, "status": status}}));
                }
                sandbox.write(&format!("runs/{day}.jsonl"), run.to_string());
            }
        }
        sandbox.ok(&["ingest", "runs"]);
        let out = sandbox.ok(&["compare", "old", "new"]).out;
        assert!(out.starts_with("shop: 1 difference") && out.contains(expected), "{out}");
    }
}

#[test]
fn a_page_is_lost_only_if_the_head_tried_the_way_there() {
    let verdict = |button_of_head: &str| {
        let sandbox = Sandbox::new();
        let home = |script: Script| script.screen("Home", &[button("help"), button("refresh")]);
        for day in 0..12 {
            let old = home(home(Script::run("shop", Some("old"), day)).tap("refresh")).tap("help");
            // The way does not always lead there, so it is not simply closed.
            let old = if day == 0 { home(old) } else { old.screen("Faq", &[button("done")]) };
            let new = home(home(home(Script::run("shop", Some("new"), 100 + day)).tap(button_of_head)).tap("refresh"));
            sandbox.write(&format!("runs/{day}.jsonl"), format!("{old}{new}"));
        }
        sandbox.ok(&["ingest", "runs"]);
        sandbox.ok(&BUILDS);
        sandbox.value("SELECT verdict FROM lost_screens")
    };
    assert_eq!(["refresh", "help"].map(verdict), ["not_seen", "never_reached"]);
}
