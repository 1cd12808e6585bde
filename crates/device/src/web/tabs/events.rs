//! What each of the browser's events means.

use chromiumoxide_cdp::cdp::browser_protocol::{
    accessibility, emulation, fetch, inspector, log, network, page, target,
};
use chromiumoxide_cdp::cdp::js_protocol::runtime;
use serde_json::Value;
use url::Url;

use super::{Tab, Tabs};
use crate::Fault;
use crate::web::address::origin_of;
use crate::web::chromium::VIEWPORT;
use crate::web::connection::Message;
use crate::web::dialog::Dialog;

/// A page that opens more closes its oldest pop-up.
const MAX_TABS: usize = 6;

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

impl Tabs {
    pub(super) fn handle(
        &mut self,
        Message { method, params: event, session_id: session, .. }: &Message,
    ) -> Result<(), Fault> {
        match method.as_str() {
            target::EventAttachedToTarget::IDENTIFIER => {
                self.prepare(text(&event["sessionId"]), text(&event["targetInfo"]["targetId"]))?
            }
            target::EventDetachedFromTarget::IDENTIFIER => {
                let was_in_front = self.open.last().is_some_and(|tab| tab.session == event["sessionId"]);
                self.ordered.take_if(|(_, answer)| was_in_front && answer.is_none());
                self.open.retain(|tab| tab.session != event["sessionId"]);
                self.dialog.take_if(|dialog| dialog.session == event["sessionId"]);
            }
            page::EventWindowOpen::IDENTIFIER => self.promised += 1,
            // A person who has clicked on a link means to leave.
            page::EventJavascriptDialogOpening::IDENTIFIER if event["type"] == "beforeunload" => {
                self.tell_session(Some(session), &page::HandleJavaScriptDialogParams::new(true))?;
            }
            page::EventJavascriptDialogOpening::IDENTIFIER => self.dialog = Some(Dialog::opened(session, event)),
            page::EventJavascriptDialogClosed::IDENTIFIER => {
                _ = self.dialog.take_if(|it| it.blocks() && it.session == *session)
            }
            page::EventFileChooserOpened::IDENTIFIER => self.dialog = Dialog::chooser(session, event),
            runtime::EventConsoleApiCalled::IDENTIFIER => self.console.called(event),
            runtime::EventExceptionThrown::IDENTIFIER => self.console.thrown(&event["exceptionDetails"]),
            log::EventEntryAdded::IDENTIFIER => self.console.entry(&event["entry"]),
            network::EventRequestWillBeSent::IDENTIFIER => self.traffic.sent(event),
            network::EventResponseReceived::IDENTIFIER => self.traffic.answered(event, &event["response"]),
            network::EventLoadingFailed::IDENTIFIER => self.traffic.answered(event, &Value::Null),
            fetch::EventRequestPaused::IDENTIFIER => self.vet(session, event)?,
            _ => self.follow_frames(method, session, event)?,
        }
        Ok(())
    }

    fn follow_frames(&mut self, method: &str, session: &str, event: &Value) -> Result<(), Fault> {
        let Some(tab) = self.open.iter_mut().find(|tab| tab.session == session) else { return Ok(()) };
        let (is_main, context) = (event["frameId"] == tab.id, &event["context"]);
        match method {
            inspector::EventTargetCrashed::IDENTIFIER => tab.has_crashed = true,
            page::EventFrameRequestedNavigation::IDENTIFIER if is_main => {
                tab.is_leaving |= event["disposition"] == "currentTab"
            }
            page::EventFrameNavigated::IDENTIFIER if event["frame"]["id"] == tab.id => {
                (tab.is_leaving, tab.unreachable) =
                    (false, event["frame"]["unreachableUrl"].as_str().map(str::to_owned))
            }
            page::EventNavigatedWithinDocument::IDENTIFIER if is_main => tab.is_leaving = false,
            // The page that was asked for was a download, had no content, or is out of scope.
            page::EventFrameStoppedLoading::IDENTIFIER if is_main && std::mem::take(&mut tab.is_leaving) => {
                self.tell_session(
                    Some(session),
                    &runtime::EvaluateParams::new("window[Symbol.for('tracelode')].stay()"),
                )?;
            }
            runtime::EventExecutionContextCreated::IDENTIFIER if context["auxData"]["frameId"] != tab.id => {
                tab.frames.extend(context["id"].as_i64().filter(|_| context["auxData"]["isDefault"] == true));
            }
            runtime::EventExecutionContextDestroyed::IDENTIFIER => {
                tab.frames.retain(|&id| event["executionContextId"] != id)
            }
            runtime::EventExecutionContextsCleared::IDENTIFIER => tab.frames.clear(),
            _ => {}
        }
        Ok(())
    }

    /// A new tab waits until it is told to run, so it misses none of this.
    fn prepare(&mut self, session: &str, id: &str) -> Result<(), Fault> {
        self.promised = self.promised.saturating_sub(1);
        if self.open.len() == MAX_TABS {
            let oldest = self.open.remove(1);
            self.tell_browser(&target::CloseTargetParams::new(oldest.id))?;
        }
        self.open.push(Tab { session: session.into(), id: id.into(), ..Tab::default() });
        self.tell(&page::EnableParams::default())?;
        self.tell(&runtime::EnableParams::default())?;
        self.tell(&log::EnableParams::default())?;
        self.tell(&inspector::EnableParams::default())?;
        // Keeps the accessibility tree alive. Each role would otherwise build it anew.
        self.tell(&accessibility::EnableParams::default())?;
        // Nobody reads the bodies.
        self.tell(&network::EnableParams {
            max_total_buffer_size: Some(1),
            max_resource_buffer_size: Some(1),
            ..Default::default()
        })?;
        if self.options.scope.is_given() || !self.options.headers.is_empty() {
            self.tell(&fetch::EnableParams::default())?;
            // A service worker would send the requests itself, unseen.
            self.tell(&network::SetBypassServiceWorkerParams::new(true))?;
        }
        let script = page::AddScriptToEvaluateOnNewDocumentParams::new(&self.script);
        self.tell(&page::AddScriptToEvaluateOnNewDocumentParams { run_immediately: Some(true), ..script })?;
        self.tell(&emulation::SetFocusEmulationEnabledParams::new(true))?;
        if !self.options.has_window {
            self.tell(&emulation::SetDeviceMetricsOverrideParams::new(VIEWPORT[0], VIEWPORT[1], 1.0, false))?;
            self.tell(&page::SetInterceptFileChooserDialogParams::new(true))?;
        }
        self.tell(&runtime::RunIfWaitingForDebuggerParams::default()).map(drop)
    }

    /// Stops a request that is out of scope, and gives the app's own their headers.
    fn vet(&mut self, session: &str, event: &Value) -> Result<(), Fault> {
        let (id, request) = (text(&event["requestId"]).to_owned(), &event["request"]);
        let (url, method) = (Url::parse(text(&request["url"])).ok(), text(&request["method"]));
        let is_page = event["resourceType"] == "Document" && self.open.iter().any(|tab| event["frameId"] == tab.id);
        let is_allowed = |url: &&Url| {
            self.is_starting && is_page && method == "GET"
                || self.options.scope.allows_request(url, method, is_page, event["redirectedRequestId"].is_string())
        };
        if let Some(url) = url.as_ref().filter(|url| self.keeps_in_scope && !is_allowed(url)) {
            self.console.log('W', "network", &format!("{method} {url} is out of scope, and was not sent"));
            self.traffic.forget(text(&event["networkId"]));
            // Unlike any other reason, this leaves the page as it is.
            return self
                .tell_session(Some(session), &fetch::FailRequestParams::new(id, network::ErrorReason::Aborted))
                .map(drop);
        }
        let (added, is_own) = (&self.options.headers, url.is_some_and(|url| origin_of(&url) == self.console.origin));
        let headers = (is_own && !added.is_empty()).then(|| {
            let own = request["headers"].as_object().into_iter().flatten().map(|(name, value)| (name, text(value)));
            let kept = own.filter(|(name, _)| added.iter().all(|(other, _)| !other.eq_ignore_ascii_case(name)));
            let all = kept.chain(added.iter().map(|(name, value)| (name, value.as_str())));
            all.map(|(name, value)| fetch::HeaderEntry::new(name, value)).collect()
        });
        self.tell_session(
            Some(session),
            &fetch::ContinueRequestParams { headers, ..fetch::ContinueRequestParams::new(id) },
        )
        .map(drop)
    }
}
