//! The time at the start of a line.

const SECOND: i64 = 1_000_000;

/// A time as a line gives it. Only a `Clock` can place it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stamp {
    /// The device's wall clock; `micros` counts from midnight.
    Calendar { year: Option<u16>, month: u8, day: u8, micros: i64 },
    /// Microseconds since 1970, in UTC.
    Epoch(i64),
    /// Microseconds since the device started.
    Uptime(i64),
}

impl Stamp {
    /// Splits a stamp off the start of `text`.
    pub(super) fn read(text: &str) -> Option<(Stamp, &str)> {
        calendar(text).or_else(|| seconds(text))
    }
}

fn calendar(text: &str) -> Option<(Stamp, &str)> {
    let (year, text) = match *text.as_bytes() {
        [a, b, c, d, b'-', ..] => (Some(u16::from(pair(a, b)?) * 100 + u16::from(pair(c, d)?)), text.get(5..)?),
        _ => (None, text),
    };
    let [m1, m2, b'-', d1, d2, b' ', h1, h2, b':', n1, n2, b':', s1, s2, ..] = *text.as_bytes() else {
        return None;
    };
    let (month, day, hour, minute, second) =
        (pair(m1, m2)?, pair(d1, d2)?, pair(h1, h2)?, pair(n1, n2)?, pair(s1, s2)?);
    if !(1..=12).contains(&month) || !(1..=31).contains(&day) || hour > 23 || minute > 59 || second > 60 {
        return None;
    }
    let (fraction, rest) = fraction(text.get(14..)?)?;
    let micros = ((i64::from(hour) * 60 + i64::from(minute)) * 60 + i64::from(second)) * SECOND + fraction;
    Some((Stamp::Calendar { year, month, day, micros }, without_zone(rest)))
}

/// The steps' zone is unknown, so the log's own does not help to place it.
fn without_zone(text: &str) -> &str {
    match text.as_bytes() {
        [b' ', b'+' | b'-', a, b, c, d, b' ', ..] if [a, b, c, d].iter().all(|digit| digit.is_ascii_digit()) => {
            &text[6..]
        }
        _ => text,
    }
}

fn seconds(text: &str) -> Option<(Stamp, &str)> {
    let length = text.bytes().take_while(u8::is_ascii_digit).count();
    let whole: i64 = text.get(..length).filter(|_| length <= 10)?.parse().ok()?;
    let (fraction, rest) = fraction(&text[length..])?;
    let micros = whole * SECOND + fraction;
    // Nine digits are three years, longer than any device stays up.
    Some((if length >= 9 { Stamp::Epoch(micros) } else { Stamp::Uptime(micros) }, rest))
}

fn fraction(text: &str) -> Option<(i64, &str)> {
    let text = text.strip_prefix('.')?;
    let length = text.bytes().take_while(u8::is_ascii_digit).count();
    let value = |digits: usize| text.bytes().take(digits).fold(0, |sum, digit| sum * 10 + i64::from(digit - b'0'));
    match length {
        3 => Some((value(3) * 1000, &text[3..])),
        6 | 9 => Some((value(6), &text[length..])),
        _ => None,
    }
}

fn pair(tens: u8, units: u8) -> Option<u8> {
    (tens.is_ascii_digit() && units.is_ascii_digit()).then(|| (tens - b'0') * 10 + (units - b'0'))
}
