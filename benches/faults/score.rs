//! Sets a lake's findings against the faults that its app logged.

use std::path::Path;
use std::process::Command;

/// The findings, each with the fault that at least half of its steps logged, if there is one.
const JUDGED: &str = "
    WITH marks AS (
        SELECT DISTINCT run_id, seq, replace(message, 'fault: ', '') AS fault FROM logs WHERE tag = 'fault' OR message LIKE 'fault: %'
    ), sizes AS (
        SELECT finding_id, count(*) AS steps FROM occurrences GROUP BY finding_id
    ), hits AS (
        SELECT o.finding_id, m.fault FROM occurrences o JOIN marks m ON m.run_id = o.run_id AND m.seq = o.seq
        JOIN sizes s ON s.finding_id = o.finding_id GROUP BY 1, 2 HAVING 2 * count(*) >= min(s.steps)
        QUALIFY row_number() OVER (PARTITION BY o.finding_id ORDER BY count(*) DESC, m.fault) = 1
    )
    SELECT f.finding_id, f.summary, h.fault FROM findings f LEFT JOIN hits h ON h.finding_id = f.finding_id ORDER BY f.rank";
pub const TOP: usize = 10;

pub struct Finding {
    #[allow(dead_code, reason = "the benchmark of ids reads it")]
    pub id: String,
    pub summary: String,
    pub fault: Option<String>,
}

/// Runs the command on a lake, and returns what it printed.
pub fn tracelode(lake: &Path, args: &[&str]) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tracelode"));
    let output = command.args(args).arg("--lake").arg(lake).output().expect("tracelode starts");
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

/// All of them, in order of rank.
pub fn findings(lake: &Path) -> Vec<Finding> {
    let table = tracelode(lake, &["sql", "--format", "csv", JUDGED]);
    let rows = csv::Reader::from_reader(table.as_bytes()).into_deserialize();
    rows.map(|row| row.map(|(id, summary, fault)| Finding { id, summary, fault }).expect("three columns")).collect()
}
