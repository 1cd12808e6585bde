use std::collections::BTreeSet;

use tracelode_core::trace::{Capture, Ending, Goal, Input, Judge, Layout, Reproduced};

use super::*;

fn screen(outline: &str) -> Capture {
    Capture { in_app: true, layout: Layout::sketch(outline), ..Capture::default() }
}

/// A list whose rows have a name and a button, with `more` below it.
fn list(names: &[&str], more: &str) -> Capture {
    let rows: String = names.iter().map(|name| format!("  Row\n   Text \"{name}\"\n   Icon #drop +click\n")).collect();
    screen(&format!("Frame\n Button #add \"Add\" +click\n ListView #list\n{rows} {more}"))
}

fn aim(recorded: &Capture, idx: usize, now: &Capture) -> Result<Input, String> {
    ReplayStep::new(0, Some(Input::Touch(idx)), Some(recorded), true).aim(now, &Landmarks::of(now))
}

#[test]
fn a_row_is_found_by_its_text_and_else_by_its_place() {
    let (recorded, drop_in_row) = (list(&["a", "b"], ""), |nth: usize| 5 + 3 * nth);
    let found = |names| aim(&recorded, drop_in_row(1), &list(names, ""));
    assert_eq!(found(&["new", "a", "b"]), Ok(Input::Touch(drop_in_row(2))));
    assert_eq!(found(&["b", "b", "b"]), Ok(Input::Touch(drop_in_row(1))));
    assert_eq!(found(&["x", "y", "z"]), Ok(Input::Touch(drop_in_row(1))));
    assert_eq!(found(&["a"]), Err("the screen had no Icon #drop".into()));
}

#[test]
fn a_control_keeps_its_id_or_its_label_and_its_screen() {
    let form = |first: &str| screen(&format!("Frame\n {first}\n Button #up +click\n Button #help +click"));
    let found = |now: &Capture| aim(&form("Button #save \"Save\" +click"), 1, now);
    assert_eq!(found(&form("Text\n Button #save \"Keep\" +click")), Ok(Input::Touch(2)));
    assert_eq!(found(&form("Text\n Button #keep \"Save\" +click")), Ok(Input::Touch(2)));
    assert_eq!(found(&form("Button #keep \"Keep\" +click")), Err("the screen had no Button \"Save\"".into()));
    let dialog = screen("Frame\n Button #yes \"Save\" +click\n Button #no \"Discard\" +click");
    assert!(aim(&form("Button #save \"Save\" +click\n Button \"Undo\" +click"), 1, &dialog).is_err());
}

fn verdict<const N: usize>(
    odd: [&Capture; N],
    usual: [&Capture; N],
    replayed: [&Capture; N],
    obstacle: Option<&str>,
) -> Reproduced {
    let masked = BTreeSet::from(["Text#clock".to_owned()]);
    let mut judge = Judge::new(Goal::Outcome(outcome(&odd, Some(&usual), masked)));
    for screen in replayed {
        judge.event();
        judge.screen(true, None, &screen.layout);
    }
    judge.verdict(&Ending { is_at_end: true, obstacle: obstacle.map(str::to_owned), symptom: None })
}

#[test]
fn the_wrong_row_is_told_from_the_right_one_whatever_else_differs() {
    let at = |names, time: &str| list(names, &format!("Text #clock \"{time}\""));
    let (odd, usual) = ([&at(&["a", "b"], "1"), &at(&["b"], "2")], [&at(&["x", "y"], "3"), &at(&["x"], "3")]);
    let before = at(&["a", "b"], "7");
    let noisy = list(&["b"], "Text #clock \"7\"\n Toast \"Gone\"\n Button #new +click");
    assert_eq!(verdict(odd, usual, [&before, &noisy], None), Reproduced::Yes);
    assert_eq!(verdict(odd, usual, [&before, &at(&["a"], "7")], None), Reproduced::No);
    assert_eq!(verdict(odd, usual, [&before, &at(&["a"], "7")], Some("gap")), Reproduced::Unreached("gap".into()));
    // With other rows, nothing says which should have gone.
    assert_eq!(verdict(odd, usual, [&at(&["p", "q"], "7"), &at(&["q"], "7")], None).into_str(), "unreached");
}

#[test]
fn with_other_content_the_kind_of_change_decides() {
    let counted = |names, count: usize| list(names, &format!("Text #count \"{count}\""));
    let odd = [&counted(&["a"], 1), &counted(&["a", "b"], 1)];
    let usual = [&counted(&["x"], 1), &counted(&["x", "y"], 2)];
    let before = counted(&["p", "q"], 2);
    assert_eq!(verdict(odd, usual, [&before, &counted(&["p", "q", "b"], 2)], None), Reproduced::Yes);
    assert_eq!(verdict(odd, usual, [&before, &counted(&["p", "q", "b"], 3)], None), Reproduced::No);
    let renamed = [&list(&["a"], "Text #total \"1\""), &list(&["a", "b"], "Text #total \"2\"")];
    assert_eq!(verdict(odd, usual, renamed, None).into_str(), "unreached");
}

#[test]
fn a_list_that_comes_back_is_set_against_what_it_last_showed() {
    let reader = &screen("Frame\n Button #archive +click");
    let odd = [&list(&["a", "b"], ""), reader, &list(&["a", "b"], "")];
    let usual = [&list(&["x", "y"], ""), reader, &list(&["y"], "")];
    let with = |names| verdict(odd, usual, [&list(&["new", "a", "b"], ""), reader, &list(names, "")], None);
    assert_eq!([with(&["new", "a", "b"]), with(&["new", "b"])], [Reproduced::Yes, Reproduced::No]);
}

#[test]
fn a_toast_counts_only_if_the_usual_step_brings_it_up() {
    let [plain, refused, other] = &["", "Toast \"Refused\"", "Toast \"Synced\""].map(|toast| list(&[], toast));
    let with = |after| verdict([plain, plain], [plain, refused], [plain, after], None);
    assert_eq!([plain, other, refused].map(with), [Reproduced::Yes, Reproduced::Yes, Reproduced::No]);
}

#[test]
fn only_the_same_crash_counts() {
    let (mut judge, ending) = (Judge::new(Goal::Crash("one".into())), Ending { is_at_end: true, ..Ending::default() });
    judge.crash("other");
    assert_eq!(judge.verdict(&ending), Reproduced::No);
    judge.crash("one");
    assert_eq!(judge.verdict(&Ending::default()), Reproduced::Yes);
}

#[test]
fn a_change_that_comes_by_itself_shows_in_a_wait_too() {
    let (full, empty) = (&list(&["a"], ""), &list(&[], ""));
    let after_a_wait = |screens: &[&Capture]| {
        let mut judge = Judge::new(Goal::Outcome(outcome(&[full, empty], Some(&[full, full]), BTreeSet::new())));
        screens.iter().for_each(|screen| judge.screen(true, None, &screen.layout));
        judge.idle();
        judge.verdict(&Ending { is_at_end: true, ..Ending::default() })
    };
    assert_eq!([after_a_wait(&[full]), after_a_wait(&[full, empty])], [Reproduced::No, Reproduced::Yes]);
}
