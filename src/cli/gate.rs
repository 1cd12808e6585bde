//! `--fail-on-findings` and `--baseline`: whether the findings, or the lack of evidence, fail the command.

use itertools::Itertools;
use tracelode_core::text::{count, printable, thousands};
use tracelode_core::{Error, Result};
use tracelode_lake::settings::{Cause, Settings};

use super::args::Gate;
use super::terminal::{Exit, say, warn};
use crate::report::{Baseline, Findings, Options, Reporter, Warning, require_findings};

/// Warnings or new findings listed on the terminal; the reports have them all.
const LINES_SHOWN: usize = 20;

impl Gate {
    /// Reads the baseline. Call it first, so that a wrong one is told before the work and not after.
    pub fn report_options(&self, settings: &Settings) -> Result<Options> {
        Options::new(settings, self.baseline.as_deref(), self.min_judged)
    }

    /// Judges all apps, whichever the reports show. `read` are the runs that this command brought.
    pub async fn verdict(&self, reporter: &Reporter<'_>, settings: &Settings, read: &[String]) -> Result<Exit> {
        if let Some(problem) = reporter.lake.manifest.outdated("findings") {
            // A gate that looked at nothing must not pass.
            if self.fail_on_findings {
                return Err(Error::Failed(format!("--fail-on-findings: {problem}")));
            }
            self.baseline.iter().for_each(|_| warn(format!("--baseline: {problem}")));
            return Ok(Exit::Done);
        }
        let mut findings = reporter.findings(&[]).await?;
        findings.warnings.extend(reporter.unjudged(read).await?);
        self.judge(&findings, reporter, settings, false)
    }

    /// The same for just these findings and their warnings. `is_test` says that the gate is that of `tracelode test`,
    /// which has no flag for it and has printed the findings.
    pub fn judge(
        &self,
        findings: &Findings,
        reporter: &Reporter<'_>,
        settings: &Settings,
        is_test: bool,
    ) -> Result<Exit> {
        let warnings = &findings.warnings;
        // Outside a gate, ingest and the headline have said these already.
        let is_news =
            |it: &&Warning| self.fail_on_findings || !matches!(it.cause, Cause::SkippedInput | Cause::NothingJudged);
        list(
            warnings.iter().filter(is_news).map(|warning| format!("warning: {warning}")).collect(),
            "And",
            "more warning",
        );
        if self.fail_on_findings && !is_test || findings.baseline.is_some() {
            tell_new(findings, reporter.options);
        }
        let has_new = findings.findings.iter().any(|finding| !finding.accepted);
        if !self.fail_on_findings {
            return Ok(Exit::Done);
        }
        require_findings(reporter.lake)?;

        let is_allowed = |cause: &Cause| self.allow.contains(cause) || settings.gate.allow.contains(cause);
        // Skipped input makes the list of new findings itself incomplete. Any other cause only explains an empty list.
        let fails = |it: &&Warning| !is_allowed(&it.cause) && (!has_new || it.cause == Cause::SkippedInput);
        let failing: Vec<(String, &Warning)> =
            warnings.iter().filter(fails).filter_map(|it| Some((it.cause.failing_name()?, it))).collect();
        let Some((_, first)) = failing.first() else { return Ok(if has_new { Exit::Findings } else { Exit::Done }) };
        let causes = failing.iter().map(|(name, _)| name).sorted().dedup().join(",");
        let mend = match first.cause {
            Cause::SkippedInput => {
                "mend it and ingest it again, drop it with `tracelode lake forget --source PATH`, or"
            }
            Cause::NothingJudged | Cause::BelowFloor => "judge more of it, or",
            _ => "mend that, or",
        };
        let prefix = if is_test { "" } else { "--fail-on-findings: " };
        Err(Error::Failed(format!("{prefix}not all was judged: {first}\n{mend} accept this with --allow {causes}")))
    }
}

/// Says how the findings stand to the baseline.
fn tell_new(Findings { baseline, findings, .. }: &Findings, options: &Options) {
    if let Some(diff) = baseline {
        let (new, accepted, gone) = (thousands(diff.new), thousands(diff.accepted), thousands(diff.gone.len()));
        say(&format!("Baseline: {new} new, {accepted} accepted, {gone} gone."));
    }
    let none = Baseline::default();
    let line = |finding: &crate::report::Finding| {
        format!("  new: {}", finding.line_in(options.baseline.as_ref().unwrap_or(&none)))
    };
    list(findings.iter().filter(|finding| !finding.accepted).map(line).collect(), "  And", "more new finding");
}

fn list(lines: Vec<String>, and: &str, noun: &str) {
    lines.iter().take(LINES_SHOWN).for_each(|line| say(&printable(line)));
    if lines.len() > LINES_SHOWN {
        say(&format!("{and} {}.", count(lines.len() - LINES_SHOWN, noun)));
    }
}
