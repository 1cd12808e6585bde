//! The arguments of the commands that drive a device.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::NonEmptyStringValueParser;
use clap::{Args, value_parser};
use tracelode_drive::Screenshots;
use tracelode_gui::explore::Strategy;
use tracelode_gui::property::Interleaving;

/// A year. A deadline further off could overflow the clock.
const A_YEAR: Duration = Duration::from_hours(365 * 24);

#[derive(Args, Clone)]
#[command(next_help_heading = "Devices")]
pub(in crate::cli) struct Devices {
    /// A web address, adb:SERIAL, appium:URL, sim:FILE or replay:APP; may be repeated, to drive several at once [default: the app's in the settings]
    #[arg(long = "device", value_name = "URL", value_parser = device)]
    pub urls: Vec<String>,
    /// Drive this many copies of each web, sim or replay device at once
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u16).range(1..=64))]
    pub jobs: u16,
    /// The package to test on a phone; on other devices, the name to file the runs under. It also picks an app of the settings
    #[arg(long, value_name = "ID", value_parser = NonEmptyStringValueParser::new())]
    pub app: Option<String>,
    /// File the runs under this build instead of the app's version name, such as a commit
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    pub build: Option<String>,
    /// The longest wait for one action, after which the device counts as lost [default: 30s]
    #[arg(long, value_name = "TIME", value_parser = positive_duration)]
    pub timeout: Option<Duration>,
    /// The longest wait for a screen to come to rest [default: 5s]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    pub settle: Option<Duration>,
    /// Let the browser reach this origin too, such as https://api.example.com; may be repeated
    #[arg(long = "allow-origin", value_name = "ORIGIN")]
    pub origins: Vec<String>,
    /// Name a host other than this machine as safe to test; the lake remembers it; may be repeated
    #[arg(long = "allow-host", value_name = "HOST")]
    pub hosts: Vec<String>,
    /// Clear the app's data before each run on a real phone too
    #[arg(long)]
    pub reset_data: bool,
    /// A TOML file of texts to type, in any field or in named ones such as those of a login
    #[arg(long, value_name = "FILE")]
    pub texts: Option<PathBuf>,
    /// Capabilities for Appium, or a browser's `goog:chromeOptions.args`: a JSON object, or a file that holds one
    #[arg(long, value_name = "JSON|FILE")]
    pub capabilities: Option<String>,
    /// Which screens get a picture [default: all; few in the simulator]
    #[arg(long, value_enum, value_name = "WHICH")]
    pub screenshots: Option<Screenshots>,
    /// Record no trees, and ask Android for none: for a game, or a screen that never rests
    #[arg(long)]
    pub no_trees: bool,
    #[command(flatten)]
    pub access: Access,
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Apps with a server")]
pub(in crate::cli) struct Access {
    /// A command that starts the app's server, unless it is running; it is stopped at the end
    #[arg(long, value_name = "CMD", value_parser = NonEmptyStringValueParser::new())]
    pub server: Option<String>,
    /// A command to run, or an address to POST to, that puts the server's data back before each run
    #[arg(long, value_name = "CMD|URL", value_parser = NonEmptyStringValueParser::new())]
    pub reset: Option<String>,
    /// Steps to play before each run, such as a login: a file from `tracelode record`, or TOML
    #[arg(long, value_name = "FILE")]
    pub setup: Option<PathBuf>,
    /// Cookies and local storage to start each run with, as Playwright saves them
    #[arg(long, value_name = "FILE")]
    pub storage_state: Option<PathBuf>,
    /// Add a header to the app's own requests, such as 'Authorization: Bearer {{secret:TOKEN}}'; may be repeated
    #[arg(long = "header", value_name = "NAME: VALUE")]
    pub headers: Vec<String>,
    /// Open only pages whose address contains this, with * for any text; may be repeated [default: the first page's folder]
    #[arg(long = "include-url", value_name = "PATTERN")]
    pub included: Vec<String>,
    /// Send nothing to an address that contains this, with * for any text; may be repeated
    #[arg(long = "exclude-url", value_name = "PATTERN")]
    pub excluded: Vec<String>,
    /// A folder of files that a step can upload by their name
    #[arg(long, value_name = "DIR")]
    pub uploads: Option<PathBuf>,
    /// Let the explorer log out, and change the account that it is logged in with
    #[arg(long)]
    pub allow_own_account: bool,
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Twin builds")]
pub(in crate::cli) struct Against {
    /// Send each event to this other build too, such as the last release, to find where the two part
    #[arg(id = "against", long, value_name = "URL", value_parser = device)]
    pub url: Option<String>,
    /// The same as --reset, for that build
    #[arg(id = "against-reset", long, value_name = "CMD|URL", requires = "against", value_parser = NonEmptyStringValueParser::new())]
    pub reset: Option<String>,
    /// The same as --build, for that build [default: its version name, or `base`]
    #[arg(id = "against-build", long, value_name = "NAME", requires = "against", value_parser = NonEmptyStringValueParser::new())]
    pub build: Option<String>,
}

#[derive(Args)]
pub(in crate::cli) struct Play {
    /// The steps: a file from `tracelode record`, or TOML
    #[arg(value_name = "FILE")]
    pub file: PathBuf,
    /// The folder for the recordings [default: LAKE-recordings, beside the lake]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    #[command(flatten)]
    pub devices: Devices,
}

#[derive(Args)]
pub(in crate::cli) struct Explore {
    /// The same as --device
    #[arg(value_name = "URL", value_parser = device, conflicts_with = "urls")]
    pub url: Option<String>,
    /// How to choose events [default: calibrated]
    #[arg(long, value_enum)]
    pub strategy: Option<Strategy>,
    #[command(flatten)]
    pub driving: Driving,
    #[command(flatten)]
    pub against: Against,
}

#[derive(Args)]
#[command(
    mut_arg("time", |arg| arg.help("The budget of the whole command, such as 90s, 10m or 2h [default: 10m]")),
    mut_arg("events", |arg| arg.help("Explore at most this many events [default: no limit; 20000 in the simulator]")),
    mut_arg("resume", |arg| arg.hide(true)),
    mut_arg("fail_on_findings", |arg| arg.hide(true))
)]
pub(in crate::cli) struct Test {
    /// The same as --device
    #[arg(value_name = "URL", value_parser = device, conflicts_with = "urls")]
    pub url: Option<String>,
    #[command(flatten)]
    pub gate: super::Gate,
    #[command(flatten)]
    pub driving: Driving,
    #[command(flatten)]
    pub against: Against,
}

#[derive(Args)]
pub(in crate::cli) struct Fuzz {
    /// The property file [default: the app's in the settings]
    #[arg(long, value_name = "FILE")]
    pub spec: Option<PathBuf>,
    /// What an operation is mixed with
    #[arg(long, value_enum, value_name = "WHAT", default_value = "all")]
    pub interleave: Interleaving,
    /// Stop at the first violation
    #[arg(long)]
    pub fail_fast: bool,
    #[command(flatten)]
    pub gate: super::Gate,
    #[command(flatten)]
    pub driving: Driving,
}

#[derive(Args)]
pub(in crate::cli) struct Record {
    /// The app's web address [default: the app's in the settings]
    #[arg(long, value_name = "URL", value_parser = device)]
    pub device: Option<String>,
    /// The file to write; it must be new
    #[arg(long, value_name = "FILE", default_value = "demonstration.jsonl")]
    pub out: PathBuf,
    /// The name to file the run under
    #[arg(long, value_name = "ID", value_parser = NonEmptyStringValueParser::new())]
    pub app: Option<String>,
    /// Let the browser reach this origin too; may be repeated
    #[arg(long = "allow-origin", value_name = "ORIGIN")]
    pub origins: Vec<String>,
}

// What `explore`, `fuzz` and `test` share.
#[derive(Args, Clone)]
pub(in crate::cli) struct Driving {
    /// Stop after this many events, on all devices together [default: 2000, or no limit under --time]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    pub events: Option<u64>,
    /// Stop after this time, such as 90s, 10m or 2h
    #[arg(long, value_name = "TIME", value_parser = positive_duration)]
    pub time: Option<Duration>,
    /// Seed of every random choice [default: 0]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Clear the app's data and start a new run after at most this many events [default: 100]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=100_000))]
    pub run_length: Option<u32>,
    /// Never use a control whose caption or id contains this, such as "send invoice"; may be repeated
    #[arg(long, value_name = "TEXT", value_parser = NonEmptyStringValueParser::new())]
    pub avoid: Vec<String>,
    /// The folder for the recordings [default: LAKE-recordings, beside the lake]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Spend what is left of the budget of this app's last exploration
    #[arg(long)]
    pub resume: bool,
    #[command(flatten)]
    pub devices: Devices,
}

#[derive(Args)]
pub(in crate::cli) struct Rerun {
    /// A finding's id, or a unique start of one [default: all findings of the device's app]
    #[arg(value_name = "FINDING", value_parser = NonEmptyStringValueParser::new())]
    pub findings: Vec<String>,
    /// How often to replay each
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = value_parser!(u16).range(1..=10_000))]
    pub times: u16,
    /// Seed of what a simulated device leaves to chance
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// The folder for the recordings [default: LAKE-recordings, beside the lake]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    #[command(flatten)]
    pub devices: Devices,
}

fn device(text: &str) -> Result<String, std::convert::Infallible> {
    Ok(tracelode_lake::settings::device_url(text))
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    let time = humantime::parse_duration(text).or_else(|_| humantime::parse_duration(&format!("{text}s")));
    time.ok().filter(|time| *time <= A_YEAR).ok_or("expected a time such as 500ms, 90s, 10m or 2h, of at most a year")
}

fn positive_duration(text: &str) -> Result<Duration, &'static str> {
    duration(text).and_then(|time| if time.is_zero() { Err("expected more than no time") } else { Ok(time) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_has_a_unit_or_is_in_seconds() {
        let millis = |text| duration(text).ok().map(|time| time.as_millis());
        assert_eq!(["250ms", "1.5", "2m", "1h"].map(millis), [250, 1500, 120_000, 3_600_000].map(Some));
        assert_eq!(["", "-1s", "NaN", "inf", "1e30h", "2years"].map(millis), [None; 6]);
    }
}
