//! A lake in S3 and inputs from it, on a real server.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Barrier};
use std::thread;

use crate::s3_server::{Fate, Server, variables};
use crate::support::{Ran, Sandbox, assert_same_tables, files, repo};
use crate::{farm, notes};

const COMMIT: &str = "PUT /farm/lake/_lake/manifest.json ";

/// A machine whose commands use the lake `s3://farm/lake`.
fn machine(endpoint: &str) -> Sandbox {
    Sandbox::new().with_variables(variables(endpoint)).with_lake("s3://farm/lake")
}

/// Each table's folder has the files of the manifest and no others, and nothing waits to be moved.
#[track_caller]
fn assert_globs_are_right(server: &Server) {
    let manifest: serde_json::Value = serde_json::from_slice(&server.get("lake/_lake/manifest.json")).unwrap();
    let of_table = |(name, table): (&String, &serde_json::Value)| -> Vec<String> {
        table["files"]
            .as_array()
            .unwrap()
            .iter()
            .map(|file| format!("lake/{name}/{}", file["name"].as_str().unwrap()))
            .collect()
    };
    let mut listed: Vec<String> = manifest["tables"].as_object().unwrap().iter().flat_map(of_table).collect();
    listed.sort();
    let mut stored = server.keys("lake");
    stored.retain(|key| !key.starts_with("lake/_lake/") && key.ends_with(".parquet"));
    assert_eq!(stored, listed);
}

#[test]
#[ignore = "needs SeaweedFS"]
fn every_command_gives_what_it_gives_on_a_disk() {
    let (server, local) = (Server::start(), Sandbox::new());
    let remote = machine(&server.endpoint());
    remote.fails(&["sql", "SELECT 1"], 3, "s3://farm/lake: there is no lake here");
    farm::record(&local, "runs", &["a", "b"], 2, 200, 0);
    farm::record(&local, "more", &["b"], 1, 200, 1);
    let [runs, more, ledger] =
        [local.path("runs"), local.path("more"), repo("data/ledger")].map(|it| it.display().to_string());
    let commands: [&[&str]; 5] = [
        &["analyze", &runs, &ledger],
        &["analyze", &more],
        &["lake", "compact"],
        &["lake", "forget", "--app", "a"],
        &["analyze"],
    ];
    for command in commands {
        local.ok(command);
        remote.ok(command);
        assert_same_tables(&local.tables(&[]), &remote.tables(&[]));
        assert_globs_are_right(&server);
    }
    assert!(std::fs::read_to_string(remote.ok(&["report"]).out.trim()).unwrap().contains("<h1"));
    assert!(server.keys("lake/_lake/spare").iter().all(|key| !key.ends_with(".parquet")));
    remote.ok(&["lake", "verify"]);
    server.put("lake/steps/mine.parquet", vec![1]);
    remote.fails(&["lake", "verify"], 3, "s3://farm/lake/steps/mine.parquet: is not part of the lake");
    let wrong = variables(&server.endpoint()).into_iter().chain([("AWS_SECRET_ACCESS_KEY", "wrong".to_owned())]);
    Sandbox::new().with_variables(wrong.collect()).fails(
        &["lake", "info", "--lake", "s3://farm/lake"],
        3,
        "the server denies access",
    );
}

#[test]
#[ignore = "needs SeaweedFS"]
fn four_ingests_that_commit_at_one_moment_lose_nothing_and_store_nothing_twice() {
    let (server, local) = (Server::start(), Sandbox::new());
    let (arrived, all_there) = (AtomicUsize::new(0), Barrier::new(4));
    let endpoint = server.relay(move |request| {
        if request.starts_with(COMMIT) && arrived.fetch_add(1, SeqCst) < 4 {
            all_there.wait();
        }
        Fate::Pass
    });
    // They share an app, and so its layouts, and two of them have one run in common.
    (0..4).for_each(|nth| farm::record(&local, &format!("runs/{nth}"), &["shared", &format!("own{nth}")], 1, 150, nth));
    std::fs::copy(local.path("runs/0/shared-0.jsonl"), local.path("runs/3/copy.jsonl")).unwrap();
    thread::scope(|scope| {
        for folder in (0..4).map(|nth| local.path(&format!("runs/{nth}"))) {
            let endpoint = &endpoint;
            scope.spawn(move || machine(endpoint).ok(&["ingest", folder.to_str().unwrap()]));
        }
    });
    let remote = machine(&server.endpoint());
    remote.ok(&["lake", "verify"]);
    assert_globs_are_right(&server);
    remote.ok(&["analyze"]);
    local.ok(&["analyze", "runs"]);
    assert_eq!(remote.value("SELECT count(*) FROM runs"), "8");
    assert_same_tables(&local.tables(&["source", "file"]), &remote.tables(&["source", "file"]));
}

#[test]
#[ignore = "needs SeaweedFS"]
fn an_ingest_during_a_pipeline_makes_its_app_stale_and_a_forget_makes_it_start_again() {
    let (server, local) = (Server::start(), Sandbox::new());
    farm::record(&local, "runs", &["a", "b", "c"], 1, 100, 0);
    farm::record(&local, "more", &["b"], 1, 100, 1);
    let direct = machine(&server.endpoint());
    direct.ok(&["ingest", local.path("runs").to_str().unwrap()]);
    let overtaken = |pipeline: &str, other: &[&str]| {
        let (other, seen) = (std::sync::Mutex::new(direct.command(other)), AtomicUsize::new(0));
        let endpoint = server.relay(move |request| {
            if request.starts_with(COMMIT) && seen.fetch_add(1, SeqCst) == 0 {
                assert!(other.lock().unwrap().output().unwrap().status.success());
            }
            Fate::Pass
        });
        machine(&endpoint).ok(&["run", pipeline]).err
    };
    assert_eq!(overtaken("model", &["ingest", local.path("more").to_str().unwrap()]), "");
    assert_eq!(
        direct.value("SELECT (SELECT count(*) FROM steps) AS steps, (SELECT count(*) FROM moves) AS moves"),
        "400|300"
    );
    assert!(direct.ok(&["run", "model"]).out.contains("for 1 app: steps"));
    assert!(overtaken("behaviours", &["lake", "forget", "--app", "c"]).contains("starting again"));
    assert_eq!(direct.rows("SELECT DISTINCT app FROM behaviours ORDER BY app"), ["a", "b"]);
    assert_globs_are_right(&server);
}

#[test]
#[ignore = "needs SeaweedFS"]
fn a_server_that_restarts_in_a_commit_and_a_full_disk_leave_a_lake_that_verifies() {
    let (server, local) = (Server::start(), Sandbox::new());
    let direct = machine(&server.endpoint());
    let runs = |nth: u64| {
        farm::record(&local, &format!("runs/{nth}"), &["a"], 1, 100, nth);
        local.path(&format!("runs/{nth}")).display().to_string()
    };
    direct.ok(&["ingest", &runs(0)]);
    // Before the manifest arrives, after it has, and as the files move into place.
    for (nth, (moment, arrives)) in (1..).zip([(COMMIT, false), (COMMIT, true), ("PUT /farm/lake/steps/", true)]) {
        let (dying, seen) = (Arc::downgrade(&server), AtomicUsize::new(0));
        let endpoint = server.relay(move |request| {
            let dying = dying.clone();
            let restart = move || dying.upgrade().unwrap().restart();
            match request.starts_with(moment) && seen.fetch_add(1, SeqCst) == 0 {
                false => Fate::Pass,
                true if arrives => Fate::LoseAnswer(Box::new(restart)),
                true => {
                    restart();
                    Fate::Drop
                }
            }
        });
        let folder = runs(nth);
        let ran = machine(&endpoint).run(&["ingest", &folder]);
        assert!(ran.code == 0 || ran.code == 3 && ran.err.contains("the commit"), "{}", ran.err);
        direct.ok(&["lake", "verify"]);
        let stored: u64 = direct.value("SELECT count(*) FROM runs").parse().unwrap();
        assert!(stored == nth + 1 || stored == nth && ran.code == 3 && !arrives, "{stored} after {nth}: {}", ran.err);
        direct.ok(&["ingest", &folder]);
        assert_eq!(direct.value("SELECT count(*) FROM steps"), (100 * (nth + 1)).to_string());
        assert_globs_are_right(&server);
    }

    let before = server.keys("lake");
    for command in [&["ingest", &runs(9)][..], &["run", "model"]] {
        let ran: Ran = direct.with_little_room(command).output().unwrap().into();
        assert!(ran.code == 3 && ran.err.contains("File too large"), "{}", ran.err);
        assert_eq!(server.keys("lake"), before);
    }
    direct.ok(&["lake", "verify"]);
}

#[test]
#[ignore = "needs SeaweedFS"]
fn folders_files_and_archives_are_read_by_url_and_an_outage_stores_nothing() {
    let (server, local) = (Server::start(), Sandbox::new());
    notes::record(&local.path("runs/day 1%"), "com.example.app", 2, 20, 0);
    local.write("runs/todomvc.tar.zst", std::fs::read(repo("data/todomvc.tar.zst")).unwrap());
    farm::record(&local, "runs", &["a"], 1, 400, 0);
    files(&local.path("runs"))
        .into_iter()
        .for_each(|(path, content)| server.put(&format!("in/{}", path.display()), content));
    local.ok(&["ingest", "runs"]);

    let remote = Sandbox::new().with_variables(variables(&server.endpoint()));
    remote.ok(&["ingest", "s3://farm/in/a-0.jsonl"]);
    assert_eq!(remote.value("SELECT source FROM runs"), "s3://farm/in/a-0.jsonl");
    remote.ok(&["ingest", "s3://farm/in/"]);
    assert_same_tables(&local.tables(&["source", "folder"]), &remote.tables(&["source", "folder"]));
    assert_eq!(remote.ok(&["lake", "forget", "--source", "s3://farm/in/day 1%"]).out.lines().count(), 2);
    remote.fails(&["ingest", "s3://farm/i"], 3, "s3://farm/i: no such file or folder");

    let broken =
        server.relay(|request| if request.starts_with("GET /farm/in/todomvc") { Fate::Drop } else { Fate::Pass });
    let unlucky = Sandbox::new().with_variables(variables(&broken));
    unlucky.fails(&["ingest", "s3://farm/in"], 3, "s3://farm/in/todomvc.tar.zst: the request failed");
    assert_eq!(unlucky.value("SELECT count(*) FROM runs"), "0");
}

#[test]
fn a_file_on_a_web_server_is_read_and_its_signature_is_not_kept() {
    let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
    let origin = format!("http://{}", server.server_addr());
    thread::spawn(move || {
        for request in server.incoming_requests() {
            let sample = std::fs::read(repo("data/todomvc.tar.zst")).unwrap();
            let status = if request.url() == "/runs.tar.zst?signature=secret" { 200 } else { 404 };
            let _ = request.respond(tiny_http::Response::from_data(sample).with_status_code(status));
        }
    });
    let sandbox = Sandbox::new().with_variables(vec![("NO_PROXY", "127.0.0.1".into())]);
    sandbox.ok(&["ingest", &format!("{origin}/runs.tar.zst?signature=secret")]);
    assert_eq!(sandbox.value(&format!("SELECT count(*) FROM runs WHERE source LIKE '{origin}/runs.tar.zst/%'")), "20");
    sandbox.fails(
        &["ingest", &format!("{origin}/other.zip?signature=secret")],
        3,
        "/other.zip: the server answers 404",
    );
    sandbox.fails(&["ingest", "ftp://127.0.0.1/runs"], 2, "must start with s3://");
    sandbox.fails(&["lake", "info", "--lake", &origin], 2, "a lake must be a folder, or s3://");
}
