//! Runs in a few lines of text, for the tests of detectors.
//!
//! A line is `event > screen`, or just a screen, which starts a run. An event is `back`, `launch`, a control's name,
//! `name@1` in the second row, or `name<text` for typing. The word `crash` or `vote` after it flags the step. Only
//! the control `cancel` has a label.
//!
//! A screen is its route and widgets: `[button]`, `![disabled]`, `{field=text}`, `label=text`, `+on`, `-off` and the
//! spinner `~`. Rows follow a `|`, as `name` or `name:amount`, with `+` or `-` before them for the check box `done`.

use rustc_hash::FxHashMap;
use tracelode_core::trace::{Flags, Id, Notice, Widget};

use super::Entry;
use crate::effect::app::App;
use crate::effect::claim::Claim;
use crate::effect::names::{Name, Names};
use crate::effect::shared::Shelf;
use crate::effect::timeline::{Kind, PriorFinding, Step, Timeline};
use crate::effect::view::{Item, List, Row, View};
use crate::judge::Options;

fn selector(names: &mut Names, name: &str) -> Name {
    names.selector(name, &Widget { class: Some(name.to_owned()), ..Widget::default() })
}

fn item(names: &mut Names, word: &str) -> Item {
    let bare = word.trim_matches(['!', '[', ']', '{', '}', '+', '-']);
    let (name, text) = bare.split_once('=').unwrap_or((bare, ""));
    let flags = match word.as_bytes()[0] {
        b'!' => 0,
        b'{' => Flags::ENABLED.0 | Flags::EDITABLE.0,
        b'+' => Flags::ENABLED.0 | Flags::CHECKABLE.0 | Flags::CHECKED.0,
        b'-' => Flags::ENABLED.0 | Flags::CHECKABLE.0,
        _ => Flags::ENABLED.0,
    };
    let notice = (word == "~").then_some(Notice::Loading);
    Item {
        selector: selector(names, name),
        text: names.of(text),
        flags: Flags(flags),
        is_control: bare != word,
        notice,
    }
}

fn row(names: &mut Names, nth: u32, word: &str) -> Row {
    let bare = word.trim_start_matches(['+', '-']);
    let texts = ["name", "amount"].into_iter().zip(bare.splitn(2, ':')).map(|(cell, text)| format!("{cell}={text}"));
    let check = (bare != word).then(|| format!("{}done", &word[..1]));
    let cells = texts.chain(check).map(|cell| item(names, &cell)).collect();
    Row { span: nth..nth + 1, content: Id::of(word), cells: Shelf::default().share(cells) }
}

fn view(names: &mut Names, screen: &str) -> View {
    let (widgets, rows) = screen.split_once(" | ").map_or((screen, None), |(widgets, rows)| (widgets, Some(rows)));
    let mut words = widgets.split(' ');
    let route = names.of(words.next().unwrap());
    let mut items = Vec::from_iter(words.map(|word| item(names, word)));
    items.sort_by_key(|item| item.selector);
    let rows = rows.map(|rows| (0..).zip(rows.split(' ')).map(|(nth, word)| row(names, nth, word)).collect());
    let lists = Vec::from_iter(rows.map(|rows| List { selector: selector(names, "list"), scrolls: false, rows }));
    let (items, lists) = (Shelf::default().share(items), Shelf::default().share(lists));
    View { route, place: route, in_app: true, items, lists, masked_numbers: [].into(), content: Id::of(screen) }
}

fn timeline(script: &str) -> Timeline {
    let (mut timeline, mut run, mut seq) = (Timeline::default(), Name::EMPTY, 0);
    for line in script.trim().lines().map(str::trim) {
        let (event, screen) = line.split_once(" > ").unwrap_or(("", line));
        let (after, names) = (timeline.views.len() as u32, &mut timeline.names);
        timeline.views.push(view(names, screen));
        if event.is_empty() {
            (run, seq) = (names.of(&format!("run {after}")), 0);
            continue;
        }
        let (event, flag) = event.split_once(' ').unwrap_or((event, ""));
        let (control, detail) = event.split_once(['@', '<']).unwrap_or((event, ""));
        let kind = match control {
            "back" => Kind::Back,
            "launch" => Kind::Launch,
            _ if event.contains('<') => Kind::Type,
            _ => Kind::Other,
        };
        let (name, id) = (names.of(control), names.of(flag));
        timeline.steps.push(Step {
            run,
            seq,
            event: names.of(&format!("send {control}")),
            kind,
            selector: name,
            label: if control == "cancel" { name } else { Name::EMPTY },
            target: matches!(kind, Kind::Type | Kind::Other).then(|| detail.parse().unwrap_or(u32::MAX)),
            words: name,
            typed: names.of(if kind == Kind::Type { detail } else { "" }),
            before: Some(after - 1),
            after: Some(after),
            continues: seq > 0,
            flagged: (!flag.is_empty()).then_some(if flag == "crash" {
                PriorFinding::Crash(id)
            } else {
                PriorFinding::Vote(id)
            }),
        });
        seq += 1;
    }
    timeline
}

/// The failures of claims that held on most steps: each step's number from 1, its claim, its words and its assertion.
pub(super) fn failures(entry: &Entry, script: &str) -> Vec<String> {
    let timeline = timeline(script);
    let (app, mut told) = (App::learn(&timeline), Vec::new());
    for steps in app.pools(entry.scope == super::Scope::Place) {
        let scenes = app.scenes(&steps);
        let detector = (entry.learn)(&scenes, &Options { min_usual: 2, ..Options::default() });
        let mut claims: FxHashMap<Claim, [Vec<_>; 2]> = FxHashMap::default();
        for scene in scenes.iter().filter(|scene| entry.scope.covers(scene)) {
            detector.check(scene, &mut |claim, held| claims.entry(claim).or_default()[usize::from(held)].push(scene));
        }
        for (claim, [failed, held]) in claims.into_iter().filter(|(_, [failed, held])| held.len() >= failed.len()) {
            for odd in failed {
                let contrast = detector.contrast(claim, held[0], odd);
                let words =
                    (!contrast.got.is_empty()).then(|| format!(": {}, but {}", contrast.expected, contrast.got));
                let assertion = contrast.assertion.map(|it| format!("; {}", serde_json::to_string(&it).unwrap()));
                let [words, assertion] = [words, assertion].map(Option::unwrap_or_default);
                told.push(format!("{} {}{words}{assertion}", odd.at + 1, claim.expectation.name));
            }
        }
    }
    told.sort();
    told.dedup();
    told
}

/// How many failures of a detector the judge finds no excuse for.
pub(super) fn unexcused(entry: &Entry, script: &str) -> usize {
    let timeline = timeline(script);
    let all = crate::effect::suspicions(&App::learn(&timeline), &Options::default());
    all.iter()
        .filter(|it| entry.expectations.contains(&it.claim.expectation))
        .map(|it| it.evidence.failures.len())
        .sum()
}
