//! Says what each build did at a parting.

use tracelode_core::text::count;
use tracelode_core::trace::{Flags, quoted, short_class};

use super::difference::{Difference, Kind};
use super::parting::{Parting, request_route};
use super::view::{ScreenId, Views};

/// The most kinds of difference that are told of one step.
const MAX_TOLD: usize = 2;

/// What the base does and what the head does, each as the rest of a sentence whose subject is the build.
pub(super) fn contrast(views: &Views, parting: &Parting<'_>) -> (String, String) {
    let mut firsts: Vec<&Difference> = Vec::new();
    for difference in &parting.differences {
        // After the first, only what reads well alone is told: a word that was replaced, or a row by its name.
        let is_news = firsts.is_empty()
            || difference.kind != Kind::Order
                && difference.item(views).text.contains(char::is_alphabetic)
                && (difference.kind == Kind::Rows || !difference.sides.contains(&None));
        if firsts.len() < MAX_TOLD && is_news && firsts.iter().all(|first| first.kind != difference.kind) {
            firsts.push(difference);
        }
    }
    let seen = |side: usize| {
        let screens = parting.screens.filter(|_| !firsts.is_empty())?;
        Some(Vec::from_iter(firsts.iter().map(|first| phrase(views, parting, first, screens, side))).join(" and "))
    };
    let place = |side: usize| {
        let view = &views[parting.screens?[side]];
        if view.in_app {
            Some(format!("is at {}", short_class(view.activity.as_deref()?)))
        } else {
            Some("leaves the app".into())
        }
    };
    let is_elsewhere = place(0) != place(1);
    let or = |phrase: Option<String>, plain: &str| phrase.unwrap_or_else(|| plain.to_owned());
    let of_base = if is_elsewhere { place(1) } else { seen(1) };
    match (parting.kind, parting.failure, parting.request) {
        (_, Some(failure), _) => (or(of_base, "does not fail"), format!("fails with {}", failure.description)),
        (_, _, Some(request)) => {
            let status = request.status.unwrap_or_default();
            (or(of_base, "gets no error"), format!("gets the status {status} for {}", request_route(request)))
        }
        (Kind::NoEffect, ..) => (or(of_base, "changes the screen"), "changes nothing".into()),
        (Kind::Destination, ..) => (or(place(1), "is on one screen"), or(place(0), "is on another screen")),
        _ => (or(seen(1), "shows one screen"), or(seen(0), "shows another")),
    }
}

fn phrase(views: &Views, parting: &Parting<'_>, first: &Difference, screens: [ScreenId; 2], side: usize) -> String {
    let (items, any) = (first.items(views), first.item(views));
    let state = |flag: Flags, [on, off]: [&str; 2]| {
        format!("has {} {}", any.name, if items[side].is_some_and(|it| it.flags.has(flag)) { on } else { off })
    };
    match (first.kind, items[side]) {
        (Kind::Checked, _) => state(Flags::CHECKED, ["checked", "unchecked"]),
        (Kind::Enabled, _) => state(Flags::ENABLED, ["enabled", "disabled"]),
        (Kind::Selected, _) => state(Flags::SELECTED, ["selected", "not selected"]),
        (Kind::Value, Some(field)) if field.text.is_empty() => format!("has nothing in {}", field.name),
        (Kind::Value, Some(field)) => format!("has {} in {}", quoted(&field.text), field.name),
        (Kind::Order, _) => format!("lists {}", order(views, parting, first, screens, side)),
        (_, Some(own)) if !first.sides.contains(&None) => {
            format!("shows {}", excerpt(&own.text, items[1 - side].map_or("", |it| &it.text)))
        }
        _ => {
            let (text, times) = (quoted(&any.text), screens.map(|screen| views.count(screen, &any.text)));
            let rows = screens.map(|screen| views.items(screen).filter(|it| it.slot == any.slot).count());
            let has_rows = first.kind == Kind::Rows
                && rows[0].abs_diff(rows[1]) > times[0].abs_diff(times[1])
                && rows[0].min(rows[1]) > 0;
            match times[side] {
                0 if has_rows => format!("shows {} without {text}", count(rows[side], "row")),
                _ if has_rows && times[1 - side] == 0 => format!("shows {} with {text}", count(rows[side], "row")),
                0 => format!("does not show {text}"),
                1 if times[1 - side] == 0 => format!("shows {text}"),
                1 => format!("shows {text} once"),
                2 => format!("shows {text} twice"),
                times => format!("shows {text} {times} times"),
            }
        }
    }
}

/// A long text is quoted from shortly before it departs from the other.
fn excerpt(own: &str, other: &str) -> String {
    const CONTEXT: usize = 16;
    let shared = own.chars().zip(other.chars()).take_while(|(a, b)| a == b).count();
    match shared.checked_sub(CONTEXT).filter(|&cut| cut > 0 && quoted(own).ends_with("…\"")) {
        Some(cut) => quoted(&format!("…{}", String::from_iter(own.chars().skip(cut)))),
        None => quoted(own),
    }
}

/// The first texts of a list, from where the builds depart.
fn order(views: &Views, parting: &Parting<'_>, first: &Difference, screens: [ScreenId; 2], side: usize) -> String {
    const TOLD: usize = 3;
    let column = |side: usize| {
        let moved = || parting.differences.iter().filter_map(|it| it.items(views)[side]);
        let own = first.items(views)[side].or_else(|| moved().find(|it| it.wording == first.item(views).wording));
        let slot = own.unwrap_or(first.item(views)).slot;
        Vec::from_iter(views.items(screens[side]).filter(|it| it.slot == slot && !it.text.is_empty()))
    };
    let (own, other) = (column(side), column(1 - side));
    let shared = own.iter().zip(&other).take_while(|(a, b)| a.wording == b.wording).count();
    let from = if shared < own.len() { shared } else { 0 };
    Vec::from_iter(own[from..].iter().take(TOLD).map(|it| quoted(&it.text))).join(", ")
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_excerpt_shows_the_difference_however_long_the_words_before_it_are() {
        let [own, other] = ["7", "9"].map(|last| format!("{} rows={last}", "long_name=true ".repeat(9).trim_end()));
        assert_eq!(super::excerpt(&own, &other), "\"…_name=true rows=7\"");
    }
}
