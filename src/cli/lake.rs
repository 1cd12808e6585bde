//! `tracelode lake`.

use indicatif::HumanBytes;
use tracelode_core::text::{count, printable, thousands};
use tracelode_core::{Error, Result};
use tracelode_lake::ingest::Repaired;
use tracelode_lake::{Lake, TableInfo, ingest, until_committed};

use super::args::LakeCommand;
use super::forget;
use super::project::Project;
use super::terminal::{Exit, Spinner, print, say};

pub(super) fn run(project: &Project, command: &LakeCommand) -> Result<Exit> {
    let is_restored =
        matches!(command, LakeCommand::Repair) && Lake::restore_manifest(&project.lake, &Spinner::default())?;
    let lake = project.open()?;
    match command {
        LakeCommand::Info => info(&lake),
        LakeCommand::Verify => verify(&lake),
        LakeCommand::Compact => compact(&lake),
        LakeCommand::Repair => repair(&lake, is_restored),
        LakeCommand::Forget(args) => forget::run(&lake, &project.settings, args),
    }?;
    Ok(Exit::Done)
}

fn size(tables: &[TableInfo]) -> String {
    let (files, bytes) = tables.iter().fold((0, 0), |(files, bytes), table| (files + table.files, bytes + table.bytes));
    format!("{}, {}, {}", count(tables.len(), "table"), count(files, "file"), HumanBytes(bytes))
}

fn info(lake: &Lake) -> Result<()> {
    let snapshot = lake.snapshot()?;
    let (tables, version, commit) = (snapshot.tables(), snapshot.manifest.format_version, snapshot.manifest.commit);
    let mut lines = vec![line(["table", "rows", "files", "size", "status"].map(String::from))];
    lines.extend(tables.iter().map(|it| {
        line([
            it.name.clone(),
            thousands(it.rows),
            it.files.to_string(),
            HumanBytes(it.bytes).to_string(),
            it.status.to_string(),
        ])
    }));
    print(&format!("{lake}\nformat version {version}, commit {commit}; {}\n\n{}", size(&tables), lines.join("\n")))
}

fn verify(lake: &Lake) -> Result<()> {
    let snapshot = lake.snapshot()?;
    match snapshot.verify()?.as_slice() {
        [] => print(&format!("The lake is sound: {}.", size(&snapshot.tables()))),
        problems => {
            Err(Error::Failed(format!("{lake}: {}\n{}", count(problems.len(), "problem"), problems.join("\n"))))
        }
    }
}

fn repair(lake: &Lake, is_restored: bool) -> Result<()> {
    let spinner = Spinner::default();
    let Repaired { files, sources } = until_committed(&spinner, || ingest::repair(lake, &spinner))?;
    drop(spinner);
    let mut lines = Vec::from_iter(is_restored.then(|| "Restored the manifest from its copy.".to_owned()));
    lines.extend(
        files
            .iter()
            .map(|lost| format!("Dropped {}/{}, with {}.", lost.table, lost.file.name, count(lost.file.rows, "row"))),
    );
    print(&if lines.is_empty() { "Nothing to repair.".into() } else { lines.join("\n") })?;
    if !sources.is_empty() {
        print("Ingest these again, with the --app and --build that they had:")?;
        sources.iter().try_for_each(|source| print(&format!("  {}", printable(source))))?;
    }
    if !files.is_empty() {
        say("Next: tracelode analyze");
    }
    Ok(())
}

fn compact(lake: &Lake) -> Result<()> {
    let compacted = lake.compact(&Spinner::default())?;
    for table in &compacted {
        print(&format!("{}: {} into {}", table.table, count(table.files_before, "file"), table.files_after))?;
    }
    let state = if compacted.is_empty() { "was already" } else { "is now" };
    print(&format!("The lake {state} compact: {}.", size(&lake.snapshot()?.tables())))
}

fn line([table, rows, files, size, status]: [String; 5]) -> String {
    format!("{table:<18} {rows:>13} {files:>6} {size:>11}  {status}")
}
