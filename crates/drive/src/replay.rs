//! Loads what a `replay:` device plays.

use rustc_hash::FxHashMap;
use tracelode_core::text::suggestion;
use tracelode_core::{Error, Result};
use tracelode_device::replay::{Recorded, RecordedStep};
use tracelode_device::{App, Observation};
use tracelode_lake::Snapshot;

use super::history::{self, Tables};

/// Replayed steps are copies, and must not vote a second time. So their runs get another name, or else `name`.
pub(crate) fn load(lake: &Snapshot, app: &str, name: Option<&str>) -> Result<Recorded> {
    let runs = Tables::Modelled.runs(lake, app)?;
    if runs.is_empty() {
        let hint = match suggestion(app, history::apps(lake)?.iter().map(String::as_str)) {
            none if none.is_empty() => "; the table `runs` names those that it has".to_owned(),
            close => close,
        };
        return Err(Error::Usage(format!("replay:{app}: the lake has no app of that name{hint}")));
    }
    let package = runs.iter().find_map(|run| run.package.clone()).unwrap_or_else(|| app.to_owned());
    let (mut screens, mut numbers) = (Vec::new(), FxHashMap::default());
    Tables::Modelled.each_screen(lake, app, history::steps(&runs), |id, screen| {
        let package = if screen.in_app { package.clone() } else { screen.package };
        numbers.insert(id, screens.len());
        screens.push(Observation {
            package,
            activity: screen.activity,
            layout: screen.layout,
            ..Observation::default()
        });
    })?;

    let number = |layout: Option<_>| numbers.get(&layout?).copied();
    let (mut starts, mut steps) = (Vec::new(), FxHashMap::<usize, Vec<RecordedStep>>::default());
    for run in &runs {
        let mut start = None;
        for step in run.steps.values() {
            let (Some(from), Some(input), Some(to)) = (number(step.before), &step.input, number(step.after)) else {
                continue;
            };
            // The first screen that was used, which is past any splash screen.
            start = start.or((!step.is_lifecycle && screens[from].package == package).then_some(from));
            let step =
                RecordedStep { input: input.clone(), to, later: number(step.later), crashes: step.crashes.clone() };
            steps.entry(from).or_default().push(step);
        }
        starts.extend(start);
    }
    if starts.is_empty() {
        return Err(Error::Failed(format!(
            "replay:{app}: no recorded step starts in the app and has both its screens"
        )));
    }
    let name = name.map_or_else(|| format!("{app}-replay"), str::to_owned);
    Ok(Recorded { app: App { name, package, build: None, site: None }, screens, starts, steps })
}
