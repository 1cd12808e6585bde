//! Loops that run inputs on a device. They write ordinary trace files, so their results can be had again offline.
//!
//! ```text
//! source ──opens──► device ◄──► session ──► recorder ──► JSON Lines ──► ingest ──► lake
//!                                  ▲                                                 │
//!                 explore, rerun, minimize ◄────────────── history ──────────────────┘
//! ```

mod demonstration;
pub(crate) mod explore;
#[cfg(test)]
mod fake;
mod folders;
mod guard;
mod history;
mod lens;
pub(crate) mod minimize;
mod recorded;
mod recorder;
mod replay;
mod replayer;
pub(crate) mod rerun;
mod second_look;
mod session;
mod source;

pub(crate) use self::demonstration::record;
pub(crate) use self::folders::default_folder;
pub(crate) use self::history::{apps, has_blind_runs};
pub(crate) use self::recorded::recorded;
pub(crate) use self::session::{Screenshots, Session};
pub(crate) use self::source::Devices;
use self::source::Source;

/// In microseconds since 1970, as the lake has its times.
fn now() -> i64 {
    std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros().try_into().unwrap_or(i64::MAX)
}
