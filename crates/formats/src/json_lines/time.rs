//! A time, written as a date and time of day or as seconds since 1970.

use chrono::{DateTime, NaiveDateTime};
use serde::Deserialize;

/// Seconds beyond this are in the year 5138, and so are milliseconds by mistake.
const MAX_SECONDS: f64 = 1e11;

/// Microseconds since 1970, on the clock that it was written by.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "Written")]
pub struct Time(pub i64);

#[derive(Deserialize)]
#[serde(untagged, expecting = "a time must be a text such as 2026-01-31T18:00:00, or seconds since 1970")]
enum Written {
    Seconds(f64),
    Text(String),
}

impl TryFrom<Written> for Time {
    type Error = String;

    fn try_from(written: Written) -> Result<Self, String> {
        match written {
            Written::Seconds(seconds) if (0.0..MAX_SECONDS).contains(&seconds) => {
                Ok(Time((seconds * 1e6).round() as i64))
            }
            Written::Seconds(number) => Err(format!("the time {number} is not in seconds since 1970")),
            Written::Text(text) => {
                let iso = text.replacen(' ', "T", 1);
                let local = DateTime::parse_from_rfc3339(&iso).map(|time| time.naive_local());
                let local = local.or_else(|_| iso.parse::<NaiveDateTime>());
                let local = local.map_err(|_| format!("the time {text:?} is not like 2026-01-31T18:00:00"))?;
                Ok(Time(local.and_utc().timestamp_micros()))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_gives_the_time_on_the_writers_clock() {
        let time = |json: &str| serde_json::from_str::<Time>(json).ok();
        for json in ["61.5", r#""1970-01-01 00:01:01.5""#, r#""1970-01-01T00:01:01.500+02:00""#] {
            assert_eq!(time(json), Some(Time(61_500_000)), "{json}");
        }
        assert_eq!([time("1767225600000"), time(r#""01/02/2026""#), time("true")], [None; 3]);
    }
}
