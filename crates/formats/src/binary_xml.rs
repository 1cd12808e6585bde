//! What an APK's manifest and layouts say of its code.

use apk_info_axml::AXML;
use apk_info_xml::Element;
use tracelode_core::trace::code::{Component, View};

/// The tree is freed by recursion, and may be as deep as it has elements.
const MAX_ELEMENTS: usize = 5000;
const ELEMENT_START: &[u8] = &[0x02, 0x01, 0x10, 0x00];
const KINDS: [&str; 4] = ["activity", "service", "receiver", "provider"];

#[derive(Debug, Default)]
pub struct Manifest {
    pub package: String,
    pub version: Option<String>,
    pub components: Vec<Component>,
}

/// `res/raw` and `assets` keep their XML as text.
pub fn is_binary(file: &[u8]) -> bool {
    file.starts_with(&[0x03, 0x00, 0x08, 0x00])
}

fn root(mut file: &[u8]) -> Result<Element, String> {
    if memchr::memmem::find_iter(file, ELEMENT_START).nth(MAX_ELEMENTS).is_some() {
        return Err(format!("has more than {MAX_ELEMENTS} elements"));
    }
    AXML::new(&mut file, None).map(|xml| xml.root).map_err(|error| format!("is not binary XML: {error}"))
}

pub fn manifest(file: &[u8]) -> Result<Manifest, String> {
    let root = root(file)?;
    let package = root.attr("package").filter(|it| !it.is_empty()).ok_or("names no package")?.to_owned();
    let class = |name: &str| match name.find('.') {
        Some(0) => format!("{package}{name}"),
        Some(_) => name.to_owned(),
        None => format!("{package}.{name}"),
    };
    let is_enabled = |element: &Element| element.attr("enabled") != Some("false");
    let mut components = Vec::new();
    for application in root.childrens().filter(|it| it.name() == "application") {
        for element in std::iter::once(application).chain(application.childrens()) {
            let (kind, name) = match element.name() {
                "activity-alias" => ("activity", element.attr("targetActivity")),
                kind if kind == "application" || KINDS.contains(&kind) => (kind, element.attr("name")),
                _ => continue,
            };
            let filters = element.childrens().filter(|it| it.name() == "intent-filter");
            let actions = filters.flat_map(Element::childrens).filter(|it| it.name() == "action");
            components.extend(name.map(|name| Component {
                kind: kind.to_owned(),
                class: class(name),
                is_enabled: is_enabled(application) && is_enabled(element),
                actions: actions.filter_map(|action| action.attr("name")).map(str::to_owned).collect(),
            }));
        }
    }
    // One that is a resource would need the table of resources.
    let version = root.attr("versionName").filter(|it| !it.starts_with('@')).map(str::to_owned);
    Ok(Manifest { package, version, components })
}

/// Those that name a class or a method, or take a password.
pub fn views(name: &str, file: &[u8]) -> Result<Vec<View>, String> {
    let root = root(file)?;
    let view = |element: &Element| {
        let is_holder =
            ["fragment", "view"].contains(&element.name()) || element.name().ends_with("FragmentContainerView");
        let held = element.attr("class").or(element.attr("name")).filter(|_| is_holder);
        let class = held.unwrap_or(element.name()).to_owned();
        let id = element
            .attr("id")
            .and_then(|id| u32::from_str_radix(id.strip_prefix('@')?.trim_start_matches("android:"), 16).ok());
        let on_click = element.attr("onClick").map(str::to_owned);
        let is_password =
            element.attr("password") == Some("true") || element.attr("inputType").is_some_and(takes_password);
        (class.contains('.') || on_click.is_some() || is_password).then(|| View {
            file: name.to_owned(),
            class,
            id,
            on_click,
            is_password,
        })
    };
    Ok(std::iter::once(&root).chain(root.descendants()).filter_map(view).collect())
}

/// By the class and the variation in `android:inputType`: a text's three kinds of password, and a number's.
fn takes_password(input_type: &str) -> bool {
    let number = input_type.strip_prefix("0x").and_then(|hex| u32::from_str_radix(hex, 16).ok());
    number.map_or(input_type.contains("Password"), |number| matches!(number & 0xfff, 0x81 | 0x91 | 0xe1 | 0x12))
}
