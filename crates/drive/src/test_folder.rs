//! The recordings of one `tracelode test`.

use std::path::{Path, PathBuf};

use tracelode_core::Result;
use tracelode_lake::Snapshot;

use crate::Session;
use crate::folders::create_next;
use crate::history::latest_test;

/// Makes the folder for a new test in `out`, and files the sessions' runs under a number that is above all earlier ones.
pub fn begin_test(lake: &Snapshot, sessions: &mut [Session], out: &Path) -> Result<PathBuf> {
    // The folder's number counts too, since earlier recordings there may be missing from this lake.
    let (nth, folder) = create_next(out, ["test-", ""])?;
    for session in sessions {
        let latest = latest_test(lake, &session.app().name)?.unwrap_or(0);
        session.join_test(Some(latest.saturating_add(1).max(nth.try_into().unwrap_or(u32::MAX))));
    }
    Ok(folder)
}
