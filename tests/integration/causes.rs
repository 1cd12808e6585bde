//! A finding's likely cause is in every output.

use serde_json::{Value, json};

use crate::support::Sandbox;

const PIPELINE: &str = r#"
include = ["default"]
[oracles.own]
findings = """
SELECT 'own-1' AS finding_id, app, 'own' AS oracle, 1 AS rank, 'Odd.' AS summary,
    'When <b>[{it}]</b> & ' || chr(27) || ' follows ' || text || '.' AS cause FROM steps
"""
"#;

#[test]
fn a_cause_stays_text_and_has_no_password() {
    let sandbox = Sandbox::new();
    let screen = json!({"screen": {"widgets": [{"class": "EditText", "editable": true, "password": true}]}});
    let event = json!({"event": {"kind": "set_text", "target": 0, "text": "hunter22"}});
    sandbox.write("run.jsonl", format!("{}\n{screen}\n{event}\n{screen}\n", json!({"tracelode": 1, "app": "site"})));
    sandbox.write("own.toml", PIPELINE);
    sandbox.ok(&["ingest", "run.jsonl"]);
    sandbox.ok(&["run", "own.toml"]);
    let report = |format| sandbox.ok(&["report", "--out", "-", "--format", format]).out;
    for (format, escaped) in [
        ("html", "When &lt;b&gt;[{it}]"),
        ("junit", "When &lt;b&gt;[{it}]&lt;/b&gt; &amp; \\u{1b} follows"),
        ("sarif", r"When <b>\\[{{it}}\\]</b>"),
        ("json", "When <b>"),
    ] {
        let text = report(format);
        let is_concealed = text.contains("secret:PASSWORD_1") && !text.contains("hunter22");
        assert!(text.contains(escaped) && is_concealed, "{text}");
    }
    let json: Value = serde_json::from_str(&report("json")).unwrap();
    assert_eq!(json["findings"][0]["cause"], "When <b>[{it}]</b> & \u{1b} follows {{secret:PASSWORD_1}}.");
}
