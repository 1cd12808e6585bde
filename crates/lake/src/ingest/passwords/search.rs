//! Finds the passwords of an app in its screens and steps.

use rustc_hash::FxHashMap;
use tracelode_core::secrets::Secrets;
use tracelode_core::trace::{Flags, Id, WidgetRef};

use crate::ingest::recording::{Piece, Run};

/// It must be shown a step's screen before the step.
pub(super) struct Search {
    pub secrets: Secrets,
    /// The password fields of each layout that has any.
    fields: FxHashMap<Id, Vec<usize>>,
}

impl Search {
    pub fn new(given: &Secrets) -> Self {
        Search { secrets: given.clone(), fields: FxHashMap::default() }
    }

    pub fn widget(&mut self, layout: Id, activity: Option<&str>, idx: usize, widget: WidgetRef<'_>) {
        if self.secrets.see(activity, widget) {
            let fields = self.fields.entry(layout).or_default();
            fields.extend((!fields.contains(&idx)).then_some(idx));
        }
    }

    /// `named` is the recorder's own copy of the widget, which the saved tree may lack.
    pub fn step(
        &mut self,
        before: Option<Id>,
        target: Option<usize>,
        named: Option<WidgetRef<'_>>,
        text: Option<&str>,
    ) {
        let on_screen = before.and_then(|layout| self.fields.get(&layout));
        let has_id = named.is_some_and(|widget| widget.texts[1].is_some_and(|id| !id.is_empty()));
        let is_in_tree = match target {
            Some(target) => on_screen.is_some_and(|fields| fields.contains(&target)),
            // Nothing says which field it was, so any on the screen may be.
            None => on_screen.is_some() && !has_id,
        };
        let takes_text = Flags::EDITABLE.when(text.is_some());
        let is_named = named.is_some_and(|it| self.secrets.see(None, WidgetRef { flags: it.flags | takes_text, ..it }));
        text.into_iter().for_each(|text| self.secrets.typed(text, is_in_tree || is_named));
    }

    pub fn piece(&mut self, piece: &Piece) {
        let Piece::Screen(screen) = piece else { return };
        for (idx, widget) in screen.layout.widgets().iter().enumerate() {
            if widget.flags.has(Flags::PASSWORD) || widget.flags.has(Flags::EDITABLE) {
                self.widget(screen.id, screen.activity.as_deref(), idx, screen.layout.widget(widget));
            }
        }
    }

    pub fn run(&mut self, run: &Run) {
        for step in &run.steps {
            let (target, named) = (step.target.map(|(idx, _)| idx), step.event.widget.as_ref().map(WidgetRef::from));
            self.step(step.before, target, named, step.event.text.as_deref());
        }
    }
}
