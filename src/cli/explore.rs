//! `tracelode explore`.

use std::path::Path;

use tracelode_core::Result;
use tracelode_core::text::{count, printable, shell_word, thousands};
use tracelode_drive::default_folder;
use tracelode_drive::explore::{Explored, Fuzzing, Plan, Request, explore};
use tracelode_gui::explore::Strategy;

use super::args::{Driving, Explore};
use super::devices::{Opened, Setup};
use super::interrupt;
use super::project::Project;
use super::status::Status;
use super::terminal::{Exit, print, say};

pub(super) fn run(project: &Project, args: &Explore) -> Result<Exit> {
    let mut devices = args.driving.devices.clone();
    devices.urls.extend(args.url.clone());
    let setup = Setup::new(project, &devices, None)?.against(&args.against)?;
    let (explored, _) = drive(project, setup, &args.driving, args.strategy, None)?;
    if explored.stored.is_some() {
        print(&format!("{}\n{}", summary(&explored), next_step(&project.lake)))?;
    }
    explored.failure.map_or(Ok(Exit::Done), Err)
}

/// Also gives the name of the app.
pub(super) fn drive(
    project: &Project,
    setup: Setup<'_>,
    args: &Driving,
    strategy: Option<Strategy>,
    fuzzing: Option<Fuzzing>,
) -> Result<(Explored, String)> {
    let (stop, status) = (interrupt::catch()?, Status::new());
    // A mistyped device should not leave an empty lake behind.
    let Opened { sessions, texts, avoid, advice } = setup.open(&status)?;
    let app = sessions.first().map(|session| session.app().name.clone()).unwrap_or_default();
    let plan = Plan {
        strategy,
        events: args.events,
        seconds: args.time.map(|time| time.as_secs_f64()),
        seed: args.seed,
        run_length: args.run_length.map(|length| length as usize),
        // A flag must not make the explorer press what the settings forbid.
        avoid: [avoid, args.avoid.clone()].concat(),
    };
    let lake = project.open_or_create()?;
    let out = args.out.clone().unwrap_or_else(|| default_folder(&project.lake));
    let explored =
        explore(&lake, sessions, &Request { plan, texts, out, resume: args.resume, fuzzing }, stop, &status)?;
    drop((status, advice));

    explored.stored.iter().flat_map(|stored| &stored.problems).for_each(|problem| say(&problem.to_string()));
    Ok((explored, app))
}

pub(super) fn next_step(lake: &Path) -> String {
    format!("Next: tracelode analyze --lake {}", shell_word(&lake.to_string_lossy()))
}

/// Lines about the forms that the app refused every time, since what lies behind them went untested.
pub(super) fn never_accepted(forms: &[String]) -> Vec<String> {
    const SHOWN: usize = 10;
    let heading = (!forms.is_empty())
        .then(|| format!("Never accepted: {}; give values with --texts.", count(forms.len(), "form")));
    let rest = (forms.len() > SHOWN).then(|| "  The table form_health has the rest.".to_owned());
    heading
        .into_iter()
        .chain(forms.iter().take(SHOWN).map(|form| format!("  {}", printable(form))))
        .chain(rest)
        .collect()
}

pub(super) fn summary(Explored { totals, folder, .. }: &Explored) -> String {
    let mut lines = vec![if totals.runs == 0 && totals.is_budget_spent {
        "The budget of this exploration was spent already.".to_owned()
    } else {
        let crashes =
            if totals.crashes == 1 { "1 crash".into() } else { format!("{} crashes", thousands(totals.crashes)) };
        format!(
            "Explored {} in {} and {:.1} s: {}, {crashes}.",
            count(totals.events, "event"),
            count(totals.runs, "run"),
            totals.time.as_secs_f64(),
            if totals.screenshots > 0 {
                count(totals.screenshots, "distinct screenshot")
            } else {
                count(totals.screen_types, "page")
            },
        )
    }];
    let refused = totals.forms.iter().filter_map(|(form, answer)| Some(format!("{form} ({})", answer.as_ref()?)));
    lines.extend(never_accepted(&Vec::from_iter(refused)));
    let (refused, losses) = (count(totals.refused, "input"), count(totals.losses, "time"));
    lines.extend((totals.refused > 0).then(|| format!("Left out {refused} that could not be delivered or replayed.")));
    lines.extend((totals.losses > 0).then(|| format!("A device was lost {losses}.")));
    lines.extend((!totals.is_budget_spent).then(|| "The budget is not spent; add --resume to go on.".to_owned()));
    lines.push(format!("Recordings: {}", folder.display()));
    lines.join("\n")
}
