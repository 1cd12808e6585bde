//! A file whose lines are the events. They stay bytes, so that what remains is exactly what was there.

use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::Path;

use tracelode_core::text::{path_text, thousands};
use tracelode_core::{Context, Error, Result};
use tracelode_gui::minimize::{EventPrior, Problem};

use super::ranges;

const MAX_BYTES: u64 = 256 << 20;
const MAX_LINES: usize = 1_000_000;

pub struct Lines {
    pub(super) source: String,
    /// For the candidates, since an oracle may go by the extension.
    pub(super) file_name: String,
    pub(super) content: Vec<u8>,
    spans: Vec<Range<usize>>,
}

impl Lines {
    /// `-` is standard input.
    pub fn read(path: &Path) -> Result<Self> {
        let (is_piped, mut content) = (path == Path::new("-"), Vec::new());
        let input: Box<dyn Read> =
            if is_piped { Box::new(std::io::stdin()) } else { Box::new(File::open(path).at(path)?) };
        input.take(MAX_BYTES + 1).read_to_end(&mut content).at(path)?;
        let refuse = |why: &str| Err(Error::Failed(format!("{}: {why}", path.display())));
        let lines = content.split_inclusive(|&byte| byte == b'\n').take(MAX_LINES + 1);
        let spans: Vec<Range<usize>> =
            lines.scan(0, |end, line| Some(std::mem::replace(end, *end + line.len())..*end)).collect();
        if content.len() as u64 > MAX_BYTES || spans.len() > MAX_LINES {
            return refuse(&format!("is past the limit of 256 MiB and {} lines", thousands(MAX_LINES)));
        } else if content.starts_with(b"\xff\xfe") || content.starts_with(b"\xfe\xff") {
            return refuse("is UTF-16, whose lines cannot be cut apart as bytes; save it as UTF-8");
        } else if spans.is_empty() {
            return refuse("is empty");
        }
        let name = path.file_name().filter(|_| !is_piped).map_or("lines".into(), |name| name.to_string_lossy());
        let file_name =
            name.chars().map(|c| if c.is_ascii_alphanumeric() || "._-".contains(c) { c } else { '_' }).collect();
        let source = if is_piped { "-".into() } else { path_text(&std::path::absolute(path).at(path)?) };
        Ok(Lines { source, file_name, content, spans })
    }

    pub fn select(&self, trace: &[u32]) -> Vec<u8> {
        Vec::from_iter(trace.iter().map(|&line| &self.content[self.spans[line as usize].clone()])).concat()
    }

    pub(super) fn spell(trace: &[u32]) -> String {
        ranges::spell(trace.iter().map(|line| ("", line + 1)))
    }

    pub(super) fn problem(&self) -> Problem {
        // About two are expected to matter, until the replays say otherwise.
        let event_prior = EventPrior { chance: 2.0 / (self.spans.len() + 4) as f64, states: None };
        Problem {
            whole: (0..self.spans.len() as u32).collect(),
            event_priors: vec![event_prior; self.spans.len()],
            shortcuts: Vec::new(),
        }
    }
}
