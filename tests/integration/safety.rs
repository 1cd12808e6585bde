//! Nothing is destroyed unasked.

use std::fs::File;

use crate::script::{Script, help};
use crate::support::{Sandbox, files, repo};

#[test]
fn a_host_other_than_this_machine_is_refused_before_a_browser_starts() {
    // Without a browser to start, nothing can be reached.
    let sandbox = Sandbox::new().with_variables(vec![("PATH", String::new()), ("CHROMIUM", "/no/chromium".into())]);
    let explore = ["explore", "--device", "web:https://shop.invalid/cart"];
    sandbox.fails(&explore, 2, "--allow-host shop.invalid");
    sandbox.fails(&[&explore[..], &["--allow-host", "other.invalid"]].concat(), 2, "--allow-host shop.invalid");
    sandbox.fails(&[&explore[..], &["--allow-host", "shop.invalid:443"]].concat(), 3, "/no/chromium");
    sandbox.write("tracelode.toml", "safe_hosts = ['Shop.invalid']");
    sandbox.fails(&explore, 3, "/no/chromium");
}

#[test]
fn another_run_of_the_same_size_and_time_is_read_and_replaces_none() {
    let sandbox = Sandbox::new();
    for page in ["Faq", "Map", "Log"] {
        sandbox.write("run.jsonl", Script::run("help", None, 0).visits(&["Tip", page]).to_string());
        File::options()
            .write(true)
            .open(sandbox.path("run.jsonl"))
            .unwrap()
            .set_modified(std::time::UNIX_EPOCH)
            .unwrap();
        assert!(sandbox.ok(&["ingest", "run.jsonl"]).out.contains("1 new"), "{page}");
    }
    assert_eq!(sandbox.value("SELECT count(*) FROM runs"), "3");
    // The same run under another name is no other run.
    sandbox.write("built.jsonl", Script::run("old", Some("1"), 9).visits(&["Faq"]).to_string());
    sandbox.ok(&["ingest", "built.jsonl"]);
    sandbox.ok(&["ingest", "built.jsonl", "--app", "new"]);
    assert_eq!(sandbox.rows("SELECT DISTINCT app FROM runs ORDER BY 1"), ["help", "new"]);
}

#[test]
fn a_new_lake_does_not_move_in_with_other_files_of_its_names() {
    let sandbox = Sandbox::new();
    sandbox.write("help.jsonl", help("help", None, 0, "Faq", false));
    sandbox.write("site/report/index.html", "mine");
    let before = files(&sandbox.path("site"));
    sandbox.fails(&["analyze", "help.jsonl", "--lake", "site"], 2, "is no lake");
    assert_eq!(files(&sandbox.path("site")), before);
}

#[test]
fn forgetting_removes_the_reports_that_were_written_and_no_other_file() {
    let sandbox = Sandbox::new();
    sandbox.write("help.jsonl", help("help", None, 0, "Faq", true));
    sandbox.ok(&["analyze", "help.jsonl"]);
    for format in ["sarif", "json"] {
        sandbox.ok(&["report", "--format", format, "--out", "out"]);
    }
    sandbox.write("out/findings.json", "edited since");
    sandbox.write("lake/report/notes.txt", "mine");
    sandbox.ok(&["lake", "forget", "--app", "help"]);
    let left =
        |folder: &str| Vec::from_iter(files(&sandbox.path(folder)).into_keys().map(|it| it.display().to_string()));
    assert_eq!([left("out"), left("lake/report")], [["findings.json"], ["notes.txt"]]);
}

#[test]
fn no_page_advises_deleting_a_lake() {
    let pages =
        files(&repo("docs")).into_iter().chain([("README.md".into(), std::fs::read(repo("README.md")).unwrap())]);
    for (name, text) in pages {
        let advises = |line: &str| line.contains("rm -r") && line.contains("lake");
        assert!(!String::from_utf8_lossy(&text).lines().any(advises), "{}", name.display());
    }
}
