//! The reports that programs read.

use std::fs;
use std::path::{Path, PathBuf};

use super::findings::{Findings, require_findings};
use super::passwords::Passwords;
use super::{Options, junit, publish, sarif};
use crate::Result;
use crate::error::Context;
use crate::lake::Snapshot;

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

    pub async fn render(self, lake: &Snapshot, options: &Options) -> Result<String> {
        require_findings(lake)?;
        let session = crate::engine::session(lake)?;
        let passwords = Passwords::load(&session, options.show_passwords).await?;
        let mut findings = Findings::load(lake, &session, options, &passwords).await?;
        findings.add_evidence(&session, &passwords).await?;
        match self {
            CiFormat::Sarif => serde_json::to_string_pretty(&sarif::render(&findings)).context(self.file_name()),
            CiFormat::Junit => junit::render(&findings).context(self.file_name()),
            CiFormat::Json => serde_json::to_string_pretty(&findings).context(self.file_name()),
        }
    }

    /// Writes the format's file in `dir` and returns its path.
    pub async fn write(self, lake: &Snapshot, dir: &Path, options: &Options) -> Result<PathBuf> {
        let path = dir.join(self.file_name());
        // A later step of the job would upload an earlier report as this one.
        require_findings(lake).inspect_err(|_| drop(fs::remove_file(&path)))?;
        publish(&path, &(self.render(lake, options).await? + "\n"))?;
        Ok(path)
    }
}
