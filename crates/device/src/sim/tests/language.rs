//! What apps do.

use tracelode_core::trace::{Direction, Flags};

use super::*;

const RECORDS: &str = r#"
[collections.items]
fields = { name = "", parent = 0, done = false }
records = [{ name = "b" }, { name = "C", parent = 1, done = true }, { name = "a", parent = 2 }, { name = "d" }]
"#;

/// An app whose button runs a script, and whose label shows an expression.
fn scripted(script: &str, shown: &str) -> Phone {
    let view = format!("Button #go \"Go\"\nText #out \"{{{{ {shown} }}}}\"");
    Phone::running(&format!("state.n = 0\n{RECORDS}[screens.main]\nview = '''{view}\n'''\ntap.go = '''{script}\n'''"))
}

#[test]
fn filters_work_on_records_texts_and_numbers() {
    for (expression, expected) in [
        ("items|where(done=false, parent=0)|pluck('name')|join", "bd"),
        ("items|matching('name', ' c')|pluck('id')|join", "2"),
        ("items|sort(attribute='name')|pluck('name')|join", "abCd"),
        ("items|under(1)|pluck('name')|join", "Ca"),
        ("(items|get(3)).name ~ (items|get(9) or '-') ~ ([]|first or '-')", "a--"),
        ("'héllo'|skip(1)|take(2) ~ [1, 2, 3]|skip(2)|join", "él3"),
        ("[1, 2]|toggle(1)|toggle(3)|join", "23"),
        ("['7', ' 2.5', 'nan', 'inf', 'x', '']|map('number')|select|join(' ')", "7 2.5"),
        ("3.456|money ~ (-2)|money ~ 125|clock ~ 2|plural('cat')", "$3.46-$2.0002:052 cats"),
    ] {
        assert_eq!(scripted("pass", expression).text("out"), expected, "{expression}");
    }
}

#[test]
fn statements_branch_loop_and_change_records() {
    let names = "items|pluck('name')|join";
    for (script, shown, expected) in [
        ("if n: n = 1\nelif not n: n = 2; n = n * 2\nelse: n = 3", "n", "4"),
        ("for item in items:\n  if item.done: stop\n  n = n + 1\nn = 9", "n", "1"),
        ("let name = 'e;:'; add items(name); n = added.id", &format!("{names} ~ n"), "bCade;:5"),
        ("let top = items|where(parent=0); top.name = 'x'", names, "xCax"),
        ("remove items|under(1); remove items|last; add items; n = added.id", &format!("{names} ~ n"), "b5"),
        ("n = items|first; let same = items|get(1); same.name = 'new'", "n.name if n else ''", "new"),
    ] {
        assert_eq!(scripted(script, shown).tap("go").text("out"), expected, "{script}");
    }
}

#[test]
fn a_launch_keeps_data_and_a_reset_keeps_nothing() {
    let mut phone = Phone::running(
        r#"data.kept = 0
        state.lost = 0
        screens.main.view = 'Button #go "{{ kept }} {{ lost }}"'
        screens.main.tap.go = 'kept = kept + 1; lost = lost + 1'"#,
    );
    assert_eq!(phone.tap("go").tap("go").text("go"), "2 2");
    assert_eq!(phone.input(Input::Launch).text("go"), "2 0");
    phone.device.reset(0).unwrap();
    assert_eq!(Phone::new(phone.device).text("go"), "0 0");
}

#[test]
fn screens_stack_and_the_last_one_leaves_the_app() {
    let mut phone = Phone::running(
        r#"[screens.main]
        vars = { returns = 0 }
        view = 'Button #go "{{ returns }}"'
        tap.go = 'open next_page(level = 1)'
        resume = 'returns = returns + 1'
        [screens.next_page]
        vars = { level = 0 }
        view = '''
        Toolbar "{{ level }}"
        Button #go "Deeper"
        Button #ask "Ask"'''
        tap.go = 'open next_page(level = level + 1)'
        tap.ask = 'open question'
        [screens.question]
        dialog = true
        view = 'Button #home "Home"'
        tap.home = 'close to main'"#,
    );
    assert_eq!(phone.tap("go").tap("go").tap("go").key("BACK").text("toolbar_title"), "2");
    let arrow = phone.all("toolbar")[0] + 1;
    assert_eq!(phone.input(Input::Touch(arrow)).text("toolbar_title"), "1");
    assert_eq!(phone.tap("ask").seen.activity.as_deref(), Some("org.example.test.NextPageActivity"));
    assert!(phone.all("go").is_empty());
    assert_eq!(phone.tap("home").text("go"), "1");
    assert_eq!(phone.key("BACK").seen.package, "com.android.launcher3");
}

#[test]
fn a_list_shows_a_window_and_a_touch_reaches_its_row() {
    let mut phone = Phone::running(&format!(
        r#"{RECORDS}[screens.main]
        view = '''
        List #list; rows 3
          Row #row; for item in items
            Text #name "{{{{ item.name }}}}"
            Check #done; bind item.done'''
        tap.row = 'remove item'"#
    ));
    let scroll = |direction| Input::Scroll(1, direction);
    assert_eq!(phone.input(scroll(Direction::Up)).text("name"), "b C a");
    assert_eq!(phone.input(scroll(Direction::Down)).text("name"), "C a d");
    assert!(!phone.tap("done").widget("done").flags.has(Flags::CHECKED));
    assert_eq!(phone.tap_nth("name", 1).text("name"), "b C d");
    assert!(!phone.widget("list").flags.has(Flags::SCROLLABLE));
}

#[test]
fn fields_take_text_and_enter_and_disabled_buttons_take_nothing() {
    let mut phone = Phone::running(
        r#"[screens.main]
        vars = { typed = "", sent = "-" }
        view = '''
        Field #field "Hint"; bind typed
        Button #send "{{ sent }}"; enabled typed'''
        tap.send = 'sent = typed'
        submit.field = 'do tap.send'"#,
    );
    assert_eq!(phone.tap("send").text("send"), "-");
    assert_eq!(phone.enter("field", "{{ 1 + 1 }}").key("ENTER").text("send"), "{{ 1 + 1 }}");
    assert_eq!(phone.enter("field", &"é".repeat(50_000)).text("field").chars().count(), 1000);
    for input in [Input::Touch(99), Input::SetText(2, "x".into()), Input::Key("CAMERA".into(), None)] {
        assert!(matches!(phone.try_input(input), Err(Fault::Undelivered(_))));
    }
}

#[test]
fn loading_shows_only_when_it_outlasts_the_wait() {
    assert_eq!(scripted("load 4", "1").tap("go").text("out"), "1");
    let mut phone = scripted("load 7", "1");
    assert_eq!((phone.tap("go").all("loading").len(), phone.all("out").len()), (1, 0));
    assert_eq!(Phone::new(phone.device).text("out"), "1");
}

#[test]
fn a_toast_lingers_for_one_or_two_steps() {
    let mut phone = scripted("toast \"Done\"", "1");
    let mut lifetimes = std::collections::BTreeSet::new();
    for _ in 0..20 {
        phone.tap("go");
        let mut steps = 0;
        while phone.seen.layout.children(None).count() == 2 {
            phone.tap("out");
            steps += 1;
        }
        lifetimes.insert(steps);
    }
    assert_eq!(Vec::from_iter(lifetimes), [1, 2]);
}

#[test]
fn events_are_dropped_at_the_given_rate() {
    let view = "screens.main.view = 'Button #go \"{{ n }}\"'";
    let mut phone =
        Phone::running(&format!("drop_rate = 0.25\nstate.n = 0\n{view}\nscreens.main.tap.go = 'n = n + 1'"));
    let arrived: u32 = (0..400).map(|_| phone.tap("go").text("go")).fold(0, |_, text| text.parse().unwrap());
    assert!((270..330).contains(&arrived), "{arrived}");
}

#[test]
fn a_crash_ends_the_script_and_the_app() {
    let mut phone = scripted("log \"n is {{ n }}\"; crash \"java.lang.Error: no\"; remove items", "items|length");
    assert_eq!(
        phone.tap("go").seen.crashes,
        ["java.lang.Error: no\n\tat org.example.test.main.tap_go(Unknown Source)"]
    );
    assert_eq!((phone.seen.logs[0].message.as_str(), phone.all("go").len()), ("n is 0", 0));
    assert_eq!((phone.input(Input::Launch).text("out").as_str(), phone.seen.crashes.len()), ("4", 0));
}

#[test]
fn a_screenshot_changes_only_where_a_widget_did() {
    let pixels = |phone: &mut Phone| {
        let png = std::io::Cursor::new(phone.device.screenshot().unwrap().unwrap());
        let mut pixels = vec![0; 360 * 640];
        let frame = png::Decoder::new(png).read_info().unwrap().next_frame(&mut pixels).unwrap();
        assert_eq!((frame.width, frame.height), (360, 640));
        pixels
    };
    let mut phone = scripted("n = 1", "n");
    let (before, after) = (pixels(&mut phone), pixels(phone.tap("go")));
    let [_, top, _, bottom] = phone.widget("out").bounds;
    let changed: Vec<i32> = (0..360 * 640).filter(|&at| before[at as usize] != after[at as usize]).collect();
    assert!(!changed.is_empty() && changed.iter().all(|at| (top..bottom).contains(&(at / 360))));
}
