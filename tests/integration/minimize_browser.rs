//! Bugs in real Chromium: found, shrunk, exported, and played by Selenium.

use std::process::Command;

use crate::properties::spec;
use crate::support::{Ran, Sandbox};
use crate::webapps;

const FAULT: &str = "backbone-duplicate-row";

fn play_with_selenium(sandbox: &Sandbox, url: &str) -> Ran {
    let mut python = Command::new(std::env::var_os("PYTHON").unwrap_or_else(|| "python3".into()));
    Ran::from(python.arg(sandbox.path("replay.py")).arg(url).output().unwrap())
}

#[test]
#[ignore = "needs Chromium, chromedriver, npm, and selenium in PYTHON"]
fn a_violation_shrinks_to_a_script_that_reproduces_it() {
    let (sandbox, app) = (Sandbox::new(), webapps::app("backbone").unwrap());
    let mut faults = webapps::faults("first", &app).unwrap();
    faults.retain(|fault| fault.id == FAULT);
    let (faulty, sound) = (webapps::serve(&app, &faults).unwrap(), webapps::serve(&app, &[]).unwrap());
    let device = format!("web:{}", faulty.url());
    let (spec, budget) = (spec("todomvc"), ["--events", "220", "--run-length", "220", "--screenshots", "none"]);
    sandbox.ok(&[&["fuzz", "--device", &device, "--spec", &spec], &budget[..]].concat());

    let run = sandbox.value("SELECT run_id FROM runs");
    let out = sandbox.ok(&["minimize", "--run", &run, "--spec", &spec, "--device", &device]).out;
    let result = "SELECT events_before >= 200, events <= 8, confirmed FROM minimized_traces";
    assert_eq!(sandbox.value(result), "true|true|true", "{out}");

    // The fault logs its name in each step that it spoils, and the script prints the page's log.
    let trace = sandbox.value("SELECT trace_id FROM minimized_traces");
    sandbox.write("replay.py", sandbox.ok(&["export", &trace, "--format", "selenium"]).out);
    for (server, strikes) in [(&faulty, true), (&sound, false)] {
        let ran = play_with_selenium(&sandbox, server.url());
        assert_eq!((ran.code, ran.out.contains(FAULT)), (0, strikes), "{}{}", ran.out, ran.err);
    }
}

#[test]
#[ignore = "needs Chromium, chromedriver, and selenium in PYTHON"]
fn a_script_has_the_gestures_of_a_mouse_and_a_keyboard() {
    const PAGE: &str = r#"<p id=row>Row</p><p id=more>More</p><p id=knob style="cursor:grab">Knob</p><p id=bin>Bin</p><p id=out></p>
        <script>const note = (text) => out.append(text, ";");
        row.onclick = (e) => note(`click ${e.shiftKey}`);
        row.oncontextmenu = (e) => { e.preventDefault(); note("menu") };
        more.onmouseenter = () => note("hover");
        knob.onpointerdown = (e) => { e.preventDefault(); onpointerup = (e) => note(`drop ${e.target.id}`) };
        onkeydown = (e) => { if (e.ctrlKey && e.key == "z") { note("undo"); throw Error("nothing to undo") } }</script>"#;
    let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
    let (sandbox, url) = (Sandbox::new(), format!("http://{}/", server.server_addr()));
    let html = tiny_http::Header::from_bytes("Content-Type", "text/html").unwrap();
    let page = move || tiny_http::Response::from_string(PAGE).with_header(html.clone());
    std::thread::spawn(move || server.incoming_requests().for_each(|request| drop(request.respond(page()))));
    sandbox.write(
        "steps.toml",
        "events = [{ tap = '#row', with = 'shift' }, { right_click = '#row' }, { hover = '#more' },
         { drag = '#knob', to = '#bin' }, { key = 'CTRL+Z' }]",
    );
    sandbox.ok(&["play", "steps.toml", "--device", &url]);
    sandbox.run(&["analyze"]);
    let finding = sandbox.value("SELECT finding_id FROM findings");
    sandbox.write("replay.py", sandbox.ok(&["export", &finding, "--format", "selenium", "--recorded"]).out);
    let ran = play_with_selenium(&sandbox, &url);
    assert!(ran.out.contains("click true;menu;hover;drop bin;undo;"), "{}{}", ran.out, ran.err);
}
