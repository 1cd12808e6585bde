//! An APK, or a bare DEX file, as the code of an app.

use std::io::{Cursor, Read};

use rustc_hash::FxHashSet;
use tracelode_core::trace::code::{Class, Code};
use zip::ZipArchive;

use super::{binary_xml, dex};

const MANIFEST: &str = "AndroidManifest.xml";
/// Unpacked. A DEX file can name 65,536 methods, and seldom has a fifth of this.
const MAX_DEX_BYTES: u64 = 64 << 20;
const MAX_XML_BYTES: u64 = 4 << 20;
const MAX_BYTES: u64 = 512 << 20;

#[derive(Debug, Default)]
pub struct Package {
    /// `None` for a bare DEX file.
    pub name: Option<String>,
    pub version: Option<String>,
    pub dex_files: usize,
    pub code: Code,
    /// What was left out, and why. The rest holds.
    pub diagnostics: Vec<String>,
}

struct Members<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    unpacked: u64,
}

impl Members<'_> {
    fn read(&mut self, name: &str, limit: u64) -> Result<Vec<u8>, String> {
        let member = self.archive.by_name(name).map_err(|error| format!("{name}: {error}"))?;
        let mut bytes = Vec::new();
        member.take(limit + 1).read_to_end(&mut bytes).map_err(|error| format!("{name}: {error}"))?;
        self.unpacked += bytes.len() as u64;
        if bytes.len() as u64 > limit {
            return Err(format!("{name}: is past the limit of {} MiB", limit >> 20));
        }
        Ok(bytes)
    }

    fn check_total(&self) -> Result<(), String> {
        let message = || format!("its code and layouts are past the limit of {} MiB", MAX_BYTES >> 20);
        (self.unpacked <= MAX_BYTES).then_some(()).ok_or_else(message)
    }
}

pub fn parse(file: &[u8]) -> Result<Package, String> {
    let mut package = Package::default();
    if dex::is_dex(file) {
        package.add(dex::parse(file).map_err(|damage| damage.to_string())?);
        return Ok(package);
    }
    let archive =
        ZipArchive::new(Cursor::new(file)).map_err(|error| format!("is neither an APK nor a DEX file: {error}"))?;
    let mut members = Members { archive, unpacked: 0 };
    let manifest = members.read(MANIFEST, MAX_XML_BYTES)?;
    let manifest = binary_xml::manifest(&manifest).map_err(|cause| format!("{MANIFEST}: {cause}"))?;
    (package.name, package.version, package.code.components) =
        (Some(manifest.package), manifest.version, manifest.components);

    // Android stops at the first number that is missing.
    for name in (1..).map(|nth| if nth == 1 { "classes.dex".to_owned() } else { format!("classes{nth}.dex") }) {
        if members.archive.index_for_name(&name).is_none() {
            break;
        }
        package.add(dex::parse(&members.read(&name, MAX_DEX_BYTES)?).map_err(|damage| format!("{name}: {damage}"))?);
        members.check_total()?;
    }
    if package.dex_files == 0 {
        return Err("has no classes.dex; of a split app, give the base APK".into());
    }
    let is_resource = |name: &&str| name.ends_with(".xml") && name.contains('/') && !name.starts_with("assets/");
    let mut resources: Vec<String> = members.archive.file_names().filter(is_resource).map(str::to_owned).collect();
    resources.sort();
    for name in resources {
        let views = members.read(&name, MAX_XML_BYTES).and_then(|file| match binary_xml::is_binary(&file) {
            true => binary_xml::views(&name, &file).map_err(|cause| format!("{name}: {cause}")),
            false => Ok(Vec::new()),
        });
        views.map_or_else(|diagnostic| package.diagnostics.push(diagnostic), |views| package.code.views.extend(views));
        members.check_total()?;
    }
    Ok(package)
}

impl Package {
    /// Of two classes of one name, Android loads the first.
    fn add(&mut self, classes: Vec<Class>) {
        let mut known: FxHashSet<_> = self.code.classes.iter().map(|class| class.name.clone()).collect();
        let (new, repeated): (Vec<_>, Vec<_>) = classes.into_iter().partition(|class| known.insert(class.name.clone()));
        let diagnostic = |class: &Class| {
            format!("{} classes such as {} are defined twice; the first counts", repeated.len(), class.name)
        };
        self.diagnostics.extend(repeated.first().map(diagnostic));
        self.code.classes.extend(new);
        self.dex_files += 1;
    }
}
