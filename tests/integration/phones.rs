//! `tracelode explore` on a fake phone, and what the lake then holds.

use tracelode_testkit::fake_phones::{FakeAdb, FakeAppium, PACKAGE};

use crate::support::{Ran, Sandbox};

const BUDGET: [&str; 9] = ["explore", "--strategy", "random", "--events", "30", "--seed", "1", "--settle", "0"];

fn through_adb(sandbox: &Sandbox, fake: &FakeAdb, more: &[&str]) -> Ran {
    let args = [&BUDGET[..], &["--device", "adb:"], more].concat();
    sandbox.command(&args).env("ADB", fake.program()).output().unwrap().into()
}

/// The steps, screens, lines and crashes of the fakes' app, each in its place.
#[track_caller]
fn assert_recorded(sandbox: &Sandbox, build: &str, exception: &str) {
    assert_eq!(sandbox.value("SELECT DISTINCT app, coalesce(build, '') FROM runs"), format!("{PACKAGE}|{build}"));
    assert_eq!(sandbox.value("SELECT count(*) >= 30 FROM steps"), "true");
    assert_eq!(sandbox.value("SELECT count(*) > 0 FROM screenshots"), "true");
    assert_eq!(sandbox.rows("SELECT message FROM ingest_issues"), [""; 0]);
    let touches = |button: &str| {
        let steps = sandbox.rows(&format!(
            "SELECT run_id, seq FROM steps s JOIN widgets w ON w.layout_id = before_layout AND idx = target
             WHERE kind = 'touch' AND coalesce(w.text, description) = '{button}' ORDER BY 1, 2"
        ));
        assert!(!steps.is_empty(), "{button}");
        steps
    };
    assert_eq!(sandbox.rows("SELECT run_id, seq FROM crashes ORDER BY 1, 2"), touches("Crash"));
    assert_eq!(sandbox.value("SELECT DISTINCT exception FROM crashes"), exception);
    let lines = "SELECT run_id, seq FROM logs WHERE message IN ('second screen', 'not the app') ORDER BY 1, 2";
    assert_eq!(sandbox.rows(lines), touches("Next"));
    let typed = "SELECT DISTINCT s.text = coalesce(w.text, '') FROM steps s
        JOIN widgets w ON w.layout_id = after_layout AND idx = target WHERE kind = 'set_text'";
    assert_eq!(sandbox.rows(typed), ["true"]);
}

#[test]
fn exploring_through_adb_fills_the_lake() {
    let (sandbox, fake) = (Sandbox::new(), FakeAdb::new(34));
    let ran = through_adb(&sandbox, &fake, &["--app", PACKAGE]);
    assert_eq!(ran.code, 0, "{}", ran.err);
    assert_recorded(&sandbox, "1.4 beta", "java.lang.IllegalStateException");
    assert_eq!(sandbox.value("SELECT count(*) > 0 FROM layouts WHERE activity LIKE '%.Second'"), "true");
}

#[test]
fn a_real_phone_is_cleared_only_when_that_is_asked_for() {
    let (sandbox, fake) = (Sandbox::new(), FakeAdb::new(34));
    fake.set("real", "");
    let ran = through_adb(&sandbox, &fake, &["--app", PACKAGE]);
    assert!(ran.code == 0 && ran.err.contains("--reset-data"), "{}", ran.err);
    assert_eq!(fake.calls("pm clear"), 0);
    assert_eq!(through_adb(&sandbox, &fake, &["--app", PACKAGE, "--reset-data"]).code, 0);
    assert_ne!(fake.calls("pm clear"), 0);
}

#[test]
fn an_app_that_was_in_front_keeps_its_data_and_is_found_again_after_a_reboot() {
    let (sandbox, fake) = (Sandbox::new(), FakeAdb::new(28));
    fake.set("screen", "Main").set("die", "input tap").set("absence", "1");
    let ran = through_adb(&sandbox, &fake, &[]);
    assert!(ran.code == 0 && ran.err.contains("keeps its data") && ran.out.contains("lost"), "{}{}", ran.out, ran.err);
    assert_eq!(sandbox.value("SELECT DISTINCT app FROM steps"), PACKAGE);
    assert_eq!((sandbox.value("SELECT count(*) >= 30 FROM steps").as_str(), fake.calls("pm clear")), ("true", 0));
}

#[test]
fn exploring_through_appium_fills_the_lake_though_a_session_dies() {
    for (platform, build, exception) in [("Android", "14", "java.lang.IllegalStateException"), ("iOS", "", "EXC_CRASH")]
    {
        let (sandbox, fake) = (Sandbox::new(), FakeAppium::start());
        fake.state().dies_on = Some("/actions");
        let (device, capabilities) =
            (format!("appium:{}", fake.address()), format!(r#"{{"platformName": "{platform}"}}"#));
        sandbox.ok(&[&BUDGET[..], &["--device", &device, "--app", PACKAGE, "--capabilities", &capabilities]].concat());
        assert_eq!(fake.calls("alwaysMatch"), 2);
        assert_recorded(&sandbox, build, exception);
    }
}
