//! Builds a run from screens and events that come in the order in which they happened.

use tracelode_core::secrets::Blackout;
use tracelode_core::trace::{Digest, Event, Gap, Id, Layout, Pairing, Step, widget_at};
use tracelode_formats::ScreenTree;

use crate::ingest::recording::{Capture, Image, Logs, Piece, Run, Screen, Screenshot, Subject};

/// A run's steps are held in memory until its id is known.
pub(super) const MAX_STEPS: usize = 1_000_000;
/// Runs without times often start alike, so it takes this much of a beginning to look for an older self.
const UNDATED_ANCHOR_PARTS: usize = 32;

/// 1971. Earlier times count from the start of a test or a device, and recur in other runs.
const FIRST_REAL_DATE: i64 = 365 * 86_400 * 1_000_000;

/// A widget of the current screen, and the word for `steps.target_match`.
pub(super) type Target = (usize, &'static str);

#[derive(Default)]
pub(super) struct Timeline {
    run: Run,
    /// The screen that the next event goes to.
    current: Option<(Id, Layout)>,
    /// Its address, and what must not be seen in a picture of it.
    url: Option<String>,
    blackout: Blackout,
    /// The step that it is the outcome of.
    outcome_of: Option<usize>,
    /// Whether the next screen is the outcome of the last step.
    awaits_outcome: bool,
    gap: Option<Gap>,
    /// Screens and pictures that have not been sent to the lake yet.
    pieces: Vec<Piece>,
    unsent_bytes: usize,
    /// Where the parts of the events are.
    event_parts: Vec<usize>,
}

impl Timeline {
    pub fn new(subject: Subject, format: &'static str) -> Self {
        Timeline { run: Run { subject, format, ..Run::default() }, ..Timeline::default() }
    }

    /// Counts `content` towards the run's identity. `place` must not shift when something before it is damaged.
    pub fn add_part(&mut self, place: u64, content: Id) {
        self.run.parts.push(content.then(place));
    }

    pub fn describe(&mut self, strategy: Option<String>, origin: Option<String>, title: Option<String>) {
        (self.run.strategy, self.run.origin, self.run.title) = (strategy, origin, title);
    }

    /// Runs of a pair can be alike in all else, and are still not one run.
    pub fn pair(&mut self, pairing: Pairing) {
        let mut content = Digest::default();
        content.text(pairing.id.as_str()).text(pairing.side.into_str()).number(pairing.round.cast_unsigned().into());
        self.add_part(0, content.finish());
        self.run.pairing = Some(pairing);
    }

    pub fn layout(&self) -> Option<&Layout> {
        self.current.as_ref().map(|(_, layout)| layout)
    }

    /// A later test may record the very same steps, and they are a new run all the same.
    pub fn join_test(&mut self, test: u32) {
        self.add_part(0, Run::part("test", Id(test.into())));
        self.run.test = Some(test);
    }

    pub fn last_step(&self) -> Option<usize> {
        self.run.steps.len().checked_sub(1)
    }

    pub fn logs(&mut self) -> &mut Logs {
        &mut self.run.logs
    }

    /// What was on the screen, each with its file's name. With neither, a screen is known to be missing.
    pub fn show(
        &mut self,
        place: u64,
        tree: Option<(ScreenTree, String)>,
        picture: Option<(Image, String)>,
        time: Option<i64>,
    ) {
        (self.url, self.blackout) = Default::default();
        self.current = tree.map(|(mut tree, file)| {
            // The next event may name its widget by a text that is a secret.
            let recorded = (!self.run.subject.secrets.is_empty()).then(|| tree.layout.clone());
            self.blackout = self.run.subject.secrets.conceal_screen(&mut tree.activity, &mut tree.layout);
            let mut content = Digest::default();
            content.text(tree.package.as_deref()).text(tree.activity.as_deref()).number(tree.layout.content_hash().0);
            self.add_part(place, content.finish());
            let screen = Screen::new(&self.run.subject, tree.package, tree.activity, (&tree.layout).into());
            let id = screen.id;
            self.run.captures.push(Capture { file, recorder_id: id.to_string(), layout: id, time });
            self.unsent_bytes += size_of_val(tree.layout.widgets());
            self.pieces.push(Piece::Screen(screen));
            (id, recorded.unwrap_or(tree.layout))
        });
        self.outcome_of = self.last_step().filter(|_| std::mem::take(&mut self.awaits_outcome));
        if let Some(seq) = self.outcome_of {
            self.run.steps[seq].after = self.current.as_ref().map(|&(id, _)| id);
        }
        picture.into_iter().for_each(|picture| self.add_picture(place, picture));
    }

    /// For the screen that was just shown.
    pub fn add_picture(&mut self, place: u64, (image, file): (Image, String)) {
        let Some(image) = image.blacked_out(&self.blackout) else { return };
        self.add_part(place, image.id);
        let step = self.outcome_of.map_or((self.run.steps.len(), "before"), |seq| (seq, "after"));
        let layout = self.current.as_ref().map(|&(id, _)| id);
        self.run.screenshots.push(Screenshot { file, image: image.id, layout, step: Some(step) });
        self.unsent_bytes += image.data.len();
        self.pieces.push(Piece::Image(image));
    }

    /// For the screen that was just shown.
    pub fn add_url(&mut self, place: u64, mut url: String) {
        self.run.subject.secrets.conceal_in(&mut url);
        self.add_part(place, Id::of(&url));
        if let Some(seq) = self.outcome_of {
            self.run.steps[seq].after_url = Some(url.clone());
        }
        self.url = Some(url);
    }

    /// With no `target`, an event that has a point goes to the widget there.
    pub fn send(&mut self, place: u64, mut event: Event, target: Option<Target>, time: Option<i64>, file: String) {
        self.run.subject.secrets.conceal_event(&mut event);
        let mut content = Digest::default();
        content
            .text((event.kind != "unknown").then_some(self.run.format))
            .text(event.kind.as_str())
            .text(event.text.as_deref())
            .text(event.detail.as_deref());
        let (x, y) = event.point.unwrap_or((i32::MIN, i32::MIN));
        let numbers = [x.into(), y.into(), target.map_or(-1, |(idx, _)| idx as i64), time.unwrap_or(i64::MIN)];
        for number in numbers {
            content.number(number.cast_unsigned());
        }
        if let Some(widget) = &event.widget {
            content.text(widget.class.as_deref()).text(widget.resource_id.as_deref()).text(widget.caption());
        }
        self.event_parts.push(self.run.parts.len());
        self.add_part(place, content.finish());

        let screen = self.current.take();
        let under = || Some((widget_at(&screen.as_ref()?.1, event.point?)?, "position"));
        let (target, before) = (target.or_else(under), screen.map(|(id, _)| id));
        let last = self.run.steps.last();
        let has_changed = last.and_then(|last| last.after).zip(before).is_some_and(|(after, before)| after != before);
        let gap = self.gap.take().or(has_changed.then_some(Gap::ScreenChanged)).filter(|_| last.is_some());
        self.run.steps.push(Step {
            event,
            before,
            after: None,
            url: self.url.take(),
            after_url: None,
            target,
            gap,
            time,
            file,
        });
        self.awaits_outcome = true;
    }

    /// Something here could not be read, and may have been an event.
    pub fn lose(&mut self) {
        (self.current, self.url, self.awaits_outcome, self.gap) = (None, None, false, Some(Gap::LostEvent));
    }

    /// The pieces to send, once there are enough for it to be worth it.
    pub fn take_batch(&mut self) -> Option<Vec<Piece>> {
        (self.unsent_bytes >= 4 << 20).then(|| {
            self.unsent_bytes = 0;
            std::mem::take(&mut self.pieces)
        })
    }

    /// The run, and the pieces that must be sent ahead of it. `app` is the name that the user or the trace gave.
    pub fn finish(self, app: Option<&str>, has_wall_clock: bool) -> (Run, Vec<Piece>) {
        let mut run = self.run;
        for screenshot in &mut run.screenshots {
            screenshot.step.take_if(|(seq, _)| *seq >= run.steps.len());
        }
        run.has_clock =
            has_wall_clock && 2 * run.steps.iter().filter(|step| step.time.is_some()).count() > run.steps.len();
        run.is_dated =
            run.has_clock && run.steps.iter().take(Run::ANCHORS).all(|step| step.time > Some(FIRST_REAL_DATE));
        let beginning = run.parts.iter().take(UNDATED_ANCHOR_PARTS).copied().reduce(|all, part| all.then(part.0));
        run.anchors = if run.is_dated {
            self.event_parts.iter().take(Run::ANCHORS).map(|&at| run.parts[at]).collect()
        } else {
            Vec::from_iter(beginning)
        };
        run.parts.extend(app.map(Run::app_part));
        (run, self.pieces)
    }
}
