use tracelode_core::trace::{Assertion, Layout, Request};

use super::*;

/// A run is its screens, with a touch on the first widget between each two. A screen's first line is its activity.
fn steps(twins: &mut Twins, screens: &[String]) -> Vec<Step> {
    let mut add = |screen: &String| {
        let (activity, outline) = screen.split_once('\n').unwrap();
        Some(twins.add_screen(Some(activity), true, &Layout::sketch(outline)))
    };
    let ids = Vec::from_iter(screens.iter().map(&mut add));
    let step =
        |pair: &[_]| Step { kind: "touch".into(), target: Some(0), before: pair[0], after: pair[1], ..Step::default() };
    ids.windows(2).map(step).collect()
}

/// Of one pair, with the head's and the base's screens in each round.
fn findings(rounds: &[[&[String]; 2]]) -> Vec<Finding> {
    let mut twins = Twins::default();
    let round = |[head, base]: &[&[String]; 2]| Round { head: steps(&mut twins, head), base: steps(&mut twins, base) };
    let rounds = rounds.iter().map(round).collect();
    twins.findings(&[rounds])
}

fn told(rounds: &[[&[String]; 2]]) -> Vec<String> {
    let tell = |it: &Finding| format!("{} {:?}: {} / {}", it.places[0].seq, it.kind, it.expected, it.got);
    findings(rounds).iter().map(tell).collect()
}

fn list(names: &[&str], more: &str) -> String {
    let rows = String::from_iter(names.iter().map(|name| format!("  Row\n   Text #name \"{name}\"\n")));
    format!("List\nFrame\n Button #go \"Go\" +click\n Text \"People\"\n Text \"Help\"\n ListView\n{rows} {more}")
}

const ALL: [&str; 3] = ["Ann", "Bo", "Cy"];

#[test]
fn each_kind_of_difference_is_told_with_a_check_that_only_the_base_passes() {
    let text = |text: &str, min, max| Assertion::Text { text: text.into(), min, max, widget: None };
    let cases = [
        ("Text #n \"3\"", "Text #n \"3\" +click\n Text \"New\"", "", "", None),
        (
            "Text #n \"3_left\"",
            "Text #n \"4_left\"",
            "Text #n \"2_left\"",
            r#"0 Count: shows "2_left" / shows "4_left""#,
            Some(text("2_left", 1, None)),
        ),
        (
            "Box #b",
            "Box #b +click",
            "Box #b +click +checked",
            "0 Checked: has Box #b checked / has Box #b unchecked",
            Some(Assertion::Checked { widget: 11, is_checked: true }),
        ),
        (
            "Button #b",
            "Button #b +click +disabled",
            "Button #b +click",
            "0 Enabled: has Button #b enabled / has Button #b disabled",
            Some(Assertion::Enabled { widget: 11, is_enabled: true }),
        ),
        (
            "Field #q \"oak\" +edit",
            "Field #q +edit",
            "Field #q \"oak\" +edit",
            r#"0 Value: has "oak" in Field #q / has nothing in Field #q"#,
            Some(Assertion::Value { widget: 11, text: "oak".into() }),
        ),
        (
            "",
            "Text #error \"Refused\"",
            "",
            r#"0 Message: does not show "Refused" / shows "Refused""#,
            Some(text("Refused", 0, Some(0))),
        ),
    ];
    for (before, in_head, in_base, expected, assertion) in cases {
        let [head, base] = [in_head, in_base].map(|after| [list(&ALL, before), list(&ALL, after)]);
        let base = if assertion.is_none() { [base[0].clone(), list(&ALL, before)] } else { base };
        assert_eq!(told(&[[&head, &base]]).concat(), expected);
        assert_eq!(findings(&[[&head, &base]]).pop().and_then(|it| it.assertion), assertion);
    }
}

#[test]
fn rows_that_are_lost_doubled_or_in_another_order_are_found() {
    let after = |in_head: &[&str], in_base: &[&str]| {
        let [head, base] = [in_head, in_base].map(|names| [list(&ALL, ""), list(names, "Text \"Done\"")]);
        told(&[[&head, &base]]).concat()
    };
    assert_eq!(after(&["Ann"], &ALL), r#"0 Rows: shows 3 rows with "Bo" / shows 1 row without "Bo""#);
    assert_eq!(after(&["Ann", "Bo", "Bo"], &["Ann", "Bo"]), r#"0 Rows: shows "Bo" once / shows "Bo" twice"#);
    assert_eq!(after(&ALL, &["Cy", "Bo", "Ann"]), r#"0 Order: lists "Cy", "Bo", "Ann" / lists "Ann", "Bo", "Cy""#);
}

#[test]
fn a_dead_control_and_a_wrong_destination_are_found_and_a_renamed_page_is_not() {
    let (start, page) = (list(&ALL, ""), |name: &str| format!("{name}\nText \"Details\""));
    let after = |in_head: String, in_base| told(&[[&[start.clone(), in_head], &[start.clone(), in_base]]]).concat();
    assert_eq!(after(start.clone(), page("Item")), "0 NoEffect: is at Item / changes nothing");
    assert_eq!(after(page("Item"), list(&["Ann"], "")), "0 Destination: is at List / is at Item");
    assert_eq!(after(page("Entry"), page("Item")), "");
}

#[test]
fn other_words_classes_and_wrappers_hide_no_change_and_are_none() {
    let old = |names: &[&str]| list(names, &format!("Text #n \"{}_entries\"", names.len()));
    let new = |names: &[&str]| {
        let rows =
            String::from_iter(names.iter().map(|name| format!("   Card\n    Icon \"user\"\n    Label \"{name}\"\n")));
        let top = "List\nPage\n Label \"People\"\n Label \"Help\"\n Link #go \"Search\" +click\n Panel\n  RecyclerView";
        format!("{top}\n{rows} Label #n \"Total:{}\"", names.len())
    };
    let base = [&ALL[..], &["Ann", "Bo"], &ALL, &["Cy"]].map(old);
    assert_eq!(told(&[[&[&ALL[..], &["Ann", "Bo"], &ALL, &["Cy"]].map(new), &base]]), [""; 0]);
    let found = told(&[[&[&ALL[..], &["Ann", "Bo"], &ALL, &["Bo", "Cy"]].map(new), &base]]);
    assert_eq!(found, [r#"2 Rows: does not show "Bo" / shows "Bo""#]);
}

#[test]
fn a_change_is_one_finding_however_long_it_lasts_and_whatever_follows_from_it() {
    let total = |names: &[&str]| format!("Totals\nText \"Totals\"\nText #n \"{}_people\"", names.len());
    let run =
        |left: &[&str]| [total(&ALL), list(&ALL, ""), list(left, "Text \"Deleted\""), total(left), list(left, "")];
    assert_eq!(told(&[[&run(&ALL), &run(&["Ann", "Cy"])]]), [r#"1 Rows: does not show "Bo" / shows "Bo""#]);
}

#[test]
fn what_varies_within_the_base_or_does_not_come_again_is_noise() {
    let run = |ticket: u32| [0, ticket].map(|it| list(&ALL, &format!("Text #ticket \"No.{it}\"")));
    let [one, two, three] = [1, 2, 3].map(run);
    assert_eq!(told(&[[&one, &two], [&one, &two]]).len(), 1);
    assert_eq!(told(&[[&one, &two], [&one, &three]]), [""; 0]);
    assert_eq!(told(&[[&one, &two], [&two, &two]]), [""; 0]);
}

#[test]
fn a_note_that_goes_a_step_later_is_no_difference_and_one_that_stays_is() {
    let run =
        |notes: [bool; 3]| [0, 1, 2].map(|nth| list(&ALL[nth..], if notes[nth] { "Text #note \"Saved\"" } else { "" }));
    let base = run([true, false, false]);
    assert_eq!(told(&[[&run([true, true, false]), &base]]), [""; 0]);
    assert_eq!(told(&[[&run([true; 3]), &base]]), [r#"0 Text: does not show "Saved" / shows "Saved""#]);
}

#[test]
fn a_failure_counts_only_if_the_base_never_has_it() {
    let mut twins = Twins::default();
    let run = steps(&mut twins, &[list(&ALL, ""), list(&ALL, "")]);
    let thrown = |stack: &str| Failure { stack_id: stack.into(), description: "TypeError".into() };
    let lost = |port| Request {
        method: "GET".into(),
        url: format!("http://localhost:{port}/a/7"),
        status: Some(404),
        ..Request::default()
    };
    let got = |head: Step, base: Step| {
        let found = twins.findings(&[vec![Round { head: vec![head], base: vec![base] }]]);
        String::from_iter(found.into_iter().map(|it| it.got))
    };
    let with = |failures, requests| Step { failures, requests, ..run[0].clone() };
    assert_eq!(got(with(vec![thrown("a")], vec![]), run[0].clone()), "fails with TypeError");
    assert_eq!(got(with(vec![], vec![lost(1)]), run[0].clone()), "gets the status 404 for GET /a/:id");
    assert_eq!(got(with(vec![thrown("a")], vec![lost(1)]), with(vec![thrown("b")], vec![lost(2)])), "");
    assert_eq!(got(run[0].clone(), with(vec![thrown("b")], vec![])), "");
}

#[test]
fn a_record_that_has_differed_is_no_news_on_another_page() {
    let card = |name: &str| format!("Card\nText \"Card\"\nText \"Help\"\nText #title \"{name}\"");
    let run =
        |name| [card("Bo"), list(&ALL, ""), list(&["Ann", name], "Text \"Saved\""), list(&["Ann"], ""), card(name)];
    assert_eq!(told(&[[&run("Bo"), &run("Cy")]]).len(), 1);
}

#[test]
fn a_list_that_has_moved_as_a_whole_is_in_no_other_order() {
    let menu = " Menu\n  Text \"Cut\"\n  Text \"Copy\"\n  Text \"Paste\"\n  Text \"Undo\"\n";
    let (above, below) = (list(&ALL, "").replace(" ListView", &format!("{menu} ListView")), list(&ALL, &menu[1..]));
    assert_eq!(told(&[[&[list(&ALL, ""), above], &[list(&ALL, ""), below]]]), [""; 0]);
}
