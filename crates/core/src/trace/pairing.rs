//! How the runs of two builds that got the same events name each other.

use serde::{Deserialize, Serialize};

/// In the header of each run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pairing {
    /// Shared by all runs with these events.
    pub id: String,
    pub side: Side,
    /// From 0. A later round plays the events again, which shows what varies within one build.
    #[serde(default)]
    pub round: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", const_into_str)]
pub enum Side {
    /// The build under test.
    Head,
    /// The build that it is compared with.
    Base,
}
