//! What earlier releases stored still opens. `tests/fixtures` has a lake of each released format version.

use crate::support::{Sandbox, copy_folder, repo};

#[test]
fn a_lake_of_format_version_1_opens_whole() {
    let sandbox = Sandbox::new();
    copy_folder(&repo("tests/fixtures/lake-v1"), &sandbox.path("lake"));
    let counts =
        "SELECT (SELECT count(*) FROM steps), (SELECT count(*) FROM widgets) AS w, (SELECT count(*) FROM plans) AS p";
    // Its user made a table `methods` before there was a built-in one.
    let own = "SELECT method, uses FROM methods ORDER BY 1";
    sandbox.write("own.toml", "[stages]\nmethods = 'SELECT kind AS method, count(*) AS uses FROM steps GROUP BY 1'");
    for command in [&["report"][..], &["analyze"], &["run", "own.toml"]] {
        let ran = sandbox.ok(command);
        assert!(!ran.err.contains("warning"), "{}", ran.err);
        sandbox.ok(&["lake", "verify"]);
        assert_eq!(sandbox.value(counts), "125|417|3422");
        assert_eq!(sandbox.rows(own), ["intent|3", "key|27", "set_text|8", "touch|87"]);
    }
    sandbox.fails(&["ingest", repo("data/ledger").to_str().unwrap()], 3, "a pipeline wrote this lake's table methods");
    assert_eq!(sandbox.rows(own).len(), 4);
}
