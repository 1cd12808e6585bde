//! Stands between a device and all that is recorded of it: tokens on one side, and their values on the other.

use tracelode_core::Result;
use tracelode_core::secrets::{Blackout, MADE_UP_PASSWORD, Secrets};
use tracelode_core::trace::{Flags, Input};
use tracelode_device::Observation;

#[derive(Clone, Default)]
pub(crate) struct Redactor {
    secrets: Secrets,
    /// The password fields of the last screen, and whether one has the focus.
    fields: Vec<usize>,
    has_focus_in_field: bool,
    /// For a picture of that screen.
    blackout: Blackout,
}

impl Redactor {
    pub fn new(secrets: Secrets) -> Self {
        Redactor { secrets, ..Redactor::default() }
    }

    /// Takes note of a screen's password fields, and of what they show.
    pub fn see(&mut self, screen: &Observation) {
        let (widgets, activity) = (screen.layout.widgets(), screen.activity.as_deref());
        self.fields = (0..widgets.len()).filter(|&idx| self.secrets.see(activity, (&widgets[idx]).into())).collect();
        self.has_focus_in_field = self.fields.iter().any(|&idx| widgets[idx].flags.has(Flags::FOCUSED));
    }

    pub fn conceal_screen(&mut self, screen: &mut Observation) {
        self.blackout = self.secrets.conceal_screen(&mut screen.activity, &mut screen.layout);
        let logged = screen.logs.iter_mut().flat_map(|line| line.tag.iter_mut().chain([&mut line.message]));
        let urls = screen.url.iter_mut().chain(screen.requests.iter_mut().map(|(request, _)| &mut request.url));
        logged.chain(&mut screen.crashes).chain(urls).for_each(|text| _ = self.secrets.conceal_in(text));
    }

    pub fn blackout(&self) -> &Blackout {
        &self.blackout
    }

    pub fn conceal(&self, text: &str) -> String {
        self.secrets.conceal(text).into_owned()
    }

    fn is_for_password_field(&self, input: &Input) -> bool {
        match input {
            Input::SetText(idx, _) => self.fields.contains(idx),
            other => matches!(other, Input::Type(_)) && self.has_focus_in_field,
        }
    }

    /// Whether it types a password that nobody could give to a replay.
    pub fn types_unknown_password(&self, input: &Input) -> bool {
        self.is_for_password_field(input) && input.text().is_some_and(|text| !self.secrets.is_given(text))
    }

    /// An input of our own choosing, as it will be recorded.
    pub fn replayable(&mut self, input: Input) -> Input {
        let is_unknown = self.types_unknown_password(&input);
        self.conceal_input(&if is_unknown { input.with_text(MADE_UP_PASSWORD.into()) } else { input })
    }

    pub fn conceal_input(&mut self, input: &Input) -> Input {
        let Some(text) = input.text() else { return input.clone() };
        self.secrets.typed(text, self.is_for_password_field(input));
        input.clone().with_text(self.conceal(text))
    }

    /// As the device must get it.
    pub fn reveal_input(&mut self, input: &Input) -> Result<Input> {
        input.text().map_or(Ok(input.clone()), |text| Ok(input.clone().with_text(self.secrets.reveal(text)?)))
    }
}

/// `None` if it shows a secret and cannot be decoded.
pub(crate) fn blacked_out(picture: Vec<u8>, blackout: &Blackout) -> Option<Vec<u8>> {
    if blackout.is_empty() { Some(picture) } else { tracelode_formats::blackout::apply(blackout, &picture).ok() }
}
