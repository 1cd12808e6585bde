//! Names the events of a layout.

use tracelode_core::trace::{Layout, Target, event_text, label};

/// An event on a widget.
#[derive(Debug, PartialEq)]
pub struct Control<'a> {
    pub idx: usize,
    pub action: &'a str,
    /// Whether the layout offers the event, as opposed to a step having sent it.
    pub offered: bool,
    pub selector: String,
    pub label: &'a str,
    pub action_text: String,
}

/// The events that `layout` offers and those in `sent` (widget and kind).
pub fn controls<'a>(layout: &'a Layout, sent: &'a [(usize, String)]) -> Vec<Control<'a>> {
    let screen = layout.screen();
    let names = screen.selectors();
    let control = |idx: usize, receiver: usize, action: &'a str, offered: bool| {
        let (widget, label) = (&layout.widgets()[receiver], label(layout, receiver));
        let target = Target::Widget { class: widget.class.as_deref(), resource_id: widget.id(), caption: label };
        Control {
            idx,
            action,
            offered,
            selector: names[receiver].clone(),
            label: label.unwrap_or_default(),
            action_text: event_text(action, Some(target)),
        }
    };
    let offers = (0..names.len()).flat_map(|idx| layout.screen().actions(idx).map(move |action| (idx, action)));
    let mut controls: Vec<Control<'a>> =
        offers.map(|(idx, action)| control(idx, idx, action.into_str(), true)).collect();
    let known = sent.iter().filter(|(idx, _)| *idx < names.len());
    controls.extend(known.map(|(idx, kind)| control(*idx, screen.receiver(*idx, kind), kind, false)));
    controls
}

#[cfg(test)]
mod tests {
    use tracelode_core::trace::Id;

    use super::*;

    fn signature(outline: &str) -> Id {
        Layout::sketch(outline).screen().signature()
    }

    #[test]
    fn text_labels_and_the_number_of_rows_do_not_matter_but_controls_do() {
        let base = signature("Frame\n ListView #l\n  Row \"a\" +click\n Button #add +click");
        assert_eq!(
            base,
            signature(
                "Frame\n TextView \"9:41\"\n ListView #l\n  Row \"b\" +click\n  Row \"c\" +click\n Button #add +click"
            )
        );
        assert_ne!(base, signature("Frame\n ListView #l\n  Row \"a\" +click\n Button #add +click +hidden"));
    }

    #[test]
    fn a_sent_event_takes_its_receivers_name() {
        let (layout, sent) =
            (Layout::sketch("ListView #l\n Row +click\n  TextView \"Milk\""), [(2, "touch".to_owned())]);
        let controls = controls(&layout, &sent);
        assert_eq!((controls[1].idx, &controls[1].selector), (2, &controls[0].selector));
        assert_eq!(controls[1].action_text, "tap Row \"Milk\"");
    }
}
