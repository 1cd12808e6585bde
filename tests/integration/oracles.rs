//! `findings` and `occurrences` as the union of a pipeline's oracles.

use crate::support::Sandbox;

const OWN: &str =
    "SELECT 'long-' || run_id AS finding_id, app, 'long' AS oracle, 7 AS rank, 'A long run.' AS summary, steps
    FROM runs ORDER BY run_id LIMIT 2; -- two";

fn oracle(name: &str, more: &str, query: &str) -> String {
    format!("[oracles.{name}]\n{more}\nfindings = '''\n{query}\n'''\n")
}

#[test]
fn an_oracle_of_ones_own_joins_the_others_in_its_order() {
    let sandbox = Sandbox::with_sample();
    for (order, expected) in
        [("", "1|anomaly| 2|long|125 3|long|125"), ("order = 1", "1|long|125 2|long|125 3|anomaly|")]
    {
        sandbox.write("own.toml", format!("include = ['default']\n{}", oracle("long", order, OWN)));
        sandbox.ok(&["run", "own.toml"]);
        assert_eq!(sandbox.rows("SELECT rank, oracle, steps FROM findings ORDER BY rank").join(" "), expected);
        assert_eq!(sandbox.value("SELECT count(*) FROM occurrences"), "4");
    }
}

#[test]
fn a_stage_takes_the_place_of_its_pipelines_oracles_and_an_oracle_that_of_its_namesake() {
    let sandbox = Sandbox::with_sample();
    sandbox.write("stage.toml", format!("include = ['anomalies']\n[stages]\nfindings = '''\n{OWN}\n'''"));
    sandbox.write("oracle.toml", format!("include = ['anomalies']\n{}", oracle("anomaly", "", OWN)));
    for file in ["stage.toml", "oracle.toml"] {
        sandbox.write("all.toml", format!("include = ['default', '{file}']"));
        sandbox.ok(&["run", "all.toml"]);
        assert_eq!(sandbox.rows("SELECT oracle, rank FROM findings ORDER BY rank"), ["long|1", "long|2"]);
    }
}

#[test]
fn a_faulty_oracle_is_named() {
    let sandbox = Sandbox::with_sample();
    sandbox.write("bad.toml", oracle("mine", "", "SELECT (1"));
    sandbox.fails(&["run", "bad.toml"], 3, "oracle mine: ");
    sandbox.write("rival.toml", oracle("anomaly", "", OWN));
    sandbox.write("both.toml", "include = ['anomalies', 'rival.toml']");
    sandbox.fails(&["run", "both.toml"], 3, "both have an oracle anomaly");
}
