//! A scratch folder with a lake, and ways to run the binary on it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use tempfile::TempDir;
pub use tracelode_testkit::repo;
use walkdir::WalkDir;

use crate::recorder::{Recorder, Screen, View};

pub const APP: &str = "com.example.app";

/// A screen of [`APP`] with a button for each id.
pub fn screen(activity: &str, buttons: &[&'static str]) -> Screen {
    Screen::new(APP, activity, buttons.iter().map(|id| View::button(id, id)).collect())
}

pub fn copy_folder(from: &Path, to: &Path) {
    for entry in WalkDir::new(from).into_iter().map(Result::unwrap) {
        let target = to.join(entry.path().strip_prefix(from).unwrap());
        if entry.file_type().is_dir() {
            fs::create_dir_all(target).unwrap();
        } else {
            fs::copy(entry.path(), target).unwrap();
        }
    }
}

/// The content of every file under `folder`, by relative path.
pub fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = WalkDir::new(folder).into_iter().map(Result::unwrap).filter(|entry| entry.file_type().is_file());
    entries
        .map(|entry| (entry.path().strip_prefix(folder).unwrap().to_owned(), fs::read(entry.path()).unwrap()))
        .collect()
}

/// Commands run in a scratch folder, so their lake is its `lake`.
pub struct Sandbox {
    folder: TempDir,
    variables: Vec<(&'static str, String)>,
    lake: Option<&'static str>,
}

pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran { code: output.status.code().unwrap_or(-1), out: text(output.stdout), err: text(output.stderr) }
    }
}

impl Sandbox {
    pub fn new() -> Self {
        Sandbox { folder: tempfile::tempdir().unwrap(), variables: Vec::new(), lake: None }
    }

    pub fn with_variables(self, variables: Vec<(&'static str, String)>) -> Self {
        Sandbox { variables, ..self }
    }

    pub fn with_lake(self, lake: &'static str) -> Self {
        Sandbox { lake: Some(lake), ..self }
    }

    /// A sandbox whose lake has the analysed sample.
    pub fn with_sample() -> Self {
        let sandbox = Sandbox::new();
        sandbox.ok(&["analyze", repo("data/notes").to_str().unwrap()]);
        sandbox
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.folder.path().join(relative)
    }

    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(relative).parent().unwrap()).unwrap();
        fs::write(self.path(relative), content).unwrap();
    }

    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    /// A sandbox with the files of a folder of `tests/fixtures`, in `place`.
    pub fn with_fixture(name: &str, place: &str) -> Self {
        let sandbox = Sandbox::new();
        copy_folder(&repo(&format!("tests/fixtures/{name}")), &sandbox.path(place));
        sandbox
    }

    /// The files that hold `text`, but for the `inputs`, and the tables that hold it once they are decoded.
    pub fn places_with(&self, text: &str, inputs: &[&str]) -> Vec<String> {
        let has_it = |(path, bytes): &(PathBuf, Vec<u8>)| {
            !inputs.iter().any(|input| path.starts_with(input)) && String::from_utf8_lossy(bytes).contains(text)
        };
        let files = files(&self.path("")).into_iter().filter(has_it).map(|(path, _)| path.display().to_string());
        let tables = self.tables(&[]).into_iter().filter(|(_, rows)| rows.iter().any(|row| row.contains(text)));
        files.chain(tables.map(|(name, _)| name)).collect()
    }

    /// Starts the `nth` run of [`APP`], in `runs/<nth>`.
    pub fn recorder(&self, nth: usize) -> Recorder {
        Recorder::new(&self.path(&format!("runs/{nth}")), APP, nth)
    }

    pub fn command(&self, args: &[&str]) -> Command {
        self.here(Command::new(env!("CARGO_BIN_EXE_tracelode")), args)
    }

    /// A command whose writes fail past a few kilobytes, as they do on a full disk.
    pub fn with_little_room(&self, args: &[&str]) -> Command {
        let mut shell = Command::new("sh");
        shell.args(["-c", "trap '' XFSZ; ulimit -f 4; exec \"$0\" \"$@\"", env!("CARGO_BIN_EXE_tracelode")]);
        self.here(shell, args)
    }

    fn here(&self, mut command: Command, args: &[&str]) -> Command {
        // The tester's own account must not be reached.
        for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("AWS_")) {
            command.env_remove(name);
        }
        command.envs(self.lake.map(|_| ("XDG_DATA_HOME", self.path("data")))).envs(self.variables.iter().cloned());
        command.current_dir(self.folder.path()).args(args).args(self.lake.iter().flat_map(|lake| ["--lake", lake]));
        command
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        self.command(args).output().unwrap().into()
    }

    #[track_caller]
    pub fn ok(&self, args: &[&str]) -> Ran {
        let ran = self.run(args);
        assert_eq!(ran.code, 0, "{args:?}: {}{}", ran.err, ran.out);
        ran
    }

    /// Expects an exit code and an error that says `message`.
    #[track_caller]
    pub fn fails(&self, args: &[&str], code: i32, message: &str) {
        let ran = self.run(args);
        assert!(ran.code == code && ran.err.contains(message), "{args:?} gave {} and: {}", ran.code, ran.err);
    }

    /// The rows of a query, each with its cells joined by `|`.
    #[track_caller]
    pub fn rows(&self, query: &str) -> Vec<String> {
        let csv = self.ok(&["sql", "--format", "csv", query]).out;
        csv::Reader::from_reader(csv.as_bytes())
            .records()
            .map(|row| row.unwrap().iter().collect::<Vec<_>>().join("|"))
            .collect()
    }

    #[track_caller]
    pub fn value(&self, query: &str) -> String {
        let rows = self.rows(query);
        assert_eq!(rows.len(), 1, "{query}: {rows:?}");
        rows.concat()
    }

    /// The sorted rows of every table, without the named columns.
    pub fn tables(&self, without: &[&str]) -> BTreeMap<String, Vec<String>> {
        self.tables_where(|_| true, without)
    }

    pub fn tables_where(&self, is_wanted: impl Fn(&str) -> bool, without: &[&str]) -> BTreeMap<String, Vec<String>> {
        let names = self
            .rows("SHOW TABLES")
            .into_iter()
            .map(|row| row.split('|').next().unwrap().to_owned())
            .filter(|name| is_wanted(name))
            .collect::<Vec<_>>();
        let queries: String = names.iter().map(|name| format!("SELECT * FROM {name};")).collect();
        let json = self.ok(&["sql", "--format", "json", &queries]).out;
        let sorted = |line: &str| {
            let mut rows: Vec<serde_json::Map<String, serde_json::Value>> = serde_json::from_str(line).unwrap();
            rows.iter_mut().for_each(|row| row.retain(|column, _| !without.contains(&column.as_str())));
            let mut rows: Vec<String> = rows.iter().map(|row| serde_json::to_string(row).unwrap()).collect();
            rows.sort();
            rows
        };
        assert_eq!(json.lines().count(), names.len());
        names.into_iter().zip(json.lines().map(sorted)).collect()
    }
}

/// Compares table by table, so that a failure names one and does not print them all.
#[track_caller]
pub fn assert_same_tables(a: &BTreeMap<String, Vec<String>>, b: &BTreeMap<String, Vec<String>>) {
    assert!(a.keys().eq(b.keys()));
    for (name, rows) in a {
        assert_eq!((rows.len(), rows.iter().zip(&b[name]).find(|(a, b)| a != b)), (b[name].len(), None), "{name}");
    }
}
