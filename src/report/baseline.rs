//! The baseline file: accepted findings, one a line, for keeping under version control.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use super::publish;
use crate::error::Context;
use crate::text::{decode, printable};
use crate::{Error, Result};

const HEADER: &str = "tracelode baseline 1";
const PREAMBLE: &str = "# Accepted findings, as `app | finding_id | summary`. A comment above one says why.";
/// What an app or an id must not hold as it is.
const RESERVED: &AsciiSet = &CONTROLS.add(b' ').add(b'|').add(b'#').add(b'%');

/// An app, and a `finding_id`.
pub(super) type Key = (String, String);

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Entry {
    pub summary: String,
    /// The comment lines above it.
    comments: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Baseline {
    /// The comment lines before the header, and after the last entry.
    preamble: Vec<String>,
    postscript: Vec<String>,
    pub(super) entries: BTreeMap<Key, Entry>,
}

impl Entry {
    pub fn new(summary: &str) -> Self {
        Entry { summary: summary.to_owned(), comments: Vec::new() }
    }

    /// Why the finding was accepted, if a comment says so.
    pub fn reason(&self) -> Option<String> {
        let words: Vec<&str> =
            self.comments.iter().flat_map(|line| line.trim_start_matches('#').split_whitespace()).collect();
        (!words.is_empty()).then(|| words.join(" "))
    }
}

impl Baseline {
    pub fn read(path: &Path) -> Result<Self> {
        match fs::read(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Err(Error::Failed(format!(
                "{}: there is no such baseline; `tracelode report --write-baseline FILE` writes one",
                path.display()
            ))),
            bytes => Baseline::parse(&decode(&bytes.at(path)?).0).at(path),
        }
    }

    /// The baseline to update. A file that holds anything else is an error, so that it is not overwritten.
    pub fn read_or_start(path: &Path) -> Result<Self> {
        match fs::metadata(path) {
            Ok(file) if !file.is_file() => Err(Error::Failed(format!("{}: a baseline must be a file", path.display()))),
            Ok(file) if file.len() > 0 => Baseline::read(path),
            _ => Ok(Baseline { preamble: vec![PREAMBLE.to_owned()], ..Baseline::default() }),
        }
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        // Renaming onto a link would replace the link.
        publish(&path.canonicalize().unwrap_or_else(|_| path.to_owned()), &self.to_string())
    }

    fn parse(text: &str) -> Result<Self, String> {
        let (mut baseline, mut comments, mut has_header) = (Baseline::default(), Vec::new(), false);
        for (number, line) in (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty()) {
            if line.starts_with('#') {
                comments.push(line.to_owned());
            } else if has_header {
                let (key, summary) = parse_entry(line).ok_or_else(|| {
                    format!("line {number}: the baseline is damaged: expected `app | finding_id | summary`")
                })?;
                // A merge may leave a finding twice.
                baseline.entries.entry(key).or_insert_with(|| Entry::new(summary)).comments.append(&mut comments);
            } else if line == HEADER {
                (has_header, baseline.preamble) = (true, std::mem::take(&mut comments));
            } else {
                return Err(format!("line {number}: not a baseline that this release reads: expected `{HEADER}`"));
            }
        }
        baseline.postscript = comments;
        has_header.then_some(baseline).ok_or_else(|| format!("not a baseline: it lacks the line `{HEADER}`"))
    }
}

fn parse_entry(line: &str) -> Option<(Key, &str)> {
    let mut fields = line.splitn(3, '|').map(str::trim);
    let mut name = || {
        let field = fields.next().filter(|field| !field.is_empty())?;
        Some(percent_decode_str(field).decode_utf8().ok()?.into_owned())
    };
    Some(((name()?, name()?), fields.next()?))
}

impl Display for Baseline {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.preamble.iter().try_for_each(|line| writeln!(out, "{line}"))?;
        writeln!(out, "{HEADER}")?;
        for ((app, id), entry) in &self.entries {
            entry.comments.iter().try_for_each(|line| writeln!(out, "{line}"))?;
            let [app, id] = [app, id].map(|name| utf8_percent_encode(name, RESERVED));
            writeln!(out, "{app} | {id} | {}", printable(entry.summary.trim()))?;
        }
        self.postscript.iter().try_for_each(|line| writeln!(out, "{line}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_move_with_their_finding() {
        let text = "# top\r\ntracelode baseline 1\r\n\r\n# by\r\n#  design\r\nb|2|x | y\r\na | 1 |\r\n# end";
        let baseline = Baseline::parse(text).unwrap();
        assert_eq!(
            baseline.to_string(),
            "# top\ntracelode baseline 1\na | 1 | \n# by\n#  design\nb | 2 | x | y\n# end\n"
        );
        assert_eq!(baseline.entries.values().map(Entry::reason).collect::<Vec<_>>(), [None, Some("by design".into())]);
    }

    #[test]
    fn no_name_or_summary_can_start_another_line() {
        let key = ("# é|%41 ".to_owned(), "a\nb".to_owned());
        let entries = BTreeMap::from([(key.clone(), Entry::new("x\nother | 1 | y"))]);
        let read = Baseline::parse(&Baseline { entries, ..Baseline::default() }.to_string()).unwrap();
        assert_eq!(read.entries.into_keys().collect::<Vec<_>>(), [key]);
    }

    #[test]
    fn damage_is_refused_by_line() {
        for line in ["<<<<<<< HEAD", "||||||| base", "app | 3fa9", "app | | summary"] {
            assert!(Baseline::parse(&format!("{HEADER}\n\n{line}")).unwrap_err().starts_with("line 3"), "{line}");
        }
        assert!(["", "tracelode baseline 2", "a | 1 | x"].iter().all(|text| Baseline::parse(text).is_err()));
    }
}
