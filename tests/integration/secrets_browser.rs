//! A login in real Chromium, and two apps at one address.

use crate::site::Site;
use crate::support::{Ran, Sandbox};

const PASSWORD: &str = "Zq7x-Harbour&9";
/// It repeats the password in its log, its route and the error behind the login.
const BANK: &str = "<!doctype html><title>Bank</title>
    <div id=door><input id=pw type=password aria-label=Password>
        <button id=show onclick='pw.type = `text`'>Show</button><button id=enter>Sign in</button></div>
    <button id=pay hidden>Pay</button>
    <script>
    enter.onclick = () => {
        console.info('trying', JSON.stringify({ password: pw.value }), encodeURIComponent(pw.value));
        if (pw.value !== 'Zq7x-Harbour&9') return;
        location.hash = '/home/' + encodeURIComponent(pw.value);
        [door.hidden, pay.hidden] = [true, false];
    };
    pay.onclick = function transfer() { throw new Error('no funds for ' + pw.value); };
    </script>";

#[test]
#[ignore = "needs Chromium"]
fn after_a_login_the_password_is_in_no_file_and_rerun_still_logs_in() {
    let (sandbox, site) = (Sandbox::new(), Site::new(BANK));
    sandbox.write("texts.toml", format!("[fields]\npw = '{PASSWORD}'"));
    let device = ["--device", &site.device()];
    sandbox.ok(&[&["explore", "--events", "60", "--run-length", "12", "--texts", "texts.toml"], &device[..]].concat());
    assert!(sandbox.ok(&["analyze"]).out.contains("no funds for {{secret:PASSWORD_PW}}"));
    assert_ne!(sandbox.value("SELECT count(*) FROM steps WHERE target_resource_id LIKE '%show%'"), "0");

    let rerun = [&["rerun", "crash-", "--times", "1"], &device[..]].concat();
    sandbox.fails(&rerun, 3, "set the environment variable PASSWORD_PW");
    let from_environment = Ran::from(sandbox.command(&rerun).env("PASSWORD_PW", PASSWORD).output().unwrap());
    sandbox.write("tracelode.toml", format!("[secrets]\nPASSWORD_PW = '{PASSWORD}'"));
    for ran in [from_environment, sandbox.ok(&rerun)] {
        assert!(ran.out.contains("Reproduced 1 of 1") && !ran.out.contains("Zq7x"), "{}{}", ran.out, ran.err);
    }
    sandbox.ok(&[&["minimize", "crash-", "--method", "ddmin", "--out", "replays"], &device[..]].concat());
    sandbox.ok(&["export", "crash-", "--format", "selenium", "--out", "exported"]);
    for format in ["html", "sarif", "junit", "json"] {
        sandbox.ok(&["report", "--format", format, "--write-baseline", "accepted"]);
    }
    assert_eq!(sandbox.places_with("Zq7x", &["texts.toml", "tracelode.toml"]), [""; 0]);
}

#[test]
#[ignore = "needs Chromium"]
fn two_apps_on_loopback_are_not_filed_as_one() {
    let (sandbox, bank, shop) = (Sandbox::new(), Site::new(BANK), Site::new("<title>Shop</title><button>Buy</button>"));
    let explore = |site: &Site, more: &[&str]| {
        sandbox.run(&[&["explore", "--events", "3", "--device", &site.device()], more].concat())
    };
    assert_eq!(explore(&bank, &[]).code, 0);
    let refused = explore(&shop, &[]);
    assert!(refused.code == 2 && refused.err.contains("name this one with --app"), "{}", refused.err);
    assert_eq!([explore(&shop, &["--app", "shop"]).code, explore(&Site::new(BANK), &[]).code], [0, 0]);
}
