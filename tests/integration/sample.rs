//! The sample in `data/` and the main job on it.

use crate::support::{Sandbox, files, repo};

#[test]
fn the_real_recording_gives_the_finding_that_the_readme_shows() {
    let sandbox = Sandbox::new();
    let printed = sandbox.ok(&["analyze", repo("data/todomvc.tar.zst").to_str().unwrap(), "--strict"]).out;
    assert!(printed.contains(&crate::docs::blocks("README.md", "text")[0]), "{printed}");
    let pictured = "SELECT count(DISTINCT role) FROM finding_examples
        WHERE before_layout IN (SELECT layout_id FROM screenshots) AND after_layout IN (SELECT layout_id FROM screenshots)";
    assert_eq!(sandbox.value(pictured), "2");
}

#[test]
fn analyze_ranks_the_planted_bug_first_and_a_second_one_does_no_work() {
    let (sandbox, sample) = (Sandbox::new(), repo("data/notes"));
    let first = sandbox.ok(&["analyze", sample.to_str().unwrap()]);
    let finding = first.out.lines().find(|line| line.starts_with("  1. ")).unwrap();
    assert!(
        finding.contains("tap Button \"Edit\": usually it opens EditorActivity")
            && finding.ends_with("changed nothing."),
        "{finding}"
    );
    // The steps that show it are exactly those at which the simulator says that it struck.
    assert_eq!(
        sandbox.rows("SELECT run_id, seq FROM occurrences ORDER BY 1, 2"),
        sandbox.rows("SELECT run_id, seq FROM logs WHERE tag = 'fault' ORDER BY 1, 2"),
    );
    assert_eq!(sandbox.value("SELECT count(*), min(evidence) FROM findings"), "1|same_screen");
    assert_eq!(sandbox.rows("SELECT selector FROM masks"), ["TextView#clock"]);

    let modified = || std::fs::metadata(sandbox.path("lake/report/index.html")).unwrap().modified().unwrap();
    let before = (files(&sandbox.path("lake")), modified());
    let second = sandbox.ok(&["analyze", sample.to_str().unwrap()]);
    assert!(second.err.contains("4 already in the lake") && second.err.contains("Nothing to do"), "{}", second.err);
    assert!(before == (files(&sandbox.path("lake")), modified()));
    assert_eq!(second.out, first.out);
    assert_eq!(sandbox.run(&["analyze", "--fail-on-findings"]).code, 1);
}

#[test]
fn the_recorded_ledger_gives_the_flows_of_its_source() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["analyze", repo("data/ledger").to_str().unwrap(), "--strict"]);
    let flows = "SELECT method, string_agg(source || '>' || sink, ' ' ORDER BY source, sink) FROM flow_specs
        WHERE class IN ('ledger.Ledger', 'ledger.Hex') OR method = 'larger' GROUP BY 1 ORDER BY 1";
    let explicit = [
        "balance|this>return",
        "copyTo|this>arg#1",
        "larger|arg#1>return arg#2>return",
        "post|arg#1>return arg#1>this this>return",
        "replace|arg#2>this this>return",
        "statement|arg#1>return this>return",
    ];
    assert_eq!(sandbox.rows(flows), explicit);
    assert_eq!(sandbox.rows("SELECT method, unseen FROM branch_gaps"), ["replace|1"]);
    sandbox.ok(&["analyze", "--set", "implicit=true"]);
    assert_eq!(
        sandbox.value("SELECT source, sink, basis FROM flow_specs WHERE method = 'encode'"),
        "arg#1|return|implicit"
    );
}

#[test]
fn the_demo_needs_no_file_and_keeps_out_of_a_lake_in_use() {
    let sandbox = Sandbox::new();
    for _ in 0..2 {
        assert!(sandbox.ok(&["demo"]).out.contains("todomvc-mithril: 1 finding (20 runs"));
    }
    sandbox.ok(&["ingest", repo("data/notes").to_str().unwrap()]);
    sandbox.fails(&["demo"], 2, "has recordings already");
}
