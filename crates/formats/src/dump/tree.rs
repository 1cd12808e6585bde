//! One XML document as a screen.

use memchr::{memchr, memmem};
use quick_xml::Reader;
use quick_xml::errors::{Error, IllFormedError, SyntaxError};
use quick_xml::events::{BytesStart, Event};
use tracelode_core::trace::{Layout, LayoutError, Widget};

use super::ScreenTree;
use super::element::{Element, Key};
use super::terminal::quote;
use super::value::Repair;

/// The outermost element of a dump.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Root {
    Hierarchy,
    /// From `uiautomator dump --windows`.
    Displays,
    AppiumAut,
    /// WebDriverAgent's own source has no wrapper.
    IosApplication,
}

impl Root {
    const WRAPPERS: [(Root, &str); 3] =
        [(Root::Hierarchy, "<hierarchy"), (Root::Displays, "<displays"), (Root::AppiumAut, "<AppiumAUT")];

    /// The root whose tag `xml` starts with.
    pub fn at(xml: &str) -> Option<Root> {
        let ends_name = |rest: &str| rest.bytes().next().is_none_or(|byte| b" \t\r\n/>".contains(&byte));
        let wrapper = Self::WRAPPERS.iter().find(|(_, tag)| xml.strip_prefix(tag).is_some_and(ends_name));
        let is_ios = xml.starts_with("<XCUIElementTypeApplication") || xml.starts_with("<UIAApplication");
        wrapper.map(|&(root, _)| root).or(is_ios.then_some(Root::IosApplication))
    }

    /// The first root from `at` on that is not in a comment.
    pub fn find(text: &str, mut at: usize) -> Option<(usize, Root)> {
        loop {
            at += memchr(b'<', &text.as_bytes()[at..])?;
            if let Some(root) = Root::at(&text[at..]) {
                return Some((at, root));
            }
            at += if text[at..].starts_with("<!--") { text[at..].find("-->")? } else { 1 };
        }
    }

    /// Where the next dump starts, for a root that cannot hold one like itself.
    pub fn next_of_its_kind(self, text: &str, start: usize) -> Option<usize> {
        let (_, tag) = Self::WRAPPERS.iter().find(|&&(root, _)| root == self)?;
        let mut starts = memmem::find_iter(&text.as_bytes()[start + 1..], tag).map(|at| start + 1 + at);
        starts.find(|&at| Root::at(&text[at..]).is_some())
    }
}

pub struct Document {
    pub format: &'static str,
    pub screen: ScreenTree,
    /// The offset just past the root.
    pub end: usize,
    /// The first offset, problem and cause of each kind of repair, in order.
    pub repairs: Vec<(usize, &'static str, String)>,
}

pub struct Fault {
    pub offset: usize,
    pub problem: &'static str,
    pub cause: String,
}

impl Fault {
    fn damaged(offset: usize, cause: impl Into<String>) -> Self {
        Fault { offset, problem: "damaged_file", cause: cause.into() }
    }

    fn too_large(offset: usize, limit: LayoutError) -> Self {
        Fault { offset, problem: "too_large", cause: limit.to_string() }
    }
}

/// Reads the root element at `start`.
pub fn read(text: &str, start: usize, root: Root) -> Result<Document, Fault> {
    let cut = || Fault::damaged(text.len(), "the XML is cut off before its elements are closed");
    let mut reader = Reader::from_str(&text[start..]);
    reader.config_mut().allow_dangling_amp = true;
    let mut tree = Builder::new(root);
    loop {
        let at = start + reader.buffer_position() as usize;
        match reader.read_event() {
            Ok(Event::Start(tag)) => tree.open(&tag, at)?,
            Ok(Event::Empty(tag)) => {
                tree.open(&tag, at)?;
                tree.close();
            }
            Ok(Event::End(_)) => tree.close(),
            Ok(Event::Text(text)) if text.trim_ascii().is_empty() => {}
            Ok(Event::Text(_) | Event::CData(_) | Event::GeneralRef(_)) => tree.note(Repair::StrayText, at),
            Ok(Event::Eof) => return Err(cut()),
            Ok(_) => {}
            Err(Error::Syntax(SyntaxError::InvalidBangMarkup)) => {
                return Err(Fault::damaged(at, "`<!` starts no comment"));
            }
            Err(Error::Syntax(_)) => {
                return Err(Fault::damaged(at, "the XML is cut off in this tag, or a quote in it is not closed"));
            }
            Err(Error::IllFormed(IllFormedError::MismatchedEndTag { expected, found })) => {
                let cause = format!("{} is closed while {} is open", quote(&found), quote(&expected));
                return Err(Fault::damaged(at, cause));
            }
            Err(error) => {
                return Err(Fault::damaged(at, format!("the XML is malformed: {}", quote(&error.to_string()))));
            }
        }
        if tree.open_widgets.is_empty() && tree.open_wrappers.is_empty() {
            return tree.finish(start + reader.buffer_position() as usize);
        }
    }
}

/// How well a window stands for the screen: whether it is the active one, whether it is an app's, and its area.
type Claim = (bool, bool, u64);

struct Builder {
    root: Root,
    format: &'static str,
    widgets: Vec<Widget>,
    open_widgets: Vec<usize>,
    /// For each open element that is not a widget, whether it is within the active window.
    open_wrappers: Vec<bool>,
    owner: Option<(Claim, String)>,
    /// Each kind with its first offset and its count.
    repairs: Vec<(Repair, usize, usize)>,
}

impl Builder {
    fn new(root: Root) -> Self {
        let format = if matches!(root, Root::AppiumAut | Root::IosApplication) { "appium-ios" } else { "uiautomator" };
        let (widgets, open_widgets, open_wrappers, repairs) = Default::default();
        Builder { root, format, widgets, open_widgets, open_wrappers, owner: None, repairs }
    }

    fn open(&mut self, tag: &BytesStart, at: usize) -> Result<(), Fault> {
        let name = tag.name().into_inner();
        if name.is_empty() || name.contains(['<', '"', '=']) {
            return Err(Fault::damaged(at, "this tag has no proper name"));
        }
        let mut element = Element::read(tag).map_err(|cause| Fault::damaged(at, cause))?;
        let parent = self.open_widgets.last().copied();
        if self.open_widgets.len().max(self.open_wrappers.len()) > Layout::MAX_DEPTH {
            return Err(Fault::too_large(at, LayoutError::TooDeep));
        }
        let is_active = self.open_wrappers.last() == Some(&true);
        if parent.is_none() && matches!(name, "hierarchy" | "displays" | "display" | "window" | "AppiumAUT") {
            if name == "hierarchy" && element.raw(Key::Class).is_some() {
                self.format = "appium";
            }
            self.open_wrappers.push(element.flag(Key::Active).unwrap_or(is_active));
            return Ok(());
        }
        if self.widgets.len() == Layout::MAX_WIDGETS {
            return Err(Fault::too_large(at, LayoutError::TooLarge));
        }
        let is_android = matches!(self.root, Root::Hierarchy | Root::Displays);
        if is_android && name != "node" {
            self.format = "appium";
        }
        let widget = if is_android { element.android_widget(parent) } else { element.ios_widget(parent) };
        if (parent.is_none() || self.owner.is_none())
            && let Some(package) = element.text(if is_android { Key::Package } else { Key::BundleId })
        {
            let [left, top, right, bottom] = widget.bounds;
            let area = u64::from(left.abs_diff(right)) * u64::from(top.abs_diff(bottom));
            let claim = (is_active, package != "com.android.systemui", area);
            if self.owner.as_ref().is_none_or(|(best, _)| claim > *best) {
                self.owner = Some((claim, package));
            }
        }
        element.repairs.into_iter().for_each(|repair| self.note(repair, at));
        self.open_widgets.push(self.widgets.len());
        self.widgets.push(widget);
        Ok(())
    }

    fn close(&mut self) {
        if self.open_widgets.pop().is_none() {
            self.open_wrappers.pop();
        }
    }

    fn note(&mut self, repair: Repair, at: usize) {
        match self.repairs.iter_mut().find(|(kind, ..)| *kind == repair) {
            Some((.., count)) => *count += 1,
            None => self.repairs.push((repair, at, 1)),
        }
    }

    fn finish(self, end: usize) -> Result<Document, Fault> {
        let layout = Layout::new(self.widgets).map_err(|limit| Fault::too_large(end, limit))?;
        let repairs = self.repairs.into_iter().map(|(repair, at, count)| {
            let (problem, cause) = repair.problem_and_cause();
            (at, problem, if count == 1 { cause.to_owned() } else { format!("{cause} ({count} times in this screen)") })
        });
        let screen = ScreenTree { package: self.owner.map(|(_, package)| package), activity: None, layout };
        Ok(Document { format: self.format, screen, end, repairs: repairs.collect() })
    }
}
