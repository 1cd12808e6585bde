//! The whole loop on a real app in real Chromium: explore, analyse, and rerun.

use std::fs;

use crate::support::Sandbox;
use crate::webapps;

const FAULT: &str = "backbone-duplicate-row";

#[test]
#[ignore = "needs Chromium and npm"]
fn a_planted_fault_is_found_again_from_the_files_and_reproduces() {
    let (sandbox, app) = (Sandbox::new(), webapps::app("backbone").unwrap());
    let mut faults = webapps::faults("first", &app).unwrap();
    faults.retain(|fault| fault.id == FAULT);
    let (faulty, sound) = (webapps::serve(&app, &faults).unwrap(), webapps::serve(&app, &[]).unwrap());
    let drive = |server: &webapps::Server, args: &[&str]| {
        sandbox.ok(&[args, &["--device", &format!("web:{}", server.url()), "--screenshots", "none"]].concat()).out
    };

    drive(&faulty, &["explore", "--events", "1500", "--run-length", "40"]);
    let analyzed = sandbox.ok(&["analyze"]).out;
    // The fault logs its name in each step that it spoils. No analysis reads that.
    let found = sandbox.rows(&format!(
        "SELECT f.finding_id FROM findings f
        JOIN finding_examples e ON e.finding_id = f.finding_id AND e.role = 'odd'
        JOIN logs l ON l.run_id = e.run_id AND l.seq = e.seq AND strpos(l.message, 'fault: {FAULT}') > 0 ORDER BY f.rank"
    ));
    let id = found.first().unwrap_or_else(|| panic!("{analyzed}"));

    for (server, sentence) in [(&sound, "Reproduced 0 of 2 times."), (&faulty, "Reproduced 2 of 2 times.")] {
        let out = drive(server, &["rerun", id, "--times", "2"]);
        assert!(out.contains(sentence), "{out}");
    }

    drop((faulty, sound));
    let results =
        || ["findings", "finding_reruns"].map(|it| sandbox.rows(&format!("SELECT * FROM {it} ORDER BY 1, 2")));
    let before = results();
    fs::remove_dir_all(sandbox.path("lake")).unwrap();
    sandbox.ok(&["analyze", "lake-recordings", "--strict"]);
    assert_eq!(results(), before);
}
