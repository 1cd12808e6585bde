//! Damage is noticed, and `lake repair` is the way out.

use std::fs;
use std::path::PathBuf;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::script::{Script, help};
use crate::support::{Sandbox, assert_same_tables, files, repo};

fn flip(path: &PathBuf, bit: usize) {
    let mut bytes = fs::read(path).unwrap();
    let bit = bit % (8 * bytes.len());
    bytes[bit / 8] ^= 1 << (bit % 8);
    fs::write(path, bytes).unwrap();
}

/// The largest of a table.
fn file_of(sandbox: &Sandbox, table: &str) -> PathBuf {
    let folder = sandbox.path("lake").join(table);
    folder.join(files(&folder).into_iter().max_by_key(|(_, bytes)| bytes.len()).unwrap().0)
}

#[test]
fn none_of_200_flipped_bits_gives_wrong_rows_or_a_panic() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["analyze", repo("data/todomvc.tar.zst").to_str().unwrap()]);
    let query =
        |table: &str| sandbox.run(&["sql", "--threads", "1", "--format", "csv", &format!("SELECT * FROM {table}")]);
    let tables = ["runs", "steps", "widgets", "layouts", "moves", "behaviours", "findings"];
    let mut targets = Vec::from(tables.map(|table| (table, file_of(&sandbox, table), query(table).out)));
    targets.push(("runs", sandbox.path("lake/_lake/manifest.json"), query("runs").out));
    let (mut rng, mut noticed) = (ChaCha8Rng::seed_from_u64(0), 0);
    for (table, path, sound) in targets.iter().cycle().take(200) {
        let bit = rng.next_u32() as usize;
        flip(path, bit);
        let ran = query(table);
        let is_named = ran.err.contains(path.file_name().unwrap().to_str().unwrap()) && ran.err.contains("lake repair");
        assert!(ran.code == 0 && ran.out == *sound || ran.code == 3 && is_named, "bit {bit} of {table}: {}", ran.err);
        noticed += usize::from(ran.code == 3);
        flip(path, bit);
    }
    assert!(noticed >= 180, "{noticed}");
}

#[test]
fn no_command_seals_damage_under_a_new_checksum() {
    let sandbox = Sandbox::new();
    sandbox.write("runs/both.jsonl", help("a", None, 0, "Faq", false) + &help("b", None, 0, "Faq", false));
    sandbox.write("more.jsonl", Script::run("a", None, 1).visits(&["Faq"]).to_string());
    sandbox.ok(&["ingest", "runs"]);
    sandbox.ok(&["ingest", "more.jsonl"]);
    flip(&file_of(&sandbox, "steps"), 4_000);
    for command in [&["lake", "forget", "--app", "b"][..], &["lake", "compact"], &["analyze"], &["lake", "verify"]] {
        sandbox.fails(command, 3, "lake repair");
    }
}

#[test]
fn ingest_brings_back_what_repair_drops_of_any_table() {
    let (inputs, sound) = (["runs", "calls", "app.apk"], Sandbox::new());
    let login = fs::read_to_string(repo("tests/fixtures/every-table-v1/login.jsonl")).unwrap();
    sound.write("runs/a.jsonl", help("a", None, 0, "Faq", true));
    sound.write("runs/login.jsonl", login);
    sound.write("runs/b.jsonl", help("b", None, 0, "Faq", false));
    crate::support::copy_folder(&repo("data/ledger"), &sound.path("calls"));
    fs::copy(repo("fuzz/seeds/apk/password.apk"), sound.path("app.apk")).unwrap();
    sound.ok(&["ingest", "runs/b.jsonl"]);
    sound.ok(&[&["analyze"], &inputs[..]].concat());
    let before = sound.tables(&[]);
    let recorded = "runs steps layouts widgets captures screenshots images logs crashes run_digests call_recordings call_threads \
        sites exec_events apk_files apk_methods";
    for table in recorded.split_whitespace().chain(["moves", "findings"]) {
        flip(&file_of(&sound, table), 999);
        assert!(sound.ok(&["lake", "repair"]).out.contains(&format!("Dropped {table}/")));
        sound.ok(&["lake", "verify"]);
        sound.ok(&[&["analyze"], &inputs[..]].concat());
        assert_same_tables(&sound.tables(&[]), &before);
    }
    assert_eq!(sound.ok(&["lake", "repair"]).out, "Nothing to repair.\n");
}

#[test]
fn a_gate_fails_until_what_was_dropped_is_back_and_a_lost_manifest_is_restored() {
    let sandbox = Sandbox::new();
    for app in ["a", "b"] {
        sandbox.write(&format!("{app}.jsonl"), help(app, None, 0, "Faq", app == "a"));
        sandbox.ok(&["ingest", &format!("{app}.jsonl")]);
        if app == "a" {
            fs::remove_file(file_of(&sandbox, "steps")).unwrap();
            assert!(sandbox.ok(&["lake", "repair"]).out.contains("a.jsonl"));
        }
    }
    sandbox.fails(&["analyze", "--fail-on-findings"], 3, "ingest it again");
    sandbox.fails(&["analyze", "a.jsonl", "--fail-on-findings"], 1, "new: a |");

    let before = sandbox.tables(&[]);
    fs::remove_file(sandbox.path("lake/_lake/manifest.json")).unwrap();
    sandbox.fails(&["analyze"], 3, "lake repair");
    assert!(sandbox.ok(&["lake", "repair"]).out.contains("Restored the manifest"));
    assert_same_tables(&sandbox.tables(&[]), &before);
}

#[test]
fn losing_the_record_of_skipped_input_does_not_open_the_gate() {
    let sandbox = Sandbox::new();
    sandbox.write("a.jsonl", help("a", None, 0, "Faq", false).replacen("{\"event\"", "{event", 3));
    sandbox.ok(&["ingest", "a.jsonl"]);
    flip(&file_of(&sandbox, "ingest_issues"), 999);
    sandbox.ok(&["lake", "repair"]);
    sandbox.fails(&["analyze", "--fail-on-findings"], 3, "ingest it again");
    sandbox.fails(&["analyze", "a.jsonl", "--fail-on-findings"], 3, "a.jsonl line");
}

#[test]
fn sql_that_is_too_deep_is_refused_and_sql_at_the_limit_runs() {
    let sandbox = Sandbox::new();
    sandbox.write("a.jsonl", Script::run("a", None, 0).visits(&["Faq"]).to_string());
    sandbox.ok(&["ingest", "a.jsonl"]);
    let unions = |many: usize| format!("SELECT count(*) FROM ({})", vec!["SELECT 1"; many].join(" UNION ALL "));
    let sum = |many: usize| format!("SELECT steps{} FROM runs", "+1".repeat(many));
    sandbox.fails(&["sql", &unions(3_000)], 3, "more than 1,000 queries");
    sandbox.fails(&["sql", &sum(50_000)], 3, "more than 2,000 operators");
    sandbox.write("deep.toml", format!("[stages]\ndeep = '{}'", sum(50_000)));
    sandbox.fails(&["run", "deep.toml"], 3, "stage deep: line 1: an expression chains");
    assert_eq!([sandbox.value(&unions(1_000)), sandbox.value(&sum(2_000))], ["1000", "2003"]);
}
