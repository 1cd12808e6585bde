//! From the text of a property file to a [`Spec`], or to an error that points at its line.

use std::ops::Range;

use toml::Spanned;
use tracelode_core::text::{printable, suggestion};

use super::file::{File, OneOrMore, OtherEvents, Selectors, Text};
use super::{Sel, Spec};
use crate::property::selector::{Selector, Variable};

const MAX_SELECTORS: usize = 1000;

pub(super) struct Mistake {
    place: Range<usize>,
    cause: String,
}

pub(super) type Result<T> = std::result::Result<T, Mistake>;

pub(super) fn mistake<T>(at: &Spanned<T>, cause: impl Into<String>) -> Mistake {
    Mistake { place: at.span(), cause: cause.into() }
}

/// The position of a name among the `known` ones.
pub(super) fn position<T>(at: &Spanned<T>, what: &str, name: &str, known: &[&str]) -> Result<usize> {
    let unknown = || mistake(at, format!("there is no {what} `{name}`{}", suggestion(name, known.iter().copied())));
    known.iter().position(|it| *it == name).ok_or_else(unknown)
}

impl Spec {
    /// The error starts with `LINE:COLUMN: `, and quotes that line.
    pub fn parse(text: &str) -> std::result::Result<Spec, String> {
        let file = toml::from_str(text)
            .map_err(|error| Mistake { place: error.span().unwrap_or_default(), cause: error.message().to_owned() });
        file.and_then(|file| Spec::compile(&file)).map_err(|Mistake { place, cause }| {
            let (before, after) = text.split_at(text.floor_char_boundary(place.start));
            let (head, tail) =
                (before.rsplit('\n').next().unwrap_or_default(), after.lines().next().unwrap_or_default());
            let line: String = head.chars().chain(tail.chars()).take(200).collect();
            let (row, column) = (before.matches('\n').count() + 1, head.chars().count() + 1);
            format!("{row}:{column}: {}\n  {}", cause.trim_end(), printable(line.trim())).trim_end().to_owned()
        })
    }

    fn compile(file: &File) -> Result<Spec> {
        if file.operations.is_empty() {
            return Err(Mistake { place: 0..0, cause: "it has no [[operations]]".into() });
        }
        let are_others_harmless = file.other_events == Some(OtherEvents::Harmless);
        let mut spec = Spec { apps: file.apps.clone(), are_others_harmless, ..Spec::default() };
        spec.add_data(&file.data)?;
        file.operations.iter().try_for_each(|operation| spec.add_operation(operation))?;
        spec.harmless = spec.patterns(&file.harmless)?;
        spec.risky = spec.patterns(&file.risky)?;
        spec.stale = spec.patterns(&file.stale)?;
        spec.loading = spec.optional(file.loading.as_ref())?;
        Ok(spec)
    }

    pub(super) fn add_selector<T>(&mut self, at: &Spanned<T>, source: &str, variables: &[Variable]) -> Result<Sel> {
        let selector: Selector = source.parse().map_err(|cause: String| mistake(at, cause))?;
        if let Some((variable, _)) = selector.variable.filter(|(it, _)| !variables.contains(it)) {
            return Err(mistake(at, format!("{} has no value here", variable.written())));
        }
        if let Some(known) = self.selectors.iter().position(|known| *known == selector) {
            return Ok(known);
        } else if self.selectors.len() == MAX_SELECTORS {
            return Err(mistake(at, format!("a file may have at most {MAX_SELECTORS} selectors")));
        }
        self.selectors.push(selector);
        Ok(self.selectors.len() - 1)
    }

    pub(super) fn selector(&mut self, text: &Text) -> Result<Sel> {
        self.add_selector(text, text.get_ref(), &[])
    }

    pub(super) fn optional(&mut self, text: Option<&Text>) -> Result<Option<Sel>> {
        text.map(|text| self.selector(text)).transpose()
    }

    pub(super) fn conditions(&mut self, given: &Selectors, variables: &[Variable]) -> Result<Vec<Sel>> {
        let Some(given) = given else { return Ok(Vec::new()) };
        let sources = match given.get_ref() {
            OneOrMore::One(source) => std::slice::from_ref(source),
            OneOrMore::More(sources) => sources,
        };
        sources.iter().map(|source| self.add_selector(given, source, variables)).collect()
    }
}
