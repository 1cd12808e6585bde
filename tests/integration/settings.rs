//! `tracelode.toml`.

use std::fs;
use std::process::Command;

use crate::kept::OWN_ORACLE;
use crate::script::help;
use crate::support::{Ran, Sandbox, copy_folder, repo};

const ORACLES: &str = "SELECT DISTINCT oracle FROM findings ORDER BY 1";
const TWO_APPS: &str = "
lake = 'data/lake'
baseline = 'accepted'

[apps.folders]
device = 'sim:folders/faulty.toml'
properties = ['folders.toml']

[apps.memo]
device = 'sim:notes/sound.toml'
texts = 'texts.toml'
avoid = ['delete']
";

fn with_two_apps() -> Sandbox {
    let sandbox = Sandbox::new();
    ["folders", "notes"].into_iter().for_each(|app| copy_folder(&repo(&format!("examples/{app}")), &sandbox.path(app)));
    fs::copy(repo("data/properties/folders.toml"), sandbox.path("folders.toml")).unwrap();
    sandbox.write("texts.toml", "texts = ['Quince jelly']");
    sandbox.write("tracelode.toml", TWO_APPS);
    sandbox
}

#[test]
fn init_writes_settings_that_work_and_overwrites_none() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["init"]);
    sandbox.fails(&["init"], 2, "exists already");
    sandbox.write("help.jsonl", help("help", None, 0, "Faq", true));
    sandbox.fails(&["analyze", "help.jsonl", "--fail-on-findings"], 1, "new: help");
    sandbox.ok(&["report", "--write-baseline"]);
    assert!(sandbox.ok(&["analyze", "--fail-on-findings"]).err.contains("0 new, 1 accepted"));
}

#[test]
fn settings_are_found_upward_and_give_each_app_its_device_and_files() {
    let sandbox = with_two_apps();
    sandbox.write("deep/er/file", "");
    let below = |args: &[&str]| Ran::from(sandbox.command(args).current_dir(sandbox.path("deep/er")).output().unwrap());
    sandbox.fails(&["explore"], 2, "the settings have folders, memo");
    assert_eq!(below(&["explore", "--app", "memo", "--events", "300", "--screenshots", "none"]).code, 0);
    let steps = "SELECT count(*) FILTER (WHERE text = 'Quince jelly') > 0, count(*) FILTER (WHERE target_text = 'Delete') FROM steps WHERE app = 'memo'";
    assert_eq!(sandbox.value(steps), "true|0");
    assert_eq!(below(&["fuzz", "--app", "folders", "--screenshots", "none", "--fail-on-findings"]).code, 1);
    assert!(below(&["rerun", "property-", "--times", "1"]).out.contains("Reproduced 1 of 1"));
    assert!(sandbox.path("data/lake/runs").is_dir() && !sandbox.path("deep/er/lake").exists());

    sandbox.write("tracelode.toml", TWO_APPS.replace("properties = ['folders.toml']", ""));
    sandbox.ok(&["analyze"]);
    assert!(!sandbox.rows(ORACLES).contains(&"property".to_owned()));
}

#[test]
fn pipelines_and_parameters_hold_while_they_are_listed_and_flags_override_them() {
    let sandbox = Sandbox::new();
    sandbox.write("help.jsonl", help("help", None, 0, "Faq", true));
    sandbox.write("team/own.toml", OWN_ORACLE);
    sandbox
        .write("team/ci.toml", "lake = '../lake'\npipelines = ['own.toml']\n[parameters]\npage = 'Faq'\nalpha = 0.5");
    sandbox.ok(&["analyze", "help.jsonl", "--config", "team/ci.toml"]);
    let own = "SELECT summary FROM findings WHERE oracle = 'pages'";
    assert_eq!(sandbox.rows(own), ["It shows Faq"]);
    sandbox.ok(&["analyze", "--config", "team/ci.toml", "--set", "page=Home"]);
    sandbox.ok(&["analyze"]);
    assert_eq!(sandbox.rows(own), ["It shows Home"]);
    sandbox.ok(&["analyze", "help.jsonl", "--config", "team/ci.toml", "--lake", "other"]);
    assert!(sandbox.path("other/runs").is_dir());
    sandbox.write("tracelode.toml", "");
    sandbox.ok(&["analyze"]);
    assert_eq!(sandbox.rows(ORACLES), ["anomaly"]);
}

#[test]
fn a_mistake_is_named_with_its_file_before_any_work() {
    let sandbox = Sandbox::new();
    sandbox.write("help.jsonl", help("help", None, 0, "Faq", false));
    for (text, message) in [
        ("\n[apps.a]\ndevise = 'x'", "tracelode.toml: line 3: unknown field `devise`"),
        ("[parameters]\nz_treshold = 4", "did you mean `z_threshold`"),
        ("[parameters]\nz_threshold = -1", "tracelode.toml: parameter z_threshold"),
        ("[gate]\nmin_judged = 0.5", "or a share such as"),
        ("[apps.a]\nproperties = ['gone.toml']", "gone.toml"),
    ] {
        sandbox.write("tracelode.toml", text);
        sandbox.fails(&["analyze", "help.jsonl"], 2, message);
    }
    assert!(!sandbox.path("lake").exists());
    sandbox.fails(&["analyze", "--config", "gone.toml"], 3, "gone.toml");
    // As Notepad saves it.
    sandbox.write("tracelode.toml", "\u{feff}lake = 'here'\r\n[gate]\r\nmin_judged = 1\r\n");
    sandbox.ok(&["analyze", "help.jsonl", "--fail-on-findings"]);
}

#[test]
#[ignore = "needs Python with jsonschema"]
fn the_schema_takes_what_the_program_takes() {
    let sandbox = with_two_apps();
    sandbox.write("schema.json", sandbox.ok(&["init", "--schema"]).out);
    let check = "import json, sys, tomllib, jsonschema; jsonschema.validate(tomllib.loads(sys.argv[1]), json.load(open('schema.json')))";
    let more = "[gate]\nmin_judged = '5%'\nallow = ['no_target']\n[secrets]\nA = 'b'\nC = { env = 'D' }";
    for (text, is_valid) in
        [(TWO_APPS, true), (more, true), ("[apps.a]\ndevise = 'x'", false), ("[secrets]\nlower = 'b'", false)]
    {
        let mut python = Command::new(std::env::var("PYTHON").unwrap_or("python3".into()));
        let validated = python.current_dir(sandbox.path("")).args(["-c", check, text]).output().unwrap();
        sandbox.write("tracelode.toml", text);
        assert_eq!(
            [validated.status.success(), sandbox.run(&["run", "model", "--print"]).code == 0],
            [is_valid; 2],
            "{text}"
        );
    }
}

#[test]
fn a_change_to_the_words_has_the_screens_read_again() {
    let sandbox = Sandbox::with_sample();
    let is_redone = |sandbox: &Sandbox| {
        let ran = sandbox.ok(&["run", "effects"]);
        (ran.out + &ran.err).contains("Ran ")
    };
    sandbox.ok(&["run", "effects"]);
    sandbox.write("tracelode.toml", "words = 'words.toml'");
    sandbox.write("words.toml", "toast = ['ilmoitus']");
    assert_eq!([is_redone(&sandbox), is_redone(&sandbox)], [true, false]);
    sandbox.write("words.toml", "tost = ['ilmoitus']");
    sandbox.fails(&["run", "effects"], 2, "words.toml: line 1");
}
