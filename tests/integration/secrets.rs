//! Secrets in traces of our own format: in logs, stacks, routes and pictures, and in the settings.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::json;

use crate::script::{Script, button, field};
use crate::support::Sandbox;
use crate::traces::png;

const PASSWORD: &str = "Zq7x horse&staple";

fn login() -> Script {
    let form = |text: &str| [field("pw", text, true), button("in")];
    let typed =
        Script::run("bank", None, 0).screen("Login", &form("")).set_text("pw", PASSWORD).screen("Login", &form("•••"));
    typed
        .tap("in")
        .screen("/home?pw=Zq7x+horse%26staple", &[button("out")])
        .tap("out")
        .crash(&format!("refused {PASSWORD}"))
}

#[test]
fn a_password_is_a_token_in_every_table_and_an_export_takes_it_from_the_environment() {
    let sandbox = Sandbox::new().with_variables(vec![("PASSWORD_1", "other-one".into())]);
    let log = json!({"log": {"message": format!("body {}", json!({"pw": PASSWORD}))}});
    let damaged = json!({"log": {"level": PASSWORD, "message": "m"}});
    let run = login().line(log).line(damaged).screen("Echo", &[button(&format!("hint-{PASSWORD}"))]).to_string();
    sandbox.write("in/login.jsonl", run.replacen('{', &format!(r#"{{"title":"Hello, {PASSWORD}","#), 1));
    // Another file of the same ingest has only the echo.
    sandbox.write("in/a.log", crate::traces::logged("01-05 09:00:02.000", 7, "I Door", &format!("tried {PASSWORD}")));
    let analyzed = sandbox.ok(&["analyze", "in"]);
    assert!(analyzed.out.contains("refused {{secret:PASSWORD_1}}"), "{}", analyzed.out);
    assert!(!analyzed.err.contains("Zq7x"), "{}", analyzed.err);
    sandbox.ok(&["report", "--format", "sarif", "--write-baseline", "accepted"]);
    assert_eq!(sandbox.places_with("Zq7x", &["in"]), [""; 0]);
    assert!(sandbox.ok(&["ingest", "in/login.jsonl"]).out.contains("1 already in the lake"));

    let export = ["export", "crash-", "--format", "selenium"];
    assert!(sandbox.ok(&export).out.contains(r#"os.environ["PASSWORD_1"]"#));
    assert!(sandbox.ok(&[&export[..], &["--show-passwords"]].concat()).out.contains("\"other-one\""));
}

#[test]
fn a_secret_of_the_settings_is_a_token_wherever_it_shows() {
    let sandbox = Sandbox::new().with_variables(vec![("CI_KEY", "Zq7x-key-41".into())]);
    sandbox.write("tracelode.toml", "[secrets]\nAPI_KEY = { env = 'CI_KEY' }");
    let form = |text: &str| [field("key", text, false), button("save")];
    let run = Script::run("admin", None, 0).screen("Keys", &form("")).set_text("key", "Bearer Zq7x-key-41");
    sandbox.write(
        "run.jsonl",
        run.screen("Keys", &form("Bearer Zq7x-key-41")).tap("save").crash("bad Zq7x-key-41").to_string(),
    );
    sandbox.ok(&["analyze", "run.jsonl"]);
    assert_eq!(sandbox.places_with("Zq7x", &["run.jsonl"]), [""; 0]);
    let script = sandbox.ok(&["export", "crash-", "--format", "selenium"]).out;
    assert!(script.contains(r#""Bearer " + os.environ["SECRET_API_KEY"]"#), "{script}");
}

/// Of each stored picture, whether the pixel at this place is black.
pub fn is_black(sandbox: &Sandbox, (x, y): (u32, u32)) -> Vec<bool> {
    let pictures = sandbox.rows("SELECT encode(data, 'base64') FROM images");
    let decoded = |text: &String| base64::prelude::BASE64_STANDARD_NO_PAD.decode(text.trim_end_matches('=')).unwrap();
    pictures
        .iter()
        .map(|it| image::load_from_memory(&decoded(it)).unwrap().into_rgb8().get_pixel(x, y).0 == [0; 3])
        .collect()
}

#[test]
fn a_revealed_password_field_is_blacked_out() {
    let sandbox = Sandbox::new();
    let root = json!({"class": "Frame", "bounds": [0, 0, 100, 200], "children": [field("pw", PASSWORD, false)]});
    let picture = BASE64_STANDARD.encode(png(0));
    let revealed = json!({"screen": {"activity": "Login", "widgets": [root], "screenshot_base64": picture}});
    let run = Script::run("bank", None, 0)
        .screen("Login", &[field("pw", "", true), button("show")])
        .tap("show")
        .line(revealed);
    sandbox.write("run.jsonl", run.to_string());
    sandbox.ok(&["ingest", "run.jsonl", "--strict"]);
    assert_eq!([is_black(&sandbox, (50, 10)), is_black(&sandbox, (90, 150))], [[true], [false]]);
    assert_eq!(sandbox.places_with("Zq7x", &["run.jsonl"]), [""; 0]);
}
