//! `--fail-on-findings` and `--baseline`: whether the findings fail the command.

use super::args::Gate;
use super::terminal::{Exit, say};
use crate::lake::Snapshot;
use crate::report::{Baseline, Findings, Options, Passwords, require_findings};
use crate::text::{count, printable, thousands};
use crate::{Error, Result, engine};

/// New findings listed on the terminal; the reports have them all.
const NEW_SHOWN: usize = 20;

impl Gate {
    /// Reads the baseline. Call it first, so that a wrong one is told before the work and not after.
    pub fn report_options(&self) -> Result<Options> {
        let baseline = self.baseline.as_deref().map(Baseline::read).transpose()?;
        Ok(Options { apps: Vec::new(), show_passwords: self.show_passwords, baseline })
    }

    pub async fn verdict(&self, lake: &Snapshot, options: &Options) -> Result<Exit> {
        let new = match (lake.manifest.outdated("findings"), &options.baseline) {
            // A gate that looked at nothing must not pass.
            (Some(problem), _) if self.fail_on_findings => {
                return Err(Error::Failed(format!("--fail-on-findings: {problem}")));
            }
            (Some(problem), Some(_)) => {
                say(&format!("warning: --baseline: {problem}"));
                false
            }
            (None, _) if self.fail_on_findings => {
                require_findings(lake)?;
                tell_new(lake, options).await?
            }
            (None, Some(_)) => tell_new(lake, options).await?,
            (_, None) => false,
        };
        Ok(if new && self.fail_on_findings { Exit::Findings } else { Exit::Done })
    }
}

/// Says how the findings stand to the baseline, and returns whether any is new.
async fn tell_new(lake: &Snapshot, options: &Options) -> Result<bool> {
    let session = engine::session(lake)?;
    let passwords = Passwords::load(&session, options.show_passwords).await?;
    let Findings { baseline, findings, .. } = Findings::load(lake, &session, options, &passwords).await?;
    if let Some(tally) = baseline {
        let (new, accepted, gone) = (thousands(tally.new), thousands(tally.accepted), thousands(tally.gone.len()));
        say(&format!("Baseline: {new} new, {accepted} accepted, {gone} gone."));
    }
    let new: Vec<_> = findings.iter().filter(|finding| !finding.accepted).collect();
    for finding in new.iter().take(NEW_SHOWN) {
        say(&printable(&format!("  new: {} | {} | {}", finding.app, finding.finding_id, finding.summary)));
    }
    if new.len() > NEW_SHOWN {
        say(&format!("  And {}.", count(new.len() - NEW_SHOWN, "more new finding")));
    }
    Ok(!new.is_empty())
}
