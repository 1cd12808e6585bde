//! `export --format playwright`, `selenium` and `markdown`: what they write, and what the real tools make of it.

use std::process::Command;

use serde_json::{Value, json};

use crate::site::Site;
use crate::support::{Ran, Sandbox};

/// Gives the lake's run the finding `own` at its last step.
fn find_last_step(sandbox: &Sandbox, summary: &str, assertion: &Value) {
    let literal = |text: &str| format!("'{}'", text.replace('\'', "''"));
    let assertion = if assertion.is_null() { "CAST(NULL AS VARCHAR)".into() } else { literal(&assertion.to_string()) };
    let findings = format!(
        "SELECT 'own' AS finding_id, app, 'own' AS oracle, 1 AS rank, {} AS summary, 'One Tea.' AS expected,
            'Two.' AS got, {assertion} AS assertion FROM runs",
        literal(summary)
    );
    let occurrences = "SELECT 'own' AS finding_id, app, run_id, max(seq) AS seq FROM steps GROUP BY app, run_id";
    sandbox
        .write("own.toml", format!("[stages]\nfindings = {}\noccurrences = {}", json!(findings), json!(occurrences)));
    sandbox.ok(&["run", "own.toml"]);
}

/// A run that types a password, and deletes the second of three rows.
fn shop() -> Sandbox {
    let row = |name: &str| {
        let button = json!({"class": "button", "text": "Delete", "clickable": true});
        json!({"class": "li", "children": [{"class": "span", "text": name}, button]})
    };
    let widgets = json!([{"class": "body", "children": [
        {"class": "input", "description": "PIN", "editable": true, "password": true},
        {"class": "ul", "children": [row("Milk"), row("Tea \"`${x}`\""), row("Eggs")]},
        {"class": "a", "text": "+8 more", "clickable": true},
    ]}]);
    let screen = json!({"screen": {"activity": "/shop", "url": "http://localhost:8080/shop", "widgets": widgets}});
    let events = [
        json!({"kind": "set_text", "target": 1, "text": "Zq7x-1234"}),
        json!({"kind": "touch", "target": 12}),
        json!({"kind": "touch", "target": 8}),
    ];
    let lines = events.map(|event| format!("{screen}\n{}\n", json!({ "event": event }))).concat();
    let sandbox = Sandbox::new();
    sandbox.write("run.jsonl", format!("{}\n{lines}{screen}\n", json!({"tracelode": 1, "app": "shop"})));
    sandbox.ok(&["ingest", "run.jsonl"]);
    sandbox
}

fn assert_has(text: &str, lines: &[&str]) {
    for line in lines {
        assert!(text.lines().any(|own| own.trim() == *line), "no line {line} in:\n{text}");
    }
}

#[test]
fn a_test_names_elements_by_role_and_row_and_asserts_what_the_finding_says() {
    let sandbox = shop();
    find_last_step(&sandbox, "Eggs\n*/ <b>", &json!({"kind": "text", "text": "Eggs", "min": 0, "max": 0, "widget": 2}));
    let [playwright, selenium, report] =
        ["playwright", "selenium", "markdown"].map(|format| sandbox.ok(&["export", "own", "--format", format]).out);
    assert_has(
        &playwright,
        &[
            r#"const RECORDED_URL = "http://localhost:8080/shop";"#,
            "// Expected: One Tea.",
            "// Got: Two.",
            r#"test("Eggs\n*/ <b>", async ({ page, baseURL }) => {"#,
            r#"await retype(seen(field(page, "PIN")), secret("PASSWORD_1"));"#,
            r#"await seen(page.getByText(/\+\d+\s*more/)).click();"#,
            r#"await seen(page.getByRole("listitem").filter({ hasText: "Tea \"`${x}`\"" }).getByRole("button", { name: just("Delete") })).click();"#,
            r#"await expect(seen(page.locator("ul").getByText("Eggs", { exact: true }))).toHaveCount(0);"#,
        ],
    );
    assert_has(
        &selenium,
        &[r#"page.role("listitem").has_text("Tea \"`${x}`\"").role("button", just("Delete")).seen().click()"#],
    );
    assert_has(
        &report,
        &[
            r"# Eggs \*/ \<b\>",
            "1. Open `http://localhost:8080/shop`.",
            r#"2. Type into textbox "PIN": `${PASSWORD_1}`."#,
            r#"4. Click button "Delete" in the row ``Tea "`${x}`"``."#,
            "One Tea.",
            "Two.",
        ],
    );
    assert!(![playwright, selenium, report].concat().contains("Zq7x"));
}

#[test]
fn a_test_with_nothing_to_assert_says_why_and_fails() {
    let sandbox = shop();
    for (assertion, why) in [
        (Value::Null, "the finding has no assertion"),
        (json!({"kind": "smells"}), "findings.assertion is not valid"),
        (json!({"kind": "differs", "widget": 99}), "names widget 99"),
    ] {
        find_last_step(&sandbox, "Odd", &assertion);
        let ran = sandbox.ok(&["export", "own", "--format", "playwright"]);
        assert!(ran.err.contains(why) && ran.out.contains("throw new Error(\"Add an assertion"), "{}", ran.err);
    }
}

pub fn run_selenium(sandbox: &Sandbox, script: &str, url: &str) -> Ran {
    let mut python = Command::new(std::env::var_os("PYTHON").unwrap_or_else(|| "python3".into()));
    Ran::from(python.arg(sandbox.path(script)).arg(url).env("PASSWORD_PIN", PIN).output().unwrap())
}

/// Runs all tests in the sandbox's folder `tests`.
fn run_playwright(sandbox: &Sandbox, url: &str) -> Ran {
    let modules =
        std::path::Path::new(&std::env::var_os("PLAYWRIGHT").expect("PLAYWRIGHT is set")).join("node_modules");
    let names = std::env::var("CHROMIUM").into_iter().chain(["chromium-headless-shell", "chromium"].map(String::from));
    let browser = names.filter_map(|name| which::which(name).ok()).next().expect("Chromium is installed");
    let launch = json!({"launchOptions": {"executablePath": browser}});
    let settings =
        json!({"testDir": "tests", "reporter": "list", "workers": 1, "expect": {"timeout": 1000}, "use": launch});
    sandbox.write("playwright.config.js", format!("module.exports = {settings};"));
    let mut node = Command::new("node");
    node.arg(modules.join("@playwright/test/cli.js")).arg("test").current_dir(sandbox.path(""));
    Ran::from(node.env("NODE_PATH", modules).envs([("BASE_URL", url), ("PASSWORD_PIN", PIN)]).output().unwrap())
}

const PIN: &str = "Zq7x-1234";

/// Each input leaves a note. The last button throws if the notes are right, unless the address says `fixed`.
const INPUTS: &str = r##"<title>Inputs</title><style>li button { display: none } li:hover button { display: inline }
#agree { display: none } li { width: 200px }</style>
<label>Size <select id=size><option>S<option>M</select></label>
<select id=tags multiple><option selected>red<option>blue</select>
<label><input type=checkbox id=gift> Gift</label> <input type=checkbox id=agree><label for=agree>Agree</label>
<input type=search placeholder=Find id=query> <input type=password name=pin aria-label=PIN> <input type=date id=day>
<input type=file id=photo> <button id=attach>Attach</button>
<ul><li>Milk <button>Remove</button><li>Tea <button>Remove</button></ul>
<button id=rename>Rename</button> <p id=row>Row</p><p id=more>More</p><p id=knob style="cursor:grab">Knob</p><p id=bin>Bin</p>
<iframe srcdoc="<button onclick='parent.note(`frame`)'>Rename</button>"></iframe> <div id=host></div>
<p style="position: absolute; left: -999px">Row</p><div style="height: 0; overflow: hidden"><button>Help</button></div>
<a href="#next">Next</a> <button onclick="window.open('?tab')">Help</button> <button id=finish>Finish</button>
<script>
note = (text) => localStorage.notes = (localStorage.notes ?? "") + text + ";";
onchange = ({ target: it }) => it.type == "search" || it.type == "password" ||
  note(it.type == "checkbox" ? it.id : it.files?.[0].name ?? [...it.selectedOptions ?? [it]].map((one) => one.value));
query.onkeyup = (e) => e.key == "Enter" && note(query.value + document.querySelector("[name=pin]").value.length);
attach.onclick = () => Object.assign(document.createElement("input"), { type: "file", onchange }).click();
for (const it of document.querySelectorAll("li button")) it.onclick = () => note(confirm("Sure?") + it.previousSibling.data);
rename.onclick = () => { note(prompt("Name?")); alert("Done") };
row.onclick = (e) => { if (e.shiftKey) note("shift") };
row.ondblclick = () => note("double");
row.oncontextmenu = (e) => { e.preventDefault(); note("menu") };
more.onmouseenter = () => note("hover");
knob.onpointerdown = (e) => { e.preventDefault(); onpointerup = (e) => { note(`drop ${e.target.id}`); onpointerup = null } };
onkeydown = (e) => { if (e.ctrlKey && e.key == "z") note("undo") };
host.attachShadow({ mode: "closed" }).innerHTML = "<button onclick='note(`shadow`)'>Inner</button>";
onhashchange = () => note(location.hash);
note(location.search == "?tab" ? "tab" : "load");
finish.onclick = () => {
  const all = "load;M;red,blue;gift;agree;tea9;2024-05-06;a.png;b.txt;trueTea ;falseMilk ;Ann;shift;double;menu;hover;" +
    "drop bin;undo;frame;shadow;#next;;tab;load;";
  if (localStorage.notes != all) finish.after(localStorage.notes);
  else if (location.search != "?fixed") setTimeout(() => { throw Error("order 17 is lost") }, 300);
};
</script>"##;

#[test]
#[ignore = "needs Chromium, chromedriver, selenium in PYTHON, and @playwright/test in PLAYWRIGHT"]
fn both_tools_send_every_kind_of_input_and_fail_only_on_the_crash() {
    let (sandbox, site) = (Sandbox::new().with_variables(vec![("PASSWORD_PIN", PIN.into())]), Site::new(INPUTS));
    sandbox.write(
        "steps.toml",
        r#"events = [{ tap = 'option "M"' }, { tap = 'option "blue"' }, { tap = '#gift' }, { tap = '#agree' },
        { type = '#pin', text = '{{secret:PASSWORD_PIN}}' }, { type = '#query', text = 'tea' }, { key = 'ENTER', in = '#query' },
        { type = '#day', text = '2024-05-06' }, { type = '#photo', text = 'a.png' },
        { tap = '#attach' }, { type = '#answer', text = 'b.txt' }, { tap = '#ok' },
        { tap = '"Remove" @2' }, { tap = '#ok' }, { tap = '"Remove"' }, { tap = '#cancel' },
        { tap = '#rename' }, { type = '#answer', text = 'Ann' }, { tap = '#ok' }, { tap = '#ok' },
        { tap = '#row', with = 'shift' }, { double_tap = '#row' }, { right_click = '#row' }, { hover = '#more' },
        { drag = '#knob', to = '#bin' }, { key = 'CTRL+Z' }, { tap = 'iframe / button' }, { tap = '"Inner"' },
        { tap = '"Next"' }, { key = 'BACK' }, { tap = '"Help"' }, { key = 'BACK' }, { launch = true }, { tap = '#finish' }]"#,
    );
    let url = site.device().replace("web:", "");
    sandbox.ok(&["play", "steps.toml", "--device", &url, "--screenshots", "none"]);
    sandbox.run(&["analyze"]);
    let [playwright, selenium] = ["playwright", "selenium"].map(|format| {
        let ran = sandbox.ok(&["export", "crash-", "--format", format, "--out", "tests"]);
        assert!(!ran.err.contains("warning"), "{}", ran.err);
        ran.out.trim().to_owned()
    });
    for (url, fails) in [(url.clone(), true), (format!("{url}?fixed"), false)] {
        for ran in [run_playwright(&sandbox, &url), run_selenium(&sandbox, &selenium, &url)] {
            let output = format!("{}{}", ran.out, ran.err);
            let ending = (ran.code, output.contains("Error: order 17 is lost"));
            assert_eq!(ending, (i32::from(fails), fails), "{output}\n{}", sandbox.read(&playwright));
        }
    }
}

/// Saving takes its time. It goes wrong in every way, unless the address says `fixed`.
const OUTCOMES: &str = r#"<title>Cart</title><ul id=cart><li>Tea</ul><p id=total>Total: 1</p><div id=sum><b>Tea</b><p>1</p>
<p style="position: absolute; left: -999px">Sum</p><p class=tools>More<button>Edit</button></div>
<style>.tools:not(:hover) button { display: none }</style><select id=size><option>S<option>M</select>
<input id=amount value=1><input id=paid type=checkbox><button id=undo disabled>Undo</button><button id=save>Save</button>
<script>save.onclick = () => setTimeout(async () => {
  await fetch("/");
  if (location.search != "?fixed") return cart.innerHTML += "<li>Tea<li>Failed";
  [total.innerText, sum.children[1].innerText, amount.value, paid.checked, undo.disabled] = ["Total: 2", 2, 2, true, false];
  [size.value, document.title, location.hash] = ["M", "Saved", "/orders/7"];
}, 400);</script>"#;

#[test]
#[ignore = "needs Chromium, chromedriver, selenium in PYTHON, and @playwright/test in PLAYWRIGHT"]
fn each_kind_of_assertion_fails_on_the_bug_and_passes_on_the_fix() {
    let (sandbox, site) = (Sandbox::new(), Site::new(OUTCOMES));
    let url = site.device().replace("web:", "");
    sandbox.write("steps.toml", "events = [{ tap = '#save' }]");
    sandbox.ok(&["play", "steps.toml", "--device", &url, "--screenshots", "none"]);
    let widget = |id: &str| -> usize {
        let query =
            format!("SELECT idx FROM widgets JOIN steps ON layout_id = after_layout WHERE resource_id = '{id}'");
        sandbox.value(&query).parse().unwrap()
    };
    let assertions = [
        // These two also hold before the answer has come.
        json!({"kind": "text", "text": "Failed", "min": 0, "max": 0}),
        json!({"kind": "text", "text": "Tea", "min": 1, "max": 1, "widget": widget("cart")}),
        json!({"kind": "text", "text": "Total: 2", "min": 1}),
        json!({"kind": "text", "text": "Cart", "min": 0, "max": 0}),
        json!({"kind": "contains", "text": "2", "widget": widget("total")}),
        json!({"kind": "differs", "widget": widget("total")}),
        json!({"kind": "differs", "widget": widget("sum")}),
        json!({"kind": "value", "widget": widget("amount"), "text": "2"}),
        json!({"kind": "value", "widget": widget("size"), "text": "M"}),
        json!({"kind": "checked", "widget": widget("paid"), "is_checked": true}),
        json!({"kind": "enabled", "widget": widget("undo"), "is_enabled": true}),
        json!({"kind": "route", "route": "/#/orders/:id"}),
    ];
    // One script holds all of Selenium's assertions, so that its browser starts only twice.
    let (mut script, mut checks) = (String::new(), String::new());
    for (nth, assertion) in assertions.iter().enumerate() {
        find_last_step(&sandbox, &assertion.to_string(), assertion);
        let [playwright, selenium] =
            ["playwright", "selenium"].map(|it| sandbox.ok(&["export", "own", "--format", it]).out);
        sandbox.write(&format!("tests/{nth}.spec.js"), playwright);
        let (steps, rest) = selenium.rsplit_once("    expect(").unwrap();
        (script, checks) = (steps.to_owned(), format!("{checks}    tell({}\n", rest.lines().next().unwrap()));
    }
    let tell = "def tell(probe, holds): print('holds', bool(holds(probe())))";
    sandbox.write("all.py", format!("{script}{checks}{tell}\nrun(replay, '')\n"));
    for (url, verdict, holds) in [(url.clone(), "failed", "False"), (format!("{url}?fixed"), "passed", "True")] {
        let ran = run_playwright(&sandbox, &url);
        assert!(ran.out.contains(&format!("{} {verdict}", assertions.len())), "{}{}", ran.out, ran.err);
        assert!(!ran.out.contains("not found") && !ran.out.contains("Add an assertion"), "{}", ran.out);
        let ran = run_selenium(&sandbox, "all.py", &url);
        assert_eq!(ran.out.matches(&format!("holds {holds}")).count(), assertions.len(), "{}{}", ran.out, ran.err);
    }
}

#[test]
#[ignore = "needs Chromium, chromedriver, selenium in PYTHON, and @playwright/test in PLAYWRIGHT"]
fn an_answer_of_5xx_and_a_dead_button_fail_until_they_are_fixed() {
    const PAGE: &str = r#"<button onclick="fetch('/notes/7' + location.search).then((it) => it.ok && this.after('Sent'))">Send</button>"#;
    let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
    let (sandbox, url) = (Sandbox::new(), format!("http://{}/", server.server_addr()));
    let html = tiny_http::Header::from_bytes("Content-Type", "text/html").unwrap();
    std::thread::spawn(move || {
        for request in server.incoming_requests() {
            let status = if request.url() == "/notes/7" { 503 } else { 200 };
            drop(
                request
                    .respond(tiny_http::Response::from_string(PAGE).with_header(html.clone()).with_status_code(status)),
            );
        }
    });
    sandbox.write("steps.toml", "events = [{ tap = 'button' }]");
    sandbox.ok(&["play", "steps.toml", "--device", &url, "--screenshots", "none"]);
    let export = |finding: &str| {
        sandbox.ok(&["export", finding, "--format", "playwright", "--out", "tests"]);
        sandbox.ok(&["export", finding, "--format", "selenium", "--out", "scripts"]).out.trim().to_owned()
    };
    sandbox.run(&["analyze"]);
    let crash = export("crash-");
    find_last_step(&sandbox, "Send does nothing", &json!({"kind": "changes"}));
    let scripts = [crash, export("own")];
    for (url, verdict, code) in [(url.clone(), "2 failed", 1), (format!("{url}?fixed"), "2 passed", 0)] {
        let ran = run_playwright(&sandbox, &url);
        assert!(ran.out.contains(verdict), "{}{}", ran.out, ran.err);
        for ran in scripts.iter().map(|script| run_selenium(&sandbox, script, &url)) {
            assert_eq!((ran.code, ran.err.contains("does not hold")), (code, code == 1), "{}{}", ran.out, ran.err);
        }
    }
}
