//! The browser's own `alert`, `confirm`, `prompt` and file chooser, as screens.

use serde_json::Value;
use tracelode_core::trace::{Flags, Input, Layout, Widget};

use super::chromium::VIEWPORT;
use crate::Fault;

const CHOOSER: &str = "file";

pub(super) struct Dialog {
    /// Of the tab that opened it.
    pub session: String,
    kind: String,
    text: String,
    /// What the field of a prompt or a chooser holds.
    pub answer: String,
    /// The browser's number for the element that a chooser is for.
    pub element: Option<i64>,
}

impl Dialog {
    pub fn opened(session: &str, event: &Value) -> Self {
        let [kind, text, answer] = ["type", "message", "defaultPrompt"]
            .map(|key| event[key].as_str().unwrap_or_default().chars().take(2000).collect());
        Dialog { session: session.into(), kind, text, answer, element: None }
    }

    /// `None` for one that belongs to no element, which cannot be answered.
    pub fn chooser(session: &str, event: &Value) -> Option<Self> {
        let element = Some(event["backendNodeId"].as_i64()?);
        Some(Dialog {
            session: session.into(),
            kind: CHOOSER.into(),
            text: "Choose a file".into(),
            answer: String::new(),
            element,
        })
    }

    /// Whether the page stands still until it is answered.
    pub fn blocks(&self) -> bool {
        self.element.is_none()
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
            (self.kind == CHOOSER, CHOOSER, "answer", &self.answer, Flags::EDITABLE),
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

    /// Whether the input accepts the dialog, if it closes it.
    pub fn take(&mut self, input: &Input) -> Result<Option<bool>, Fault> {
        let layout = self.layout();
        let target = input.target().and_then(|idx| layout.widgets().get(idx)?.id());
        match (input, target, input.detail()) {
            (Input::SetText(_, text), Some("answer"), _) => {
                text.clone_into(&mut self.answer);
                Ok(None)
            }
            (Input::Touch(_), Some("ok"), _) | (Input::Key(..), _, Some("ENTER")) => Ok(Some(true)),
            (Input::Touch(_), Some("cancel"), _) | (Input::Key(..), _, Some("ESCAPE" | "BACK")) => Ok(Some(false)),
            _ => Err(Fault::Undelivered("a dialog is open".to_owned())),
        }
    }
}
