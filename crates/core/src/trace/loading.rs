//! How a screen says that it is still loading.

use super::{Flags, Widget};

const INDICATORS: [&str; 3] = ["progressbar", "progressindicator", "activityindicator"];

pub fn is_indicator(widget: &Widget) -> bool {
    let class = widget.class.as_deref().unwrap_or_default().as_bytes();
    let ends_in = |name: &&str| class[class.len().saturating_sub(name.len())..].eq_ignore_ascii_case(name.as_bytes());
    let caption = widget.caption().unwrap_or_default().trim_end_matches(['.', '…', ' ']);
    widget.flags.has(Flags::VISIBLE) && (INDICATORS.iter().any(ends_in) || caption.eq_ignore_ascii_case("loading"))
}
