//! Readers that translate a file into JSON Lines, from another crate or from `readers/`.

use std::fmt;
use std::io::{self, BufRead, BufWriter, Seek, Write};
use std::sync::Arc;

use super::input::Input;

/// A reader of your own format. It translates a file into the JSON Lines of `docs/reference/json-lines.md`, and ingest does the rest:
/// folders and archives, copies and grown runs, limits, and the commit.
pub trait Reader: Send + Sync + 'static {
    /// Its name and version. Files that have not changed are read again only when this has.
    fn version(&self) -> &str;

    /// Whether a file is yours, from its name and its first 64 KiB. It is asked before the built-in readers, of every
    /// file but archives and pictures.
    fn recognises(&self, name: &str, head: &[u8]) -> bool;

    /// Writes the runs of the file. An error skips the file, with a row in `ingest_issues`.
    fn translate(&self, file: &mut dyn BufRead, json_lines: &mut dyn Write) -> io::Result<()>;
}

/// A file in `readers/` registers its reader with `inventory::submit!(BuiltIn(&MyReader));`.
pub(super) struct BuiltIn(pub &'static dyn Reader);

inventory::collect!(BuiltIn);

/// Those that a program has added.
#[derive(Clone, Default)]
pub(super) struct Readers(pub Vec<Arc<dyn Reader>>);

impl Readers {
    /// The program's own come first.
    fn all(&self) -> Vec<&dyn Reader> {
        let mut built_in = Vec::from_iter(inventory::iter::<BuiltIn>.into_iter().map(|reader| reader.0));
        built_in.sort_by_key(|reader| reader.version());
        self.0.iter().map(|reader| &**reader).chain(built_in).collect()
    }

    pub fn versions(&self) -> impl Iterator<Item = &str> {
        self.all().into_iter().map(|reader| reader.version())
    }

    /// The number of the first that takes the file.
    pub fn of(&self, file: &Input) -> Option<usize> {
        let readers = self.all();
        let head = readers.first().filter(|_| !file.is_special()).and_then(|_| file.head().ok())?;
        readers.iter().position(|reader| reader.recognises(&file.name(), &head))
    }

    /// The file as JSON Lines, under its own path.
    pub fn translated(&self, nth: usize, file: &Input) -> io::Result<Input> {
        let mut out = BufWriter::new(tempfile::tempfile()?);
        self.all()[nth].translate(&mut file.open()?, &mut out)?;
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Lake, ingest};

    struct Keys;

    inventory::submit!(BuiltIn(&Keys));

    impl Reader for Keys {
        fn version(&self) -> &str {
            "keys 1"
        }

        fn recognises(&self, _: &str, head: &[u8]) -> bool {
            head.starts_with(b"KEYS\n")
        }

        fn translate(&self, _: &mut dyn BufRead, out: &mut dyn Write) -> io::Result<()> {
            out.write_all(b"{\"tracelode\": 1, \"app\": \"tv\"}\n{\"event\": {\"kind\": \"key\"}}\n")
        }
    }

    #[test]
    fn a_registered_reader_needs_no_option() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("a"), "KEYS\n").unwrap();
        let lake = Lake::open_or_create(&folder.path().join("lake"), &()).unwrap();
        assert_eq!(ingest::ingest(&lake, &[folder.path().join("a")], &Default::default(), &()).unwrap().steps, 1);
    }
}
