//! The fake answers with what real servers and devices gave.

use tracelode_testkit::fake_phones::recorded;

use super::*;

#[test]
#[ignore = "needs the recordings in CORPORA"]
fn every_widget_of_real_page_sources_is_read_and_every_control_can_be_touched() {
    for (path, source) in recorded("android/appium") {
        let fake = FakeAppium::start();
        let mut device = started(&fake, &on("Android"));
        fake.state().sources.push_back(Ok(source.clone()));
        let Observation { package, layout, .. } = device.observe().unwrap();
        assert_eq!(layout.widgets().len(), source.matches(" bounds=").count(), "{path:?}");
        assert!(source.contains(&format!(r#"package="{package}""#)), "{path:?}");
        let controls = (0..layout.widgets().len()).filter(|&idx| layout.screen().actions(idx).next().is_some());
        let touches = controls.map(|idx| device.perform(&Input::Touch(idx)).unwrap()).count();
        assert!(touches > 0 && fake.calls("/actions") == touches, "{path:?}");
    }
}

#[test]
#[ignore = "needs the recordings in CORPORA"]
fn real_logs_give_the_lines_of_the_app_and_no_others() {
    let expenses = "org.totschnig.myexpenses.debug";
    for (file, package, pid) in
        [("droidbot/kea-myexpenses/logcat.txt", expenses, "801"), ("android/logcat/time-format.txt", PACKAGE, "4242")]
    {
        let (_, log) = recorded(file).remove(0);
        let fake = FakeAppium::start();
        fake.state().package = package.into();
        let mut device = started(&fake, &options(Some(package), json!({})));
        let lines: Vec<String> = log.lines().map(str::to_owned).collect();
        let mut given = 0;
        for piece in lines.chunks(400) {
            fake.state().log = piece.to_vec();
            let seen = device.observe().unwrap();
            assert_eq!(seen.crashes, [""; 0]);
            given += seen.logs.len();
        }
        assert_eq!(given, lines.iter().filter(|line| line.split_whitespace().nth(2) == Some(pid)).count(), "{file}");
    }
}
