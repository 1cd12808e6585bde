//! A screen, and the handlers of its widgets.

use std::collections::BTreeMap;
use std::sync::Arc;

use tracelode_core::Result;

use super::file::{ScreenFile, Source, Text};
use super::names::Names;
use super::program::{Screen, derive, initial};
use super::{Effect, Expression, Kind, Node, Program, Slot, Statement, Target, outline, script};

impl Program {
    pub(super) fn add_screen(
        &mut self,
        name: &Text,
        file: &ScreenFile,
        mut names: Names,
        source: &Source,
    ) -> Result<()> {
        let place = source.place(name);
        names.owner = name.get_ref().as_str().into();
        let mut vars = Vec::new();
        for (var, value) in &file.vars {
            names.declare(var.get_ref(), Slot::Local(vars.len()), &source.place(var))?;
            vars.push(initial(var, value, source)?);
        }
        derive(&file.derived, &mut names, source)?;
        let view = file.view.as_ref().ok_or_else(|| place.error(format!("the screen `{name}` has no `view`")))?;
        let view = outline::compile(source.snippet(view), &names)?;

        let close = vec![Statement { place, effect: Effect::Close(None) }];
        for (event, text, default) in
            [("enter", &file.enter, Vec::new()), ("resume", &file.resume, Vec::new()), ("back", &file.back, close)]
        {
            let body = text.as_ref().map_or(Ok(default), |text| script::compile(source.snippet(text), &names))?;
            self.handle(event, body, &names);
        }
        let events = self.add_handlers(&view, file, source)?;
        let activity = (!file.dialog).then(|| file.activity.clone().unwrap_or_else(|| activity_of(name.get_ref())));
        self.screens.push(Screen { name: names.owner, activity, vars, view, events });
        Ok(())
    }

    fn add_handlers(
        &mut self,
        view: &[Node],
        file: &ScreenFile,
        source: &Source,
    ) -> Result<BTreeMap<Arc<str>, Vec<&'static str>>> {
        let (mut nodes, mut events) = (BTreeMap::new(), BTreeMap::<Arc<str>, Vec<_>>::new());
        let all = Node::all(view);
        for (&node, id) in all.iter().filter_map(|node| Some((node, node.id.as_ref()?))) {
            if nodes.insert(&**id, node).is_some() {
                return Err(node.place.error(format!("another widget of this screen has the id `{id}`")));
            }
            if let Some((event, effect)) = built_in(node, id)? {
                let statement = Statement { place: node.place.clone(), effect };
                self.handle(&format!("{event}.{id}"), vec![statement], &with_value(node)?);
                events.entry(id.clone()).or_default().push(event);
            }
        }
        for (event, id, text) in file.handlers() {
            let (place, id) = (source.place(id), id.get_ref().as_str());
            let node = *nodes.get(id).ok_or_else(|| place.unknown("widget", id, nodes.keys().copied()))?;
            let names = match event {
                "change" if node.binding.is_some() => with_value(node)?,
                "scroll" if node.kind == Kind::List => with_value(node)?,
                "submit" if node.kind.is_field() => node.names.clone(),
                "tap" | "hold" | "double" if node.binding.is_none() && node.kind != Kind::List => node.names.clone(),
                _ => return Err(place.error(format!("the widget `{id}` gets no `{event}` events"))),
            };
            self.handle(&format!("{event}.{id}"), script::compile(source.snippet(text), &names)?, &names);
            events.entry(id.into()).or_default().push(event);
        }
        let is_control =
            |kind: Kind| kind.is_checkable() || matches!(kind, Kind::Button | Kind::Icon | Kind::Tab | Kind::Tile);
        let is_handled = |node: &Node| node.id.as_ref().is_some_and(|id| events.contains_key(id));
        match all.iter().find(|node| is_control(node.kind) && !is_handled(node)) {
            Some(node) => Err(node.place.error(format!("this {:?} needs an #id and a `tap` handler", node.kind))),
            None => Ok(events),
        }
    }
}

/// What a widget does with no script: a list scrolls, and a bound one assigns.
fn built_in(node: &Node, id: &Arc<str>) -> Result<Option<(&'static str, Effect)>> {
    let Some(binding) = &node.binding else {
        return Ok((node.kind == Kind::List).then(|| ("scroll", Effect::Scroll(id.clone()))));
    };
    let value = Expression::compile("value", &with_value(node)?, &node.place)?;
    Ok(Some(("change", Effect::Set(Target::compile(binding, &node.names, &node.place)?, value))))
}

fn with_value(node: &Node) -> Result<Names> {
    let mut names = node.names.clone();
    names.declare("value", Slot::Bound, &node.place)?;
    Ok(names)
}

/// `edit_note` as `EditNoteActivity`.
fn activity_of(screen: &str) -> String {
    let words = screen.split('_').filter_map(|word| word.split_at_checked(1));
    words.map(|(first, rest)| first.to_uppercase() + rest).collect::<String>() + "Activity"
}
