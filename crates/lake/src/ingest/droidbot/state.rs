//! The `state_<tag>.json` files of a run.

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;
use tracelode_core::secrets::Blackout;
use tracelode_core::trace::{Digest, Layout, LayoutError, PackedLayout, Widget};
use tracelode_formats::android::split_component;
use tracelode_formats::droidbot::scan::Head;
use tracelode_formats::droidbot::state_file::StateFile;
use tracelode_formats::droidbot::target::{self, Target};
use tracelode_formats::droidbot::view;
use xxhash_rust::xxh3::xxh3_128;

use super::steps::Aims;
use crate::ingest::files::{parse_json, read_bytes};
use crate::ingest::input::Input;
use crate::ingest::recording::{Issue, Screen, Subject};

/// The states that are kept for their repeats may take about this much memory.
const RECENT_BYTES: usize = 4 << 20;

#[derive(Clone)]
pub(super) struct RecordedState {
    pub state_str: String,
    pub screen: Arc<Screen>,
    /// Where each aim at this screen lands in this tree.
    pub targets: Arc<[Option<Target>]>,
    pub blackout: Blackout,
    repair: Option<String>,
}

/// Some recorders save the same screen at every step. A file that repeats another's views is not parsed again.
pub(super) struct StateReader<'a> {
    subject: &'a Subject,
    aims: &'a Aims,
    recent: Mutex<Recent>,
}

/// Hashes of what ingest keeps of a file's head, and of the bytes after that.
type Content = (u64, u128);

#[derive(Default)]
struct Recent {
    states: FxHashMap<Content, RecordedState>,
    bytes: usize,
}

impl Recent {
    fn keep(&mut self, content: Content, state: &RecordedState) {
        if self.bytes > RECENT_BYTES {
            self.states.clear();
            self.bytes = 0;
        }
        self.bytes += size_of::<Screen>() + state.screen.layout.bytes() + size_of_val(&*state.targets);
        self.states.insert(content, state.clone());
    }
}

fn content_of(head: &Head<'_>) -> Content {
    let (activity, mut digest) = (head.foreground_activity.as_ref(), Digest::with_capacity(256));
    digest.text(head.state_str.as_deref()).number(activity.is_some().into()).text(activity.and_then(Option::as_deref));
    (digest.finish().0, xxh3_128(head.rest()))
}

impl<'a> StateReader<'a> {
    pub fn new(subject: &'a Subject, aims: &'a Aims) -> Self {
        StateReader { subject, aims, recent: Mutex::default() }
    }

    pub fn read(&self, input: &Input, issues: &mut Vec<Issue>) -> Result<RecordedState, Issue> {
        let (bytes, path) = (read_bytes(input)?, input.path.as_path());
        let state = match self.scan(&bytes) {
            Some(state) => state,
            None => self.parse(&bytes, path, issues)?,
        };
        if let Some(repair) = &state.repair {
            issues.push(Issue::repaired("broken_tree", path, format!("{repair}; every view was kept")));
        }
        Ok(state)
    }

    fn recent(&self) -> MutexGuard<'_, Recent> {
        self.recent.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `None` for a file that is unusual or damaged.
    fn scan(&self, bytes: &[u8]) -> Option<RecordedState> {
        let head = Head::read(bytes)?;
        let content = content_of(&head);
        if let Some(state) = self.recent().states.get(&content) {
            return Some(state.clone());
        }
        let state = self.state_of(head.finish()?).ok()?;
        self.recent().keep(content, &state);
        Some(state)
    }

    fn parse(&self, bytes: &[u8], path: &Path, issues: &mut Vec<Issue>) -> Result<RecordedState, Issue> {
        let file = parse_json(bytes, path, "a DroidBot state", issues)?;
        self.state_of(file).map_err(|error| Issue::skipped("too_large", path, error.to_string()))
    }

    /// Targets are looked up now, so that the tree need not be kept until the steps are put together.
    fn state_of(&self, file: StateFile<'_>) -> Result<RecordedState, LayoutError> {
        let views = file.views.unwrap_or_default();
        let (package, mut activity) = split_component(file.foreground_activity.as_deref().unwrap_or_default());
        let of_first_view = || views.first()?.package.as_deref().filter(|name| !name.is_empty()).map(str::to_owned);
        let tree = view::link(&views)?;
        let (layout, blackout) = if self.subject.secrets.is_empty() {
            (PackedLayout::new(&tree.widgets)?, Blackout::default())
        } else {
            let mut layout = Layout::new(tree.widgets.iter().copied().map(Widget::from).collect())?;
            let blackout = self.subject.secrets.conceal_screen(&mut activity, &mut layout);
            ((&layout).into(), blackout)
        };
        Ok(RecordedState {
            screen: Screen::new(self.subject, package.or_else(of_first_view), activity, layout),
            targets: target::find_all(&tree, self.aims.at(&file.state_str)).into(),
            state_str: file.state_str.into_owned(),
            blackout,
            repair: tree.repair,
        })
    }
}
