use tracelode_core::trace::{Hints, Layout};

use super::offers::{REDO, UNDO, key};
use super::*;

fn shown(package: &str, outline: &str) -> Capture {
    Capture {
        package: package.into(),
        activity: None,
        in_app: package == "app",
        layout: Layout::sketch(outline),
        ..Capture::default()
    }
}

fn started(strategy: Strategy, seed: u64, shown: Capture) -> Explorer {
    let mut explorer = Explorer::new(strategy, Texts::default(), Avoided::default());
    explorer.start(seed, Budget { length: 100, spent: 0.5 }, shown);
    explorer
}

#[test]
fn another_app_gets_only_back_and_then_a_launch_and_after_a_crash_only_the_launch() {
    let other = || shown("browser", "Frame\n Button #permission_allow +click");
    let mut explorer = started(Strategy::Random, 0, other());
    assert_eq!(explorer.choose(), Some(key("BACK", None)));
    explorer.sent(&key("BACK", None), other(), false, &[]);
    assert_eq!(explorer.choose(), Some(Input::Launch));
    explorer.sent(&Input::Launch, shown("app", "Button +click"), false, &[]);
    explorer.sent(&Input::Touch(0), other(), true, &[]);
    assert_eq!(explorer.choose(), Some(Input::Launch));
}

#[test]
fn a_permission_is_granted() {
    let dialog = "Frame\n Button #permission_deny_button +click\n Button #permission_allow_button +click";
    let mut explorer = started(Strategy::Random, 0, shown("com.google.android.permissioncontroller", dialog));
    assert_eq!(explorer.choose(), Some(Input::Touch(2)));
}

#[test]
fn typing_mostly_goes_on_to_fill_the_form_and_save_it() {
    let form = || shown("app", "Form\n Edit #a +edit\n Edit #b +edit\n Button #cancel +click\n Button #save +click");
    let is_saved = |&seed: &u64| {
        let mut explorer = started(Strategy::Random, seed, form());
        let draw = || {
            explorer.forms.abandon();
            explorer.choose().unwrap()
        };
        let mut input = std::iter::repeat_with(draw).find(|it| it.text().is_some() && it.target() == Some(1)).unwrap();
        let mut sent = Vec::new();
        while sent.len() < 4 && !matches!(input, Input::Touch(_)) {
            explorer.sent(&input, form(), false, &[]);
            input = explorer.choose().unwrap();
            sent.push(input.target());
        }
        sent[0] == Some(2) && input == Input::Touch(4)
    };
    assert!((65..95).contains(&(0..100).filter(is_saved).count()));
}

/// The visits to the last of six rooms. In each, one door leads on and three lead back to the first.
fn visits_to_the_deepest(strategy: Strategy, seed: u64) -> usize {
    let room = |nth: usize| {
        let doors: String = ["on", "a", "b", "c"].map(|door| format!(" Button #{door}{nth} +click\n")).concat();
        shown("app", &format!("Frame\n{doors}"))
    };
    let (mut explorer, mut at, mut visits) = (started(strategy, seed, room(0)), 0, 0);
    for step in 0..2000 {
        let Some(input) = explorer.choose().filter(|_| step % 100 != 99) else {
            at = 0;
            explorer.start(seed + step, Budget { length: 100, spent: 0.5 }, room(0));
            continue;
        };
        at = if input == Input::Touch(1) { (at + 1) % 6 } else { 0 };
        visits += usize::from(at == 5);
        explorer.sent(&input, room(at), false, &[]);
    }
    visits
}

#[test]
fn calibration_reaches_a_deep_state_far_more_often_and_repeats_with_its_seed() {
    let [random, calibrated, again] =
        [Strategy::Random, Strategy::Calibrated, Strategy::Calibrated].map(|it| visits_to_the_deepest(it, 1));
    assert!(calibrated > 30 && calibrated > 8 * random && again == calibrated, "{random} {calibrated} {again}");
}

/// For each of many seeds, the input that came after the first `cause`, in an app whose screens follow from `next`.
fn sequels_of(cause: &Input, first: &Capture, next: impl Fn(&Input, usize) -> Capture) -> Vec<Input> {
    let mut sequels = Vec::new();
    for seed in 0..100 {
        let mut explorer = started(Strategy::Calibrated, seed, first.clone());
        explorer.run.records = ENOUGH_RECORDS;
        let mut last = None;
        for step in 0..40 {
            let input = explorer.choose().unwrap();
            if last.as_ref() == Some(cause) {
                sequels.push(input.clone());
                break;
            }
            explorer.sent(&input, next(&input, step), false, &[]);
            last = Some(input);
        }
    }
    sequels
}

fn share_of(wanted: &Input, inputs: &[Input]) -> f64 {
    inputs.iter().filter(|it| *it == wanted).count() as f64 / inputs.len() as f64
}

fn buttons(count: usize) -> String {
    String::from_iter((0..count).map(|nth| format!(" Button #b{nth} +click\n")))
}

#[test]
fn a_button_that_a_step_enabled_is_often_pressed_next() {
    let page = |flags: &str| shown("app", &format!("Frame\n Button #publish +click{flags}\n{}", buttons(20)));
    let next = |input: &Input, _| page(if *input == Input::Touch(2) { "" } else { " +disabled" });
    let share = share_of(&Input::Touch(1), &sequels_of(&Input::Touch(2), &page(" +disabled"), next));
    assert!(share > 0.35, "{share}");
}

#[test]
fn an_undo_that_had_an_effect_is_often_redone() {
    let page = |step: usize| Capture {
        hints: Hints { is_desktop: true, hears_keys: true, ..Hints::default() },
        ..shown("app", &format!("Frame\n Text \"{step}\"\n{}", buttons(20)))
    };
    let share = share_of(&key(REDO, None), &sequels_of(&key(UNDO, None), &page(99), |_, step| page(step)));
    assert!(share > 0.3, "{share}");
}

#[test]
fn no_input_is_sent_on_and_on_to_a_screen_that_ignores_it() {
    let page = || shown("app", "Frame\n Box\n  Edit #search +edit\n  Button #options +click\n Button #help +click");
    for seed in 0..20 {
        let mut explorer = started(Strategy::Calibrated, seed, page());
        let step = |_| explorer.choose().inspect(|input| _ = explorer.sent(input, page(), false, &[]));
        let inputs = Vec::from_iter((0..100).map_while(step));
        assert!(inputs.chunk_by(PartialEq::eq).all(|same| same.len() <= 2), "{inputs:?}");
    }
}

#[test]
fn the_way_off_a_new_page_is_a_control_that_it_shares_with_others() {
    let page = |route: &str, rest: &str| Capture {
        activity: Some(route.into()),
        ..shown("app", &format!("Frame\n Button #home +click\n{rest}"))
    };
    let home = || page("/", &buttons(20));
    let times_home = |first: usize| {
        let goes_home = |&seed: &u64| {
            let mut explorer = started(Strategy::Calibrated, seed, page("/about", " Button #licence +click"));
            explorer.sent(&Input::Touch(first), home(), false, &[]);
            let help = page("/help", " Button #index +click\n Button #print +click");
            explorer.sent(&Input::Touch(2), help, false, &[]);
            explorer.choose() == Some(Input::Touch(1))
        };
        (0..2000).filter(goes_home).count()
    };
    let (known, unknown) = (times_home(1), times_home(2));
    assert!(known > unknown * 5 / 4, "{known} {unknown}");
}

#[test]
fn a_new_form_is_mostly_filled_as_soon_as_it_comes_up() {
    let page = |form: &str| shown("app", &format!("Frame\n Box\n  Button #open +click\n{form}{}", buttons(20)));
    let editor = " Form\n  Edit #title +edit\n  Button #save +click\n";
    let next = |input: &Input, _| page(if *input == Input::Touch(2) { editor } else { "" });
    let sequels = sequels_of(&Input::Touch(2), &page(""), next);
    let typed = sequels.iter().filter(|input| input.text().is_some()).count();
    assert!(typed * 10 > sequels.len() * 6, "{typed} of {}", sequels.len());
}

#[test]
fn most_runs_wander_once_the_app_has_had_its_repeats_and_none_before() {
    let page = |step: usize| shown("app", &format!("Frame\n Text \"{step}\"\n{}", buttons(5)));
    let wandering = |steps: usize| {
        let mut explorer = started(Strategy::Calibrated, 0, page(0));
        for step in 1..=steps {
            let input = explorer.choose().unwrap();
            explorer.sent(&input, page(step), false, &[]);
        }
        let wanders = |&seed: &u64| {
            explorer.start(seed, Budget { length: 100, spent: 0.5 }, page(0));
            !explorer.has_goals()
        };
        (0..100).filter(wanders).count()
    };
    assert_eq!(wandering(20), 0);
    assert!((60..90).contains(&wandering(600)));
}
