//! Web apps that others wrote, served on loopback with faults patched in. See `README.md` in this folder.

mod install;
mod patch;
mod server;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use install::Package;
use patch::Patch;
use serde::Deserialize;
use serde::de::DeserializeOwned;
pub(crate) use server::Server;

pub(crate) type Result<T> = std::result::Result<T, String>;

/// The folders of fault files.
pub(crate) const HALVES: [&str; 2] = ["first", "second"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Catalogue {
    packages: BTreeMap<String, Package>,
    apps: Vec<App>,
    /// Their trees show nothing, so the benchmarks of trees leave them out.
    canvases: Vec<App>,
    /// Pages under `todomvc/examples`.
    todomvc: Vec<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct App {
    pub name: String,
    /// Where it starts.
    page: String,
    /// Whether that is a file of this folder, for a package that has no page.
    #[serde(default)]
    has_own_page: bool,
    /// The folder that is served, as `PACKAGE/PATH`; by default, this one.
    root: Option<String>,
    /// Served paths that come from elsewhere, each as `PACKAGE/PATH`.
    #[serde(default)]
    files: BTreeMap<String, String>,
    /// What it takes to run offline. The sound app has these too.
    #[serde(default)]
    setup: Vec<Patch>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FaultFile {
    faults: Vec<Fault>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Fault {
    /// The app logs `fault: ID` in each step that the fault changes.
    pub id: String,
    pub kind: String,
    /// What goes wrong.
    pub summary: String,
    /// The history or data that it needs.
    pub needs: String,
    /// What shows it, from a fresh start.
    pub steps: Vec<String>,
    patches: Vec<Patch>,
}

pub(crate) fn apps() -> Result<Vec<App>> {
    Ok(catalogue()?.apps)
}

/// Every implementation of TodoMVC that runs offline, as it was published.
pub(crate) fn todomvc() -> Result<Vec<App>> {
    let app = |page: String| {
        let name = page.split('/').next().unwrap_or_default().to_owned();
        App {
            name,
            page,
            has_own_page: false,
            root: Some("todomvc/examples".into()),
            files: BTreeMap::new(),
            setup: Vec::new(),
        }
    };
    Ok(catalogue()?.todomvc.into_iter().map(app).collect())
}

pub(crate) fn app(name: &str) -> Result<App> {
    let Catalogue { mut apps, canvases, .. } = catalogue()?;
    apps.extend(canvases);
    let names: Vec<&str> = apps.iter().map(|app| app.name.as_str()).collect();
    let found = apps.iter().find(|app| app.name == name).cloned();
    found.ok_or_else(|| format!("there is no app `{name}`; the apps are {}", names.join(", ")))
}

/// The faults of one of the [`HALVES`]. An app with no file in that half has none.
pub(crate) fn faults(half: &str, app: &App) -> Result<Vec<Fault>> {
    if !HALVES.contains(&half) {
        return Err(format!("there is no half `{half}`; give {}", HALVES.join(" or ")));
    }
    let path = folder().join(half).join(format!("{}.toml", app.name));
    if path.exists() { Ok(read_toml::<FaultFile>(&path)?.faults) } else { Ok(Vec::new()) }
}

/// Installs the app if need be, and serves it with these faults until the server is dropped.
pub(crate) fn serve(app: &App, faults: &[Fault]) -> Result<Server> {
    let packages = catalogue()?.packages;
    let locate = |source: &str| -> Result<PathBuf> {
        let (name, path) = source.split_once('/').unwrap_or((source, ""));
        let package = packages.get(name).ok_or_else(|| format!("{}: apps.toml has no package `{name}`", app.name))?;
        Ok(package.install(name)?.join(path))
    };
    let root = app.root.as_deref().map_or_else(|| Ok(folder()), locate)?;
    let mut files = BTreeMap::new();
    for (file, source) in &app.files {
        files.insert(file.clone(), read(&locate(source)?)?);
    }
    if app.has_own_page {
        files.insert(app.page.clone(), read(&folder().join(&app.page))?);
    }

    let setup = app.setup.iter().map(|patch| ("setup", patch));
    let planted = faults.iter().flat_map(|fault| fault.patches.iter().map(|patch| (fault.id.as_str(), patch)));
    let mut by_file: BTreeMap<&str, Vec<(&str, &Patch)>> = BTreeMap::new();
    for (owner, patch) in setup.chain(planted) {
        by_file.entry(&patch.file).or_default().push((owner, patch));
    }
    for (file, patches) in by_file {
        let original = files.remove(file).map_or_else(|| read(&root.join(file)), Ok)?;
        let patched = patch::apply(&original, &patches).map_err(|cause| format!("{}: {file}: {cause}", app.name))?;
        files.insert(file.to_owned(), patched);
    }
    Server::start(root, files, &app.page)
}

impl Fault {
    /// The served paths that it changes.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.patches.iter().map(|patch| patch.file.as_str())
    }
}

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/webapps")
}

fn catalogue() -> Result<Catalogue> {
    read_toml(&folder().join("apps.toml"))
}

fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).map_err(|cause| format!("{}: {cause}", path.display()))
}

fn read_toml<T: DeserializeOwned>(path: &Path) -> Result<T> {
    toml::from_str(&read(path)?).map_err(|cause| format!("{}: {cause}", path.display()))
}
