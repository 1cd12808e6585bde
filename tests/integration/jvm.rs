//! The recorder on a real JVM, with the programs of `recorder/tests`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use crate::support::{Ran, Sandbox, repo};

/// A sandbox with the Java files of these folders compiled into its `classes`.
fn compiled(folders: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    let sources =
        folders.iter().flat_map(|folder| fs::read_dir(repo(folder)).unwrap()).map(|file| file.unwrap().path());
    let status = Command::new("javac").arg("-d").arg(sandbox.path("classes")).args(sources).status();
    assert!(status.is_ok_and(|status| status.success()), "this needs a JDK");
    sandbox
}

fn probes() -> Sandbox {
    compiled(&["recorder/tests/probe", "recorder/tests/outside"])
}

fn recording<'a>(flags: &[&'a str], main: &[&'a str]) -> Vec<&'a str> {
    [&["record-jvm", "--out", "traces"], flags, &["--", "java", "-Xverify:all", "-cp", "classes"], main].concat()
}

/// Records a program, and asserts that it does what it does without the recorder.
fn record(sandbox: &Sandbox, flags: &[&str], main: &[&str]) {
    let mut java = Command::new("java");
    let plain: Ran = java.args(["-cp", "classes"]).args(main).current_dir(sandbox.path("")).output().unwrap().into();
    let recorded = sandbox.run(&recording(flags, main));
    assert_eq!((recorded.code, &recorded.out), (plain.code, &plain.out), "{main:?}: {}", recorded.err);
    assert!(recorded.err.contains(&plain.err) && recorded.err.contains("Recorded "), "{}", recorded.err);
}

fn flows(sandbox: &Sandbox, class: &str, method: &str) -> Vec<String> {
    let is_wanted = format!("class = '{class}' AND method = '{method}'");
    assert_ne!(sandbox.value(&format!("SELECT count(*) FROM spec_methods WHERE {is_wanted}")), "0", "{method}");
    sandbox.rows(&format!("SELECT DISTINCT source || '>' || sink, basis FROM flow_specs WHERE {is_wanted} ORDER BY 1"))
}

#[test]
#[ignore = "needs a JDK and libasm-java"]
fn hard_programs_run_unchanged_and_give_their_flows() {
    let sandbox = probes();
    for main in ["Bytecodes", "Holes", "Lambdas", "Exceptions", "Overflow", "Sharing", "Threads"] {
        record(&sandbox, &["--include", "probe"], &[&format!("probe.{main}")]);
    }
    sandbox.ok(&["analyze", "traces", "--strict"]);
    assert_eq!(sandbox.value("SELECT count(*) FROM call_threads WHERE name LIKE 'adder %' AND complete"), "200");
    for method in ["captured", "bound", "unbound"] {
        assert_eq!(flows(&sandbox, "probe.Lambdas", method), ["arg#1>return|observed"], "{method}");
    }
    assert_eq!(flows(&sandbox, "probe.Lambdas", "throughInnerClass"), ["this>return|observed"]);
    assert_eq!(flows(&sandbox, "probe.Lambdas", "joined"), ["arg#1>return|modelled", "arg#2>return|modelled"]);
    assert_eq!(flows(&sandbox, "probe.Exceptions", "carried"), ["arg#1>return|observed"]);
    assert_eq!(
        flows(&sandbox, "probe.Threads", "add"),
        ["arg#1>return|observed", "arg#1>this|observed", "this>return|observed"]
    );
    assert_eq!(flows(&sandbox, "probe.Sharing", "made"), ["arg#1>return|observed"]);
    assert_eq!(flows(&sandbox, "probe.Sharing", "fillThroughClone"), ["arg#2>arg#1|modelled"]);
    assert_eq!(flows(&sandbox, "probe.Sharing", "replaceInClone"), [""; 0]);
    assert_eq!(flows(&sandbox, "probe.Sharing", "appendByReference"), ["arg#2>arg#1|assumed"]);
    // The unrecorded override swaps the arguments. Taking its call of `super` for the call itself would miss that.
    let picked = flows(&sandbox, "probe.Holes", "pickOn");
    assert!(
        picked.contains(&"arg#2>return|observed".into()) && picked.contains(&"arg#3>return|assumed".into()),
        "{picked:?}"
    );
}

#[test]
#[ignore = "needs a JDK and libasm-java"]
fn the_class_library_is_recorded_and_a_muted_class_is_not() {
    let sandbox = probes();
    record(&sandbox, &["--include", "java."], &["probe.Library"]);
    sandbox.ok(&["analyze", "traces", "--strict"]);
    assert_eq!(flows(&sandbox, "java.util.HashMap", "get"), ["this>return|observed"]);
    let packages = "SELECT DISTINCT split_part(class, '.', 2) FROM flow_specs";
    let packages = sandbox.rows(packages);
    assert!(
        ["util", "net", "io", "nio", "text"].iter().all(|name| packages.contains(&name.to_string())),
        "{packages:?}"
    );

    let sandbox = probes();
    record(&sandbox, &["--include", "probe", "--mute", "outside"], &["probe.Holes"]);
    sandbox.ok(&["analyze", "traces", "--strict"]);
    assert_eq!(sandbox.value("SELECT invocations FROM spec_methods WHERE method = 'pick'"), "2");
}

#[test]
#[ignore = "needs a JDK and libasm-java"]
fn however_a_program_ends_what_it_did_is_kept() {
    let sandbox = probes();
    for way in ["return", "exit", "throw", "halt"] {
        record(&sandbox, &["--include", "probe"], &["probe.Exits", way]);
    }
    // The shell tells its process id and becomes the JVM, which is also the way that a build tool is recorded.
    let script = "echo $$; exec java -cp classes probe.Exits hang";
    let mut hanging =
        sandbox.command(&["record-jvm", "--out", "traces", "--include", "probe", "--", "sh", "-c", script]);
    let mut hanging = hanging.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let lines: Vec<String> =
        BufReader::new(hanging.stdout.take().unwrap()).lines().take(2).map(Result::unwrap).collect();
    assert!(Command::new("sh").args(["-c", &format!("kill -9 {}", lines[0])]).status().unwrap().success());
    assert_eq!(hanging.wait().unwrap().code(), Some(137));

    sandbox.ok(&["analyze", "traces", "--strict"]);
    let ran = "SELECT method, invocations FROM spec_methods WHERE method IN ('beforeEnd', 'inHook') ORDER BY 1";
    assert_eq!(sandbox.rows(ran), ["beforeEnd|5", "inHook|3"]);
    assert_eq!(sandbox.rows("SELECT problem, count(*) FROM ingest_issues GROUP BY 1"), ["cut_short|2"]);
}

#[test]
#[ignore = "needs a JDK and libasm-java"]
fn a_copy_of_the_binary_alone_records_the_sample_again() {
    let sandbox = compiled(&["examples/ledger"]);
    fs::copy(env!("CARGO_BIN_EXE_tracelode"), sandbox.path("installed")).unwrap();
    let mut installed = Command::new("sh");
    // Through a shell, since a file that another test's child has inherited while it was written cannot be run yet.
    installed.args(["-c", "cp installed tracelode && exec ./tracelode \"$@\"", "sh"]).current_dir(sandbox.path(""));
    installed.env("XDG_CACHE_HOME", sandbox.path("cache")).args(recording(&["--include", "ledger"], &["ledger.Demo"]));
    assert!(installed.output().unwrap().status.success());
    sandbox.ok(&["analyze", "traces"]);

    let sample = Sandbox::new();
    sample.ok(&["analyze", repo("data/ledger").to_str().unwrap()]);
    let query = "SELECT class, method, source, sink, basis, support FROM flow_specs ORDER BY 1, 2, 3, 4";
    assert_eq!(sandbox.rows(query), sample.rows(query), "record data/ledger again; see data/README.md");
    sandbox.fails(&recording(&["--include", "no.such"], &["ledger.Demo"]), 3, "nothing was recorded");
}
