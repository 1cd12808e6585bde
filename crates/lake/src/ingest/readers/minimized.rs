//! The lines after the header of a minimized trace: one replay of its steps. They are copies that must not vote.

use tracelode_core::trace::{Input, MinimizedTrace};
use tracelode_formats::json_lines::Line;
use tracelode_formats::{Diagnostic, Diagnostics, ScreenTree};

pub(in crate::ingest) struct ReadTrace {
    pub trace: MinimizedTrace,
    /// Each with the screen that it was sent to.
    pub inputs: Vec<(Input, ScreenTree)>,
    /// The one after the last input.
    pub screen: Option<ScreenTree>,
}

impl ReadTrace {
    pub(super) fn new(trace: MinimizedTrace) -> Self {
        ReadTrace { trace, inputs: Vec::new(), screen: None }
    }

    /// `None` if the line is damaged, since the steps would then be incomplete.
    pub(super) fn with(mut self, line: Line, diagnostics: &mut Diagnostics) -> Option<Self> {
        match line {
            Line::Screen(mut screen) => {
                let tree = screen.take_tree(diagnostics).map_err(|diagnostic| diagnostics.add(diagnostic)).ok()?;
                self.screen = Some(tree.unwrap_or_default());
            }
            Line::Event(event) => {
                let Some(sent) = self.screen.take().and_then(|screen| Some((event.input(&screen.layout)?, screen)))
                else {
                    diagnostics.add(Diagnostic::skipped("damaged_line", "is no input to the screen before it"));
                    return None;
                };
                self.inputs.push(sent);
            }
            _ => {}
        }
        Some(self)
    }

    pub(super) fn finished(self, diagnostics: &mut Diagnostics) -> Option<Self> {
        if self.inputs.len() != self.trace.origins.len() {
            let message = "has a minimized trace with other steps than its header counts, which was left out";
            diagnostics.add(Diagnostic::missing("unfinished_rerun", message));
            return None;
        }
        Some(self)
    }
}
