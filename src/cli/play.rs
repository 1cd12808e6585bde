//! `tracelode play`.

use tracelode_core::text::count;
use tracelode_core::{Error, Result};
use tracelode_drive::{Script, default_folder, play};

use super::args::Play;
use super::devices::Setup;
use super::explore::next_step;
use super::project::Project;
use super::status::Status;
use super::terminal::{Exit, print};

pub(super) fn run(project: &Project, args: &Play) -> Result<Exit> {
    let (script, setup) = (Script::read(&args.file)?, Setup::new(project, &args.devices, None)?);
    let status = Status::new();
    let Ok([session]) = <[_; 1]>::try_from(setup.open(&status)?.sessions) else {
        return Err(Error::Usage("steps are played on one device".into()));
    };
    let out = args.out.clone().unwrap_or_else(|| default_folder(&project.lake));
    let (steps, file) = play(&project.open_or_create()?, session, &script, &out, &status)?;
    drop(status);
    print(&format!("Played {}.\nRecording: {}\n{}", count(steps, "event"), file.display(), next_step(&project.lake)))
        .map(|()| Exit::Done)
}
