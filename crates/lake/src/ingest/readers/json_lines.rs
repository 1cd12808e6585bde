//! A file in Tracelode's own format. Each header in it starts a run.

use std::ops::ControlFlow;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use tracelode_core::Result;
use tracelode_core::text::thousands;
use tracelode_core::trace::{Digest, Id, Request};
use tracelode_formats::json_lines::{self, Event, Header, Line as Parsed, Screen};
use tracelode_formats::{Diagnostic, Diagnostics, crash};

use super::rerun::OpenRerun;
use super::timeline::Timeline;
use super::{ReadReplay, ReadTrace, Reader};
use crate::ingest::files::{image_of, read_image};
use crate::ingest::input::{Folder, Input, Line};
use crate::ingest::recording::{Crash, Image, LogHashes, LogLine, RequestLine, is_package};

/// Steps and log lines are held in memory until the run's id is known.
const MAX_RUN_LINES: u64 = 1_000_000;

/// The run that is being read.
struct Open {
    timeline: Timeline,
    app: Option<String>,
    /// Lines since the header. Blank ones do not count.
    place: u64,
    log_hashes: LogHashes,
    is_empty: bool,
}

struct File<'a, 'b> {
    folder: &'a Folder,
    input: &'a Input,
    name: String,
    reader: &'a mut Reader<'b>,
    /// `None` after a header that could not be read, whose lines must not join the run before it.
    open: Option<Open>,
    /// In place of `open`, after the header of a rerun.
    rerun: Option<OpenRerun>,
    /// The same for a minimized trace.
    minimized: Option<ReadTrace>,
    has_reruns: bool,
    headers: usize,
}

pub(super) fn read(folder: &Folder, input: &Input, reader: &mut Reader<'_>) -> Result<()> {
    let mut file = File {
        folder,
        input,
        name: input.name(),
        reader,
        open: None,
        rerun: None,
        minimized: None,
        has_reruns: false,
        headers: 0,
    };
    let mut diagnostics = Diagnostics::default();
    let read = input.each_line(&mut diagnostics, |line, diagnostics| {
        file.read_line(line, diagnostics).err().map_or(ControlFlow::Continue(()), ControlFlow::Break)
    });
    read.break_value().map_or(Ok(()), Err)?;
    file.close(&mut diagnostics, true)?;
    if file.reader.runs == 0 && !file.has_reruns && diagnostics.has_no_skip() {
        diagnostics.add(Diagnostic::skipped("no_events", "has no run with a screen, an event, a log line or a crash"));
    }
    file.reader.note(input, diagnostics);
    Ok(())
}

fn at_line(line: Line<'_>, diagnostic: Diagnostic) -> Diagnostic {
    diagnostic.prefixed(format_args!("line {}:", line.number))
}

impl File<'_, '_> {
    fn read_line(&mut self, line: Line<'_>, diagnostics: &mut Diagnostics) -> Result<()> {
        if line.text.trim().is_empty() {
            return Ok(());
        }
        let is_header = json_lines::is_header(line.text);
        if is_header {
            self.close(diagnostics, false)?;
            self.headers += 1;
        }
        self.open.iter_mut().for_each(|open| open.place += 1);
        if self.open.as_ref().is_some_and(|open| open.place > MAX_RUN_LINES) {
            let limit = thousands(MAX_RUN_LINES);
            let message = format!("is past the limit of {limit} lines in a run; the rest of the run was left out");
            diagnostics.add(at_line(line, Diagnostic::skipped("too_large", message)));
            self.close(diagnostics, false)?;
        }
        if self.open.is_none() && self.rerun.is_none() && self.minimized.is_none() && !is_header {
            return Ok(());
        }
        let mut own = Diagnostics::default();
        match json_lines::parse(line.text, &mut own) {
            Ok(parsed) => {
                self.add(parsed, line, &mut own);
                own.into_iter().for_each(|diagnostic| diagnostics.add(at_line(line, diagnostic)));
            }
            Err(cause) if !line.is_ended && cause.starts_with("is cut short") => {
                diagnostics.add(at_line(line, Diagnostic::repaired("cut_short", "is not finished, and was left out")));
            }
            Err(cause) => {
                let loss = if is_header { "; the run that it starts was left out" } else { "" };
                diagnostics.add(at_line(line, Diagnostic::skipped("damaged_line", cause + loss)));
                self.open.iter_mut().for_each(|open| open.timeline.lose());
                (self.rerun, self.minimized) = (None, None);
            }
        }
        self.open.as_mut().and_then(|open| open.timeline.take_batch()).map_or(Ok(()), self.reader.sink.pieces)
    }

    fn add(&mut self, parsed: Parsed, line: Line<'_>, diagnostics: &mut Diagnostics) {
        let Some(mut open) = self.open.take() else {
            match parsed {
                Parsed::Header(Header { rerun: Some(rerun), package, build, .. }) => {
                    (self.rerun, self.has_reruns) = (Some(OpenRerun::new(*rerun, package, build)), true);
                }
                Parsed::Header(Header { minimized: Some(trace), .. }) => {
                    (self.minimized, self.has_reruns) = (Some(ReadTrace::new(*trace)), true);
                }
                Parsed::Header(header) => self.open = Some(self.start(header)),
                other if let Some(trace) = self.minimized.take() => self.minimized = trace.with(other, diagnostics),
                other => self.rerun = self.rerun.take().and_then(|rerun| rerun.with(other, diagnostics)),
            }
            return;
        };
        open.is_empty = false;
        let (seq, file) = (open.timeline.last_step(), self.name.clone());
        match parsed {
            Parsed::Header(_) => {}
            Parsed::RerunEnd(_) => {
                diagnostics.add(Diagnostic::skipped("damaged_line", "ends a rerun, and none has begun"))
            }
            Parsed::Screen(screen) => self.show(screen, &mut open, line, diagnostics),
            Parsed::Event(event) => send(event, &mut open, format!("{file}:{}", line.number), diagnostics),
            Parsed::Log(mut entry) => {
                entry.tag.iter_mut().chain([&mut entry.message]).for_each(|it| _ = self.reader.secrets.conceal_in(it));
                open.log_hashes.add(&self.reader.secrets.conceal(line.text), false, true);
                open.timeline.logs().lines.push(LogLine { seq, entry, file, line: line.number });
            }
            Parsed::Crash(mut reported) => {
                self.reader.secrets.conceal_in(&mut reported.stack);
                open.crash(&reported.stack, reported.time.map(|it| it.0), file, line.number);
            }
            Parsed::Request(request) => {
                let (time, mut request) = (request.time.map(|it| it.0), Request::from(request));
                self.reader.secrets.conceal_in(&mut request.url);
                open.timeline.add_part(open.place, Id::of(&request.url).then(request.status.unwrap_or(0).into()));
                if let Some(stack) = request.server_error() {
                    open.crash(&stack, time, file, line.number);
                }
                open.timeline.logs().requests.push(RequestLine { seq, request, time });
            }
            Parsed::Screenshot(_) if open.timeline.layout().is_none() => diagnostics
                .add(Diagnostic::skipped("damaged_line", "has a screenshot, and follows no screen with a tree")),
            Parsed::Screenshot(picture) => match decoded(&picture.base64, &format!("{file}:{}", line.number)) {
                Ok(picture) => open.timeline.add_picture(open.place, picture),
                Err(diagnostic) => diagnostics.add(diagnostic),
            },
        }
        self.open = Some(open);
    }

    fn start(&mut self, header: Header) -> Open {
        let app = self.reader.options.app.clone().or(header.app.clone()).or(header.package.clone());
        let own_name = Digest::default().text(header.app.as_deref()).text(header.package.as_deref()).finish();
        // A name such as "Shop" is no package, and must not make every screen another app's.
        let package = header.package.or(header.app.filter(|app| is_package(app)));
        let mut timeline = Timeline::new(self.reader.subject_called(package, header.build, app.as_deref()), "jsonl");
        timeline.add_part(0, own_name);
        header.test.into_iter().for_each(|test| timeline.join_test(test));
        timeline.describe(header.strategy, header.origin, header.title);
        header.pair.into_iter().for_each(|pairing| timeline.pair(pairing));
        Open { timeline, app, place: 0, log_hashes: LogHashes::default(), is_empty: true }
    }

    fn show(&mut self, mut screen: Screen, open: &mut Open, line: Line<'_>, diagnostics: &mut Diagnostics) {
        let here = format!("{}:{}", self.name, line.number);
        let tree = screen.take_tree(diagnostics).map_err(|it| diagnostics.add(it)).unwrap_or_default();
        let picture = self.picture(&screen, &here).and_then(|picture| picture.map_err(|it| diagnostics.add(it)).ok());
        open.timeline.show(open.place, tree.map(|tree| (tree, here)), picture, screen.time.map(|time| time.0));
        screen.url.into_iter().for_each(|url| open.timeline.add_url(open.place, url));
    }

    fn picture(&self, screen: &Screen, here: &str) -> Option<Result<(Image, String), Diagnostic>> {
        if let Some(name) = &screen.screenshot {
            let file = self.folder.file(name).map_err(|cause| Diagnostic::skipped("unreadable_screenshot", cause));
            let image = file.and_then(|file| {
                read_image(&file).map_err(|it| Diagnostic::skipped("unreadable_screenshot", it.message))
            });
            return Some(
                image
                    .map(|image| (image, name.clone()))
                    .map_err(|it| it.prefixed(format_args!("the screenshot {name:?}"))),
            );
        }
        Some(decoded(screen.screenshot_base64.as_ref()?, here))
    }

    fn close(&mut self, diagnostics: &mut Diagnostics, is_last: bool) -> Result<()> {
        if let Some(rerun) = self.rerun.take() {
            return rerun.finish(self.reader, diagnostics);
        }
        if let Some(trace) = self.minimized.take().and_then(|trace| trace.finished(diagnostics)) {
            return (self.reader.sink.reruns)(ReadReplay::Minimized(Box::new(trace)));
        }
        let Some(mut open) = self.open.take().filter(|open| !open.is_empty) else { return Ok(()) };
        self.reader.note(self.input, std::mem::take(diagnostics));
        open.timeline.logs().hashes.extend(Some(open.log_hashes).filter(|hashes| !hashes.lines.is_empty()));
        let (run, pieces) = open.timeline.finish(open.app.as_deref(), true);
        (self.reader.sink.pieces)(pieces)?;
        self.reader.deliver(run, is_last && self.headers == 1)
    }
}

impl Open {
    fn crash(&mut self, stack: &str, time: Option<i64>, file: String, line: u64) {
        self.timeline.add_part(self.place, Id::of(stack));
        let (mut found, seq) = (crash::Crash::of_stack(stack), self.timeline.last_step());
        found.line = line;
        // The harness says that the app crashed, whatever the stack calls the process.
        self.timeline.logs().crashes.push(Crash { found, seq, in_run: None, package: None, time, file });
    }
}

fn decoded(base64: &str, here: &str) -> Result<(Image, String), Diagnostic> {
    // WebDriver servers break base64 into lines.
    let data = BASE64_STANDARD.decode(base64.split_ascii_whitespace().collect::<String>());
    let image = data.map_err(|error| Diagnostic::skipped("damaged_screenshot", format!("is not base64: {error}")));
    image.and_then(image_of).map(|image| (image, here.to_owned())).map_err(|it| it.prefixed("the screenshot"))
}

fn send(event: Event, open: &mut Open, file: String, diagnostics: &mut Diagnostics) {
    let layout = open.timeline.layout();
    let found = event.target.as_ref().zip(layout).and_then(|(target, layout)| target.find(layout));
    if event.target.is_some() && layout.is_some() && found.is_none() {
        diagnostics.add(Diagnostic::missing("missing_target", "no widget of the screen before it fits the `target`"));
    }
    let widget = found.zip(layout).map(|(idx, layout)| layout.widgets()[idx].clone());
    let widget = widget.or_else(|| event.target.as_ref()?.as_widget());
    let time = event.time.map(|time| time.0);
    open.timeline.send(open.place, event.into_event(widget), found.map(|idx| (idx, "exact")), time, file);
}
