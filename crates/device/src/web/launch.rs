//! Ends the app in a browser and starts it again, with or without what it has stored.

use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::{network, page, storage};
use chromiumoxide_cdp::cdp::js_protocol::runtime::EvaluateParams;
use url::Url;

use super::address::origin_of;
use super::console::BLOCKED;
use super::storage::StorageState;
use super::tabs::{Halt, Tabs};
use crate::Fault;

const MAX_DIALOGS: usize = 20;

/// A script for the documents to come in the first tab, which can be changed.
#[derive(Default)]
pub(super) struct Prelude(Option<String>);

impl Prelude {
    pub fn set(&mut self, tabs: &mut Tabs, source: Option<String>) -> Result<(), Halt> {
        if let Some(old) = self.0.take() {
            tabs.tell(&page::RemoveScriptToEvaluateOnNewDocumentParams::new(old))?;
        }
        if let Some(source) = source {
            let added = tabs.ask(&page::AddScriptToEvaluateOnNewDocumentParams::new(source))?;
            self.0 = added["identifier"].as_str().map(str::to_owned);
        }
        Ok(())
    }
}

/// What a launch does to the browser's data.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Data {
    Keep,
    RestoreLogin,
    Clear,
}

impl Tabs {
    /// Loading the app's URL alone would not end it, if only the fragment differs.
    pub fn leave(&mut self) -> Result<(), Halt> {
        self.close_from(1)?;
        for _ in 0..MAX_DIALOGS {
            if let Some(dialog) = self.dialog.take().filter(|dialog| dialog.blocks()) {
                self.tell_session(Some(&dialog.session), &page::HandleJavaScriptDialogParams::new(false))?;
            }
            // A navigation answers before the page is replaced, and a script after.
            let left =
                self.ask(&page::NavigateParams::new("about:blank")).and_then(|_| self.ask(&EvaluateParams::new("0")));
            if !matches!(left, Err(Halt::Dialog | Halt::Refused(_))) {
                return left.map(drop);
            }
        }
        Err(Fault::Lost("the page opens one dialog after another".to_owned()).into())
    }

    /// Gives the script that does the rest as the first page loads: only a page can reach its tab's storage.
    pub fn prepare_data(
        &mut self,
        data: Data,
        origins: &[Url],
        state: Option<&StorageState>,
    ) -> Result<Option<String>, Halt> {
        if data == Data::Clear {
            self.ask(&network::ClearBrowserCookiesParams::default())?;
            for url in origins {
                let kinds = "local_storage,indexeddb,file_systems,service_workers,cache_storage";
                self.ask(&storage::ClearDataForOriginParams::new(origin_of(url), kinds))?;
            }
        }
        if let Some(state) = state.filter(|_| data != Data::Keep) {
            self.ask(&network::SetCookiesParams::new(state.cookies())).map_err(|halt| match halt {
                Halt::Refused(why) => {
                    Fault::Fatal(format!("the cookies of the storage state were refused: {why}")).into()
                }
                other => other,
            })?;
        }
        let (clears, items) = (data == Data::Clear, state.map(StorageState::items).unwrap_or_default());
        Ok((data != Data::Keep).then(|| format!("window[Symbol.for('tracelode')].begin({clears}, {items})")))
    }

    pub fn load(&mut self, url: &Url) -> Result<(), Halt> {
        let reply = match self.ask(&page::NavigateParams::new(url.as_str())) {
            Err(Halt::TimedOut) => return Err(Fault::Lost(format!("{url} does not answer in time")).into()),
            reply => reply?,
        };
        Err(match reply["errorText"].as_str().unwrap_or_default() {
            // An error without a page of its own is an answer too.
            "" | "net::ERR_HTTP_RESPONSE_CODE_FAILURE" => return self.call::<bool>(None, "frames", &[0].into(), Duration::ZERO).map(drop),
            BLOCKED => Fault::Fatal(format!(
                "{url} redirects to an origin that is not allowed; give the address that it leads to, or allow that origin"
            )),
            error => Fault::Lost(format!("{url} does not answer: {error}")),
        }
        .into())
    }
}
