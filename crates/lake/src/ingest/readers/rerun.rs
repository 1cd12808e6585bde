//! The lines after the header of a rerun. Its steps are copies that must not vote, so only its verdict is kept.

use tracelode_core::Result;
use tracelode_core::text::path_text;
use tracelode_core::trace::{Control, Digest, Ending, Id, Judge, Reproduced, Request, Rerun};
use tracelode_formats::crash::stack_id;
use tracelode_formats::json_lines::Line;
use tracelode_formats::{Diagnostic, Diagnostics};

use super::{ReadTrace, Reader};

/// What is kept of steps that were played again.
pub(in crate::ingest) enum ReadReplay {
    Rerun(Box<JudgedRerun>),
    Minimized(Box<ReadTrace>),
}

pub(in crate::ingest) struct JudgedRerun {
    pub id: Id,
    pub rerun: Rerun,
    pub build: Option<String>,
    pub source: String,
    pub steps: usize,
    pub reproduced: Reproduced,
}

pub(super) struct OpenRerun {
    rerun: Rerun,
    package: Option<String>,
    build: Option<String>,
    judge: Judge,
    steps: usize,
    ending: Option<Ending>,
}

impl OpenRerun {
    pub fn new(rerun: Rerun, package: Option<String>, build: Option<String>) -> Self {
        OpenRerun { judge: Judge::new(rerun.goal.clone()), rerun, package, build, steps: 0, ending: None }
    }

    /// `None` if the line is damaged, since a verdict could then be wrong.
    pub fn with(mut self, line: Line, diagnostics: &mut Diagnostics) -> Option<Self> {
        match line {
            Line::Screen(mut screen) => {
                let tree = screen
                    .take_tree(diagnostics)
                    .map_err(|diagnostic| diagnostics.add(diagnostic))
                    .ok()?
                    .unwrap_or_default();
                self.judge.screen(tree.package == self.package, tree.activity.as_deref(), &tree.layout);
            }
            Line::Event(_) => {
                self.steps += 1;
                self.judge.event();
            }
            Line::Crash(crash) => self.judge.crash(stack_id(&crash.stack).hex().as_str()),
            Line::Request(request) => {
                if let Some(stack) = Request::from(request).server_error() {
                    self.judge.crash(stack_id(&stack).hex().as_str());
                }
            }
            Line::RerunEnd(ending) => self.ending = Some(ending),
            Line::Header(_) | Line::Log(_) | Line::Screenshot(_) => {}
        }
        Some(self)
    }

    pub fn finish(self, reader: &Reader<'_>, diagnostics: &mut Diagnostics) -> Result<()> {
        let OpenRerun { rerun, build, mut judge, steps, ending, .. } = self;
        let Some(ending) = ending else {
            diagnostics
                .add(Diagnostic::missing("unfinished_rerun", "has a rerun that was interrupted, and does not count"));
            return Ok(());
        };
        if rerun.control == Some(Control::WithoutLast) {
            judge.idle();
        }
        let mut id = Digest::default();
        id.text(rerun.app.as_str()).text(rerun.finding_id.as_str());
        let id = id.number(rerun.started.cast_unsigned()).number(rerun.attempt.cast_unsigned().into()).finish();
        let (source, reproduced) = (path_text(&reader.recording.source), judge.verdict(&ending));
        (reader.sink.reruns)(ReadReplay::Rerun(Box::new(JudgedRerun { id, rerun, build, source, steps, reproduced })))
    }
}
