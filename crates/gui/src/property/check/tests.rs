//! Runs are written as steps such as `tap delete 0`, each with the screen after it.

use std::sync::Arc;

use tracelode_core::trace::{Assertion, Flags, Layout};

use super::*;
use crate::property::{Scene, Spec};

const SPEC: &str = r##"
harmless = [{ tap = "#tab" }]
[data.todo]
rows = "#row"
name = "#title"
on = "#list"
flags.done = "#tick :checked"
views = [{ on = '#tab "Open"', only = { done = false } }, { on = "#query :filled", partial = true }, {}]
counts = [{ from = "#count" }]
[[operations]]
name = "add"
kind = "create"
events = [{ type = "#draft" }, { key = "ENTER" }]
[[operations]]
name = "tick"
kind = "update"
events = [{ tap = "#tick" }]
toggle = "done"
[[operations]]
name = "delete"
kind = "delete"
events = [{ tap = "#delete" }, { tap = "#confirm", optional = true }]
[[operations]]
name = "find"
kind = "search"
events = [{ type = "#query" }]
[[operations]]
name = "open"
kind = "read"
events = [{ hold = "#row" }]
[[operations]]
name = "edit"
kind = "update"
events = [{ tap = "#title" }, { type = "#edit" }, { key = "ENTER" }]
"##;

/// Rows such as `a b!`, of which the second is done, and `~c` is being edited; `#id=text` sets a widget, `scrolls` and `loading` say so, and
/// `-` leaves the list out.
fn screen(words: &str) -> Layout {
    let (widgets, rows): (Vec<&str>, Vec<&str>) = words.split_whitespace().partition(|word| word.starts_with('#'));
    let mut outline = String::from("Frame\n Button #other +click\n");
    for id in ["draft", "query", "tab", "count", "confirm", "heading"] {
        let text = widgets.iter().find_map(|word| word.strip_prefix(&format!("#{id}=")));
        let flags = if ["draft", "query"].contains(&id) { "+edit" } else { "+click" };
        if text.is_some() || ["draft", "query", "tab"].contains(&id) {
            outline += &format!(" View #{id} \"{}\" {flags}\n", text.unwrap_or_default());
        }
    }
    outline += if rows.contains(&"loading") { " ProgressBar #bar\n" } else { "" };
    outline += if rows.contains(&"-") { "" } else { " ListView #list\n" };
    for row in rows.iter().filter(|word| !["scrolls", "loading", "-"].contains(word)) {
        let (name, checked) = (row.trim_end_matches('!'), if row.ends_with('!') { "+checked" } else { "" });
        let name =
            name.strip_prefix('~').map_or(format!("#title \"{name}\""), |text| format!("#edit \"{text}\" +edit"));
        outline += &format!("  Row #row\n   Text {name}\n   Box #tick +click {checked}\n   Icon #delete +click\n");
    }
    let mut widgets = Layout::sketch(&outline).widgets().to_vec();
    widgets[0].flags = widgets[0].flags | Flags::SCROLLABLE.when(rows.contains(&"scrolls"));
    Layout::new(widgets).unwrap()
}

fn checks(first: &str, steps: &[(&str, &str)]) -> (Arc<Spec>, Vec<Check>) {
    checks_by(SPEC, first, steps)
}

fn checks_by(file: &str, first: &str, steps: &[(&str, &str)]) -> (Arc<Spec>, Vec<Check>) {
    let spec = Arc::new(Spec::parse(file).unwrap());
    let (mut run_checker, mut layout) = (RunChecker::new(Arc::clone(&spec)), screen(first));
    for (seq, (event, after)) in (0..).zip(steps) {
        let words: Vec<&str> = event.split(' ').collect();
        let find = |nth: usize| {
            let id = format!("app:id/{}", words[1]);
            (0..layout.widgets().len()).filter(|&idx| layout.widgets()[idx].id() == Some(&id)).nth(nth)
        };
        let nth = words.get(2).and_then(|it| it.parse().ok()).unwrap_or(0);
        let event = match words[0] {
            "tap" => Event::new("touch", find(nth), None, None),
            "hold" => Event::new("long_touch", find(nth), None, None),
            "type" => Event::new("set_text", find(0), Some(words[2]), None),
            "enter" => Event::new("key", None, None, Some("KEYCODE_ENTER")),
            kind => Event::new(kind, None, None, None),
        };
        // After `>` comes what the screen turns into before the next event.
        let (first, later) = after.split_once('>').unwrap_or((after, after));
        let [before, after] = [&layout, &screen(first)].map(|it| Some(Arc::new(Scene::new(&spec, it, ""))));
        let crash = words.contains(&"crashing").then(Crash::default);
        run_checker.push(CheckedStep {
            seq,
            event,
            before,
            after,
            is_after_loss: words.contains(&"after-loss"),
            crash,
        });
        layout = screen(later);
    }
    run_checker.finish();
    let checks = run_checker.checks().collect();
    (spec, checks)
}

#[track_caller]
fn assert_verdicts(first: &str, steps: &[(&str, &str)], expected: &[&str]) {
    let (spec, checks) = checks(first, steps);
    assert_eq!(Vec::from_iter(checks.iter().map(|check| check.line(&spec).to_string())), expected);
}

#[test]
fn a_sound_app_holds() {
    let steps = [
        ("type draft b", "a #draft=b"),
        ("enter", "a b #count=2"),
        ("tap tick 1", "a b!"),
        ("tap tab", "a #tab=Open"),
        ("launch", "a b!"),
        ("hold row 1", "- #heading=b"),
        ("tap tab", "a b!"),
        ("tap delete 0", "- #confirm=Sure"),
        ("tap confirm", "b!"),
        ("type query b", "b! #query=b"),
    ];
    let expected = [
        "0-1 add: held",
        "2-2 tick: held",
        "4-4 restart: held",
        "5-5 open: held",
        "7-8 delete: held",
        "9-9 find: held",
    ];
    assert_verdicts("a", &steps, &expected);
}

#[test]
fn the_kinds_of_violation_are_told_apart() {
    let adds = |after| [("type draft b", "a #draft=b"), ("enter", after)];
    let then = |after, next| [&adds(after)[..], &[next]].concat();
    assert_verdicts("a", &then("a", ("launch", "a")), &["0-1 add: wrong_behaviour"]);
    assert_verdicts("a", &then("a", ("launch", "a b")), &["0-1 add: late_update"]);
    assert_verdicts("a", &then("b", ("launch", "b")), &["0-1 add: data_loss"]);
    assert_verdicts("a", &then("a b", ("launch", "a")), &["0-1 add: held", "2-2 restart: data_loss"]);
    assert_verdicts("a", &[adds("")[0], ("enter crashing", "-")], &["0-1 add: crash"]);
    let waits = [("tap bar", "- loading"); 4];
    assert_verdicts("a", &[&adds("- loading")[..], &waits].concat(), &["0-5 add: endless_loading"]);
    assert_verdicts("a", &[&adds("- loading")[..], &waits[1..], &[("tap bar", "a b")]].concat(), &["0-5 add: held"]);
}

#[test]
fn a_violation_has_the_expected_and_the_shown_data() {
    let (spec, checks) = checks("a b! c", &[("tap tab", "a c #tab=Open"), ("tap delete 1", "a c #tab=Open #count=2")]);
    let summary = "after `delete` on \"c\", expected \"a\", but the screen shows \"a\", \"c\"";
    assert_eq!(checks[0].summary(&spec).unwrap(), summary);
    assert_eq!(checks[0].model.as_deref(), Some("\"a\", \"b\" (done)"));
}

#[test]
fn wrong_rows_flags_counts_filters_results_and_details_are_violations() {
    assert_verdicts("a b", &[("tap tick 0", "a b!")], &["0-0 tick: wrong_behaviour"]);
    assert_verdicts("a a", &[("tap delete 0", "")], &["0-0 delete: data_loss"]);
    assert_verdicts("a b", &[("tap delete 0", "b #count=2")], &["0-0 delete: wrong_behaviour"]);
    assert_verdicts("a b!", &[("tap tab", "a b! #tab=Open"), ("launch", "a b!")], &["0-0 -: wrong_behaviour"]);
    assert_verdicts("ab cb", &[("type query b", "ab #query=b")], &["0-0 find: wrong_behaviour"]);
    assert_verdicts("a b", &[("hold row 0", "- #heading=b")], &["0-0 open: wrong_behaviour"]);
}

#[test]
fn what_cannot_be_known_is_no_alarm() {
    // An event that the file does not know, a missing one, and text that was left in a field.
    assert_verdicts("a b", &[("tap other", "c"), ("tap delete 0", "")], &["1-1 delete: held"]);
    assert_verdicts("a b", &[("tap tab", "a b>b"), ("tap delete 0 after-loss", "")], &["1-1 delete: held"]);
    assert_verdicts("a", &[("type draft b", "a #draft=b"), ("tap tab", "a b")], &[]);
    // The field did not take the text.
    assert_verdicts("a", &[("type draft b", "a #draft=x"), ("enter", "a x")], &[]);
    // The new row may be out of sight, and the deleted one may have a twin that was.
    assert_verdicts(
        "a scrolls",
        &[("type draft b", "a scrolls #draft=b"), ("enter", "a scrolls")],
        &["0-1 add: unknown"],
    );
    assert_verdicts("a b scrolls", &[("tap delete 0", "b a scrolls")], &["0-0 delete: unknown"]);
    // An app need not trim a query.
    assert_verdicts("ab", &[("type query b\t", "#query=b")], &["0-0 find: unknown"]);
    // Done items were never seen.
    assert_verdicts("a #tab=Open", &[("tap tab", "a b!")], &[]);
}

#[test]
fn an_open_edit_leaves_a_tap_and_typing_into_another_row_in_doubt() {
    let edit = |first, second, typed, saved| [("tap title 0", first), second, ("type edit c", typed), ("enter", saved)];
    assert_verdicts("a b", &edit("~a b", ("tap edit", "~a b"), "~c b", "c b"), &["0-3 edit: held"]);
    assert_verdicts("a b", &edit("~a b", ("tap title 0", "~a ~b"), "~c ~b", "c b"), &[]);
    assert_verdicts("a b", &[("tap title 0", "~a b"), ("tap delete 1", "a b")], &[]);
}

#[test]
fn a_slow_screen_and_a_dropped_input_are_no_alarm() {
    assert_verdicts("a b", &[("tap delete 0", "a b>b"), ("tap tab", "b")], &["0-0 delete: held"]);
    assert_verdicts("a b", &[("tap delete 0", "a b"), ("tap delete 0", "b")], &["1-1 delete: held"]);
    assert_verdicts("a b", &[("tap delete 0", "a b")], &[]);
    assert_verdicts("a b", &[("tap delete 0", "a b"); 2], &["1-1 delete: wrong_behaviour"]);
}

#[test]
fn one_bug_is_not_counted_again_in_what_follows_from_it() {
    let steps = [("tap delete 0", "a"), ("tap tick 0", "a!"), ("launch", "b"), ("tap delete 0", "")];
    assert_verdicts("a b", &steps, &["0-0 delete: data_loss", "1-1 tick: unknown", "3-3 delete: held"]);
}

#[test]
fn a_container_that_a_deep_list_has_twice_may_be_either() {
    let folders = r##"
        other_events = "harmless"
        [data.folder]
        inside = "folder"
        open = "#heading"
        top = "Home"
        rows = "#row"
        name = "#title"
        on = "#list"
        views = [{ on = "#query :filled", partial = true, deep = true }, {}]
        [[operations]]
        name = "add"
        kind = "create"
        events = [{ type = "#draft" }, { key = "ENTER" }]"##;
    let violations = |results| {
        let adds = [("type draft b", "a #heading=Home #draft=b"), ("enter", "a b #heading=Home")];
        let steps = [&adds[..], &[("type query b", results), ("tap row", "inner #heading=b")]].concat();
        checks_by(folders, "a #heading=Home", &steps).1.iter().filter(|check| check.violation().is_some()).count()
    };
    assert_eq!([violations("b b #query=b"), violations("b #query=b")], [0, 1]);

    // The one that is deleted may be in `a`, which was never open.
    let deleting =
        format!("{folders}\n[[operations]]\nname = 'delete'\nkind = 'delete'\nevents = [{{ tap = '#delete' }}]");
    let steps = [("type query b", "b b #query=b"), ("tap delete 1", "a b #heading=Home")];
    assert_eq!(checks_by(&deleting, "a b #heading=Home", &steps).1[0].verdict(), "unknown");
}

/// Two more updates that begin with the tap of `edit`, and a second `read` that begins with the press of `open`.
const ALIKE: &str = r##"
[[operations]]
name = "annotate"
kind = "update"
effect = "none"
events = [{ tap = "#title" }, { type = "#draft" }, { key = "ENTER" }]
expect = '#heading "{new}"'
[[operations]]
name = "retitle"
kind = "update"
events = [{ tap = "#title" }, { type = "#edit" }, { key = "ENTER" }]
[[operations]]
name = "count"
kind = "read"
events = [{ hold = "#row" }]
expect = "#count"
"##;

#[test]
fn operations_that_begin_with_the_same_event_are_each_checked() {
    let lines = |steps: &[(&str, &str)]| {
        let (spec, checks) =
            checks_by(&(SPEC.replace("{ type = \"#draft\" }, ", "{ type = \"#new\" }, ") + ALIKE), "a", steps);
        Vec::from_iter(checks.iter().map(|check| check.line(&spec).to_string()))
    };
    // `edit` takes the text for one in another field of its form, and is then left behind.
    let annotate = |after| [("tap title", "-"), ("type draft b", "- #draft=b"), ("enter", after)];
    assert_eq!(lines(&annotate("- #heading=b")), ["0-2 annotate: held"]);
    assert_eq!(lines(&annotate("- #heading=c")), ["0-2 annotate: wrong_behaviour"]);
    let edit = [("tap title", "~a"), ("type edit b", "~b"), ("enter", "b")];
    assert_eq!(lines(&edit), ["0-2 edit: held", "0-2 retitle: held"]);
    assert_eq!(lines(&[("hold row", "- #heading=a")]), ["0-0 count: wrong_behaviour", "0-0 open: held"]);
}

#[test]
fn a_violation_says_what_a_test_can_check() {
    let assertion = |first, step| checks(first, &[step]).1[0].assertion().cloned();
    let rows = |text: &str, min, max| Some(Assertion::Text { text: text.into(), min, max, widget: Some(5) });
    assert_eq!(assertion("a b", ("tap delete 0", "a b c")), rows("a", 0, Some(0)));
    assert_eq!(assertion("a b c", ("tap delete 0", "c")), rows("b", 1, None));
    assert_eq!(assertion("a b", ("tap tick 0", "a b!")), Some(Assertion::Differs { widget: 6 }));
}
