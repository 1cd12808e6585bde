//! The server behind an app: starting it, and putting its data back.

use std::io;
use std::net::TcpStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use tracelode_core::{Context, Error, Result};
use ureq::Agent;
use url::Url;
use wait_timeout::ChildExt;

use crate::process::{Guarded, kill_group, last_words};

/// The time that a reset gets to finish, and the least that a server gets to start.
const PATIENCE: Duration = Duration::from_secs(120);
const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// A server that runs until this is dropped.
pub struct Server(#[expect(dead_code, reason = "dropping it ends the server")] Guarded);

/// What puts a server's data back before a run.
#[derive(Clone, Debug)]
pub enum Reset {
    /// With the folder to run it in.
    Command(String, PathBuf),
    Url(Url),
}

fn shell(command: &str, folder: &Path) -> Command {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", command]).current_dir(Path::new(".").join(folder));
    shell
}

/// Gives its status and all that it printed. What it leaves running stays, since that may be the server.
fn run_to_end(command: &str, folder: &Path, patience: Duration) -> io::Result<(Option<ExitStatus>, Vec<u8>)> {
    let output = tempfile::NamedTempFile::new()?;
    let (out, err) = (output.as_file().try_clone()?, output.as_file().try_clone()?);
    let mut child = shell(command, folder).stdin(Stdio::null()).stdout(out).stderr(err).process_group(0).spawn()?;
    let status = child.wait_timeout(patience)?;
    if status.is_none() {
        kill_group(&child);
        child.wait()?;
    }
    Ok((status, std::fs::read(output.path())?))
}

fn agent(timeout: Duration) -> Agent {
    Agent::config_builder()
        .http_status_as_error(false)
        .max_redirects(0)
        .proxy(None)
        .timeout_global(Some(timeout))
        .build()
        .into()
}

/// Whether more than a proxy in front of it is up. Without TLS, an open port is all that can be told of `https`.
fn answers(url: &Url, timeout: Duration) -> bool {
    if url.scheme() == "https" {
        let addresses = url.socket_addrs(|| None).unwrap_or_default();
        return addresses.iter().any(|address| TcpStream::connect_timeout(address, timeout).is_ok());
    }
    agent(timeout).get(url.as_str()).call().is_ok_and(|reply| !(502..=504).contains(&reply.status().as_u16()))
}

impl Server {
    /// Runs `command` and waits until `address` answers. `None` if it answers already.
    pub fn start(command: &str, folder: &Path, address: &str, timeout: Duration) -> Result<Option<Self>> {
        let url = Url::parse(address).context(address)?;
        if answers(&url, timeout) {
            return Ok(None);
        }
        let (start, patience, place) = (Instant::now(), timeout.max(PATIENCE), format!("the server `{command}`"));
        let spawned = Guarded::new_folder().and_then(|own| Guarded::spawn(&shell(command, folder), own, Stdio::null()));
        let mut server = spawned.context(&place)?;
        while !answers(&url, timeout) {
            // One that succeeds may have left the server running behind it.
            match server.wait(Duration::ZERO).context(&place)? {
                Some(status) if !status.success() => {
                    return Err(Error::Failed(format!("{place} ended with {status}: {}", server.last_words())));
                }
                _ if start.elapsed() > patience => {
                    let said = server.last_words();
                    return Err(Error::Failed(format!("{place} did not answer at {url} within {patience:?}: {said}")));
                }
                _ => std::thread::sleep(POLL_INTERVAL),
            }
        }
        Ok(Some(Server(server)))
    }
}

impl Reset {
    pub fn new(given: &str, folder: &Path) -> Result<Self> {
        match Url::parse(given) {
            Ok(url) if url.scheme() == "http" => Ok(Reset::Url(url)),
            Ok(url) if url.scheme() == "https" => Err(Error::Usage(
                "a reset's address must be http://; for https://, give a command such as `curl -fsS -X POST URL`"
                    .into(),
            )),
            _ => Ok(Reset::Command(given.to_owned(), folder.to_owned())),
        }
    }

    /// The error says what went wrong.
    pub fn run(&self) -> Result<(), String> {
        match self {
            Reset::Command(command, folder) => {
                let failed = |cause: &dyn std::fmt::Display| format!("the reset `{command}` {cause}");
                let (status, output) = run_to_end(command, folder, PATIENCE).map_err(|error| failed(&error))?;
                match status {
                    Some(status) if status.success() => Ok(()),
                    Some(status) => Err(failed(&format_args!("ended with {status}: {}", last_words(&output)))),
                    None => Err(failed(&format_args!("did not end within {PATIENCE:?}"))),
                }
            }
            Reset::Url(url) => {
                let (agent, failed) = (agent(PATIENCE), |error| format!("the reset {url} failed: {error}"));
                let mut status = agent.post(url.as_str()).send_empty().map_err(failed)?.status();
                // A server that does not take POST there says so in one of these ways.
                if matches!(status.as_u16(), 403 | 404 | 405 | 501) {
                    status = agent.get(url.as_str()).call().map_err(failed)?.status();
                }
                if status.as_u16() < 400 { Ok(()) } else { Err(format!("the reset {url} answered {status}")) }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::net::TcpListener;

    use super::*;

    const TIMEOUT: Duration = Duration::from_secs(5);

    #[test]
    fn a_reset_runs_in_its_folder_and_a_failure_has_its_last_words() {
        let folder = tempfile::tempdir().unwrap();
        let run = |command| Reset::new(command, folder.path()).unwrap().run();
        assert!(run("touch done").is_ok() && folder.path().join("done").exists());
        assert!(run("echo locked; exit 4").unwrap_err().ends_with("ended with exit status: 4: locked"));
    }

    #[test]
    fn an_address_gets_post_and_then_get() {
        let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
        let reset = Reset::new(&format!("http://{}/reset", server.server_addr()), Path::new("")).unwrap();
        let client = std::thread::spawn(move || [reset.run(), reset.run()]);
        let methods = [405, 204, 500].map(|status| {
            let request = server.recv().unwrap();
            let method = request.method().to_string();
            request.respond(tiny_http::Response::empty(status)).map(|()| method).unwrap()
        });
        let [first, second] = client.join().unwrap();
        assert_eq!((methods, first), (["POST", "GET", "POST"].map(String::from), Ok(())));
        assert!(second.unwrap_err().ends_with("answered 500 Internal Server Error"));
    }

    #[test]
    fn a_server_that_fails_to_start_is_not_waited_for() {
        let address = format!("http://{}/", TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap());
        let error = Server::start("echo no database >&2; false", Path::new(""), &address, TIMEOUT).err().unwrap();
        assert!(error.to_string().ends_with("ended with exit status: 1: no database"), "{error}");
    }
}
