mod failures;
mod recorded;

use std::time::Duration;

use tracelode_core::trace::{Direction, Input};
use tracelode_testkit::fake_phones::{CRASH, FIELD, FakeAdb, LAUNCHER, NEXT, PACKAGE, picture};

use super::connect;
use crate::phone::testing::{messages, start, step};
use crate::{Device, Fault, Observation, Options};

/// A screen is read once.
fn hasty(package: &str) -> Options {
    Options { app: Some(package.into()), settle: Duration::ZERO, ..Options::default() }
}

fn started(fake: &FakeAdb, options: &Options) -> Box<dyn Device> {
    start(connect(fake.program(), "", options).unwrap())
}

#[test]
fn an_app_is_driven_on_old_and_new_android() {
    for sdk in [24, 35] {
        let fake = FakeAdb::new(sdk);
        fake.log(" 4242  4242 I Memo    : from before");
        let mut device = connect(fake.program(), "fake-1", &hasty(PACKAGE)).unwrap();
        assert_eq!((device.app().package.as_str(), device.app().build.as_deref()), (PACKAGE, Some("1.4 beta")));
        device.reset(0).unwrap();
        let first = device.observe().unwrap();
        assert_eq!((first.activity.as_deref(), messages(&first)), (Some("com.example.memo.Main"), vec!["started"]));
        assert_eq!(device.screenshot(), Ok(Some(picture())));

        let second = step(&mut device, Input::Touch(NEXT));
        assert_eq!(
            (second.activity.as_deref(), messages(&second)),
            (Some("com.example.memo.Second"), vec!["second screen"])
        );
        assert_eq!((second.logs[0].level, second.logs[0].tag.as_deref()), ('W', Some("Memo")));
        assert_eq!(step(&mut device, Input::Scroll(1, Direction::Down)).logs, []);
        assert_eq!(step(&mut device, Input::Key("BACK".into(), None)).layout, first.layout);
        step(&mut device, Input::LongTouch(NEXT));
        assert_eq!((fake.calls("swipe 50 90 50 10 500"), fake.calls("swipe 50 150 50 150 2000")), (1, 1));

        let crashed = step(&mut device, Input::Touch(CRASH));
        assert_eq!((crashed.package.as_str(), crashed.crashes), (LAUNCHER, vec![fake.get("stack")]));
        let again = step(&mut device, Input::Launch);
        assert_eq!((messages(&again), again.crashes.len()), (vec!["started"], 0));
        assert_eq!(step(&mut device, Input::DoubleTouch(NEXT)).layout, second.layout);
    }
}

#[test]
fn only_the_data_of_a_named_app_is_cleared_and_only_by_a_reset() {
    let fake = FakeAdb::new(30);
    fake.set("screen", "Second").set("text", "precious");
    let mut device = started(&fake, &Options { app: None, ..hasty(PACKAGE) });
    assert_eq!((device.app().package.as_str(), fake.get("screen").as_str()), (PACKAGE, "Main"));
    assert_eq!(fake.get("text"), "precious");
    assert!(device.caveats()[0].contains("keeps its data"));
    device = started(&fake, &hasty(PACKAGE));
    assert_eq!((fake.get("text").as_str(), device.caveats().len()), ("", 0));
    fake.set("text", "typed");
    step(&mut device, Input::Launch);
    assert_eq!(fake.get("text"), "typed");
}

#[test]
fn typing_replaces_the_text_and_the_shell_reads_none_of_it() {
    for sdk in [28, 34] {
        let fake = FakeAdb::new(sdk);
        let mut device = started(&fake, &hasty(PACKAGE));
        for text in ["a b", r#"'; pm x; $(pm y) `pm z` "$HOME" \ * ~ & <#"#, "50%s % %%s", "-d", "", ""] {
            let seen = step(&mut device, Input::SetText(FIELD, text.into()));
            assert_eq!(seen.layout.widgets()[FIELD].text.as_deref().unwrap_or_default(), text);
        }
        assert_eq!((fake.calls("input tap"), fake.get("keyboard").as_str()), (1, "false"));
        step(&mut device, Input::Key("ENTER".into(), Some(FIELD)));
        assert_eq!(fake.calls("keyevent 66"), 1);
    }
}

#[test]
fn what_cannot_be_delivered_touches_nothing() {
    let fake = FakeAdb::new(28);
    let mut device = started(&fake, &hasty(PACKAGE));
    fake.set("text", "x".repeat(501));
    device.observe().unwrap();
    let calls = fake.calls("");
    for (input, cause) in [
        (Input::SetText(FIELD, "café".into()), "ASCII"),
        (Input::SetText(FIELD, "a\nb".into()), "ASCII"),
        (Input::SetText(FIELD, "x".repeat(501)), "types at most 500"),
        (Input::SetText(FIELD, "x".into()), "erases at most 500"),
        (Input::SetText(NEXT, "x".into()), "takes no text"),
        (Input::Touch(99), "no widget 99"),
        (Input::Key("BACK; reboot".into(), Some(FIELD)), "no key"),
        (Input::Key("ENTER".into(), Some(NEXT)), "focus"),
    ] {
        let fault = device.perform(&input).unwrap_err();
        assert!(matches!(&fault, Fault::Undelivered(message) if message.contains(cause)), "{fault:?}");
    }
    assert_eq!(fake.calls(""), calls);
}

#[test]
fn observing_outlasts_failed_dumps_a_spinner_and_a_passing_screen() {
    let fake = FakeAdb::new(30);
    let mut device = started(&fake, &Options { settle: Duration::from_secs(60), ..hasty(PACKAGE) });
    let before = fake.calls("uiautomator");
    fake.set("dumps", "idle\nnull\nkilled\ncut\nLoading\nLoading\nSecond\n");
    assert_eq!(device.observe().unwrap().layout.widgets()[NEXT].text.as_deref(), Some("Next"));
    assert_eq!(fake.calls("uiautomator") - before, 9);
}

#[test]
fn a_line_that_is_logged_twice_in_one_instant_is_given_twice_and_no_more() {
    let fake = FakeAdb::new(30);
    let mut device = started(&fake, &hasty(PACKAGE));
    let line = "1700000000.000000  4242  4242 I Memo    : tick\n";
    for (in_buffer, new) in [(2, 2), (2, 0), (3, 1)] {
        fake.set("recorded-log", line.repeat(in_buffer));
        assert_eq!(messages(&device.observe().unwrap()), vec!["tick"; new]);
    }
}

#[test]
fn a_warning_before_a_screenshot_is_dropped_and_so_is_a_broken_picture() {
    let fake = FakeAdb::new(34);
    let mut device = started(&fake, &hasty(PACKAGE));
    fake.set("picture", [b"[Warning] Multiple displays were found\n", &picture()[..]].concat());
    assert_eq!(device.screenshot(), Ok(Some(picture())));
    fake.set("picture", &picture()[..40]);
    assert_eq!(device.screenshot(), Ok(None));
}
