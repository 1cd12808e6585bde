//! From the flags and the settings about devices to what `drive` takes.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::{Map, Value};
use tracelode_core::secrets::Secrets;
use tracelode_core::text::{printable, suggestion};
use tracelode_core::{Error, Progress, Result};
use tracelode_device::{Options, Reset, remote_host, web_address};
use tracelode_drive::explore::{offer_texts, read_texts};
use tracelode_drive::{Devices, Preparation, Session};
use tracelode_gui::explore::Texts;
use tracelode_lake::settings::{App, Settings};
use tracelode_lake::{Folder, Notes};

use super::access::{Given, ResetAdvice};
use super::args;
use super::project::Project;
use super::terminal::warn;

/// Devices that may be opened.
pub(super) struct Setup<'a> {
    project: &'a Project,
    pub devices: Devices,
    /// The app of the settings that they run, if that is known before they are opened.
    pub app: Option<&'a App>,
    access: Given<'a>,
    secrets: Secrets,
    texts: Option<Texts>,
    /// Those that the flags name as safe.
    hosts: Vec<String>,
    /// The build that each device is compared with.
    base: Option<Devices>,
}

pub(super) struct Opened {
    pub sessions: Vec<Session>,
    pub texts: Texts,
    /// What the settings say to avoid.
    pub avoid: Vec<String>,
    /// To be kept until the results are out.
    pub advice: ResetAdvice,
}

/// A page below a web app's address is that app's too.
fn is_of(app: &App, url: &str) -> bool {
    let is_below = |device: &str| {
        let rest = url.strip_prefix(device.trim_end_matches('/')).filter(|_| web_address(url).is_some());
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '?', '#']))
    };
    app.device.as_deref().is_some_and(|device| device == url || is_below(device))
}

/// The app that `--app` names, or else the one with these devices, or else the only one with any.
fn chosen_app<'a>(
    settings: &'a Settings,
    name: Option<&str>,
    urls: &[String],
) -> Result<Option<(&'a String, &'a App)>> {
    let mut with_device = settings.apps.iter().filter(|(_, app)| app.device.is_some());
    let names = || Vec::from_iter(settings.apps.keys().map(String::as_str));
    let chosen = match (name, urls) {
        (Some(name), _) => settings.apps.get_key_value(name),
        (None, []) => match (with_device.next(), with_device.next()) {
            (only, None) => only,
            _ => {
                return Err(Error::Usage(format!(
                    "choose an app with --app; the settings have {}",
                    names().join(", ")
                )));
            }
        },
        (None, urls) => {
            let fitting = with_device.filter(|(_, app)| urls.iter().all(|url| is_of(app, url)));
            fitting.min_by_key(|(_, app)| Reverse(app.device.as_ref().map(String::len)))
        }
    };
    if urls.is_empty() && chosen.is_none_or(|(_, app)| app.device.is_none()) {
        let hint = name.filter(|_| chosen.is_none()).map(|name| suggestion(name, names())).unwrap_or_default();
        return Err(Error::Usage(format!("give --device, or the app's `device` in tracelode.toml{hint}")));
    }
    Ok(chosen)
}

/// The flags that say which app to open and where, completed from the settings of that app.
pub(super) fn with_settings<'a>(
    settings: &'a Settings,
    name: Option<&str>,
    urls: &[String],
    origins: &[String],
) -> Result<(Vec<String>, Options, Option<&'a App>)> {
    let (known_name, app) = chosen_app(settings, name, urls)?.unzip();
    let urls = if urls.is_empty() { Vec::from_iter(app.and_then(|app| app.device.clone())) } else { urls.to_vec() };
    let origins = origins.iter().chain(app.into_iter().flat_map(|app| &app.allow_origins)).cloned().collect();
    Ok((urls, Options { app: name.map(str::to_owned).or(known_name.cloned()), origins, ..Options::default() }, app))
}

impl<'a> Setup<'a> {
    /// `likely_app` picks one of the settings where the flags name neither app nor device.
    pub fn new(project: &'a Project, args: &'a args::Devices, likely_app: Option<&str>) -> Result<Self> {
        let likely_app = likely_app.filter(|name| args.urls.is_empty() && project.settings.apps.contains_key(*name));
        let (urls, usual, app) =
            with_settings(&project.settings, args.app.as_deref().or(likely_app), &args.urls, &args.origins)?;
        let mut options = Options {
            timeout: args.timeout.unwrap_or(usual.timeout),
            settle: args.settle.unwrap_or(usual.settle),
            capabilities: args.capabilities.as_deref().map(capabilities).transpose()?.unwrap_or_default(),
            reads_trees: !args.no_trees,
            resets_data: args.reset_data || app.is_some_and(|app| app.reset_data),
            ..usual
        };
        let hosts: Vec<String> = args.hosts.iter().map(|host| host_name(host)).collect();
        check_hosts(project, &urls, &hosts)?;
        let texts: Option<&PathBuf> = args.texts.as_ref().or(app.and_then(|app| app.texts.as_ref()));
        let (texts, build) = (texts.map(|path| read_texts(path)).transpose()?, args.build.clone());
        let (access, mut secrets) =
            (Given { flags: &args.access, app, settings: &project.settings }, project.settings.secrets());
        access.complete(&mut options, &mut secrets)?;
        let preparation = access.preparation(&options)?;
        if let Some(Reset::Url(url)) = &preparation.reset {
            check_hosts(project, &[format!("web:{url}")], &hosts)?;
        }
        let has_scope = |app: &App| !app.include_urls.is_empty() || !app.exclude_urls.is_empty();
        if app.is_none()
            && urls.iter().any(|url| web_address(url).is_some())
            && let Some((name, _)) = project.settings.apps.iter().find(|(_, app)| has_scope(app))
        {
            warn(format!(
                "the scope, login and reset of the app {name} do not apply here; for them, give --app {name}"
            ));
        }
        let devices =
            Devices { urls, copies: args.jobs.into(), options, build, screenshots: args.screenshots, preparation };
        Ok(Setup { project, devices, app, access, secrets, texts, hosts, base: None })
    }

    /// Pairs each device with one of the other build, if the flags name one. That has the same login and scope.
    pub fn against(mut self, args: &args::Against) -> Result<Self> {
        let Some(url) = &args.url else { return Ok(self) };
        let head = &self.devices;
        let reset = args.reset.as_deref().map(|reset| Reset::new(reset, Path::new(""))).transpose()?;
        let misfit = if reset.is_some() != head.preparation.reset.is_some() {
            Some("both builds must begin each run with the same data; give both --reset and --against-reset")
        } else if head.urls.contains(url) && (reset.is_some() || url.starts_with("adb:") || url.starts_with("appium:"))
        {
            Some("--against names the device under test, which would get each event twice; start a second copy")
        } else {
            (!head.options.reads_trees)
                .then_some("--against finds controls by their tree, so it does not go with --no-trees")
        };
        misfit.map_or(Ok(()), |cause| Err(Error::Usage(cause.into())))?;
        check_hosts(self.project, std::slice::from_ref(url), &self.hosts)?;
        if let Some(Reset::Url(url)) = &reset {
            check_hosts(self.project, &[format!("web:{url}")], &self.hosts)?;
        }
        self.base = Some(Devices {
            urls: vec![url.clone()],
            copies: head.urls.len() * head.copies,
            options: head.options.clone(),
            build: args.build.clone(),
            screenshots: head.screenshots,
            preparation: Preparation { reset, ..head.preparation.clone() },
        });
        Ok(self)
    }

    /// Opens them, and tells what they cannot do.
    pub fn open(mut self, progress: &dyn Progress) -> Result<Opened> {
        let server = self.access.serve(&self.devices.urls, &self.devices.options, &self.secrets, progress)?;
        self.devices.preparation.server = server.map(Arc::new);
        progress.status("opening the device");
        let settings = &self.project.settings;
        let mut sessions = Session::open_all(&self.devices, &self.project.lake)?;
        if let Some(base) = &self.base {
            let bases = Session::open_all(base, &self.project.lake)?;
            sessions.iter_mut().zip(bases).try_for_each(|(head, base)| head.pair_with(base))?;
        }
        let caveats: BTreeSet<String> = sessions.iter().flat_map(Session::caveats).collect();
        caveats.iter().for_each(|caveat| progress.note(&printable(caveat)));
        if !self.hosts.is_empty() {
            Notes::SafeHosts.add(self.project.open_or_create()?.folder(), self.hosts)?;
        }
        let app = self.app.or_else(|| settings.apps.get(&sessions.first()?.app().name));
        let of_settings = || app.and_then(|app| app.texts.as_deref()).map(read_texts).transpose();
        let texts = self.texts.map_or_else(of_settings, |texts| Ok(Some(texts)))?.unwrap_or_default();
        let (mut secrets, advice) = (self.secrets, ResetAdvice(self.devices.preparation.has_lasting_changes));
        offer_texts(&texts, &mut secrets);
        sessions.iter_mut().for_each(|session| session.keep(secrets.clone()));
        Ok(Opened { sessions, texts, avoid: app.map(|app| app.avoid.clone()).unwrap_or_default(), advice })
    }
}

/// People also write a host with its port, or as a whole address.
fn host_name(given: &str) -> String {
    let address = if given.contains("://") { given.to_owned() } else { format!("http://{given}") };
    remote_host(&address).ok().flatten().unwrap_or_else(|| given.to_owned())
}

/// The explorer prefers buttons such as send and publish.
fn check_hosts(project: &Project, urls: &[String], flagged: &[String]) -> Result<()> {
    for address in urls.iter().filter_map(|url| web_address(url)) {
        let Some(host) = remote_host(address)? else { continue };
        let is_named = flagged.contains(&host) || project.settings.safe_hosts.iter().any(|it| host_name(it) == host);
        if !is_named && !Notes::SafeHosts.read(&Folder::at(&project.lake)?)?.contains(&host) {
            return Err(Error::Usage(format!(
                "{host} is not this machine, and any button may be pressed there, such as send or delete; \
                 if it is safe to test, say so once with `--allow-host {host}`, or under safe_hosts in tracelode.toml"
            )));
        }
    }
    Ok(())
}

fn capabilities(given: &str) -> Result<Map<String, Value>> {
    let (place, json) = if given.trim_start().starts_with('{') {
        ("--capabilities", given.to_owned())
    } else {
        (given, fs::read_to_string(given).map_err(|error| Error::Usage(format!("--capabilities {given}: {error}")))?)
    };
    serde_json::from_str(&json).map_err(|error| Error::Usage(format!("{place}: is not a JSON object: {error}")))
}
