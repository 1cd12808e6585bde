//! Whether one widget shows the text of another.

use tracelode_core::text::contains_whole;

use super::tuning::MIN_PREVIEW_BYTES;
use crate::effect::scene::Scene;
use crate::effect::view::Item;

impl Scene<'_> {
    pub(super) fn carries(&self, source: &Item, sink: &Item) -> bool {
        let names = self.app.names();
        let (whole, part) = (&names[sink.text], &names[source.text]);
        // A number may be written in another way, and a preview may be cut short.
        source.text == sink.text
            || names
                .amount(source.text)
                .filter(|_| source.is_field() || sink.is_field())
                .is_some_and(|amount| names.amount(sink.text) == Some(amount))
            || contains_whole(whole, part)
            || is_preview(whole, part)
            || is_preview(part, whole)
    }
}

fn is_preview(shown: &str, text: &str) -> bool {
    let start = shown.trim_end_matches(['.', '…']);
    !start.is_empty() && text.starts_with(start) && (start.len() >= MIN_PREVIEW_BYTES || start.len() < shown.len())
}
