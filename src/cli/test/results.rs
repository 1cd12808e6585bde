//! What a test prints: first what reproduced, and then, apart, all else.

use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;
use std::time::Duration;

use tracelode_core::text::{count, printable, shell_word, thousands};

use crate::cli::explore::never_accepted;
use crate::report::{AppOverview, Finding, Findings, Verdict};

/// The most findings under a heading, and the most steps of one. The report has the rest.
const FINDINGS_SHOWN: usize = 20;
const STEPS_SHOWN: usize = 15;

pub(super) struct Results<'a> {
    /// Those of one app.
    pub findings: &'a Findings,
    pub overview: Option<&'a AppOverview>,
    /// The findings that have no steps to replay.
    pub stepless: &'a BTreeSet<String>,
    pub time: Duration,
    /// Whether Ctrl-C or a failure ended the test.
    pub is_cut_short: bool,
    pub is_web: bool,
    pub has_reset: bool,
    /// Whether the app's server was seen to take a change that nothing reset.
    pub has_lasting_changes: bool,
    pub lake: &'a Path,
    pub report: &'a Path,
    pub recordings: &'a Path,
}

#[derive(Clone, Copy, PartialEq)]
enum Section {
    Reproduced,
    Minor,
    Accepted,
    NotReproduced,
    NotReplayed,
}

const SECTIONS: [(Section, &str); 5] = [
    (Section::Reproduced, "Reproduced"),
    (Section::Minor, "Reproduced, but probably minor"),
    (Section::Accepted, "Accepted in the baseline"),
    (Section::NotReproduced, "Did not reproduce"),
    (Section::NotReplayed, "Could not be replayed"),
];

impl Section {
    fn of(finding: &Finding) -> Self {
        match finding.verdict {
            _ if finding.accepted => Section::Accepted,
            Some(Verdict::Reproduced) if finding.is_minor => Section::Minor,
            Some(Verdict::Reproduced) => Section::Reproduced,
            Some(Verdict::NotReproduced | Verdict::AlsoInControl) => Section::NotReproduced,
            Some(Verdict::Unreached) | None => Section::NotReplayed,
        }
    }
}

impl Results<'_> {
    fn headline(&self) -> Vec<String> {
        let Findings { apps, findings, headline, .. } = self.findings;
        let reproduced = findings.iter().filter(|finding| finding.verdict == Some(Verdict::Reproduced)).count();
        let outcome = match findings.len() {
            0 => "nothing looked wrong".to_owned(),
            all => format!("{} of {} reproduced", thousands(reproduced), count(all, "suspicion")),
        };
        let (name, seconds) = (apps.first().map_or("", |app| &app.app), self.time.as_secs_f64());
        let explored = self.overview.map(|it| format!("{} in {}", count(it.steps, "step"), count(it.runs, "run")));
        vec![
            format!("Tested {name} for {seconds:.0} s: {outcome}."),
            format!("Explored {}, and {headline}.", explored.as_deref().unwrap_or("nothing")),
        ]
    }

    fn section(&self, section: Section, heading: &str) -> Vec<String> {
        let own = Vec::from_iter(self.findings.findings.iter().filter(|finding| Section::of(finding) == section));
        let mut lines = Vec::from_iter((!own.is_empty()).then(|| format!("{heading}:")));
        for finding in own.iter().take(FINDINGS_SHOWN) {
            let is_full = matches!(section, Section::Reproduced | Section::Minor);
            lines.extend(is_full.then(String::new));
            lines.push(format!("{:>3}. {}", finding.rank, finding.summary));
            let details = if is_full { self.details(finding) } else { vec![self.verdict(finding)] };
            lines.extend(details.into_iter().map(|line| format!("     {line}")));
        }
        let unlisted = own.len().saturating_sub(FINDINGS_SHOWN);
        lines.extend((unlisted > 0).then(|| format!("     The report has {}.", count(unlisted, "more finding"))));
        lines
    }

    fn details(&self, finding: &Finding) -> Vec<String> {
        let mut lines = Vec::from_iter(finding.contrast());
        if let Some(steps) = finding.shortest.as_ref().map(|trace| &trace.steps) {
            let earlier = steps.len().saturating_sub(STEPS_SHOWN);
            lines.push(match (steps.len(), earlier) {
                (0, _) => "Steps: just start the app.".into(),
                (_, 0) => "Steps:".into(),
                _ => format!("Steps, after {} that the report has:", thousands(earlier)),
            });
            lines.extend((1..).zip(steps).skip(earlier).map(|(nth, step)| format!("{nth:>3}. {}", step.in_words())));
        }
        lines.extend(finding.reruns.iter().map(ToString::to_string));
        let format = if self.is_web { "playwright" } else { "maestro" };
        let (id, lake) = (shell_word(&finding.finding_id), self.lake.to_string_lossy());
        lines.push(format!("Test: tracelode export {id} --format {format} --lake {}", shell_word(&lake)));
        lines
    }

    fn verdict(&self, finding: &Finding) -> String {
        let replays = match &finding.reruns {
            Some(reruns) if finding.verdict.is_some() => reruns.to_string(),
            _ if self.stepless.contains(&finding.finding_id) => "No recorded step shows it.".into(),
            _ if self.is_cut_short => "The test ended first.".into(),
            _ => "The time ran out first.".into(),
        };
        format!("{replays} Its id is {}.", finding.finding_id)
    }

    fn advice(&self) -> Vec<String> {
        let has_missed = self.findings.findings.iter().any(|it| it.verdict.is_some_and(|it| it != Verdict::Reproduced));
        let reset = if self.has_lasting_changes {
            Some(
                "There is no --reset, and the app's server kept what each run changed. Replays therefore met changed \
                 data, so a real bug may not have reproduced, and the steps may need that data. Give a --reset that \
                 puts the data back.",
            )
        } else {
            (self.is_web && !self.has_reset && has_missed)
                .then_some("There is no --reset. If the app keeps data on a server, replays met changed data.")
        };
        let forms = self.overview.map(|app| never_accepted(&app.refused_forms)).unwrap_or_default();
        reset.map(str::to_owned).into_iter().chain(forms).collect()
    }
}

impl fmt::Display for Results<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sections = SECTIONS.map(|(section, heading)| self.section(section, heading));
        let places = [("Report", self.report), ("Recordings", self.recordings)];
        let places = places.map(|(name, path)| format!("{name}: {}", path.display())).to_vec();
        let blocks = [self.headline()].into_iter().chain(sections).chain([self.advice(), places]);
        let text = |lines: Vec<String>| Vec::from_iter(lines.iter().map(|line| printable(line))).join("\n");
        f.write_str(&Vec::from_iter(blocks.filter(|lines| !lines.is_empty()).map(text)).join("\n\n"))
    }
}
