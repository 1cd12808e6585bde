//! An app's share of Android's log, which arrives in pieces.

use std::sync::LazyLock;
use std::thread::sleep;
use std::time::Duration;

use regex::Regex;
use rustc_hash::FxHashSet;
use tracelode_formats::crash::{Crash, Finder, Kind};
use tracelode_formats::logcat::{Parser, Record};

use super::Logged;
use crate::{Fault, LogLine};

/// How many more pieces to wait for while a crash is being reported.
const MOST_WAITS: usize = 8;

/// ActivityManager's words for the start of a process, since Android 5.1 and before it, and for its end.
static LIFE: LazyLock<[(Regex, bool); 4]> = LazyLock::new(|| {
    [
        (r"^Start proc (?<pid>[0-9]+):(?<package>[^:/ ]+)", true),
        (r"^Start proc (?<package>[^:/ ]+)\S* for .* pid=(?<pid>[0-9]+)", true),
        (r"^Process (?<package>[^:/ ]+)\S* \(pid (?<pid>[0-9]+)\) has died", false),
        (r"^Killing (?<pid>[0-9]+):(?<package>[^:/ ]+)", false),
    ]
    .map(|(pattern, starts)| (Regex::new(pattern).expect("the pattern is valid"), starts))
});

/// Lines that no earlier piece had, and the app's processes as far as the phone says.
#[derive(Default)]
pub struct LogPiece {
    pub lines: Vec<String>,
    pub pids: Vec<i32>,
}

pub struct AppLog {
    package: String,
    pause: Duration,
    pids: FxHashSet<i32>,
    /// The process of the last native crash, whose tombstone may still come.
    last_signalled: Option<i32>,
}

impl AppLog {
    pub fn new(package: &str, pause: Duration) -> Self {
        AppLog { package: package.to_owned(), pause, pids: FxHashSet::default(), last_signalled: None }
    }

    pub fn read(&mut self, mut next: impl FnMut() -> Result<LogPiece, Fault>) -> Result<Logged, Fault> {
        let (mut lines, mut crashes, mut ended) = (Vec::new(), Vec::new(), FxHashSet::default());
        for wait in 0..=MOST_WAITS {
            let piece = match next() {
                Ok(piece) => piece,
                // The next command will say that the phone is gone, and the crash is kept.
                Err(_) if wait > 0 => break,
                Err(fault) => return Err(fault),
            };
            self.pids.extend(piece.pids);
            self.follow_processes(&piece.lines, &mut ended);
            lines.extend(piece.lines);
            let earlier = std::mem::replace(&mut crashes, self.crashes(&lines));
            let awaits_tombstone = crashes.iter().any(|crash| crash.kind == Kind::Native && crash.frame.is_none());
            if crashes == earlier && !awaits_tombstone {
                break;
            }
            sleep(self.pause);
        }
        let mut logs = Vec::new();
        each_record(&lines, |record| {
            if record.pid.is_some_and(|pid| self.pids.contains(&pid)) {
                let level = record.level.and_then(|level| level.chars().next()).unwrap_or('I');
                logs.push(LogLine { level, tag: record.tag.map(str::to_owned), message: record.message.to_owned() });
            }
        });
        self.pids.retain(|pid| !ended.contains(pid));
        let signalled = crashes.iter().rfind(|crash| crash.kind == Kind::Native).and_then(|crash| crash.pid);
        self.last_signalled = signalled.or(self.last_signalled);
        Ok((logs, crashes.into_iter().map(|crash| crash.stack).collect()))
    }

    /// A process logs before its start is announced, so this goes through a whole piece first.
    fn follow_processes(&mut self, lines: &[String], ended: &mut FxHashSet<i32>) {
        each_record(lines, |record| {
            let patterns = LIFE.iter().filter(|_| record.tag == Some("ActivityManager"));
            for (found, starts) in
                patterns.filter_map(|(words, starts)| Some((words.captures(record.message)?, starts)))
            {
                let Ok(pid) = found["pid"].parse() else { continue };
                if *starts && found["package"] == self.package {
                    self.pids.insert(pid);
                    ended.remove(&pid);
                } else {
                    ended.insert(pid);
                }
            }
        });
    }

    fn crashes(&self, lines: &[String]) -> Vec<Crash> {
        let (mut finder, mut number) = (Finder::in_log(), 0);
        each_record(lines, |record| {
            number += 1;
            finder.push(number, record);
        });
        let mut crashes = finder.finish();
        crashes.retain(|crash| {
            let is_own =
                crash.package() == Some(&self.package) || crash.pid.is_some_and(|pid| self.pids.contains(&pid));
            is_own && !(crash.kind == Kind::Native && crash.pid.is_some() && crash.pid == self.last_signalled)
        });
        crashes
    }
}

fn each_record(lines: &[String], mut visit: impl FnMut(&Record<'_>)) {
    let mut parser = Parser::default();
    for line in lines {
        parser.push(line).iter().for_each(&mut visit);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const START: &str = "I/ActivityManager(  500): Start proc 7:a.b/u0a1 for activity {a.b/a.b.Main}";
    const SIGNAL: &str = "F/libc    (    7): Fatal signal 11 (SIGSEGV), code 1 in tid 7 (a.b), pid 7 (a.b)";
    const TOMBSTONE: &str = "F/DEBUG   (   90): *** *** *** *** *** ***
        F/DEBUG   (   90): pid: 7, tid: 7, name: a.b  >>> a.b <<<
        F/DEBUG   (   90): signal 11 (SIGSEGV), code 1 (SEGV_MAPERR), fault addr 0x0
        F/DEBUG   (   90):     #00 pc 0001f2a4  /data/app/a.b/lib/libown.so (draw+12)";

    fn read(log: &mut AppLog, pieces: &[&str]) -> (Vec<String>, Vec<String>) {
        let mut pieces = pieces.iter().map(|piece| piece.lines().map(str::to_owned).collect());
        let next = || Ok(LogPiece { lines: pieces.next().unwrap_or_default(), pids: Vec::new() });
        let (logs, crashes) = log.read(next).unwrap();
        (logs.into_iter().map(|line| line.message).collect(), crashes)
    }

    fn started() -> AppLog {
        let mut log = AppLog::new("a.b", Duration::ZERO);
        read(&mut log, &[START]);
        log
    }

    #[test]
    fn lines_are_those_of_the_apps_processes_while_they_live() {
        let mut log = started();
        let piece = "I/Sync    (    8): early
            I/ActivityManager(  500): Start proc 8:a.b:sync/u0a1 for service {a.b/a.b.Sync}
            I/ActivityManager(  500): Start proc 9:a.b.other/u0a2 for activity {a.b.other/a.b.Main}
            I/ActivityManager(  500): Start proc a.b:old for service a.b/.Old: pid=10 uid=10001 gids={}
            I/Other   (    9): foreign
            I/Old     (   10): old
            I/Main    (    7): last
            I/ActivityManager(  500): Process a.b (pid 7) has died: fg  TOP";
        assert_eq!(read(&mut log, &[piece]).0, ["early", "old", "last"]);
        assert_eq!(read(&mut log, &["I/Daemon  (    7): same number\nI/Sync    (    8): on"]).0, ["on"]);
    }

    #[test]
    fn a_logged_stack_and_the_crash_of_another_app_are_no_crashes() {
        let logged = "E/Db      (    7): java.io.IOException: full\nE/Db      (    7): \tat a.b.Db.put(Db.java:1)";
        assert_eq!(read(&mut started(), &[logged]).1, [""; 0]);
        let foreign = TOMBSTONE.replace("a.b", "c.d").replace(": 7", ": 8");
        assert_eq!(read(&mut started(), &[&foreign]).1, [""; 0]);
    }

    #[test]
    fn a_native_crash_is_told_once_however_late_its_tombstone_is() {
        let crashes = read(&mut started(), &[SIGNAL, "", "", TOMBSTONE]).1;
        assert!(matches!(&crashes[..], [stack] if stack.starts_with("Fatal signal") && stack.ends_with("(draw+12)")));
        let mut log = started();
        assert_eq!((read(&mut log, &[SIGNAL]).1.len(), read(&mut log, &[TOMBSTONE]).1.len()), (1, 0));
    }

    #[test]
    fn an_anr_that_is_cut_in_two_is_whole() {
        let rest = "E/ActivityManager(  500): PID: 7\nE/ActivityManager(  500): Reason: Input dispatching timed out";
        let crashes = read(&mut started(), &["E/ActivityManager(  500): ANR in a.b (a.b/.Main)", rest]).1;
        assert_eq!(crashes, ["ANR in a.b (a.b/.Main)\nPID: 7\nReason: Input dispatching timed out"]);
    }
}
