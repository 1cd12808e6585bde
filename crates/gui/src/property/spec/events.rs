//! Compiles an event, such as `{ tap = "#save" }`.

use toml::Spanned;
use tracelode_core::trace::Direction;

use super::compile::{Result, mistake, position};
use super::file::Event;
use super::{Gesture, Pattern, Spec, Stage, Typing};
use crate::property::selector::Variable;

impl Spec {
    /// Events outside an operation, which give no variable a value.
    pub(super) fn patterns(&mut self, events: &[Spanned<Event>]) -> Result<Vec<Pattern>> {
        let pattern = |event| match self.stage(event, None, &[])? {
            Stage::Send { pattern, is_optional: false } if pattern.typing == Typing::Anything => Ok(pattern),
            _ => Err(mistake(event, "`read`, `as`, `text` and `optional` are only for the `events` of an operation")),
        };
        events.iter().map(pattern).collect()
    }

    /// `data` is the type that its operation acts on, and `variables` have a value by then.
    pub(super) fn stage(
        &mut self,
        spanned: &Spanned<Event>,
        data: Option<usize>,
        variables: &[Variable],
    ) -> Result<Stage> {
        let event = spanned.get_ref();
        let pages = [&event.page, &event.fill].into_iter().flatten();
        let gestures = [&event.tap, &event.hold, &event.double_tap, &event.type_in, &event.scroll, &event.read];
        let (is_typing, is_reading) = (event.type_in.is_some(), event.read.is_some());
        let misuses = [
            (
                gestures.into_iter().flatten().chain(pages.clone()).count() + usize::from(event.key.is_some()) != 1,
                "an event has exactly one of tap, hold, double_tap, type, key, scroll, read, page and fill",
            ),
            (event.key_in.is_some() && event.key.is_none(), "`in` is only for `key`"),
            (event.direction.is_some() != event.scroll.is_some(), "`scroll` and `direction` go together"),
            (event.text.is_some() && !is_typing, "`text` is only for `type`"),
            (event.variable.is_some() && !is_typing && !is_reading, "`as` is only for `type` and `read`"),
            (event.variable.is_some() && event.text.is_some(), "give `as` or `text`, and not both"),
            (event.field.is_some() && !is_typing, "`field` is only for `type`"),
            (
                event.field.is_some() && (event.variable.is_some() || event.text.is_some()),
                "`field` goes with neither `as` nor `text`",
            ),
            (
                data.is_none() && pages.clone().chain(&event.field).next().is_some(),
                "`page`, `fill` and `field` are only for the `events` of an operation",
            ),
            (event.variable.is_none() && is_reading, "`read` needs `as`: item, new or query"),
            (
                event.optional
                    && (is_reading || pages.clone().next().is_some() || event.key.is_some() && event.key_in.is_none()),
                "only an event on a widget can be optional",
            ),
        ];
        if let Some((_, cause)) = misuses.into_iter().find(|(applies, _)| *applies) {
            return Err(mistake(spanned, cause));
        }
        let data = data.map(|nth| &self.data[nth]);
        if let Some((given, data)) = pages.clone().next().zip(data) {
            let titles = Vec::from_iter(data.pages.iter().map(|page| page.title.as_str()));
            let page = position(given, "page", given.get_ref(), &titles)?;
            return Ok(Stage::Page { page, is_filled: event.fill.is_some() });
        }
        let fields = Vec::from_iter(data.iter().flat_map(|data| &data.fields).map(|field| field.name.as_str()));
        let field = event.field.as_ref().map(|it| position(it, "field", it.get_ref(), &fields)).transpose()?;
        let target = gestures.into_iter().chain([&event.key_in]).flatten().next();
        let target = target.map(|it| self.add_selector(it, it.get_ref(), variables)).transpose()?;
        if let (true, Some(from), Some(variable)) = (is_reading, target, event.variable) {
            return Ok(Stage::Read(from, variable));
        }
        let gesture = match event {
            Event { key: Some(key), .. } => Gesture::Key(key.to_ascii_uppercase().into()),
            Event { direction: Some(given), .. } => {
                let direction = Direction::ALL.into_iter().find(|it| it.into_str() == given);
                Gesture::Scroll(direction.ok_or_else(|| mistake(spanned, "a direction is up, down, left or right"))?)
            }
            Event { tap: Some(_), .. } => Gesture::Tap,
            Event { hold: Some(_), .. } => Gesture::Hold,
            Event { double_tap: Some(_), .. } => Gesture::DoubleTap,
            _ => Gesture::Type,
        };
        let typing = match (&event.text, event.variable) {
            (Some(text), _) if Variable::ALL.iter().any(|it| it.written() == text) => {
                return Err(mistake(spanned, format!("write as = \"{}\"", text.trim_matches(['{', '}']))));
            }
            (Some(text), _) => Typing::Given(text.clone()),
            (None, variable) => variable.map(Typing::Variable).or(field.map(Typing::Field)).unwrap_or(Typing::Anything),
        };
        Ok(Stage::Send { pattern: Pattern { gesture, target, typing }, is_optional: event.optional })
    }
}
