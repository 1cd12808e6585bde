//! The reports that programs read.

use std::fs;
use std::path::{Path, PathBuf};

use tracelode_core::{Context, Result};

use super::findings::require_findings;
use super::{Reporter, junit, sarif};

#[derive(Clone, Copy)]
pub(crate) enum CiFormat {
    Sarif,
    Junit,
    Json,
}

impl CiFormat {
    fn file_name(self) -> &'static str {
        match self {
            CiFormat::Sarif => "findings.sarif",
            CiFormat::Junit => "junit.xml",
            CiFormat::Json => "findings.json",
        }
    }

    pub async fn render(self, reporter: &Reporter<'_>) -> Result<String> {
        require_findings(reporter.lake)?;
        let mut findings = reporter.findings(&reporter.options.apps).await?;
        findings.add_evidence(reporter).await?;
        match self {
            CiFormat::Sarif => serde_json::to_string_pretty(&sarif::render(&findings)).context(self.file_name()),
            CiFormat::Junit => junit::render(&findings).context(self.file_name()),
            CiFormat::Json => serde_json::to_string_pretty(&findings).context(self.file_name()),
        }
    }

    /// Writes the format's file in `dir` and returns its path.
    pub async fn write(self, reporter: &Reporter<'_>, dir: &Path) -> Result<PathBuf> {
        let path = dir.join(self.file_name());
        // A later step of the job would upload an earlier report as this one.
        require_findings(reporter.lake).inspect_err(|_| drop(fs::remove_file(&path)))?;
        reporter.publish(&path, &(self.render(reporter).await? + "\n"))?;
        Ok(path)
    }
}
