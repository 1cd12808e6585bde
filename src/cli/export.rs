//! `tracelode export`: tells a finding from `specs`, and writes a finding's replay.

use std::path::PathBuf;

use tracelode_core::text::{count, printable};
use tracelode_core::{Error, Result};

use super::args::Export;
use super::project::Project;
use super::specs;
use super::terminal::{Exit, print, say, warn};
use crate::report::replay::{Format, Replay};
use crate::report::{Options, Reporter};

pub(super) async fn run(project: &Project, args: &Export) -> Result<Exit> {
    let usage = |message: String| Err(Error::Usage(message));
    let specs_flags = [
        ("--all", args.all),
        ("--no-overrides", args.no_overrides),
        ("--without-assumed", args.without_assumed),
        ("--neutral", args.neutral),
        ("--parameter-names", args.parameter_names),
    ];
    match (args.what == "specs", args.format.parse().ok()) {
        (true, Some(_)) => usage(format!(
            "--format {} is for a finding; specs are written as stamp, codeql, flowdroid or models",
            args.format
        )),
        (false, None) => usage(format!(
            "--format {} is for `export specs`; a finding is written as playwright, selenium, markdown, maestro, adb or droidbot",
            args.format
        )),
        (true, None) if args.show_passwords => usage("--show-passwords is for a finding, not for specs".into()),
        (true, None) if args.recorded => usage("--recorded is for a finding, not for specs".into()),
        (true, None) => specs::export(&project.lake, args).await,
        (false, Some(format)) => match specs_flags.iter().find(|(_, given)| *given) {
            Some((flag, _)) => usage(format!("{flag} is for `export specs`, not for a finding")),
            None => finding(project, args, format).await,
        },
    }
}

async fn finding(project: &Project, args: &Export, format: Format) -> Result<Exit> {
    let lake = project.open()?;
    let build = project.build_with(&lake, Some(&args.what)).await?;
    let (lake, options) = (project.view(&lake, build.as_deref()).await?, Options::default());
    if let Some(warning) = lake.manifest.outdated("findings") {
        warn(warning);
    }
    let secrets = args.show_passwords.then(|| project.all_secrets()).transpose()?;
    let replay = Replay::load(&Reporter::new(&lake, &options)?, &args.what, format, args.recorded, secrets).await?;
    let rendered = replay.render(format);
    rendered.warnings.iter().for_each(warn);
    match (&args.out, rendered.single_file()) {
        (None, Some(content)) => print(content.trim_end())?,
        (out, _) => {
            let folder = out.clone().unwrap_or_else(|| PathBuf::from(replay.name()));
            print(&printable(&rendered.save(&folder)?.display().to_string()))?;
        }
    }
    say(&match &replay.shortening {
        Some(how) => format!("{how}. For a finding's recorded steps, add --recorded."),
        None => format!("Exported {} of run {}.", count(replay.steps.len(), "step"), printable(replay.run_id())),
    });
    if !replay.variables.is_empty() {
        say(&format!("Passwords are left out: {}.", format.how_to_give(&replay.variables)));
    }
    Ok(Exit::Done)
}
