use super::*;
use crate::input_log::testing::{assert_every_cut_gives_a_prefix, messages, steps};

const DOWN: &str = ":Sending Touch (ACTION_DOWN): 0:(100.0,200.0)";
const UP: &str = ":Sending Touch (ACTION_UP): 0:(124.9,175.1)";
const LOG: &str = "$ adb shell monkey -p a.b -p c.d -v -v 30
:Monkey: seed=7 count=30
:AllowPackage: a.b
:AllowPackage: c.d
// Seeded: 7
:Switch: #Intent;action=android.intent.action.MAIN;launchFlags=0x10200000;component=c.d/.Main;end
Sleeping for 900 milliseconds
:Sending Touch (ACTION_DOWN): 0:(100.0,200.0)
:Sending Touch (ACTION_UP): 0:(124.9,175.1)
    //[calendar_time:1970-01-01 00:00:05.250  system_uptime:77]
    // Sending event #100
:Sending Key (ACTION_DOWN): 21    // KEYCODE_DPAD_LEFT
:Sending Key (ACTION_UP): 21    // KEYCODE_DPAD_LEFT
:Sending Touch (ACTION_DOWN): 0:(300.0,400.0)
    //[calendar_time:1970-01-01 00:00:06.000  system_uptime:78]
:Sending Touch (ACTION_MOVE): 0:(300.0,380.5)
:Sending Touch (ACTION_UP): 0:(310.0,1.5E-4)
:Sending Touch (ACTION_DOWN): 0:(10.0,10.0)
:Sending Touch (ACTION_POINTER_DOWN 1): 0:(10.0,10.0) 1:(500.0,10.0)
:Sending Touch (ACTION_POINTER_UP 1): 0:(20.0,10.0) 1:(400.0,10.0)
:Sending Touch (ACTION_UP): 0:(20.0,10.0)
:Sending Trackball (ACTION_MOVE): 0:(-4.0,2.0)
:Sending Trackball (ACTION_MOVE): 0:(1.0,2.0)
:Sending Trackball (ACTION_DOWN): 0:(0.0,0.0)
:Sending Trackball (ACTION_UP): 0:(0.0,0.0)
:Sending Flip keyboardOpen=false
:Permission grant android.permission.CAMERA to package a.b
:Sending rotation degree=3, persist=true
Events injected: 30
:Sending rotation degree=0, persist=false
// Monkey finished
";
const OLD_LOG: &str = ":Sending Pointer ACTION_DOWN x=47.0 y=438.0
:Sending Pointer ACTION_UP x=47.0 y=438.0
:Sending Pointer ACTION_MOVE x=-2.0 y=-4.0
:Sending Pointer ACTION_DOWN x=0.0 y=0.0
:Sending Pointer ACTION_UP x=0.0 y=0.0
:SendKey (ACTION_DOWN): 11    // KEYCODE_4
:SendKey (ACTION_UP):11    // KEYCODE_4
";

fn read(text: &str) -> (Vec<InputLog>, Vec<String>) {
    let (mut parser, mut diagnostics) = (Parser::default(), Diagnostics::default());
    (1..).zip(text.lines()).for_each(|(number, line)| parser.push(number, line, &mut diagnostics));
    (parser.finish(&mut diagnostics), messages(diagnostics))
}

#[test]
fn every_kind_of_event_is_one_step() {
    let (logs, diagnostics) = read(LOG);
    let expected = [
        "intent am start -n c.d/.Main (launch)",
        "touch 100,200",
        "key DPAD_LEFT",
        "swipe up 300,400",
        "pinch in 10,10",
        "trackball",
        "trackball_press",
        "flip closed",
        "permission grant android.permission.CAMERA",
        "rotate landscape",
    ];
    assert_eq!(steps(&logs), expected);
    assert_eq!((logs.len(), logs[0].package.as_deref(), logs[0].first_line, diagnostics.len()), (1, Some("c.d"), 2, 0));
    let timed: Vec<_> = logs[0].events.iter().filter_map(|logged| Some((logged.line, logged.time?))).collect();
    assert_eq!(timed, [(12, 5_250_000)]);
}

#[test]
fn the_old_wording_tells_the_trackball_from_a_finger() {
    assert_eq!(steps(&read(OLD_LOG).0), ["touch 47,438", "trackball", "trackball_press", "key KEYCODE_4"]);
}

#[test]
fn a_growing_file_only_adds_events() {
    assert_every_cut_gives_a_prefix(LOG, read);
    assert_every_cut_gives_a_prefix(OLD_LOG, read);
    assert_eq!(read(DOWN).1, ["incomplete_gesture: ends before the touch or key press of line 1 does"]);
}

#[test]
fn prefixes_and_colours_change_no_step() {
    for prefix in ["[job 3] ", "\x1b[32m", "01-02 03:04:05.678  91  91 I Monkey  : ", "1970-01-01T00:00:09Z "] {
        let text: String = LOG.lines().map(|line| format!("{prefix}{line}\x1b[0m\r\n")).collect();
        let logs = read(&text).0;
        assert!(recognises(&text), "{prefix}");
        assert_eq!(steps(&logs), steps(&read(LOG).0));
        assert_eq!(logs[0].events[2].time, Some(if prefix.contains('Z') { 9_000_000 } else { 5_250_000 }));
    }
}

#[test]
fn only_the_devices_times_and_waits_make_a_long_press() {
    let (mut parser, mut diagnostics) = (Parser::default(), Diagnostics::default());
    parser.push_at(1, DOWN, Some(1_000_000), &mut diagnostics);
    parser.push_at(2, UP, Some(1_600_000), &mut diagnostics);
    assert_eq!(steps(&parser.finish(&mut diagnostics)), ["long_touch 100,200"]);
    assert_eq!(steps(&read(&format!("{DOWN}\nWait Event for 800 milliseconds\n{UP}")).0), ["long_touch 100,200"]);
    assert_eq!(steps(&read(&format!("2020-01-01 00:00:01 {DOWN}\n2020-01-01 00:00:02 {UP}")).0), ["touch 100,200"]);
}

#[test]
fn appended_invocations_are_apart_and_say_what_they_lack() {
    let quiet = "  bash arg: -p\nargs: [-p, e.f, 5]\nEvents injected: 5\n";
    let (logs, diagnostics) = read(&format!("{quiet}:Monkey: seed=1 count=2\n{DOWN}\n{UP}\n{LOG}"));
    let outline: Vec<_> = logs.iter().map(|log| (log.first_line, log.package.as_deref(), log.events.len())).collect();
    assert_eq!(outline, [(2, Some("e.f"), 0), (4, None, 1), (8, Some("c.d"), 10)]);
    let expected = [
        "no_events: has no events for the Monkey run of line 2; run Monkey with -v -v to log them",
        "keys_not_logged: has no key presses for the Monkey run of line 4: Monkey logs them only with -v -v",
    ];
    assert_eq!(diagnostics, expected);
}

#[test]
fn stderr_within_a_line_loses_nothing() {
    let (start, rest) = DOWN.split_at(35);
    let (logs, diagnostics) =
        read(&format!("{start}// CRASH: a.b (pid 4)\n// Short Msg: x\n{rest}\n// at a.B{UP}** Oh"));
    assert_eq!(steps(&logs), ["touch 100,200"]);
    assert_eq!(diagnostics, ["interleaved_line: line 1 has other output in the middle of an event"]);
}

#[test]
fn a_loss_is_reported_once_and_marks_the_next_step() {
    let (logs, diagnostics) = read(&format!("{}\n{UP}\n{DOWN}\n{UP}\n{DOWN}\n{DOWN}\n{UP}\n{DOWN}{UP}", &DOWN[..40]));
    assert_eq!(steps(&logs), ["!touch 100,200", "!touch 100,200", "touch 100,200"]);
    let expected = [
        "damaged_line: line 1 has a Monkey event that is cut short or garbled",
        "incomplete_gesture: line 5 starts a touch that has no end",
    ];
    assert_eq!(diagnostics, expected);
}

#[test]
fn only_a_log_is_recognised() {
    for head in [LOG, OLD_LOG, &LOG[..70], "Events injected: 5\r\n## Network stats: elapsed time=9ms"] {
        assert!(recognises(head), "{head}");
    }
    let logcat = format!("{}I/Monkey  (  9): {DOWN}", "D/Other   (  8): hello\n".repeat(3));
    for head in ["", &logcat, &format!("```\n{LOG}"), &format!("check(\"{DOWN}\")"), &format!("import re\n{LOG}")] {
        assert!(!recognises(head), "{head}");
    }
}
