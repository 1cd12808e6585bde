//! `export FINDING`: each format, read as its tool reads it.

use serde_json::{Value, json};
use yaml_rust2::{Yaml, YamlLoader};

use crate::recorder::{Screen, View, back, launch};
use crate::support::{APP, Sandbox, files, screen};

const AWKWARD: &str = "it's \"$HOME\" `id` \\ 100%s ${1+1}; # *\nnext: [a]";
const PASSWORD: &str = "hunter2 '$x%s";

fn form(hides_password: bool) -> Screen {
    let field = |id, text| View { class: "EditText", ..View::button(id, text) };
    let rows = [View::button("row", "Pay (${x})?"), View::button("row", "Same"), View::button("row", "same")];
    let children = vec![field("name", "ab"), field("secret", ""), View::group("ListView", "list", rows.to_vec())];
    let mut form = Screen::new(APP, if hides_password { "Form" } else { "Revealed" }, children);
    form.views[2]["is_password"] = json!(hides_password);
    form
}

fn with(mut event: Value, kind: &str, key: &str, value: &str) -> Value {
    (event["event_type"], event[key]) = (json!(kind), json!(value));
    event
}

/// A lake whose own oracle finds `ab1` at the last of `events`, which follow the second launch, and `ab2` nowhere.
fn finding_after(events: &[(&Screen, Value)]) -> Sandbox {
    let (sandbox, home) = (Sandbox::new(), Screen::new("launcher", "Home", Vec::new()));
    let (mut recorder, early) = (sandbox.recorder(0), screen("Early", &["early"]));
    recorder.step(&home, launch(APP), &early);
    recorder.step(&early, early.tap("early", 0), &home);
    recorder.step(&home, launch(APP), events[0].0);
    for (nth, (before, event)) in events.iter().enumerate() {
        recorder.step(before, event.clone(), events.get(nth + 1).map_or(before, |next| next.0));
    }
    recorder.step(&early, back(), &home);
    sandbox.ok(&["ingest", "runs"]);
    let findings = format!(
        "SELECT column1 AS finding_id, '{APP}' AS app, 'own' AS oracle, 1 AS rank, 'odd' AS summary FROM (VALUES ('ab1'), ('ab2'))"
    );
    let occurrences =
        format!("SELECT 'ab1' AS finding_id, app, run_id, seq FROM steps WHERE seq >= {}", events.len() + 2);
    sandbox.write("own.toml", format!("[stages]\nfindings = \"{findings}\"\noccurrences = \"{occurrences}\""));
    sandbox.ok(&["run", "own.toml"]);
    sandbox
}

fn form_finding() -> Sandbox {
    let (form, revealed) = (form(true), form(false));
    finding_after(&[
        (&form, with(form.tap("name", 0), "set_text", "text", AWKWARD)),
        (&form, with(form.tap("secret", 0), "set_text", "text", PASSWORD)),
        (&revealed, with(revealed.tap("secret", 0), "set_text", "text", "second secret")),
        (&form, with(form.tap("list", 0), "scroll", "direction", "DOWN")),
        (&form, form.tap("row", 0)),
        (&form, with(form.tap("row", 1), "long_touch", "note", "")),
        (&form, json!({"event_type": "intent", "intent": "am broadcast -a x;reboot $(id)"})),
        (&form, back()),
    ])
}

fn yaml(text: &str) -> Vec<Yaml> {
    YamlLoader::load_from_str(text).unwrap()
}

#[test]
fn a_maestro_flow_names_widgets_and_keeps_text_as_text() {
    let ran = form_finding().ok(&["export", "ab1", "--format", "maestro"]);
    let expected = r#"
appId: com.example.app
---
- launchApp
- tapOn: {id: 'com\.example\.app:id/name'}
- eraseText: 2
- inputText: "it's \"$HOME\" `id` \\ 100%s $"
- inputText: "{1+1}; # *\nnext: [a]"
- tapOn: {id: 'com\.example\.app:id/secret'}
- inputText: ${PASSWORD_1}
- tapOn: {id: 'com\.example\.app:id/secret'}
- inputText: ${PASSWORD_2}
- swipe: {start: "540, 706", end: "540, 354", duration: 500}
- tapOn: {id: 'com\.example\.app:id/row', text: 'Pay \(\$\{x\}\)\?'}
- longPressOn: {point: "540,540"}
- pressKey: Back
"#;
    assert_eq!(yaml(&ran.out), yaml(expected), "{}", ran.out);
    assert!(
        ran.err.contains("warning: step 9 (intent): left out") && ran.err.contains("-e PASSWORD_2="),
        "{}",
        ran.err
    );
}

/// Runs a script against an `adb` that hands its arguments to a second shell, and returns that shell's commands.
#[cfg(unix)]
fn play(sandbox: &Sandbox, script: &str, passwords: &[(&str, &str)]) -> Result<Vec<String>, String> {
    sandbox.write("replay.sh", script);
    let device =
        r#"log() { printf '%s|' "$@" >>log; echo >>log; }; am() { log am "$@"; }; input() { log input "$@"; }"#;
    let adb = r#"adb() { [ "$1" = shell ]; shift; cat >/dev/null; sh -c "$DEVICE; $*"; }; : >log; . ./replay.sh"#;
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", adb]).current_dir(sandbox.path("")).envs([("DEVICE", device), ("PAUSE", "0")]);
    let ran = crate::support::Ran::from(shell.envs(passwords.iter().copied()).output().unwrap());
    let log = std::fs::read_to_string(sandbox.path("log")).unwrap();
    if ran.code == 0 { Ok(log.lines().map(str::to_owned).collect()) } else { Err(log + &ran.err) }
}

#[cfg(unix)]
#[test]
fn an_adb_script_gets_every_word_through_both_shells() {
    let sandbox = form_finding();
    let masked = sandbox.ok(&["export", "ab1", "--format", "adb"]).out;
    sandbox.fails(
        &["export", "ab1", "--format", "adb", "--show-passwords"],
        3,
        "set the environment variable PASSWORD_1",
    );
    sandbox
        .write("tracelode.toml", format!("[secrets]\nPASSWORD_1 = {}\nPASSWORD_2 = 'second secret'", json!(PASSWORD)));
    let shown = sandbox.ok(&["export", "ab1", "--format", "adb", "--show-passwords"]).out;
    let expected = [
        "am|force-stop|com.example.app|",
        "am|start|com.example.app/.MainActivity|",
        "input|tap|540|80|",
        "input|keyevent|MOVE_END|DEL|DEL|",
        "input|text|it's%s\"$HOME\"%s`id`%s\\%s100%|",
        "input|text|s%s${1+1};%s#%s*|",
        "input|keyevent|ENTER|",
        "input|text|next:%s[a]|",
        "input|tap|540|230|",
        "input|text|hunter2%s'$x%|",
        "input|text|s|",
        "input|tap|540|230|",
        "input|text|second%ssecret|",
        "input|swipe|540|706|540|354|500|",
        "input|tap|540|390|",
        "input|swipe|540|540|540|540|2000|",
        "am|broadcast|-a|x;reboot|$(id)|",
        "input|keyevent|BACK|",
    ];
    assert_eq!(play(&sandbox, &shown, &[]).unwrap(), expected);
    assert_eq!(
        play(&sandbox, &masked, &[("PASSWORD_1", PASSWORD), ("PASSWORD_2", "second secret")]).unwrap(),
        expected
    );
    let refused = play(&sandbox, &masked, &[]).unwrap_err();
    assert!(refused.contains("PASSWORD_1") && !refused.contains("am|"), "{refused}");
}

#[test]
#[ignore = "needs shellcheck"]
fn an_adb_script_passes_shellcheck() {
    let form = form(true);
    let quotes = finding_after(&[(&form, with(form.tap("name", 0), "set_text", "text", "“é” ‘x’ ~/\\"))]);
    for sandbox in [form_finding(), quotes] {
        sandbox.ok(&["export", "ab1", "--format", "adb", "--out", "."]);
        let checked = std::process::Command::new("shellcheck").arg(sandbox.path("replay-ab1.sh")).output().unwrap();
        assert!(checked.status.success(), "{}", String::from_utf8_lossy(&checked.stdout));
    }
}

#[test]
fn a_droidbot_folder_has_the_launch_third_and_each_event_on_its_screen() {
    let sandbox = form_finding();
    sandbox.write("replay-ab1/events/event_replay_0000099.json", "from a longer export");
    assert_eq!(sandbox.ok(&["export", "ab1", "--format", "droidbot"]).out, "replay-ab1\n");
    let written = files(&sandbox.path("replay-ab1/events"));
    let played: Vec<Value> = written.values().skip(2).map(|file| serde_json::from_slice(file).unwrap()).collect();
    let kinds: Vec<&str> = played.iter().map(|file| file["event"]["event_type"].as_str().unwrap()).collect();
    assert_eq!(kinds.join(" "), "intent set_text set_text set_text scroll touch long_touch intent key");
    assert_eq!(played[0]["start_state"], Screen::new("launcher", "Home", Vec::new()).state_str);
    assert_eq!([&played[2]["start_state"], &played[3]["start_state"]], [&form(true).state_str, &form(false).state_str]);
    assert_eq!([&played[1]["event"]["text"], &played[2]["event"]["text"]], [AWKWARD, "${PASSWORD_1}"]);
    assert_eq!(played[4]["event"]["direction"], "DOWN");
    assert_eq!(played[5]["event"]["view"]["bounds"], form(true).tap("row", 0)["view"]["bounds"]);

    let recording = files(&sandbox.path("runs"));
    sandbox.fails(&["export", "ab1", "--format", "droidbot", "--out", "runs/0"], 3, "files that are no export");
    assert!(files(&sandbox.path("runs")) == recording);
}

#[test]
fn no_format_has_a_password_unless_asked() {
    let (form, echo) = (form(true), screen("Echo", &["hunter2"]));
    let mut echoed = echo.clone();
    (echoed.views[1]["resource_id"], echoed.views[1]["text"]) = (Value::Null, json!("You typed hunter2"));
    let sandbox = finding_after(&[
        (&form, with(form.tap("secret", 0), "set_text", "text", "hunter2")),
        (&form, with(form.tap("name", 0), "set_text", "text", "hunter2")),
        (&echoed, json!({"event_type": "touch", "view": echoed.views[1]})),
    ]);
    sandbox.write("tracelode.toml", "[secrets]\nPASSWORD_1 = 'hunter2'");
    for format in ["maestro", "adb", "droidbot"] {
        for (flags, expected) in [(&[][..], false), (&["--show-passwords"], true)] {
            let ran = sandbox.ok(&[&["export", "ab1", "--format", format, "--out", format], flags].concat());
            let written = String::from_utf8(files(&sandbox.path(format)).into_values().flatten().collect()).unwrap();
            assert_eq!((written + &ran.err).contains("hunter2"), expected, "{format}");
        }
    }
}

#[test]
fn gaps_and_unknown_events_are_warned_of_and_never_run() {
    let main = screen("Main", &["a"]);
    let sandbox = finding_after(&[
        (&main, json!({"event_type": "shake\u{2028}- clearState\nreboot"})),
        (&main, json!({"event_type": "intent", "intent": "pm uninstall a"})),
        (&main, main.tap("a", 0)),
    ]);
    sandbox.write("runs/0/events/event_2026-01-05_090013.json", "");
    // Without another change, ingest takes the run for the one that it has.
    sandbox.write("runs/0/events/event_2026-01-05_100000.json", json!({"event": back()}).to_string());
    sandbox.ok(&["ingest", "runs"]);
    sandbox.ok(&["run", "own.toml"]);
    for format in ["maestro", "adb", "droidbot"] {
        let ran = sandbox.ok(&["export", "ab1", "--format", format]);
        for warning in ["step 3 (shake", "step 4 (intent): left out", "step 5 (touch): an event before it could not"] {
            assert!(ran.err.contains(&format!("warning: {warning}")), "{}", ran.err);
        }
        let mut commands = ran.out.split(['\n', '\u{2028}']).filter(|line| !line.trim().starts_with('#'));
        assert!(commands.all(|line| ["clearState", "reboot", "uninstall"].iter().all(|word| !line.contains(word))));
    }
}

#[test]
fn wrong_findings_and_flags_are_refused() {
    let main = screen("Main", &["a"]);
    let sandbox = finding_after(&[(&main, back())]);
    sandbox.fails(&["export", "ab", "--format", "adb"], 3, "several findings, such as ab1 and ab2");
    sandbox.fails(&["export", "a%'", "--format", "adb"], 3, "no finding has an id");
    sandbox.fails(&["export", "ab2", "--format", "adb"], 3, "has no step to replay");
    sandbox.fails(&["export", "ab1", "--format", "codeql"], 2, "is for `export specs`");
    sandbox.fails(&["export", "ab1", "--format", "adb", "--neutral"], 2, "--neutral is for `export specs`");
    sandbox.fails(&["export", "specs", "--format", "adb"], 2, "is for a finding");
    sandbox.fails(&["export", "specs", "--format", "codeql", "--show-passwords"], 2, "is for a finding");
}

#[test]
fn the_votes_finding_ends_with_its_odd_example() {
    let sandbox = Sandbox::with_sample();
    let odd = sandbox.value("SELECT finding_id, run_id, seq FROM finding_examples WHERE role = 'odd'");
    let [id, run, seq] = odd.split('|').collect::<Vec<_>>()[..] else { panic!("{odd}") };
    let ran = sandbox.ok(&["export", &id[..5], "--format", "maestro"]);
    let end = format!("# step {seq}: touch\n- tapOn:\n    id: \"com\\\\.example\\\\.notes:id/edit\"\n");
    assert!(ran.out.contains(run) && ran.out.ends_with(&end), "{}", ran.out);
    assert!(!ran.err.contains("warning"), "{}", ran.err);
}

#[test]
fn a_password_that_another_run_typed_is_left_out_too() {
    let (form, echo) = (form(true), Screen::new(APP, "Echo", vec![View::button("", "Copy elsewhere9")]));
    let typing = |field| with(form.tap(field, 0), "set_text", "text", "elsewhere9");
    let sandbox =
        finding_after(&[(&form, typing("name")), (&echo, json!({"event_type": "touch", "view": echo.views[1]}))]);
    let exported = || sandbox.ok(&["export", "ab1", "--format", "maestro"]).out;
    assert_eq!(exported().matches("elsewhere9").count(), 2);
    sandbox.recorder(1).step(&form, typing("secret"), &form);
    sandbox.ok(&["ingest", "runs"]);
    assert_eq!(sandbox.places_with("elsewhere9", &["runs"]), [""; 0]);
    sandbox.ok(&["run", "own.toml"]);
    assert!(!exported().contains("elsewhere9") && exported().contains("PASSWORD_1"));
}
