use super::*;

const STACK: &str =
    "java.lang.RuntimeException: Unable to start activity ComponentInfo{org.example/org.example.Main}: x
\tat android.app.ActivityThread.launch(ActivityThread.java:1)
Caused by: java.lang.IllegalStateException: no row 7
in table
\tat java.util.ArrayList.get(ArrayList.java:2)
\tat org.example.Rows$3.pick(Rows.java:3)
\t... 4 more
\tSuppressed: java.io.IOException: closing
\t\tat org.example.Db.close(Db.java:5)
\tCaused by: java.io.EOFException
\t\t... 6 more";
const TOMBSTONE: &str = "*** *** *** *** *** *** *** ***
pid: 12, tid: 13, name: Thread-2  >>> org.example.player:media <<<
signal 6 (SIGABRT), code -6 (SI_TKILL), fault addr --------
Abort message: 'bad frame 9'
backtrace:
      #00 pc 0001  /apex/com.android.runtime/lib64/bionic/libc.so (abort+164) (BuildId: 0a)
      #01 pc 0002  /data/app/~~a==/org.example-b==/base.apk!libplay.so (offset 0x10) (Codec::feed(int)+20) (BuildId: 0b)";
const HANG: &str = "ANR in org.example (org.example/.Main)
PID: 12
Reason: Input dispatching timed out (1a2b org.example/org.example.Main is not responding. Waited 5003ms for KeyEvent)
Load: 1.0 / 2.0 / 3.0
  40% 12/org.example: 30% user + 10% kernel";

fn find(text: &str) -> Vec<Crash> {
    Finder::of_lines(text.lines()).finish()
}

fn one(text: &str) -> Crash {
    let [crash] = find(text).try_into().unwrap();
    crash
}

fn prefixed(prefix: &str, text: &str) -> String {
    text.lines().map(|line| format!("{prefix}{line}\n")).collect()
}

fn logged(pid: i32, tag: &str, text: &str) -> String {
    prefixed(&format!("03-04 05:06:07.089 {pid:5} {pid:5} E {tag:8}: "), text)
}

fn fatal(pid: i32, stack: &str) -> String {
    logged(pid, "AndroidRuntime", &format!("FATAL EXCEPTION: main\nProcess: org.example:sync, PID: {pid}\n{stack}"))
}

fn monkey(cause: &str, stack: &str) -> String {
    prefixed(
        "// ",
        &format!("CRASH: org.example (pid 12)\nShort Msg: x\nLong Msg: {cause}\nBuild Time: 1\n{stack}\n\n"),
    )
}

fn id(class: &str, frames: &[&str]) -> Id {
    one(&frames.iter().fold(class.to_owned(), |text, frame| format!("{text}\n\tat {frame}(A.java:1)"))).stack_id
}

#[test]
fn interleaved_crashes_keep_their_own_lines_and_root_causes() {
    let (a, b) = (fatal(12, STACK), fatal(34, &STACK.replace("pick", "drop")));
    let crashes =
        find(&a.lines().zip(b.lines()).flat_map(|(a, b)| [a, "\n", b, "\nI/Other(5): x\n"]).collect::<String>());
    let [first, second] = crashes.try_into().unwrap();
    assert_eq!((first.line, first.pid, second.line, second.pid), (1, Some(12), 2, Some(34)));
    assert_eq!((first.package(), first.thread.as_deref()), (Some("org.example"), Some("main")));
    assert_eq!(first.exception, "java.lang.IllegalStateException");
    assert_eq!(first.message.as_deref(), Some("no row 7\nin table"));
    assert_eq!(first.frame.as_deref(), Some("org.example.Rows$3.pick(Rows.java:3)"));
    assert!(first.stack.starts_with("FATAL") && first.stack.ends_with(STACK));
    assert_ne!(first.stack_id, second.stack_id);
}

#[test]
fn every_form_of_a_report_has_one_id_and_together_they_are_one_crash() {
    let acra = logged(12, "ACRA", &format!("ACRA caught a RuntimeException for org.example\n{STACK}"));
    let studio = format!("E/AndroidRuntime: FATAL EXCEPTION: main\n{}", prefixed("    ", STACK));
    let interrupted = monkey("x", STACK).replace("// Caused", ":Sending Key (ACTION_UP): 4\n// Caused");
    let wrapped = STACK.replace("Rows.java", "Ro\nws.java");
    let expected = Kind::Java.stack_id("java.lang.IllegalStateException", &["org.example.Rows$.pick"]);
    for text in [STACK, &fatal(12, STACK), &acra, &studio, &interrupted, &wrapped, &prefixed("[tool] ", &interrupted)] {
        let crash = one(text);
        assert_eq!((crash.stack_id, crash.package()), (expected, Some("org.example")), "{text}");
    }
    assert_eq!(one(&(fatal(12, STACK) + &acra + &logged(99, "Monkey", &monkey("x", STACK)))).line, 1);
    let cut_short = fatal(12, STACK.split("Caused").next().unwrap());
    assert_eq!(one(&(cut_short + &logged(99, "Monkey", &monkey("x", STACK)))).stack_id, expected);
    assert_eq!(find(&(fatal(12, STACK) + &fatal(13, STACK))).len(), 2);
}

#[test]
fn a_logged_stack_is_a_crash_only_when_it_is_the_whole_file() {
    let stack = logged(12, "System.err", STACK);
    assert_eq!(one(&stack).pid, Some(12));
    assert_eq!(find(&format!("I/Other(5): starting\n{stack}")), []);
    assert_eq!(find(&format!(":Monkey: seed=1 count=2\n{STACK}")), []);
    assert_eq!(one(&(stack + &fatal(12, STACK))).line, 12);
}

#[test]
fn an_id_ignores_what_compilers_number() {
    let of = |frames: &[&str]| id("a.Failure: 1", frames);
    assert_eq!(
        of(&["a.B.lambda$show$2$B", "a.-$$Lambda$B$x1.run", "a.B.access$100", "a.B$1.go$app_debug"]),
        of(&[
            "a.B.lambda$show$0$a-B",
            "a.B$$ExternalSyntheticLambda4.run",
            "a.B$7.go$app_release",
            "android.os.H.run",
            "a.C.go"
        ])
    );
    assert_ne!(of(&["a.B.lambda$show$2"]), of(&["a.B.lambda$hide$2"]));
    assert_ne!(of(&["a.B.show"]), id("a.Other", &["a.B.show"]));
}

#[test]
fn an_id_ignores_where_a_recursion_ran_out() {
    let of = |top: &[&str], cycle: [&str; 2]| id("java.lang.StackOverflowError", &[top, &cycle.repeat(9)].concat());
    assert_eq!(of(&["a.Leaf.get"], ["a.B.ping", "a.B.pong"]), of(&[], ["a.B.pong", "a.B.ping"]));
    assert_ne!(of(&[], ["a.B.ping", "a.B.pong"]), of(&[], ["a.B.ping", "a.B.pang"]));
}

#[test]
fn a_long_report_is_cut_but_its_root_cause_is_found() {
    let crash = one(&fatal(12, &format!("a.Outer\n{}Caused by: a.Root", "\tat a.B.c(B.java:1)\n".repeat(9000))));
    assert_eq!(crash.exception, "a.Root");
    assert!(crash.stack.len() < 66_000 && crash.stack.ends_with(" more lines]"));
}

#[test]
fn a_signal_and_its_tombstone_are_one_crash() {
    let signal = logged(12, "libc", "Fatal signal 6 (SIGABRT), code -6 in tid 13 (Thread-2), pid 12 (le.player:media)");
    let in_monkey = monkey("Native crash: Aborted", TOMBSTONE);
    let crash = one(&format!("{signal}{}{}", logged(77, "DEBUG", TOMBSTONE), logged(99, "Monkey", &in_monkey)));
    assert_eq!((crash.kind.into_str(), crash.line, crash.pid, &*crash.exception), ("native", 1, Some(12), "SIGABRT"));
    assert_eq!((crash.package(), crash.message.as_deref()), (Some("org.example.player"), Some("bad frame 9")));
    assert_eq!(crash.frame.as_deref(), Some("libplay.so (Codec::feed(int))"));
    assert!(crash.stack.starts_with("Fatal signal") && crash.stack.ends_with(TOMBSTONE));
    let reinstalled = TOMBSTONE.replace("base.apk!", "lib/arm/").replace("+20", "+8").replace("pc 0", "pc 7");
    assert_eq!([one(&reinstalled).stack_id, one(&in_monkey).stack_id], [crash.stack_id; 2]);
    assert_ne!(one(&TOMBSTONE.replace("feed", "drain")).stack_id, crash.stack_id);
    let stripped = TOMBSTONE.replace(" (Codec::feed(int)+20)", "");
    assert_eq!(one(&stripped.replace("Thread-2", "Thread-5")).stack_id, one(&stripped).stack_id);
    assert_ne!(one(&stripped.replace("Thread-2", "Render")).stack_id, one(&stripped).stack_id);
    assert_eq!((one(&signal).process, one(&signal).thread.as_deref()), (None, Some("Thread-2")));
    assert_eq!(one(&monkey("Native crash: Aborted", "")).kind, Kind::Native);
}

#[test]
fn an_anr_is_known_by_its_component_and_the_gist_of_its_reason() {
    let in_monkey = format!("// NOT RESPONDING: org.example (pid 0)\n{HANG}");
    let in_log = logged(1, "ActivityManager", &format!("{HANG}\nKilling 12"));
    let crash = one(&(in_log.clone() + &logged(99, "Monkey", &in_monkey)));
    assert_eq!((crash.pid, crash.frame.as_deref(), &*crash.stack), (Some(12), Some("org.example/.Main"), HANG));
    assert_eq!(one(&in_monkey.replace("Waited 5003ms", "No focus")).stack_id, crash.stack_id);
    assert_ne!(one(&HANG.replace("/.Main", "/.Other")).stack_id, crash.stack_id);
    assert_eq!(find(&in_log.repeat(2)).len(), 2);
    let receiver = one("ANR in org.example\nReason: Broadcast of Intent { act=a.B flg=0x10 cmp=org.example/.Tick }");
    assert_eq!(receiver.frame.as_deref(), Some("org.example/.Tick"));
}

#[test]
fn only_pastes_are_recognised() {
    for text in [STACK, TOMBSTONE, HANG, &format!("It died:\r\n{STACK}"), &format!("Fatal Exception: {STACK}")] {
        assert!(recognises(text), "{text}");
    }
    let starts =
        ["Steps\n```", "class A {", "> Task :app:test FAILED", ":Monkey: seed=1", "2021-03-04 05:06:07 ERROR [main] x"];
    for start in starts {
        assert!(!recognises(&format!("{start}\n{STACK}")), "{start}");
    }
    assert!(!recognises(&monkey("x", STACK)) && !recognises("notes.txt: look\nat home") && !recognises(""));
}

#[test]
fn stored_ids_do_not_change() {
    assert_eq!(
        [STACK, TOMBSTONE, HANG].map(|text| one(text).stack_id.to_string()),
        ["a3d989e9d6f2e83b", "97ef37664f575d23", "602885444de95edc"]
    );
}
