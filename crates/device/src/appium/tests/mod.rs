mod failures;
mod recorded;

use std::time::Duration;

use serde_json::{Value, json};
use tracelode_core::trace::{Direction, Input};
use tracelode_testkit::fake_phones::{CRASH, FIELD, FakeAppium, LAUNCHER, NEXT, PACKAGE, picture};

use super::open;
use crate::phone::testing::{messages, start, step};
use crate::{Device, Fault, Observation, Options};

const PLATFORMS: [&str; 2] = ["Android", "iOS"];

fn options(app: Option<&str>, capabilities: Value) -> Options {
    let (app, capabilities) = (app.map(str::to_owned), serde_json::from_value(capabilities).unwrap());
    Options { app, capabilities, settle: Duration::ZERO, ..Options::default() }
}

fn on(platform: &str) -> Options {
    options(Some(PACKAGE), json!({"platformName": platform}))
}

fn started(fake: &FakeAppium, options: &Options) -> Box<dyn Device> {
    start(open(&fake.address(), options).unwrap())
}

#[test]
fn an_app_is_driven_on_both_platforms() {
    for (platform, activity, home, crash) in [
        ("android", Some("com.example.memo.Second"), LAUNCHER, "FATAL EXCEPTION: main\n"),
        ("iOS", None, "com.apple.springboard", "EXC_CRASH: SIGABRT"),
    ] {
        let fake = FakeAppium::start();
        let mut device = open(&format!("{}/", fake.address()), &on(platform)).unwrap();
        device.reset(0).unwrap();
        let first = device.observe().unwrap();
        assert_eq!((first.package.as_str(), messages(&first)), (PACKAGE, vec!["started"]));
        assert_eq!(device.screenshot(), Ok(Some(picture())));
        assert_eq!(step(&mut device, Input::LongTouch(NEXT)).layout, first.layout);

        let second = step(&mut device, Input::DoubleTouch(NEXT));
        assert_eq!((second.activity.as_deref(), messages(&second)), (activity, vec!["second screen"]));
        assert_eq!(step(&mut device, Input::Scroll(1, Direction::Down)).logs, []);
        let swipe = fake.state().calls.iter().rfind(|call| call.contains("/actions")).cloned().unwrap();
        assert!(swipe.split_once(r#""y":90"#).unwrap().1.contains(r#""y":10"#), "{swipe}");
        assert_eq!(step(&mut device, Input::Key("BACK".into(), None)).layout, first.layout);

        let crashed = step(&mut device, Input::Touch(CRASH));
        assert!(crashed.package == home && matches!(&crashed.crashes[..], [stack] if stack.starts_with(crash)));
        assert_eq!(step(&mut device, Input::Launch).crashes, [""; 0]);
        assert_eq!(step(&mut device, Input::Key("HOME".into(), None)).crashes, [""; 0]);
    }
}

#[test]
fn typing_replaces_the_text_and_no_key_of_the_keyboard_is_offered() {
    for (platform, untypable) in PLATFORMS.into_iter().zip([r"a\n", "a\u{e007}"]) {
        let fake = FakeAppium::start();
        let mut device = started(&fake, &on(platform));
        for text in ["café 🙂", r#"<a href="x">&"#, "", "last"] {
            let layout = step(&mut device, Input::SetText(FIELD, text.into())).layout;
            assert_eq!(layout.widgets()[FIELD].text.as_deref().unwrap_or_default(), text);
            assert_eq!((CRASH + 1..layout.widgets().len()).flat_map(|idx| layout.screen().actions(idx)).count(), 0);
        }
        assert_eq!(fake.state().shows_keyboard, platform == "iOS");
        step(&mut device, Input::Key("ENTER".into(), Some(FIELD)));
        assert_eq!(fake.calls(r#""keycode":66"#) + fake.calls(r#"{"text":"\n"}"#), 1);
        assert!(matches!(device.perform(&Input::SetText(FIELD, untypable.into())), Err(Fault::Undelivered(_))));
        assert_eq!(fake.state().text, "last");
    }
}

#[test]
fn only_the_data_of_a_named_app_is_cleared() {
    for (app, capabilities, left) in [
        (None, json!({}), "precious"),
        (None, json!({"platformName": "iOS"}), "precious"),
        (Some(PACKAGE), json!({}), ""),
        (Some(PACKAGE), json!({"appium:udid": "R58M12ABCDE"}), "precious"),
        (None, json!({"appium:app": "memo.apk"}), ""),
        (None, json!({"appium:options": {"appPackage": PACKAGE}}), ""),
        (None, json!({"platformName": "iOS", "appium:bundleId": PACKAGE}), ""),
    ] {
        let fake = FakeAppium::start();
        fake.state().screen = "Second";
        fake.state().text = "precious".into();
        let device = started(&fake, &options(app, capabilities.clone()));
        assert_eq!((device.app().package.as_str(), fake.state().text.as_str()), (PACKAGE, left), "{capabilities}");
        assert_eq!(fake.calls(r#""appium:noReset":true"#), 1);
    }
}

#[test]
fn the_users_capabilities_go_beside_and_over_ours() {
    let fake = FakeAppium::start();
    let _device = started(&fake, &options(Some(PACKAGE), json!({"appium:udid": "a", "appium:newCommandTimeout": 5})));
    let given = fake.state().capabilities.clone().unwrap();
    assert_eq!((&given["udid"], &given["newCommandTimeout"]), (&json!("a"), &json!(5)));
}

#[test]
fn the_build_is_as_much_as_the_server_tells() {
    for (platform, tells_more, build) in [
        ("Android", true, Some("1.4 beta")),
        ("Android", false, Some("14")),
        ("iOS", true, Some("1.4")),
        ("iOS", false, None),
    ] {
        let fake = FakeAppium::start();
        fake.state().allows_shell = tells_more;
        fake.state().is_real_iphone = tells_more && platform == "iOS";
        let device = started(&fake, &on(platform));
        assert_eq!(device.app().build.as_deref(), build);
        assert_eq!(device.caveats().concat().contains("cannot clear"), fake.state().is_real_iphone);
    }
}
