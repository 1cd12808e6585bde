use tracelode_core::trace::{Capture, Input, Layout};

use crate::explore::{Avoided, Budget, Explorer, Strategy, Texts};

/// Page `nth` of a table whose most frequent word is York.
fn page(nth: usize) -> Capture {
    let row = |name: &str, city: &str| format!("\n   tr\n    td #name \"{name}\"\n    td #city \"{city}\"");
    let rows = [row(["Ann", "Bob", "Cy", "Di"][nth % 4], "York"), row("Ed", ["Hull", "Bath", "Rye", "Ely"][nth % 4])];
    let head = "\n  thead\n   tr\n    th #name \"Name\"\n    th #city \"City\"";
    let others = String::from_iter((0..12).map(|nth| format!("\n button #b{nth} +click")));
    let outline =
        format!("body\n input #search +edit\n button #next +click\n table{head}\n  tbody{}{others}", rows.concat());
    let mut widgets = Layout::sketch(&outline).into_widgets();
    widgets.iter_mut().for_each(|it| it.class = it.class.as_ref().map(|class| class.replace("android.widget.", "")));
    Capture { in_app: true, layout: Layout::new(widgets).unwrap(), ..Capture::default() }
}

fn inputs(strategy: Strategy, avoided: &[&str], seed: u64) -> Vec<Input> {
    let avoided = Avoided { names: avoided.iter().map(|&name| name.into()).collect(), account: None };
    let (mut explorer, mut nth) = (Explorer::new(strategy, Texts::default(), avoided), 0);
    explorer.start(seed, Budget { length: 100, spent: 0.0 }, page(0));
    let step = |_| {
        let input = explorer.choose()?;
        nth += usize::from(input == Input::Touch(2));
        explorer.sent(&input, page(nth), false, &[]);
        Some(input)
    };
    (0..100).map_while(step).collect()
}

fn pages_and_searches(inputs: &[Input]) -> bool {
    let searches = |it: &[Input]| it[3].text() == Some("York") && it[4].detail() == Some("ENTER");
    inputs.windows(5).any(|it| it[..3].iter().all(|input| *input == Input::Touch(2)) && searches(it))
}

#[test]
fn a_table_is_paged_through_and_then_searched_for_its_most_frequent_word() {
    let times = |strategy| (0..10).filter(|&seed| pages_and_searches(&inputs(strategy, &[], seed))).count();
    assert_eq!([times(Strategy::Calibrated), times(Strategy::Random)], [10, 0]);
}

#[test]
fn an_experiment_keeps_off_what_is_avoided() {
    let inputs = inputs(Strategy::Calibrated, &["next", "search"], 0);
    assert!(inputs.len() > 20 && inputs.iter().all(|input| !matches!(input.target(), Some(1 | 2))), "{inputs:?}");
}

#[test]
fn a_press_of_next_that_does_nothing_is_made_once_more() {
    let mut explorer =
        Explorer::new(Strategy::Calibrated, Texts::default(), Avoided { names: Vec::new(), account: None });
    explorer.start(0, Budget { length: 100, spent: 0.0 }, page(0));
    for (input, is_repeated) in [(Input::Touch(2), true), (Input::Touch(2), false)] {
        explorer.sent(&input, page(0), false, &[]);
        assert_eq!(explorer.experiments.idle.is_some(), is_repeated);
        assert!(!is_repeated || explorer.choose() == Some(input));
    }
}
