//! An app, ready to run.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use minijinja::Value;
use rustc_hash::FxHashMap;
use tracelode_core::Result;

use super::file::{AppFile, CollectionFile, FaultsFile, Map, Source, Text};
use super::names::{Declared, Names};
use super::snippet::is_name;
use super::values::from_toml;
use super::{Expression, Node, Record, Slot, Statement, script};

pub struct Screen {
    pub name: Arc<str>,
    /// A dialog has none of its own.
    pub activity: Option<String>,
    pub vars: Vec<Value>,
    pub view: Vec<Node>,
    /// The events that each widget with an id handles.
    pub events: BTreeMap<Arc<str>, Vec<&'static str>>,
}

const MAX_SCREENS: usize = 500;

#[derive(Default)]
pub struct Program {
    pub name: String,
    pub package: String,
    pub build: Option<String>,
    pub start: usize,
    /// The share of inputs that the app never notices.
    pub drop_rate: f64,
    pub globals: Vec<Variable>,
    pub hidden: Vec<Variable>,
    pub collections: Vec<Collection>,
    pub screens: Vec<Screen>,
    /// By full name, such as `list.tap.add` or `app.tick`.
    pub handlers: FxHashMap<Arc<str>, Handler>,
    /// The id of each fault.
    pub faults: Vec<String>,
}

pub struct Variable {
    pub initial: Value,
    pub survives_launch: bool,
}

pub struct Collection {
    /// A record with every field at its default.
    pub blank: Record,
    pub records: Arc<Vec<Value>>,
}

pub struct Handler {
    pub body: Vec<Statement>,
    pub before: Vec<Vec<Statement>>,
    pub after: Vec<Vec<Statement>>,
    /// What runs in its place under a fault: the fault's number, its condition and the script.
    pub replacements: Vec<(usize, Expression, Vec<Statement>)>,
    pub(super) names: Names,
}

impl Program {
    /// Reads an app's file, or a faults file and the app that it extends.
    pub fn load(path: &Path) -> Result<Program> {
        let source = Source::read(path)?;
        let keys: toml::Table = source.parse()?;
        if !keys.contains_key("extends") && !keys.contains_key("faults") {
            return Program::compile(&source);
        }
        let file: FaultsFile = source.parse()?;
        let app = Source::read(&path.with_file_name(file.extends.get_ref()));
        let mut program = Program::compile(&app.map_err(|cause| source.place(&file.extends).error(cause))?)?;
        file.faults.iter().try_for_each(|fault| program.plant(fault, &source))?;
        Ok(program)
    }

    fn compile(source: &Source) -> Result<Program> {
        let file: AppFile = source.parse()?;
        let mut names = Names::new(declarations(&file, source)?);
        let mut program = Program {
            package: file.package.unwrap_or_else(|| format!("org.example.{}", file.name)),
            name: file.name,
            build: file.build,
            start: names.declared.screen(file.start.get_ref(), &source.place(&file.start))?,
            ..Program::default()
        };
        if let Some(rate) = &file.drop_rate {
            let valid = Some(*rate.get_ref()).filter(|rate| (0.0..=1.0).contains(rate));
            program.drop_rate = valid.ok_or_else(|| source.place(rate).error("`drop_rate` must be from 0 to 1"))?;
        }
        for (name, variable) in variables(&file.data, &file.state, source)? {
            names.declare(name.get_ref(), Slot::Global(program.globals.len()), &source.place(name))?;
            program.globals.push(variable);
        }
        for (at, (name, written)) in file.collections.iter().enumerate() {
            names.declare(name.get_ref(), Slot::Collection(at), &source.place(name))?;
            program.collections.push(collection(at, written, &names, source)?);
        }
        derive(&file.derived, &mut names, source)?;
        for name in ["launch", "tick"] {
            program.handle(name, Vec::new(), &names);
        }
        for (name, text) in &file.scripts {
            program.handle(name.get_ref(), script::compile(source.snippet(text), &names)?, &names);
        }
        file.screens.iter().try_for_each(|(name, screen)| program.add_screen(name, screen, names.clone(), source))?;
        Ok(program)
    }

    /// Appends to a handler of the screen that `names` belong to.
    pub(super) fn handle(&mut self, name: &str, statements: Vec<Statement>, names: &Names) {
        let (before, after, replacements) = Default::default();
        let empty = Handler { body: Vec::new(), before, after, replacements, names: names.clone() };
        self.handlers.entry(format!("{}.{name}", names.owner).into()).or_insert(empty).body.extend(statements);
    }
}

fn declarations(file: &AppFile, source: &Source) -> Result<Declared> {
    let keys = |map: &Map<toml::Value>| map.keys().map(|key| key.get_ref().clone()).collect::<Vec<_>>();
    let mut declared = Declared::default();
    for (name, screen) in &file.screens {
        if !is_name(name.get_ref()) || name.get_ref() == "app" {
            return Err(source.place(name).error(format!("`{name}` cannot be the name of a screen")));
        }
        if declared.screens.len() == MAX_SCREENS {
            return Err(source.place(name).error(format!("the app has more than {MAX_SCREENS} screens")));
        }
        declared.screens.push((name.get_ref().clone(), keys(&screen.vars)));
        declared.scripts.extend(screen.handlers().map(|(event, id, _)| format!("{name}.{event}.{id}")));
        declared.scripts.extend(["enter", "resume", "back"].map(|event| format!("{name}.{event}")));
    }
    for collection in file.collections.values() {
        if let Some(id) = collection.fields.keys().find(|field| field.get_ref() == "id") {
            return Err(source.place(id).error("every record has an `id` already"));
        }
        declared.fields.push(keys(&collection.fields).into());
        declared.all_fields.extend(keys(&collection.fields));
    }
    declared.scripts.extend(file.scripts.keys().map(|name| format!("app.{name}")));
    Ok(declared)
}

pub(super) fn initial(name: &Text, value: &toml::Value, source: &Source) -> Result<Value> {
    from_toml(value).map_err(|cause| source.place(name).error(cause))
}

pub(super) fn variables<'a>(
    data: &'a Map<toml::Value>,
    state: &'a Map<toml::Value>,
    source: &Source,
) -> Result<Vec<(&'a Text, Variable)>> {
    let all = data.iter().map(|entry| (entry, true)).chain(state.iter().map(|entry| (entry, false)));
    all.map(|((name, value), survives_launch)| {
        Ok((name, Variable { initial: initial(name, value, source)?, survives_launch }))
    })
    .collect()
}

/// Each may use those above it, so none can depend on itself.
pub(super) fn derive(derived: &Map<Text>, names: &mut Names, source: &Source) -> Result<()> {
    let mut in_order: Vec<_> = derived.iter().collect();
    in_order.sort_by_key(|(_, text)| text.span().start);
    for (name, text) in in_order {
        let place = source.place(text);
        let expression = Expression::compile(text.get_ref(), names, &place)?;
        names.declare(name.get_ref(), Slot::Derived(Arc::new(expression)), &place)?;
    }
    Ok(())
}

fn collection(collection: usize, file: &CollectionFile, names: &Names, source: &Source) -> Result<Collection> {
    let values = file.fields.iter().map(|(name, value)| initial(name, value, source)).collect::<Result<_>>()?;
    let blank = Record { collection, id: 0, fields: names.declared.fields[collection].clone(), values };
    let record = |(id, written): (u64, &Map<toml::Value>)| {
        let mut record = Record { id, ..blank.clone() };
        for (field, value) in written {
            let known = blank.fields.iter().map(String::as_str);
            let unknown = |_| source.place(field).unknown("field", field.get_ref(), known);
            record.set(field.get_ref(), initial(field, value, source)?).map_err(unknown)?;
        }
        Ok(Value::from_object(record))
    };
    let records = Arc::new((1..).zip(&file.records).map(record).collect::<Result<_>>()?);
    Ok(Collection { blank, records })
}
