//! Builds what the simulated app shows now.

use tracelode_core::Result;
use tracelode_core::text::thousands;
use tracelode_core::trace::Flags;

use super::geometry::arrange;
use super::language::{Expression, Kind, Node};
use super::machine::{Bindings, Machine};
use super::view::{Role, Tile, View};
use super::world::Frame;

const MAX_WIDGETS: usize = 2000;

impl<'a> Machine<'a> {
    pub fn view(&mut self) -> Result<View> {
        let (mut view, screens) = (View::default(), &self.program.screens);
        if let Some(top) = self.world.state.stack.last().cloned() {
            let screen = &screens[top.screen];
            let activity =
                self.world.state.stack.iter().rev().find_map(|frame| screens[frame.screen].activity.as_deref());
            view.activity = Some(format!("{}.{}", self.program.package, activity.unwrap_or("MainActivity")));
            view.push(None, if screen.activity.is_some() { Kind::Window } else { Kind::Dialog }, String::new());
            for (node, bindings) in self.instances(&screen.view, &Vec::new())? {
                if top.loading == 0.0 || node.kind == Kind::Toolbar {
                    self.show(node, bindings, 0, &top, &mut view)?;
                }
            }
            if top.loading > 0.0 {
                let spinner = view.push(Some(0), Kind::Progress, String::new());
                self.name(&mut view, spinner, "loading");
            }
        } else {
            view.push(None, Kind::Window, String::new());
            view.push(Some(0), Kind::Text, "Home".into());
        }
        if let Some((text, _)) = &self.world.toast {
            view.push(None, Kind::Toast, text.clone());
        }
        arrange(&mut view);
        Ok(view)
    }

    /// The nodes as often as `for`, `if` and the faults show them.
    fn instances(&mut self, nodes: &'a [Node], outer: &Bindings) -> Result<Vec<(&'a Node, Bindings)>> {
        let mut instances = Vec::new();
        for node in nodes {
            let mut add = |machine: &mut Self, bindings: Bindings| -> Result<()> {
                machine.spend(1, &node.place)?;
                match machine.replacement(&node.replacements, &bindings)? {
                    Some(others) => instances.extend(machine.instances(others, &bindings)?),
                    None if machine.holds(node.condition.as_ref(), true, &bindings)? => {
                        instances.push((node, bindings))
                    }
                    None => {}
                }
                Ok(())
            };
            match &node.repetition {
                None => add(self, outer.clone())?,
                Some((name, list)) => {
                    for item in self.list(list, outer)?.iter() {
                        add(self, outer.iter().cloned().chain([(name.clone(), item.clone())]).collect())?;
                    }
                }
            }
        }
        Ok(instances)
    }

    fn show(&mut self, node: &'a Node, bindings: Bindings, parent: usize, top: &Frame, view: &mut View) -> Result<()> {
        if view.widgets.len() >= MAX_WIDGETS {
            return Err(node.place.error(format!("the screen has more than {} widgets", thousands(MAX_WIDGETS))));
        }
        let text = self.text(&node.text, &bindings)?;
        let idx = if node.kind == Kind::Toolbar {
            self.toolbar(view, parent, text)
        } else {
            view.push(Some(parent), node.kind, text)
        };
        if let Some(id) = &node.id {
            self.name(view, idx, id);
            view.parts[idx].id = Some(id.clone());
            view.parts[idx].is_bound = node.binding.is_some();
        }
        view.widgets[idx].flags = self.flags(node, &bindings, top)?;
        if let Some(value) = node.value.as_ref().filter(|_| node.kind.is_field()) {
            let text = self.value(value, &bindings)?.to_string();
            let text = if node.kind == Kind::Password { "•".repeat(text.chars().count()) } else { text };
            view.widgets[idx].text = Some(text).filter(|text| !text.is_empty());
        }
        if let (Some(position), Some(colour)) = (&node.position, &node.colour) {
            let corner = self.numbers(position, &bindings)?;
            let corner = corner.ok_or_else(|| node.place.error("`at` takes two whole numbers from 0 up"))?;
            let colour = self.numbers(colour, &bindings)?;
            let colour = colour.ok_or_else(|| node.place.error("`colour` takes three whole numbers from 0 to 255"))?;
            view.parts[idx].tile = Some(Tile { corner, colour });
        }
        let mut children = self.instances(&node.children, &bindings)?;
        view.parts[idx].role = if node.kind == Kind::List {
            let (total, rows) = (children.len(), node.rows);
            let scrolled = node.id.as_ref().and_then(|id| top.windows.get(id));
            let first = scrolled.map_or(0, |&first| first.min(total.saturating_sub(rows)));
            children = children.into_iter().skip(first).take(rows).collect();
            view.widgets[idx].flags = view.widgets[idx].flags | Flags::SCROLLABLE.when(total > rows);
            Role::List { bindings, first, rows, total }
        } else {
            Role::Control(bindings)
        };
        children.into_iter().try_for_each(|(child, bindings)| self.show(child, bindings, idx, top, view))
    }

    fn numbers<T: TryFrom<i64>, const N: usize>(
        &mut self,
        list: &Expression,
        bindings: &Bindings,
    ) -> Result<Option<[T; N]>> {
        let numbers: Option<Vec<T>> =
            self.list(list, bindings)?.iter().map(|it| it.as_i64()?.try_into().ok()).collect();
        Ok(numbers.and_then(|numbers| numbers.try_into().ok()))
    }

    fn flags(&mut self, node: &Node, bindings: &Bindings, top: &Frame) -> Result<Flags> {
        let events = node.id.as_ref().and_then(|id| self.program.screens[top.screen].events.get(id));
        let handles = |event| events.is_some_and(|events| events.contains(&event));
        let (is_field, is_checkable) = (node.kind.is_field(), node.kind.is_checkable());
        Ok(Flags::VISIBLE
            | Flags::ENABLED.when(self.holds(node.enabled.as_ref(), true, bindings)?)
            | Flags::SELECTED.when(self.holds(node.selected.as_ref(), false, bindings)?)
            | Flags::CHECKED.when(is_checkable && self.holds(node.value.as_ref(), false, bindings)?)
            | Flags::CHECKABLE.when(is_checkable)
            | Flags::CLICKABLE
                .when(is_checkable || handles("tap") || matches!(node.kind, Kind::Button | Kind::Icon | Kind::Tile))
            | Flags::LONG_CLICKABLE.when(handles("hold"))
            | Flags::DOUBLE_CLICKABLE.when(handles("double"))
            | Flags::EDITABLE.when(is_field)
            | Flags::FOCUSED.when(is_field && top.focus == node.id)
            | Flags::PASSWORD.when(node.kind == Kind::Password))
    }

    fn toolbar(&self, view: &mut View, parent: usize, title: String) -> usize {
        let bar = view.push(Some(parent), Kind::Toolbar, String::new());
        self.name(view, bar, "toolbar");
        if self.world.state.stack.len() > 1 {
            let up = view.push(Some(bar), Kind::Icon, "Navigate up".into());
            view.widgets[up].flags = view.widgets[up].flags | Flags::CLICKABLE;
            view.parts[up].role = Role::Up;
        }
        let title = view.push(Some(bar), Kind::Title, title);
        self.name(view, title, "toolbar_title");
        bar
    }

    fn name(&self, view: &mut View, idx: usize, id: &str) {
        view.widgets[idx].resource_id = Some([&self.program.package, ":id/", id].concat());
    }
}
