//! Writes one run in the format of `schemas/trace.schema.json`.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};
use tracelode_core::file::write_atomically;
use tracelode_core::trace::{Ending, Flags, Id, Input, Request, Widget};
use tracelode_core::{Context, Result};
use tracelode_device::{App, Observation, Site};

/// A screenshot as the device gave it.
#[derive(Clone)]
pub struct Shot {
    pub id: Id,
    pub png: Arc<[u8]>,
}

const IMAGE_FOLDER: &str = "screenshots";

/// Lines gather until [`Recorder::flush`] hands them to the system in one write, so a kill loses no finished step.
pub(crate) struct Recorder {
    /// `None` if nothing is kept.
    file: Option<File>,
    path: PathBuf,
    pending: Vec<u8>,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Line<'a> {
    Screen {
        package: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        activity: Option<&'a str>,
        #[serde(skip_serializing_if = "Option::is_none")]
        url: Option<&'a str>,
        widgets: Vec<Flat<'a>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        screenshot: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        screenshot_base64: Option<String>,
    },
    Event {
        kind: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        target: Option<usize>,
        #[serde(skip_serializing_if = "Option::is_none")]
        x: Option<i32>,
        #[serde(skip_serializing_if = "Option::is_none")]
        y: Option<i32>,
        #[serde(skip_serializing_if = "Option::is_none")]
        text: Option<&'a str>,
        #[serde(skip_serializing_if = "Option::is_none")]
        detail: Option<&'a str>,
        #[serde(skip_serializing_if = "Option::is_none")]
        time: Option<f64>,
    },
    Log {
        level: char,
        tag: Option<&'a str>,
        message: &'a str,
    },
    Crash {
        stack: &'a str,
    },
    Request {
        #[serde(flatten)]
        request: &'a Request,
        time: f64,
    },
    Screenshot {
        base64: String,
    },
    RerunEnd(&'a Ending),
}

/// A widget with its `parent`, since nested children have a limit on depth.
struct Flat<'a>(&'a Widget);

impl Serialize for Flat<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Widget { parent, class, resource_id, text, description, bounds, flags } = self.0;
        let mut map = serializer.serialize_map(None)?;
        parent.iter().try_for_each(|parent| map.serialize_entry("parent", parent))?;
        let texts = [("class", class), ("resource_id", resource_id), ("text", text), ("description", description)];
        for (name, text) in texts.into_iter().filter(|(_, text)| text.is_some()) {
            map.serialize_entry(name, text)?;
        }
        map.serialize_entry("bounds", bounds)?;
        for (name, _, usual) in Flags::NAMED.into_iter().filter(|&(_, flag, usual)| flags.has(flag) != usual) {
            map.serialize_entry(name, &!usual)?;
        }
        map.end()
    }
}

impl Recorder {
    /// The fields of `more` go into the header. The file must be new.
    pub fn create(path: &Path, app: &App, more: &Value) -> Result<Self> {
        let file = Some(File::create_new(path).at(path)?);
        let mut header = json!({"app": app.name, "package": app.package, "build": app.build});
        if let Some(Site { origin, title }) = &app.site {
            (header["origin"], header["title"]) = (json!(origin), json!(title));
        }
        more.as_object().into_iter().flatten().for_each(|(name, value)| header[name] = value.clone());
        // A trace is recognised by its first key, and a JSON object does not keep its order.
        let pending = format!("{{\"tracelode\":1,{}\n", &header.to_string()[1..]).into_bytes();
        Ok(Recorder { file, path: path.to_owned(), pending })
    }

    pub fn discarding() -> Self {
        Recorder { file: None, path: PathBuf::new(), pending: Vec::new() }
    }

    fn add(&mut self, line: &Line<'_>) -> Result<()> {
        if self.file.is_none() {
            return Ok(());
        }
        serde_json::to_writer(&mut self.pending, line).at(&self.path)?;
        self.pending.push(b'\n');
        Ok(())
    }

    pub fn event(&mut self, input: &Input, time: Option<SystemTime>) -> Result<()> {
        let time = time.and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok());
        let time = time.map(|since| since.as_micros() as f64 / 1e6);
        self.add(&Line::Event {
            kind: input.kind(),
            target: input.target(),
            x: input.point().map(|(x, _)| x),
            y: input.point().map(|(_, y)| y),
            text: input.text(),
            detail: input.detail(),
            time,
        })
    }

    pub fn screen(&mut self, seen: &Observation, picture: Option<&[u8]>) -> Result<()> {
        self.add_screen(seen, None, picture.map(|png| BASE64_STANDARD.encode(png)))
    }

    /// For the last screen, which no event has followed yet.
    pub fn picture(&mut self, picture: &[u8]) -> Result<()> {
        self.add(&Line::Screenshot { base64: BASE64_STANDARD.encode(picture) })
    }

    /// For where every screen has a picture. The runs of a folder share one file for each.
    pub fn filmed_screen(&mut self, seen: &Observation, shot: Option<&Shot>) -> Result<()> {
        let name = shot.filter(|_| self.file.is_some()).map(|shot| self.keep(shot)).transpose()?;
        self.add_screen(seen, name, None)
    }

    fn keep(&self, shot: &Shot) -> Result<String> {
        let (image_folder, name) = (self.path.with_file_name(IMAGE_FOLDER), format!("{}.png", shot.id));
        let path = image_folder.join(&name);
        if !path.exists() {
            // Whole or not at all, since later runs take it as it is.
            write_atomically(&path, &shot.png)?;
        }
        Ok(format!("{IMAGE_FOLDER}/{name}"))
    }

    fn add_screen(
        &mut self,
        seen: &Observation,
        screenshot: Option<String>,
        screenshot_base64: Option<String>,
    ) -> Result<()> {
        self.add(&Line::Screen {
            package: &seen.package,
            activity: seen.activity.as_deref(),
            url: seen.url.as_deref(),
            widgets: seen.layout.widgets().iter().map(Flat).collect(),
            screenshot,
            screenshot_base64,
        })
    }

    /// The requests, log lines and crashes that came with a screen.
    pub fn reports(&mut self, seen: &Observation) -> Result<()> {
        seen.requests.iter().try_for_each(|(request, time)| self.add(&Line::Request { request, time: *time }))?;
        for log in &seen.logs {
            self.log(log.level, log.tag.as_deref(), &log.message)?;
        }
        let mut stacks = seen.crashes.iter().filter(|stack| !stack.trim().is_empty());
        stacks.try_for_each(|stack| self.add(&Line::Crash { stack }))
    }

    pub fn log(&mut self, level: char, tag: Option<&str>, message: &str) -> Result<()> {
        self.add(&Line::Log { level, tag, message })
    }

    pub fn rerun_end(&mut self, ending: &Ending) -> Result<()> {
        self.add(&Line::RerunEnd(ending))
    }

    pub fn flush(&mut self) -> Result<()> {
        let written = self.file.iter_mut().try_for_each(|file| file.write_all(&self.pending)).at(&self.path);
        self.pending.clear();
        written
    }
}
