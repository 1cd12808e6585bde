//! libc's "Fatal signal" line and debuggerd's tombstone.

use itertools::Itertools;

use super::{APP_FRAMES, Crash, Kind, OTHER_FRAMES, UNKNOWN, leading_pid, owned, steady_words};

const MOST_FRAMES: usize = 256;
/// The kernel keeps this many bytes of a name, so one of this length may be a longer one's end.
const KERNEL_NAME_LENGTH: usize = 15;
const PLATFORM_PATHS: &[&str] =
    &["/system", "/apex/", "/vendor/", "/product/", "/data/dalvik-cache/", "/data/misc/", "/memfd:", "/dev/", "[", "<"];

struct Frame {
    library: String,
    symbol: Option<String>,
    is_the_apps: bool,
}

#[derive(Default)]
pub struct Tombstone {
    process: Option<String>,
    pid: Option<i32>,
    thread: Option<String>,
    signal: Option<String>,
    abort_message: Option<String>,
    cause: Option<String>,
    frames: Vec<Frame>,
    /// The backtraces after the first are of other threads, or of an allocation.
    is_past_backtrace: bool,
}

impl Frame {
    /// `#00 pc 0001f2a4  /path/lib.so (offset 0x1000) (symbol+12) (BuildId: 0a1b)`
    fn read(text: &str) -> Option<Frame> {
        let (number, rest) = text.strip_prefix('#')?.split_once(" pc ")?;
        number.trim().parse::<u32>().ok()?;
        let rest = rest.trim_start().split_once(' ').map_or("", |(_address, rest)| rest.trim_start());
        let rest = rest.split(" (BuildId: ").next()?;
        let (path, mut notes) = rest.split_at(rest.find(" (").unwrap_or(rest.len()));
        while notes.starts_with(" (offset ") || notes.starts_with(" (deleted)") {
            notes = notes.split_once(')').map_or("", |(_, rest)| rest);
        }
        let symbol = notes.strip_prefix(" (").map(|symbol| symbol.strip_suffix(')').unwrap_or(symbol)).map(|symbol| {
            symbol.rsplit_once('+').filter(|(_, offset)| offset.parse::<u64>().is_ok()).map_or(symbol, |(name, _)| name)
        });
        let is_the_apps = !path.is_empty() && !PLATFORM_PATHS.iter().any(|start| path.starts_with(start));
        // An anonymous mapping is named by its address.
        let library = if path.starts_with(['<', '[']) { "" } else { path.rsplit(['/', '!']).next()? };
        Some(Frame { library: library.to_owned(), symbol: symbol.and_then(owned), is_the_apps })
    }

    /// Parameter types differ between ABIs, and the linker's suffixes between builds.
    fn steady_name(&self) -> String {
        let Some(symbol) = &self.symbol else { return self.library.clone() };
        let symbol = symbol.replace("(anonymous namespace)", "");
        let end = ["(", ".llvm.", ".__uniq.", ".cfi"].iter().filter_map(|mark| symbol.find(mark)).min();
        symbol[..end.unwrap_or(symbol.len())].to_owned()
    }
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    Some(text.split_once(start)?.1.split_once(end)?.0)
}

impl Tombstone {
    /// `Fatal signal 6 (SIGABRT), code -6 in tid 2 (thread), pid 1 (process)`, or `..., thread 2 (thread)` of old.
    pub fn from_signal(text: &str) -> Option<Self> {
        leading_pid(text.strip_prefix("Fatal signal ")?)?;
        let (text, process) = text.split_once(", pid ").unwrap_or((text, ""));
        let name = |text: &str| owned(text.split_once('(')?.1.rsplit_once(')')?.0);
        let thread = text.split_once(" in tid ").or(text.split_once(", thread "));
        Some(Tombstone {
            process: name(process).filter(|name| name.len() < KERNEL_NAME_LENGTH && name != "<unknown>"),
            pid: leading_pid(process),
            thread: thread.and_then(|(_, thread)| name(thread)),
            signal: Some(owned(between(text, "(", ")")?)?),
            ..Tombstone::default()
        })
    }

    /// A crash that Monkey calls native, but has no tombstone for.
    pub fn missing(crash: Crash, message: Option<String>) -> Crash {
        Crash { kind: Kind::Native, stack_id: Kind::Native.stack_id(UNKNOWN, message.as_slice()), message, ..crash }
    }

    pub fn take(&mut self, line: &str) {
        if self.is_past_backtrace {
            return;
        }
        let text = line.trim();
        if let Some(frame) = Frame::read(text) {
            self.is_past_backtrace = text.starts_with("#00 ") && !self.frames.is_empty();
            if !self.is_past_backtrace && self.frames.len() < MOST_FRAMES {
                self.frames.push(frame);
            }
        } else if text.starts_with("--- --- ---") {
            self.is_past_backtrace = true;
        } else if let Some(rest) = text.strip_prefix("pid: ") {
            self.pid = leading_pid(rest);
            self.thread = between(rest, "name: ", ">>>").and_then(owned);
            self.process = between(rest, ">>>", "<<<").and_then(owned);
        } else if text.starts_with("signal ") {
            self.signal = between(text, "(", ")").and_then(owned);
        } else if let Some(message) = text.strip_prefix("Abort message: '") {
            self.abort_message = owned(message.strip_suffix('\'').unwrap_or(message));
        } else if let Some(cause) = text.strip_prefix("Cause: ") {
            self.cause = owned(cause);
        }
    }

    /// `None` for a dump of a process that lives on, and for a row of stars with nothing under it.
    pub fn finish(self) -> Option<Crash> {
        let is_empty = self.signal.is_none() && self.process.is_none() && self.frames.is_empty();
        if is_empty || self.signal.as_deref() == Some("<debuggerd signal>") {
            return None;
        }
        let frame = self.frames.iter().find(|frame| frame.is_the_apps).or(self.frames.first());
        let frame = frame.and_then(|Frame { library, symbol, .. }| match symbol {
            Some(symbol) => owned(&format!("{library} ({symbol})")),
            None => owned(library),
        });
        let parts = self.identifying_parts();
        let exception = self.signal.unwrap_or_else(|| UNKNOWN.to_owned());
        Some(Crash {
            kind: Kind::Native,
            stack_id: Kind::Native.stack_id(&exception, &parts),
            process: self.process,
            pid: self.pid,
            thread: self.thread,
            exception,
            message: self.abort_message.or(self.cause),
            frame,
            ..Crash::default()
        })
    }

    fn identifying_parts(&self) -> Vec<String> {
        let has_app = self.frames.iter().any(|frame| frame.is_the_apps);
        // How libc raises a signal differs between versions of Android.
        let frames = self.frames.iter().skip_while(|frame| !frame.is_the_apps && frame.library == "libc.so");
        let frames: Vec<&Frame> = frames.filter(|frame| frame.is_the_apps || !has_app).collect();
        let count = if has_app { APP_FRAMES } else { OTHER_FRAMES };
        let mut parts: Vec<String> = frames.iter().map(|frame| frame.steady_name()).dedup().take(count).collect();
        // A stripped library, or the runtime aborting on the app's behalf, looks alike for every bug.
        if frames.first().is_none_or(|frame| !frame.is_the_apps || frame.symbol.is_none()) {
            parts.extend(self.abort_message.as_deref().map(steady_words));
        }
        if frames.first().is_none_or(|frame| frame.symbol.is_none()) {
            parts.extend(self.thread.as_ref().map(|thread| thread.replace(|c: char| c.is_ascii_digit(), "")));
        }
        parts
    }
}
