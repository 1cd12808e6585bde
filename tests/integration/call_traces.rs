//! Reading instruction traces: both forms, damage, and when a recording is the same recording.

use std::fs;
use std::io::Write;

use crate::support::{Ran, Sandbox, copy_folder, repo};
use crate::tlog::{CHUNK_HEAD, Log, Record, template};

const SITES: &str = "\
method demo.Row.get(I)LT; public
0 - log enter
1 - log param this @
2 - then param i
3 12 log load cells this demo.Row.cells @
4 12 then copy j i
5 12 then op j j j
200 13 log load x cells [j] # @
201 13 log return x
";

/// One invocation, with the largest index and object that the format allows.
const GET: [Record; 5] = [&[0], &[1, 1], &[3, 300], &[200, i32::MAX as u64, i64::MAX as u64], &[201]];
/// The events that each of those records stands for: itself, and the `then` sites below it.
const EVENTS_OF_RECORD: [usize; 5] = [1, 2, 3, 1, 1];

const GET_AS_TEXT: &str = "\
tracelode-trace 1
// The same invocation.

enter demo.Row.get(I)LT; this@1 i
  load cells this demo.Row.cells @300
  copy j i
  op j j j
  load x cells [j] #2147483647 @9223372036854775807
  return x
";

/// A log with a chunk for each invocation.
fn gets(thread: &str, invocations: usize) -> Log {
    (0..invocations).fold(Log::new(thread), |log, _| log.chunk(&GET))
}

fn record(sandbox: &Sandbox, folder: &str, log: &[u8]) {
    sandbox.write(&format!("{folder}/run.template"), template(SITES));
    sandbox.write(&format!("{folder}/main.tlog"), log);
}

fn compressed(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    zstd::encode_all(bytes.as_ref(), 0).unwrap()
}

/// Ingests a path, and checks the lake that this leaves.
#[track_caller]
fn ingest(sandbox: &Sandbox, path: &str) -> Ran {
    let ran = sandbox.ok(&["ingest", path]);
    sandbox.ok(&["lake", "verify"]);
    ran
}

fn manifest(sandbox: &Sandbox) -> Vec<u8> {
    fs::read(sandbox.path("lake/_lake/manifest.json")).unwrap()
}

/// The severity and message of the one issue about a file.
#[track_caller]
fn issue(sandbox: &Sandbox, file: &str) -> String {
    sandbox.value(&format!("SELECT severity, message FROM ingest_issues WHERE source LIKE '%/{file}'"))
}

#[test]
fn text_and_binary_give_the_same_events_plain_or_compressed() {
    let log = gets("main", 1).ended();
    let forms = [
        vec![("a.trace", GET_AS_TEXT.into())],
        vec![("a.trace.zst", compressed(GET_AS_TEXT))],
        vec![("a.template", template(SITES).into_bytes()), ("a.tlog", log.clone())],
        vec![("a.template.zst", compressed(template(SITES))), ("a.tlog.zst", compressed(&log))],
    ];
    for form in forms {
        let sandbox = Sandbox::new();
        form.iter().for_each(|(name, bytes)| sandbox.write(&format!("in/{name}"), bytes));
        assert_eq!(ingest(&sandbox, "in").out, "Read 1 instruction trace (1 new), and stored 8 events.\n");
        assert_eq!(
            sandbox.rows(
                "SELECT name, seq, instruction, object, element FROM exec_events JOIN sites USING (site)
                 JOIN call_threads USING (thread_id) WHERE complete ORDER BY seq"
            ),
            [
                "main|0|enter||",
                "main|1|param this|1|",
                "main|2|param i||",
                "main|3|load cells this demo.Row.cells|300|",
                "main|4|copy j i||",
                "main|5|op j j j||",
                "main|6|load x cells [j]|9223372036854775807|2147483647",
                "main|7|return x||",
            ],
            "{}",
            form[0].0
        );
    }
}

#[test]
fn sites_that_no_log_names_run_as_often_as_the_one_above() {
    let sandbox = Sandbox::new();
    record(&sandbox, "in", &gets("main", 2).chunk(&[&[0], &[1, 1], &[201]]).ended());
    ingest(&sandbox, "in");
    assert_eq!(
        sandbox.rows("SELECT site, line, executions FROM sites ORDER BY site"),
        ["0||3", "1||3", "2||3", "3|12|2", "4|12|2", "5|12|2", "200|13|2", "201|13|3"]
    );
    assert_eq!(
        sandbox.value("SELECT class, method, parameters, sites, invocations FROM methods"),
        "demo.Row|get|2|8|3"
    );
}

#[test]
fn a_field_is_found_in_the_class_that_declares_it() {
    let sandbox = Sandbox::new();
    let lines = "\
class demo.Base public fields inherited hidden
class demo.Sub public extends demo.Base implements demo.Cell demo.Row fields hidden
method demo.Sub.echo(II)I public
0 - log enter
1 - log param this @
2 - then param a
3 - then param b
4 - then store this demo.Base.inherited a
5 - then store this demo.Base.hidden b
6 - then load a this demo.Sub.inherited
7 - then load b this demo.Sub.hidden
8 - then op a a b
9 - log return a
";
    sandbox.write("in/a.template", template(lines));
    sandbox.write("in/a.tlog", Log::new("main").chunk(&[&[0], &[1, 1], &[9]]).ended());
    ingest(&sandbox, "in");
    assert_eq!(
        sandbox.rows("SELECT class, superclass, interfaces FROM classes ORDER BY 1"),
        ["demo.Base||", "demo.Sub|demo.Base|demo.Cell demo.Row"]
    );
    sandbox.ok(&["run", "modelgen"]);
    assert_eq!(sandbox.rows("SELECT source FROM flow_specs WHERE sink = 'return' ORDER BY 1"), ["arg#1", "this"]);
}

#[test]
fn a_second_ingest_changes_nothing_from_any_path() {
    let sandbox = Sandbox::new();
    record(&sandbox, "in/binary", &gets("main", 2).ended());
    sandbox.write("in/a.trace", GET_AS_TEXT);
    ingest(&sandbox, "in");
    let first = manifest(&sandbox);
    copy_folder(&sandbox.path("in"), &sandbox.path("copy"));
    sandbox.write("packed/b.trace.zst", compressed(GET_AS_TEXT));
    for path in ["in", "./in/../in/binary", "in/a.trace", "copy", "packed", "."] {
        let ran = ingest(&sandbox, path);
        assert!(ran.out.contains("already in the lake") && manifest(&sandbox) == first, "{path}: {}", ran.out);
    }
}

#[test]
fn a_grown_recording_replaces_its_older_self_and_not_the_reverse() {
    let sandbox = Sandbox::new();
    let stored = || {
        sandbox.value(
            "SELECT (SELECT count(*) FROM call_recordings) AS recordings, (SELECT count(*) FROM exec_events) AS events,
                    (SELECT sum(invocations) FROM methods) AS invocations,
                    (SELECT count(*) FROM ingest_issues) AS issues",
        )
    };
    record(&sandbox, "in", &gets("main", 1).bytes);
    copy_folder(&sandbox.path("in"), &sandbox.path("early"));
    ingest(&sandbox, "in");
    assert_eq!(stored(), "1|8|1|1");

    record(&sandbox, "in", &gets("main", 2).ended());
    sandbox.write("in/worker.tlog", gets("worker", 1).ended());
    ingest(&sandbox, "in");
    assert_eq!(stored(), "1|24|3|0");
    ingest(&sandbox, "early");
    assert_eq!(stored(), "1|24|3|0");
}

#[test]
fn an_edited_text_trace_replaces_what_it_said_before() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.trace", GET_AS_TEXT);
    ingest(&sandbox, "in");
    sandbox.write("in/a.trace", "tracelode-trace 1\nenter demo.Row.clear()V this@1\nreturn\n");
    ingest(&sandbox, "in");
    assert_eq!(sandbox.value("SELECT method, (SELECT count(*) FROM exec_events) FROM methods"), "clear|3");
}

#[test]
fn a_log_cut_at_any_byte_keeps_exactly_its_whole_records() {
    let sandbox = Sandbox::new();
    sandbox.write("in/run.template", template(SITES));
    let length = gets("000", 2).ended().len();
    let mut expected = Vec::new();
    for cut in 0..=length {
        let log = gets(&format!("{cut:03}"), 2);
        sandbox.write(&format!("in/{cut:03}.tlog"), &log.ended()[..cut]);
        let whole = log.record_ends.iter().filter(|&&end| end <= cut).count();
        let events: usize = EVENTS_OF_RECORD.iter().cycle().take(whole).sum();
        expected.extend((events > 0).then(|| format!("{cut:03}|{events}|{}", cut == length)));
    }
    sandbox.ok(&["ingest", "in", "--strict"]);
    sandbox.ok(&["lake", "verify"]);
    assert_eq!(
        sandbox.rows(
            "SELECT name, count(*), complete FROM exec_events JOIN call_threads USING (thread_id)
             GROUP BY 1, 3 ORDER BY 1"
        ),
        expected
    );
    assert_eq!(sandbox.value("SELECT severity, count(*) FROM ingest_issues GROUP BY 1"), format!("repaired|{length}"));
}

#[test]
fn a_cut_zstd_stream_keeps_the_records_of_its_whole_blocks() {
    let sandbox = Sandbox::new();
    let log = gets("main", 3);
    let mut encoder = zstd::Encoder::new(Vec::new(), 0).unwrap();
    encoder.write_all(&log.bytes[..log.chunk_starts[2]]).unwrap();
    encoder.flush().unwrap();
    let flushed = encoder.get_ref().len();
    encoder.write_all(&log.ended()[log.chunk_starts[2]..]).unwrap();
    sandbox.write("in/run.template", template(SITES));
    sandbox.write("in/main.tlog.zst", &encoder.finish().unwrap()[..flushed + 4]);
    ingest(&sandbox, "in");
    assert_eq!(sandbox.value("SELECT events, complete FROM call_threads"), "16|false");
    assert!(issue(&sandbox, "main.tlog.zst").starts_with("repaired|"));
}

#[test]
fn a_damaged_log_is_skipped_with_its_offset_and_the_others_are_kept() {
    let sandbox = Sandbox::new();
    record(&sandbox, "in", &gets("sound", 2).ended());
    let second_chunk = gets("other", 2).chunk_starts[1];
    let second_payload = second_chunk + CHUNK_HEAD;
    let flipped = |at: usize| {
        let mut bytes = gets("other", 2).ended();
        bytes[at] ^= 1;
        bytes
    };
    let then = |records: &[Record]| gets("other", 1).chunk(records).ended();
    let cases = [
        ("magic.tlog", flipped(0), 0, "TLOG"),
        ("token.tlog", Log::with_token("other", "0123456789abcdef").chunk(&GET).ended(), 5, "template"),
        ("crc.tlog", flipped(second_payload + 2), second_chunk, "CRC"),
        ("packed.tlog.zst", compressed(flipped(second_payload + 3)), second_chunk, "CRC"),
        ("length.tlog", flipped(second_chunk + 1), second_chunk, "length"),
        ("site.tlog", then(&[&[0], &[1, 1], &[999]]), second_payload + 3, "site 999"),
        ("gap.tlog", then(&[&[0], &[1, 1], &[100]]), second_payload + 3, "site 100"),
        ("unlogged.tlog", then(&[&[0], &[1, 1], &[4]]), second_payload + 3, "site 4"),
        ("outside.tlog", then(&[&[201]]), second_payload, "return"),
        ("parameters.tlog", then(&[&[0], &[201]]), second_payload + 1, "param"),
    ];
    cases.iter().for_each(|(file, bytes, ..)| sandbox.write(&format!("in/{file}"), bytes));

    let ran = ingest(&sandbox, "in");
    assert!(ran.err.contains("skipped: 10 × damaged log"), "{}", ran.err);
    assert_eq!(sandbox.value("SELECT name, (SELECT count(*) FROM exec_events) FROM call_threads"), "sound|16");
    assert_eq!(sandbox.value("SELECT invocations FROM methods"), "2");
    for (file, _, offset, cause) in &cases {
        let issue = issue(&sandbox, file);
        let words: Vec<_> = issue.split(|c: char| !c.is_alphanumeric()).collect();
        let has_offset = words.windows(2).any(|pair| pair == ["offset", &offset.to_string()]);
        assert!(words[0] == "skipped" && has_offset && issue.contains(cause), "{file}, at {offset}: {issue}");
    }
}

#[test]
fn strict_holds_a_damaged_log_against_every_ingest() {
    let sandbox = Sandbox::new();
    record(&sandbox, "in", &gets("sound", 1).ended());
    sandbox.write("in/other.tlog", Log::new("other").chunk(&[&[999]]).ended());
    for _ in 0..2 {
        sandbox.fails(&["ingest", "in", "--strict"], 3, "skipped 1 input");
        assert_eq!(sandbox.value("SELECT events, (SELECT count(*) FROM ingest_issues) FROM call_recordings"), "8|1");
    }
    sandbox.ok(&["lake", "verify"]);
}

#[test]
fn a_line_that_cannot_be_read_is_named_and_its_recording_skipped() {
    let sandbox = Sandbox::new();
    let bad_lines = [
        "jump x",
        "copy x",
        "new x @9223372036854775808",
        "load x this [i] #2147483648",
        "call no-descriptor this",
        "result x",
        "literal @x",
    ];
    for (nth, line) in bad_lines.iter().enumerate() {
        let trace = format!("tracelode-trace 1\n\nenter demo.A.f()V this@1\n{line}\nreturn\n");
        sandbox.write(&format!("in/{nth}.trace"), trace);
    }
    sandbox.write("in/binary/a.template", template("method demo.A.f()V public\n0 - log enter\n1 - then new x @\n"));
    sandbox.write("in/binary/a.tlog", Log::new("main").chunk(&[&[0]]).ended());
    sandbox.write("in/sound.trace", GET_AS_TEXT);
    ingest(&sandbox, "in");
    for file in (0..bad_lines.len()).map(|nth| format!("{nth}.trace")).chain(["a.template".into()]) {
        let issue = issue(&sandbox, &file);
        assert!(issue.starts_with("skipped|") && issue.contains("line 4"), "{file}: {issue}");
    }
    assert_eq!(sandbox.value("SELECT method, (SELECT count(*) FROM exec_events) FROM methods"), "get|8");
}

#[test]
fn a_cut_last_line_is_dropped() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.trace", format!("{GET_AS_TEXT}enter demo.Ro"));
    record(&sandbox, "in/binary", &gets("main", 1).ended());
    sandbox.write("in/binary/run.template", template(SITES) + "202 14 lo");
    ingest(&sandbox, "in");
    assert_eq!(sandbox.rows("SELECT events FROM call_recordings"), ["8", "8"]);
    assert_eq!(sandbox.rows("SELECT severity FROM ingest_issues"), ["repaired", "repaired"]);
}

#[test]
fn gui_runs_and_traces_share_a_lake_and_one_analysis() {
    let sandbox = Sandbox::new();
    copy_folder(&repo("data/notes"), &sandbox.path("in/notes"));
    sandbox.write("in/a.trace", GET_AS_TEXT);
    sandbox.ok(&["analyze", "in"]);
    sandbox.ok(&["lake", "verify"]);
    assert_eq!(sandbox.value("SELECT method, source, sink FROM flow_specs"), "get|this|return");
    assert_ne!(sandbox.value("SELECT count(*) FROM findings"), "0");
    assert!(fs::read_to_string(sandbox.path("lake/report/index.html")).unwrap().contains("specs.html"));
}

#[test]
fn lines_that_are_valid_but_hardly_meant_are_pointed_out() {
    let sandbox = Sandbox::new();
    let lines = ["enter a.B.c(I)V self x // meant: this@1", "store self f x", "call a.M.max(II)I x x", "return odl"];
    sandbox.write("a.trace", format!("tracelode-trace 1\n{}\n", lines.join("\n")));
    sandbox.write("a.models", "a.M.max(int,int) args -> return\n");
    sandbox.ok(&["ingest", "a.trace", "a.models", "--strict"]);
    assert_eq!(
        sandbox.rows("SELECT left(message, 38) FROM ingest_issues WHERE problem = 'doubtful_line' ORDER BY 1"),
        [
            "line 1: no JVM method has this descrip",
            "line 2: the descriptor of a.B.c(I)V ha",
            "line 3: `self` got no `@` in a.B.c(I)V",
            "line 4: the descriptor of a.M.max(II)I",
            "line 5: a.B.c(I)V has no result",
            "line 5: nothing has set `odl` in a.B.c",
        ]
    );
}
