//! `tracelode record`.

use tracelode_core::text::{count, shell_word};
use tracelode_core::{Error, Result};
use tracelode_device::Watcher;
use tracelode_drive as drive;

use super::access::Given;
use super::args::{Access, Record};
use super::devices::with_settings;
use super::interrupt;
use super::project::Project;
use super::status::Status;
use super::terminal::{Exit, print};

pub(super) fn run(project: &Project, args: &Record) -> Result<Exit> {
    if args.out.exists() {
        return Err(Error::Usage(format!("{} exists; give a new file with --out", args.out.display())));
    }
    let has_display = ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|name| std::env::var_os(name).is_some());
    if cfg!(target_os = "linux") && !has_display {
        return Err(Error::Failed("a demonstration needs a window, and DISPLAY is not set".into()));
    }
    let (urls, options, app) =
        with_settings(&project.settings, args.app.as_deref(), args.device.as_slice(), &args.origins)?;
    let secrets = project.all_secrets()?;
    let stop = interrupt::catch()?;
    // A person records the login itself, so of the app's settings only its server counts.
    let _server = Given { flags: &Access::default(), app, settings: &project.settings }.serve(
        &urls,
        &options,
        &secrets,
        &Status::new(),
    )?;
    let events = drive::record(Watcher::open(&urls[0], &options)?, secrets, &args.out, stop, &Status::new())?;
    let file = shell_word(&args.out.to_string_lossy());
    print(&format!(
        "Recorded {}.\nNext: tracelode property learn {file}\nIf it is a login: tracelode explore --setup {file}",
        count(events, "event")
    ))
    .map(|()| Exit::Done)
}
