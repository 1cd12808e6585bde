//! The DevTools protocol on the browser's pipe, which unlike a port no other program can reach.
//!
//! Commands have the types of `chromiumoxide_cdp`. Answers and events are read only as far as they are needed, since
//! its types refuse a whole message for one value that a newer browser has added.

use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use chromiumoxide_types::{CallId, Command, MethodCall};
use serde::Deserialize;
use serde_json::Value;

pub(super) struct Connection {
    stream: BufReader<UnixStream>,
    /// The start of a message whose end has not come yet.
    partial: Vec<u8>,
    sent: usize,
}

/// An answer has an `id`, and an event a `method`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Message {
    pub id: Option<CallId>,
    pub result: Value,
    pub error: Option<chromiumoxide_types::Error>,
    pub method: String,
    pub params: Value,
    pub session_id: String,
}

impl Connection {
    pub fn new(stream: UnixStream, timeout: Duration) -> io::Result<Self> {
        stream.set_write_timeout(Some(timeout))?;
        Ok(Connection { stream: BufReader::with_capacity(1 << 18, stream), partial: Vec::new(), sent: 0 })
    }

    /// To a tab's session, or with `None` to the browser. It does not wait for the answer.
    pub fn send(&mut self, session: Option<&str>, command: &impl Command) -> io::Result<CallId> {
        self.sent += 1;
        let (id, params) = (CallId::new(self.sent), serde_json::to_value(command)?);
        let call = MethodCall { id, method: command.identifier(), session_id: session.map(str::to_owned), params };
        let mut bytes = serde_json::to_vec(&call)?;
        bytes.push(0);
        self.stream.get_mut().write_all(&bytes).map(|()| id)
    }

    /// `None` if none has come by the deadline.
    pub fn receive(&mut self, deadline: Instant) -> io::Result<Option<Message>> {
        let left = deadline.saturating_duration_since(Instant::now());
        self.stream.get_ref().set_read_timeout(Some(left.max(Duration::from_micros(1))))?;
        match self.stream.read_until(0, &mut self.partial) {
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => Ok(None),
            Err(error) => Err(error),
            Ok(_) if self.partial.pop() != Some(0) => Err(ErrorKind::UnexpectedEof.into()),
            Ok(_) => {
                // A page's text may hold half a character.
                let text = std::mem::take(&mut self.partial);
                let parsed = tracelode_formats::json::parse(&String::from_utf8_lossy(&text), "a message");
                parsed.map(|(message, _)| Some(message)).map_err(io::Error::other)
            }
        }
    }
}
