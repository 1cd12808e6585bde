//! Spells the flags that load the agent into a JVM.

use std::ffi::OsString;
#[cfg(unix)]
use std::os::unix::fs::symlink;
use std::path::{self, Path};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use tempfile::TempDir;
use tracelode_core::{Context, Error, Result};

use super::Options;
use super::jdk::CLASS_PATH_SEPARATOR;

/// Holds only the manifest, because the JVM puts it on the program's class path.
pub(super) const AGENT_JAR: &str = "agent.jar";

/// The package `tracelode.agent`.
pub(super) const INSTRUMENTER_JAR: &str = "instrumenter.jar";

/// The package `java.tracelode`, for the boot class path.
pub(super) const RUNTIME_CLASSES: &str = "runtime";

/// Gives paths a spelling that every JVM flag can hold.
///
/// The flags have no escape for `=` and `:`, and without a UTF-8 locale the JVM opens only ASCII paths. Any other path
/// is reached through a temporary link, which lives as long as this value.
#[derive(Default)]
pub(super) struct PlainPaths {
    links: Vec<TempDir>,
}

impl PlainPaths {
    pub(super) fn plain(&mut self, path: &Path) -> Result<String> {
        let path = path::absolute(path).at(path)?;
        if let Some(text) = as_plain(&path) {
            return Ok(text);
        }
        let folder = tempfile::Builder::new().prefix("tracelode-").tempdir().context("temporary folder")?;
        let link = folder.path().join("link");
        self.links.push(folder);
        symlink(&path, &link).at(&path)?;
        as_plain(&link).ok_or_else(|| {
            Error::Failed(format!("the JVM cannot be given {}: set TMPDIR to a plain ASCII path", link.display()))
        })
    }
}

fn as_plain(path: &Path) -> Option<String> {
    let is_plain = |c: char| (c.is_ascii_graphic() || c == ' ') && !matches!(c, '=' | '"' | CLASS_PATH_SEPARATOR);
    path.to_str().filter(|text| text.chars().all(is_plain)).map(str::to_owned)
}

#[cfg(not(unix))]
fn symlink(_target: &Path, _link: &Path) -> std::io::Result<()> {
    Err(std::io::Error::other("the JVM needs a plain ASCII path"))
}

/// The flags for an agent in the folder `agent`. All paths are plain.
pub(super) fn jvm_flags(options: &Options, out: &str, agent: &str, asm: &[String]) -> [String; 3] {
    let mut arguments = vec![argument("out", out), argument("jar", &format!("{agent}/{INSTRUMENTER_JAR}"))];
    arguments.extend(asm.iter().map(|jar| argument("jar", jar)));
    arguments.extend(options.include.iter().map(|prefix| argument("include", prefix)));
    arguments.extend(options.exclude.iter().map(|prefix| argument("exclude", prefix)));
    arguments.extend(options.mute.iter().map(|prefix| argument("mute", prefix)));
    arguments.extend(options.max_records.map(|limit| argument("max-records", &limit.min(i64::MAX as u64).to_string())));
    [
        format!("-Xbootclasspath/a:{agent}/{RUNTIME_CLASSES}"),
        format!("-javaagent:{agent}/{AGENT_JAR}={}", arguments.join(",")),
        // Probes push ordinary methods past the size at which the JIT compiler leaves them to the interpreter.
        "-XX:-DontCompileHugeMethods".to_owned(),
    ]
}

fn argument(key: &str, value: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    format!("{key}={}", utf8_percent_encode(value, RESERVED))
}

/// The value of `JAVA_TOOL_OPTIONS` that adds `flags` to those that the user has set.
pub(super) fn appended(existing: Option<OsString>, flags: &[String]) -> OsString {
    let mut value = existing.unwrap_or_default();
    for flag in flags {
        value.push(if value.is_empty() { "" } else { " " });
        value.push(format!("\"{flag}\""));
    }
    value
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn separators_in_values_are_encoded() {
        assert_eq!(argument("out", "/a b,c=d+é"), "out=/a%20b%2Cc%3Dd%2B%C3%A9");
    }

    #[test]
    fn the_flags_of_the_user_are_kept() {
        assert_eq!(appended(Some("-Xmx1g".into()), &["-Da=b c".into()]), "-Xmx1g \"-Da=b c\"");
    }

    #[cfg(unix)]
    #[test]
    fn an_awkward_path_is_reached_through_a_link() {
        let mut paths = PlainPaths::default();
        assert_eq!(paths.plain(Path::new("/a b,c")).unwrap(), "/a b,c");
        for awkward in ["/a=b", "/a:b", "/é"] {
            let link = paths.plain(Path::new(awkward)).unwrap();
            assert_eq!(std::fs::read_link(link).unwrap(), Path::new(awkward));
        }
    }
}
