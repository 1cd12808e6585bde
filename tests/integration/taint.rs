//! APKs in the lake, and `tracelode taint`. Those that are ignored need `smali`, `aapt`, `dexdump` and Android's resources.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use rayon::prelude::*;
use serde_json::Value;

use crate::smali_apps::{self, app, suite};
use crate::support::Sandbox;

const FLOWS: &str = "SELECT count(*) FROM taint_flows";

fn with_app(name: &str) -> (Sandbox, String) {
    let sandbox = Sandbox::new();
    app(name).build(&sandbox.path(""), 0);
    (sandbox, format!("{name}.apk"))
}

#[test]
#[ignore = "needs smali and aapt"]
fn every_app_of_the_suite_has_just_its_leaks_and_the_instructions_that_dexdump_sees() {
    let (sandbox, apps) = (Sandbox::new(), suite());
    fs::create_dir(sandbox.path("apks")).unwrap();
    let files: Vec<_> = apps.par_iter().map(|app| app.build(&sandbox.path("apks"), 0)).collect();
    sandbox.ok(&["taint", "apks", "--strict"]);
    let found =
        "SELECT a.app, count(f.flow_id) FROM apk_files a LEFT JOIN taint_flows f ON f.apk_id = a.apk_id GROUP BY 1";
    let expected: BTreeSet<String> = apps.iter().map(|app| format!("t.{}|{}", app.name, app.leaks)).collect();
    let wrong: Vec<String> = sandbox.rows(found).into_iter().filter(|row| !expected.contains(row)).collect();
    assert_eq!((wrong, sandbox.rows(found).len()), (Vec::new(), apps.len()));
    assert!(apps.len() >= 40);
    for category in apps.iter().map(|app| &app.category) {
        assert!(
            [0, 1].iter().all(|leaks| apps.iter().any(|app| app.category == *category && app.leaks == *leaks)),
            "{category}"
        );
    }
    // A flow into an intent's own receiver must not be mistaken for one that leaves the app.
    assert_eq!(sandbox.rows("SELECT app FROM taint_flows WHERE sink_kind = 'INTENT'"), ["t.intent_for_another_app"]);

    let dump = smali_apps::run(Command::new("dexdump").arg("-d").args(&files));
    let theirs = dump.lines().filter_map(|line| line.split_once('|')?.1.split_once(": ")?.1.split(' ').next());
    let mut theirs: Vec<&str> = theirs.filter(|it| *it == "fill-array-data" || !it.ends_with("-data")).collect();
    theirs.sort_unstable();
    assert_eq!(sandbox.rows("SELECT opcode FROM apk_instructions ORDER BY 1"), theirs);
    assert_eq!(sandbox.value("SELECT count(*) FROM apk_classes"), dump.matches("Class descriptor").count().to_string());

    // The thesis's experiment: these need the specifications that were mined.
    let with_mined = sandbox.rows("SELECT app FROM taint_flows");
    sandbox.ok(&["run", "taint", "--set", "base_only=true"]);
    let base = sandbox.rows("SELECT app FROM taint_flows");
    let mut lost: Vec<&str> = with_mined.iter().filter(|app| !base.contains(app)).map(String::as_str).collect();
    lost.sort_unstable();
    assert_eq!(lost, ["t.object_in_list", "t.same_key", "t.wrapped_stream"]);

    sandbox.ok(&["run", "taint", "--set", "depth=0"]);
    assert!(sandbox.rows("SELECT app FROM taint_flows").contains(&"t.other_object".to_owned()));
}

#[test]
#[ignore = "needs smali and aapt"]
fn a_flow_has_its_path_in_the_tables_the_report_and_sarif() {
    let sandbox = Sandbox::new();
    app("object_in_list").build(&sandbox.path(""), 1);
    let out = sandbox.ok(&["taint", "object_in_list.apk"]).out;
    let summary =
        "DEVICE_ID from TelephonyManager.getDeviceId in Main.onCreate goes to LOG by Log.i in Main.onCreate:14.";
    assert!(out.contains(summary) && out.contains("1 finding (1 APK)"), "{out}");
    assert_eq!(sandbox.rows("SELECT dex_files, classes, build FROM apk_files"), ["2|2|1.0"]);
    let path =
        ["DEVICE_ID comes from TelephonyManager.getDeviceId", "it is read from Box.a", "it goes to LOG by Log.i"];
    assert_eq!(sandbox.rows("SELECT words FROM taint_steps ORDER BY step"), path);
    assert!(fs::read_to_string(sandbox.path("lake/report/index.html")).unwrap().contains("<li>it is read from Box.a"));

    let sarif: Value = serde_json::from_str(&sandbox.ok(&["report", "--format", "sarif", "--out", "-"]).out).unwrap();
    let result = &sarif["runs"][0]["results"][0];
    let place = &result["locations"][0]["physicalLocation"];
    assert_eq!(
        (place["artifactLocation"]["uri"].as_str(), place["region"]["startLine"].as_u64()),
        (Some("t/Main.java"), Some(14))
    );
    assert_eq!(result["codeFlows"][0]["threadFlows"][0]["locations"].as_array().unwrap().len(), 3);
    assert_eq!(sandbox.run(&["taint", "object_in_list.apk", "--fail-on-findings"]).code, 1);

    sandbox.ok(&["lake", "forget", "--app", "t.object_in_list"]);
    assert_eq!(sandbox.value("SELECT count(*) FROM apk_instructions"), "0");
}

#[test]
#[ignore = "needs smali and aapt"]
fn a_gap_is_listed_until_a_lifted_or_an_imported_specification_closes_it() {
    let (sandbox, apk) = with_app("unspecified_method");
    let fold = "android.icu.text.Odd.fold(Ljava/lang/String;)Ljava/lang/String;";
    assert!(sandbox.ok(&["taint", &apk]).out.contains(&format!("Record next: {fold}")));
    assert_eq!(sandbox.rows("SELECT method, rank, sources, calls FROM taint_gaps"), [format!("{fold}|1|1|1")]);

    let row = r#"["android.icu.text", "Odd", false, "fold", "(String)", "", "Argument[0]", "ReturnValue", "taint", "manual"]"#;
    sandbox.write(
        "odd.model.yml",
        format!("extensions:\n- addsTo: {{pack: codeql/java-all, extensible: summaryModel}}\n  data:\n  - {row}\n"),
    );
    sandbox.ok(&["taint", &apk, "--models", "odd.model.yml"]);
    assert_eq!(sandbox.rows("SELECT specifications FROM taint_flows"), [format!("{fold} imported")]);

    sandbox.write("fold.trace", format!("tracelode-trace 1\nenter {fold} text\nop folded text\nreturn folded\n"));
    sandbox.ok(&["analyze", "fold.trace"]);
    assert_eq!(sandbox.rows("SELECT specifications FROM taint_flows"), [format!("{fold} lifted")]);
    assert_eq!(sandbox.value("SELECT count(*) FROM taint_gaps"), "0");
}

#[test]
#[ignore = "needs smali and aapt"]
fn a_trace_confirms_a_flow_only_if_the_data_went_that_way() {
    let (sandbox, apk) = with_app("one_case_of_a_switch");
    let trace = |logged: &str| {
        format!(
            "tracelode-trace 1\nenter t.Main.onCreate(Landroid/os/Bundle;)V this@1 state\nliteral plain\nliteral phone
            call android.telephony.TelephonyManager.getDeviceId()Ljava/lang/String; phone\nresult id\ncopy text {logged}
            call android.util.Log.i(Ljava/lang/String;Ljava/lang/String;)I - plain text\nresult count\nreturn\n"
        )
    };
    for (logged, confirmed) in [("plain", "0"), ("id", "1")] {
        sandbox.write("run.trace", trace(logged));
        let out = sandbox.ok(&["analyze", &apk, "run.trace"]).out;
        assert_eq!(sandbox.rows("SELECT count(*), count(confirmed_by) FROM taint_flows"), [format!("1|{confirmed}")]);
        assert_eq!(out.contains("A recorded trace confirms it"), confirmed == "1");
    }
}

#[test]
#[ignore = "needs smali and aapt"]
fn a_list_of_flowdroid_s_takes_the_place_of_the_built_in_one() {
    let (sandbox, apk) = with_app("direct");
    let source = "<android.telephony.TelephonyManager: java.lang.String getDeviceId()> android.permission.READ_PHONE_STATE -> _SOURCE_";
    for (sink, flows) in [("i", "1"), ("w", "0")] {
        sandbox.write(
            "list.txt",
            format!("{source}\n<android.util.Log: int {sink}(java.lang.String,java.lang.String)> -> _SINK_"),
        );
        sandbox.ok(&["taint", &apk, "--sources-sinks", "list.txt"]);
        assert_eq!(sandbox.value(FLOWS), flows);
    }
    let published = format!("{}/flow-models/SourcesAndSinks.txt", std::env::var("CORPORA").expect("CORPORA is set"));
    sandbox.ok(&["taint", &apk, "--sources-sinks", &published]);
    assert_eq!(sandbox.rows("SELECT source_kind, sink_kind FROM taint_flows"), ["DATA|DATA"]);

    let (sandbox, apk) = with_app("overridden_method");
    sandbox.write("own.txt", format!("{source}\n<t.Quiet: void tell(java.lang.String)> -> _SINK_"));
    sandbox.ok(&["taint", &apk, "--sources-sinks", "own.txt"]);
    assert_eq!(sandbox.rows("SELECT sink FROM taint_flows"), ["t.Quiet.tell(Ljava/lang/String;)V"]);
}

#[test]
#[ignore = "needs smali and aapt"]
fn a_damaged_dex_file_is_named_with_its_place_and_a_whole_one_needs_no_manifest() {
    let (sandbox, apk) = with_app("create_then_pause");
    let mut archive = zip::ZipArchive::new(fs::File::open(sandbox.path(&apk)).unwrap()).unwrap();
    let mut dex = Vec::new();
    std::io::copy(&mut archive.by_name("classes.dex").unwrap(), &mut dex).unwrap();
    sandbox.write("cut.dex", &dex[..dex.len() / 2]);
    sandbox.fails(
        &["taint", "cut.dex"],
        3,
        &format!("cut.dex: byte 0: the header gives {} bytes, and the file has", dex.len()),
    );
    let mut flipped = dex.clone();
    flipped[200] ^= 1;
    sandbox.write("flipped.dex", flipped);
    sandbox.fails(&["taint", "flipped.dex"], 3, "has a checksum that the content does not match");
    sandbox.write("bare.dex", dex);
    sandbox.ok(&["taint", "bare.dex"]);
    assert_eq!(sandbox.rows("SELECT app, source_kind, sink_kind FROM taint_flows"), ["bare|DEVICE_ID|LOG"]);
}

#[test]
fn what_is_no_apk_and_no_list_is_refused_with_the_cause() {
    let sandbox = Sandbox::new();
    sandbox.write("page.apk", "<html>Not found</html>");
    sandbox.fails(&["taint", "page.apk"], 3, "page.apk: is neither an APK nor a DEX file");
    sandbox.write("list.models", "a.B.c(* args -> !LOG\na.B.d(* result -> !LOG");
    sandbox.fails(
        &["taint", "page.apk", "--sources-sinks", "list.models"],
        2,
        "list.models: line 2: expected this, arg#N",
    );
}

#[test]
#[ignore = "needs smali and aapt"]
fn a_partial_result_passes_no_gate() {
    let (sandbox, mut wide) = (Sandbox::new(), app("direct"));
    // Each of the reads may get each of the objects.
    let turn = "NEW v0 Box\nsput-object v0, Lt/Box;->last:Lt/Box;\nsget-object v1, Lt/Box;->last:Lt/Box;\n";
    wide.smali = format!(
        "CLASS Main extends android.app.Activity\nON CREATE\n{}END\nCLASS Box\n.field public static last:Lt/Box;\n",
        turn.repeat(1_200)
    );
    wide.build(&sandbox.path(""), 0);
    let gate = ["taint", "direct.apk", "--fail-on-findings"];
    sandbox.fails(&[&gate[..], &["--set", "budget=1"]].concat(), 3, "partial_taint");
    sandbox.ok(&gate);
}

#[test]
#[ignore = "needs smali and aapt"]
fn the_settings_give_each_app_its_own_sources_and_sinks() {
    let (sandbox, apk) = with_app("direct");
    let source = "<android.telephony.TelephonyManager: java.lang.String getDeviceId()> -> _SOURCE_";
    sandbox.write("list.txt", format!("{source}\n<t.Quiet: void tell(java.lang.String)> -> _SINK_"));
    sandbox.write("tracelode.toml", "[apps.quiet]\nsources_sinks = 'list.txt'");
    fs::copy(sandbox.path(&apk), sandbox.path("copy.apk")).unwrap();
    sandbox.ok(&["ingest", "copy.apk", "--app", "quiet"]);
    sandbox.ok(&["analyze", &apk]);
    assert_eq!(sandbox.rows("SELECT app FROM taint_analyses ORDER BY 1"), ["quiet", "t.direct"]);
    assert_eq!(sandbox.rows("SELECT app FROM findings"), ["t.direct"]);
}
