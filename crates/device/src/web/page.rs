//! The script in the tab that is in front: calling it, and the screens that it reads.

use std::time::Duration;

use chromiumoxide_cdp::cdp::js_protocol::runtime::{EvaluateParams, ExecutionContextId};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tracelode_core::trace::{Flags, Hint, Hints, Layout, Widget};
use tracelode_core::words::Words;

use super::address::{Site, origin_of};
use super::tabs::{Halt, Tabs};
use crate::Fault;

const SCRIPT: [&str; 18] = [
    include_str!("script/base.js"),
    include_str!("script/console.js"),
    include_str!("script/confine.js"),
    include_str!("script/clock.js"),
    include_str!("script/work.js"),
    include_str!("script/settle.js"),
    include_str!("script/listeners.js"),
    include_str!("script/hover.js"),
    include_str!("script/names.js"),
    include_str!("script/covers.js"),
    include_str!("script/sight.js"),
    include_str!("script/controls.js"),
    include_str!("script/hints.js"),
    include_str!("script/shape.js"),
    include_str!("script/tree.js"),
    include_str!("script/aim.js"),
    include_str!("script/witness.js"),
    include_str!("script/main.js"),
];

/// What runs in every new document, before the page's own scripts.
pub(super) fn script(site: &Site, is_watched: bool) -> String {
    let (origins, words) = (json!(Vec::from_iter(site.origins.iter().map(origin_of))), json!(Words::in_use().lists()));
    format!(
        "((WORDS) => {{\n{}\ninstall({origins}, {is_watched});\n}})({words});\n//# sourceURL=tracelode.js",
        SCRIPT.concat()
    )
}

/// A document at rest, with the frames of its origin.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Snapshot {
    pub url: String,
    /// A blank pop-up has that of its opener.
    pub origin: String,
    /// What the server answered for this very address.
    pub status: Option<u16>,
    pub widgets: Vec<Node>,
    /// The frames that it cannot see into: the place of each among the widgets, and among the tab's frames.
    pub frames: Vec<(usize, String)>,
    pub hears_keys: bool,
    /// The page's work that never ends, which the next wait ignores.
    pub restless: Vec<String>,
    /// How far its clock has been put forward, in milliseconds.
    pub skew: f64,
}

/// Parent, class, id, text, description, bounds, flags and hint.
#[derive(Deserialize)]
pub(super) struct Node(
    pub Option<usize>,
    String,
    Option<String>,
    Option<String>,
    Option<String>,
    pub [f64; 4],
    u16,
    Option<Box<Hint>>,
);

impl Snapshot {
    pub fn take_tree(&mut self) -> Result<(Layout, Hints), Fault> {
        let mut hints = Hints { is_desktop: true, hears_keys: self.hears_keys, ..Hints::default() };
        let widget = |(idx, Node(parent, class, resource_id, text, description, bounds, flags, hint))| {
            hints.widgets.extend(hint.map(|hint| (idx, *hint)));
            let bounds = bounds.map(|edge| edge as i32);
            Widget { parent, class: Some(class), resource_id, text, description, bounds, flags: Flags(flags) }
        };
        let layout = Layout::new(self.widgets.drain(..).enumerate().map(widget).collect());
        Ok((layout.map_err(|error| Fault::Fatal(format!("{}: {error}", self.url)))?, hints))
    }
}

impl Tabs {
    /// The command that calls a function of `main.js`, in a frame's context or else in the main frame.
    pub fn calling(frame: Option<i64>, function: &str, args: &Value) -> EvaluateParams {
        let call = EvaluateParams::new(format!("window[Symbol.for('tracelode')].{function}(...{args})"));
        EvaluateParams { context_id: frame.map(ExecutionContextId::new), await_promise: Some(true), ..call }
    }

    /// The function gives JSON text, which crosses the protocol several times as fast as an object.
    pub fn call<T: DeserializeOwned>(
        &mut self,
        frame: Option<i64>,
        function: &str,
        args: &Value,
        wait: Duration,
    ) -> Result<T, Halt> {
        let id = self.tell(&Tabs::calling(frame, function, args))?;
        let reply = self.answer(id, self.timeout().saturating_add(wait))?;
        let unreadable =
            |why: &dyn std::fmt::Display| Halt::from(Fault::Lost(format!("the page could not be read: {why}")));
        if let Some(thrown) = reply.get("exceptionDetails") {
            return Err(unreadable(&thrown["exception"]["description"].as_str().unwrap_or_default()));
        }
        serde_json::from_str(reply["result"]["value"].as_str().unwrap_or_default()).map_err(|error| unreadable(&error))
    }
}
