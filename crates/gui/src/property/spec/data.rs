//! Compiles the tables `[data.NAME]`.
use std::collections::BTreeMap;

use strum::VariantArray;
use toml::Spanned;

use super::compile::{Result, mistake, position};
use super::fields::fields;
use super::file::{self, FlagValues};
use super::{Bits, Data, Duplicates, Spec, View};
use crate::property::names::{Awkward, name};

pub(super) fn bits(given: &FlagValues, flags: &[&str]) -> Result<Bits> {
    let Some(given) = given else { return Ok(Bits::default()) };
    given.get_ref().iter().try_fold(Bits::default(), |bits, (flag, &is_set)| {
        let bit = 1 << position(given, "flag", flag, flags)?;
        Ok(bits.with(Bits { known: bit, set: if is_set { bit } else { 0 } }))
    })
}

impl Spec {
    pub(super) fn add_data(&mut self, all: &BTreeMap<String, Spanned<file::Data>>) -> Result<()> {
        let names: Vec<&str> = all.keys().map(String::as_str).collect();
        for (own, spanned) in all {
            let given = spanned.get_ref();
            let inside = given.inside.as_ref().map(|inside| {
                let container = position(inside, "data type", inside.get_ref(), &names)?;
                let has_open = all[inside.get_ref()].get_ref().open.is_some();
                let cause = format!("[data.{}] needs `open`: the widget that names the open one", inside.get_ref());
                if has_open { Ok(container) } else { Err(mistake(inside, cause)) }
            });
            if let (Some(top), None) = (&given.top, &given.open) {
                return Err(mistake(top, "`top` is what the widget `open` says, so it needs `open`"));
            } else if given.flags.len() > u32::BITS as usize {
                return Err(mistake(spanned, format!("a data type may have at most {} flags", u32::BITS)));
            }
            let flags: Vec<&str> = given.flags.keys().map(String::as_str).collect();
            let count = |spec: &mut Spec, it: &file::Count| Ok((spec.selector(&it.from)?, bits(&it.only, &flags)?));
            let data = Data {
                name: own.clone(),
                flags: given
                    .flags
                    .iter()
                    .map(|(flag, it)| Ok((flag.clone(), self.selector(it)?)))
                    .collect::<Result<_>>()?,
                fields: fields(given)?,
                cells: self.cells(given)?,
                pages: self.pages(given)?,
                page_size: given.page_size.map(usize::from),
                views: self.views(spanned, &flags)?,
                counts: given.counts.iter().map(|it| count(self, it)).collect::<Result<_>>()?,
                scrolls: given.scrolls,
                is_persistent: given.persistent.unwrap_or(true),
                duplicates: given.duplicates.unwrap_or(Duplicates::Allowed),
                awkward: given.awkward.clone().unwrap_or(Awkward::VARIANTS.into()),
                inside: inside.transpose()?,
                open: self.optional(given.open.as_ref())?,
                top: given.top.as_ref().map(|top| name(top.get_ref())),
            };
            self.data.push(data);
        }
        Ok(())
    }

    fn views(&mut self, spanned: &Spanned<file::Data>, flags: &[&str]) -> Result<Vec<View>> {
        let data = spanned.get_ref();
        let is_listed = data.rows.is_some() || data.name.is_some() || data.on.is_some() || data.unless.is_some();
        let plain = (data.views.is_empty() && is_listed).then(|| Spanned::new(spanned.span(), file::View::default()));
        let view = |spanned: &Spanned<file::View>| {
            let given = spanned.get_ref();
            let rows = given.rows.as_ref().or(data.rows.as_ref());
            let rows =
                rows.ok_or_else(|| mistake(spanned, "this needs `rows`: a selector with one widget for each item"))?;
            // Other rows have other parts, and are on another screen.
            let shared = Some(data).filter(|_| given.rows.is_none());
            let (mut on, mut unless) = (self.conditions(&given.on, &[])?, self.conditions(&given.unless, &[])?);
            if let Some(data) = shared {
                on.extend(self.conditions(&data.on, &[])?);
                unless.extend(self.conditions(&data.unless, &[])?);
            }
            Ok(View {
                on,
                unless,
                rows: self.selector(rows)?,
                name: self.optional(given.name.as_ref().or(shared.and_then(|data| data.name.as_ref())))?,
                only: bits(&given.only, flags)?,
                is_partial: given.partial || data.page_size.is_some(),
                is_deep: given.deep,
            })
        };
        data.views.iter().chain(&plain).map(view).collect()
    }
}
