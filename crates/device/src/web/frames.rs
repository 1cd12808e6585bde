//! Puts the frames of other origins into a page's tree. Each has a script of its own, since none can see into another.

use std::time::Duration;

use serde_json::{Value, json};

use super::page::{Node, Snapshot};
use super::tabs::{Halt, Tabs};

/// Frames within frames, and so on.
const MAX_DEPTH: usize = 4;

/// Where a widget of the whole tree is from.
#[derive(Clone, Copy)]
pub(super) struct Source {
    /// The context of its script; `None` for the main frame.
    pub frame: Option<i64>,
    /// Its place in what that script read.
    pub position: usize,
    /// The widget of the whole tree that is its frame.
    pub holder: Option<usize>,
}

struct Graft<'a> {
    tabs: &'a mut Tabs,
    /// For `observe`.
    args: &'a Value,
    wait: Duration,
    /// Each frame's place, and its context.
    places: Vec<(String, i64)>,
    widgets: Vec<Node>,
    sources: Vec<Source>,
    restless: Vec<String>,
}

/// Adds the widgets of its frames to `page`, and gives the source of each of its widgets.
pub(super) fn graft(tabs: &mut Tabs, page: &mut Snapshot, args: &Value, wait: Duration) -> Result<Vec<Source>, Halt> {
    let mut places = Vec::new();
    for frame in if page.frames.is_empty() { Vec::new() } else { tabs.front()?.frames.clone() } {
        places.extend(
            unless_gone(tabs.call(Some(frame), "place", &json!([]), Duration::ZERO))?.map(|place| (place, frame)),
        );
    }
    let mut graft = Graft { tabs, args, wait, places, widgets: Vec::new(), sources: Vec::new(), restless: Vec::new() };
    graft.add(page, None, None, 0)?;
    (page.widgets, page.restless) = (graft.widgets, graft.restless);
    Ok(graft.sources)
}

fn unless_gone<T>(result: Result<T, Halt>) -> Result<Option<T>, Halt> {
    match result {
        Err(Halt::Refused(_)) => Ok(None),
        other => other.map(Some),
    }
}

impl Graft<'_> {
    fn add(
        &mut self,
        document: &mut Snapshot,
        frame: Option<i64>,
        holder: Option<usize>,
        depth: usize,
    ) -> Result<(), Halt> {
        let [left, top, ..] = holder.map_or([0.0; 4], |idx| self.widgets[idx].5);
        let mut places = Vec::with_capacity(document.widgets.len());
        self.restless.append(&mut document.restless);
        for (position, mut node) in document.widgets.drain(..).enumerate() {
            let (idx, [x1, y1, x2, y2]) = (self.widgets.len(), node.5);
            node.0 = node.0.map_or(holder, |parent| places.get(parent).copied());
            node.5 = [x1 + left, y1 + top, x2 + left, y2 + top];
            places.push(idx);
            self.widgets.push(node);
            self.sources.push(Source { frame, position, holder });
            let place = document.frames.iter().find(|(at, _)| *at == position && depth < MAX_DEPTH);
            let Some(&(_, inner)) = place.and_then(|(_, place)| self.places.iter().find(|(own, _)| own == place))
            else {
                continue;
            };
            if let Some(mut content) = unless_gone(self.tabs.call(Some(inner), "observe", self.args, self.wait))? {
                self.add(&mut content, Some(inner), Some(idx), depth + 1)?;
            }
        }
        Ok(())
    }
}
