//! One XML element as a widget.

use std::borrow::Cow;

use quick_xml::events::BytesStart;
use tracelode_core::trace::{Flags, Widget};

use super::value::{Repair, decode};

/// Declares the attributes that are read, so that finding one is an index and not a search.
macro_rules! keys {
    ($($key:ident = $name:literal),* $(,)?) => {
        #[derive(Clone, Copy)]
        pub enum Key { $($key),* }

        impl Key {
            const COUNT: usize = [$($name),*].len();

            fn named(name: &str) -> Option<Key> {
                match name {
                    $($name => Some(Key::$key),)*
                    _ => None,
                }
            }
        }
    };
}

keys! {
    Class = "class", Package = "package", ResourceId = "resource-id", Text = "text", ContentDesc = "content-desc",
    Bounds = "bounds", Displayed = "displayed", VisibleToUser = "visible-to-user", Enabled = "enabled",
    Clickable = "clickable", LongClickable = "long-clickable", Scrollable = "scrollable", Checkable = "checkable",
    Editable = "editable", Checked = "checked", Selected = "selected", Focused = "focused", Password = "password",
    Active = "active", Type = "type", Name = "name", Label = "label", Value = "value", Visible = "visible",
    X = "x", Y = "y", Width = "width", Height = "height", Traits = "traits", BundleId = "bundleId",
}

pub struct Element<'a> {
    tag: &'a str,
    values: [Option<Cow<'a, str>>; Key::COUNT],
    pub repairs: Vec<Repair>,
}

impl<'a> Element<'a> {
    pub fn read(start: &'a BytesStart) -> Result<Self, String> {
        let mut values = [const { None }; Key::COUNT];
        // The reader's own check for duplicates compares names that are of no interest here.
        for attribute in start.attributes().with_checks(false) {
            let attribute = attribute.map_err(|_| "an attribute of this element is not name=\"value\"")?;
            let name = attribute.key.into_inner();
            if name.contains(['<', '"', '\'']) {
                return Err("this element breaks off in the middle".to_owned());
            }
            if Key::named(name).is_some_and(|key| values[key as usize].replace(attribute.value).is_some()) {
                return Err(format!("this element has `{name}` twice"));
            }
        }
        Ok(Element { tag: start.name().into_inner(), values, repairs: Vec::new() })
    }

    pub fn raw(&self, key: Key) -> Option<&str> {
        self.values[key as usize].as_deref().filter(|value| !value.is_empty())
    }

    pub fn text(&mut self, key: Key) -> Option<String> {
        let raw = self.values[key as usize].as_deref().filter(|value| !value.is_empty())?;
        Some(decode(raw, &mut self.repairs).into_owned())
    }

    pub fn flag(&mut self, key: Key) -> Option<bool> {
        let raw = self.raw(key)?;
        let is = |words: [&str; 2]| words.iter().any(|word| raw.eq_ignore_ascii_case(word));
        let flag = if is(["false", "0"]) { Some(false) } else { is(["true", "1"]).then_some(true) };
        self.repairs.extend(flag.is_none().then_some(Repair::Flag));
        flag
    }

    fn flags(&mut self, keys: &[(Flags, Key)], default: bool) -> Flags {
        keys.iter().fold(Flags::default(), |all, &(flag, key)| all | flag.when(self.flag(key).unwrap_or(default)))
    }

    fn bounds_or_zeros(&mut self, bounds: Option<[i32; 4]>) -> [i32; 4] {
        self.repairs.extend(bounds.is_none().then_some(Repair::Bounds));
        bounds.unwrap_or_default()
    }

    pub fn android_widget(&mut self, parent: Option<usize>) -> Widget {
        const EDITORS: [&str; 3] = ["EditText", "AutoCompleteTextView", "SearchAutoComplete"];
        const STATED: [(Flags, Key); 9] = [
            (Flags::CLICKABLE, Key::Clickable),
            (Flags::LONG_CLICKABLE, Key::LongClickable),
            (Flags::SCROLLABLE, Key::Scrollable),
            (Flags::CHECKABLE, Key::Checkable),
            (Flags::EDITABLE, Key::Editable),
            (Flags::CHECKED, Key::Checked),
            (Flags::SELECTED, Key::Selected),
            (Flags::FOCUSED, Key::Focused),
            (Flags::PASSWORD, Key::Password),
        ];
        // Appium's tag is the class with `$` and the like replaced, so the attribute is the better source.
        let class = self.text(Key::Class).or_else(|| (self.tag != "node").then(|| self.tag.to_owned()));
        let is_editor = class.as_ref().is_some_and(|class| EDITORS.iter().any(|name| class.ends_with(name)));
        let is_visible = self.flag(Key::Displayed).or(self.flag(Key::VisibleToUser)).unwrap_or(true);
        // A toast has no bounds.
        let bounds = self.raw(Key::Bounds).map_or(Some([0; 4]), corners);
        Widget {
            parent,
            class,
            resource_id: self.text(Key::ResourceId),
            text: self.text(Key::Text),
            description: self.text(Key::ContentDesc),
            bounds: self.bounds_or_zeros(bounds),
            flags: self.flags(&STATED, false)
                | self.flags(&[(Flags::ENABLED, Key::Enabled)], true)
                | Flags::VISIBLE.when(is_visible)
                | Flags::EDITABLE.when(is_editor),
        }
    }

    pub fn ios_widget(&mut self, parent: Option<usize>) -> Widget {
        let class = self.text(Key::Type).unwrap_or_else(|| self.tag.to_owned());
        let kind = class.strip_prefix("XCUIElementType").or(class.strip_prefix("UIA")).unwrap_or(&class);
        let mut flags = abilities(kind)
            | self.flags(&[(Flags::VISIBLE, Key::Visible), (Flags::ENABLED, Key::Enabled)], true)
            | self.flags(&[(Flags::SELECTED, Key::Selected), (Flags::FOCUSED, Key::Focused)], false)
            | Flags::SELECTED.when(self.raw(Key::Traits).is_some_and(|traits| traits.contains("Selected")));
        let (name, mut label, mut text) = (self.text(Key::Name), self.text(Key::Label), self.text(Key::Value));
        // `name` is the accessibility identifier, or a copy of the label where there is none.
        let resource_id = name.filter(|name| Some(name) != label.as_ref());
        // `value` doubles as the state of a switch and of a button.
        match (flags.has(Flags::CHECKABLE), kind, text.as_deref()) {
            (true, _, Some("0" | "false")) => text = None,
            (true, _, Some("1" | "true")) => (text, flags) = (None, flags | Flags::CHECKED),
            (_, "Button", Some("1")) => (text, flags) = (None, flags | Flags::SELECTED),
            (_, "StaticText", None) => text = label.take(),
            _ => {}
        }
        let description = label.filter(|label| Some(label) != text.as_ref());
        let bounds = self.bounds_or_zeros(self.frame());
        Widget { parent, class: Some(class), resource_id, text, description, bounds, flags }
    }

    fn frame(&self) -> Option<[i32; 4]> {
        let number = |key| self.raw(key).map_or(Some(0.0), |raw| raw.parse::<f64>().ok());
        let (x, y) = (number(Key::X)?, number(Key::Y)?);
        let edges = [x, y, x + number(Key::Width)?, y + number(Key::Height)?];
        // An element that has no frame lies at infinity.
        Some(if edges.iter().all(|edge| edge.is_finite()) { edges.map(|edge| edge.round() as i32) } else { [0; 4] })
    }
}

/// Reads `[left,top][right,bottom]`.
fn corners(bounds: &str) -> Option<[i32; 4]> {
    let (first, second) = bounds.trim().strip_prefix('[')?.strip_suffix(']')?.split_once("][")?;
    let ((left, top), (right, bottom)) = (first.split_once(',')?, second.split_once(',')?);
    let edge = |digits: &str| digits.trim().parse().ok();
    Some([edge(left)?, edge(top)?, edge(right)?, edge(bottom)?])
}

/// iOS does not say what an element handles, so its type has to.
fn abilities(kind: &str) -> Flags {
    match kind {
        "Button" | "Cell" | "TableCell" | "CollectionCell" | "Link" | "Key" | "Icon" | "Tab" | "MenuItem"
        | "MenuButton" | "PopUpButton" | "ToolbarButton" | "Slider" | "Stepper" | "PageIndicator" => Flags::CLICKABLE,
        "Switch" | "Toggle" | "CheckBox" | "RadioButton" => Flags::CLICKABLE | Flags::CHECKABLE,
        "TextField" | "SearchField" | "SearchBar" | "TextView" => Flags::CLICKABLE | Flags::EDITABLE,
        "SecureTextField" => Flags::CLICKABLE | Flags::EDITABLE | Flags::PASSWORD,
        "ScrollView" | "Table" | "TableView" | "CollectionView" | "WebView" | "PickerWheel" => Flags::SCROLLABLE,
        _ => Flags::default(),
    }
}
