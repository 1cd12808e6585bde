//! The baseline file: accepted findings, one a line, for keeping under version control.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use tracelode_core::file::write_atomically;
use tracelode_core::text::{decode, printable};
use tracelode_core::{Context, Error, Result};

use super::built_in::Oracle;

const HEADER: &str = "tracelode baseline 2";
/// Its lines name no oracle.
const HEADER_1: &str = "tracelode baseline 1";
const FIELDS: &str = "`app | oracle | finding_id | summary`";
const FIELDS_1: &str = "`app | finding_id | summary`";
/// What an app or an id must not hold as it is.
const RESERVED: &AsciiSet = &CONTROLS.add(b' ').add(b'|').add(b'#').add(b'%');

/// An app, and a `finding_id`.
pub(crate) type Key = (String, String);

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Entry {
    /// The one that must have looked for it before it can be gone.
    pub oracle: String,
    pub summary: String,
    /// The comment lines above it.
    pub comments: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Baseline {
    /// The comment lines before the header, and after the last entry.
    preamble: Vec<String>,
    postscript: Vec<String>,
    is_version_1: bool,
    pub(super) entries: BTreeMap<Key, Entry>,
}

impl Entry {
    pub fn new(oracle: &str, summary: &str) -> Self {
        Entry { oracle: oracle.to_owned(), summary: summary.to_owned(), comments: Vec::new() }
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
            _ => Ok(Baseline {
                preamble: vec![format!("# Accepted findings, as {FIELDS}. A comment above one says why.")],
                ..Baseline::default()
            }),
        }
    }

    /// The line that would accept a finding in this file.
    pub fn line(&self, (app, finding_id): &Key, oracle: &String, summary: &str) -> String {
        line([app].into_iter().chain((!self.is_version_1).then_some(oracle)).chain([finding_id]), summary)
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        // Renaming onto a link would replace the link.
        write_atomically(&path.canonicalize().unwrap_or_else(|_| path.to_owned()), self.to_string().as_bytes())
    }

    fn parse(text: &str) -> Result<Self, String> {
        let (mut baseline, mut comments, mut has_header) = (Baseline::default(), Vec::new(), false);
        for (number, line) in (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty()) {
            if line.starts_with('#') {
                comments.push(line.to_owned());
            } else if has_header {
                let (key, entry) = parse_entry(line, baseline.is_version_1).ok_or_else(|| {
                    let fields = if baseline.is_version_1 { FIELDS_1 } else { FIELDS };
                    format!("line {number}: the baseline is damaged: expected {fields}")
                })?;
                // A merge may leave a finding twice.
                baseline.entries.entry(key).or_insert(entry).comments.append(&mut comments);
            } else if line == HEADER || line == HEADER_1 {
                (has_header, baseline.is_version_1) = (true, line == HEADER_1);
                baseline.preamble = comments.drain(..).map(|comment| comment.replace(FIELDS_1, FIELDS)).collect();
            } else {
                return Err(format!("line {number}: not a baseline that this release reads: expected `{HEADER}`"));
            }
        }
        baseline.postscript = comments;
        has_header.then_some(baseline).ok_or_else(|| format!("not a baseline: it lacks the line `{HEADER}`"))
    }
}

fn parse_entry(line: &str, is_version_1: bool) -> Option<(Key, Entry)> {
    let mut fields = line.splitn(if is_version_1 { 3 } else { 4 }, '|').map(str::trim);
    let mut name = || {
        let field = fields.next().filter(|field| !field.is_empty())?;
        Some(percent_decode_str(field).decode_utf8().ok()?.into_owned())
    };
    let (app, oracle, id) = (name()?, if is_version_1 { None } else { Some(name()?) }, name()?);
    let entry = Entry::new(oracle.as_deref().unwrap_or_else(|| oracle_of(&id)), fields.next()?);
    Some(((app, id), entry))
}

/// For a line of version 1. A user's oracle cannot be told from its id, so no oracle answers for such a line.
fn oracle_of(id: &str) -> &str {
    match id.split_once('-') {
        Some((name, _)) if Oracle::named(name).is_some() => name,
        None if id.len() == 16 && id.chars().all(|c| c.is_ascii_hexdigit()) => "anomaly",
        _ => "unknown",
    }
}

fn line<'a>(names: impl IntoIterator<Item = &'a String>, summary: &str) -> String {
    let names: String = names.into_iter().map(|name| format!("{} | ", utf8_percent_encode(name, RESERVED))).collect();
    names + &printable(summary.trim())
}

/// Always in the current version.
impl Display for Baseline {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.preamble.iter().try_for_each(|line| writeln!(out, "{line}"))?;
        writeln!(out, "{HEADER}")?;
        for ((app, id), entry) in &self.entries {
            entry.comments.iter().try_for_each(|line| writeln!(out, "{line}"))?;
            writeln!(out, "{}", line([app, &entry.oracle, id], &entry.summary))?;
        }
        self.postscript.iter().try_for_each(|line| writeln!(out, "{line}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_move_with_their_finding() {
        let text = "# top\r\ntracelode baseline 1\r\n\r\n# by\r\n#  design\r\nb|2|x | y\r\na | crash-1 |\r\n# end";
        let baseline = Baseline::parse(text).unwrap();
        assert_eq!(
            baseline.to_string(),
            "# top\ntracelode baseline 2\na | crash | crash-1 | \n# by\n#  design\nb | unknown | 2 | x | y\n# end\n"
        );
        assert_eq!(baseline.entries.values().map(Entry::reason).collect::<Vec<_>>(), [None, Some("by design".into())]);
    }

    #[test]
    fn no_name_or_summary_can_start_another_line() {
        let key = ("# é|%41 ".to_owned(), "a\nb".to_owned());
        let entries = BTreeMap::from([(key.clone(), Entry::new("a|b", "x\nother | 1 | y"))]);
        let read = Baseline::parse(&Baseline { entries, ..Baseline::default() }.to_string()).unwrap();
        assert_eq!(read.entries.into_keys().collect::<Vec<_>>(), [key]);
    }

    #[test]
    fn damage_is_refused_by_line() {
        for line in ["<<<<<<< HEAD", "||||||| base", "app | 3fa9", "app | | summary"] {
            assert!(Baseline::parse(&format!("{HEADER}\n\n{line}")).unwrap_err().starts_with("line 3"), "{line}");
        }
        assert!(["", "tracelode baseline 3", "a | 1 | x"].iter().all(|text| Baseline::parse(text).is_err()));
    }
}
