//! A scheduler and two executors, as processes on loopback. These tests exist with `--features cluster`.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use crate::farm;
use crate::properties::spec;
use crate::s3_server::{Server, variables};
use crate::support::{Ran, Sandbox, assert_same_tables, copy_folder, files, repo};

const PATIENCE: Duration = Duration::from_secs(120);

/// A server, and the lines that it prints.
struct Node {
    process: Child,
    lines: Receiver<String>,
}

impl Node {
    fn start(sandbox: &Sandbox, args: &[&str]) -> Self {
        let mut command = sandbox.command(&[&["cluster"], args].concat());
        command.env("TMPDIR", sandbox.path(""));
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let outputs: [Box<dyn Read + Send>; 2] =
            [Box::new(process.stdout.take().unwrap()), Box::new(process.stderr.take().unwrap())];
        let (sender, lines) = channel();
        for (output, sender) in outputs.into_iter().zip([sender.clone(), sender]) {
            std::thread::spawn(move || {
                BufReader::new(output).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
            });
        }
        Node { process, lines }
    }

    #[track_caller]
    fn wait_for(&self, start: &str) -> String {
        let mut lines = std::iter::from_fn(|| self.lines.recv_timeout(PATIENCE).ok());
        lines.find(|line| line.starts_with(start)).expect(start)
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

struct Cluster {
    url: String,
    executors: Vec<Node>,
    _scheduler: Node,
}

impl Cluster {
    fn start(sandbox: &Sandbox) -> Self {
        let scheduler = Node::start(sandbox, &["scheduler", "--listen", "127.0.0.1:0"]);
        let url = scheduler.wait_for("http://127.0.0.1:");
        sandbox.fails(&["sql", "SELECT 1", "--cluster", &url], 3, "the scheduler has no executor");
        let executors: Vec<Node> =
            (0..2).map(|_| Node::start(sandbox, &["executor", "--scheduler", &url, "--threads", "1"])).collect();
        executors.iter().for_each(|executor| drop(executor.wait_for("Executor on")));
        assert!((0..600).any(|_| sandbox.run(&["sql", "SELECT 1", "--cluster", &url]).code == 0));
        Cluster { url, executors, _scheduler: scheduler }
    }

    fn with<'a>(&'a self, args: &[&'a str]) -> Vec<&'a str> {
        [args, &["--cluster", &self.url, "--threads", "2"]].concat()
    }
}

/// Two sandboxes with one lake: two builds of three apps, a fuzzed app, and an instruction trace.
fn twins() -> [Sandbox; 2] {
    let (local, shared) = (Sandbox::new(), Sandbox::new());
    for (seed, build) in (0..).zip(["old", "new"]) {
        farm::record(&local, build, &["a", "b", "c"], 1, 300, seed);
        local.ok(&["ingest", build, "--build", build]);
    }
    let device = format!("sim:{}", repo("examples/folders/faulty.toml").display());
    local.ok(&["explore", "--device", &device, "--events", "300", "--screenshots", "none"]);
    local.ok(&["ingest", repo("data/notes").to_str().unwrap(), repo("data/ledger").to_str().unwrap()]);
    copy_folder(&local.path("lake"), &shared.path("lake"));
    [local, shared]
}

#[test]
fn every_built_in_pipeline_gives_the_tables_of_a_local_run() {
    let [local, shared] = twins();
    let (cluster, spec) = (Cluster::start(&shared), format!("spec={}", spec("folders")));
    let outside_report = files(&repo("pipelines")).into_keys().filter(|file| !file.starts_with("report"));
    let mut pipelines: Vec<String> =
        outside_report.map(|file| file.file_stem().unwrap().display().to_string()).collect();
    // `shorten` needs findings, and `default` is the one that gives some.
    pipelines.sort_by_key(|name| (name != "default", name != "shorten"));
    for pipeline in &pipelines {
        let args: &[&str] = match pipeline.as_str() {
            "compare" => &["run", pipeline, "--set", "base=old", "--set", "head=new"],
            "properties" => &["run", pipeline, "--set", &spec],
            _ => &["run", pipeline],
        };
        let ran = local.ok(args).out;
        shared.ok(&cluster.with(args));
        let has_run =
            |table: &str| ran.lines().any(|line| line.starts_with(&format!("{table} ")) && line.contains(" ran in "));
        assert_same_tables(&local.tables_where(has_run, &[]), &shared.tables_where(has_run, &[]));
    }
    for table in ["surprising_steps", "shortened_steps", "flow_specs", "compared_steps", "property_checks"] {
        assert_ne!(shared.value(&format!("SELECT count(*) FROM {table}")), "0", "{table}");
    }
    cluster.executors.iter().for_each(|executor| drop(executor.wait_for("Operators have run on")));

    let queries = "SELECT app, digest(max(short_class(class))), count(*) FROM widgets GROUP BY app ORDER BY app;
        SELECT count(*) FROM mine_states((SELECT * FROM moves)) WHERE app IN (SELECT app FROM runs WHERE build = 'new');
        SELECT * FROM find_widgets('edit') ORDER BY layout_id, idx LIMIT 3; SELECT (SELECT count(*) FROM steps) AS steps; SHOW TABLES";
    assert_eq!(shared.ok(&cluster.with(&["sql", queries])).out, local.ok(&["sql", queries]).out);
    shared.fails(&cluster.with(&["sql", "SELECT require(seq < 5, 'too long') FROM steps"]), 3, ": too long\n");
    for (windows, part) in [
        ("lag(text) IGNORE NULLS OVER (ORDER BY seq)", "IGNORE NULLS"),
        ("count(*) FILTER (WHERE seq > 1) OVER (ORDER BY seq)", "FILTER"),
        ("lag(text) OVER (ORDER BY seq), lag(kind) OVER (ORDER BY seq DESC)", "the reverse"),
    ] {
        let query = format!("SELECT {windows} FROM steps");
        shared.fails(&cluster.with(&["sql", &query]), 3, &format!("a cluster cannot run a window with {part}"));
    }
    shared.write("mine.csv", "app\na\n");
    shared.fails(
        &cluster.with(&[
            "sql",
            "CREATE EXTERNAL TABLE mine STORED AS CSV LOCATION 'mine.csv'; SELECT * FROM mine JOIN runs USING (app)",
        ]),
        3,
        "reads only the tables of a lake",
    );
}

#[test]
fn a_killed_executor_costs_time_and_losing_all_changes_nothing() {
    let [local, shared] = twins();
    let mut cluster = Cluster::start(&shared);
    let mut killing = |args: &[&str]| -> Ran {
        let job = shared.command(&cluster.with(args)).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let victim = cluster.executors.pop().unwrap();
        victim.wait_for("Operators have run on");
        drop(victim);
        let ran = job.wait_with_output().unwrap().into();
        cluster.executors.iter().for_each(|other| other.lines.try_iter().for_each(drop));
        ran
    };
    let before = shared.tables(&[]);
    let ran = killing(&["run", "behaviours"]);
    local.ok(&["run", "behaviours"]);
    // Rows that the client was fetching from it are gone for good.
    assert!(ran.code == 0 || ran.code == 3 && ran.err.contains(": stage "), "{}", ran.err);
    let after = shared.tables(&[]);
    assert_same_tables(&after, &if ran.code == 0 { local.tables(&[]) } else { before });

    let ran = killing(&["run", "default"]);
    assert!(ran.code == 3 && ran.err.contains("the cluster at"), "{}", ran.err);
    assert_same_tables(&shared.tables(&[]), &after);
    shared.ok(&["lake", "verify"]);
}

#[test]
#[ignore = "needs SeaweedFS"]
fn executors_read_a_lake_in_s3_and_compute_a_changed_app_alone() {
    let (server, local) = (Server::start(), Sandbox::new());
    let remote = Sandbox::new().with_variables(variables(&server.endpoint())).with_lake("s3://farm/lake");
    farm::record(&local, "runs", &["a", "b"], 1, 100, 0);
    let runs = local.path("runs").display().to_string();
    remote.ok(&["ingest", &runs]);
    let cluster = Cluster::start(&remote);
    remote.ok(&cluster.with(&["run", "model"]));
    farm::record(&local, "runs/more", &["b"], 1, 100, 1);
    remote.ok(&["ingest", &runs]);
    assert!(remote.ok(&cluster.with(&["run", "model"])).out.contains("for 1 app"));
    local.ok(&["ingest", "runs"]);
    local.ok(&["run", "model"]);
    assert_same_tables(&local.tables(&[]), &remote.tables(&[]));
}
