//! The browser's own `alert`, `confirm` and `prompt`, as screens.

use serde::Deserialize;
use serde_json::json;
use tracelode_core::trace::{Flags, Input, Layout, Widget};
use url::Url;

use super::chromium::VIEWPORT;
use crate::Fault;
use crate::webdriver::Session;

/// The error of the protocol for a command that a dialog is in the way of.
pub(super) const IS_OPEN: &str = "unexpected alert open";

/// An open dialog, as `confine.js` describes it in its text.
#[derive(Default, Deserialize)]
pub(super) struct Dialog {
    kind: String,
    text: String,
    /// What the field of a prompt holds.
    answer: String,
    /// Of the page that opened it, unless that is a frame.
    url: Option<String>,
}

/// Whether a command failed because a dialog is open.
pub(super) fn is_in_the_way(fault: &Fault) -> bool {
    matches!(fault, Fault::Lost(message) if message.starts_with(IS_OPEN))
}

/// A command that made the page open a dialog has done its job.
pub(super) fn excuse(fault: Fault) -> Result<(), Fault> {
    if is_in_the_way(&fault) { Ok(()) } else { Err(fault) }
}

impl Dialog {
    pub fn read(session: &Session) -> Result<Self, Fault> {
        let text = session.get("alert/text")?.as_str().unwrap_or_default().to_owned();
        Ok(serde_json::from_str(&text).unwrap_or(Dialog { kind: "confirm".to_owned(), text, ..Dialog::default() }))
    }

    pub fn url(&self) -> Option<Url> {
        Url::parse(self.url.as_ref()?).ok()
    }

    pub fn layout(&self) -> Layout {
        let [width, height] = VIEWPORT;
        let shown = Flags::VISIBLE | Flags::ENABLED;
        let root = Widget {
            class: Some("dialog".to_owned()),
            resource_id: Some(self.kind.clone()),
            bounds: [0, 0, width, height],
            flags: shown,
            ..Widget::default()
        };
        let parts = [
            (true, "p", "message", self.text.as_str(), Flags::default()),
            (self.kind == "prompt", "input", "answer", &self.answer, Flags::EDITABLE | Flags::FOCUSED),
            (true, "button", "ok", "OK", Flags::CLICKABLE),
            (self.kind != "alert", "button", "cancel", "Cancel", Flags::CLICKABLE),
        ];
        let parts =
            parts.into_iter().filter(|part| part.0).zip(1..).map(|((_, class, id, text, flags), line)| Widget {
                parent: Some(0),
                class: Some(class.to_owned()),
                resource_id: Some(id.to_owned()),
                text: Some(text.to_owned()).filter(|text| !text.is_empty()),
                description: None,
                bounds: [width / 3, line * 60, width * 2 / 3, line * 60 + 48],
                flags: shown | flags,
            });
        Layout::new([root].into_iter().chain(parts).collect()).unwrap_or_default()
    }

    /// Whether the input closed the dialog.
    pub fn perform(&mut self, session: &Session, input: &Input) -> Result<bool, Fault> {
        let layout = self.layout();
        let target = input.target().and_then(|idx| layout.widgets().get(idx)?.id());
        let accepts = match (input, target, input.detail()) {
            (Input::SetText(_, text), Some("answer"), _) => {
                text.clone_into(&mut self.answer);
                return Ok(false);
            }
            (Input::Touch(_), Some("ok"), _) | (Input::Key(..), _, Some("ENTER")) => true,
            (Input::Touch(_), Some("cancel"), _) | (Input::Key(..), _, Some("ESCAPE" | "BACK")) => false,
            _ => return Err(Fault::Undelivered("a dialog is open".to_owned())),
        };
        if accepts && self.kind == "prompt" {
            session.post("alert/text", &json!({"text": self.answer}))?;
        }
        session.post(if accepts { "alert/accept" } else { "alert/dismiss" }, &json!({})).map(|_| true)
    }
}
