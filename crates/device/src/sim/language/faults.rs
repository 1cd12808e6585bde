//! Plants faults in an app.

use tracelode_core::Result;

use super::file::{FaultFile, Source, Text};
use super::names::{Names, Role};
use super::program::{Handler, variables};
use super::{Expression, Node, Program, Slot, outline, script};

/// A set of faults is one bit each of a word.
const MAX_FAULTS: usize = 64;

impl Program {
    pub(super) fn plant(&mut self, fault: &FaultFile, source: &Source) -> Result<()> {
        self.check_description(fault, source)?;
        let number = self.faults.len();
        self.faults.push(fault.id.get_ref().clone());
        let mut own = Vec::new();
        for (name, variable) in variables(&fault.data, &fault.state, source)? {
            own.push((name, Slot::Hidden(self.hidden.len())));
            self.hidden.push(variable);
        }
        let widen = |names: &Names, role| -> Result<Names> {
            let mut names = names.clone();
            names.role = role;
            for (name, slot) in &own {
                names.declare(name.get_ref(), slot.clone(), &source.place(name))?;
            }
            Ok(names)
        };
        let condition = |names: &Names| Expression::compile(fault.when.get_ref(), names, &source.place(&fault.when));

        for (watchers, is_before) in [(&fault.before, true), (&fault.after, false)] {
            for (name, text) in watchers {
                let handler = self.handler(name, source)?;
                let watcher = script::compile(source.snippet(text), &widen(&handler.names, Role::Watcher)?)?;
                if is_before { handler.before.push(watcher) } else { handler.after.push(watcher) }
            }
        }
        for (name, text) in &fault.instead {
            let handler = self.handler(name, source)?;
            let names = widen(&handler.names, Role::Replacement)?;
            handler.replacements.push((number, condition(&names)?, script::compile(source.snippet(text), &names)?));
        }
        for (name, text) in &fault.widgets {
            let node = self.widget(name, source)?;
            let names = widen(&node.names, Role::App)?;
            node.replacements.push((number, condition(&names)?, outline::compile(source.snippet(text), &names)?));
        }
        Ok(())
    }

    fn check_description(&self, fault: &FaultFile, source: &Source) -> Result<()> {
        let (id, place) = (fault.id.get_ref(), source.place(&fault.id));
        let texts = [("id", &fault.id), ("kind", &fault.kind), ("what", &fault.what), ("needs", &fault.needs)];
        if let Some((key, text)) = texts.iter().find(|(_, text)| text.get_ref().trim().is_empty()) {
            Err(source.place(text).error(format!("`{key}` is empty")))
        } else if !id.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)) {
            Err(place.error("a fault's id takes letters, digits, `-` and `_`"))
        } else if self.faults.contains(id) {
            Err(place.error(format!("another fault has the id `{id}`")))
        } else if self.faults.len() == MAX_FAULTS {
            Err(place.error(format!("the file has more than {MAX_FAULTS} faults")))
        } else if fault.instead.is_empty() && fault.widgets.is_empty() {
            Err(place.error(format!("the fault `{id}` replaces nothing; give it `instead` or `widgets`")))
        } else {
            Ok(())
        }
    }

    fn handler(&mut self, name: &Text, source: &Source) -> Result<&mut Handler> {
        let unknown = source.place(name).unknown("handler", name.get_ref(), self.handlers.keys().map(|name| &**name));
        self.handlers.get_mut(name.get_ref().as_str()).ok_or(unknown)
    }

    fn widget(&mut self, name: &Text, source: &Source) -> Result<&mut Node> {
        let place = source.place(name);
        let (screen, id) = name.get_ref().split_once('.').ok_or_else(|| place.error("expected `SCREEN.ID`"))?;
        let unknown = place.unknown("screen", screen, self.screens.iter().map(|screen| &*screen.name));
        let view = &mut self.screens.iter_mut().find(|known| *known.name == *screen).ok_or(unknown)?.view;
        let unknown = place.unknown("widget", id, Node::all(view).iter().filter_map(|node| node.id.as_deref()));
        find(view, id).ok_or(unknown)
    }
}

fn find<'a>(nodes: &'a mut [Node], id: &str) -> Option<&'a mut Node> {
    nodes
        .iter_mut()
        .find_map(|node| if node.id.as_deref() == Some(id) { Some(node) } else { find(&mut node.children, id) })
}
