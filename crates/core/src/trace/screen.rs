//! What an app showed at one moment.

use super::Layout;

#[derive(Clone, Debug, Default)]
pub struct Screen {
    pub package: String,
    pub activity: Option<String>,
    pub in_app: bool,
    pub layout: Layout,
}
