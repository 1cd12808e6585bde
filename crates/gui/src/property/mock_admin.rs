//! For tests: a small admin site with a paged table, a details page and two forms, into which a fault can be planted.

use std::sync::Arc;

use tracelode_core::trace::{Flags, Input, Layout, Widget};

use super::{Check, Fuzzer, Interleaving, Recorded, Sent, Spec};
use crate::explore::Rng;

const PAGE_SIZE: usize = 4;
const PLANS: [&str; 3] = ["Basic", "Silver", "Gold"];

pub(super) const FILE: &str = r##"
other_events = "harmless"
stale = [{ key = "BACK" }]
[data.member]
rows = "tbody > tr"
name = "#name"
on = 'h1 "Members"'
page_size = 4
scrolls = false
fields.city = { row = "#city" }
fields.visits = { type = "number", row = "#visits" }
fields.active = { type = "switch", row = "#active", shown_as = { true = "check", false = "times" } }
fields.plan = { type = "choice" }
[data.member.pages.edit]
on = 'h1 "Edit member"'
name = "#name"
fields = { city = "#city", visits = "#visits", active = "#active", plan = "#plan" }
[data.member.pages.new]
on = 'h1 "New member"'
name = "#name"
fields = { city = "#city", visits = "#visits", active = "#active", plan = "#plan" }
[data.member.pages.details]
on = 'h1 "Member"'
name = '"Name" + dd'
fields = { city = '"City" + dd', plan = '"Plan" + dd' }
[[operations]]
name = "create"
kind = "create"
events = [{ tap = '"Add"' }, { fill = "new" }, { tap = "#save" }]
[[operations]]
name = "update"
kind = "update"
events = [{ tap = 'tr / "Edit"' }, { fill = "edit" }, { tap = "#save" }]
[[operations]]
name = "delete"
kind = "delete"
events = [{ tap = 'tr / "Delete"' }, { tap = "#yes" }]
[[operations]]
name = "search"
kind = "search"
events = [{ type = "#query" }, { tap = "#find" }]
matches = ["name", "city"]
"##;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Fault {
    None,
    ZeroIsNotSaved,
    OffIsNotSaved,
    /// Saving a form for editing sets the plan back to the first.
    PlanIsReset,
    FormShowsNoCity,
    NameIsNotSaved,
    DeleteDoesNothing,
    SearchSkipsCity,
    SearchFindsAll,
}

#[derive(Clone, Default)]
struct Member {
    name: String,
    city: String,
    visits: String,
    active: Option<bool>,
    plan: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Route {
    List(usize),
    New,
    Edit(usize),
    Details(usize),
    Delete(usize),
}

/// What a widget does when it is tapped or typed into.
#[derive(Clone, Copy)]
enum Handler {
    Go(Route),
    Type(fn(&mut Site) -> &mut String),
    Toggle,
    Choose(usize),
    Save,
    Confirm(usize),
    Find,
}

#[derive(Clone)]
pub(super) struct Site {
    fault: Fault,
    members: Vec<Member>,
    route: Route,
    form: Member,
    typed: String,
    query: String,
    /// The members as the list has them, and whether BACK has brought that list back.
    cached: (Vec<Member>, bool),
    /// The members before the last save, which is what BACK shows.
    history: Vec<Member>,
}

#[derive(Default)]
struct Canvas {
    widgets: Vec<Widget>,
    handlers: Vec<Option<Handler>>,
}

impl Canvas {
    /// `what` is a class, perhaps with `#id` and with `:description`.
    fn add(&mut self, parent: Option<usize>, what: &str, text: &str, handler: Option<Handler>) -> Option<usize> {
        let (what, description) = what.split_once(':').map_or((what, None), |(what, it)| (what, Some(it.into())));
        let (class, resource_id) = what.split_once('#').map_or((what, None), |(class, id)| (class, Some(id.into())));
        let role = if matches!(handler, Some(Handler::Type(_))) { Flags::EDITABLE } else { Flags::CLICKABLE };
        let flags = Flags::VISIBLE | Flags::ENABLED | role.when(handler.is_some());
        let (class, text) = (Some(class.into()), Some(text.to_owned()).filter(|text| !text.is_empty()));
        self.widgets.push(Widget { parent, class, resource_id, text, description, flags, ..Widget::default() });
        self.handlers.push(handler);
        Some(self.widgets.len() - 1)
    }

    fn flag(&mut self, flags: Flags) {
        self.widgets.last_mut().into_iter().for_each(|widget| widget.flags = widget.flags | flags);
    }
}

impl Site {
    pub fn new(fault: Fault) -> Self {
        let people = ["Ada Leeds", "Bo York", "Cy Leeds", "Di Bath", "Ed York", "Flo Hull"];
        let member = |(nth, person): (usize, &str)| {
            let (name, city) = person.split_once(' ').unwrap();
            Member {
                name: name.into(),
                city: city.into(),
                visits: (nth + 3).to_string(),
                active: Some(nth % 2 == 0),
                plan: nth % 3,
            }
        };
        let members: Vec<Member> = people.into_iter().enumerate().map(member).collect();
        let cached = (members.clone(), false);
        Site {
            fault,
            history: members.clone(),
            members,
            route: Route::List(0),
            form: Member::default(),
            typed: String::new(),
            query: String::new(),
            cached,
        }
    }

    fn route(&self) -> &'static str {
        match self.route {
            Route::List(_) => "/members",
            Route::New => "/members/new",
            Route::Edit(_) => "/members/:id/edit",
            Route::Details(_) => "/members/:id",
            Route::Delete(_) => "/members/:id/delete",
        }
    }

    fn draw(&self) -> Canvas {
        let mut canvas = Canvas::default();
        let body = canvas.add(None, "body", "", None);
        canvas.add(body, "a", "Home", Some(Handler::Go(Route::List(0))));
        match self.route {
            Route::List(page) => self.draw_list(&mut canvas, body, page),
            Route::New | Route::Edit(_) => self.draw_form(&mut canvas, body),
            Route::Details(nth) => {
                let member = &self.members[nth];
                canvas.add(body, "h1", "Member", None);
                for (label, value) in [("Name", &*member.name), ("City", &member.city), ("Plan", PLANS[member.plan])] {
                    let line = canvas.add(body, "div", "", None);
                    canvas.add(line, "dt", label, None);
                    canvas.add(line, "dd", value, None);
                }
                canvas.add(body, "a", "Edit", Some(Handler::Go(Route::Edit(nth))));
            }
            Route::Delete(nth) => drop(canvas.add(body, "button#yes", "Yes", Some(Handler::Confirm(nth)))),
        }
        canvas
    }

    fn draw_list(&self, canvas: &mut Canvas, body: Option<usize>, page: usize) {
        canvas.add(body, "h1", "Members", None);
        canvas.add(body, "a", "Add", Some(Handler::Go(Route::New)));
        canvas.add(body, "input#query:Search", &self.typed, Some(Handler::Type(|site| &mut site.typed)));
        canvas.add(body, "button#find", "Search", Some(Handler::Find));
        canvas.add(body, "a", "Next", Some(Handler::Go(Route::List(page + 1))));
        let table = canvas.add(body, "table#members", "", None);
        let rows = canvas.add(table, "tbody", "", None);
        let is_found = |(_, it): &(usize, &Member)| match self.fault {
            Fault::SearchFindsAll => true,
            fault => it.name.contains(&self.query) || fault != Fault::SearchSkipsCity && it.city.contains(&self.query),
        };
        for (nth, member) in self.cached.0.iter().enumerate().filter(is_found).skip(page * PAGE_SIZE).take(PAGE_SIZE) {
            let row = canvas.add(rows, "tr", "", None);
            for (cell, text) in [("td#name", &member.name), ("td#city", &member.city), ("td#visits", &member.visits)] {
                canvas.add(row, cell, text, None);
            }
            let cell = canvas.add(row, "td#active", "", None);
            member.active.map(|is_on| canvas.add(cell, if is_on { "i:check" } else { "i:times" }, "", None));
            let cell = canvas.add(row, "td#actions", "", None);
            for (caption, route) in
                [("View", Route::Details(nth)), ("Edit", Route::Edit(nth)), ("Delete", Route::Delete(nth))]
            {
                canvas.add(cell, "a", caption, Some(Handler::Go(if self.cached.1 { Route::List(0) } else { route })));
            }
        }
    }

    fn draw_form(&self, canvas: &mut Canvas, body: Option<usize>) {
        canvas.add(body, "h1", if self.route == Route::New { "New member" } else { "Edit member" }, None);
        let form = canvas.add(body, "form", "", None);
        canvas.add(form, "input#name:Name", &self.form.name, Some(Handler::Type(|site| &mut site.form.name)));
        canvas.add(form, "input#city:City", &self.form.city, Some(Handler::Type(|site| &mut site.form.city)));
        canvas.add(form, "number#visits:Visits", &self.form.visits, Some(Handler::Type(|site| &mut site.form.visits)));
        canvas.add(form, "checkbox#active:Active", "", Some(Handler::Toggle));
        canvas.flag(Flags::CHECKABLE | Flags::CHECKED.when(self.form.active == Some(true)));
        let select = canvas.add(form, "select#plan:Plan", PLANS[self.form.plan], None);
        for (nth, plan) in PLANS.into_iter().enumerate() {
            canvas.add(select, "option", plan, Some(Handler::Choose(nth)));
            canvas.flag(Flags::SELECTED.when(nth == self.form.plan));
        }
        canvas.add(form, "button#save", "Save", Some(Handler::Save));
    }

    pub fn layout(&self) -> Layout {
        Layout::new(self.draw().widgets).unwrap()
    }

    fn go(&mut self, route: Route) {
        self.form = if let Route::Edit(nth) = route { self.members[nth].clone() } else { Member::default() };
        if self.fault == Fault::FormShowsNoCity {
            self.form.city.clear();
        }
        if route == Route::List(0) {
            (self.typed, self.query) = Default::default();
        }
        if matches!(route, Route::List(_)) {
            self.cached = (self.members.clone(), false);
        }
        self.route = route;
    }

    /// It refuses a blank name and a negative number without a word.
    fn save(&mut self) {
        let mut member = Member { active: Some(self.form.active == Some(true)), ..self.form.clone() };
        if member.name.trim().is_empty() || member.visits.starts_with('-') {
            return;
        }
        match (self.fault, self.route) {
            (Fault::ZeroIsNotSaved, _) if member.visits == "0" => member.visits.clear(),
            (Fault::OffIsNotSaved, _) => member.active = member.active.filter(|is_on| *is_on),
            (Fault::PlanIsReset, Route::Edit(_)) => member.plan = 0,
            (Fault::NameIsNotSaved, Route::Edit(nth)) => member.name.clone_from(&self.members[nth].name),
            _ => {}
        }
        let old = self.members.clone();
        if let Route::Edit(nth) = self.route {
            self.members[nth] = member
        } else {
            self.members.push(member)
        }
        self.go(Route::List(0));
        self.history = old;
    }

    pub fn send(&mut self, input: &Input) {
        match (input, input.target().and_then(|idx| self.draw().handlers[idx])) {
            (Input::Launch, _) => self.go(Route::List(0)),
            (Input::Key(..), _) => {
                self.go(Route::List(0));
                self.cached = (self.history.clone(), true);
            }
            (Input::SetText(_, text), Some(Handler::Type(place))) => text.clone_into(place(self)),
            (_, Some(Handler::Go(route))) => self.go(route),
            (_, Some(Handler::Toggle)) => self.form.active = Some(self.form.active != Some(true)),
            (_, Some(Handler::Choose(nth))) => self.form.plan = nth,
            (_, Some(Handler::Save)) => self.save(),
            (_, Some(Handler::Confirm(nth))) => {
                if self.fault != Fault::DeleteDoesNothing {
                    self.members.remove(nth);
                }
                self.go(Route::List(0));
            }
            (_, Some(Handler::Find)) => {
                (self.route, self.query, self.cached) =
                    (Route::List(0), self.typed.clone(), (self.members.clone(), false));
            }
            _ => {}
        }
    }

    /// A tap on any control, or BACK.
    fn random(&self, rng: &mut Rng) -> Input {
        let controls = self.draw().handlers.into_iter().enumerate().filter(|(_, it)| it.is_some());
        let inputs = controls.map(|(idx, _)| Input::Touch(idx)).chain([Input::Key("BACK".into(), None)]);
        rng.pick(&Vec::from_iter(inputs)).cloned().unwrap()
    }
}

/// Fuzzes a fresh site in each run, and gives the checks and the recording.
pub(super) fn fuzz(spec: &Arc<Spec>, fault: Fault, runs: u64) -> (Vec<Check>, Recorded) {
    const STEPS: usize = 150;
    let (mut checks, mut recorded) = (Vec::new(), Recorded::default());
    for seed in 0..runs {
        let (mut site, mut rng, mut run) = (Site::new(fault), Rng::new(seed), Vec::new());
        let mut fuzzer = Fuzzer::new(Arc::clone(spec), Interleaving::All, seed);
        let mut record = |site: &Site| {
            recorded.screens.push(site.layout());
            recorded.routes.push(Some(site.route().into()));
            Some(recorded.screens.len() - 1)
        };
        let mut before = record(&site);
        for _ in 0..STEPS {
            let input = fuzzer.choose(&site.layout(), &mut || Some(site.random(&mut rng))).unwrap();
            site.send(&input);
            fuzzer.sent(&input);
            fuzzer.outcome(Some(&site.layout()), false);
            let after = record(&site);
            run.push(Sent { input: Some(input), before: std::mem::replace(&mut before, after), after });
        }
        fuzzer.finish();
        checks.extend(fuzzer.checks());
        recorded.runs.push(run);
    }
    (checks, recorded)
}
