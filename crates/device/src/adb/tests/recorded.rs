//! The fake answers with what real devices printed.

use tracelode_testkit::fake_phones::recorded;

use super::*;

/// A device whose app is `package`, and has no process that the fake knows of.
fn device_of(fake: &FakeAdb, package: &str, details: &str) -> Box<dyn Device> {
    fake.set("package", package).set("details", format!("{details}\nPackage [{package}]"));
    connect(fake.program(), "", &hasty(package)).unwrap()
}

#[test]
#[ignore = "needs the recordings in CORPORA"]
fn every_widget_of_real_dumps_is_read_and_every_control_is_touched_within_its_bounds() {
    let mut touches = 0;
    for (path, dump) in recorded("android/uiautomator") {
        let fake = FakeAdb::new(30);
        let mut device = started(&fake, &hasty(PACKAGE));
        fake.set("Real.xml", &dump).set("screen", "Real");
        let Observation { package, layout, .. } = device.observe().unwrap();
        assert_eq!(layout.widgets().len(), dump.matches("<node ").count(), "{path:?}");
        assert!(dump.contains(&format!(r#"package="{package}""#)), "{path:?}");
        for idx in (0..layout.widgets().len()).filter(|&idx| layout.screen().actions(idx).next().is_some()) {
            device.perform(&Input::Touch(idx)).unwrap();
            let calls = fake.get("calls");
            let point: Vec<i32> = calls.trim_end().rsplit(' ').take(2).map(|number| number.parse().unwrap()).collect();
            let [x1, y1, x2, y2] = layout.widgets()[idx].bounds;
            assert!((x1..x2).contains(&point[1]) && (y1..y2).contains(&point[0]), "{path:?}: {idx}");
            touches += 1;
        }
    }
    assert!(touches >= 10, "{touches}");
}

#[test]
#[ignore = "needs the recordings in CORPORA"]
fn a_real_log_read_in_overlapping_pieces_gives_each_line_of_the_app_once() {
    let (_, log) = recorded("droidbot/kea-myexpenses/logcat.txt").remove(0);
    let package = "org.totschnig.myexpenses.debug";
    let (_, details) = recorded(&format!("droidbot/kea-myexpenses/dumpsys_package_{package}.txt")).remove(0);
    let fake = FakeAdb::new(29);
    let mut device = device_of(&fake, package, &details);
    assert_eq!(device.app().build.as_deref(), Some("3.9.0"));
    let lines: Vec<&str> = log.lines().collect();
    let mut given = 0;
    for end in (400..lines.len() + 400).step_by(400) {
        fake.set("recorded-log", lines[end.saturating_sub(600)..end.min(lines.len())].join("\n"));
        let seen = device.observe().unwrap();
        assert_eq!(seen.crashes, [""; 0]);
        given += seen.logs.len();
    }
    assert_eq!(given, lines.iter().filter(|line| line.split_whitespace().nth(2) == Some("801")).count());
    assert!(given > 200);
}

#[test]
#[ignore = "needs the recordings in CORPORA"]
fn real_crashes_are_given_once_and_only_to_their_app() {
    let announced = regex::Regex::new(r"Process: ([0-9A-Za-z_.]+), PID").unwrap();
    let mut found = 0;
    for (path, log) in recorded("android/crash-stacks") {
        let Some(package) = announced.captures(&log).map(|found| found[1].to_owned()) else { continue };
        for (app, is_its_own) in [(package.as_str(), true), (PACKAGE, false)] {
            let fake = FakeAdb::new(30);
            let mut device = device_of(&fake, app, "");
            fake.set("recorded-log", &log);
            let crashes = device.observe().unwrap().crashes;
            assert_eq!(crashes.len(), if is_its_own { announced.find_iter(&log).count() } else { 0 }, "{path:?}");
            assert!(crashes.iter().all(|stack| stack.contains("at ")), "{path:?}");
            assert_eq!(device.observe().unwrap().crashes, [""; 0], "{path:?}");
        }
        found += 1;
    }
    assert!(found >= 25, "{found}");
}
