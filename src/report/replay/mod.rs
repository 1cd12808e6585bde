//! The steps that reproduce a finding, for another tool to play on a device.
//!
//! `recorded` reads them from the lake, and `defect` what went wrong. `input` says what each step did on a phone,
//! `browser` makes a regression test of them, and there is one writer for each tool.

mod adb;
mod browser;
mod defect;
mod droidbot;
mod input;
mod layouts;
mod maestro;
mod markdown;
mod recorded;
mod rendered;
mod target;

use tracelode_core::secrets::Secrets;
use tracelode_core::{Error, Result};

use self::defect::Defect;
use self::input::{Input, Text, Variables};
use self::recorded::{Choice, Recorded, finding_id};
use self::rendered::Rendered;
use super::{Reporter, short_traces};

/// The tool that plays a replay.
#[derive(Clone, Copy, PartialEq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Format {
    Maestro,
    Adb,
    DroidBot,
    Selenium,
    Playwright,
    Markdown,
}

impl Format {
    fn is_for_browser(self) -> bool {
        matches!(self, Format::Selenium | Format::Playwright)
    }

    /// How the user hands the tool the passwords that these variables stand for.
    pub fn how_to_give(self, variables: &[String]) -> String {
        let each = |spell: fn(&String) -> String| variables.iter().map(spell).collect::<Vec<_>>().join(" ");
        match self {
            Format::Maestro => format!("run the flow with {}", each(|name| format!("-e {name}=..."))),
            Format::Adb | Format::Selenium | Format::Playwright => {
                format!("run the script with {} in its environment", each(|name| format!("{name}=...")))
            }
            Format::Markdown => format!("the report has {} in their place", each(|name| format!("${{{name}}}"))),
            Format::DroidBot => format!("replace {} in the event files", each(|name| format!("${{{name}}}"))),
        }
    }
}

/// The steps from a start of the app to the one that shows a finding.
pub(crate) struct Replay {
    recorded: Recorded,
    /// Only for the formats that tell or check it.
    defect: Option<Defect>,
    /// How they were shortened, if they are not those of the run.
    pub shortening: Option<String>,
    /// The first is a launch.
    pub steps: Vec<ScriptStep>,
    /// The names that stand for passwords.
    pub variables: Vec<String>,
}

pub(crate) struct ScriptStep {
    /// `step 12`, or `start` for a launch that was not recorded.
    label: String,
    kind: String,
    input: Input,
    /// What it typed.
    text: Option<Text>,
    /// DroidBot's id of the screen that it was sent to.
    state: Option<String>,
    /// Why no tool may be able to repeat it.
    caveats: Vec<String>,
}

impl Reporter<'_> {
    /// The id of the one finding that starts with `prefix`.
    pub async fn finding_id(&self, prefix: &str) -> Result<String> {
        finding_id(&self.session, prefix).await
    }
}

impl Replay {
    /// `what` is the id of a finding or of a minimized trace, or a unique start of one. A finding gets the best trace
    /// known, unless it is wanted `as_recorded`. Without `secrets` to write out, each is a variable.
    pub async fn load(
        reporter: &Reporter<'_>,
        what: &str,
        format: Format,
        as_recorded: bool,
        secrets: Option<Secrets>,
    ) -> Result<Self> {
        let session = reporter.session_with_views().await?;
        let (id, short) = match short_traces::named(session, what).await? {
            Some(_) if as_recorded || format == Format::DroidBot => {
                return Err(Error::Usage(format!(
                    "{what} is a minimized trace; --recorded and DroidBot need a finding"
                )));
            }
            Some(trace) => (trace.trace_id.clone().unwrap_or_default(), Some(trace)),
            None => {
                let (id, all) = (finding_id(session, what).await?, reporter.findings(&[]).await?.findings);
                // DroidBot plays an event only on the very screen that it recorded.
                let is_wanted = !as_recorded && format != Format::DroidBot;
                let best = all.into_iter().find(|finding| is_wanted && finding.finding_id == id);
                (id, best.and_then(|finding| finding.shortest))
            }
        };
        let choice = match &short {
            Some(trace) => trace.trace_id.as_deref().map_or(Choice::Shortened, Choice::Minimized),
            // The script's browser starts empty, as the run's did.
            None if format.is_for_browser() => Choice::WholeRun,
            None if format == Format::Markdown => Choice::WholeRunOfWebApp,
            None => Choice::SinceLaunch,
        };
        let recorded = Recorded::load(session, id, choice).await?;
        let trace_id = short.as_ref().and_then(|trace| trace.trace_id.as_deref());
        let is_told = format.is_for_browser() || format == Format::Markdown;
        let defect = if is_told { Defect::load(session, &recorded.finding_id, trace_id).await? } else { None };
        let mut variables = Variables { secrets, names: Vec::new() };
        let mut steps = Vec::new();
        for step in &recorded.steps {
            let text = step.text.as_deref().map(|text| variables.text(text)).transpose()?;
            let (input, caveat) = match Input::of(step, &recorded, text.clone()) {
                // It went to the running app, and must not restart it.
                (Input::Launch(Some(command)), caveat) if !steps.is_empty() => (Input::Intent(command), caveat),
                other => other,
            };
            // Whatever happened before the launch does not matter.
            let gap = step.gap.as_deref().filter(|_| !steps.is_empty()).map(|gap| match gap {
                "lost_event" => "an event before it could not be read",
                _ => "the screen changed by itself before it",
            });
            let caveats = gap.into_iter().chain(caveat).map(str::to_owned).collect();
            let (label, kind) = (format!("step {}", step.seq), step.kind.clone());
            steps.push(ScriptStep { label, kind, input, text, state: step.state.clone(), caveats });
        }
        if !steps.first().is_some_and(|step| matches!(step.input, Input::Launch(_))) {
            let caveat = match choice {
                _ if format.is_for_browser() || is_told && recorded.start_url.is_some() => None,
                Choice::Minimized(_) => {
                    Some("the steps begin with the app's data cleared, which the replay does not do")
                }
                Choice::Shortened => None,
                _ => Some("the run has no launch before the finding, so it may have begun on another screen"),
            };
            let caveats = caveat.into_iter().map(str::to_owned).collect();
            let (label, kind) = ("start".into(), "launch".into());
            steps.insert(0, ScriptStep { label, kind, input: Input::Launch(None), text: None, state: None, caveats });
        }
        let shortening = short.map(|trace| trace.heading());
        Ok(Replay { recorded, defect, shortening, steps, variables: variables.names })
    }

    pub fn run_id(&self) -> &str {
        &self.recorded.run_id
    }

    /// A name for its file or folder. A user's own oracle can give a finding any id.
    pub fn name(&self) -> String {
        let id = self.recorded.finding_id.chars().take(64).map(|c| if c.is_ascii_alphanumeric() { c } else { '-' });
        format!("replay-{}", String::from_iter(id))
    }

    pub fn render(&self, format: Format) -> Rendered {
        match format {
            Format::Maestro => maestro::render(self),
            Format::Adb => adb::render(self),
            Format::DroidBot => droidbot::render(self),
            Format::Selenium => browser::selenium::render(self),
            Format::Playwright => browser::playwright::render(self),
            Format::Markdown => markdown::render(self),
        }
    }

    fn title(&self) -> String {
        match &self.shortening {
            Some(how) => format!("{}. {how}.", self.recorded.finding_id),
            None => format!(
                "Finding {}, as run {} showed it. The last step shows it.",
                self.recorded.finding_id,
                self.run_id()
            ),
        }
    }
}
