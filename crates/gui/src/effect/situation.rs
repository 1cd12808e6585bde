//! What a user could see at a step, under which an app may be meant to behave differently.

use tracelode_core::text::contains_whole;
use tracelode_core::trace::{Flags, Id};

use super::condition::{Condition, Side, Size};
use super::names::{Name, ONE};
use super::scene::Scene;
use super::timeline::Kind;
use super::view::{Item, List, Row, View};

const MAX_BENEATH: usize = 3;

type Add<'a> = dyn FnMut(Condition) + 'a;

impl Scene<'_> {
    /// The same for steps on the very same screen and control.
    pub fn context(&self) -> Id {
        let typed = Id::of(&self.app.names()[self.step.typed]);
        let above = if self.step.kind == Kind::Back { self.app.route[self.at].above } else { Name::EMPTY };
        self.before
            .content
            .then(self.step.target.map_or(u64::MAX, u64::from))
            .then(typed.0)
            .then(Id::of(&self.app.names()[above]).0)
    }

    pub fn situation(&self, add: &mut Add<'_>) {
        self.of_target(add);
        self.of_view(Side::Before, self.before, add);
        self.of_view(Side::After, self.after, add);
        match self.earlier {
            Some((since, view)) if since != self.at => self.of_view(Side::Remembered, view, add),
            Some(_) => {}
            None => add(Condition::FirstVisit),
        }
        let position = self.app.route[self.at];
        self.of_stack(Side::Before, position.opener, add);
        self.of_stack(Side::After, position.beneath, add);
        add(Condition::Above(position.above));
        self.of_fields(add);
        self.of_edits(add);
        self.of_answers(add);
        self.of_settings(add);
        self.of_subject(add);
        self.returns_to_draft().then(|| add(Condition::KeptDraft));
    }

    fn returns_to_draft(&self) -> bool {
        let is_draft = |item: &Item| item.is_field() && self.app.habits.was_typed(item.text);
        let is_as_left = self.returns() && self.resumed().is_some_and(|(_, left)| left.content == self.after.content);
        is_as_left && self.after.items.iter().any(is_draft)
    }

    fn of_stack(&self, side: Side, opener: Option<u32>, add: &mut Add<'_>) {
        let app = self.app;
        opener.inspect(|&opener| add(Condition::OpenedBy(side, self.act(opener as usize))));
        let openers = std::iter::successors(opener, |&step| app.route[step as usize].opener).take(MAX_BENEATH);
        for view in openers.filter_map(|step| app.timeline.before(step as usize)) {
            let is_title = |item: &Item| {
                app.modes.has(view.place, item.selector)
                    && app.habits.is_often_said(view.place, item.selector, item.text)
            };
            let modes =
                view.everything().filter(|item| is_title(item) || item.is_control && item.flags.has(Flags::SELECTED));
            modes.for_each(|item| add(Condition::Beneath(side, item.selector, item.text)));
        }
    }

    fn of_target(&self, add: &mut Add<'_>) {
        let Scene { step, before, app, .. } = *self;
        if app.habits.has_modes(before.place, step.event) || before.item(step.selector).is_some() {
            add(Condition::Label(step.label));
        }
        self.target_before().filter(|target| target.is_on()).inspect(|_| add(Condition::TargetOn));
        let mut others = before.items.iter().filter(|item| item.selector != step.selector);
        if step.label != Name::EMPTY
            && others.any(|item| contains_whole(&app.names()[item.text], &app.names()[step.label]))
        {
            add(Condition::LabelShown);
        }
    }

    fn of_answers(&self, add: &mut Add<'_>) {
        let Scene { before, after, app, .. } = *self;
        app.noise
            .messages(app.names(), self.step.event, after)
            .for_each(|(item, word)| add(Condition::Tells(item, word)));
        let stays = self.stays();
        let is_said = |item: &&Item| {
            !item.is_control
                && item.text != Name::EMPTY
                && before.item(item.selector).is_none_or(|old| old.text != item.text)
        };
        let said =
            after.items.iter().filter(is_said).filter(|item| {
                stays && app.habits.is_message(after.place, item.selector) || app.noise.is_fleeting(item)
            });
        said.for_each(|item| add(Condition::Brings(item.selector)));
    }

    fn of_settings(&self, add: &mut Add<'_>) {
        let views = [self.at].into_iter().chain(self.past()).filter_map(|at| self.app.timeline.before(at));
        let mut settings: Vec<(Name, Name)> = Vec::new();
        for view in views.filter(|view| {
            !(self.app.habits.are_versions(view, self.before) && self.app.habits.are_versions(view, self.after))
        }) {
            for &list in self.app.habits.lists(view.place) {
                if let Some(rows) = self.app.habits.rows(view, list).filter(|_| !settings.contains(&(view.place, list)))
                {
                    settings.push((view.place, list));
                    rows.is_empty().then(|| add(Condition::SeenEmpty(list, false)));
                    (rows.iter().all(|row| row.is_checkable() && !row.is_checked()))
                        .then(|| add(Condition::SeenEmpty(list, true)));
                }
            }
            for item in view.items.iter().filter(|item| item.flags.has(Flags::CHECKABLE)) {
                if !settings.contains(&(view.place, item.selector)) {
                    settings.push((view.place, item.selector));
                    add(Condition::Setting(item.selector, item.is_on()));
                }
            }
        }
    }

    fn of_subject(&self, add: &mut Add<'_>) {
        let (Some(subject), habits) = (self.subject, &self.app.habits) else { return };
        let home = self.app.timeline.before(subject.step).unwrap_or(self.before);
        add(Condition::HasSubject);
        for cell in &subject.row.cells {
            add(Condition::SubjectHas(cell.selector));
            let is_edge = self.app.names().amount(cell.text).is_some_and(|amount| {
                amount <= ONE || habits.range(cell.selector).is_some_and(|range| range.1 == amount)
            });
            (habits.has_modes(home.place, cell.selector) || is_edge)
                .then(|| add(Condition::SubjectSays(cell.selector, cell.text)));
            cell.is_on().then(|| add(Condition::SubjectOn));
        }
        (subject.position == 0).then(|| add(Condition::SubjectFirst));
        home.list(subject.list)
            .filter(|list| subject.position + 1 == list.rows.len())
            .inspect(|_| add(Condition::SubjectLast));
    }

    pub fn of_view(&self, side: Side, view: &View, add: &mut Add<'_>) {
        let habits = &self.app.habits;
        add(Condition::Route(side, view.route));
        for item in view.items.iter().filter(|item| !self.app.noise.is_fleeting(item)) {
            (side != Side::Before && item.is_field() && !habits.is_data(item))
                .then(|| add(Condition::Blank(side, item.selector)));
            let (selector, amount) = (item.selector, self.app.names().amount(item.text));
            (amount == Some(0)).then(|| add(Condition::Zero(side, selector)));
            (amount == Some(ONE)).then(|| add(Condition::One(side, selector)));
            add(Condition::Has(side, selector));
            item.is_on().then(|| add(Condition::On(side, selector)));
            if amount.is_none() && habits.is_often_said(view.place, selector, item.text) {
                add(Condition::Says(side, selector, item.text));
            }
            if side == Side::Before {
                (!item.flags.has(Flags::ENABLED)).then(|| add(Condition::Disabled(selector)));
                habits
                    .range(selector)
                    .filter(|range| Some(range.1) == amount)
                    .inspect(|_| add(Condition::Highest(selector)));
            }
        }
        for &list in habits.lists(view.place) {
            let Some(rows) = habits.rows(view, list) else { continue };
            let size = |count: usize| [Size::None, Size::One].get(count).copied();
            let most = (rows.len() == habits.most_rows(view.place, list)).then_some(Size::Most);
            size(rows.len()).or(most).inspect(|&size| add(Condition::Size(side, list, size)));
            if rows.is_empty() || rows.iter().any(Row::is_checkable) {
                let checked = rows.iter().filter(|row| row.is_checked()).count();
                size(checked).inspect(|&size| add(Condition::Checked(side, list, size)));
                size(rows.len() - checked).inspect(|&size| add(Condition::Unchecked(side, list, size)));
            }
            let chosen: Vec<&Row> = rows.iter().filter(|row| row.is_chosen()).collect();
            let chosen = chosen.iter().filter(|row| chosen.len() == 1 && row.is_caption());
            let cells = chosen.flat_map(|row| row.cells.iter().find(|cell| cell.text != Name::EMPTY));
            cells
                .filter(|cell| !habits.was_typed(cell.text))
                .for_each(|cell| add(Condition::Selected(side, list, cell.text)));
        }
    }

    fn of_fields(&self, add: &mut Add<'_>) {
        let names = self.app.names();
        for field in self.before.everything().filter(|item| item.is_field()) {
            let is_target = self.step.kind == Kind::Type && self.step.selector == field.selector;
            let text = if is_target {
                self.step.typed
            } else if self.app.habits.is_data(field) {
                field.text
            } else {
                Name::EMPTY
            };
            (text == Name::EMPTY).then(|| add(Condition::Blank(Side::Before, field.selector)));
            (is_target && text == field.text).then(|| add(Condition::TargetOn));
            names[text].parse::<f64>().is_ok().then(|| add(Condition::Numeric(field.selector)));
            let views = [self.before].into_iter().chain(self.earlier.map(|(_, view)| view));
            let mut shown = views.flat_map(View::everything).filter(|item| !item.is_field());
            (text != Name::EMPTY && shown.any(|item| item.text == text))
                .then(|| add(Condition::Repeats(field.selector)));
        }
    }

    fn of_edits(&self, add: &mut Add<'_>) {
        let last = self.past().map_while(|at| self.app.scene(at)).find(|scene| !scene.is_inert);
        last.filter(|scene| scene.step.kind == Kind::Type).inspect(|_| add(Condition::JustTyped));
        let opened = self.app.route[self.at].opener.and_then(|opener| self.app.scene(opener as usize));
        // A form may come up with what was typed on an earlier visit.
        let is_new = |field: &&&Item| {
            opened.as_ref().and_then(|it| it.after.item(field.selector)).is_none_or(|old| old.text != field.text)
        };
        self.entries().iter().filter(is_new).for_each(|field| add(Condition::Edited(field.selector)));
        let Some(first) = opened.map(|scene| scene.after) else { return };
        let rows = |list: &List| list.rows.iter().map(|row| row.content).collect::<Vec<_>>();
        let items = self.before.items.iter().filter(|item| item.is_control || !self.app.noise.is_fleeting(item));
        let items = items.filter(|item| {
            first.item(item.selector).is_some_and(|old| (old.text, old.is_on()) != (item.text, item.is_on()))
        });
        let lists = self
            .before
            .lists
            .iter()
            .filter(|list| first.list(list.selector).is_some_and(|old| rows(old) != rows(list)));
        for widget in items.map(|item| item.selector).chain(lists.map(|list| list.selector)) {
            add(Condition::Edited(widget));
            add(Condition::Edited(Name::EMPTY));
        }
    }
}
