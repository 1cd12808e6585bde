//! A text is carried along: from a field into a row, from a row to the next screen, from there into a form.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use tracelode_core::trace::Flags;

use super::tuning::MAX_WIDGETS;
use super::{Contrast, Detector, Entry, Say, Scope};
use crate::effect::aspect::Aspect;
use crate::effect::claim::{Claim, Expectation};
use crate::effect::fault::Symptom;
use crate::effect::names::Name;
use crate::effect::scene::Scene;
use crate::effect::timeline::Kind;
use crate::effect::view::Item;
use crate::judge::{Basis, Options};

pub(super) const ENTRY: Entry = Entry {
    scope: Scope::Answered,
    expectations: &[&COPIES],
    learn: |scenes, options| Box::new(Copies::learn(scenes, options)),
};

/// The topic shows the text of the other widget.
static COPIES: Expectation = Expectation {
    name: "copies",
    basis: Basis::Evident,
    symptom: Symptom::WrongText,
    excuses: |aspect| matches!(aspect, Aspect::Control | Aspect::SourceEdit | Aspect::Setting | Aspect::Answer),
};

/// The widget that gets a text, how much of it, and the one that gives it.
type Way = (Name, Extent, Name);

/// The pairs of widgets between which an event carries text.
struct Copies(BTreeMap<Way, Record>);

/// What the user had before them: the row acted on, and the texts around it that are not always the same.
fn sources<'a>(scene: &Scene<'a>) -> impl Iterator<Item = &'a Item> {
    let (app, before) = (scene.app, scene.before);
    let own = scene.subject.filter(|subject| subject.step == scene.at);
    let all = own.into_iter().flat_map(|subject| &subject.row.cells).chain(&before.items);
    let tells = move |item: &&Item| {
        app.habits.is_data(item)
            && app.habits.varies(before.place, item.selector)
            && !app.noise.is_fleeting(item)
            && !item.flags.has(Flags::PASSWORD)
    };
    all.filter(tells).take(MAX_WIDGETS)
}

fn source<'a>(scene: &Scene<'a>, selector: Name) -> Option<&'a Item> {
    sources(scene).find(|item| item.selector == selector)
}

/// A widget that the step may have written, and what it was before if it is not new.
struct Sink<'a> {
    new: &'a Item,
    old: Option<&'a Item>,
}

/// The widgets of the next screen, and the cells of the row that the step added or acted on.
fn sinks<'a>(scene: &Scene<'a>) -> Vec<Sink<'a>> {
    let Scene { after, app, .. } = *scene;
    let left = scene.resumed().map(|(_, view)| view);
    let is_message = |item: &&Item| item.notice.is_some() || app.noise.is_fleeting(item);
    let items = after.items.iter().filter(|item| !is_message(item));
    let mut sinks: Vec<Sink<'a>> =
        items.map(|new| Sink { new, old: left.and_then(|view| view.item(new.selector)) }).collect();
    for (_, list) in scene.own_lists() {
        let own = list.subject.and_then(|at| Some((list.matching.fates[at].position()?, Some(&list.old[at]))));
        let written = match list.matching.added[..] {
            [] => own,
            [at] if !list.is_feed => Some((at, None)),
            _ => None,
        };
        for (at, old) in written.into_iter() {
            sinks.extend(
                list.new[at].cells.iter().map(|new| Sink { new, old: old.and_then(|row| row.cell(new.selector)) }),
            );
        }
    }
    sinks.retain(|sink| app.habits.varies(after.place, sink.new.selector) && !sink.new.flags.has(Flags::PASSWORD));
    sinks.truncate(MAX_WIDGETS);
    sinks
}

/// `None` if the text was there already.
fn is_copied(scene: &Scene<'_>, source: &Item, sink: &Sink<'_>, extent: Extent) -> Option<bool> {
    let carries = |sink: &Item| match extent {
        Extent::Whole => scene.carries(source, sink),
        Extent::Part => sink.text != Name::EMPTY && scene.carries(sink, source),
    };
    let holds = carries(sink.new);
    if extent == Extent::Part
        && let Some(old) = sink.old
    {
        return (old.text != sink.new.text).then_some(holds);
    }
    let seen = scene.earlier.filter(|_| source.is_field()).and_then(|(_, view)| view.item(sink.new.selector));
    (!holds || sink.old.or(seen).is_none_or(|old| !carries(old))).then_some(holds)
}

/// A name may be copied whole, or its first word, or an address without the "From" before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Extent {
    Whole,
    Part,
}

#[derive(Default)]
struct Record {
    held: usize,
    steps: usize,
    /// Whether the source is a field.
    is_entry: bool,
    /// The texts that were carried.
    texts: FxHashSet<Name>,
}

impl Copies {
    fn learn(scenes: &[Scene<'_>], options: &Options) -> Self {
        let mut records: BTreeMap<Way, Record> = BTreeMap::new();
        for scene in scenes.iter().filter(|scene| !scene.is_inert && !scene.is_refused()) {
            let is_in_place = scene.stays();
            for sink in sinks(scene) {
                for source in sources(scene).filter(|source| !is_in_place || source.selector != sink.new.selector) {
                    let is_text = |item: &Item| scene.app.names().amount(item.text).is_none();
                    let extents = [Extent::Whole, Extent::Part].into_iter().take(if is_text(source) && !is_in_place {
                        2
                    } else {
                        1
                    });
                    for (extent, holds) in extents.filter_map(|it| Some((it, is_copied(scene, source, &sink, it)?))) {
                        let record = records.entry((sink.new.selector, extent, source.selector)).or_default();
                        (record.held, record.steps) = (record.held + usize::from(holds), record.steps + 1);
                        record.is_entry |= source.is_field();
                        record.texts.extend(holds.then_some(source.text));
                    }
                }
            }
        }
        let share = |record: &Record| record.held as f64 / record.steps as f64;
        // What is typed does not turn up elsewhere by chance, so half of a majority is enough for that.
        records.retain(|_, it| {
            it.held >= options.min_usual && it.held * if it.is_entry { 4 } else { 2 } >= it.steps && it.texts.len() > 1
        });
        // Where a widget gets its text from one source nearly always, other sources agree with it by chance.
        let mut best: BTreeMap<Name, (f64, Extent)> = BTreeMap::new();
        for (&(sink, extent, _), record) in &records {
            let known = best.entry(sink).or_insert((share(record), extent));
            if share(record) > known.0 + if extent == known.1 { 0.0 } else { options.max_odd_share } {
                *known = (share(record), extent);
            }
        }
        records.retain(|(sink, extent, _), record| {
            *extent == best[sink].1 && share(record) >= best[sink].0 - options.max_odd_share
        });
        Copies(records)
    }
}

impl Detector for Copies {
    fn check(&self, scene: &Scene<'_>, say: &mut Say<'_>) {
        let sinks = if self.0.is_empty() || scene.step.kind == Kind::Launch { Vec::new() } else { sinks(scene) };
        for (&(to, extent, from), record) in &self.0 {
            let Some((source, sink)) = source(scene, from).zip(sinks.iter().find(|sink| sink.new.selector == to))
            else {
                continue;
            };
            // A text of the app's own that is never carried stands for the lack of one, as "No number" does.
            let is_text = record.texts.contains(&source.text) || scene.app.habits.was_typed(source.text);
            let is_used_up = extent == Extent::Part
                && sinks.iter().any(|other| other.new.text == source.text && other.new.selector != to);
            if is_text && !is_used_up {
                is_copied(scene, source, sink, extent).inspect(|&holds| say(COPIES.of(to).with(from), holds));
            }
        }
    }

    fn contrast(&self, claim: Claim, _: &Scene<'_>, odd: &Scene<'_>) -> Contrast {
        let (from, to) =
            (source(odd, claim.other), sinks(odd).into_iter().find(|sink| sink.new.selector == claim.topic));
        let is_whole = self.0.contains_key(&(claim.topic, Extent::Whole, claim.other));
        Contrast::new(
            format!("shows the text of {} in {}", odd.tell_widget(claim.other), odd.tell_widget(claim.topic)),
            format!("showed {} in place of {}", odd.tell_text(to.map(|sink| sink.new)), odd.tell_text(from)),
        )
        .asserting(from.filter(|_| is_whole).and_then(|from| odd.assert_shown(from.text)))
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::failures;
    use super::ENTRY;

    #[test]
    fn the_next_screen_shows_the_row_that_opened_it() {
        let run = "
            List [new] | tea jam rye
            name@0 > Item [up] title=tea
            up > List [new] | tea jam rye
            name@1 > Item [up] title=jam
            up > List [new] | tea jam rye
            name@1 > Item [up] title=rye";
        assert_eq!(
            failures(&ENTRY, run),
            [
                "5 copies: shows the text of name in title, but showed \"rye\" in place of \"jam\"; {\"kind\":\"contains\",\"text\":\"jam\",\"widget\":null}"
            ]
        );
    }
}
