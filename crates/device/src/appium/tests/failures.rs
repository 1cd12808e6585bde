use super::*;

#[track_caller]
fn assert_refused(address: &str, options: &Options, cause: &str) {
    let message = open(address, options).err().unwrap().to_string();
    assert!(message.contains(cause) && !message.contains("secret"), "{message}");
}

#[test]
fn a_wrong_request_is_refused_before_the_server_is_asked() {
    let fake = FakeAppium::start();
    let address = fake.address();
    for (address, cause) in [
        (address.replace("http://", "https://me:secret@"), "no TLS"),
        (address.replace("//", "//me:secret@"), "a user or a password"),
        (address.replace("http://", ""), "must be as in"),
        (format!("{address}?secret"), "must be as in"),
        (String::new(), "must be as in"),
    ] {
        assert_refused(&address, &on("Android"), cause);
    }
    assert_refused(&address, &on("Windows"), "give Android or iOS");
    assert_refused(&address, &options(Some("a b"), json!({})), "is no package");
    assert_refused(
        &address,
        &options(Some("a.b"), json!({"appium:appPackage": "c.d"})),
        "capability appPackage is c.d",
    );
    assert_eq!(fake.calls(""), 0);
}

#[test]
fn a_session_that_is_of_no_use_is_ended_with_the_reason() {
    let fake = FakeAppium::start();
    for (platform, home) in PLATFORMS.into_iter().zip(["a launcher", "a part of the system"]) {
        assert_refused(&fake.address(), &Options { app: None, ..on(platform) }, home);
        assert_refused(&fake.address(), &Options { app: Some("a.b".into()), ..on(platform) }, "a.b is not installed");
    }
    assert_eq!(fake.calls("DELETE"), 4);
    assert_refused(&fake.address().replace("/wd/hub", ""), &on("Android"), "base path");
    fake.state().rejected.clear();
    fake.state().refuses = Some(("alwaysMatch", "Could not find a connected Android device"));
    assert_refused(&fake.address(), &on("Android"), "gives no session: Could not find a connected");
}

#[test]
fn a_server_that_hangs_or_ends_the_session_is_lost() {
    let fake = FakeAppium::start();
    let mut device = started(&fake, &Options { timeout: Duration::from_secs(2), ..on("Android") });
    fake.state().hangs_on = Some("/actions");
    assert!(matches!(device.perform(&Input::Touch(NEXT)), Err(Fault::Lost(message)) if message.contains("within 2s")));
    fake.state().dies_on = Some("/source");
    assert!(matches!(device.observe(), Err(Fault::Lost(message)) if message.contains("terminated")));
    assert!(matches!(device.reset(0), Err(Fault::Lost(_))));
}

#[test]
fn observing_outlasts_failed_sources_and_a_spinner() {
    let fake = FakeAppium::start();
    let mut device = started(&fake, &Options { settle: Duration::from_secs(60), ..on("Android") });
    let spinner = r#"<hierarchy><android.widget.ProgressBar bounds="[0,0][9,9]"/></hierarchy>"#;
    fake.state().sources.extend([
        Err((500, "unknown error", "Timed out waiting for the root AccessibilityNodeInfo".into())),
        Err((404, "stale element reference", "gone".into())),
        Ok("<hierarchy/>".into()),
        Ok(spinner.into()),
        Ok(spinner.into()),
    ]);
    assert_eq!(device.observe().unwrap().layout.widgets()[NEXT].text.as_deref(), Some("Next"));
}

#[test]
fn a_run_goes_on_without_a_log_a_picture_or_a_hidden_keyboard() {
    let fake = FakeAppium::start();
    fake.state().refuses = Some(("se/log", "Can't get logcat logs since logcat hasn't started"));
    let mut device = started(&fake, &on("Android"));
    assert!(device.caveats()[0].contains("no logcat"));
    fake.state().refuses = Some(("screenshot", "Does the current view have 'secure' flag set?"));
    assert_eq!(device.screenshot(), Ok(None));
    fake.state().refuses = Some(("hideKeyboard", "The software keyboard cannot be hidden"));
    assert_eq!(step(&mut device, Input::Touch(FIELD)).package, PACKAGE);
}

#[test]
fn ios_has_no_way_back_without_a_navigation_bar_and_no_menu() {
    let fake = FakeAppium::start();
    let mut device = started(&fake, &on("iOS"));
    for key in ["BACK", "MENU", "ENTER"] {
        assert!(matches!(device.perform(&Input::Key(key.into(), None)), Err(Fault::Undelivered(_))), "{key}");
    }
}
