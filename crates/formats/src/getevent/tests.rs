use super::*;
use crate::input_log::testing::{assert_every_cut_gives_a_prefix, messages, steps};

/// Spells out words such as `x=5`. A `.` ends a frame, `@` sets the milliseconds, and `/` the device.
fn log(short: &str) -> String {
    let (mut text, mut time, mut device) = (String::new(), 0, "1");
    for word in short.split_whitespace() {
        let (name, value) = word.split_once('=').unwrap_or((word, "0"));
        let label = match name {
            "@" | "/" => {
                (time, device) = if name == "@" { (value.parse().unwrap(), device) } else { (time, value) };
                continue;
            }
            "." => "EV_SYN SYN_REPORT",
            "," => "EV_SYN SYN_MT_REPORT",
            "dropped" => "EV_SYN SYN_DROPPED",
            "id" => "EV_ABS ABS_MT_TRACKING_ID",
            "slot" => "EV_ABS ABS_MT_SLOT",
            "x" => "EV_ABS ABS_MT_POSITION_X",
            "y" => "EV_ABS ABS_MT_POSITION_Y",
            "size" => "EV_ABS ABS_MT_TOUCH_MAJOR",
            "X" => "EV_ABS ABS_X",
            "Y" => "EV_ABS ABS_Y",
            "touch" => "EV_KEY BTN_TOUCH",
            "finger" => "EV_KEY BTN_TOOL_FINGER",
            "back" => "EV_KEY KEY_BACK",
            _ => "EV_ABS",
        };
        let value: i32 = value.parse().unwrap();
        text += &format!("[{:8}.{:03}000] /dev/input/event{device}: {label} {value:08x}\n", time / 1000, time % 1000);
    }
    text
}

fn read(text: &str) -> (Vec<InputLog>, Vec<String>) {
    let (mut parser, mut diagnostics) = (Parser::default(), Diagnostics::default());
    (1..).zip(text.lines()).for_each(|(number, line)| parser.push(number, line, &mut diagnostics));
    (parser.finish(&mut diagnostics), messages(diagnostics))
}

#[track_caller]
fn check(text: &str, expected: &[&str], problems: &[&str]) {
    let (logs, diagnostics) = read(text);
    assert_eq!(steps(&logs), expected);
    assert_eq!(diagnostics.iter().filter_map(|diagnostic| diagnostic.split(':').next()).collect::<Vec<_>>(), problems);
    assert_every_cut_gives_a_prefix(text, read);
    assert!(recognises(text));
}

#[test]
fn slots_remember_their_coordinates_across_touches() {
    let text =
        log("@=1500 id=1 finger=1 x=100 y=900 . id=-1 . id=2 . @=2100 id=-1 . id=3 x=300 . y=200 . id=4 . id=-1 .");
    check(&text, &["touch 100,900", "long_touch 100,900", "swipe up 300,900", "touch 300,200"], &[]);
    let log = &read(&text).0[0];
    assert_eq!((log.events[1].line, log.events[1].time, log.has_wall_clock), (8, Some(1_500_000), false));
}

#[test]
fn two_fingers_are_one_step() {
    let text = log("id=1 x=100 y=100 . slot=1 id=2 x=200 y=100 . x=600 . slot=0 id=-1 . slot=1 id=-1 . id=3 . id=-1 .");
    check(&text, &["pinch out 100,100", "touch 600,100"], &[]);
}

#[test]
fn listed_contacts_end_in_any_of_three_ways() {
    let text = log("x=5 y=6 , . , . size=9 x=7 y=8 , . size=0 x=7 y=8 , . touch=1 x=1 y=1 , x=500 y=1 , .
        x=1 y=1 , x=90 y=1 , . touch=0 .");
    check(&text, &["touch 5,6", "touch 7,8", "pinch in 1,1"], &[]);
}

#[test]
fn devices_do_not_mix_and_a_sensor_is_no_finger() {
    let text = log("X=10 Y=20 touch=1 /=2 X=900 Y=900 . /=1 . X=400 . touch=0 . /=3 back=1 . back=2 . back=0 .");
    check(&text, &["swipe right 10,20", "key BACK"], &[]);
}

#[test]
fn a_loss_leaves_no_stale_coordinate() {
    for (loss, problem) in [("dropped x=7 .", "dropped_events"), ("garbled", "damaged_line")] {
        let text = log(&format!("id=1 x=5 y=6 . {loss} y=9 . id=-1 . id=2 y=8 . id=-1 . id=3 x=4 . id=-1 ."));
        check(&text, &["!touch", "touch 4,8"], &[problem, "unknown_position"]);
    }
}

#[test]
fn half_a_touch_at_either_end_is_left_out() {
    check(&log("x=1 . id=-1 . id=2 x=5 y=6 . id=-1 . id=3 ."), &["!touch 5,6"], &["incomplete_gesture"; 2]);
    check(&log("back=1 back=0 id=2 x=5 y=6 . cut"), &["key BACK"], &["damaged_line", "incomplete_gesture"]);
}

#[test]
fn the_slop_and_the_points_follow_the_panel() {
    let events = log("id=1 x=16384 y=24576 . x=16600 . id=-1 . id=2 x=16384 . y=20000 . id=-1 .");
    let ranges = "add device 1: /dev/input/event1\n    ABS (0003): 0035  : value 0, min 0, max 32767, fuzz 0
                ABS_MT_POSITION_Y     : value 0, min 0, max 32767, fuzz 0\n";
    let size = "Physical size: 1440x2560\nOverride size: 1080x1920\n";
    let unscaled = ["touch 16384,24576", "swipe up 16384,24576"];
    check(&events, &unscaled, &["panel_units"]);
    check(&format!("{ranges}{events}{size}"), &unscaled, &["panel_units"]);
    let unnamed = events.replace("/dev/input/event1: ", "");
    check(&format!("{size}{ranges}{unnamed}"), &["touch 540,1440", "swipe up 540,1440"], &[]);
}

#[test]
fn a_script_holds_a_finger_down_by_sleeping() {
    let send = |events: &[&str]| events.iter().map(|event| format!("sendevent /dev/input/event1 {event}; ")).collect();
    let [down, up]: [String; 2] =
        [send(&["3 57 0", "3 53 10", "3 54 20", "0 0 0"]), send(&["3 57 4294967295", "0 0 0"])];
    check(&format!("#!/bin/sh\n{down}\nsleep 0.8\n{up}\n{down}\n{up}"), &["long_touch 10,20", "touch 10,20"], &[]);
}

#[test]
fn times_since_1970_are_a_wall_clock() {
    assert!(read("1300000000-5: 0001 009e 00000001\n1300000000-9: 0001 009e 00000000").0[0].has_wall_clock);
}

#[test]
fn a_quoted_log_is_not_recognised() {
    let event = "/dev/input/event1: 0003 0035 00000001";
    let prose = format!("Run it.\nThen touch the screen.\n{event}");
    for head in
        ["", &prose, &format!("# {event}"), &format!("\"{event}\","), &format!("```\n{event}"), "0001 0002 0003"]
    {
        assert!(!recognises(head), "{head}");
    }
}
