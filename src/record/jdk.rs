//! Finds the JDK that compiles the agent, and runs its tools.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tracelode_core::{Context, Error, Result};

use super::FLAGS_VARIABLE;

pub(super) const CLASS_PATH_SEPARATOR: char = if cfg!(windows) { ';' } else { ':' };

const INSTALL_HINT: &str = "install a JDK of version 11 or later (on Debian: default-jdk-headless)";

/// The `bin` folder of a JDK.
pub(super) struct Jdk {
    bin: PathBuf,
}

impl Jdk {
    /// The JDK that `java` belongs to or, if that is a bare runtime, the one on `PATH`.
    pub(super) fn of_java(java: &Path) -> Result<Self> {
        let found =
            locate(java).ok_or_else(|| Error::Failed(format!("{} was not found: {INSTALL_HINT}", java.display())))?;
        Self::around(&found).map_or_else(Self::on_path, Ok)
    }

    pub(super) fn on_path() -> Result<Self> {
        locate(Path::new("javac")).and_then(|javac| Self::around(&javac)).ok_or_else(|| {
            Error::Failed(format!("javac, which compiles the recorder on first use, was not found: {INSTALL_HINT}"))
        })
    }

    fn around(tool: &Path) -> Option<Self> {
        let bin = tool.parent()?;
        bin.join("javac").is_file().then(|| Self { bin: bin.to_owned() })
    }

    /// Bytes that differ between JDKs, and after an update of one.
    pub(super) fn identity(&self) -> Vec<u8> {
        let mut identity = fs::read(self.bin.with_file_name("release")).unwrap_or_default();
        identity.extend(self.bin.as_os_str().as_encoded_bytes());
        identity
    }

    /// Runs a tool in `folder`. What it prints is shown only if it fails.
    pub(super) fn run(&self, tool: &str, arguments: &[&str], folder: &Path) -> Result<()> {
        let path = self.bin.join(tool);
        let output = Command::new(&path)
            .args(arguments)
            .current_dir(folder)
            .env_remove(FLAGS_VARIABLE)
            .stdin(Stdio::null())
            .output()
            .at(&path)?;
        if output.status.success() {
            return Ok(());
        }
        let printed = [output.stdout, output.stderr].concat();
        Err(Error::Failed(format!(
            "{} could not build the recorder, which needs JDK 11 and ASM 9 or later:\n{}",
            path.display(),
            String::from_utf8_lossy(&printed).trim_end()
        )))
    }
}

/// The file that running `program` would start, with links followed.
fn locate(program: &Path) -> Option<PathBuf> {
    which::which(program).ok()?.canonicalize().ok()
}
