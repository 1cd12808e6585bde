//! What an app showed at one moment.

use super::{Hints, Layout};

#[derive(Clone, Debug, Default)]
pub struct Capture {
    pub package: String,
    pub activity: Option<String>,
    pub in_app: bool,
    pub layout: Layout,
    pub hints: Hints,
}
