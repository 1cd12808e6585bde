//! `tracelode minimize`.

use std::io::{Write, stdout};
use std::sync::Arc;

use tracelode_core::text::{count, printable, shell_word, thousands};
use tracelode_core::{Error, Progress, Result};
use tracelode_device::web_address;
use tracelode_drive::minimize::{Aim, Case, Lines, ReplayOptions, Request, Shrunk, shrink_lines, shrink_run};
use tracelode_drive::{Screenshots, default_folder};
use tracelode_gui::minimize::{Method, PARTS, Policy, RATE, Rules, TOLERANCE};
use tracelode_lake::Snapshot;

use super::args::{self, Minimize};
use super::devices::{Opened, Setup};
use super::project::Project;
use super::status::Status;
use super::terminal::{Exit, print, say, warn, written};
use super::{block_on, interrupt};
use crate::cases::{self, SqlQuery};
use crate::engine::read_properties;
use crate::report::{Options, Reporter};

pub(super) fn run(project: &Project, args: &Minimize) -> Result<Exit> {
    let method = method(&args.search)?;
    let lines = args.lines.as_deref().map(Lines::read).transpose()?;
    let lake = if lines.is_some() { project.open_or_create()? } else { project.open()? };
    let (stop, status) = (interrupt::catch()?, Status::new());
    let recordings = &default_folder(&project.lake);
    let request =
        Request { lake: &lake, recordings, method, seed: args.seed, is_fresh: args.fresh, stop, progress: &status };
    if let Some((lines, oracle)) = lines.as_ref().zip(args.oracle.as_deref()) {
        let shrunk = shrink_lines(lines, oracle, (args.devices.jobs.into(), args.devices.timeout), &request)?;
        drop(status);
        written(stdout().write_all(&lines.select(&shrunk.found.trace)).and_then(|()| stdout().flush()))?;
        say(&format!("{}\n{}", effort(&shrunk, "line"), rate(&shrunk)));
        tell_doubts(&shrunk, "the oracle accepts an empty file");
        return Ok(Exit::Done);
    }

    let options = Options::default();
    status.status("reading the steps");
    let build = block_on(project.build_with(&lake, args.finding.as_deref()))?;
    let case = block_on(async { case(&project.view(&lake, build.as_deref()).await?, &options, args).await })?;
    let mut setup = Setup::new(project, &args.devices, Some(&case.app))?;
    setup.devices.screenshots = setup.devices.screenshots.filter(|_| args.out.is_some()).or(Some(Screenshots::None));
    let format = if setup.devices.urls.iter().any(|url| web_address(url).is_some()) { "playwright" } else { "adb" };
    if case.unplayable > 0 {
        status.note(&format!(
            "warning: left out {} of a kind that no device can be sent",
            count(case.unplayable, "step")
        ));
    }
    let replay_options = ReplayOptions { is_literal: args.literal, out: args.out.clone() };
    let Opened { sessions, advice, .. } = setup.open(&status)?;
    let shrunk = shrink_run(&case, sessions, &replay_options, &request)?;
    drop((status, advice));

    let snapshot = block_on(project.view(&lake, None))?;
    let steps = block_on(async { Reporter::new(&snapshot, &options)?.minimized_steps(&shrunk.trace_id).await })?;
    let steps: String = (1..).zip(steps).map(|(nth, step)| format!("  {nth}. {}\n", printable(&step))).collect();
    let next = format!(
        "tracelode export {} --format {format} --lake {}",
        shrunk.trace_id,
        shell_word(&project.lake.to_string_lossy())
    );
    print(&format!("{}\n{steps}{}\nNext: {next}", effort(&shrunk, "event"), rate(&shrunk)))?;
    tell_doubts(&shrunk, "the app meets the goal as soon as it starts");
    Ok(Exit::Done)
}

fn method(search: &args::Search) -> Result<Method> {
    let policy = match search.method {
        args::Method::Heuristic => Some(Policy::Heuristic),
        args::Method::Mdp => Some(Policy::Optimal),
        args::Method::RoundRobin => Some(Policy::RoundRobin),
        args::Method::Greedy => Some(Policy::Greedy),
        args::Method::Adaptive | args::Method::Ddmin => None,
    };
    let is_adaptive = search.method == args::Method::Adaptive;
    let usage = |message: &str| Err(Error::Usage(message.into()));
    if !is_adaptive && search.rate.or(search.tolerance).is_some() {
        return usage("--rate and --tolerance are for --method adaptive");
    } else if policy.is_none() && (search.nr.or(search.st).is_some() || search.parts.is_some()) {
        return usage("--nr, --st and --parts are for --method heuristic, mdp, round-robin or greedy");
    }
    let runs = search.nr.unwrap_or(Rules::OF_THESIS.runs);
    let rules = Rules { runs, successes: search.st.unwrap_or((9 * runs).div_ceil(10)) };
    match policy {
        Some(_) if rules.successes > runs => usage(&format!("--st can be at most --nr, which is {runs}")),
        Some(policy) => Ok(Method::Paper { policy, rules, parts: search.parts.map_or(PARTS, usize::from) }),
        None if is_adaptive => {
            Ok(Method::Adaptive { rate: search.rate.unwrap_or(RATE), tolerance: search.tolerance.unwrap_or(TOLERANCE) })
        }
        None => Ok(Method::Plain),
    }
}

async fn case(lake: &Snapshot, options: &Options, args: &Minimize) -> Result<Case> {
    let Some(run) = &args.run else {
        let id = Reporter::new(lake, options)?.finding_id(args.finding.as_deref().unwrap_or_default()).await?;
        return cases::to_minimize(lake, &id, !args.no_model).await;
    };
    let aim = match &args.goal {
        args::Goal { activity: Some(name), .. } => Aim::Activity(name.clone()),
        args::Goal { widget: Some(pattern), .. } => Aim::Widget(pattern.clone()),
        args::Goal { sql: Some(text), .. } => Aim::Query(Arc::new(SqlQuery::checked(text, lake).await?)),
        args::Goal { spec: Some(file), .. } => {
            read_properties(file).map(|(text, spec)| Aim::Violation { spec: spec.into(), text, finding: None })?
        }
        args::Goal { crash, .. } => Aim::Crash(crash.clone().unwrap_or_default()),
    };
    Case::of_run(lake, run, aim, !args.no_model)
}

fn effort(shrunk: &Shrunk, noun: &str) -> String {
    let reused = match shrunk.reused {
        0 => String::new(),
        some => format!(", {} of them from the lake (--fresh makes them again)", thousands(some)),
    };
    let (before, replays) = (count(shrunk.events_before, noun), count(shrunk.replays, "replay"));
    format!("Shrank {before} to {} in {replays}{reused}.", thousands(shrunk.events))
}

fn rate(shrunk: &Shrunk) -> String {
    let mut text = format!("The result {}.", shrunk.found.check);
    if let Some(it) = shrunk.found.confidence {
        let [least, reliable, minimal] =
            [it.least_rate + 1e-9, it.reliable, it.minimal].map(|share| (100.0 * share).floor());
        text += &format!(
            "\nBy ND3MIN's prior, the chance of a rate of {least}% or more is {reliable}%, and that no event can go {minimal}%."
        );
    }
    text
}

fn tell_doubts(shrunk: &Shrunk, why_empty: &str) {
    if !shrunk.found.is_confirmed {
        warn("the result did not reach the rate that was asked for");
    } else if shrunk.events == 0 {
        warn(format!("nothing remains, because {why_empty}"));
    }
}
