mod apps;
mod errors;
mod faults;
mod language;

use std::fs;

use tempfile::TempDir;
use tracelode_core::Result;
use tracelode_core::trace::{Input, Widget, short_id};

use super::open;
use crate::{Device, Fault, Observation, Options};

/// A simulated app, driven by the ids of its widgets.
struct Phone {
    device: Box<dyn Device>,
    seen: Observation,
}

/// An app's file: its first screen is `main`, and `rest` starts at line 3.
fn app(rest: &str) -> String {
    format!("name = 'test'\nstart = 'main'\n{rest}")
}

/// Opens `address` in a folder that holds these files.
fn open_among(files: &[(&str, &str)], address: &str) -> Result<Box<dyn Device>> {
    let folder = TempDir::new().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    open(&format!("{}/{address}", folder.path().display()), &Options::default())
}

impl Phone {
    fn new(mut device: Box<dyn Device>) -> Phone {
        Phone { seen: device.observe().unwrap(), device }
    }

    fn running(rest: &str) -> Phone {
        Phone::new(open_among(&[("app.toml", &app(rest))], "app.toml").unwrap())
    }

    fn try_input(&mut self, input: Input) -> Result<&mut Phone, Fault> {
        self.device.perform(&input)?;
        self.seen = self.device.observe()?;
        Ok(self)
    }

    fn input(&mut self, input: Input) -> &mut Phone {
        self.try_input(input).unwrap()
    }

    fn all(&self, id: &str) -> Vec<usize> {
        let widgets = self.seen.layout.widgets();
        (0..widgets.len()).filter(|&idx| widgets[idx].id().map(short_id) == Some(id)).collect()
    }

    fn widget(&self, id: &str) -> &Widget {
        &self.seen.layout.widgets()[self.all(id)[0]]
    }

    /// What the widgets with this id say, joined by spaces.
    fn text(&self, id: &str) -> String {
        let text = |idx: usize| self.seen.layout.widgets()[idx].text.as_deref().unwrap_or_default();
        self.all(id).into_iter().map(text).collect::<Vec<_>>().join(" ")
    }

    fn tap(&mut self, id: &str) -> &mut Phone {
        self.tap_nth(id, 0)
    }

    fn tap_nth(&mut self, id: &str, nth: usize) -> &mut Phone {
        self.input(Input::Touch(self.all(id)[nth]))
    }

    fn enter(&mut self, id: &str, text: &str) -> &mut Phone {
        self.input(Input::SetText(self.all(id)[0], text.into()))
    }

    fn key(&mut self, name: &str) -> &mut Phone {
        self.input(Input::Key(name.into(), None))
    }

    /// The faults that the last step logged.
    fn faults(&self) -> Vec<&str> {
        let lines = self.seen.logs.iter().filter(|line| line.tag.as_deref() == Some("fault"));
        lines.map(|line| line.message.as_str()).collect()
    }
}
