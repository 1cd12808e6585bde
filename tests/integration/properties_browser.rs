//! A property file on real apps in real Chromium.

use crate::properties::{assert_online_is_offline, spec};
use crate::support::Sandbox;
use crate::webapps;

#[test]
#[ignore = "needs Chromium and npm"]
fn a_real_bug_is_found_and_confirmed_and_a_sound_app_holds() {
    let fuzzed = |app: &str, events: &str| {
        let app = webapps::todomvc().unwrap().into_iter().find(|it| it.name == app).unwrap();
        let (sandbox, server) = (Sandbox::new(), webapps::serve(&app, &[]).unwrap());
        let device = ["--device", &format!("web:{}", server.url()), "--screenshots", "none"];
        sandbox.ok(&[&["fuzz", "--spec", &spec("todomvc"), "--events", events, "--fail-fast"], &device[..]].concat());
        assert_online_is_offline(&sandbox);
        let replayed = sandbox.ok(&[&["rerun", "--times", "1"], &device[..]].concat()).out;
        (sandbox, replayed)
    };
    // It takes a title for HTML, and the first violation ends the run.
    let (sandbox, replayed) = fuzzed("vanillajs", "800");
    assert_eq!(sandbox.rows("SELECT DISTINCT awkward FROM property_checks WHERE verdict = 'violated'"), ["markup"]);
    assert!(replayed.contains("Reproduced 1 of 1"), "{replayed}");
    assert_eq!(fuzzed("backbone", "150").0.rows("SELECT summary FROM findings"), [""; 0]);
}
