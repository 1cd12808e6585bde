//! Loops that run inputs on a device. They write ordinary trace files, so their results can be had again offline.
//!
//! ```text
//! source ──opens──► device ◄──► session ──► recorder ──► JSON Lines ──► ingest ──► lake
//!                                  ▲                                                 │
//!                 explore, rerun, minimize ◄────────────── history ──────────────────┘
//! ```

mod demonstration;
pub mod explore;
#[cfg(test)]
mod fake;
mod folders;
mod history;
mod last_step;
mod law_watch;
pub mod minimize;
mod play;
mod recorded;
mod recorder;
mod redactor;
mod region_model;
mod replay;
mod replay_log;
mod replayer;
pub mod rerun;
mod script;
mod second_look;
mod session;
mod source;
mod test_folder;

pub use self::demonstration::record;
pub use self::folders::default_folder;
pub use self::history::{apps, has_blind_runs};
pub use self::play::play;
pub use self::recorded::recorded;
pub use self::script::Script;
pub use self::session::Session;
use self::source::Source;
pub use self::source::{Devices, Preparation, Screenshots};
pub use self::test_folder::begin_test;

/// In microseconds since 1970, as the lake has its times.
pub fn now() -> i64 {
    std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros().try_into().unwrap_or(i64::MAX)
}
