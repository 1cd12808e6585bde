//! Sets the fingerprints that `src/engine/fingerprint.rs` reads.

use std::path::Path;
use std::{env, io};

use tracelode_fingerprint::Modules;

fn main() -> io::Result<()> {
    let mut callable = String::new();
    for folder in ["algorithms", "functions"] {
        for (module, fingerprint) in Modules::read(&Path::new("src/engine").join(folder))?.fingerprints() {
            callable += &format!("tracelode::engine::{folder}::{module}={fingerprint} ");
        }
    }
    println!("cargo::rustc-env=FINGERPRINTS_OF_CALLABLE={callable}");

    let engine =
        Modules::read(Path::new("src/engine"))?.own_code(&["algorithms", "functions", "cluster", "statements"]);
    let storage = env::var("DEP_TRACELODE_LAKE_STORAGE").map_err(io::Error::other)?;
    println!("cargo::rustc-env=FINGERPRINT_OF_RUNNER={engine}{storage}");

    let whole = Modules::read(Path::new("src"))?;
    for (module, fingerprint) in whole.fingerprints() {
        println!("cargo::rustc-env=FINGERPRINT_{module}={fingerprint}");
    }
    Ok(())
}
