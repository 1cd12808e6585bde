//! `tracelode lake forget`.

use std::path::PathBuf;

use tracelode_core::Result;
use tracelode_core::secrets::token;
use tracelode_core::text::{count, printable};
use tracelode_lake::ingest::{Forgotten, Held, Selection, forget, forget_passwords};
use tracelode_lake::settings::Settings;
use tracelode_lake::{Family, Lake, PropertyFile, TableDef, until_committed};

use super::args::Forget;
use super::terminal::{Spinner, print, say, warn};
use crate::engine::forget_analyses;
use crate::report::remove_reports;

pub(super) fn run(lake: &Lake, settings: &Settings, args: &Forget) -> Result<()> {
    if args.passwords {
        passwords(lake, settings)?;
    } else if !args.oracles.is_empty() || !args.specs.is_empty() {
        analyses(lake, args)?;
    } else {
        runs(lake, args)?;
    }
    if args.dry_run {
        return Ok(());
    }
    for report in remove_reports(lake.folder())? {
        say(&printable(&format!("Removed the report {}.", report.display())));
    }
    lake.replaced_files()?.into_iter().for_each(warn);
    Ok(())
}

fn passwords(lake: &Lake, settings: &Settings) -> Result<()> {
    let spinner = Spinner::default();
    let names = until_committed(&spinner, || forget_passwords(lake, &settings.secrets(), &spinner))?;
    drop(spinner);
    let tokens: Vec<String> = names.iter().map(|name| token(name)).collect();
    say(&match tokens.is_empty() {
        true => "The lake holds no password.".into(),
        false => format!("The lake now has {} in place of passwords.", tokens.join(", ")),
    });
    say("The recordings that it was read from are unchanged. `tracelode analyze` computes the findings again.");
    Ok(())
}

fn analyses(lake: &Lake, args: &Forget) -> Result<()> {
    // The file may be gone, and a migrated lake has none.
    let kept_name = |path: &PathBuf| match path.canonicalize().or_else(|_| std::path::absolute(path)) {
        Ok(found) if path.as_os_str() != PropertyFile::UNNAMED => found.display().to_string(),
        _ => path.display().to_string(),
    };
    let (files, spinner): (Vec<String>, _) = (args.specs.iter().map(kept_name).collect(), Spinner::default());
    until_committed(&spinner, || {
        let mut lake = lake.begin(&spinner)?;
        forget_analyses(&mut lake, &args.oracles, &files)?;
        lake.commit()
    })?;
    drop(spinner);
    let forgotten = [args.oracles.clone(), files].concat().join(", ");
    say(&printable(&format!("Forgot {forgotten}; `tracelode analyze` computes the other findings again.")));
    Ok(())
}

fn runs(lake: &Lake, args: &Forget) -> Result<()> {
    let selection = Selection {
        ids: args.runs.clone(),
        app: args.app.clone(),
        build: args.build.clone(),
        before: args.before,
        source: args.source.clone(),
    };
    if args.dry_run {
        let lake = lake.snapshot()?;
        let (chosen, _) = selection.split(&lake.folder, &lake.manifest, false)?;
        chosen.iter().try_for_each(|held| print(&line(held)))?;
        say(&format!("Would forget {}.", tally(&chosen)));
        return Ok(());
    }
    let Forgotten { removed, emptied } = {
        let spinner = Spinner::default();
        until_committed(&spinner, || forget(lake, &selection, &spinner))?
    };
    removed.iter().try_for_each(|held| print(&line(held)))?;
    say(&format!("Forgot {}.", if removed.is_empty() { "its issues".into() } else { tally(&removed) }));
    if !emptied.is_empty() {
        say(&format!("Emptied {}; `tracelode analyze` computes them again.", count(emptied.len(), "computed table")));
    }
    let own: Vec<&str> = emptied.iter().map(String::as_str).filter(|table| !is_built_in(table)).collect();
    if !own.is_empty() {
        say(&format!("For {}, run your own pipeline again.", own.join(", ")));
    }
    Ok(())
}

fn is_built_in(computed_table: &str) -> bool {
    TableDef::find(computed_table).is_some_and(|table| !table.recorded)
}

fn line(held: &Held) -> String {
    let unit = match held.family {
        Family::Gui => "step",
        Family::Calls => "event",
        Family::Code => "instruction",
    };
    let length = count(held.length, unit);
    let parts = [Some(&held.id), held.app.as_ref(), held.build.as_ref(), Some(&length), Some(&held.source)];
    parts.into_iter().flatten().map(|part| printable(part)).collect::<Vec<_>>().join("  ")
}

fn tally(held: &[Held]) -> String {
    let kinds = [(Family::Gui, "run"), (Family::Calls, "instruction recording"), (Family::Code, "APK")].into_iter();
    let numbers = kinds.map(|(family, noun)| (held.iter().filter(|held| held.family == family).count(), noun));
    numbers.filter(|(many, _)| *many > 0).map(|(many, noun)| count(many, noun)).collect::<Vec<_>>().join(" and ")
}
