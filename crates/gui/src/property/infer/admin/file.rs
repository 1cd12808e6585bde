//! Writes what was found on admin pages as a property file.

use std::collections::BTreeSet;

use super::columns::Column;
use super::operations::Operation;
use super::records::Record;
use crate::property::draft::{Draft, Event, key, list, literal, unique_name};
use crate::property::field::FieldType;
use crate::property::infer::support::Support;
use crate::property::spec::{Kind, NAME};

pub(super) struct File {
    pub records: Vec<Record>,
    pub operations: Vec<Operation>,
    pub risky: Vec<Event>,
    pub is_persistent: bool,
    /// Whether the page keeps its progress bar when it has loaded.
    pub is_always_loading: bool,
}

impl File {
    /// The number of its operations and fields.
    pub fn size(&self) -> usize {
        self.operations.len() + self.records.iter().map(|record| record.fields.len()).sum::<usize>()
    }

    /// The text, and a line for each operation that has its support.
    pub fn write(&self, heading: &str, supports: &[Support]) -> (String, Vec<String>) {
        let (mut draft, mut lines, mut names) = (Draft::default(), Vec::new(), BTreeSet::new());
        draft.comment(heading);
        draft.text("other_events", "harmless");
        draft.events("risky", &self.risky);
        draft.line("stale = [{ key = \"BACK\" }]");
        if self.is_always_loading {
            draft.line("loading = '\"Loading\"'  # A progress bar is on most screens, and so tells nothing.");
        }
        for nth in BTreeSet::from_iter(self.operations.iter().map(|it| it.record)) {
            self.write_record(&mut draft, &self.records[nth]);
        }
        for (nth, Operation { record, kind, events, scope }) in self.operations.iter().enumerate() {
            let record = &self.records[*record];
            let name = unique_name(&format!("{} {}", kind.into_str(), record.data), " ", &mut names);
            draft.line("");
            if let Some(support) = supports.get(nth) {
                draft.comment(&format!("Support: {support}."));
                lines.push(format!("{name}: {support}"));
            }
            draft.line("[[operations]]");
            draft.text("name", &name);
            draft.text("kind", kind.into_str());
            draft.text("data", &record.data);
            draft.selectors("when", &record.on);
            draft.events("events", events);
            if *kind == Kind::Search {
                let mut matches = scope.fields.clone();
                matches.retain(|name| record.columns().any(|own| own.field.name == *name));
                draft.line(&format!("matches = {}\nnarrows = true", list(&matches)));
                if !scope.is_exact || matches != scope.fields {
                    draft.line("exact = false");
                }
            }
        }
        (draft.0, lines)
    }

    fn write_record(&self, draft: &mut Draft, record: &Record) {
        draft.data(&record.data);
        draft.text("rows", &record.rows);
        record.name.cell.iter().for_each(|cell| draft.text("name", &cell.selector));
        draft.selectors("on", &record.on);
        draft.line(&format!("page_size = {}\nscrolls = false", record.page_size));
        if !self.is_persistent {
            draft.line("persistent = false  # No change was seen to outlast a restart.");
        }
        for Column { field, cell, .. } in &record.fields {
            let marks = Vec::from_iter(
                field.shown_as.iter().map(|(value, mark)| format!("{} = {}", key(value), literal(mark))),
            );
            let keys = [
                Some(format!("type = {}", literal(field.kind.into_str()))).filter(|_| field.kind != FieldType::Text),
                cell.as_ref().map(|cell| format!("row = {}", literal(&cell.selector))),
                Some(format!("shown_as = {{ {} }}", marks.join(", "))).filter(|_| !marks.is_empty()),
                Some(format!("examples = {}", list(&field.examples))).filter(|_| !field.examples.is_empty()),
            ];
            let keys = Vec::from_iter(keys.into_iter().flatten()).join(", ");
            let table = if keys.is_empty() { "{}".to_owned() } else { format!("{{ {keys} }}") };
            draft.line(&format!("fields.{} = {table}", key(&field.name)));
        }
        for page in &record.pages {
            draft.line(&format!("\n[data.{}.pages.{}]", key(&record.data), page.role.into_str()));
            draft.selectors("on", &page.on);
            for name in record.columns().map(|column| &column.field.name) {
                let key = if name == NAME { NAME.to_owned() } else { format!("fields.{}", key(name)) };
                page.widgets.get(name).into_iter().for_each(|widget| draft.text(&key, widget));
            }
        }
    }
}
