//! The lines that a terminal session leaves around a dump.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Line {
    /// uiautomator says where it wrote the dump.
    Status,
    /// The dump was not taken.
    Failure,
    /// The first line of a Java stack trace. Some phones print one with every good dump.
    Exception,
    /// A blank line, a command, a stack frame, or a remark of adb or the linker.
    Chatter,
    Unknown,
}

/// The first spelling is uiautomator's own.
pub const STATUSES: [&str; 2] = ["UI hierchary dumped to:", "UI hierarchy dumped to:"];
const FAILURES: [&str; 2] = ["ERROR: null root node", "ERROR: could not get idle state"];
const REMARKS: [&str; 7] =
    ["* daemon ", "adb server ", "WARNING: linker:", "Caused by: ", "Script started", "Script done", "adb: "];

impl Line {
    pub fn of(line: &str) -> Line {
        let line = line.trim();
        let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| line.starts_with(prefix));
        let is_missing_file =
            starts(&["cat: ", "/sdcard/", "/system/bin/sh: cat: "]) && line.contains(".xml: No such file");
        let is_frame = line.starts_with("at ") && line.ends_with(')') || line.starts_with("... ");
        if starts(&STATUSES) {
            Line::Status
        } else if starts(&FAILURES) || line == "Killed" || is_missing_file {
            Line::Failure
        } else if is_exception(line) {
            Line::Exception
        } else if line.is_empty() || starts(&REMARKS) || is_frame || line.contains(": 1 file pulled") || is_prompt(line)
        {
            Line::Chatter
        } else {
            Line::Unknown
        }
    }
}

fn is_exception(line: &str) -> bool {
    let class = line.split(':').next().unwrap_or_default();
    class.contains('.') && !class.contains(' ') && (class.ends_with("Exception") || class.ends_with("Error"))
}

/// A shell's prompt, alone or with a command that takes or shows a dump.
fn is_prompt(line: &str) -> bool {
    let Some((prompt, command)) = line.split_once(['$', '#', '%', '>', '❯', '➜']) else { return false };
    let is_heading = line.starts_with(['#', '>']);
    let runs = |word: &str| {
        ["adb", "adb.exe", "uiautomator", "cat", "type", "exit"].contains(&word.trim_start_matches(['.', '/', '\\']))
    };
    let words = if line.starts_with('➜') { 5 } else { 1 };
    !is_heading
        && !prompt.contains(['<', '"', '='])
        && (command.is_empty() || command.split_whitespace().take(words).any(runs))
}

/// The start of a message, on one line and in quotes.
pub fn quote(message: &str) -> String {
    const LONGEST: usize = 200;
    let mut letters = message.trim().chars().map(|letter| if letter.is_control() { ' ' } else { letter });
    let start: String = letters.by_ref().take(LONGEST).collect();
    format!("\"{start}{}\"", if letters.next().is_some() { "..." } else { "" })
}
