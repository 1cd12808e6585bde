//! A check that holds on the base's screen after a parting, and fails on the head's.

use tracelode_core::trace::{Assertion, Flags};

use super::difference::{Difference, Kind};
use super::parting::Parting;
use super::view::{Role, ScreenId, Views};

/// `after` is the head's first screen after the step. Widgets are named only if that is the screen that was compared.
pub(super) fn assertion(views: &Views, parting: &Parting<'_>, after: Option<ScreenId>) -> Option<Assertion> {
    let screens = parting.screens.filter(|_| parting.kind != Kind::Exception)?;
    let widget = |it: &Difference| it.sides[0].filter(|_| after == Some(screens[0])).map(|shown| shown.idx as usize);
    let by_count = |text: &String| {
        let [got, expected] = screens.map(|screen| views.count(screen, text));
        let (min, max) = if expected > got { (expected, None) } else { (0, Some(expected)) };
        (got != expected).then(|| Assertion::Text { text: text.clone(), min, max, widget: None })
    };
    let exact = |it: &Difference| match (it.kind, it.items(views)) {
        (Kind::Value, [_, Some(base)]) => Some(Assertion::Value { widget: widget(it)?, text: base.text.clone() }),
        (Kind::Checked, [_, Some(base)]) => {
            Some(Assertion::Checked { widget: widget(it)?, is_checked: base.flags.has(Flags::CHECKED) })
        }
        (Kind::Enabled, [_, Some(base)]) => {
            Some(Assertion::Enabled { widget: widget(it)?, is_enabled: base.flags.has(Flags::ENABLED) })
        }
        (_, items) => {
            items.into_iter().rev().flatten().filter(|it| it.role != Role::Field).find_map(|it| by_count(&it.text))
        }
    };
    // Rows that are only in another order are told apart by what stands in one place.
    let by_place = |it: &Difference| {
        let row = it.sides[0].filter(|_| it.kind == Kind::Order).map(|shown| &views[shown])?;
        let in_slot = |screen| views.shown(screen).filter(|&shown| views[shown].slot == row.slot);
        let (own, _) =
            in_slot(screens[0]).zip(in_slot(screens[1])).find(|&(a, b)| views[a].wording != views[b].wording)?;
        widget(&Difference { sides: [Some(own), None], ..*it }).map(|widget| Assertion::Differs { widget })
    };
    let [head, base] = screens.map(|screen| &views[screen]);
    let route = base.activity.clone().filter(|_| base.in_app && head.activity != base.activity);
    let route = route.filter(|_| parting.kind <= Kind::NoEffect).map(|route| Assertion::Route { route });
    let differences = || parting.differences.iter();
    route
        .or_else(|| differences().find_map(exact))
        .or_else(|| differences().find_map(by_place))
        .or((parting.kind == Kind::NoEffect).then_some(Assertion::Changes))
}
