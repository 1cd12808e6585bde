//! Compiles an `[[operations]]`, with the defaults of its kind.

use toml::Spanned;

use super::compile::{Result, mistake, position};
use super::data::bits;
use super::{Effect, Gesture, Kind, NAME, Operation, Pattern, RESTART, Spec, Stage, Typing, file};
use crate::property::selector::Variable;

fn variable_of(stage: &Stage) -> Option<Variable> {
    match stage {
        Stage::Read(_, variable) | Stage::Send { pattern: Pattern { typing: Typing::Variable(variable), .. }, .. } => {
            Some(*variable)
        }
        Stage::Send { .. } | Stage::Page { .. } => None,
    }
}

impl Spec {
    pub(super) fn add_operation(&mut self, spanned: &Spanned<file::Operation>) -> Result<()> {
        let given = spanned.get_ref();
        let name = given.name.get_ref();
        let others = self.operations.iter().map(|it| &it.name).chain(self.skipped.iter().map(|(name, _)| name));
        if name.trim().is_empty() {
            return Err(mistake(&given.name, "an operation needs a name"));
        } else if name == RESTART || others.into_iter().any(|other| other == name) {
            return Err(mistake(&given.name, format!("the name `{name}` is taken")));
        }
        let types: Vec<&str> = self.data.iter().map(|data| data.name.as_str()).collect();
        let data = match (&given.data, types.len()) {
            (Some(data), _) => position(data, "data type", data.get_ref(), &types)?,
            (None, 1) => 0,
            (None, 0) => return Err(mistake(spanned, "the file needs a [data.NAME] for the items that this acts on")),
            (None, _) => return Err(mistake(spanned, format!("this needs `data`: one of {}", types.join(", ")))),
        };
        let flags: Vec<&str> = self.data[data].flags.iter().map(|(flag, _)| flag.as_str()).collect();
        let toggle = given.toggle.as_ref().map(|flag| position(flag, "flag", flag.get_ref(), &flags)).transpose()?;
        let (set, all) =
            (bits(&given.set, &flags)?, given.all.is_some().then(|| bits(&given.all, &flags)).transpose()?);

        let has_rows = !self.data[data].views.is_empty();
        let mut variables = vec![Variable::Any];
        let is_on_row = has_rows && all.is_none() && !matches!(given.kind, Kind::Create | Kind::Search);
        variables.extend(is_on_row.then_some(Variable::Item));
        let stages = self.stages(given, data, &mut variables)?;
        let matches = self.matches(given, data)?;
        let has_new = variables.contains(&Variable::New);
        let mut operation = Operation {
            name: name.clone(),
            kind: given.kind,
            data,
            when: self.conditions(&given.when, &[Variable::Any])?,
            unless: self.conditions(&given.unless, &[Variable::Any])?,
            needs_item: given.needs_item,
            stages,
            cancel: self.patterns(&given.cancel)?,
            effect: given.effect.unwrap_or(match given.kind {
                Kind::Create => Effect::Add,
                Kind::Delete => Effect::Remove,
                Kind::Update if has_new => Effect::Rename,
                _ => Effect::None,
            }),
            set,
            toggle: toggle.map_or(0, |flag| 1 << flag),
            all,
            matches,
            narrows: given.narrows,
            is_exact: given.exact.unwrap_or(given.matches.is_some()),
            blank: given.blank,
            refused: self.conditions(&given.refused, &variables)?,
            expect: self.conditions(&given.expect, &variables)?,
            absent: self.conditions(&given.absent, &variables)?,
            weight: given.weight.as_ref().map_or(1.0, |weight| *weight.get_ref()),
        };
        let is_silent = given.expect.is_none() && given.absent.is_none();
        if given.kind == Kind::Read && is_silent && variables.contains(&Variable::Item) {
            operation.expect.push(self.add_selector(spanned, "~\"{item}\"", &variables)?);
        }
        if let Some(why) = &given.skip {
            self.skipped.push((name.clone(), why.clone()));
            return Ok(());
        }
        let (is_naming, has_item) =
            (matches!(operation.effect, Effect::Add | Effect::Rename), variables.contains(&Variable::Item));
        let pages = operation.stages.iter().filter(|stage| matches!(stage, Stage::Page { .. })).count();
        let is_search = given.kind == Kind::Search && self.data[data].has_records();
        let gaps = [
            (pages > 1, "only one event can be a `page` or a `fill`"),
            (
                operation.entry().is_some() && !matches!(operation.stages.last(), Some(Stage::Send { .. })),
                "a `page` or a `fill` must be followed by an event that is sent to the app",
            ),
            (
                operation.sets_fields() && (!matches!(given.kind, Kind::Create | Kind::Update) || all.is_some()),
                "only a create or an update of one item can have a `fill` or a `field`",
            ),
            (
                (given.matches.is_some() || given.narrows || given.exact.is_some()) && !is_search,
                "`matches`, `exact` and `narrows` are only for a search, in a data type with `fields`, `pages` or `page_size`",
            ),
            (operation.patterns().next().is_none(), "`events` needs an event that is sent to the app"),
            (is_naming && !has_new, "no event gives the new name; add a `type`, or a `read` with as = \"new\""),
            (is_naming && all.is_some(), "`all` cannot go with a new name"),
            (!is_naming && operation.blank.is_some(), "`blank` is only for an operation that gives a name"),
            (
                (operation.changes_one() || given.kind == Kind::Read && is_silent) && !has_item,
                "nothing says which item this acts on; give its data type `rows`, or add a `read` with as = \"item\"",
            ),
            (
                given.kind == Kind::Update && !operation.changes_data() && is_silent && given.effect.is_none(),
                "this update changes nothing; add a `type`, `set`, `toggle` or `expect`",
            ),
            (
                given.kind == Kind::Search
                    && is_silent
                    && !(has_rows && (has_item || variables.contains(&Variable::Query))),
                "a search needs `expect`, or else a `type` and a data type with `rows`",
            ),
            (!(0.0..=1e6).contains(&operation.weight), "`weight` is a number from 0 to 1000000"),
        ];
        if let Some((_, cause)) = gaps.into_iter().find(|(applies, _)| *applies) {
            return Err(mistake(&given.name, format!("operation `{name}`: {cause}")));
        }
        self.operations.push(operation);
        Ok(())
    }

    fn matches(&self, given: &file::Operation, data: usize) -> Result<Vec<Option<usize>>> {
        let Some(matches) = &given.matches else { return Ok(Vec::new()) };
        let names = Vec::from_iter([NAME].into_iter().chain(self.data[data].fields.iter().map(|it| it.name.as_str())));
        matches.get_ref().iter().map(|field| Ok(position(matches, "field", field, &names)?.checked_sub(1))).collect()
    }

    /// Adds the variables that they give a value. Unless another event does, the first `type` gives the kind's own.
    fn stages(&mut self, given: &file::Operation, data: usize, variables: &mut Vec<Variable>) -> Result<Vec<Stage>> {
        let events = given.events.get_ref();
        let named: Vec<Variable> = events.iter().filter_map(|event| event.get_ref().variable).collect();
        let mut implied = match given.kind {
            Kind::Create | Kind::Update => Some(Variable::New),
            Kind::Search if !named.contains(&Variable::Item) => Some(Variable::Query),
            _ => None,
        };
        implied.take_if(|implied| named.contains(implied) || events.iter().any(|event| event.get_ref().fill.is_some()));
        let stage = |event| {
            let mut stage = self.stage(event, Some(data), variables)?;
            if let Stage::Send {
                pattern: Pattern { gesture: Gesture::Type, typing: typing @ Typing::Anything, .. },
                ..
            } = &mut stage
            {
                *typing = implied.take().map_or(Typing::Anything, Typing::Variable);
            }
            if let Stage::Page { page, is_filled } = stage {
                variables.extend((given.kind != Kind::Create).then_some(Variable::Item));
                variables.extend((is_filled && self.data[data].pages[page].name.is_some()).then_some(Variable::New));
            }
            variables.extend(variable_of(&stage));
            Ok(stage)
        };
        events.iter().map(stage).collect()
    }
}
