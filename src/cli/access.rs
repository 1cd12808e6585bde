//! From the flags and the settings about an app's server, login and scope to what `drive` takes.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use tracelode_core::secrets::{Secrets, has_token};
use tracelode_core::{Error, Progress, Result};
use tracelode_device::{Options, Reset, Scope, Server, StorageState, web_address};
use tracelode_drive::{Preparation, Script};
use tracelode_lake::settings::{App, Settings};

use super::args::Access;
use super::terminal::warn;

/// A header's value of this length is taken for a key, and is not recorded.
const MIN_KEY_LENGTH: usize = 12;

/// The flags, and what the settings of the app add to them.
pub(super) struct Given<'a> {
    pub flags: &'a Access,
    pub app: Option<&'a App>,
    pub settings: &'a Settings,
}

/// Says, when it is dropped, what it cost to have no reset.
pub(super) struct ResetAdvice(pub Arc<AtomicBool>);

impl Drop for ResetAdvice {
    fn drop(&mut self) {
        if self.0.load(Relaxed) {
            warn(
                "the app's server kept what each run changed, so runs began with different data and a finding may not \
                 come back in a rerun; put the data back with --reset",
            );
        }
    }
}

impl<'a> Given<'a> {
    /// With the folder that it runs in.
    fn command(&self, flag: &'a Option<String>, setting: fn(&App) -> &Option<String>) -> Option<(&'a str, &'a Path)> {
        let of_settings = || Some((setting(self.app?).as_deref()?, self.settings.folder()));
        flag.as_deref().map(|command| (command, Path::new(""))).or_else(of_settings)
    }

    /// Puts in what the browser needs. The values that must not be recorded go to `secrets`.
    pub fn complete(&self, options: &mut Options, secrets: &mut Secrets) -> Result<()> {
        let Given { flags, app, .. } = *self;
        let both =
            |own: &[String], setting: fn(&App) -> &Vec<String>| [own, app.map_or(&[], |app| setting(app))].concat();
        options.scope = Scope::new(
            &both(&flags.included, |app| &app.include_urls),
            &both(&flags.excluded, |app| &app.exclude_urls),
        )?;
        options.uploads = flags.uploads.clone().or_else(|| app?.uploads.clone());
        if let Some(folder) = options.uploads.as_ref().filter(|folder| !folder.is_dir()) {
            return Err(Error::Usage(format!("{}: is no folder of files to upload", folder.display())));
        }
        if let Some(path) = flags.storage_state.as_ref().or_else(|| app?.storage_state.as_ref()) {
            let state = StorageState::read(path)?;
            (1..).zip(state.tokens()).for_each(|(nth, token)| secrets.add(&format!("STORAGE_{nth}"), token));
            options.storage_state = Some(Arc::new(state));
        }
        let mut headers = Vec::from_iter(
            app.into_iter().flat_map(|app| &app.headers).map(|(name, value)| (name.as_str(), value.as_str())),
        );
        for header in &flags.headers {
            let (name, value) = header.split_once(':').ok_or_else(|| Error::Usage("--header is NAME: VALUE".into()))?;
            headers.retain(|(other, _)| !other.eq_ignore_ascii_case(name.trim()));
            headers.push((name.trim(), value.trim()));
        }
        let mut keys = 0;
        for (name, given) in headers {
            let value = secrets.reveal(given)?;
            if ureq::http::HeaderName::try_from(name).is_err() || ureq::http::HeaderValue::try_from(&value).is_err() {
                return Err(Error::Usage(format!(
                    "the header `{name}` has a character that HTTP does not allow there"
                )));
            }
            // A key may follow its scheme, as in `Bearer KEY`, or be one of several cookies.
            let parts = value
                .split([' ', ';'])
                .map(|part| part.split_once('=').filter(|(_, key)| key.len() > 1).map_or(part, |it| it.1));
            for key in parts.filter(|key| key.len() >= MIN_KEY_LENGTH && !has_token(given)) {
                keys += 1;
                secrets.add(&format!("HEADER_{keys}"), key);
            }
            options.headers.push((name.to_owned(), value));
        }
        Ok(())
    }

    pub fn preparation(&self, options: &Options) -> Result<Preparation> {
        let setup = self.flags.setup.as_ref().or_else(|| self.app?.setup.as_ref());
        Ok(Preparation {
            reset: self
                .command(&self.flags.reset, |app| &app.reset)
                .map(|(reset, folder)| Reset::new(reset, folder))
                .transpose()?,
            setup: setup.map(|path| Script::read(path)).transpose()?.map(Arc::new),
            has_storage_state: options.storage_state.is_some(),
            allows_own_account: self.flags.allow_own_account || self.app.is_some_and(|app| app.allow_own_account),
            patience: options.settle,
            ..Preparation::default()
        })
    }

    /// Starts the app's server, if there is a command for that, and waits until it answers.
    pub fn serve(
        &self,
        urls: &[String],
        options: &Options,
        secrets: &Secrets,
        progress: &dyn Progress,
    ) -> Result<Option<Server>> {
        let Some((command, folder)) = self.command(&self.flags.server, |app| &app.server) else { return Ok(None) };
        let address = urls.iter().find_map(|url| web_address(url));
        let address = address
            .ok_or_else(|| Error::Usage("a server needs a web address as the device, to be waited for".into()))?;
        progress.status("starting the server");
        let server = Server::start(command, folder, address, options.timeout);
        let server = server.map_err(|error| Error::Failed(secrets.conceal(&error.to_string()).into_owned()))?;
        if server.is_none() {
            progress.note("The app answers already, so its server was not started.");
        }
        Ok(server)
    }
}
