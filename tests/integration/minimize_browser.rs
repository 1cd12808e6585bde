//! Bugs in real Chromium: found, shrunk, exported, and played by Selenium.

use crate::properties::spec;
use crate::regression_tests::run_selenium;
use crate::support::Sandbox;
use crate::webapps;

const FAULT: &str = "backbone-duplicate-row";

#[test]
#[ignore = "needs Chromium, chromedriver, npm, and selenium in PYTHON"]
fn a_violation_shrinks_to_a_script_that_reproduces_it() {
    let (sandbox, app) = (Sandbox::new(), webapps::app("backbone").unwrap());
    let mut faults = webapps::faults("first", &app).unwrap();
    faults.retain(|fault| fault.id == FAULT);
    let (faulty, sound) = (webapps::serve(&app, &faults).unwrap(), webapps::serve(&app, &[]).unwrap());
    let device = format!("web:{}", faulty.url());
    let (spec, budget) = (spec("todomvc"), ["--events", "220", "--run-length", "220", "--screenshots", "none"]);
    sandbox.ok(&[&["fuzz", "--device", &device, "--spec", &spec], &budget[..]].concat());

    let run = sandbox.value("SELECT run_id FROM runs");
    let out = sandbox.ok(&["minimize", "--run", &run, "--spec", &spec, "--device", &device]).out;
    let result = "SELECT events_before >= 200, events <= 8, confirmed FROM minimized_traces";
    assert_eq!(sandbox.value(result), "true|true|true", "{out}");

    // The fault logs its name in each step that it spoils, and the script prints the page's log.
    let trace = sandbox.value("SELECT trace_id FROM minimized_traces");
    sandbox.write("replay.py", sandbox.ok(&["export", &trace, "--format", "selenium"]).out);
    for (server, strikes) in [(&faulty, true), (&sound, false)] {
        let ran = run_selenium(&sandbox, "replay.py", server.url());
        // The goal was no finding, so the script ends by asking for an assertion.
        assert_eq!(
            (ran.err.contains("Add an assertion here"), ran.out.contains(FAULT)),
            (true, strikes),
            "{}{}",
            ran.out,
            ran.err
        );
    }
}
