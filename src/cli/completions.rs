//! `tracelode completions`.

use std::io::{self, Write};

use clap::CommandFactory;
use clap_complete::Shell;
use tracelode_core::Result;

use super::args::Cli;
use super::terminal::{Exit, written};

pub(super) fn run(shell: Shell) -> Result<Exit> {
    // The generator panics if a write fails, as it does on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "tracelode", &mut script);
    written(io::stdout().write_all(&script)).map(|()| Exit::Done)
}
