//! A running browser: its tabs, the commands to the one in front, and what its events tell meanwhile.

mod events;

use std::path::Path;
use std::time::{Duration, Instant};

use chromiumoxide_cdp::cdp::browser_protocol::{browser, target};
use chromiumoxide_types::{CallId, Command};
use serde_json::Value;
use tracelode_core::{Error, Result};

use super::address::{Site, origin_of};
use super::chromium::{self, START};
use super::connection::{Connection, Message};
use super::console::Console;
use super::dialog::Dialog;
use super::traffic::Traffic;
use crate::process::Guarded;
use crate::{Fault, Options};

const CHECK: Duration = Duration::from_secs(3);

/// Why a command has no result.
#[derive(Debug, PartialEq)]
pub(super) enum Halt {
    /// A dialog holds up the page.
    Dialog,
    /// The browser refused, mostly because the page has given way to another.
    Refused(String),
    TimedOut,
    /// The process of the page has ended.
    Crashed,
    Device(Fault),
}

impl From<Fault> for Halt {
    fn from(fault: Fault) -> Self {
        Halt::Device(fault)
    }
}

impl From<Halt> for Fault {
    fn from(halt: Halt) -> Self {
        match halt {
            Halt::Dialog => Fault::Undelivered("a dialog is open".into()),
            Halt::Refused(why) => Fault::Lost(format!("the browser refused a command: {why}")),
            Halt::TimedOut => Fault::Lost("the browser did not answer in time".into()),
            Halt::Crashed => Fault::Lost("the process of the page ended".into()),
            Halt::Device(fault) => fault,
        }
    }
}

#[derive(Default)]
pub(super) struct Tab {
    session: String,
    /// Also the id of its main frame.
    id: String,
    /// The script contexts of its other frames.
    pub frames: Vec<i64>,
    /// Whether it has asked for a page that has not come yet.
    pub is_leaving: bool,
    /// The address that the browser's own error page stands in for.
    pub unreachable: Option<String>,
    has_crashed: bool,
}

pub(super) struct Tabs {
    connection: Connection,
    process: Guarded,
    options: Options,
    /// For every new document.
    script: String,
    /// In the order in which they opened. The last is in front.
    open: Vec<Tab>,
    /// Windows that a page has asked for, and that have not opened yet.
    pub promised: usize,
    pub keeps_in_scope: bool,
    /// The first page is in scope, whatever the patterns say.
    pub is_starting: bool,
    pub dialog: Option<Dialog>,
    pub console: Console,
    pub traffic: Traffic,
    /// A command whose answer is kept for later.
    pub ordered: Option<(CallId, Option<Message>)>,
}

impl Tabs {
    pub fn start(site: &Site, script: String, options: &Options) -> Result<Self> {
        let (process, connection, program) = chromium::start(&site.origins, options)?;
        let console = Console { origin: origin_of(&site.start), ..Console::default() };
        let mut tabs = Tabs {
            connection,
            process,
            options: options.clone(),
            script,
            open: Vec::new(),
            promised: 0,
            keeps_in_scope: false,
            is_starting: false,
            dialog: None,
            console,
            traffic: Traffic::default(),
            ordered: None,
        };
        match tabs.open_first() {
            Ok(()) => Ok(tabs),
            Err(halt) => {
                let (fault, said) = (Fault::from(halt), tabs.process.last_words());
                Err(Error::Failed(format!("could not start {}: {fault}; {said}", program.display())))
            }
        }
    }

    fn open_first(&mut self) -> Result<(), Halt> {
        let page = target::FilterEntry { r#type: Some("page".into()), exclude: None };
        let filter = Some(target::TargetFilter::new(vec![page]));
        self.tell_browser(&target::SetAutoAttachParams {
            flatten: Some(true),
            filter,
            ..target::SetAutoAttachParams::new(true, true)
        })?;
        self.tell_browser(&browser::SetDownloadBehaviorParams::new(browser::SetDownloadBehaviorBehavior::Deny))?;
        self.tell_browser(&target::CreateTargetParams::new("about:blank"))?;
        self.wait_until(self.options.timeout.max(START), |tabs| !tabs.open.is_empty())
    }

    /// For files that go when the browser does.
    pub fn folder(&self) -> &Path {
        self.process.folder()
    }

    pub fn timeout(&self) -> Duration {
        self.options.timeout
    }

    pub fn count(&self) -> usize {
        self.open.len()
    }

    pub fn front(&self) -> Result<&Tab, Fault> {
        self.open.last().ok_or_else(|| Fault::Lost("the browser's window was closed".into()))
    }

    /// Closes all but the first so many.
    pub fn close_from(&mut self, kept: usize) -> Result<(), Fault> {
        for tab in self.open.split_off(kept.min(self.open.len())) {
            self.dialog.take_if(|dialog| dialog.session == tab.session);
            self.tell_browser(&target::CloseTargetParams::new(tab.id))?;
        }
        Ok(())
    }

    pub fn tell_session(&mut self, session: Option<&str>, command: &impl Command) -> Result<CallId, Fault> {
        self.connection.send(session, command).map_err(gone)
    }

    fn tell_browser(&mut self, command: &impl Command) -> Result<CallId, Fault> {
        self.tell_session(None, command)
    }

    /// Sends a command to the tab in front, without waiting for it.
    pub fn tell(&mut self, command: &impl Command) -> Result<CallId, Fault> {
        let session = self.front()?.session.clone();
        self.tell_session(Some(&session), command)
    }

    pub fn ask(&mut self, command: &impl Command) -> Result<Value, Halt> {
        let id = self.tell(command)?;
        self.answer(id, self.options.timeout)
    }

    /// For a command to the tab that is in front now.
    pub fn answer(&mut self, id: CallId, patience: Duration) -> Result<Value, Halt> {
        let (deadline, session) = (Instant::now() + patience, self.front()?.session.clone());
        loop {
            match self.open.iter().find(|tab| tab.session == session) {
                None => return Err(Halt::Refused("the tab was closed".into())),
                Some(tab) if tab.has_crashed => return Err(Halt::Crashed),
                _ if self.dialog.as_ref().is_some_and(Dialog::blocks) => return Err(Halt::Dialog),
                _ => {}
            }
            if let Some(reply) = self.next(deadline)?.filter(|reply| reply.id == Some(id)) {
                return reply.error.map_or(Ok(reply.result), |error| Err(Halt::Refused(error.message)));
            }
        }
    }

    pub fn wait_until(&mut self, patience: Duration, is_done: impl Fn(&Tabs) -> bool) -> Result<(), Halt> {
        let deadline = Instant::now() + patience;
        while !is_done(self) {
            self.next(deadline)?;
        }
        Ok(())
    }

    /// A dialog holds up the answer, and a tab that has closed gives none.
    pub fn await_order(&mut self) {
        _ = self.wait_until(CHECK, |tabs| {
            !matches!(tabs.ordered, Some((_, None))) || tabs.dialog.as_ref().is_some_and(Dialog::blocks)
        });
    }

    /// Whether the browser's main process answers, whatever has become of the page.
    pub fn is_well(&mut self) -> bool {
        let Ok(id) = self.tell_browser(&browser::GetVersionParams::default()) else { return false };
        let deadline = Instant::now() + CHECK;
        std::iter::from_fn(|| self.next(deadline).ok()).flatten().any(|reply| reply.id == Some(id))
    }

    /// Takes in one message, and gives it if it is an answer.
    fn next(&mut self, deadline: Instant) -> Result<Option<Message>, Halt> {
        // A page that never stops talking must not put off the deadline.
        let is_late = Instant::now() > deadline;
        let message = self.connection.receive(deadline).map_err(gone)?.ok_or(Halt::TimedOut)?;
        match (message.id, &mut self.ordered) {
            (Some(id), Some((ordered, kept))) if id == *ordered => *kept = Some(message),
            (Some(_), _) => return Ok(Some(message)),
            (None, _) => self.handle(&message)?,
        }
        if is_late { Err(Halt::TimedOut) } else { Ok(None) }
    }
}

fn gone(error: std::io::Error) -> Fault {
    Fault::Lost(format!("the browser is gone: {error}"))
}
