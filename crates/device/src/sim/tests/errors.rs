//! Mistakes in a file, and files that ask for too much.

use super::*;

#[track_caller]
fn assert_refused(text: &str, expected: &str) {
    let tap = |device| Phone::new(device).try_input(Input::Touch(1)).err().expect("an error").to_string();
    let message = open_among(&[("app.toml", text)], "app.toml").map_or_else(|error| error.to_string(), tap);
    assert!(message.contains(&format!("app.toml, line {expected}")), "{message}");
}

/// An app whose view starts at line 8, and whose script starts at line 11 if the view has one line.
fn with(view: &str, script: &str) -> String {
    let head = "state.count = 0\ncollections.items.fields = { name = '' }\n[screens.main]\nvars = { typed = '' }";
    app(&format!("{head}\nview = '''\n{view}\n'''\ntap.go = '''\n{script}\n'''"))
}

#[test]
fn mistakes_in_keys_name_their_line() {
    assert_refused(&app("[screens.main]\nveiw = ''"), "4: unknown field `veiw`");
    assert_refused(&app("[screens.mian]\nview = ''"), "2: unknown screen `main` (did you mean `mian`?)");
    assert_refused(&app("[screens.main]"), "3: the screen `main` has no `view`");
    for (line, expected) in [
        ("drop_rate = 2", "3: `drop_rate` must be from 0 to 1"),
        ("state.now = 2", "3: the name `now` is taken"),
        ("state.day = 2026-01-01", "3: put a date or a time in quotes"),
        ("derived = { a = 'b', b = 'a' }", "3: unknown variable `b`"),
        ("collections.c = { fields = { a = 1 }, records = [{ b = 2 }] }", "3: unknown field `b`"),
    ] {
        assert_refused(&app(&format!("{line}\nscreens.main.view = ''")), expected);
    }
}

#[test]
fn mistakes_in_a_view_name_their_line() {
    for (view, expected) in [
        ("Text\n\nButon #go", "10: unknown kind of widget `Buton` (did you mean `Button`?)"),
        ("Text #go \"{{ cuont }}\"", "8: unknown variable `cuont` (did you mean `count`?)"),
        ("Text #go \"{{ item.nmae }}\"; for item in items", "8: unknown field `nmae`"),
        ("Text #go \"{{ count|mony }}\"", "8: unknown filter `mony` (did you mean `money`?)"),
        ("Text #go \"{{ count\"", "8: `{{` is not closed"),
        ("Text #go Hello", "8: expected a text in double quotes"),
        ("Text #go; rows 3", "8: a Text takes no `rows` clause"),
        ("Text #go\n  Text", "8: a Text cannot hold widgets"),
        ("Row #go\n    Text\n  Text", "10: the indentation matches no line above"),
        ("Text #go\nText #go", "9: another widget of this screen has the id `go`"),
        ("Text #go\nButton #idle", "9: this Button needs an #id and a `tap` handler"),
        ("Field #go", "8: a Field needs `bind VARIABLE`"),
        ("Text #gone", "10: unknown widget `go`"),
    ] {
        assert_refused(&with(view, "pass"), expected);
    }
}

#[test]
fn mistakes_in_a_script_name_their_line_whatever_ends_it() {
    for (script, expected) in [
        ("pass\nopen nowhere", "12: unknown screen `nowhere`"),
        ("open main(tpyed = 1)", "11: unknown variable `tpyed`"),
        ("add items(title = 1)", "11: unknown field `title`"),
        ("items = []", "11: `items` cannot be assigned to"),
        ("count = 1 +", "11: in `1 +`: syntax error"),
        ("count = typed[:1]", "11: in `typed[:1]`: there are no slices"),
        ("count = range(9)", "11: unknown variable `range`"),
        ("count += 1", "11: unknown statement"),
        ("else: pass", "11: `else` follows no `if`"),
        ("if count pass", "11: `if` needs a colon"),
        ("do nothing", "11: unknown script `nothing`"),
        ("sound", "11: `sound` is not valid here"),
        ("pass\ncount = typed + 1", "12: in `typed + 1`: invalid operation"),
        ("remove count", "11: expected a record, found number"),
    ] {
        assert_refused(&with("Button #go", script), expected);
        assert_refused(&with("Button #go", script).replace('\n', "\r\n"), expected);
    }
}

#[test]
fn excess_is_refused() {
    for (script, expected) in [
        ("do tap.go", "11: scripts call each other more than 16 deep"),
        ("typed = 'x' * 30000", "11: a text is longer than 20,000 bytes"),
        ("count = [1] * 10001", "11: a list has more than 10,000 items"),
        ("for a in [1] * 2000:\n  for b in [1] * 2000: pass", "12: one step takes more than 1,000,000 operations"),
        ("for a in [1] * 6000: add items; add items", "11: a collection has more than 10,000 records"),
        (&format!("count = 1{}", " + 1".repeat(300)), "11: the line is longer than 1000 bytes"),
    ] {
        assert_refused(&with("Button #go", script), expected);
    }
    let nested: String = (0..30).map(|depth| format!("{}Row\n", " ".repeat(depth))).collect();
    assert_refused(&with(&nested, "pass"), "28: lines are nested more than 20 deep");
    assert_refused(&with("Text #go; for a in [1] * 3000", "pass"), "8: the screen has more than 2,000 widgets");
    assert_refused(&app("screens.main = { view = '', enter = 'open main' }"), "3: screens open and close each other");
    let message = open_among(&[("big.toml", &"#".repeat(2 << 20))], "big.toml").err().unwrap().to_string();
    assert!(message.ends_with("big.toml: an app file may have at most 1 MiB"), "{message}");
}
