//! Readers that another crate adds.

use std::fmt;
use std::io::{self, BufRead, BufWriter, Seek, Write};
use std::sync::Arc;

use super::input::Input;

/// A reader of your own format. It translates a file into the JSON Lines of `docs/json-lines.md`, and ingest does the rest:
/// folders and archives, copies and grown runs, limits, and the commit.
///
/// ```
/// use std::io::{self, BufRead, Write};
///
/// use tracelode::ingest::{Options, Reader, ingest};
///
/// /// After a first line `KEYS`, the name of a key on each line.
/// struct Keys;
///
/// impl Reader for Keys {
///     fn version(&self) -> &str {
///         "keys 1"
///     }
///
///     fn recognises(&self, _name: &str, head: &[u8]) -> bool {
///         head.starts_with(b"KEYS\n")
///     }
///
///     fn translate(&self, file: &mut dyn BufRead, out: &mut dyn Write) -> io::Result<()> {
///         writeln!(out, r#"{{"tracelode": 1, "app": "tv"}}"#)?;
///         file.lines().skip(1).try_for_each(|key| writeln!(out, r#"{{"event": {{"kind": "key", "detail": {:?}}}}}"#, key?))
///     }
/// }
///
/// let folder = tempfile::tempdir()?;
/// std::fs::write(folder.path().join("a.keys"), "KEYS\nDPAD_UP\nENTER\n")?;
/// let lake = tracelode::lake::Lake::open_or_create(folder.path().join("lake"))?;
/// let summary = ingest(&lake, &[folder.path().join("a.keys")], &Options::default().with_reader(Keys), &())?;
/// assert_eq!(summary.steps, 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Reader: Send + Sync + 'static {
    /// Its name and version. Files that have not changed are read again only when this has.
    fn version(&self) -> &str;

    /// Whether a file is yours, from its name and its first 64 KiB. It is asked before the built-in readers, of every
    /// file but archives and pictures.
    fn recognises(&self, name: &str, head: &[u8]) -> bool;

    /// Writes the runs of the file. An error skips the file, with a row in `ingest_issues`.
    fn translate(&self, file: &mut dyn BufRead, json_lines: &mut dyn Write) -> io::Result<()>;
}

#[derive(Clone, Default)]
pub(super) struct Readers(pub Vec<Arc<dyn Reader>>);

impl Readers {
    pub fn versions(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|reader| reader.version())
    }

    /// The number of the first that takes the file.
    pub fn of(&self, file: &Input) -> Option<usize> {
        let head = self.0.first().filter(|_| !file.is_special()).and_then(|_| file.head().ok())?;
        self.0.iter().position(|reader| reader.recognises(&file.name(), &head))
    }

    /// The file as JSON Lines, under its own path.
    pub fn translated(&self, nth: usize, file: &Input) -> io::Result<Input> {
        let mut out = BufWriter::new(tempfile::tempfile()?);
        self.0[nth].translate(&mut file.open()?, &mut out)?;
        let mut lines = out.into_inner()?;
        lines.rewind()?;
        Ok(Input::from_pipe("", lines, &std::env::temp_dir())?.at(file.path.clone()))
    }
}

impl fmt::Debug for Readers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.versions()).finish()
    }
}
