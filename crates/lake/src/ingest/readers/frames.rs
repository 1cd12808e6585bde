//! A run that was recorded as one file for each screen.

use std::path::Path;

use itertools::Itertools;
use rayon::prelude::*;
use tracelode_core::Result;
use tracelode_core::text::path_text;
use tracelode_core::trace::Event;
use tracelode_formats::{Diagnostics, ScreenTree, dump, rico};

use super::Reader;
use super::timeline::Timeline;
use crate::ingest::files::{read_image, read_text};
use crate::ingest::input::Input;
use crate::ingest::recording::{Image, Issue};

/// Frames are parsed in parallel, this many at a time. The first so many decide which app the run is of.
const CHUNK_FRAMES: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::ingest) enum TreeFormat {
    Xml,
    Rico,
}

pub(in crate::ingest) struct Series {
    pub format: TreeFormat,
    pub frames: Vec<Frame>,
}

#[derive(Default)]
pub(in crate::ingest) struct Frame {
    pub tree: Option<Input>,
    pub picture: Option<Input>,
    /// The event that was sent to this screen, if that was recorded, and its file.
    pub event: Option<(Event, String)>,
}

impl Frame {
    pub fn files(&self) -> impl Iterator<Item = &Input> {
        self.tree.iter().chain(&self.picture)
    }
}

impl Series {
    pub fn first_path(&self) -> &Path {
        self.frames.iter().flat_map(Frame::files).next().map_or(Path::new(""), |file| &file.path)
    }
}

#[derive(Default)]
struct Parsed {
    format: Option<&'static str>,
    screens: Vec<ScreenTree>,
    image: Option<Image>,
    issues: Vec<Issue>,
}

fn parse(frame: &Frame, format: TreeFormat) -> Parsed {
    let mut parsed = Parsed::default();
    if let Some(file) = &frame.tree {
        let mut diagnostics = Diagnostics::default();
        let read = read_text(file, &mut diagnostics).and_then(|text| match format {
            TreeFormat::Xml => dump::parse(&text, &mut diagnostics).map(|dump| (dump.format, dump.screens)),
            TreeFormat::Rico => rico::parse_hierarchy(&text, &mut diagnostics).map(|screen| ("rico", vec![screen])),
        });
        match read {
            Ok((format, screens)) => (parsed.format, parsed.screens) = (Some(format), screens),
            Err(diagnostic) => diagnostics.add(diagnostic),
        }
        parsed.issues.extend(diagnostics.into_iter().map(|diagnostic| Issue::of(&file.path, diagnostic)));
    }
    parsed.image =
        frame.picture.as_ref().and_then(|file| read_image(file).map_err(|issue| parsed.issues.push(issue)).ok());
    parsed
}

/// The package with the most screens. One of the system's counts only if there is no other.
fn main_package(parsed: &[Parsed]) -> Option<String> {
    let is_system = |package: &str| {
        package == "android"
            || ["launcher", "systemui", "permissioncontroller", "packageinstaller"]
                .iter()
                .any(|word| package.ends_with(word))
            || package.starts_with("com.android.launcher")
    };
    let screens = parsed.iter().flat_map(|parsed| &parsed.screens);
    let counts = screens.filter_map(|screen| screen.package.as_ref()).counts();
    let (package, _) = counts.into_iter().max_by_key(|&(package, count)| (!is_system(package), count, package))?;
    Some(package.clone())
}

pub(super) fn read(series: &Series, reader: &mut Reader<'_>) -> Result<()> {
    let parse_all = |frames: &[Frame]| frames.par_iter().map(|frame| parse(frame, series.format)).collect::<Vec<_>>();
    let mut chunks = series.frames.chunks(CHUNK_FRAMES).map(parse_all);
    let mut first = Vec::new();
    for chunk in chunks.by_ref() {
        let has_content = chunk.iter().any(|parsed| parsed.format.is_some() || parsed.image.is_some());
        first.extend(chunk);
        if has_content {
            break;
        }
    }
    let has_events = series.frames.iter().any(|frame| frame.event.is_some());
    let has_trees = series.frames.iter().any(|frame| frame.tree.is_some());
    let format = first.iter().find_map(|parsed| parsed.format).or_else(|| match series.format {
        TreeFormat::Rico if has_events => Some("rico"),
        _ if first.iter().all(|parsed| parsed.image.is_none()) => None,
        _ => Some(if has_trees { "uiautomator" } else { "screenshots" }),
    });
    let Some(format) = format else {
        reader.issues.extend(first.into_iter().flat_map(|parsed| parsed.issues));
        return Ok(());
    };

    let mut timeline = Timeline::new(reader.subject(main_package(&first), None), format);
    let source = &reader.recording.source;
    let name = |file: &Option<Input>| file.as_ref().map(|file| name_in(source, file)).unwrap_or_default();
    let unknown = || Event { kind: "unknown".into(), ..Event::default() };
    for ((place, frame), parsed) in (0..).zip(&series.frames).zip(first.into_iter().chain(chunks.flatten())) {
        reader.issues.extend(parsed.issues);
        let mut screens = parsed.screens.into_iter().map(|screen| (screen, name(&frame.tree)));
        timeline.show(place << 32, screens.next(), parsed.image.map(|image| (image, name(&frame.picture))), None);
        // Dumps that were appended to one file.
        for (nth, screen) in (1..).zip(screens) {
            timeline.send(place << 32 | nth, unknown(), None, None, name(&frame.tree));
            timeline.show(place << 32 | nth, Some(screen), None, None);
        }
        let is_last = place + 1 == series.frames.len() as u64;
        let own_file = || name(if frame.tree.is_some() { &frame.tree } else { &frame.picture });
        if let Some((event, file)) = frame.event.clone().or_else(|| (!is_last).then(|| (unknown(), own_file()))) {
            timeline.send(place << 32, event, None, None, file);
        }
        timeline.take_batch().map_or(Ok(()), reader.sink.pieces)?;
    }
    let (mut run, pieces) = timeline.finish(reader.options.app.as_deref(), false);
    // The first picture may have been read before the dump that goes with it was written.
    run.anchors.extend(run.screenshots.first().map(|first| first.image));
    (reader.sink.pieces)(pieces)?;
    reader.deliver(run, true)
}

/// The path relative to the source, or the bare name of a file that is the source or lies beside it.
fn name_in(source: &Path, file: &Input) -> String {
    let folder = file.path.parent().and_then(|folder| folder.strip_prefix(source).ok());
    path_text(&folder.unwrap_or(Path::new("")).join(file.name()))
}
