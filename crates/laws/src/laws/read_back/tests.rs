use tracelode_core::trace::{Assertion, Capture, Input};

use crate::sketch::{Run, page, table};

fn form(name: &str, visits: &str, more: &str) -> Capture {
    let fields = format!("\n  input #name \"{name}\"\n  input #visits \"{visits}\"{more}");
    page("/edit", &format!("body\n form{fields}\n  button \"Save\"\n  button \"Cancel\""))
}

fn list(row: &str) -> Capture {
    page("/list", &format!("body\n a \"Edit\"\n button #undo{}", table(&["Name|Visits", row, "Bob|7"])))
}

fn edited() -> Run {
    Run::on(form("Ann", "3", "")).fill("visits", "0")
}

#[test]
fn a_value_fails_in_its_row_if_it_is_blank_or_old_but_not_if_it_is_formatted() {
    let held = |row| edited().click("Save", list(row)).held("reads_back");
    assert_eq!(
        ["Ann|0", "Ann|0.00", "Ann|none yet", "Ann|", "Ann|3"].map(held),
        [true, true, true, false, false].map(Some)
    );
    assert_eq!(held("Cy|"), None);
}

#[test]
fn the_form_is_read_back_when_it_is_opened_again_and_after_a_reload() {
    let saved = || edited().click("Save", page("/done", "body\n a \"Edit\""));
    assert_eq!(saved().click("Edit", form("Ann", "0", "")).held("reads_back"), Some(true));
    let run = saved().click("Edit", form("Ann", "", ""));
    assert_eq!(run.failure().assertion, Assertion::Value { widget: 3, text: "0".into() });
    assert_eq!(saved().click("Edit", form("Bob", "", "")).held("reads_back"), None);
    assert_eq!(saved().send(Input::Launch, list("Ann|3")).held("survives_reload"), Some(false));
}

#[test]
fn every_choice_is_kept() {
    let pets = |second: &str| format!("\n  select #pets\n   option \"Rex\" +selected\n   option \"Tom\" {second}");
    let reopen = |second| {
        let saved = Run::on(form("Ann", "3", &pets("+selected"))).click("Save", list("Ann|3"));
        saved.click("Edit", form("Ann", "3", &pets(second))).held("reads_back")
    };
    assert_eq!([reopen("+selected"), reopen("")], [Some(true), Some(false)]);
}

#[test]
fn what_was_cancelled_or_undone_is_gone() {
    assert_eq!(edited().click("Cancel", list("Ann|3")).held("cancel_discards"), Some(true));
    assert_eq!(edited().click("Cancel", list("Ann|0")).held("cancel_discards"), Some(false));
    let undo = |row| {
        let undone = edited().click("Save", list("Ann|0")).click("undo", page("/done", "body\n a \"Edit\""));
        undone.click("Edit", list(row)).held("undo_restores")
    };
    assert_eq!([undo("Ann|3"), undo("Ann|0")], [Some(true), Some(false)]);
}

#[test]
fn a_refused_form_and_a_field_for_a_new_tag_are_not_judged() {
    assert_eq!(edited().click("Save", form("Ann", "3", "\n  p \"Too few\"")).held("reads_back"), None);
    let tags = "\n  div\n   input #tag\n   button \"Add\"";
    let run = Run::on(form("Ann", "3", tags)).fill("tag", "red").click("Save", list("Ann|3"));
    assert_eq!(run.click("Edit", form("Ann", "3", tags)).held("reads_back"), Some(true));
}

#[test]
fn a_row_with_the_old_name_is_the_record_only_if_there_is_no_other_page() {
    let held = |pager: &str| {
        let list = page("/list", &format!("body{}{pager}", table(&["Name|Visits", "Ann|3"])));
        Run::on(form("Ann", "3", "")).fill("name", "Amy").click("Save", list).held("reads_back")
    };
    assert_eq!([held(""), held("\n a \"Next\"")], [Some(false), None]);
}

#[test]
fn a_button_may_fill_in_the_open_form_and_closing_it_may_keep_a_draft() {
    let with = |visits, button: &str| form("Ann", visits, &format!("\n  button \"{button}\""));
    let reopened = edited().click("Save", list("Ann|0")).click("Edit", with("0", "Five"));
    assert_eq!(reopened.click("Five", with("5", "Five")).held("reads_back"), None);
    let closed = Run::on(with("3", "Close")).fill("visits", "0").click("Close", list("Ann|0"));
    assert_eq!(closed.held("cancel_discards"), None);
}
