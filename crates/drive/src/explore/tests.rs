use std::sync::atomic::Ordering::SeqCst;

use tracelode_device::Fault;

use super::*;
use crate::fake::Script;

fn lost() -> Fault {
    Fault::Lost("the pipe broke".into())
}

/// Also gives the steps in the lake.
fn explored(sessions: Vec<Session>, events: u64) -> (Explored, u64) {
    let folder = tempfile::tempdir().unwrap();
    let lake = Lake::open_or_create(&folder.path().join("lake"), &()).unwrap();
    let plan = Plan { events: Some(events), ..Plan::default() };
    let request =
        Request { plan, texts: Texts::default(), out: folder.path().join("out"), resume: false, fuzzing: None };
    let explored = explore(&lake, sessions, &request, &AtomicBool::new(false), &()).unwrap();
    (explored, lake.snapshot().unwrap().manifest.rows("steps"))
}

fn failure(script: Script) -> (String, u64) {
    let (explored, steps) = explored(vec![script.open().0], 500);
    (explored.failure.unwrap().to_string(), steps)
}

#[test]
fn a_device_that_keeps_dying_is_opened_again_until_the_budget_is_spent() {
    let (session, calls) = Script { input_fails: |nth| (nth % 21 == 0).then(lost), ..Script::default() }.open();
    let (Explored { totals, failure, .. }, steps) = explored(vec![session], 200);
    assert!(failure.is_none() && totals.is_budget_spent);
    assert_eq!((steps, totals.runs, totals.losses, calls.opens.load(SeqCst)), (200, 10, 9, 10));
}

#[test]
fn a_device_that_stays_dead_is_given_up_and_its_steps_are_stored() {
    let dead = failure(Script { input_fails: |nth| (nth > 30).then(lost), ..Script::default() });
    assert_eq!(dead, ("fake:: gave up after 4 failures in a row; the last: the pipe broke".into(), 30));
    let input_fails = |nth| (nth > 7).then(|| Fault::Fatal("no such app".into()));
    assert_eq!(failure(Script { input_fails, ..Script::default() }), ("fake:: no such app".into(), 7));
}

#[test]
fn the_others_take_over_the_budget_of_a_device_that_is_given_up() {
    let dying = Script { input_fails: |nth| (nth > 30).then(lost), ..Script::default() };
    let (explored, steps) = explored(vec![dying.open().0, Script::default().open().0], 700);
    assert!(explored.failure.is_none() && steps == 700, "{steps}");
}

#[test]
fn refusals_are_no_steps_and_no_endless_loop() {
    let scripts: [fn(usize) -> Option<Fault>; 2] =
        [|_| Some(Fault::Undelivered("no".into())), |_| Some(Fault::Unrecorded("no".into()))];
    for input_fails in scripts {
        let (message, steps) = failure(Script { input_fails, ..Script::default() });
        assert!(message.ends_with("the last input was refused: no") && steps == 0, "{message}");
    }
}

#[test]
fn an_app_that_never_comes_to_the_front_is_given_up() {
    let (message, steps) = failure(Script { package: "launcher", ..Script::default() });
    assert!(message.ends_with("the screen is that of launcher, not of counter") && steps < 100, "{message}");
}
