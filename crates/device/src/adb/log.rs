//! Reads on in a device's log, which is never cleared: it is the user's too.

use rustc_hash::FxHashMap;

use super::program::Adb;
use crate::Fault;
use crate::phone::LogPiece;

/// A line reaches the buffer some time after its stamp, so each reading reaches back into the last.
const OVERLAP_SECONDS: u64 = 2;
const JOB: &str = "reading the log";

pub struct LogCursor {
    /// On the device's clock.
    since: u64,
    /// How often the last reading had each line.
    seen: FxHashMap<String, usize>,
}

impl LogCursor {
    pub fn at_end(adb: &Adb, package: &str) -> Result<Self, Fault> {
        let since = overlap(adb, adb.shell(JOB, "date +%s")?.trim())?;
        let mut cursor = LogCursor { since, seen: FxHashMap::default() };
        cursor.next(adb, package)?;
        Ok(cursor)
    }

    pub fn next(&mut self, adb: &Adb, package: &str) -> Result<LogPiece, Fault> {
        // Seconds since 1970 do not depend on the zone or the year.
        let logcat =
            format!("logcat -d -b main -b system -b crash -v threadtime -v epoch -v usec -T {}.000", self.since);
        let text = adb.shell(JOB, &format!("echo $(date +%s) $(pidof {package}); {logcat}"))?;
        let mut lines = text.lines();
        let mut numbers = lines.next().unwrap_or_default().split_whitespace();
        self.since = overlap(adb, numbers.next().unwrap_or_default())?;
        let mut piece = LogPiece { lines: Vec::new(), pids: numbers.filter_map(|pid| pid.parse().ok()).collect() };
        let earlier = std::mem::take(&mut self.seen);
        for line in lines {
            let count = self.seen.entry(line.to_owned()).or_default();
            *count += 1;
            if *count > earlier.get(line).copied().unwrap_or(0) {
                piece.lines.push(line.to_owned());
            }
        }
        Ok(piece)
    }
}

fn overlap(adb: &Adb, now: &str) -> Result<u64, Fault> {
    let now: u64 = now.parse().map_err(|_| Fault::Lost(adb.about(JOB, "`date` gave no time")))?;
    Ok(now.saturating_sub(OVERLAP_SECONDS))
}
