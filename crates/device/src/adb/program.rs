//! Finding the `adb` program, and running it with a time-out.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use tracelode_core::text::printable;
use tracelode_core::{Error, Result};
use wait_timeout::ChildExt;

use crate::Fault;
use crate::process::kill_group;

const MAX_OUTPUT_BYTES: u64 = 64 << 20;

/// `variable` reads the environment.
pub fn find(variable: impl Fn(&str) -> Option<OsString>) -> Result<PathBuf> {
    let variable = |name| variable(name).filter(|value| !value.is_empty());
    if let Some(program) = variable("ADB") {
        return Ok(program.into());
    }
    let kits = ["ANDROID_HOME", "ANDROID_SDK_ROOT"].into_iter().filter_map(variable);
    let mut folders = variable("PATH").into_iter().chain(kits.map(|kit| Path::new(&kit).join("platform-tools").into()));
    folders
        .find_map(|folders| which::which_in_global("adb", Some(folders)).ok()?.find(|adb| adb.is_absolute()))
        .ok_or_else(|| {
            Error::Failed(
                "adb is neither on PATH nor in ANDROID_HOME; install Android's platform tools, or set ADB".into(),
            )
        })
}

pub struct Adb {
    pub program: PathBuf,
    /// `None` until a device is chosen.
    pub serial: Option<String>,
    pub timeout: Duration,
}

pub struct Output {
    pub succeeded: bool,
    pub bytes: Vec<u8>,
    pub errors: String,
}

impl Output {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes).into_owned()
    }

    /// The line that best says what went wrong. adb and `cmd` begin with a remark that does not.
    pub fn complaint(&self) -> String {
        let all = format!("{}\n{}", self.errors, self.text());
        let is_remark = |line: &str| {
            ["* daemon ", "Exception occurred while", "Error type"].iter().any(|start| line.starts_with(start))
        };
        let line = all.lines().map(str::trim).find(|line| !line.is_empty() && !is_remark(line));
        line.map_or("the connection broke off".into(), |line| printable(&line[..line.floor_char_boundary(300)]))
    }
}

impl Adb {
    /// `job` stands for the command in messages, because the command may hold a password.
    pub fn run(&self, job: &str, arguments: &[&str]) -> Result<Output, Fault> {
        match self.output(arguments) {
            Ok(Some(output)) => Ok(output),
            Ok(None) => Err(Fault::Lost(self.about(job, &format!("no answer within {:?}", self.timeout)))),
            Err(error) => Err(Fault::Fatal(format!("{}: {error}", self.program.display()))),
        }
    }

    pub fn checked(&self, job: &str, arguments: &[&str]) -> Result<Output, Fault> {
        let output = self.run(job, arguments)?;
        if output.succeeded { Ok(output) } else { Err(self.fault(job, &output)) }
    }

    /// What a script prints on the device. It must succeed.
    pub fn shell(&self, job: &str, script: &str) -> Result<String, Fault> {
        Ok(self.checked(job, &["shell", script])?.text())
    }

    /// A device that forbids a command will do so again. Any other failure may be that of a device going down.
    pub fn fault(&self, job: &str, output: &Output) -> Fault {
        let message = self.about(job, &output.complaint());
        if output.errors.contains("SecurityException") {
            Fault::Fatal(format!("{message}; some makers have a switch for this in the developer options"))
        } else {
            Fault::Lost(message)
        }
    }

    pub fn about(&self, job: &str, cause: &str) -> String {
        format!("adb:{}: {job}: {cause}", self.serial.as_deref().unwrap_or_default())
    }

    /// `None` if the time ran out.
    fn output(&self, arguments: &[&str]) -> io::Result<Option<Output>> {
        // The server that adb may start would keep a pipe open.
        let (out, errors) = (tempfile::tempfile()?, tempfile::tempfile()?);
        let mut command = Command::new(&self.program);
        command.args(self.serial.iter().flat_map(|serial| ["-s", serial])).args(arguments);
        // In a group of its own, Ctrl-C lets it finish its step, and a wrapper script can be ended with its children.
        command.stdin(Stdio::null()).stdout(out.try_clone()?).stderr(errors.try_clone()?).process_group(0);
        let mut child = command.spawn()?;
        let status = child.wait_timeout(self.timeout);
        let Ok(Some(status)) = status else {
            kill_group(&child);
            child.wait()?;
            return status.map(|_| None);
        };
        let errors = String::from_utf8_lossy(&content(errors)?).into_owned();
        Ok(Some(Output { succeeded: status.success(), bytes: content(out)?, errors }))
    }
}

fn content(mut file: File) -> io::Result<Vec<u8>> {
    if file.metadata()?.len() > MAX_OUTPUT_BYTES {
        return Err(io::Error::other(format!("it printed more than {} MiB", MAX_OUTPUT_BYTES >> 20)));
    }
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn the_program_is_looked_for_in_order() {
        let folder = tempfile::tempdir().unwrap();
        let at = |path: &str| folder.path().join(path);
        for place in ["bin", "kit/platform-tools"] {
            fs::create_dir_all(at(place)).unwrap();
            std::os::unix::fs::symlink("/bin/sh", at(place).join("adb")).unwrap();
        }
        let variables = [("ADB", "own"), ("PATH", "bin"), ("ANDROID_HOME", "kit")];
        let found = |skipped: usize| {
            find(|name| variables[skipped..].iter().find(|(set, _)| *set == name).map(|(_, path)| at(path).into()))
        };
        assert_eq!(
            [0, 1, 2].map(|skipped| found(skipped).unwrap()),
            ["own", "bin/adb", "kit/platform-tools/adb"].map(at)
        );
        assert!(found(3).unwrap_err().to_string().contains("set ADB"));
    }
}
