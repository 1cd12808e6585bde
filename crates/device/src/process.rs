//! A helper program that cannot outlive us, with all that it starts.

use std::fs::{self, File};
use std::io::{self, PipeWriter};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use tempfile::TempDir;
use wait_timeout::ChildExt;

/// Reads a process group from a pipe and waits for the pipe to close, which it does however we end. A process that
/// is dying can still write a file, so the folder may need a second try.
const JANITOR: &str = r#"trap '' HUP INT TERM
read -r group && { read -r _; kill -s KILL -- "-$group"; }
for _ in 1 2 3 4 5; do rm -rf -- "$1" && sleep 0.1 && [ ! -e "$1" ] && break; done"#;
/// The program names its own group before it starts, so there is no moment at which the janitor does not know it.
/// It gets the shell's standard output as its descriptors 3 and 4.
const ANNOUNCE: &str = r#"echo $$ >&0 && exec "$@" </dev/null 3<&1 4>&1 >&2"#;
const OUTPUT: &str = "output.txt";

/// A program in a process group of its own, which a terminal's Ctrl-C does not reach, with a temporary folder.
/// The group is killed and the folder removed when this is dropped, and also when we are killed.
pub(crate) struct Guarded {
    program: Child,
    janitor: Child,
    lifeline: Option<PipeWriter>,
    folder: TempDir,
}

impl Guarded {
    pub fn new_folder() -> io::Result<TempDir> {
        tempfile::Builder::new().prefix("tracelode-").tempdir()
    }

    /// Of `program`, only the name, arguments, variables and working folder count. It can talk through `channel`.
    pub fn spawn(program: &Command, folder: TempDir, channel: Stdio) -> io::Result<Self> {
        let output = File::create(folder.path().join(OUTPUT))?;
        let (watched, lifeline) = io::pipe()?;
        let mut janitor =
            shell(JANITOR).arg(folder.path()).stdin(watched).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        let started = (|| {
            let mut command = shell(ANNOUNCE);
            command.arg(program.get_program()).args(program.get_args());
            command.envs(program.get_envs().filter_map(|(name, value)| Some((name, value?))));
            program.get_current_dir().into_iter().for_each(|folder| _ = command.current_dir(folder));
            command.stdin(lifeline.try_clone()?).stdout(channel).stderr(output).spawn()
        })();
        match started {
            Ok(program) => Ok(Guarded { program, janitor, lifeline: Some(lifeline), folder }),
            Err(error) => {
                drop(lifeline);
                janitor.wait().and(Err(error))
            }
        }
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn last_words(&self) -> String {
        last_words(&fs::read(self.folder().join(OUTPUT)).unwrap_or_default())
    }

    /// `None` if it is still running after this time.
    pub fn wait(&mut self, time: Duration) -> io::Result<Option<ExitStatus>> {
        self.program.wait_timeout(time)
    }
}

impl Drop for Guarded {
    fn drop(&mut self) {
        // The janitor does the same, unless somebody has killed it.
        kill_group(&self.program);
        self.lifeline = None;
        for child in [&mut self.janitor, &mut self.program] {
            drop(child.wait_timeout(Duration::from_secs(5)));
        }
    }
}

/// The last line of a program's output, for an error.
pub(crate) fn last_words(output: &[u8]) -> String {
    let output = String::from_utf8_lossy(output);
    output.lines().map(str::trim).rfind(|line| !line.is_empty()).unwrap_or("it printed nothing").to_owned()
}

/// The group that `leader` was started in with `process_group(0)`. It may have ended already.
pub(crate) fn kill_group(leader: &Child) {
    _ = killpg(Pid::from_raw(leader.id().cast_signed()), Signal::SIGKILL);
}

fn shell(script: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", script, "tracelode"]).process_group(0);
    command
}

#[cfg(test)]
pub(crate) mod tests {
    use std::io::{BufRead, BufReader};
    use std::time::Instant;

    use super::*;

    /// The id and command line of each process that has `mark` in it.
    pub fn processes_with(mark: &str) -> Vec<(i32, String)> {
        let listing = Command::new("ps").args(["-A", "-ww", "-o", "pid=,args="]).output().unwrap().stdout;
        let entry = |line: &str| Some((line.split_whitespace().next()?.parse().ok()?, line.to_owned()));
        String::from_utf8_lossy(&listing).lines().filter(|line| line.contains(mark)).filter_map(entry).collect()
    }

    #[track_caller]
    pub fn eventually(holds: impl Fn() -> bool) {
        let start = Instant::now();
        while !holds() {
            assert!(start.elapsed() < Duration::from_secs(30));
            std::thread::sleep(Duration::from_millis(50));
        }
    }

    /// Starts a program that ends at once, and leaves a child with the folder in its command line.
    fn orphan() -> (Guarded, String) {
        let script = r#"sh -c 'echo started; sleep 600; :' "$TMPDIR" &"#;
        let folder = Guarded::new_folder().unwrap();
        let mut program = Command::new("/bin/sh");
        program.args(["-c", script]).env("TMPDIR", folder.path());
        let guarded = Guarded::spawn(&program, folder, Stdio::null()).unwrap();
        eventually(|| guarded.last_words().contains("started"));
        let folder = guarded.folder().to_str().unwrap().to_owned();
        assert!(processes_with(&folder).iter().any(|(_, line)| line.contains("sleep 600")));
        (guarded, folder)
    }

    #[test]
    #[ignore = "needs ps"]
    fn dropping_ends_what_the_program_left_running() {
        let (guarded, folder) = orphan();
        drop(guarded);
        assert!(!Path::new(&folder).exists());
        eventually(|| processes_with(&folder).is_empty());
    }

    #[test]
    #[ignore = "needs ps"]
    fn being_killed_does_so_too() {
        const AS_VICTIM: &str = "TRACELODE_TEST_VICTIM";
        if std::env::var_os(AS_VICTIM).is_some() {
            let (_guarded, folder) = orphan();
            println!("\nfolder {folder}");
            return std::thread::sleep(Duration::from_secs(60));
        }
        let mut victim = Command::new(std::env::current_exe().unwrap());
        victim.args(["being_killed_does_so_too", "--ignored", "--nocapture"]).env(AS_VICTIM, "1");
        let mut victim = victim.stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(victim.stdout.take().unwrap()).lines();
        let folder = lines.find_map(|line| line.unwrap().strip_prefix("folder ").map(str::to_owned)).unwrap();
        victim.kill().unwrap();
        victim.wait().unwrap();
        eventually(|| processes_with(&folder).is_empty() && !Path::new(&folder).exists());
    }
}
