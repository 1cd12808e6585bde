//! From PBFDroid's ways to name a widget to selectors.

use std::sync::LazyLock;

use regex::Regex;
use tracelode_core::trace::{short_class, short_id};

use super::json::Widget;
use crate::property::selector::{quote, word};

static XPATH_STEP: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"^(//?)([\w.$-]+|\*)(?:\[@(resource-id|text|content-desc)="([^"]*)"\])?(\[[1-9]\d*\])?"#)
        .expect("a regex")
});
static ATTRIBUTE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"([\w-]+)="([^"]+)""#).expect("a regex"));

fn test(attribute: &str, value: &str) -> Option<String> {
    Some(match attribute {
        _ if value.is_empty() || value == "#any#" => return None,
        "class" => word("", short_class(value)),
        "resource-id" => word("#", short_id(value)),
        "text" => format!("text={}", quote(value)),
        "content-desc" => format!("desc={}", quote(value)),
        "bounds" => format!("bounds={}", quote(value.replace("][", ",").trim_matches(['[', ']']))),
        _ => return None,
    })
}

/// Without a position among its matches. `variable` takes the place of its text.
pub(super) fn selector(widget: &Widget, variable: Option<&str>) -> Result<String, String> {
    let text = variable.map_or_else(|| test("text", &widget.text), |variable| Some(format!("\"{variable}\"")));
    let tests = [("class", &widget.class), ("resource-id", &widget.resource_id), ("content-desc", &widget.description)];
    let own = Vec::from_iter(tests.into_iter().filter_map(|(attribute, value)| test(attribute, value)));
    // As in PBFDroid, the path is the last resort.
    let own = if own.is_empty() && !widget.xpath.is_empty() { vec![of_xpath(&widget.xpath)?] } else { own };
    let parts = Vec::from_iter(own.into_iter().chain(text));
    if parts.is_empty() { Err(format!("the widget `{}` has no attribute", widget.name)) } else { Ok(parts.join(" ")) }
}

fn of_xpath(xpath: &str) -> Result<String, String> {
    let (mut rest, mut selector) = (xpath, String::new());
    while !rest.is_empty() {
        let step = XPATH_STEP.captures(rest).ok_or_else(|| format!("the XPath `{xpath}` has no equal at `{rest}`"))?;
        if !selector.is_empty() {
            selector += if &step[1] == "//" { " / " } else { " > " };
        }
        // uiautomator2 writes the `$` of an inner class so.
        let class = test("class", &step[2].replace('-', "$")).filter(|_| &step[2] != "*");
        let parts = Vec::from_iter(class.into_iter().chain(step.get(3).and_then(|it| test(it.as_str(), &step[4]))));
        selector += &if parts.is_empty() { "*".to_owned() } else { parts.join(" ") };
        selector += step.get(5).map_or("", |nth| nth.as_str());
        rest = &rest[step[0].len()..];
    }
    Ok(selector)
}

pub(super) fn of_node(node: &str) -> Option<String> {
    let attributes: Vec<_> = ATTRIBUTE.captures_iter(node).collect();
    let find = |name: &str| attributes.iter().find(|it| &it[1] == name).and_then(|it| test(name, &it[2]));
    let tests = Vec::from_iter(["class", "resource-id", "text", "content-desc", "bounds"].into_iter().filter_map(find));
    (!tests.is_empty()).then(|| tests.join(" "))
}
