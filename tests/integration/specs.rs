//! What people do with lifted specifications: explain, export, compare, and read them in the report.

use std::fs;

use serde_json::{Value, json};

use crate::lifting::traced;
use crate::support::{Sandbox, files};

/// Five flows: of a constructor, an instance method, and a static method with an array and a hole.
const LIBRARY: &str = "
enter demo.Box.<init>(Ljava/lang/Object;)V this@1 item@2
  store this value item
  return
enter demo.Box.swap(Ljava/lang/Object;)Ljava/lang/Object; this@1 item@3
  load old this value @2
  copy kept item
  store this value kept
  return old
enter demo.Box$Util.fill(J[I)I seed cells@4
  call ext.Native.mix(J)I - seed
  result mixed
  store cells [] mixed #0
  return mixed
";

fn lifted(lines: &str) -> Sandbox {
    let sandbox = traced(lines);
    sandbox.ok(&["run", "modelgen"]);
    sandbox
}

/// The method, source, sink and outcome of each flow that `specs compare` lists.
fn compare(sandbox: &Sandbox, path: &str) -> Vec<String> {
    let out = sandbox.ok(&["specs", "compare", path, "--format", "json"]).out;
    let row = |row: &Value| ["method", "source", "sink", "outcome"].map(|key| row[key].as_str().unwrap()).join("|");
    let mut rows: Vec<_> =
        serde_json::from_str::<Value>(&out).unwrap()["rows"].as_array().unwrap().iter().map(row).collect();
    rows.sort();
    rows
}

#[test]
fn explain_shows_the_instructions_that_moved_the_data() {
    let sandbox = lifted(LIBRARY);
    let text = sandbox.ok(&["explain", "Box.swap", "arg#1", "this"]).out;
    for part in ["demo.Box.swap(Object): arg#1 -> this", "observed", "arg#1 -> this.value", "store this value kept"] {
        assert!(text.contains(part), "{part}: {text}");
    }
    assert!(!text.contains("copy") && !text.contains("load"), "{text}");
    let hole = sandbox.ok(&["explain", "demo.Box$Util.fill(J"]).out;
    assert!(hole.contains("assumed") && hole.contains("ext.Native.mix(J)I"), "{hole}");

    let flows: Value =
        serde_json::from_str(&sandbox.ok(&["explain", "Box.swap", "this", "--format", "json"]).out).unwrap();
    let [flow] = &flows.as_array().unwrap()[..] else { panic!("{flows}") };
    assert_eq!(json!([flow["sink"], flow["support"], flow["witness_seq"]]), json!(["return", 1, 5]));
    let steps = flow["steps"].as_array().unwrap().iter().map(|step| json!([step["seq"], step["instruction"]]));
    assert_eq!(steps.collect::<Value>(), json!([[6, "param this"], [8, "load old this value"], [11, "return old"]]));

    sandbox.fails(&["explain", "Box.swop"], 3, "did you mean `Box.swap`?");
}

#[test]
fn odd_characters_in_names_stay_text() {
    let sandbox = lifted(
        "enter demo.O'Neil.it's(I)I n\n return n
         enter demo.A.a_c(I)I n\n return n
         enter demo.A.abc(I)I n\n return n
         enter demo.A.paint(I)V this@1 n\n store this %1B[31mred n\n return",
    );
    assert!(sandbox.ok(&["explain", "O'Neil.it's"]).out.contains("demo.O'Neil.it's(int): arg#1 -> return"));
    assert!(!sandbox.ok(&["explain", "A.a_c"]).out.contains("abc"));
    for name in ["A.%", "A.x' OR '1'='1"] {
        sandbox.fails(&["explain", name], 3, "no recording ran a method");
    }
    let painted = sandbox.ok(&["explain", "A.paint"]).out;
    assert!(painted.contains("31mred") && !painted.contains('\x1b'), "{painted:?}");
}

#[test]
fn each_export_agrees_in_full_with_the_lake_that_it_came_from() {
    let sandbox = lifted(LIBRARY);
    for format in ["stamp", "codeql", "flowdroid", "models"] {
        sandbox.ok(&["export", "specs", "--format", format, "--out", format]);
        assert_eq!(
            compare(&sandbox, format),
            [
                "<init>|arg#1|this|both",
                "fill|arg#1|arg#2|both",
                "fill|arg#1|return|both",
                "swap|arg#1|this|both",
                "swap|this|return|both",
            ],
            "{format}"
        );
    }
    let firm = sandbox.ok(&["export", "specs", "--format", "models", "--without-assumed"]).out;
    assert!(firm.contains("this -> return") && !firm.contains("arg#1 -> return"), "{firm}");
}

#[test]
fn a_changed_model_shows_what_each_side_lacks() {
    let sandbox = lifted(LIBRARY);
    // Each edit turns `this -> return` into `arg#1 -> return`.
    let edits = [
        ("stamp", r#"from = "this""#, r#"from = "arg#1""#),
        ("codeql", r#""Argument[this]", "ReturnValue""#, r#""Argument[0]", "ReturnValue""#),
        ("flowdroid", r#"from sourceSinkType="Field""#, r#"from sourceSinkType="Parameter" ParameterIndex="0""#),
        ("models", "this -> return", "arg#1 -> return"),
    ];
    for (format, ours, theirs) in edits {
        sandbox.ok(&["export", "specs", "--format", format, "--out", format]);
        for (file, bytes) in files(&sandbox.path(format)) {
            fs::write(sandbox.path(format).join(file), String::from_utf8(bytes).unwrap().replace(ours, theirs))
                .unwrap();
        }
        let mut flows = compare(&sandbox, format);
        flows.retain(|flow| !flow.ends_with("|both"));
        assert_eq!(flows, ["swap|arg#1|return|only_theirs", "swap|this|return|only_ours"], "{format}");
    }
}

#[test]
fn missing_or_stale_specifications_are_refused() {
    let sandbox = traced(LIBRARY);
    sandbox.write("theirs.models", "demo.Box.swap(Ljava/lang/Object;)Ljava/lang/Object;  none\n");
    let commands: [&[&str]; 3] =
        [&["explain", "Box.swap"], &["export", "specs", "--format", "codeql"], &["specs", "compare", "theirs.models"]];
    commands.iter().for_each(|command| sandbox.fails(command, 3, "has not been computed"));

    sandbox.ok(&["run", "modelgen"]);
    commands.iter().for_each(|command| drop(sandbox.ok(command)));
    sandbox.write("in/b.trace", "tracelode-trace 1\nenter demo.Box.id(I)I n\nreturn n\n");
    sandbox.ok(&["ingest", "in"]);
    commands.iter().for_each(|command| sandbox.fails(command, 3, "tracelode run modelgen"));
}

#[test]
fn the_report_shows_flows_and_escapes_markup_in_names() {
    let sandbox = lifted(&format!("{LIBRARY}enter demo.<script>alert.id(I)I n\nreturn n"));
    sandbox.ok(&["report"]);
    let page = fs::read_to_string(sandbox.path("lake/report/specs.html")).unwrap();
    for part in ["<b>swap</b>", "arg#1 → this.value", "this → return", ">assumed<", "&lt;script&gt;alert"] {
        assert!(page.contains(part), "{part}: {page}");
    }
    assert!(!page.contains("<script>alert"));
}
