//! Claims about what a step does to the rows of a list.

use super::Say;
use crate::effect::changes::Compared;
use crate::effect::claim::{Claim, RowRule};
use crate::effect::names::Name;
use crate::effect::rows::Fate;
use crate::effect::scene::Scene;
use crate::effect::timeline::Kind;
use crate::effect::topic::Topic;
use crate::effect::view::Row;

pub(super) fn check(scene: &Scene<'_>, say: &mut Say<'_>) {
    // Whatever else has happened to the list, a row that is deleted must go.
    let is_disturbed = |&list: &Name| scene.resumes() && !scene.is_undisturbed(Topic::Rows(list), scene.at);
    for list in scene.lists().into_iter().filter(is_disturbed) {
        let mut say = |rule, holds| {
            if rule == RowRule::RemovesSubject {
                say(Claim::Rows(rule, list), holds);
            }
        };
        scene.compare(list).inspect(|compared| of_subject(compared, false, &mut say));
    }
    for (list, compared) in scene.own_lists() {
        let are_cells_own = scene.is_undisturbed(Topic::Cells(list), scene.at);
        let mut say = |rule, holds| {
            use RowRule::{AddsNoTwins, AddsOne, HitsSubject, RemovesSubject};
            // A row that another step has changed may have moved, or left a filter.
            let is_sure = matches!(rule, HitsSubject | RemovesSubject | AddsNoTwins | AddsOne);
            // A row's own control may well move it out of a filter.
            let is_in_row = rule == RowRule::KeepsSubject && scene.detour().is_empty();
            if (are_cells_own || is_sure) && !is_in_row && (rule != AddsNoTwins || scene.step.kind != Kind::Type) {
                say(Claim::Rows(rule, list), holds);
            }
        };
        of_subject(&compared, are_cells_own, &mut say);
        of_others(&compared, &mut say);
        of_added(&compared, &mut say);
        if let Some((old, new)) = scene.before.list(list).zip(scene.after.list(list)) {
            of_checks(scene, &old.rows, &new.rows, &mut say);
        }
    }
}

fn of_subject(list: &Compared<'_>, are_cells_own: bool, say: &mut impl FnMut(RowRule, bool)) {
    let fates = &list.matching.fates;
    let Some(own) = list.subject.map(|at| fates[at]).filter(|&fate| fate != Fate::OutOfSight) else { return };
    let has_twin = (1..fates.len()).any(|at| list.old[..at].iter().any(|row| row.content == list.old[at].content));
    // So much has come and gone that the row cannot be followed.
    let is_crowded = fates.iter().filter(|&&fate| fate == Fate::Removed).count() > 1
        || list.is_cut_off && !list.matching.added.is_empty();
    if list.is_feed && (is_crowded || has_twin) {
        return;
    }
    let is_touched = |fate: &Fate| *fate == Fate::Removed || are_cells_own && matches!(fate, Fate::Changed(_));
    let is_edited = (0..fates.len()).any(|at| Some(at) != list.subject && list.old[at].has_field());
    if fates.len() > 1
        && !is_edited
        && !list.is_feed
        && !has_twin
        && fates.iter().filter(|fate| is_touched(fate)).count() == 1
    {
        say(RowRule::HitsSubject, is_touched(&own));
    }
    say(RowRule::RemovesSubject, own == Fate::Removed);
    if own == Fate::Removed && fates.len() > 1 && !list.is_feed && are_cells_own {
        say(RowRule::RemovesNoOther, fates.iter().filter(|&&fate| fate == Fate::Removed).count() == 1);
    }
    say(RowRule::ChangesSubject, is_touched(&own));
    say(RowRule::LeavesSubject, !is_touched(&own));
    if !list.is_cut_off || own != Fate::Removed {
        say(RowRule::KeepsSubject, own != Fate::Removed);
    }
}

fn of_others(list: &Compared<'_>, say: &mut impl FnMut(RowRule, bool)) {
    let all = list.old.iter().zip(list.matching.fates.iter().copied()).enumerate();
    let others: Vec<(&Row, Fate)> =
        all.filter(|&(at, (row, _))| Some(at) != list.subject && !row.has_field()).map(|(_, it)| it).collect();
    let kept: Vec<usize> = others.iter().filter_map(|(_, fate)| fate.position()).collect();
    // A row that seems to have moved up in a feed is a new one with the same words.
    if list.is_feed && !kept.is_sorted() {
        return;
    }
    let mut say_of_all = |rule, applies: &dyn Fn(&Row) -> bool, test: &dyn Fn(&Row, Fate) -> bool| {
        let mut rows = others.iter().filter(|(row, fate)| applies(row) && *fate != Fate::OutOfSight).peekable();
        if rows.peek().is_some() {
            say(rule, rows.all(|&(row, fate)| test(row, fate)));
        }
    };
    say_of_all(RowRule::LeavesOthers, &|_| true, &|_, fate| !matches!(fate, Fate::Changed(_)));
    let keeps_check =
        |row: &Row, fate: Fate| fate.position().is_none_or(|at| list.new[at].is_checked() == row.is_checked());
    say_of_all(RowRule::LeavesChecks, &Row::is_checkable, &keeps_check);
    if list.is_cut_off || list.is_feed {
        return;
    }
    say_of_all(RowRule::KeepsOthers, &|_| true, &|_, fate| fate != Fate::Removed);
    say_of_all(RowRule::RemovesChecked, &Row::is_checked, &|_, fate| fate == Fate::Removed);
    say_of_all(RowRule::KeepsUnchecked, &|row| row.is_checkable() && !row.is_checked(), &|_, fate| {
        fate != Fate::Removed
    });
    if kept.len() > 1 {
        say(RowRule::KeepsOrder, kept.is_sorted());
    }
}

fn of_added(list: &Compared<'_>, say: &mut impl FnMut(RowRule, bool)) {
    let added = &list.matching.added;
    if list.is_cut_off || list.is_feed {
        return;
    }
    say(RowRule::AddsOne, added.len() == 1);
    say(RowRule::AddsNone, added.is_empty());
    if !added.is_empty() && !list.matching.fates.contains(&Fate::Removed) {
        let is_twin = |nth: usize| added[..nth].iter().any(|&at| list.new[at].content == list.new[added[nth]].content);
        say(RowRule::AddsNoTwins, !(1..added.len()).any(is_twin));
    }
    let [at] = added[..] else { return };
    let row = &list.new[at];
    if row.is_checkable() {
        say(RowRule::AddsUnchecked, !row.is_checked());
    }
    if !list.old.is_empty() && list.old.iter().all(|old| old.content != row.content) {
        say(RowRule::AddsFirst, at == 0);
        say(RowRule::AddsLast, at + 1 == list.new.len());
    }
}

/// These hold by chance of most lists, so only steps that had to bring them about count.
fn of_checks(scene: &Scene<'_>, old: &[Row], new: &[Row], say: &mut impl FnMut(RowRule, bool)) {
    let mut brings_about = |rule, test: &dyn Fn(&[Row]) -> bool| {
        if !new.is_empty() && !test(old) && !new.iter().any(Row::has_field) {
            say(rule, test(new));
        }
    };
    if old.iter().any(Row::is_checkable) && scene.subject.is_none_or(|subject| !subject.row.is_checkable()) {
        brings_about(RowRule::AllChecked, &|rows| rows.iter().all(Row::is_checked));
        brings_about(RowRule::NoneChecked, &|rows| !rows.iter().any(Row::is_checked));
    }
}
