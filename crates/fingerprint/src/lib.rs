//! Fingerprints of source code, for build scripts.
//!
//! What a lake has stored is computed again when the fingerprint of the code behind it changes. A module's fingerprint
//! covers its tokens, the files that it embeds and the modules that it names, in its own crate and in our others. It
//! leaves out comments, white space and tests.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{env, fs, io};

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use walkdir::WalkDir;

/// The key of a folder's `lib.rs` or `mod.rs`, with the modules that it imports from.
const ROOT: &str = "root";

/// A module: a file, or a folder with all that is in it.
#[derive(Default)]
struct Module {
    tokens: DefaultHasher,
    /// The words of its paths. Those that are the names of modules or crates are what it uses.
    names: BTreeSet<String>,
}

/// The modules directly in one folder.
pub struct Modules(BTreeMap<String, Module>);

/// For a library's build script: hands its modules' fingerprints to the crates that depend on it, and to the crate itself
/// as `FINGERPRINT_<module>`.
pub fn export() -> io::Result<()> {
    for (module, fingerprint) in Modules::read(Path::new("src"))?.fingerprints() {
        println!("cargo::metadata={module}={fingerprint}\ncargo::rustc-env=FINGERPRINT_{module}={fingerprint}");
    }
    Ok(())
}

impl Modules {
    pub fn read(folder: &Path) -> io::Result<Self> {
        let mut modules = BTreeMap::from([(ROOT.to_owned(), Module::default())]);
        println!("cargo::rerun-if-changed={}", folder.display());
        let is_test = |path: &Path| path.file_stem().is_some_and(|stem| stem == "tests" || stem == "testing");
        for entry in WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(|it| !is_test(it.path())) {
            let path = entry?.into_path();
            let top =
                path.strip_prefix(folder).ok().and_then(|inner| Path::new(inner.iter().next()?).file_stem()?.to_str());
            let Some(top) = top.filter(|_| path.extension().is_some_and(|ending| ending == "rs")) else { continue };
            let module = modules.entry(if matches!(top, "lib" | "mod") { ROOT } else { top }.to_owned()).or_default();
            // The compiler explains a file that cannot be read as tokens.
            module.add(fs::read_to_string(&path)?.parse().unwrap_or_default(), &path, false)?;
        }
        Ok(Modules(modules))
    }

    /// Of each module with all that it uses.
    pub fn fingerprints(&self) -> impl Iterator<Item = (&str, u64)> {
        self.0.keys().map(|name| (name.as_str(), self.fingerprint(name, |variable| env::var(variable).ok())))
    }

    /// Of the code of all modules but some, without what they use.
    pub fn own_code(&self, left_out: &[&str]) -> u64 {
        let mut hasher = DefaultHasher::new();
        let modules = self.0.iter().filter(|(name, _)| !left_out.contains(&name.as_str()));
        modules.for_each(|(_, module)| module.tokens.finish().hash(&mut hasher));
        hasher.finish()
    }

    /// `exported` looks up what [`export`] has passed on for other crates.
    fn fingerprint(&self, module: &str, exported: impl Fn(&str) -> Option<String>) -> u64 {
        let (mut hasher, mut seen, mut pending) = (DefaultHasher::new(), BTreeSet::new(), vec![ROOT, module]);
        while let Some(name) = pending.pop() {
            let Some(Module { tokens, names }) = self.0.get(name).filter(|_| seen.insert(name)) else { continue };
            tokens.finish().hash(&mut hasher);
            pending.extend(names.iter().map(String::as_str));
            for library in names.iter().filter(|name| name.starts_with("tracelode_")) {
                let of = |module: &str| exported(&format!("DEP_{library}_{module}").to_uppercase());
                names.iter().map(String::as_str).chain([ROOT]).filter_map(of).for_each(|it| it.hash(&mut hasher));
            }
        }
        hasher.finish()
    }
}

impl Module {
    /// `is_import` says that the tokens are the group of a `use a::{...}`.
    fn add(&mut self, tokens: TokenStream, file: &Path, is_import: bool) -> io::Result<()> {
        let (mut tokens, mut before) = (tokens.into_iter(), String::new());
        while let Some(token) = tokens.next() {
            let text = if let TokenTree::Group(group) = &token {
                format!("{:?}", group.delimiter())
            } else {
                token.to_string()
            };
            let is_in_path = is_import || before.ends_with("::");
            match token {
                // The start of an attribute, which may turn out to be a comment.
                TokenTree::Punct(_) if text == "#" || text == "!" && before == "#" => {
                    before = "#".into();
                    continue;
                }
                TokenTree::Group(attribute) if before == "#" && is_comment_or_test(&attribute.stream()) => {
                    if !attribute.stream().to_string().starts_with("doc") {
                        tokens.find(ends_item);
                    }
                    before.clear();
                    continue;
                }
                TokenTree::Group(group) => {
                    if before == "include_str!" {
                        self.embed(&file.with_file_name(group.stream().to_string().trim_matches('"')))?;
                    }
                    self.add(group.stream(), file, is_in_path)?;
                }
                TokenTree::Ident(_) if is_in_path || text.starts_with("tracelode_") => {
                    _ = self.names.insert(text.clone())
                }
                _ => {}
            }
            text.hash(&mut self.tokens);
            before = if text == ":" || text == "!" { before + &text } else { text };
        }
        Ok(())
    }

    /// A path that a macro puts together names no file, and is left out.
    fn embed(&mut self, path: &Path) -> io::Result<()> {
        if path.is_file() {
            println!("cargo::rerun-if-changed={}", path.display());
            let is_code = |line: &&str| !line.is_empty() && !line.starts_with("//") && !line.starts_with("-- ");
            fs::read_to_string(path)?
                .lines()
                .map(str::trim)
                .filter(is_code)
                .for_each(|line| line.hash(&mut self.tokens));
        }
        Ok(())
    }
}

fn is_comment_or_test(attribute: &TokenStream) -> bool {
    let attribute = attribute.to_string().replace(' ', "");
    attribute.starts_with("doc=") || attribute == "cfg(test)"
}

fn ends_item(token: &TokenTree) -> bool {
    match token {
        TokenTree::Group(group) => group.delimiter() == Delimiter::Brace,
        other => other.to_string() == ";",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILES: [(&str, &str); 5] = [
        ("lib.rs", "mod a; mod b; mod c;"),
        ("a.rs", "use super::{b}; fn f() -> u8 { 1 }"),
        ("b/mod.rs", "use tracelode_x::m::T; const S: &str = include_str!(\"s.sql\");"),
        ("b/s.sql", "SELECT 1"),
        ("c.rs", "fn b() {}"),
    ];

    /// The modules whose fingerprints change if a text is added to a file, or another crate's module changes.
    fn changed_by(file: &str, addition: &str) -> String {
        let fingerprints = |addition: &str| {
            let folder = tempfile::tempdir().unwrap();
            fs::create_dir(folder.path().join("b")).unwrap();
            for (name, text) in FILES {
                fs::write(folder.path().join(name), [if name == file { addition } else { "" }, text].concat()).unwrap();
            }
            let modules = Modules::read(folder.path()).unwrap();
            ["a", "b", "c"].map(|it| (it, modules.fingerprint(it, |name| (name == file).then(|| addition.into()))))
        };
        fingerprints("")
            .into_iter()
            .zip(fingerprints(addition))
            .filter(|(old, new)| old != new)
            .map(|it| it.0.0)
            .collect()
    }

    #[test]
    fn comments_and_tests_change_nothing() {
        let additions =
            ["// x\n", "/// x\n", "//! x\n", "\n\n  ", "#[cfg(test)] mod t { fn f() {} }", "#[cfg(test)] mod t;"];
        assert_eq!(additions.map(|it| changed_by("b/mod.rs", it)), [""; 6]);
        assert_eq!(changed_by("b/s.sql", "-- x\n"), "");
    }

    #[test]
    fn code_changes_its_module_and_those_that_use_it() {
        assert_eq!(["a.rs", "b/mod.rs", "c.rs"].map(|file| changed_by(file, "fn g() {}")), ["a", "ab", "c"]);
        assert_eq!(changed_by("b/s.sql", "EXPLAIN "), "ab");
        assert_eq!(["DEP_TRACELODE_X_M", "DEP_TRACELODE_X_N"].map(|module| changed_by(module, "1")), ["ab", ""]);
    }
}
