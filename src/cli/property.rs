//! `tracelode property`.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tracelode_core::file::read_text;
use tracelode_core::text::{count, printable};
use tracelode_core::{Context, Error, Result};
use tracelode_drive as drive;
use tracelode_gui::property::{Imported, Proposal, Scene, Spec, import, learn, suggest, supports};
use tracelode_lake::{Lake, Snapshot, ingest};

use super::args::{Out, PropertyCommand};
use super::project::open_lake;
use super::terminal::{Exit, Spinner, print, say, warn};
use crate::engine::read_properties;
use crate::report::check_apps;

/// The steps of an app that are looked at. They are held in memory with their screens.
const MAX_STEPS: usize = 20_000;

pub(super) fn run(lake: &Path, command: &PropertyCommand) -> Result<Exit> {
    match command {
        PropertyCommand::Check { file } => check(lake, file)?,
        PropertyCommand::Import { file, out } => convert(file, out)?,
        PropertyCommand::Learn { paths, out } => learn_from(paths, out)?,
        PropertyCommand::Suggest { app, min_support, out } => {
            let lake = open_lake(lake)?.snapshot()?;
            let recorded = drive::recorded(&lake, &one_app(&lake, app.as_deref())?, MAX_STEPS)?;
            deliver(suggest(&recorded, *min_support as usize), out, "record more steps, or lower --min-support")?;
        }
    }
    Ok(Exit::Done)
}

pub(super) fn tell_skipped(spec: &Spec) {
    spec.skipped.iter().for_each(|(name, why)| say(&printable(&format!("warning: `{name}` is skipped: {why}"))));
}

fn check(lake: &Path, file: &Path) -> Result<()> {
    let (_, spec) = read_properties(file)?;
    let spec = Arc::new(spec);
    tell_skipped(&spec);
    let mut lines = vec![format!("{}: {}", file.display(), count(spec.operations().count(), "operation"))];
    lines.extend(spec.operations().map(|[name, kind, data]| format!("  {name} ({kind} {data})")));
    if lake.exists() {
        let (lake, mut screens) = (open_lake(lake)?.snapshot()?, 0);
        let mut is_matched = vec![false; spec.selectors().count()];
        let mut unjudged = Vec::new();
        for app in drive::apps(&lake)?.iter().filter(|app| spec.is_for(app)) {
            let recorded = drive::recorded(&lake, app, MAX_STEPS)?;
            for ([name, ..], support) in spec.operations().zip(supports(&recorded, &spec)) {
                unjudged.extend(support.why_unjudged().map(|why| format!("{app}: `{name}` gets no verdict: {why}")));
            }
            for layout in recorded.screens {
                is_matched
                    .iter_mut()
                    .zip(Scene::new(&spec, &layout, "").matched())
                    .for_each(|(any, here)| *any |= here);
                screens += 1;
            }
        }
        let unmatched = Vec::from_iter(spec.selectors().zip(is_matched).filter(|(_, is_matched)| !is_matched));
        let (screens, many) = (count(screens, "recorded screen"), count(unmatched.len(), "selector"));
        lines.push(format!("On {screens}, {many} matched nothing{}", if unmatched.is_empty() { "." } else { ":" }));
        lines.extend(unmatched.iter().map(|(selector, _)| format!("  {selector}")));
        unjudged.iter().for_each(|line| warn(printable(line)));
    }
    print(&lines.iter().map(|line| printable(line)).collect::<Vec<_>>().join("\n"))
}

fn convert(file: &Path, out: &Out) -> Result<()> {
    const WHAT: &str = "a PBFDroid file";
    let beside = file.file_name().and_then(|name| name.to_str()?.strip_prefix("dmf_"));
    let key_views = beside.map(|rest| file.with_file_name(format!("keyviews_{rest}"))).filter(|path| path.exists());
    let key_views = key_views.map(|path| read_text(&path, WHAT)).transpose()?;
    let Imported { text, operations, notes } = import(&read_text(file, WHAT)?, key_views.as_deref()).at(file)?;
    write(&text, out)?;
    notes.iter().for_each(warn);
    say(&format!("Imported {}.", count(operations, "operation")));
    Ok(())
}

fn learn_from(paths: &[PathBuf], out: &Out) -> Result<()> {
    let scratch = tempfile::tempdir().context("cannot make a temporary folder")?;
    let lake = Lake::open_or_create(&scratch.path().join("lake"), &())?;
    let summary = ingest::ingest(&lake, paths, &ingest::Options::default(), &Spinner::default())?;
    summary.problems.iter().for_each(|problem| say(&problem.to_string()));
    let lake = lake.snapshot()?;
    let recorded = drive::recorded(&lake, &one_app(&lake, None)?, MAX_STEPS)?;
    deliver(learn(&recorded), out, "a demonstration must begin and end where its item is listed, and type its name")
}

fn one_app(lake: &Snapshot, chosen: Option<&str>) -> Result<String> {
    let apps = drive::apps(lake)?;
    match (chosen, &apps[..]) {
        (_, []) => Err(Error::Failed("there is no run with events and screens".into())),
        (Some(chosen), _) => check_apps(&[chosen.into()], apps.iter().map(String::as_str)).map(|()| chosen.into()),
        (None, [only]) => Ok(only.clone()),
        (None, _) => Err(Error::Usage(format!("it takes one app at a time, and there are {}", apps.join(", ")))),
    }
}

fn deliver(Proposal { text, lines }: Proposal, out: &Out, advice: &str) -> Result<()> {
    write(&text.ok_or_else(|| Error::Failed(format!("no operation was found; {advice}")))?, out)?;
    lines.iter().for_each(|line| say(&printable(line)));
    Ok(())
}

/// A file that is there may hold a person's work.
fn write(text: &str, out: &Out) -> Result<()> {
    match &out.path {
        Some(path) => File::create_new(path).and_then(|mut file| file.write_all(text.as_bytes())).at(path),
        None => print(text.trim_end()),
    }
}
