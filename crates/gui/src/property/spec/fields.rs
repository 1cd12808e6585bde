//! Compiles the `fields` of a data type, and the `pages` that show one item.

use toml::Spanned;

use super::compile::{Result, mistake, position};
use super::{NAME, Page, Sel, Spec, file};
use crate::property::field::{FALSE, Field, FieldType, TRUE};
use crate::property::names::name;

pub(super) fn fields(data: &file::Data) -> Result<Vec<Field>> {
    let field = |(own, spanned): (&String, &Spanned<file::Field>)| {
        let given = spanned.get_ref();
        let is_typed = matches!(given.kind, FieldType::Text | FieldType::Number);
        let is_on_page = data.pages.values().any(|page| page.get_ref().fields.contains_key(own));
        let misuses = [
            (own == NAME, "every item has a name already; give its widget as `name`"),
            (!given.examples.is_empty() && !is_typed, "`examples` is only for a text or a number"),
            (
                given.kind == FieldType::Switch && given.shown_as.keys().any(|it| it != TRUE && it != FALSE),
                "the values of a switch are true and false",
            ),
            (
                given.row.is_some() && data.rows.is_none() && data.views.is_empty(),
                "`row` needs a data type with `rows`",
            ),
            (
                given.row.is_none() && !is_on_page,
                "nothing shows it; give it a `row`, or list it in the `fields` of a page",
            ),
        ];
        if let Some((_, cause)) = misuses.into_iter().find(|(applies, _)| *applies) {
            return Err(mistake(spanned, format!("field `{own}`: {cause}")));
        }
        let shown_as = given.shown_as.iter().map(|(value, shown)| (name(value), name(shown))).collect();
        Ok(Field { name: own.clone(), kind: given.kind, shown_as, examples: given.examples.clone() })
    };
    data.fields.iter().map(field).collect()
}

impl Spec {
    pub(super) fn cells(&mut self, data: &file::Data) -> Result<Vec<Option<Sel>>> {
        data.fields.values().map(|field| self.optional(field.get_ref().row.as_ref())).collect()
    }

    pub(super) fn pages(&mut self, data: &file::Data) -> Result<Vec<Page>> {
        let names: Vec<&str> = data.fields.keys().map(String::as_str).collect();
        let page = |(own, spanned): (&String, &Spanned<file::Page>)| {
            let given = spanned.get_ref();
            let mut fields = vec![None; names.len()];
            for (field, widget) in &given.fields {
                fields[position(widget, "field", field, &names)?] = Some(self.selector(widget)?);
            }
            let on = self.conditions(&given.on, &[])?;
            if on.is_empty() {
                return Err(mistake(spanned, format!("page `{own}` needs `on`: what tells it from other screens")));
            }
            let (unless, name) = (self.conditions(&given.unless, &[])?, self.optional(given.name.as_ref())?);
            Ok(Page { title: own.clone(), on, unless, name, fields })
        };
        data.pages.iter().map(page).collect()
    }
}
