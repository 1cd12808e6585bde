//! Every constant that the detectors are tuned by.

pub(super) use crate::judge::{MAJORITY, SEVERAL};

/// A copied text is sought between this many widgets on either side. It bounds the work on a large page.
pub(super) const MAX_WIDGETS: usize = 48;

/// A text that stops short without an ellipsis is a preview from this many bytes on. A shorter one has lost its end.
pub(super) const MIN_PREVIEW_BYTES: usize = 16;

/// A screen counts as merely reopened for this many steps. After more, something has probably changed its data.
pub(super) const MAX_DETOUR: usize = 8;
