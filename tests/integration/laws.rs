//! The oracle `law`, on a recording of a web page.

use serde_json::{Value, json};

use crate::support::Sandbox;

fn list(rows: &[&str], count: &str) -> Value {
    let row = |class: &str, cells: [&str; 2]| {
        let cell = |(id, text): (&str, &str)| json!({ "class": class, "resource_id": id, "text": text });
        json!({ "class": "tr", "children": Vec::from_iter(["name", "city"].into_iter().zip(cells).map(cell)) })
    };
    let head = json!({ "class": "thead", "children": [row("th", ["Name", "City"])] });
    let body =
        json!({ "class": "tbody", "children": Vec::from_iter(rows.iter().map(|name| row("td", [name, "York"]))) });
    let children = json!([
        { "class": "table", "children": [head, body] },
        { "class": "p", "resource_id": "count", "text": count },
        { "class": "a", "text": "Next", "clickable": true },
    ]);
    json!({ "screen": { "activity": "/people", "widgets": [{ "class": "body", "children": children }] } })
}

/// One run, which turns two pages and ends on one with this count.
fn record(sandbox: &Sandbox, build: &str, last_count: &str) {
    let next = json!({ "event": { "kind": "touch", "target": { "text": "Next" } } });
    let lines = [
        json!({ "tracelode": 1, "app": "people", "build": build }),
        list(&["Ann", "Bob"], "1 to 2 of 5"),
        next.clone(),
        list(&["Cy", "Di"], "3 to 4 of 5"),
        next,
        list(&["Ed"], last_count),
    ];
    sandbox.write(&format!("runs/{build}.jsonl"), lines.map(|line| format!("{line}\n")).concat());
}

#[test]
fn one_run_shows_a_wrong_count_and_the_fixed_build_clears_it() {
    let sandbox = Sandbox::new();
    record(&sandbox, "1", "5 to 6 of 5");
    sandbox.fails(&["analyze", "runs", "--fail-on-findings"], 1, "");
    assert_eq!(sandbox.rows("SELECT oracle FROM findings"), ["law"]);
    assert_eq!(sandbox.value("SELECT got FROM findings"), "The page says \"5 to 6 of 5\", and lists 1 row.");
    assert_eq!(sandbox.rows("SELECT seq FROM occurrences"), ["1"]);
    assert_eq!(sandbox.rows("SELECT role FROM finding_examples ORDER BY seq"), ["usual", "odd"]);

    record(&sandbox, "2", "5 to 5 of 5");
    sandbox.ok(&["analyze", "runs"]);
    assert_eq!(sandbox.value("SELECT count(*) FROM findings"), "0");
    assert_eq!(sandbox.value("SELECT count(*) FROM law_checks WHERE law = 'count' AND held"), "2");
}
