//! Planted faults, and the steps that log them.

use super::*;

const APP: &str = r#"
data.saved = 0
[screens.main]
view = '''
Button #save "Save"
Button #look "Look"
Text #label "Ready"'''
tap.save = 'saved = saved + 1'
tap.look = 'open total'
[screens.total]
view = 'Text #total "{{ saved }}"'
"#;

/// A fault whose own keys start at line 7 of a file that it is the first of.
fn fault(id: &str, keys: &str) -> String {
    format!("[[faults]]\nid = '{id}'\nkind = 'k'\nwhat = 'w'\nneeds = 'n'\n{keys}\n")
}

fn planted(faults: &str, choice: &str) -> Result<Phone> {
    let files = [("app.toml", &*app(APP)), ("faults.toml", &format!("extends = 'app.toml'\n{faults}"))];
    open_among(&files, &format!("faults.toml{choice}")).map(Phone::new)
}

#[test]
fn hidden_damage_is_logged_when_it_is_done_and_when_it_first_shows() {
    let keys = "state.taps = 0\nbefore.'main.tap.save' = 'taps = taps + 1'\nwhen = 'taps == 2'";
    let mut phone = planted(&fault("lost", &format!("{keys}\ninstead.'main.tap.save' = ''")), "").unwrap();
    let logged = ["save", "save", "save", "label", "look"].map(|id| phone.tap(id).faults().join(""));
    assert_eq!(logged, ["", "lost", "", "", "lost"]);
    assert_eq!(phone.text("total"), "2");
    assert!(phone.key("BACK").tap("look").faults().is_empty());
}

#[test]
fn a_replacement_that_changes_nothing_is_not_logged() {
    let mut phone = planted(&fault("same", "when = 'true'\ninstead.'main.tap.save' = 'sound'"), "").unwrap();
    assert!(phone.tap("save").faults().is_empty() && phone.tap("look").faults().is_empty());
    assert_eq!(phone.text("total"), "1");
}

#[test]
fn a_replaced_widget_is_logged_while_it_shows_and_faults_can_be_chosen() {
    let faults = fault("gone", "when = 'saved == 1'\nwidgets.'main.label' = ''")
        + &fault("dead", "when = 'saved'\ninstead.'main.tap.look' = ''");
    for (choice, expected) in [("", "gone dead"), ("?faults=dead", "dead"), ("?faults=", "")] {
        assert_eq!(planted(&faults, choice).unwrap().tap("save").tap("look").faults().join(" "), expected);
    }
    let mut phone = planted(&faults, "").unwrap();
    assert!(phone.tap("save").all("label").is_empty());
    assert!(phone.tap("save").faults().is_empty());
    let unknown = planted(&faults, "?faults=daed").err().unwrap().to_string();
    assert!(unknown.ends_with("has no fault `daed` (did you mean `dead`?)"), "{unknown}");
}

#[test]
fn mistakes_in_a_fault_name_their_line() {
    for (keys, expected) in [
        ("when = 'true'", "3: the fault `f` replaces nothing"),
        ("when = 'true'\ninstead.'main.tap.svae' = ''", "8: unknown handler `main.tap.svae`"),
        ("when = 'true'\nwidgets.'main.nothing' = ''", "8: unknown widget `nothing`"),
        ("when = 'often'\ninstead.'main.back' = ''", "7: unknown variable `often`"),
        (
            "when = 'true'\ninstead.'main.back' = ''\nafter.'main.back' = 'saved = 0'",
            "9: `before` and `after` may only",
        ),
    ] {
        let message = planted(&fault("f", keys), "").err().unwrap().to_string();
        assert!(message.contains(&format!("faults.toml, line {expected}")), "{message}");
    }
}
