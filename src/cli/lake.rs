//! `tracelode lake`.

use std::path::Path;

use indicatif::HumanBytes;

use super::args::LakeCommand;
use super::terminal::{Exit, print};
use crate::lake::{Lake, TableInfo, TableStatus};
use crate::text::{count, thousands};
use crate::{Error, Result};

pub(super) fn run(path: &Path, command: &LakeCommand) -> Result<Exit> {
    let lake = Lake::open(path)?;
    let snapshot = lake.snapshot()?;
    let tables = snapshot.tables();
    let (files, bytes) = tables.iter().fold((0, 0), |(files, bytes), table| (files + table.files, bytes + table.bytes));
    let size = format!("{}, {}, {}", count(tables.len(), "table"), count(files, "file"), HumanBytes(bytes));
    match command {
        LakeCommand::Info => {
            let (version, commit) = (snapshot.format_version(), snapshot.commit());
            let header = format!("{:<18} {:>13} {:>6} {:>11}  status", "table", "rows", "files", "size");
            let lines: Vec<String> = tables.iter().map(line).collect();
            print(&format!(
                "{}\nformat version {version}, commit {commit}; {size}\n\n{header}\n{}",
                lake.path().display(),
                lines.join("\n")
            ))?;
        }
        LakeCommand::Verify => match snapshot.verify()?.as_slice() {
            [] => print(&format!("The lake is sound: {size}."))?,
            problems => {
                return Err(Error::Failed(format!(
                    "{}: {}\n{}",
                    lake.path().display(),
                    count(problems.len(), "problem"),
                    problems.join("\n")
                )));
            }
        },
    }
    Ok(Exit::Done)
}

fn line(table: &TableInfo) -> String {
    let status = match table.status {
        TableStatus::Recorded => "recorded",
        TableStatus::Current => "up to date",
        TableStatus::Stale => "stale",
        TableStatus::NotComputed => "not computed",
    };
    format!(
        "{:<18} {:>13} {:>6} {:>11}  {status}",
        table.name,
        thousands(table.rows),
        table.files,
        HumanBytes(table.bytes).to_string()
    )
}
