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

#[test]
#[ignore = "needs Chromium"]
fn an_exception_that_only_follows_another_is_minor() {
    let page = "<!doctype html><title>Board</title><button onmousedown='card = board.pick()' onmouseup='card.drop()'>Move</button>
        <script>let board = null, card = null;</script>";
    let (sandbox, site) = (Sandbox::new(), Site::new(page));
    sandbox.ok(&["explore", &site.device(), "--events", "10"]);
    sandbox.ok(&["analyze"]);
    let found = "SELECT got LIKE '%pick%', is_minor, summary LIKE '%only after another%' FROM findings ORDER BY rank";
    assert_eq!(sandbox.rows(found), ["true|false|false", "false|true|true"]);
}

/// The builds differ in a caption, each has a clock and a random number, and one of them counts wrongly.
fn basket(title: &str, removed: u32) -> Site {
    Site::new(String::leak(format!(
        "<!doctype html><title>Basket</title><h1>{title}</h1><p id=time></p><p id=visit></p><p id=count>0 apples</p>
        <button onclick='show(apples + 1)'>More</button> <button onclick='show(Math.max(0, apples - {removed}))'>Fewer</button>
        <script>let apples = 0; const show = (now) => {{ apples = now; count.textContent = `${{now}} apples`; }};
        time.textContent = new Date().toISOString(); visit.textContent = `Visit ${{Math.random()}}`;</script>"
    )))
}

#[test]
#[ignore = "needs Chromium"]
fn against_another_build_only_the_change_of_behaviour_is_reported() {
    let base = basket("Your basket", 1);
    for (removed, expected) in [(1, vec![]), (2, vec!["reproduced|true"])] {
        let (sandbox, head) = (Sandbox::new(), basket("Shopping basket", removed));
        let ran =
            sandbox.run(&["test", &head.device(), "--against", &base.device(), "--events", "60", "--run-length", "20"]);
        let found = sandbox.rows("SELECT verdict, summary LIKE '%Fewer%apples%' FROM findings WHERE oracle = 'twin'");
        assert_eq!(
            (ran.code, found),
            (expected.len() as i32, Vec::from_iter(expected.into_iter().map(String::from))),
            "{}{}",
            ran.err,
            ran.out
        );
    }
}
