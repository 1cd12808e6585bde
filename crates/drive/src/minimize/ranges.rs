//! Numbers as text, with runs of them as ranges: `0-4,9`.

use std::fmt::Write;

/// Each number may have a prefix, and a range has one for all.
pub(super) fn spell<'a>(numbers: impl IntoIterator<Item = (&'a str, u32)>) -> String {
    let (mut text, mut numbers) = (String::new(), numbers.into_iter().peekable());
    while let Some((prefix, first)) = numbers.next() {
        let mut last = first;
        while let Some((_, next)) = numbers.next_if(|&next| next == (prefix, last + 1)) {
            last = next;
        }
        let comma = if text.is_empty() { "" } else { "," };
        let _ = if first == last {
            write!(text, "{comma}{prefix}{first}")
        } else {
            write!(text, "{comma}{prefix}{first}-{last}")
        };
    }
    text
}

/// Reads numbers without prefixes, all of them below `bound`.
pub(super) fn read(text: &str, bound: usize) -> Option<Vec<usize>> {
    let range = |part: &str| {
        let (first, last) = part.split_once('-').unwrap_or((part, part));
        Some(first.parse().ok()?..=last.parse().ok().filter(|&last| last < bound)?)
    };
    text.split_terminator(',')
        .map(range)
        .collect::<Option<Vec<_>>>()
        .map(|ranges| ranges.into_iter().flatten().collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_are_read_back() {
        assert_eq!(spell([("", 0), ("", 1), ("", 2), ("a:", 3), ("a:", 4), ("", 9)]), "0-2,a:3-4,9");
        assert_eq!(
            ["0-2,9", "", "0-10", "x"].map(|it| read(it, 10)),
            [Some(vec![0, 1, 2, 9]), Some(vec![]), None, None]
        );
    }
}
