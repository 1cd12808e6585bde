//! A made-up notes app, and a random explorer that records it.
//!
//! The planted bug: after a deletion is cancelled, Edit does nothing until the note is opened again.
//! The clock and the changing list are harmless noise.

use std::path::Path;

use chrono::{NaiveDateTime, TimeDelta};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use super::recorder::{Recorder, Screen, View, back, launch};

pub const PACKAGE: &str = "com.example.notes";
const TITLES: [&str; 6] = ["Groceries", "Packing list", "Book ideas", "Garden plan", "Recipes", "Gift ideas"];

#[derive(Clone, Copy, PartialEq)]
enum Page {
    Launcher,
    List,
    Note(usize),
    ConfirmDelete(usize),
    /// The note being edited, if it is not a new one, and the title typed so far.
    Editor(Option<usize>, &'static str),
    Settings,
}

struct App<'a> {
    package: &'a str,
    page: Page,
    notes: Vec<&'static str>,
    dark: bool,
    delete_was_cancelled: bool,
}

impl App<'_> {
    fn screen(&self, now: NaiveDateTime) -> Screen {
        let buttons = |labels: &[(&'static str, &str)]| {
            View::group("LinearLayout", "actions", labels.iter().map(|(id, text)| View::button(id, text)).collect())
        };
        let (activity, title, mut body) = match self.page {
            Page::Launcher => return Screen::new("com.example.launcher", "Home", vec![View::button("icon", "Notes")]),
            Page::List => {
                let row = |title: &&str| View {
                    clickable: true,
                    ..View::group("LinearLayout", "row", vec![View::label("name", title)])
                };
                let list = View::group("ListView", "notes", self.notes.iter().map(row).collect());
                ("MainActivity", "Notes", vec![buttons(&[("add", "New note"), ("settings", "Settings")]), list])
            }
            Page::Note(note) => {
                let actions = buttons(&[("edit", "Edit"), ("delete", "Delete"), ("share", "Share")]);
                ("NoteActivity", "Note", vec![View::label("heading", self.notes[note]), actions])
            }
            Page::ConfirmDelete(_) => (
                "NoteActivity",
                "Note",
                vec![
                    View::label("question", "Delete this note?"),
                    buttons(&[("cancel", "Cancel"), ("confirm", "Delete")]),
                ],
            ),
            Page::Editor(_, typed) => {
                let field = View { class: "EditText", ..View::label("field", typed) };
                ("EditorActivity", "Edit note", vec![field, buttons(&[("save", "Save"), ("discard", "Discard")])])
            }
            Page::Settings => {
                let switch = View { class: "Switch", checked: Some(self.dark), ..View::button("dark", "Dark theme") };
                ("SettingsActivity", "Settings", vec![switch, View::button("sync", "Sync now")])
            }
        };
        let clock = View::label("clock", &now.format("%H:%M").to_string());
        body.insert(0, View::group("LinearLayout", "toolbar", vec![View::label("title", title), clock]));
        Screen::new(self.package, activity, body)
    }

    /// Picks an event for `screen` and carries it out.
    fn act(&mut self, screen: &Screen, rng: &mut ChaCha8Rng) -> Value {
        let mut pick = |choices: usize| (rng.next_u64() % choices as u64) as usize;
        let tap = |id: &str| screen.tap(id, 0);
        let (event, page) = match (self.page, pick(20)) {
            (Page::Launcher, _) => (launch(self.package), Page::List),
            (Page::List, 0) => (back(), Page::Launcher),
            (Page::List, 1..=2) => (tap("settings"), Page::Settings),
            (Page::List, roll) if self.notes.is_empty() || roll <= 4 && self.notes.len() < TITLES.len() => {
                (tap("add"), Page::Editor(None, ""))
            }
            (Page::List, _) => {
                let note = pick(self.notes.len());
                self.delete_was_cancelled = false;
                (screen.tap("name", note), Page::Note(note))
            }
            (Page::Note(note), 0..=9) => (
                tap("edit"),
                if self.delete_was_cancelled { self.page } else { Page::Editor(Some(note), self.notes[note]) },
            ),
            (Page::Note(note), 10..=11) => (tap("delete"), Page::ConfirmDelete(note)),
            (Page::Note(_), _) => (back(), Page::List),
            (Page::ConfirmDelete(note), 0..=6) => {
                self.delete_was_cancelled = true;
                (tap("cancel"), Page::Note(note))
            }
            (Page::ConfirmDelete(note), _) => {
                self.notes.remove(note);
                (tap("confirm"), Page::List)
            }
            (Page::Editor(note, typed), roll) if typed.is_empty() || roll < 3 => {
                let title = TITLES[pick(TITLES.len())];
                (
                    json!({"event_type": "set_text", "view": tap("field")["view"], "text": title}),
                    Page::Editor(note, title),
                )
            }
            (Page::Editor(note, typed), 3..=13) => {
                match note {
                    Some(note) => self.notes[note] = typed,
                    None => self.notes.push(typed),
                }
                (tap("save"), Page::List)
            }
            (Page::Editor(..), _) => (tap("discard"), Page::List),
            (Page::Settings, 0..=6) => {
                self.dark = !self.dark;
                (tap("dark"), self.page)
            }
            (Page::Settings, 7..=9) => (tap("sync"), self.page),
            (Page::Settings, _) => (back(), Page::List),
        };
        self.page = page;
        event
    }
}

/// Records `runs` random runs of `steps` events each under `folder`.
pub fn record(folder: &Path, package: &str, runs: usize, steps: usize, seed: u64) {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    for run in 0..runs {
        let mut recorder = Recorder::new(&folder.join(format!("run-{}", run + 1)), package, run);
        let mut app = App {
            package,
            page: Page::Launcher,
            notes: TITLES[..3].to_vec(),
            dark: false,
            delete_was_cancelled: false,
        };
        let mut before = app.screen(recorder.now);
        for _ in 0..steps {
            let event = app.act(&before, &mut rng);
            let after = app.screen(recorder.now + TimeDelta::seconds(2));
            recorder.step(&before, event, &after);
            before = after;
        }
    }
}

/// Records the sample that `data/notes` holds.
pub fn record_sample(folder: &Path) {
    record(folder, PACKAGE, 4, 125, 1);
}
