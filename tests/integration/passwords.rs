//! The ways in which a DroidBot run can hold a password.

use std::fs;

use serde_json::{Value, json};

use crate::recorder::{Screen, View};
use crate::support::{APP, Sandbox, screen};

/// In every password, at its start and again after the length at which names are cut.
const MARK: &str = "Zq7x";

fn password(name: &str) -> String {
    format!("{MARK}-{name}  <&\"'> padded to be cut short in names {MARK}")
}

/// A form whose `secret` field shows `text`.
fn login(text: &str, is_password: bool) -> Screen {
    let field = |id, text| View { class: "EditText", ..View::label(id, text) };
    let mut login =
        Screen::new(APP, "Login", vec![field("user", "Name"), field("secret", text), View::button("go", "Go")]);
    login.views[2]["is_password"] = json!(is_password);
    login
}

fn type_into(screen: &Screen, id: &str, text: &str) -> Value {
    json!({"event_type": "set_text", "view": screen.tap(id, 0)["view"], "text": text})
}

/// Records passwords that reach the reports by different ways, and a finding whose summary quotes two.
fn record(sandbox: &Sandbox) {
    let (mut recorder, splash) = (sandbox.recorder(0), screen("Splash", &["skip"]));
    let (empty, filled) = (login("", true), login(&password("filled"), true));
    recorder.step(&empty, type_into(&empty, "user", "alice"), &empty);
    recorder.step(&empty, type_into(&empty, "secret", &password("plain")), &empty);
    recorder.step(&empty, json!({"event_type": "set_text", "text": password("focused")}), &splash);
    let unsaved = login(&password("unsaved"), true);
    recorder.step(&splash, type_into(&unsaved, "secret", &password("unplaced")), &splash);
    let unnamed = json!({"class": "android.webkit.WebView", "bounds": [[5000, 5000], [5001, 5001]]});
    recorder.step(&empty, json!({"event_type": "set_text", "view": unnamed, "text": password("unnamed")}), &splash);
    let revealed = login(&password("revealed"), false);
    recorder.step(&revealed, type_into(&revealed, "secret", &password("retyped")), &filled);

    let echo = format!("Wrong: {}", password("plain"));
    let error = Screen::new(APP, "Error", vec![View::button("again", &echo), View::button("untried", &echo)]);
    for nth in 0..20 {
        for after in [&filled, &empty].into_iter().skip(usize::from(nth != 3)) {
            recorder.step(&filled, filled.tap("go", 0), after);
        }
        recorder.step(&error, error.tap("again", 0), if nth == 3 { &splash } else { &filled });
    }
}

/// The name and content of everything that the commands print or write.
fn outputs(sandbox: &Sandbox) -> Vec<(&'static str, String)> {
    let run = |args: &[&str]| sandbox.ok(args);
    let read = |path: &str| fs::read_to_string(sandbox.path(path.trim())).unwrap();
    sandbox.write("none", "tracelode baseline 1");
    let analyzed = run(&["analyze", "runs", "--baseline", "none"]);
    let mut outputs = vec![("analyze", analyzed.out), ("new", analyzed.err), ("page", read("lake/report/index.html"))];
    outputs.push(("run", run(&["run", "default", "--baseline", "none"]).err));
    for format in ["html", "sarif", "junit", "json"] {
        outputs.push((format, read(&run(&["report", "--format", format, "--write-baseline", "accepted"]).out)));
    }
    outputs.push(("baseline", read("accepted")));
    outputs
}

#[test]
fn no_output_and_no_table_has_a_password() {
    let sandbox = Sandbox::new();
    record(&sandbox);
    for (name, text) in outputs(&sandbox) {
        assert_eq!(text.lines().find(|line| line.contains(MARK)), None, "{name}");
        assert!(text.contains("secret:"), "{name}");
        assert!(text.contains("alice") || !text.contains("reproduc"), "{name} masks more than passwords");
    }
    assert_eq!(sandbox.value("SELECT text FROM steps WHERE seq = 1"), "{{secret:PASSWORD_1}}");
    assert_eq!(sandbox.places_with(MARK, &["runs"]), [""; 0]);
}
