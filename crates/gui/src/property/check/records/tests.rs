use std::collections::BTreeSet;
use std::sync::Arc;

use tracelode_core::trace::{Assertion, Input};

use crate::property::mock_admin::{FILE, Fault, Site, fuzz};
use crate::property::{Check, CheckedStep, Event, RunChecker, Scene, Spec, WidgetPattern};

fn spec() -> Arc<Spec> {
    Arc::new(Spec::parse(FILE).unwrap())
}

/// A step is a selector to tap, `SELECTOR=TEXT` to type, `double SELECTOR`, or `BACK`.
fn play(fault: Fault, steps: &[&str]) -> Vec<Check> {
    let (spec, mut site) = (spec(), Site::new(fault));
    let mut run_checker = RunChecker::new(Arc::clone(&spec));
    for (seq, step) in (0..).zip(steps) {
        let before = site.layout();
        let find = |selector: &str| selector.parse::<WidgetPattern>().unwrap().find(&before, |_| true).expect(selector);
        let input = match step.split_once('=') {
            Some((field, text)) => Input::SetText(find(field), text.into()),
            None if let Some(widget) = step.strip_prefix("double ") => Input::DoubleTouch(find(widget)),
            None if *step == "BACK" => Input::Key("BACK".into(), None),
            None => Input::Touch(find(step)),
        };
        site.send(&input);
        let [before, after] = [&before, &site.layout()].map(|it| Some(Arc::new(Scene::new(&spec, it, ""))));
        run_checker.push(CheckedStep {
            seq,
            event: Event::of(&input),
            before,
            after,
            is_after_loss: false,
            crash: None,
        });
    }
    run_checker.finish();
    run_checker.checks().collect()
}

fn lines(fault: Fault, steps: &[&str]) -> Vec<String> {
    play(fault, steps).iter().map(|check| check.line(&spec()).to_string()).collect()
}

const EDIT: &str = "\"Edit\"";

#[test]
fn a_violation_names_its_field_and_says_what_a_test_can_check() {
    let [check] = &play(Fault::ZeroIsNotSaved, &[EDIT, "#visits=0", "#save"])[..] else { panic!() };
    let summary = "after `update` on \"Ada\", expected \"Ada\" with `visits` \"0\", but the screen shows no `visits`";
    assert_eq!((check.summary(&spec()).as_deref(), check.field(&spec())), (Some(summary), Some("visits")));
    let cell = "#visits".parse::<WidgetPattern>().unwrap().find(&Site::new(Fault::None).layout(), |_| true);
    assert_eq!(check.assertion(), cell.map(|widget| Assertion::Differs { widget }).as_ref());
}

#[test]
fn an_update_of_one_field_must_leave_the_others_alone() {
    let steps = ["\"Edit\" @2", "#city=Ely", "#save", "\"View\" @2"];
    assert_eq!(lines(Fault::None, &steps), ["2-2 update: held"]);
    assert_eq!(lines(Fault::PlanIsReset, &steps), ["2-3 update: wrong_behaviour"]);
}

#[test]
fn a_verdict_waits_for_the_page_of_the_list_that_has_the_item() {
    let steps = ["\"Add\"", "#name=Gus", "#city=Ely", "#visits=0", "#save", "\"Next\""];
    assert_eq!(lines(Fault::None, &steps[..5]), ["4-4 create: unknown"]);
    assert_eq!(lines(Fault::None, &steps), ["4-5 create: held"]);
    assert_eq!(lines(Fault::ZeroIsNotSaved, &steps), ["4-5 create: data_loss"]);
}

#[test]
fn a_silent_refusal_a_namesake_and_a_screen_from_the_history_are_no_alarm() {
    assert_eq!(lines(Fault::None, &[EDIT, "#visits=-1", "#save", "\"Home\""]), ["2-2 update: unknown"]);
    // The Ed on the second page is not the new one.
    let namesake = ["\"Add\"", "#name=Ed", "#city=Ely", "#visits=1", "#save", "#query=York", "#find"];
    assert_eq!(lines(Fault::None, &namesake), ["5-6 search: held", "4-4 create: unknown"]);
    assert_eq!(lines(Fault::None, &[EDIT, "#city=Ely", "#save", "BACK", "\"Home\""]), ["2-2 update: held"]);
}

#[test]
fn a_double_click_may_save_a_form() {
    assert_eq!(lines(Fault::None, &[EDIT, "#city=Ely", "double #save", "\"Home\""]), [""; 0]);
}

#[test]
fn fuzz_holds_every_operation_of_a_sound_site_and_violates_none() {
    let (spec, checks) = (spec(), fuzz(&spec(), Fault::None, 40).0);
    assert_eq!(Vec::from_iter(checks.iter().filter_map(|check| check.summary(&spec))), [""; 0]);
    for [name, ..] in spec.operations() {
        assert!(checks.iter().any(|it| it.operation(&spec) == Some(name) && it.verdict() == "held"), "{name}");
    }
}

#[test]
fn fuzz_finds_each_fault_and_blames_only_its_field_or_operation() {
    let faults = [
        (Fault::ZeroIsNotSaved, "visits"),
        (Fault::OffIsNotSaved, "active"),
        (Fault::PlanIsReset, "plan"),
        (Fault::FormShowsNoCity, "city"),
        (Fault::NameIsNotSaved, "update"),
        (Fault::DeleteDoesNothing, "delete"),
        (Fault::SearchSkipsCity, "search"),
        (Fault::SearchFindsAll, "search"),
    ];
    for (fault, blamed) in faults {
        let (spec, checks) = (spec(), fuzz(&spec(), fault, 6).0);
        let violations = checks.iter().filter(|check| check.violation().is_some());
        let mut found = BTreeSet::from_iter(violations.map(|check| check.field(&spec).or(check.operation(&spec))));
        // A search may be the first to miss the new name.
        found.retain(|it| fault != Fault::NameIsNotSaved || *it != Some("search"));
        assert_eq!(found, BTreeSet::from([Some(blamed)]), "{fault:?}");
    }
}
