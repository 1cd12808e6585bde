//! `tracelode record`.

use tracelode_core::text::{count, shell_word};
use tracelode_core::{Error, Result};
use tracelode_device::{Options, Watcher};
use tracelode_drive as drive;

use super::args::Record;
use super::devices::chosen_app;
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
    let (name, app) = chosen_app(&project.settings, args.app.as_deref(), args.device.as_slice())?.unzip();
    let device = args.device.clone().or(app.and_then(|app| app.device.clone())).unwrap_or_default();
    let origins = args.origins.iter().chain(app.into_iter().flat_map(|app| &app.allow_origins)).cloned().collect();
    let options = Options { app: args.app.clone().or(name.cloned()), origins, ..Options::default() };
    let secrets = project.all_secrets()?;
    let stop = interrupt::catch()?;
    let events = drive::record(Watcher::open(&device, &options)?, secrets, &args.out, stop, &Status::new())?;
    let file = shell_word(&args.out.to_string_lossy());
    print(&format!("Recorded {}.\nNext: tracelode property learn {file}", count(events, "event"))).map(|()| Exit::Done)
}
