//! Whatever commands a lake has seen, its findings are those of a fresh lake with the same data and settings.

use std::collections::{BTreeMap, BTreeSet};

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::kept::{OWN_ORACLE, sim};
use crate::properties::spec;
use crate::script::{Script, help};
use crate::support::Sandbox;

const COMMANDS: usize = 16;
const FINDINGS: &str = "SELECT app, finding_id, oracle, rank, build, summary FROM findings ORDER BY app, rank";
/// The recordings of two apps. The third is simulated, and is fuzzed.
const FILES: [(&str, &str, &str, bool); 5] = [
    ("help", "1", "Faq", true),
    ("help", "2", "Chat", true),
    ("help", "3", "Chat", false),
    ("shop", "a", "Cart", false),
    ("shop", "b", "Till", true),
];

struct History {
    sandbox: Sandbox,
    rng: ChaCha8Rng,
    /// What was asked for, and so must hold in a fresh lake too.
    comparisons: Vec<[&'static str; 2]>,
    has_fuzzed: bool,
    log: Vec<String>,
}

impl History {
    fn new(seed: u64) -> Self {
        let sandbox = Sandbox::new();
        for (day, (app, build, page, is_faulty)) in (0..).zip(FILES) {
            let crash = Script::run(app, Some(build), day).visits(&[page]).tap("help").crash("no page").to_string();
            sandbox.write(
                &format!("{build}.jsonl"),
                help(app, Some(build), day, page, is_faulty) + if is_faulty { &crash } else { "" },
            );
        }
        sandbox.write("own.toml", OWN_ORACLE);
        sandbox.write("tracelode.toml", "baseline = 'accepted'\npipelines = ['own.toml']");
        sandbox.write(
            "accepted",
            "tracelode baseline 2\n# Kept.\nelsewhere | crash | crash-1 | Of an app that is never here.\n",
        );
        sandbox.ok(&["analyze", "1.jsonl"]);
        History {
            sandbox,
            rng: ChaCha8Rng::seed_from_u64(seed),
            comparisons: Vec::new(),
            has_fuzzed: false,
            log: Vec::new(),
        }
    }

    fn below(&mut self, bound: usize) -> usize {
        self.rng.next_u32() as usize % bound
    }

    fn ok(&mut self, args: &[&str]) {
        self.log.push(args.join(" "));
        let ran = self.sandbox.run(args);
        assert_eq!(ran.code, 0, "{:#?}\n{}", self.log, ran.err);
    }

    fn step(&mut self) {
        let (builds, (_, build, ..)) =
            (self.sandbox.rows("SELECT DISTINCT coalesce(build, app) FROM runs"), FILES[self.below(5)]);
        let has = |build: &str| builds.iter().any(|it| it == build);
        let (file, device) = (format!("{build}.jsonl"), sim("examples/folders/faulty.toml"));
        match self.below(10) {
            0 | 1 => self.ok(&["ingest", &file]),
            2 => self.ok(&["analyze", &file]),
            3 => {
                let seed = self.below(100).to_string();
                self.ok(&[
                    "fuzz",
                    "--device",
                    &device,
                    "--spec",
                    &spec("folders"),
                    "--events",
                    "600",
                    "--seed",
                    &seed,
                    "--screenshots",
                    "none",
                ]);
                self.has_fuzzed = true;
            }
            4 | 5 => {
                let pair = [["1", "2"], ["2", "3"], ["a", "b"]][self.below(3)];
                pair.into_iter()
                    .filter(|build| !has(build))
                    .for_each(|build| self.ok(&["ingest", &format!("{build}.jsonl")]));
                self.ok(&[
                    "run",
                    "compare",
                    "--set",
                    &format!("base={}", pair[0]),
                    "--set",
                    &format!("head={}", pair[1]),
                ]);
                self.comparisons.push(pair);
            }
            6 if has("folders") => {
                self.ok(&["analyze"]);
                if self.sandbox.value("SELECT count(*) FROM findings WHERE app = 'folders'") != "0" {
                    self.ok(&["rerun", "--device", &device, "--times", "1"]);
                }
            }
            7 if builds.len() > 1 && has(build) => self.ok(&["lake", "forget", "--build", build]),
            7 if builds.len() > 1 && has("folders") => self.ok(&["lake", "forget", "--app", "folders"]),
            8 => self.ok(&["lake", "compact"]),
            _ => self.write_baseline(),
        }
    }

    /// Each line with its reason, by app, oracle and id.
    fn accepted(&self) -> BTreeMap<Vec<String>, String> {
        let text = self.sandbox.read("accepted");
        let lines: Vec<&str> = text.lines().collect();
        let entries = lines.windows(2).filter(|pair| pair[1].contains(" | "));
        entries.map(|pair| (pair[1].split(" | ").take(3).map(str::to_owned).collect(), pair[0].to_owned())).collect()
    }

    fn write_baseline(&mut self) {
        self.ok(&["analyze"]);
        let before = self.accepted();
        self.ok(&["report", "--format", "json", "--write-baseline"]);
        let after = self.accepted();
        // What the data alone says was looked at, without the lake's own account of that.
        let found = BTreeSet::from_iter(self.sandbox.rows("SELECT app, finding_id FROM findings"));
        let apps = self.sandbox.rows("SELECT DISTINCT app FROM runs");
        let compared = self.sandbox.rows("SELECT DISTINCT app FROM compared_runs");
        for (line, reason) in &before {
            let [app, oracle, id] = &line[..] else { panic!("{line:?}") };
            let has_looked = apps.contains(app) && (oracle != "compare" || compared.contains(app));
            let kept = after.iter().find(|(own, _)| own[0] == *app && own[2] == *id).map(|(_, reason)| reason);
            let is_gone = has_looked && !found.contains(&format!("{app}|{id}"));
            assert!(kept == Some(reason) || kept.is_none() && is_gone, "{line:?} after {:#?}", self.log);
        }
        let reasoned =
            after.keys().map(|line| format!("# Why {}.\n{} | It was accepted.\n", line[2], line.join(" | ")));
        self.sandbox.write("accepted", format!("tracelode baseline 2\n{}", String::from_iter(reasoned)));
    }

    /// The findings of a new lake that is given the runs at once, and then what was asked for.
    fn fresh_findings(&self) -> Vec<String> {
        let fresh = Sandbox::new();
        ["own.toml", "tracelode.toml"].into_iter().for_each(|file| fresh.write(file, self.sandbox.read(file)));
        let sources = self.sandbox.rows("SELECT DISTINCT source FROM runs");
        fresh.ok(&[vec!["ingest"], sources.iter().map(String::as_str).collect()].concat());
        let builds = fresh.rows("SELECT DISTINCT build FROM runs WHERE build IS NOT NULL");
        for [base, head] in
            self.comparisons.iter().filter(|pair| pair.iter().all(|build| builds.iter().any(|it| it == build)))
        {
            fresh.ok(&["run", "compare", "--set", &format!("base={base}"), "--set", &format!("head={head}")]);
        }
        let properties = format!("\n[apps.folders]\nproperties = ['{}']", spec("folders"));
        fresh.write("tracelode.toml", fresh.read("tracelode.toml") + if self.has_fuzzed { &properties } else { "" });
        fresh.ok(&["analyze"]);
        fresh.rows(FINDINGS)
    }
}

#[test]
fn any_sequence_of_commands_ends_in_the_findings_of_a_fresh_lake_and_loses_no_accepted_line() {
    let (mut oracles, mut commands) = (BTreeSet::new(), BTreeSet::new());
    let seeds = std::env::var("SEQUENCES").map_or(5, |many| many.parse().unwrap());
    for seed in 0..seeds {
        let mut history = History::new(seed);
        (0..COMMANDS).for_each(|_| history.step());
        history.write_baseline();
        let findings = history.sandbox.rows(FINDINGS);
        assert_eq!(findings, history.fresh_findings(), "{:#?}", history.log);
        oracles.extend(findings.iter().map(|row| row.split('|').nth(2).unwrap().to_owned()));
        commands.extend(history.log.iter().flat_map(|line| line.split(' ').take(2).map(str::to_owned)));
    }
    for oracle in ["anomaly", "compare", "crash", "pages", "property"] {
        assert!(oracles.contains(oracle), "no sequence ended with a finding of {oracle}");
    }
    for command in ["ingest", "fuzz", "compare", "rerun", "forget", "compact"] {
        assert!(commands.contains(command), "no sequence had {command}");
    }
}
