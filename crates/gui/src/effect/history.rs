//! What came before a step. It should make no difference, and so hints at the cause if it does.

use super::condition::Condition;
use super::names::Name;
use super::scene::Scene;
use super::timeline::Kind;

/// How many steps back a run is searched.
const MAX_HISTORY: usize = 200;
const RECENT: usize = 3;
const MAX_REPEATS: u8 = 4;
const MAX_ROWS_NAMED: usize = 12;
const LONG_TEXT_CHARS: usize = 10;

impl Scene<'_> {
    /// The steps before this one, latest first.
    pub fn past(&self) -> impl Iterator<Item = usize> {
        self.app.timeline.back_from(self.at).skip(1).take(MAX_HISTORY)
    }

    /// The step that came to this place. Dialogs are part of a visit.
    fn arrival(&self) -> usize {
        let opener = |&step: &usize| self.app.route[step].opener.map(|opener| opener as usize);
        let is_elsewhere =
            |&step: &usize| self.app.timeline.before(step).is_none_or(|view| view.place != self.before.place);
        std::iter::successors(opener(&self.at), opener).find(is_elsewhere).unwrap_or(0)
    }

    pub fn history(&self, add: &mut dyn FnMut(Condition)) {
        let (timeline, own, arrival) = (self.app.timeline, self.act(self.at), self.arrival());
        let title = self.subject.and_then(|subject| subject.row.texts().next());
        let (mut repeats, mut is_since_launch, mut is_first_on_visit) = (0, true, true);
        for (distance, at) in self.past().enumerate().filter(|&(_, at)| timeline.steps[at].event != Name::EMPTY) {
            let (step, act) = (&timeline.steps[at], self.act(at));
            is_since_launch &= step.kind != Kind::Launch;
            if step.kind != Kind::Launch || timeline.before(at).is_some() {
                add(Condition::Earlier(act));
            }
            if act.event == own.event && repeats < MAX_REPEATS {
                repeats += 1;
                add(Condition::Repeated(repeats));
            }
            if is_since_launch {
                add(Condition::SinceLaunch(act));
                (repeats == 0).then(|| add(Condition::SinceLastTime(act)));
                (at > arrival).then(|| add(Condition::OnThisVisit(act)));
                is_first_on_visit &= at <= arrival || act.event != own.event;
            }
            (at + self.detour().len() >= self.at).then(|| add(Condition::Between(act)));
            (distance < RECENT).then(|| add(Condition::Recently(act)));
            (distance == 0).then(|| add(Condition::JustAfter(act)));
            let earlier = title.and_then(|_| self.app.subject(at)).filter(|other| other.row.texts().next() == title);
            earlier
                .zip(self.subject)
                .filter(|(other, own)| other.step != own.step)
                .inspect(|_| add(Condition::ToSubject(act)));
        }
        add(Condition::Sent(own));
        is_first_on_visit.then(|| add(Condition::FirstOnVisit));
        for list in self.earlier.map_or(self.before, |(_, view)| view).lists.iter() {
            (2..=list.rows.len().min(MAX_ROWS_NAMED))
                .for_each(|rows| add(Condition::RowsFrom(list.selector, rows as u8)));
        }
        for field in self.entries() {
            let text = &self.app.names()[field.text];
            (text.chars().count() > LONG_TEXT_CHARS).then(|| add(Condition::LongText(field.selector)));
            text.contains(' ').then(|| add(Condition::SpacedText(field.selector)));
        }
    }
}
