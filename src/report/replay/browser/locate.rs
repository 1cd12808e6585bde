//! Chooses the locator for a widget: the first that finds nothing else on its screen.
//!
//! Roles and names come first, then texts, and then the developer's names and tags. Each is tried alone, and then
//! inside a row or another part of the page. A position is the last resort.

use itertools::Itertools;
use tracelode_core::secrets::has_token;

use super::locator::{Locator, Pattern, Step};
use super::page::Page;

/// The search is bounded: so many ancestors are tried as a scope, each by so many of its texts.
const MAX_SCOPES: usize = 16;
const MAX_TEXTS: usize = 3;
/// A longer text is prose, and a poor name.
const MAX_NAME: usize = 80;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    /// For the mouse, which may as well go to the widget's text.
    Point,
    Element,
    /// What the widget shows is under test, so it must not be found by that.
    Content,
}

pub(super) struct Search<'a> {
    pub page: &'a Page<'a>,
    pub target: usize,
    pub purpose: Purpose,
    /// Whether the target is known to have an address, if it is an `a`.
    pub is_link: bool,
    /// The page before the target came up. What a dialog covers is in the DOM, and not in the recording.
    pub behind: Option<&'a Page<'a>>,
}

fn has_letters(text: &str) -> bool {
    text.contains(char::is_alphabetic)
}

fn has_digits(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit())
}

fn is_name(text: &str) -> bool {
    !has_token(text) && text.chars().count() <= MAX_NAME
}

impl<'a> Search<'a> {
    pub fn new(page: &'a Page<'a>, target: usize, purpose: Purpose) -> Self {
        Search { page, target, purpose, is_link: false, behind: None }
    }

    /// `None` if the recording knows neither the tag nor any name.
    pub fn locator(&self) -> Option<Locator> {
        let mut steps = self.locate(self.target)?;
        if !matches!(steps.last(), Some(Step::Nth(_) | Step::Last)) {
            steps.push(Step::Visible);
        }
        Some(steps)
    }

    fn locate(&self, idx: usize) -> Option<Locator> {
        self.unique(idx).or_else(|| self.by_position(idx))
    }

    /// The frame or the dialog that a widget is in, which every locator starts from.
    fn layer(&self, idx: usize) -> Option<usize> {
        self.page.ancestors(idx).find(|&at| self.page.is_frame(at) || self.page.class(at) == "dialog")
    }

    fn inside(&self, scope: Option<usize>) -> Option<Locator> {
        let Some(scope) = scope else { return Some(Vec::new()) };
        let mut steps = self.locate(scope)?;
        steps.extend(self.page.is_frame(scope).then_some(Step::Frame));
        Some(steps)
    }

    fn ancestors(&self, idx: usize) -> impl Iterator<Item = usize> + use<'a> {
        let (page, layer) = (self.page, self.layer(idx));
        page.ancestors(idx).take_while(move |&at| Some(at) != layer && page.class(at) != "body").take(MAX_SCOPES)
    }

    fn is_hit(&self, idx: usize, found: usize) -> bool {
        found == idx || idx == self.target && self.purpose == Purpose::Point && self.captions(idx).contains(&found)
    }

    fn unique(&self, idx: usize) -> Option<Locator> {
        let (page, base, ways) = (self.page, self.inside(self.layer(idx))?, self.ways(idx));
        let rows = self.ancestors(idx).flat_map(|at| self.as_row(at)).collect_vec();
        let parts = self.ancestors(idx).flat_map(|at| self.as_part(at)).collect_vec();
        let cards = self.ancestors(idx).flat_map(|at| self.as_card(at)).collect_vec();
        let both = rows.iter().take(MAX_TEXTS).cartesian_product(&parts).map(|(row, part)| [&part[..], row].concat());
        let scopes = [&[Vec::new()], &rows[..], &parts, &both.collect_vec(), &cards].concat();
        let mut unique = ways
            .iter()
            .flat_map(|way| {
                // Numbers that tell two controls apart are a part of their names.
                let tried = if way.iter().any(Step::has_any_numbers) { 1 + rows.len() } else { scopes.len() };
                scopes[..tried].iter().map(|scope| [&base[..], scope, way].concat())
            })
            .filter(|steps| matches!(page.find(steps)[..], [found] if self.is_hit(idx, found)))
            .peekable();
        let first = unique.peek().cloned();
        unique.find(|steps| self.behind.is_none_or(|behind| behind.find(steps).is_empty())).or(first)
    }

    fn by_position(&self, idx: usize) -> Option<Locator> {
        let page = self.page;
        let is_child = |at: usize| page.is_cell(at) || page.is_item(at);
        let (scope, ways) = if is_child(idx) {
            (self.inside(page.widget(idx).parent)?, vec![vec![Step::Children]])
        } else {
            let near = self.ancestors(idx).find_map(|at| if is_child(at) { self.locate(at) } else { self.unique(at) });
            (near.or_else(|| self.inside(self.layer(idx)))?, self.ways(idx))
        };
        ways.into_iter().filter(|way| !way.iter().any(Step::has_any_numbers)).find_map(|way| {
            let mut steps = [&scope[..], &way].concat();
            let found = page.find(&steps);
            let nth = found.iter().position(|&it| self.is_hit(idx, it))?;
            if found.len() > 1 {
                steps.extend([Step::Visible, Step::Nth(nth)]);
            }
            Some(steps)
        })
    }

    /// What could find a widget inside some scope, the best first.
    fn ways(&self, idx: usize) -> Vec<Locator> {
        if idx != self.target {
            return [self.as_row(idx), self.as_part(idx), self.as_card(idx)].concat();
        }
        let page = self.page;
        let is_link = self.is_link || page.widget(idx).id().is_some_and(|id| id.starts_with("to-"));
        let role = page.role(idx).filter(|&role| role != "link" || is_link);
        // A symbol such as `×` says less than the developer's name, and is soon replaced with an icon.
        let is_symbol = page.widget(idx).caption().is_some_and(|it| !it.contains(char::is_alphanumeric));
        let mut ways = if is_symbol && !page.has_value(idx) { self.as_part(idx) } else { Vec::new() };
        ways.extend(self.by_label(idx, role));
        if self.purpose != Purpose::Content && !page.has_value(idx) {
            ways.extend(self.by_text(idx, role));
        }
        ways.extend(self.as_part(idx));
        ways.push(match role {
            _ if page.is_field(idx) => vec![Step::Field(None)],
            Some(role) => vec![Step::Role(role, None)],
            None if let Some(tag) = page.tag(idx) => vec![Step::Css(tag)],
            None => return ways,
        });
        ways
    }

    fn by_label(&self, idx: usize, role: Option<&'static str>) -> Vec<Locator> {
        let page = self.page;
        let label = page.description(idx).filter(|_| page.is_field(idx) || page.content(idx).is_empty());
        let Some(label) = label.filter(|label| !has_token(label)) else { return Vec::new() };
        let names = [Pattern::Part(label.into()), Pattern::Whole(label.into())].map(Some);
        // The recorder describes an icon by the words of its class.
        let may_be_icon = label.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == ' ');
        let steps = match (role, page.class(idx)) {
            // The browser names it after its button and its file.
            (_, "file") => Vec::new(),
            (_, "input" | "select") => names.map(Step::Field).to_vec(),
            (Some(role), class) if class != "a" && !(class == "button" && may_be_icon) => {
                names.map(|name| Step::Role(role, name)).to_vec()
            }
            _ => Vec::from_iter(page.tag(idx).map(|tag| Step::Titled { tag, title: label.into() })),
        };
        steps.into_iter().map(|step| vec![step]).collect()
    }

    fn by_text(&self, idx: usize, role: Option<&'static str>) -> Vec<Locator> {
        let page = self.page;
        let captions = self.captions(idx);
        let Some(text) = captions.first().and_then(|&it| page.whole_text(it)) else {
            let own = role.map(|role| Step::Role(role, None)).or(page.tag(idx).map(Step::Css));
            return own.map(|own| self.filtered(idx, &[own])).unwrap_or_default();
        };
        // A count in a caption, as in "3 more", is often what a fix changes. The first text of a row is its name.
        let heads_row =
            page.ancestors(idx).find(|&at| page.is_item(at)).is_some_and(|row| page.content(row).starts_with(text));
        let counted = (has_letters(text) && has_digits(text) && !heads_row).then(|| Pattern::AnyNumbers(text.into()));
        let part = (has_letters(text) || !has_digits(text)).then(|| Pattern::Part(text.into()));
        let mut ways = Vec::new();
        match role {
            Some(role) if page.is_item(idx) && matches!(role, "row" | "listitem") => {}
            // Its accessible name may be its description.
            Some(role) if page.description(idx).is_some_and(|it| !Pattern::Part(text.into()).fits(it)) => {
                let texts = counted.iter().chain(&part).cloned().map(Step::HasText);
                ways.extend(texts.map(|text| vec![Step::Role(role, None), text]));
            }
            Some(
                role @ ("button" | "link" | "tab" | "menuitem" | "option" | "treeitem" | "heading" | "checkbox"
                | "radio" | "switch"),
            ) => {
                let is_all = page.content(idx) == text && page.description(idx).is_none_or(|it| it.len() <= text.len());
                let caption = is_all.then(|| Pattern::Caption(text.into()));
                // A fix may add "Save as" beside "Save".
                let is_prefix = role == "button" && !text.contains(' ');
                let names = counted
                    .iter()
                    .cloned()
                    .chain(if is_prefix { [caption, part] } else { [part, caption] }.into_iter().flatten());
                ways.extend(names.map(|name| vec![Step::Role(role, Some(name))]));
            }
            _ => {}
        }
        ways.extend(counted.into_iter().chain([Pattern::Whole(text.into())]).map(|text| vec![Step::Text(text)]));
        ways.extend(self.as_row(idx).into_iter().chain(self.as_card(idx)));
        ways
    }

    /// The texts that are a widget's own, and not those of a control inside it.
    fn captions(&self, idx: usize) -> Vec<usize> {
        let page = self.page;
        let is_own = |&it: &usize| {
            let mut between = page.layout.screen().upwards(it).take_while(|&at| at != idx);
            page.whole_text(it).is_some_and(is_name) && !between.any(|at| page.is_control(at) || page.is_frame(at))
        };
        page.subtree(idx).filter(is_own).take(MAX_TEXTS).collect()
    }

    /// The steps that keep a scope by one of its texts. Numbers vary more than words, except as the head of a cell.
    fn filters(&self, scope: usize) -> Vec<Step> {
        let (page, own) = (self.page, self.page.subtree(self.target));
        let is_free = |it: &usize| !own.contains(it) || scope == self.target && self.purpose != Purpose::Content;
        let parts = page.subtree(scope).filter(|&it| is_free(&it) && page.class(it) != "button");
        let texts = parts.flat_map(|it| page.phrases(it).map(move |text| (it, text)));
        let texts = texts.filter(|(_, text)| is_name(text) && text.contains(char::is_alphanumeric)).take(MAX_SCOPES);
        let is_cell = page.is_cell(scope);
        let best = texts.sorted_by_key(|(_, text)| !is_cell && has_digits(text)).take(MAX_TEXTS);
        let both = |(it, text): (usize, &str)| {
            let part = has_letters(text).then(|| Step::HasText(Pattern::Part(text.into())));
            part.into_iter().chain((it != scope && page.whole_text(it).is_some()).then(|| Step::Has(text.into())))
        };
        best.flat_map(both).collect()
    }

    fn filtered(&self, scope: usize, way: &[Step]) -> Vec<Locator> {
        self.filters(scope).into_iter().map(|filter| [way, &[filter]].concat()).collect()
    }

    /// A row or a cell, by a text in it.
    fn as_row(&self, idx: usize) -> Vec<Locator> {
        let page = self.page;
        let way = match page.role(idx) {
            Some(role @ ("row" | "listitem")) => vec![Step::Role(role, None)],
            _ if page.is_cell(idx) => vec![Step::Css(page.class(idx).into())],
            _ if page.is_item(idx) => {
                let list = page.widget(idx).parent.and_then(|list| self.as_part(list).into_iter().next());
                let Some(list) = list.filter(|list| matches!(list[..], [Step::Named { .. }])) else {
                    return Vec::new();
                };
                [list, vec![Step::Children]].concat()
            }
            _ => return Vec::new(),
        };
        let ways = self.filtered(idx, &way);
        // In nested tables, the rows around a row and inside it have its text too.
        let ends = ways.iter().filter_map(|way| {
            let found = page.find(way);
            let is_nested = found.len() > 1 && found.windows(2).all(|it| page.subtree(it[0]).contains(&it[1]));
            let end =
                [(found.first(), Step::Nth(0)), (found.last(), Step::Last)].into_iter().find(|it| it.0 == Some(&idx));
            Some([&way[..], &[Step::Visible, end.filter(|_| is_nested)?.1]].concat())
        });
        ways.iter().cloned().chain(ends).collect()
    }

    /// A part of the page, by what it is and not by what it shows.
    fn as_part(&self, idx: usize) -> Vec<Locator> {
        let page = self.page;
        let role = page
            .role(idx)
            .filter(|role| ["navigation", "main", "tablist", "toolbar", "alert", "status"].contains(role));
        let mut steps = Vec::from_iter((page.class(idx) == "dialog").then_some(Step::Modal));
        steps.extend(role.map(|role| Step::Role(role, None)));
        if let Some(name) = page.name(idx) {
            // Other elements may have the name as a further class, but a fix may change the tag of a scope.
            let is_tag_known = page.certain_tag(idx).is_some() || page.has_value(idx);
            let mut tags = [Some(String::new()), page.tag(idx)];
            if is_tag_known && idx == self.target {
                tags.reverse();
            }
            steps.extend(tags.into_iter().flatten().map(|tag| Step::Named { tag, name: name.into() }));
        }
        let is_section = ["form", "table", "thead", "tbody", "header", "footer", "aside"].contains(&page.class(idx));
        steps.extend((is_section || page.is_frame(idx)).then(|| Step::Css(page.class(idx).into())));
        steps.into_iter().map(|step| vec![step]).collect()
    }

    /// One of several parts of the same name, by a text in it.
    fn as_card(&self, idx: usize) -> Vec<Locator> {
        let part = self.as_part(idx).into_iter().next().filter(|_| !self.page.is_frame(idx));
        part.map(|way| self.filtered(idx, &way)).unwrap_or_default()
    }
}
