//! Claims that a text is carried along: from a field into a row, from a row to the next screen, from there into a form.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use tracelode_core::text::contains_whole;
use tracelode_core::trace::Flags;

use super::Say;
use crate::effect::claim::Claim;
use crate::effect::names::Name;
use crate::effect::scene::Scene;
use crate::effect::timeline::Kind;
use crate::effect::view::{Item, View};

/// A text is carried if that was so on this share of the steps that had both widgets...
const MIN_SHARE: f64 = 0.5;
/// ...and with this many different texts.
const MIN_TEXTS: usize = 2;
/// Pairs are tried among this many widgets on either side.
const MAX_WIDGETS: usize = 48;

/// A second source may fit this much less often than the best.
const MAX_SHORTFALL: f64 = 0.1;

/// The widget that gets a text, how much of it, and the one that gives it.
type Way = (Name, Extent, Name);

/// The pairs of widgets between which an event carries text.
pub(super) struct Copies(BTreeMap<Way, Record>);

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

pub(in super::super) fn source<'a>(scene: &Scene<'a>, selector: Name) -> Option<&'a Item> {
    sources(scene).find(|item| item.selector == selector)
}

/// A widget that the step may have written, and what it was before if it is not new.
pub(in super::super) struct Sink<'a> {
    pub new: &'a Item,
    old: Option<&'a Item>,
}

/// The widgets of the next screen, and the cells of the row that the step added or acted on.
pub(in super::super) fn sinks<'a>(scene: &Scene<'a>) -> Vec<Sink<'a>> {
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
    let carries = |scene, source: &Item, sink: &Item| match extent {
        Extent::Whole => carries(scene, source, sink),
        Extent::Part => sink.text != Name::EMPTY && carries(scene, sink, source),
    };
    let holds = carries(scene, source, sink.new);
    if extent == Extent::Part
        && let Some(old) = sink.old
    {
        return (old.text != sink.new.text).then_some(holds);
    }
    let seen = scene.earlier.filter(|_| source.is_field()).and_then(|(_, view)| view.item(sink.new.selector));
    (!holds || sink.old.or(seen).is_none_or(|old| !carries(scene, source, old))).then_some(holds)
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
    /// Whether the source is a field. What is typed does not turn up elsewhere by chance.
    is_entry: bool,
    /// The texts that were carried.
    texts: FxHashSet<Name>,
}

impl Copies {
    pub fn learn(scenes: &[Scene<'_>], min_usual: usize) -> Self {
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
        records.retain(|_, it| {
            it.held >= min_usual
                && share(it) >= MIN_SHARE / if it.is_entry { 2.0 } else { 1.0 }
                && it.texts.len() >= MIN_TEXTS
        });
        // Where a widget gets its text from one source nearly always, other sources agree with it by chance.
        let mut best: BTreeMap<Name, (f64, Extent)> = BTreeMap::new();
        for (&(sink, extent, _), record) in &records {
            let known = best.entry(sink).or_insert((share(record), extent));
            if share(record) > known.0 + if extent == known.1 { 0.0 } else { 2.0 * MAX_SHORTFALL } {
                *known = (share(record), extent);
            }
        }
        records.retain(|(sink, extent, _), record| {
            *extent == best[sink].1 && share(record) >= best[sink].0 - MAX_SHORTFALL
        });
        Copies(records)
    }

    pub fn check(&self, scene: &Scene<'_>, say: &mut Say<'_>) {
        let sinks = if self.0.is_empty() { Vec::new() } else { sinks(scene) };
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
                is_copied(scene, source, sink, extent).inspect(|&holds| say(Claim::Copies(from, to), holds));
            }
        }
        check_echoes(scene, say);
    }
}

fn carries(scene: &Scene<'_>, source: &Item, sink: &Item) -> bool {
    let names = scene.app.names();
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

fn is_preview(shown: &str, text: &str) -> bool {
    const MIN_PREVIEW_BYTES: usize = 16;
    let start = shown.trim_end_matches(['.', '…']);
    !start.is_empty() && text.starts_with(start) && (start.len() >= MIN_PREVIEW_BYTES || start.len() < shown.len())
}

fn check_echoes(scene: &Scene<'_>, say: &mut Say<'_>) {
    let Scene { after, app, .. } = *scene;
    let may_be_out_of_sight = after.lists.iter().any(|list| app.habits.is_cut_off(after, list.selector));
    for field in scene.entries().into_iter().filter(|_| scene.step.kind != Kind::Type) {
        let times = |view: &View| {
            view.everything()
                .filter(|item| !item.is_field() && !app.noise.is_fleeting(item) && carries(scene, field, item))
                .count()
        };
        let is_shown = times(after) > 0;
        let was_shown = scene.earlier.is_some_and(|(_, view)| times(view) > 0);
        if !was_shown && !field.flags.has(Flags::PASSWORD) && (is_shown || !may_be_out_of_sight) {
            say(Claim::Echoes(field.selector), is_shown);
        }
    }
}
