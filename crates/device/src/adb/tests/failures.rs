use std::fs;
use std::thread::sleep;

use super::*;

#[track_caller]
fn assert_refused(fake: &FakeAdb, serial: &str, options: &Options, cause: &str) {
    let message = connect(fake.program(), serial, options).err().unwrap().to_string();
    assert!(message.contains(cause), "{message}");
}

#[test]
fn a_device_that_cannot_be_used_is_refused_with_the_reason() {
    let fake = FakeAdb::new(23);
    for (devices, serial, cause) in [
        ("", "", "sees no device;"),
        ("a\tdevice\nb\toffline", "", "choose one of adb:a, adb:b"),
        ("a\tdevice", "b", "no device `b`, only adb:a"),
        ("a\tunauthorized", "", "adb:a is unauthorized"),
        ("a\tdevice\n127.0.0.1:1\toffline", "127.0.0.1:1", "is offline"),
        ("a\tno permissions (missing udev rules?)", "a", "may not be opened"),
        ("a\trecovery", "", "`recovery`"),
        ("a\tdevice", "", "API level 23 is too old"),
    ] {
        assert_refused(fake.set("devices", devices), serial, &hasty(PACKAGE), cause);
    }
    let missing = connect(fake.program().with_file_name("none"), "", &hasty(PACKAGE)).err().unwrap();
    assert!(missing.to_string().contains("none: No such file"), "{missing}");
}

#[test]
fn an_app_that_cannot_be_tested_is_refused_with_the_reason() {
    let fake = FakeAdb::new(30);
    let unnamed = Options { app: None, ..hasty(PACKAGE) };
    assert_refused(&fake, "", &hasty("com.example.other"), "com.example.other is not installed");
    assert_refused(&fake, "", &hasty("a; reboot"), "is no package");
    assert_refused(&fake, "", &unnamed, "com.example.launcher, a launcher, is in front");
    assert_refused(fake.set("no-icon", ""), "", &hasty(PACKAGE), "has none for a launcher");
    fake.set("package", "com.android.systemui").set("screen", "Main");
    assert_refused(&fake, "", &unnamed, "a part of the system");
}

#[test]
fn a_command_that_hangs_is_killed_with_its_children_and_its_text_is_not_repeated() {
    let fake = FakeAdb::new(30);
    let mut device = started(&fake, &Options { timeout: Duration::from_secs(4), ..hasty(PACKAGE) });
    fake.set("hang", "input text");
    let fault = device.perform(&Input::SetText(FIELD, "secret".into()));
    assert_eq!(fault, Err(Fault::Lost("adb:fake-1: typing: no answer within 4s".into())));
    assert_eq!(fake.get("hanging").split(' ').count(), 2);
    for pid in fake.get("hanging").split(' ') {
        // An orphan stays a zombie where nothing reaps it.
        let has_ended =
            || fs::read_to_string(format!("/proc/{pid}/stat")).ok().is_none_or(|stat| stat.contains(") Z "));
        assert!((0..500).inspect(|_| sleep(Duration::from_millis(10))).any(|_| has_ended()), "{pid}");
    }
}

#[test]
fn a_device_that_goes_away_is_lost() {
    for moment in ["input tap", "uiautomator", "logcat", "dumpsys window"] {
        let fake = FakeAdb::new(30);
        let mut device = started(&fake, &hasty(PACKAGE));
        fake.set("die", moment);
        let fault = device.perform(&Input::Touch(NEXT)).and_then(|()| device.observe()).unwrap_err();
        assert!(matches!(&fault, Fault::Lost(message) if message.ends_with("broke off")), "{moment}: {fault:?}");
        assert!(matches!(device.screenshot(), Err(Fault::Lost(message)) if message.ends_with("'fake-1' not found")));
        assert!(matches!(device.reset(0), Err(Fault::Lost(_))));
    }
}

#[test]
fn a_screen_that_gives_no_dump_is_never_an_earlier_one_and_hides_no_anr() {
    let fake = FakeAdb::new(30);
    let mut device = started(&fake, &Options { timeout: Duration::from_secs(3), ..hasty(PACKAGE) });
    fake.set("dumps", "idle\n".repeat(1000));
    let fault = device.observe().unwrap_err();
    assert!(matches!(&fault, Fault::Lost(message) if message.contains("could not get idle state")), "{fault:?}");
    fake.set("recorded-log", "1700000000.000000   500   510 E ActivityManager: ANR in com.example.memo\n");
    let hung = device.observe().unwrap();
    assert_eq!((hung.layout.widgets().len(), hung.crashes), (0, vec!["ANR in com.example.memo".to_owned()]));
}

#[test]
fn what_the_device_forbids_is_fatal() {
    let fake = FakeAdb::new(30);
    let mut device = started(&fake, &hasty(PACKAGE));
    let is_fatal = |result, cause| matches!(result, Err(Fault::Fatal(message)) if message.contains(cause));
    fake.set("forbid", "input");
    assert!(is_fatal(device.perform(&Input::Touch(NEXT)), "no permission for input"));
    fake.set("forbid", "pm");
    assert!(is_fatal(device.reset(0), "no permission for pm"));
    fake.set("no-class", "");
    assert!(is_fatal(device.perform(&Input::Launch), "Activity class does not exist"));
}
