//! The arguments of `tracelode property`.

use std::path::PathBuf;

use clap::{Args, Subcommand};

#[derive(Subcommand)]
pub(in crate::cli) enum PropertyCommand {
    /// Validate a property file; if there is a lake, also say which of its selectors no recorded screen matches
    Check {
        /// The property file
        file: PathBuf,
    },
    /// Convert a PBFDroid specification into a property file
    Import {
        /// Such as dmf_APP.json. A keyviews_APP.json beside it is read too
        file: PathBuf,
        #[command(flatten)]
        out: Out,
    },
    /// Write the property file for what a recorded demonstration does
    Learn {
        /// The recording, in any format that ingest reads
        #[arg(value_name = "PATH", required = true)]
        paths: Vec<PathBuf>,
        #[command(flatten)]
        out: Out,
    },
    /// Propose properties from the runs in the lake, each with its support
    Suggest {
        /// The app [default: the only one]
        #[arg(long, value_name = "ID")]
        app: Option<String>,
        /// How often an operation must have held, or on admin pages have been performed
        #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
        min_support: u32,
        #[command(flatten)]
        out: Out,
    },
}

#[derive(Args)]
pub(in crate::cli) struct Out {
    /// The file to write; it must be new [default: standard output]
    #[arg(long = "out", value_name = "FILE")]
    pub path: Option<PathBuf>,
}
