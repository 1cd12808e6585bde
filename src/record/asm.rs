//! Finds the jars of ASM, the bytecode library that the agent uses.

use std::fs;
use std::path::{Path, PathBuf};

use tracelode_core::{Error, Result};

const SYSTEM_JARS: &str = "/usr/share/java";
const PARTS: [&str; 3] = ["asm", "asm-tree", "asm-analysis"];

/// The jars in `place`, which is a folder, or itself a jar with all of ASM.
pub(super) fn jars(place: Option<&Path>) -> Result<Vec<PathBuf>> {
    let place = place.unwrap_or(Path::new(SYSTEM_JARS));
    if place.is_file() {
        return Ok(vec![place.to_owned()]);
    }
    let names: Vec<String> =
        fs::read_dir(place).into_iter().flatten().flatten().flat_map(|entry| entry.file_name().into_string()).collect();
    let jar_of = |part| {
        let name = newest(part, &names).ok_or_else(|| {
            Error::Failed(format!(
                "{part}.jar was not found in {}: install ASM (on Debian: libasm-java), or pass --asm a folder with \
                 the jars of {}",
                place.display(),
                PARTS.join(", ")
            ))
        })?;
        Ok(place.join(name))
    };
    PARTS.into_iter().map(jar_of).collect()
}

/// `PART.jar`, which a distribution links to its current version, or else the highest `PART-VERSION.jar`.
fn newest<'a>(part: &str, names: &'a [String]) -> Option<&'a str> {
    let version = |name: &str| -> Option<Vec<u32>> {
        match name.strip_prefix(part)?.strip_suffix(".jar")? {
            "" => Some(vec![u32::MAX]),
            rest => rest.strip_prefix('-')?.split('.').map(|number| number.parse().ok()).collect(),
        }
    };
    names.iter().filter_map(|name| Some((version(name)?, name.as_str()))).max().map(|(_, name)| name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn takes_the_plain_name_or_the_highest_version() {
        let names =
            ["asm-9.9.jar", "asm-9.10.jar", "asm-tree-9.9.jar", "asm-tree.jar", "asm-all.jar"].map(String::from);
        assert_eq!(newest("asm", &names), Some("asm-9.10.jar"));
        assert_eq!(newest("asm-tree", &names), Some("asm-tree.jar"));
        assert_eq!(newest("asm-analysis", &names), None);
    }

    #[test]
    fn missing_jars_name_the_package() {
        assert!(jars(Some(Path::new("/nowhere"))).unwrap_err().to_string().contains("libasm-java"));
    }
}
