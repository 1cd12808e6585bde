//! Lists the files in `schemas/` for `storage/schema.rs`, and exports the fingerprints of the modules.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=schemas");
    let mut files = String::new();
    for entry in fs::read_dir("schemas")? {
        if let Some(name) = entry?.file_name().to_string_lossy().strip_suffix(".toml") {
            files +=
                &format!(r#"("{name}", include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/schemas/{name}.toml"))),"#);
        }
    }
    fs::write(Path::new(&env::var_os("OUT_DIR").unwrap_or_default()).join("schemas.rs"), format!("&[{files}]"))?;
    tracelode_fingerprint::export()
}
