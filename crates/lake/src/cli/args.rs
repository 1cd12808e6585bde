//! The arguments that `tracelode` shares with the stage binaries.

use std::path::PathBuf;

use bytesize::ByteSize;
use clap::Args;
use clap::builder::NonEmptyStringValueParser;

#[derive(Args)]
pub struct Common {
    /// The lake's folder, or s3://BUCKET/FOLDER [default: that of the settings, or ./lake]
    #[arg(long, global = true, value_name = "DIR")]
    pub lake: Option<PathBuf>,
    /// The settings [default: the nearest tracelode.toml, from this folder upward]
    #[arg(long, global = true, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Number of worker threads [default: one per core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// Memory that queries may use, such as 2GiB; beyond it they spill to the temporary folder [default: no limit]
    #[arg(long, global = true, value_name = "SIZE", value_parser = size)]
    pub memory_limit: Option<usize>,
}

/// As in the flags of `java` and `docker`, a bare `G` is a GiB.
fn size(text: &str) -> Result<usize, &'static str> {
    let binary = if text.ends_with(['k', 'm', 'g', 't', 'K', 'M', 'G', 'T']) { "i" } else { "" };
    let size = format!("{text}{binary}").parse::<ByteSize>().ok().and_then(|size| size.0.try_into().ok());
    size.ok_or("expected a size, such as 2GiB or 512M")
}

#[derive(Args, Clone, Default)]
pub struct Reading {
    /// File the runs under this name instead of their package
    #[arg(long, value_name = "ID", value_parser = NonEmptyStringValueParser::new())]
    pub app: Option<String>,
    /// File the runs under this build instead of the app's version name, such as a commit; `analyze` also judges that build
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    pub build: Option<String>,
    /// Exit with 3 if any input had to be skipped; the rest is still stored
    #[arg(long)]
    pub strict: bool,
}

#[derive(Args)]
pub struct Ingest {
    /// Folders, files and archives that hold recordings, their URLs, or - for standard input
    #[arg(value_name = "PATH", required = true)]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub reading: Reading,
    /// Keep running, and read again whenever a file under the paths changes
    #[arg(long, conflicts_with = "strict")]
    pub watch: bool,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_has_the_units_of_other_tools() {
        let sizes =
            ["2GiB", "2g", "2Gi", "1.5 GB", "512M", "300000000", "2 gigs", "-1G", "GiB"].map(|it| size(it).ok());
        let two = Some(2 << 30);
        assert_eq!(sizes, [two, two, two, Some(1_500_000_000), Some(512 << 20), Some(300_000_000), None, None, None]);
    }
}
