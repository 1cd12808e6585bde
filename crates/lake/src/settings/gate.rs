//! What a gate asks for beside the absence of findings.

use std::fmt::{self, Display};
use std::str::FromStr;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};
use tracelode_core::text::thousands;

/// Those that `--allow` lists fail a gate.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize, ValueEnum)]
#[serde(rename_all = "snake_case")]
#[value(rename_all = "snake_case")]
pub enum Cause {
    /// An input is missing, or could not be read
    SkippedInput,
    /// No oracle had enough evidence for any verdict on an app
    NothingJudged,
    /// Less was judged than --min-judged asks for
    BelowFloor,
    /// No step's target was found on its screen
    NoTarget,
    /// The runs never got past the first screen
    FirstScreen,
    /// An operation of a property file was never judged
    UnappliedProperty,
    /// A taint analysis ran out of its budget
    PartialTaint,
    /// The runs that were just read are not of the build that was judged
    OlderBuild,
    #[value(skip)]
    UnnamedRuns,
    #[value(skip)]
    SeveralSites,
    #[value(skip)]
    RunsWithoutBuild,
    #[value(skip)]
    UnorderedBuilds,
    #[value(skip)]
    AbsentApp,
    #[value(skip)]
    NotCompared,
    #[value(skip)]
    UnreadCrashes,
}

impl Cause {
    /// Its name for `--allow`, if it fails a gate.
    pub fn failing_name(self) -> Option<String> {
        self.to_possible_value().map(|value| value.get_name().to_owned())
    }
}

/// The least that the first figure of each app's headline may be.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(try_from = "toml::Value")]
pub enum Floor {
    Count(u64),
    Percent(f64),
}

impl Floor {
    pub fn is_met_by(self, judged: u64, total: u64) -> bool {
        match self {
            Floor::Count(least) => judged >= least,
            Floor::Percent(least) => 100.0 * judged as f64 >= least * total as f64,
        }
    }
}

impl FromStr for Floor {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let percent =
            text.strip_suffix('%').and_then(|it| it.trim().parse().ok()).filter(|it| (0.0..=100.0).contains(it));
        percent
            .map(Floor::Percent)
            .or(text.parse().ok().map(Floor::Count))
            .ok_or("expected a count such as 20, or a share such as \"25%\"")
    }
}

impl TryFrom<toml::Value> for Floor {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        value.as_str().map_or_else(|| value.to_string().parse(), str::parse)
    }
}

impl Display for Floor {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Floor::Count(least) => out.write_str(&thousands(least)),
            Floor::Percent(least) => write!(out, "{least}%"),
        }
    }
}
