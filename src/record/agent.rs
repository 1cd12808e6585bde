//! Compiles the agent, once for each version of its sources and each JDK.

use std::path::{Path, PathBuf};
use std::{env, fs};

use tempfile::TempDir;
use tracelode_core::{Context, Progress, Result};
use xxhash_rust::xxh3::Xxh3;

use super::flags::{AGENT_JAR, INSTRUMENTER_JAR, PlainPaths, RUNTIME_CLASSES};
use super::jdk::{CLASS_PATH_SEPARATOR, Jdk};
use super::sources::{MANIFEST, SOURCES};

const INSTRUMENTER_PACKAGE: &str = "tracelode";
const JAVAC_FLAGS: [&str; 7] = [
    // A build tool may start an older JVM than the one that compiles.
    "-source",
    "11",
    "-target",
    "11",
    "-proc:none",
    // The default links each concatenation on first use, which runs the very classes that are being instrumented.
    "-XDstringConcat=inline",
    "--add-exports=java.base/jdk.internal.vm.annotation=ALL-UNNAMED",
];

/// A folder with the compiled agent.
pub(super) enum Agent {
    Cached(PathBuf),
    Temporary(TempDir),
}

impl Agent {
    /// Takes the agent from the cache, or compiles it against the jars `asm`.
    pub(super) fn built_by(jdk: &Jdk, asm: &[String], progress: &dyn Progress) -> Result<Self> {
        let cached = cache_folder().map(|cache| cache.join(format!("recorder-{:016x}", fingerprint(jdk))));
        if let Some(folder) = cached.as_ref().filter(|folder| folder.join(AGENT_JAR).is_file()) {
            return Ok(Self::Cached(folder.clone()));
        }
        progress.note("Compiling the recorder for this JDK.");
        let built = match cached.as_deref().and_then(folder_beside) {
            Some(folder) => folder,
            None => TempDir::with_prefix("tracelode-").context("temporary folder")?,
        };
        compile(jdk, asm, built.path())?;
        // The rename fails if another first run has won the race, and then this copy serves once.
        Ok(match cached {
            Some(folder) if fs::rename(built.path(), &folder).is_ok() => Self::Cached(folder),
            _ => Self::Temporary(built),
        })
    }

    pub(super) fn folder(&self) -> &Path {
        match self {
            Self::Cached(folder) => folder,
            Self::Temporary(folder) => folder.path(),
        }
    }
}

fn cache_folder() -> Option<PathBuf> {
    let configured = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
    Some(configured.or_else(|| Some(env::home_dir()?.join(".cache")))?.join("tracelode"))
}

/// A folder from which a rename can reach `target`, if the cache can be written.
fn folder_beside(target: &Path) -> Option<TempDir> {
    let cache = target.parent()?;
    fs::create_dir_all(cache).ok()?;
    TempDir::with_prefix_in("building-", cache).ok()
}

fn fingerprint(jdk: &Jdk) -> u64 {
    let mut hash = Xxh3::new();
    hash.update(&jdk.identity());
    for text in SOURCES.iter().map(|(_, text)| text).chain(&JAVAC_FLAGS).chain([&MANIFEST]) {
        hash.update(text.as_bytes());
    }
    hash.digest()
}

fn compile(jdk: &Jdk, asm: &[String], folder: &Path) -> Result<()> {
    let sources = TempDir::with_prefix("tracelode-").context("temporary folder")?;
    for (name, text) in SOURCES.iter().chain([&("manifest.txt", MANIFEST)]) {
        let path = sources.path().join(name);
        fs::write(&path, text).at(&path)?;
    }
    let mut paths = PlainPaths::default();
    let target = paths.plain(folder)?;
    let [classes, instrumenter, agent] =
        [RUNTIME_CLASSES, INSTRUMENTER_JAR, AGENT_JAR].map(|name| format!("{target}/{name}"));

    let class_path = asm.join(&CLASS_PATH_SEPARATOR.to_string());
    let mut arguments = vec!["-d", &classes, "-classpath", &class_path];
    arguments.extend(JAVAC_FLAGS);
    arguments.extend(SOURCES.iter().map(|(name, _)| name));
    jdk.run("javac", &arguments, sources.path())?;

    jdk.run("jar", &["cf", &instrumenter, "-C", &classes, INSTRUMENTER_PACKAGE], sources.path())?;
    let packed = folder.join(RUNTIME_CLASSES).join(INSTRUMENTER_PACKAGE);
    fs::remove_dir_all(&packed).at(&packed)?;
    jdk.run("jar", &["cfm", &agent, "manifest.txt"], sources.path())
}
