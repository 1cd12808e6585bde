//! A shell command as the oracle: a candidate reproduces if the command exits with 0.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use tracelode_core::text::shell_word;
use tracelode_core::{Context, Result};
use wait_timeout::ChildExt;

use super::Lines;
use super::pool::{Outcome, Player};

/// Without `--timeout`: the limit until a candidate has reproduced, and after that a multiple of the slowest that did.
const FIRST_LIMIT: Duration = Duration::from_secs(300);
const SLACK: u32 = 10;
const MIN_LIMIT: Duration = Duration::from_secs(10);
const POLL: Duration = Duration::from_millis(50);
const KEPT_OUTPUT_BYTES: i64 = 300;
/// Standard input closes however we end, and the group then kills itself.
const WATCHED: &str = r#"exec 3<&0
{ read -r _ <&3; kill -s KILL 0; } &
exec /bin/sh -c "$1" <"$2" 3<&-"#;

pub(super) struct Shell<'a> {
    lines: &'a Lines,
    command: &'a str,
    timeout: Option<Duration>,
    /// In microseconds; 0 while there is none.
    slowest_success: AtomicU64,
}

impl<'a> Shell<'a> {
    pub fn new(
        lines: &'a Lines,
        command: &'a str,
        timeout: Option<Duration>,
        slowest_success: Option<Duration>,
    ) -> Self {
        Shell { lines, command, timeout, slowest_success: slowest_success.map_or(0, |it| it.as_micros() as u64).into() }
    }

    fn limit(&self) -> Duration {
        self.timeout.unwrap_or(match self.slowest_success.load(Relaxed) {
            0 => FIRST_LIMIT,
            slowest => MIN_LIMIT.max(Duration::from_micros(slowest) * SLACK),
        })
    }

    /// `None` if it was killed, for lack of time or because `stop` was set. Nothing that it started is left.
    fn run(
        &self,
        candidate: &Path,
        output: &File,
        limit: Duration,
        stop: &AtomicBool,
    ) -> io::Result<Option<ExitStatus>> {
        let input = if self.command.contains("{}") { "/dev/null".as_ref() } else { candidate };
        let script = self.command.replace("{}", &shell_word(&candidate.to_string_lossy()));
        let ((watched, _lifeline), start) = (io::pipe()?, Instant::now());
        let mut command = Command::new("/bin/sh");
        command.args(["-c", WATCHED, "tracelode", &script]).arg(input).process_group(0);
        let mut child = command.stdin(watched).stdout(output.try_clone()?).stderr(output.try_clone()?).spawn()?;
        let mut status = None;
        while status.is_none() && start.elapsed() < limit && !stop.load(Relaxed) {
            status = child.wait_timeout(POLL)?;
        }
        let _ = killpg(Pid::from_raw(child.id().cast_signed()), Signal::SIGKILL);
        child.wait().map(|_| status)
    }
}

fn last_words(mut output: File) -> String {
    let mut bytes = Vec::new();
    let _ = output.seek(SeekFrom::End(-KEPT_OUTPUT_BYTES)).or_else(|_| output.seek(SeekFrom::Start(0)));
    let _ = output.take(KEPT_OUTPUT_BYTES.unsigned_abs()).read_to_end(&mut bytes);
    let text = String::from_utf8_lossy(&bytes);
    text.lines()
        .rfind(|line| !line.trim().is_empty())
        .map(|line| format!(", after printing: {}", line.trim()))
        .unwrap_or_default()
}

impl Player for &Shell<'_> {
    fn play(&mut self, trace: &[u32], _seed: u64, stop: &AtomicBool) -> Result<Option<Outcome>> {
        let folder =
            tempfile::Builder::new().prefix("tracelode-").tempdir().context("cannot make a temporary folder")?;
        let (candidate, output) = (folder.path().join(&self.lines.file_name), tempfile::tempfile().at(folder.path())?);
        fs::write(&candidate, self.lines.select(trace)).at(&candidate)?;
        let (limit, start) = (self.limit(), Instant::now());
        Ok(match self.run(&candidate, &output, limit, stop).context("cannot run the oracle")? {
            None if stop.load(Relaxed) => None,
            None => Some(Outcome::TimedOut(format!("the oracle did not end within {limit:.1?} and was killed"))),
            Some(status) if status.success() => {
                self.slowest_success.fetch_max(start.elapsed().as_micros() as u64, Relaxed);
                Some(Outcome::Reproduced { played: (0..trace.len() as u32).collect(), replay: None })
            }
            Some(status) => {
                Some(Outcome::Missed(Some(format!("the oracle ended with {status}{}", last_words(output)))))
            }
        })
    }
}
