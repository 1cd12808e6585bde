//! `tracelode test` in real Chromium.

use std::fs;
use std::time::Instant;

use crate::site::Site;
use crate::support::Sandbox;
use crate::test::findings;

/// Every load throws and does no harm. Checking out throws once a coupon has been applied.
const SHOP: &str = "<!doctype html><title>Shop</title><p id=note></p>
    <button onclick='note.textContent = `Opening hours: nine to five`; fetch(`/visits`, { method: `POST` })'>Hours</button>
    <button onclick='coupon = null; note.textContent = `Coupon applied`'>Apply coupon</button>
    <button onclick='note.textContent = `Total: ${20 - coupon.value}`'>Check out</button>
    <script>let coupon = { value: 0 };</script><script>tracker.start();</script>";

#[test]
#[ignore = "needs Chromium"]
fn a_bug_is_shrunk_within_the_time_and_outranks_an_exception_at_every_load() {
    let (sandbox, site, began) = (Sandbox::new(), Site::new(SHOP), Instant::now());
    let ran = sandbox.run(&["test", &site.device(), "--time", "2m", "--events", "90", "--run-length", "30"]);
    assert!(ran.code == 1 && began.elapsed().as_secs() < 120, "{}{}", ran.err, ran.out);
    let (bug, minor) = ran.out.split_once("Reproduced, but probably minor:").unwrap_or_else(|| panic!("{}", ran.out));
    let steps = "Steps:
       1. click button \"Apply coupon\" on /
       2. click button \"Check out\" on /
     Reproduced 2 of 2 times, and not without the last step.";
    assert!(bug.contains("1. Crash, TypeError") && bug.contains(steps) && bug.contains("--format playwright"), "{bug}");
    assert!(minor.contains("tracker is not defined") && minor.contains("Steps: just start the app."), "{minor}");

    assert!(minor.contains("There is no --reset, and the app's server kept what each run changed."), "{minor}");

    let before = findings(&sandbox);
    drop(site);
    fs::remove_dir_all(sandbox.path("lake")).unwrap();
    sandbox.ok(&["analyze", "lake-recordings", "--strict"]);
    assert_eq!(findings(&sandbox), before);
}
