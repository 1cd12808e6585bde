//! Runs a command under the JVM agent of `recorder/`, which writes instruction traces.
//!
//! The agent's Java sources are part of this binary and are compiled on first use, so building Tracelode needs no Java.

mod agent;
mod asm;
mod flags;
mod jdk;
mod sources;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};

use itertools::{Itertools, chain};
use tracelode_core::{Context, Error, Progress, Result};

use self::agent::Agent;
use self::flags::PlainPaths;
use self::jdk::Jdk;

/// Every JVM reads more flags from this variable, however it was started.
const FLAGS_VARIABLE: &str = "JAVA_TOOL_OPTIONS";

/// What to record, and where to.
#[derive(Debug, Clone, Default)]
pub(crate) struct Options {
    /// Classes whose dotted names start with one of these are recorded.
    pub(crate) include: Vec<String>,
    /// Classes whose dotted names start with one of these are not, even if included.
    pub(crate) exclude: Vec<String>,
    /// Nothing is recorded while a method of a class whose dotted name starts with one of these runs.
    pub(crate) mute: Vec<String>,
    /// The folder in which each JVM makes one of its own.
    pub(crate) out: PathBuf,
    /// A folder with ASM's jars, or one jar with all of ASM. The default is the system's.
    pub(crate) asm: Option<PathBuf>,
    /// Each JVM stops recording after about this many log records, and its program runs on.
    pub(crate) max_records: Option<u64>,
}

/// How a recorded command ended.
#[derive(Debug)]
pub(crate) struct Recorded {
    pub(crate) status: ExitStatus,
    /// One folder for each JVM that the command started.
    pub(crate) recordings: Vec<PathBuf>,
}

/// Runs `command` to its end with this process's standard streams.
///
/// A `java` command is recorded alone. Under any other, such as a build tool, so is every JVM that it starts.
pub(crate) fn record(options: &Options, command: &[OsString], progress: &dyn Progress) -> Result<Recorded> {
    check_prefixes(options)?;
    let (program, arguments) =
        command.split_first().ok_or_else(|| Error::Usage("give the command to record after `--`".into()))?;
    let program = Path::new(program);
    let is_java = program.file_stem().is_some_and(|name| name == "java");
    let jdk = if is_java { Jdk::of_java(program)? } else { Jdk::on_path()? };

    let mut paths = PlainPaths::default();
    let asm = asm::jars(options.asm.as_deref())?.iter().map(|jar| paths.plain(jar)).collect::<Result<Vec<_>>>()?;
    let agent = Agent::built_by(&jdk, &asm, progress)?;
    fs::create_dir_all(&options.out).at(&options.out)?;
    let flags = flags::jvm_flags(options, &paths.plain(&options.out)?, &paths.plain(agent.folder())?, &asm);

    let mut child = Command::new(program);
    if is_java {
        child.args(flags);
    } else {
        child.env(FLAGS_VARIABLE, flags::appended(std::env::var_os(FLAGS_VARIABLE), &flags));
    }
    let earlier = recordings_in(&options.out)?;
    let status = child.args(arguments).status().context(format_args!("cannot run {}", program.display()))?;
    let recordings = recordings_in(&options.out)?.difference(&earlier).cloned().collect();
    Ok(Recorded { status, recordings })
}

fn check_prefixes(options: &Options) -> Result<()> {
    if options.include.is_empty() {
        return Err(Error::Usage("name the classes to record, such as `--include java.util`".into()));
    }
    match chain!(&options.include, &options.exclude, &options.mute).find(|prefix| prefix.contains(['/', '*', ',', ' ']))
    {
        Some(prefix) => {
            Err(Error::Usage(format!("`{prefix}` is not the start of a dotted class name, such as `java.util`")))
        }
        None => Ok(()),
    }
}

fn recordings_in(out: &Path) -> Result<BTreeSet<PathBuf>> {
    let is_recording = |entry: &fs::DirEntry| entry.file_name().as_encoded_bytes().starts_with(b"jvm-");
    fs::read_dir(out).at(out)?.filter_ok(is_recording).map_ok(|entry| entry.path()).collect::<Result<_, _>>().at(out)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn error_of(include: &[&str], command: &[&str]) -> Error {
        let options = Options { include: include.iter().map(ToString::to_string).collect(), ..Options::default() };
        record(&options, &command.iter().map(OsString::from).collect::<Vec<_>>(), &()).unwrap_err()
    }

    #[test]
    fn a_request_that_could_record_nothing_is_a_usage_error() {
        assert!(matches!(error_of(&[], &["java"]), Error::Usage(_)));
        assert!(matches!(error_of(&["java/util"], &["java"]), Error::Usage(_)));
        assert!(matches!(error_of(&["java.util.*"], &["java"]), Error::Usage(_)));
        assert!(matches!(error_of(&["java.util"], &[]), Error::Usage(_)));
    }

    #[test]
    fn a_missing_java_names_the_package() {
        assert!(error_of(&["demo"], &["/nowhere/java"]).to_string().contains("default-jdk-headless"));
    }
}
