//! What a recorded screen says about the DOM, and which of its widgets a locator would find.
//!
//! A widget's class is its tag or its role, and its id is an attribute, a class or made from its caption. The script
//! in `crates/device/src/web/script` decides that.

use std::cmp::Reverse;
use std::ops::Range;

use itertools::Itertools;
use tracelode_core::secrets::has_token;
use tracelode_core::text::collapsed;
use tracelode_core::trace::{Flags, Layout, Widget};

use super::locator::{Pattern, Step};

/// Classes that are the role of that name.
const ROLES: [&str; 16] = [
    "button", "checkbox", "radio", "switch", "tab", "menuitem", "treeitem", "slider", "combobox", "tablist", "toolbar",
    "tooltip", "status", "alert", "main", "article",
];
/// Other classes that an element of any tag may have.
const LOOSE: [&str; 12] =
    ["ul", "menu", "tbody", "table", "tr", "td", "th", "li", "input", "dialog", "option", "progressbar"];
/// The classes of fields whose value is not typed as it is written.
const PICKERS: [&str; 7] = ["date", "time", "datetime", "month", "week", "color", "slider"];

pub(super) struct Page<'a> {
    pub layout: &'a Layout,
    /// The texts of all widgets in order, and where that of each starts.
    text: String,
    starts: Vec<usize>,
}

impl<'a> Page<'a> {
    pub fn new(layout: &'a Layout) -> Self {
        let mut page = Page { layout, text: String::new(), starts: vec![0] };
        for idx in page.all() {
            if let Some(text) = page.widget(idx).text.as_deref().filter(|_| !page.has_value(idx)) {
                page.text += &(collapsed(text) + " ");
            }
            page.starts.push(page.text.len());
        }
        page
    }

    pub fn all(&self) -> Range<usize> {
        0..self.layout.widgets().len()
    }

    /// The widget and those inside it.
    pub fn subtree(&self, idx: usize) -> Range<usize> {
        idx..self.layout.end(idx)
    }

    pub fn widget(&self, idx: usize) -> &'a Widget {
        &self.layout.widgets()[idx]
    }

    pub fn has(&self, idx: usize, flags: Flags) -> bool {
        self.widget(idx).flags.has(flags)
    }

    pub fn class(&self, idx: usize) -> &'a str {
        self.widget(idx).class.as_deref().unwrap_or_default()
    }

    /// From the inside out.
    pub fn ancestors(&self, idx: usize) -> impl Iterator<Item = usize> + use<'a> {
        self.layout.screen().upwards(idx).skip(1)
    }

    /// The text of a widget and those inside it, as the DOM has it: without what fields hold.
    pub fn content(&self, idx: usize) -> &str {
        self.text[self.starts[idx]..self.starts[self.layout.end(idx)]].trim()
    }

    pub fn own_text(&self, idx: usize) -> &str {
        self.text[self.starts[idx]..self.starts[idx + 1]].trim()
    }

    /// Its text, if that is all that it shows.
    pub fn whole_text(&self, idx: usize) -> Option<&str> {
        let text = self.own_text(idx);
        (!text.is_empty() && text == self.content(idx) && self.select_of(idx).is_none()).then_some(text)
    }

    /// The pieces of its text that stand together in the DOM. A text around a child is recorded without the gap, so
    /// only its words are sure to, and the longest come first.
    pub fn phrases(&self, idx: usize) -> impl Iterator<Item = &str> {
        let text = self.own_text(idx);
        let is_split = text != self.content(idx);
        let phrases = text.split(move |c| is_split && c == ' ').filter(move |_| self.select_of(idx).is_none());
        phrases.sorted_by_key(|phrase| Reverse(phrase.len()))
    }

    pub fn description(&self, idx: usize) -> Option<&'a str> {
        self.widget(idx).description.as_deref().filter(|it| !it.is_empty() && !has_token(it))
    }

    /// Whether its text is the value of a field or a select.
    pub fn has_value(&self, idx: usize) -> bool {
        self.is_picker(idx) || matches!(self.class(idx), "input" | "textarea" | "select" | "number" | "file")
    }

    pub fn is_picker(&self, idx: usize) -> bool {
        PICKERS.contains(&self.class(idx))
    }

    pub fn is_frame(&self, idx: usize) -> bool {
        matches!(self.class(idx), "iframe" | "frame")
    }

    pub fn is_cell(&self, idx: usize) -> bool {
        matches!(self.class(idx), "td" | "th") && self.widget(idx).parent.is_some_and(|row| self.class(row) == "tr")
    }

    /// Whether it is a child of a list, in the DOM too.
    pub fn is_item(&self, idx: usize) -> bool {
        self.widget(idx).parent.is_some_and(|list| matches!(self.class(list), "ul" | "ol" | "tbody" | "thead"))
    }

    pub fn is_control(&self, idx: usize) -> bool {
        self.has(idx, Flags::CLICKABLE) || self.has(idx, Flags::EDITABLE) || matches!(self.class(idx), "a" | "button")
    }

    pub fn select_of(&self, option: usize) -> Option<usize> {
        let is_option = self.class(option) == "option";
        is_option.then(|| self.ancestors(option).take(2).find(|&at| self.class(at) == "select")).flatten()
    }

    /// Whether the screen is one of the browser's own dialogs.
    pub fn is_browser_dialog(&self) -> bool {
        !self.all().is_empty() && self.class(0) == "dialog" && self.part_of_dialog("message").is_some()
    }

    pub fn part_of_dialog(&self, id: &str) -> Option<&'a Widget> {
        self.layout.widgets().iter().find(|it| it.parent == Some(0) && it.id() == Some(id))
    }

    /// An `a` is a link only if it has an address, which is not recorded.
    pub fn role(&self, idx: usize) -> Option<&'static str> {
        match self.class(idx) {
            "a" => Some("link"),
            "tr" => Some("row"),
            "li" => Some("listitem"),
            "nav" => Some("navigation"),
            "number" => Some("spinbutton"),
            "select" => Some("combobox"),
            "input" | "textarea" | "date" | "time" | "datetime" | "month" | "week" | "color" => Some("textbox"),
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => Some("heading"),
            "option" if self.select_of(idx).is_none() => Some("option"),
            class => ROLES.into_iter().find(|role| *role == class),
        }
    }

    pub fn is_field(&self, idx: usize) -> bool {
        matches!(self.role(idx), Some("textbox" | "combobox" | "spinbutton"))
    }

    /// The selector of the likeliest tag for its class.
    pub fn tag(&self, idx: usize) -> Option<String> {
        match self.class(idx) {
            "datetime" => Some("input[type=datetime-local]".into()),
            "slider" | "progressbar" | "menu" => None,
            class if self.is_picker(idx) || matches!(class, "file" | "number" | "checkbox" | "radio") => {
                Some(format!("input[type={class}]"))
            }
            class if ROLES.contains(&class) && !matches!(class, "button" | "main" | "article") => None,
            class => {
                let is_tag = class.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-');
                (is_tag && class.starts_with(char::is_alphabetic)).then(|| class.to_owned())
            }
        }
    }

    pub fn certain_tag(&self, idx: usize) -> Option<String> {
        self.tag(idx).filter(|tag| tag == self.class(idx) && !LOOSE.contains(&&**tag) && !ROLES.contains(&&**tag))
    }

    /// Its id, unless the recorder made that up from a column, an address, a value or a caption.
    pub fn name(&self, idx: usize) -> Option<&'a str> {
        let (widget, class) = (self.widget(idx), self.class(idx));
        let name = widget.id().filter(|name| !has_token(name))?;
        let caption = [&widget.text, &widget.description].into_iter().flatten().map(|it| it.to_lowercase());
        let is_caption = caption.into_iter().any(|caption| name.split('-').all(|word| caption.contains(word)));
        let is_made_up = matches!(class, "td" | "th" | "radio")
            || class == "a" && name.starts_with("to-")
            || is_caption && (self.role(idx).is_some() || self.has(idx, Flags::EDITABLE));
        (!is_made_up).then_some(name)
    }

    /// The widgets that these steps lead to, in order.
    pub fn find(&self, steps: &[Step]) -> Vec<usize> {
        let mut found: Option<Vec<usize>> = None;
        for step in steps {
            let scopes = found.take();
            let kept = |keep: &dyn Fn(usize) -> bool| scopes.iter().flatten().copied().filter(|&it| keep(it)).collect();
            found = Some(match step {
                Step::Visible | Step::Frame => kept(&|_| true),
                Step::HasText(pattern) => kept(&|idx| pattern.fits(self.content(idx))),
                Step::Has(text) => kept(&|idx| self.subtree(idx).skip(1).any(|it| self.whole_text(it) == Some(text))),
                Step::Nth(nth) => scopes.iter().flatten().copied().skip(*nth).take(1).collect(),
                Step::Last => scopes.iter().flatten().copied().last().into_iter().collect(),
                Step::Children => scopes.iter().flatten().flat_map(|&it| self.layout.children(Some(it))).collect(),
                search => self.inside(scopes.as_deref()).into_iter().filter(|&idx| self.fits(idx, search)).collect(),
            });
        }
        found.unwrap_or_default()
    }

    /// The widgets inside these or in the page, but not those in a further frame.
    fn inside(&self, scopes: Option<&[usize]>) -> Vec<usize> {
        let ranges = scopes.map_or(vec![self.all()], |all| all.iter().map(|&it| it + 1..self.layout.end(it)).collect());
        let (mut inside, mut idx) = (Vec::new(), 0);
        for range in ranges {
            idx = idx.max(range.start);
            while idx < range.end {
                inside.push(idx);
                idx = if self.is_frame(idx) { self.layout.end(idx) } else { idx + 1 };
            }
        }
        inside
    }

    fn fits(&self, idx: usize, search: &Step) -> bool {
        // Either of the two may be the accessible name.
        let is_called = |name: &Option<Pattern>| {
            let content = Some(self.content(idx)).filter(|_| !self.is_field(idx));
            name.as_ref().is_none_or(|name| content.into_iter().chain(self.description(idx)).any(|it| name.fits(it)))
        };
        let has_tag = |tag: &str| tag.is_empty() || self.tag(idx).as_deref() == Some(tag);
        match search {
            Step::Role(role, name) => self.role(idx) == Some(role) && is_called(name),
            Step::Field(name) => self.is_field(idx) && is_called(name),
            Step::Modal => self.class(idx) == "dialog",
            Step::Text(pattern) => self.whole_text(idx).is_some_and(|text| pattern.fits(text)),
            Step::Titled { tag, title } => {
                let holds = |it: usize| self.description(it) == Some(title);
                let is_holder = matches!(&**tag, "a" | "button") && self.class(idx) == tag;
                (holds(idx) || is_holder && self.subtree(idx).any(holds)) && has_tag(tag)
            }
            Step::Named { tag, name } => self.widget(idx).id() == Some(name) && has_tag(tag),
            Step::Css(tag) => has_tag(tag),
            _ => false,
        }
    }
}
