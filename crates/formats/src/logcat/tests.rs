use super::*;

/// Each record as `level|tag|pid|tid|message`.
fn read(text: &str) -> Vec<String> {
    let mut parser = Parser::default();
    let show = |record: Record<'_>| {
        let [pid, tid] = [record.pid, record.tid].map(|id| id.map(|id| id.to_string()).unwrap_or_default());
        format!("{}|{}|{pid}|{tid}|{}", record.level.unwrap_or(""), record.tag.unwrap_or(""), record.message)
    };
    text.split('\n').filter_map(|line| parser.push(line).map(show)).collect()
}

#[test]
fn each_layout_gives_its_fields() {
    let cases = [
        ("03-04 05:06:07.089    12    34 W Tag     : a: b\r", "W|Tag|12|34|a: b"),
        ("03-04 05:06:07.089    12    34 W Tag     :", "W|Tag|12|34|"),
        ("03-04 05:06:07.089    12    34 W Tag:    : \tat x", "W|Tag:|12|34|\tat x"),
        ("03-04 05:06:07.089    12    34 W         : a", "W||12|34|a"),
        ("03-04 05:06:07.089 10001    12    34 I My (big) a:b: c", "I|My (big) a:b|12|34|c"),
        ("2021-03-04 05:06:07.089123 -0800  root    12    34 F libc    : a", "F|libc|12|34|a"),
        ("\x1b[38;5;196m03-04 05:06:07.089    12    34 E Tag     : a\x1b[0m", "E|Tag|12|34|a"),
        ("03-04 05:06:07.089 D/Tag(2)  (   12): a(3): b", "D|Tag(2)|12||a(3): b"),
        ("03-04 05:06:07.089: ERROR/Tag(12): a", "E|Tag|12||a"),
        ("V/Tag: x  ( root:   12): a", "V|Tag: x|12||a"),
        ("I/Tag     : call(12345): a", "I|Tag|||call(12345): a"),
        ("I(   12) a (b)  (Tag)", "I|Tag|12||a (b)"),
        ("I( 1000:   12) a  (Tag)", "I|Tag|12||a"),
        ("I(   12:   34) a", "I||12|34|a"),
        ("I(   12:0x22) a", "I||12|34|a"),
        ("2021-03-04 05:06:07.089 12-34/org.example:sync A/libc: a", "F|libc|12|34|a"),
        ("03-04 05:06:07.089      12-34/? E/Tag﹕ a: b", "E|Tag|12|34|a: b"),
        ("org.example E/Tag: a", "E|Tag|||a"),
        ("2021-03-04 05:06:07.089    12-34    Plan B tag     org.example     E  \tat x", "E|Plan B tag|12|34|\tat x"),
        ("4E Tag     : a", "E|Tag|||a"),
    ];
    for (line, expected) in cases {
        assert_eq!(read(line), [expected], "{line}");
    }
}

#[test]
fn other_lines_are_kept_whole() {
    for line in ["  at a.B.c(B.java:1)", "I think that: no", "I/O error: full", "13-04 05:06:07.089 1 2 W T: a", "é: ü"]
    {
        assert_eq!(read(line), [format!("||||{line}")]);
    }
}

#[test]
fn a_long_header_holds_until_another_prefix() {
    let text =
        "--------- beginning of main\n[ 03-04 05:06:07.089  root:   12:   34 E/a/b      ]\nI/x: one\n\ntwo\n\nW/y: 3";
    assert_eq!(read(text), ["E|a/b|12|34|I/x: one", "E|a/b|12|34|two", "W|y|||3"]);
}

#[test]
fn a_stamp_holds_what_the_line_says() {
    let date = |year, micros| Stamp::Calendar { year, month: 3, day: 4, micros };
    let cases = [
        ("03-04 00:01:02.003", date(None, 62_003_000)),
        ("2021-03-04 00:00:01.000002999 +0530", date(Some(2021), 1_000_002)),
        ("         1600000000.250", Stamp::Epoch(1_600_000_000_250_000)),
        ("    12.000345", Stamp::Uptime(12_000_345)),
    ];
    for (time, stamp) in cases {
        assert_eq!(Parser::default().push(&format!("{time}     1     2 I Tag     : a")).unwrap().time, Some(stamp));
    }
}

#[test]
fn only_logs_are_recognised() {
    let logs = [
        "$ adb logcat\r\n* daemon started successfully\r\nI/Tag     (   12): a\r\nI/Ta",
        "--------- beginning of main\n",
        "[ 03-04 05:06:07.089    12:   34 E/Tag      ]\na\nb\n",
        "E/Tag: a\n    java.lang.Error: \"b\"\n        at a.B.c(B.java:1)\n        at a.B.d(B.java:2)",
    ];
    let others = [
        "",
        "2021-03-04 05:06:07,089 INFO root: a\n2021-03-04 05:06:07.089 INFO/MainProcess: b",
        "Mar  4 05:06:07 host cron[12]: a",
        ":Monkey: seed=1 count=2\n:Sending Key (ACTION_DOWN): 4    // KEYCODE_BACK",
        "[   12.000345] /dev/input/event1: EV_SYN SYN_REPORT 00000000",
        "See:\n```\nI/Tag     (   12): a\nI/Tag     (   12): b\nI/Tag     (   12): c\n```",
        "class A {\n    /*\n    I/Tag     (   12): a\n    */\n    int b;\n}",
    ];
    logs.iter().for_each(|text| assert!(recognises(text), "{text}"));
    others.iter().for_each(|text| assert!(!recognises(text), "{text}"));
}

#[test]
fn a_lone_cr_ends_a_line_only_before_a_prefix() {
    let records: Vec<&str> = records_in("I/A(  1): 5%\r9%\r\rW/B(  2): next").collect();
    assert_eq!(records, ["I/A(  1): 5%\r9%", "W/B(  2): next"]);
}

#[test]
fn no_break_spaces_become_spaces_in_a_pasted_line_and_stay_in_a_message() {
    assert_eq!(with_plain_spaces("I/A(\u{a0}1):\u{a0}a"), "I/A( 1): a");
    let priced = "01-02 03:04:05.678 I/A( 1): 5\u{a0}€";
    assert_eq!(with_plain_spaces(priced), priced);
}
