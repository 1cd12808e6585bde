//! Finds the signs by which a finding's odd outcome is told from its usual one.

use std::collections::BTreeSet;

use tracelode_core::trace::{Capture, Change, Outcome, Outline, Sign, Turn};

pub fn outline(screen: &Capture, masked: &BTreeSet<String>) -> Outline {
    Outline::new(screen.in_app, screen.activity.as_deref(), &screen.layout, masked)
}

/// An example is the screens of its run that got an event, and then the one after its own step.
///
/// What both examples show alike is no sign, so an app may change elsewhere. Without a usual example, all is one.
pub fn outcome(odd: &[&Capture], usual: Option<&[&Capture]>, masked: BTreeSet<String>) -> Outcome {
    let last_turn = |screens: &[&Capture]| {
        let mut turn = Turn::default();
        for screen in screens {
            turn.begin_next();
            turn.after = outline(screen, &masked);
        }
        turn
    };
    let (odd, usual) = (last_turn(odd), usual.map(last_turn));
    let shown = usual.iter().chain([&odd]).flat_map(|turn| [&turn.before, &turn.after]);
    let selectors: BTreeSet<&str> = shown.flat_map(Outline::selectors).collect();
    let sign = |selector: &str| {
        let change = odd.change(selector);
        let odd_change = usual.as_ref().is_some_and(|usual| usual.change(selector) != change).then_some(change);
        let ends_otherwise = usual.as_ref().is_none_or(|usual| usual.after.at(selector) != odd.after.at(selector));
        // A count may be wrong here, and rightly the same in the usual example.
        (ends_otherwise || odd_change.is_some() || change == Change::Altered).then(|| Sign {
            selector: selector.to_owned(),
            last_seen: odd.seen.digest(selector),
            after: odd.after.digest(selector),
            odd_change,
        })
    };
    let signs = selectors.into_iter().filter_map(sign).collect();
    let usual_toast = usual.as_ref().and_then(Turn::new_toast).filter(|_| odd.after.toast.is_none()).map(str::to_owned);
    Outcome { signs, usual_toast, masked, is_passing: false }
}
