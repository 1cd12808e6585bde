//! What a test does for each recorded step.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use tracelode_core::text::collapsed;
use tracelode_core::trace::{Direction, Flags, Input, Layout, Point};
use tracelode_device::{sample_file, web_keys};

use super::super::input::Text;
use super::super::recorded::{Recorded, RecordedStep};
use super::super::rendered::{UNFOCUSED, UNKNOWN, UNPLACED, Written};
use super::aim;
use super::locate::{Purpose, Search};
use super::locator::Locator;
use super::page::Page;

/// Three quarters of the window, as the recorder scrolls.
const STRIDE: Point = (960, 600);
/// A longer text is pasted.
const MAX_TYPED: usize = 32;
/// How many screens back the page behind a dialog is looked for.
const MAX_BEHIND: usize = 10;

pub(super) enum Action {
    Open,
    /// Opens the app again, with its data.
    Restart,
    Reload,
    Back,
    Click(Locator, Click),
    ClickAt(Point),
    SetChecked(Locator, bool),
    /// The labels of all options that are to be selected.
    Select(Locator, Vec<String>),
    Focus(Locator),
    /// If it is only there to show a control, it need not be in reach of the mouse.
    Hover {
        over: Locator,
        is_forced: bool,
    },
    DragTo(Locator, Locator),
    DragBy(Locator, Point),
    Scroll(Locator, Point),
    ScrollAt(Point, Point),
    /// Key by key.
    Retype(Locator, Text),
    Fill(Locator, Text),
    /// Goes where the focus is.
    Type(Text),
    Upload(Locator, Option<File>),
    /// The keys have the web's names.
    Press(Option<Locator>, Vec<String>),
    /// These three come before the action that opens the dialog.
    WillAccept(Option<Text>),
    WillDismiss,
    WillChoose(File),
    /// Keeps the page's text, to compare it with later.
    Remember,
    /// Only the dialogs that come after this are checked.
    ForgetDialogs,
    Settle {
        keeps_mouse: bool,
    },
    Comment(String),
}

#[derive(Default)]
pub(super) struct Click {
    pub is_double: bool,
    pub is_right: bool,
    pub is_long: bool,
    /// Whether the element is disabled, or lets the mouse through.
    pub is_forced: bool,
    /// The web's name of a modifier.
    pub held: Option<String>,
    /// From the element's corner.
    pub position: Option<Point>,
}

pub(super) struct File {
    pub name: String,
    /// In Base64.
    pub sample: String,
}

impl File {
    pub fn named(name: &str) -> Written<Self> {
        let refused = "left out, because a file is uploaded by its name alone";
        let is_name = std::path::Path::new(name).file_name().is_some_and(|own| own == name);
        let sample = sample_file(name).ok().filter(|_| is_name).ok_or(refused)?;
        Ok(File { name: name.to_owned(), sample: BASE64_STANDARD.encode(sample) })
    }
}

pub(super) fn input_of(step: &RecordedStep) -> Option<Input> {
    let (kind, detail, point) = (step.kind.as_str(), step.detail.as_deref(), step.x.zip(step.y));
    Input::of_step(kind, step.target, step.text.as_deref(), detail)
        .or_else(|| Input::onto_point(kind, step.target?, point?))
        .or_else(|| Input::at_point(kind, point?, detail))
        .or_else(|| step.text.clone().filter(|_| kind == "set_text").map(Input::Type))
}

/// A step on a page, as opposed to one in a dialog of the browser.
pub(super) struct PageStep<'a> {
    pub recorded: &'a Recorded,
    pub nth: usize,
    pub page: &'a Page<'a>,
    /// What it typed, with variables for passwords.
    pub text: Option<&'a Text>,
}

impl PageStep<'_> {
    fn step(&self) -> &RecordedStep {
        &self.recorded.steps[self.nth]
    }

    fn after(&self) -> Option<&Layout> {
        self.recorded.layout(self.recorded.steps.get(self.nth + 1)?)
    }

    /// The last screen at this address that lacked the widget.
    fn behind(&self, idx: usize) -> Option<&Layout> {
        let selector = &self.page.layout.screen().selectors()[idx];
        let earlier = self.recorded.steps[..self.nth].iter().rev().take(MAX_BEHIND);
        let mut screens = earlier.take_while(|it| it.url == self.step().url).filter_map(|it| self.recorded.layout(it));
        screens.find(|layout| !layout.screen().selectors().contains(selector))
    }

    fn locate(&self, idx: usize, purpose: Purpose) -> Written<Locator> {
        let (step, behind) = (self.step(), self.behind(idx).map(Page::new));
        // A script may change the fragment, but what loads another page has an address.
        let [from, to] = [&step.url, &step.after_url].map(|url| url.as_deref().and_then(|it| it.split('#').next()));
        let is_link = step.target.is_some_and(|it| self.page.subtree(idx).contains(&it))
            && from.zip(to).is_some_and(|(from, to)| from != to);
        let search = Search { is_link, behind: behind.as_ref(), ..Search::new(self.page, idx, purpose) };
        search.locator().ok_or("left out, because nothing that was recorded names its element")
    }

    fn reveal(&self, idx: usize) -> Option<Action> {
        let over = self.locate(aim::host(self.page, idx)?, Purpose::Element).ok()?;
        Some(Action::Hover { over, is_forced: true })
    }

    fn click(&self, idx: usize, click: Click) -> Written<Vec<Action>> {
        let (page, target) = (self.page, aim::label(self.page, idx).or(aim::control(self.page, idx)).unwrap_or(idx));
        let locator = self.locate(target, Purpose::Point)?;
        let found = page.find(&locator);
        let position = aim::free_spot(page, target).filter(|_| target == idx && found == [idx]);
        // The label of a shape in a drawing is seldom what takes its clicks.
        let is_label = found.iter().any(|&it| matches!(page.class(it), "text" | "tspan"));
        let click = Click { position, is_forced: is_label || !page.has(target, Flags::ENABLED), ..click };
        Ok(self.reveal(target).into_iter().chain([Action::Click(locator, click)]).collect())
    }

    fn touch(&self, idx: usize) -> Written<Vec<Action>> {
        let page = self.page;
        let is_checked = page.has(idx, Flags::CHECKED);
        // `check` fails unless the box is still there and has changed.
        let toggles = |after: &Layout| {
            after.widgets().len() == page.all().len()
                && after.widgets()[idx].flags.has(Flags::CHECKABLE)
                && after.widgets()[idx].flags.has(Flags::CHECKED) != is_checked
        };
        let action = match page.class(idx) {
            _ if let Some(select) = page.select_of(idx) => {
                Action::Select(self.locate(select, Purpose::Element)?, self.chosen(select, idx))
            }
            "select" => Action::Focus(self.locate(idx, Purpose::Element)?),
            "checkbox" | "radio" if aim::label(page, idx).is_none() && self.after().is_some_and(toggles) => {
                Action::SetChecked(self.locate(idx, Purpose::Element)?, !is_checked)
            }
            _ => return self.click(idx, Click::default()),
        };
        Ok(vec![action])
    }

    /// In a select that takes several options, a touch toggles one. Only the screens tell whether it is such a select.
    fn chosen(&self, select: usize, option: usize) -> Vec<String> {
        let (page, options) = (self.page, self.page.subtree(select).skip(1));
        let selected_in = |layout: &Layout| {
            Vec::from_iter(options.clone().filter(|&it| layout.widgets()[it].flags.has(Flags::SELECTED)))
        };
        let is_same = |after: &&Layout| {
            options.clone().all(|it| after.widgets().get(it).is_some_and(|own| own.text == page.widget(it).text))
        };
        let before = selected_in(page.layout);
        let after = self.after().filter(is_same).map(selected_in);
        let stays = |after: Vec<usize>| after.len() > 1 || after.is_empty();
        let is_multiple = before.len() > 1 || after.is_some_and(stays);
        let chosen =
            options.filter(|it| if is_multiple { before.contains(it) != (*it == option) } else { *it == option });
        chosen.map(|it| collapsed(page.widget(it).text.as_deref().unwrap_or_default())).collect()
    }

    fn set_text(&self, idx: usize, typed: &str) -> Written<Action> {
        let (page, text) = (self.page, self.text.cloned().ok_or(UNKNOWN)?);
        let field = self.locate(idx, Purpose::Element)?;
        Ok(if page.class(idx) == "file" {
            Action::Upload(field, (!typed.is_empty()).then(|| File::named(typed)).transpose()?)
        } else if page.is_picker(idx) || typed.contains(char::is_control) || typed.chars().count() > MAX_TYPED {
            Action::Fill(field, text)
        } else {
            Action::Retype(field, text)
        })
    }

    /// Adds to `caveats` what makes the result inexact.
    pub fn actions(&self, caveats: &mut Vec<&'static str>) -> Written<Vec<Action>> {
        let (page, step) = (self.page, self.step());
        let input = input_of(step).ok_or(UNKNOWN)?;
        if input.target().is_some_and(|idx| !page.all().contains(&idx)) {
            return Err(UNPLACED);
        }
        let stride = |direction| match direction {
            Direction::Up => (0, -STRIDE.1),
            Direction::Down => (0, STRIDE.1),
            Direction::Left => (-STRIDE.0, 0),
            Direction::Right => (STRIDE.0, 0),
        };
        let action = match input {
            Input::Launch if step.url.is_some() && step.url == self.recorded.start_url => Action::Reload,
            Input::Launch => Action::Restart,
            Input::Touch(idx) => return self.touch(idx),
            Input::DoubleTouch(idx) => return self.click(idx, Click { is_double: true, ..Click::default() }),
            Input::LongTouch(idx) => return self.click(idx, Click { is_long: true, ..Click::default() }),
            Input::RightClick(idx) => return self.click(idx, Click { is_right: true, ..Click::default() }),
            Input::ModifiedTouch(idx, modifier) => {
                let held = web_keys(&format!("{}+A", modifier.into_str())).and_then(|keys| keys.into_iter().next());
                return self.click(idx, Click { held, ..Click::default() });
            }
            Input::Hover(idx) => Action::Hover { over: self.locate(idx, Purpose::Element)?, is_forced: false },
            Input::Drag(idx, to) => {
                let (source, from) = (self.locate(idx, Purpose::Element)?, page.widget(idx).centre());
                let drag = match aim::drop_target(page, idx, to).and_then(|it| self.locate(it, Purpose::Element).ok()) {
                    Some(target) => Action::DragTo(source, target),
                    None => Action::DragBy(source, (to.0.saturating_sub(from.0), to.1.saturating_sub(from.1))),
                };
                return Ok(self.reveal(idx).into_iter().chain([drag]).collect());
            }
            Input::SetText(idx, typed) => self.set_text(idx, &typed)?,
            Input::Scroll(idx, direction) if page.widget(idx).parent.is_none() => {
                Action::ScrollAt(page.widget(idx).centre(), stride(direction))
            }
            Input::Scroll(idx, direction) => Action::Scroll(self.locate(idx, Purpose::Content)?, stride(direction)),
            Input::Key(name, _) if name == "BACK" => Action::Back,
            Input::Key(name, target) => {
                let keys = web_keys(&name).ok_or("left out, because a browser lacks this key")?;
                Action::Press(target.map(|idx| self.locate(idx, Purpose::Element)).transpose()?, keys)
            }
            Input::Tap(point) => Action::ClickAt(point),
            Input::Swipe(point, direction) => Action::ScrollAt(point, stride(direction)),
            Input::Type(_) => {
                caveats.extend((step.kind == "set_text").then_some(UNFOCUSED));
                Action::Type(self.text.cloned().ok_or(UNKNOWN)?)
            }
        };
        Ok(vec![action])
    }
}
