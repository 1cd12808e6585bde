//! Fills the HTML templates, which escape every value.

use minijinja::value::Serde;
use minijinja::{Environment, Value};
use serde_json::Value as Json;
use tracelode_core::text::{count, thousands};
use tracelode_core::{Context, Result};

const TEMPLATES: [(&str, &str); 14] = [
    ("head.html", include_str!("templates/head.html")),
    ("specs.html", include_str!("templates/specs.html")),
    ("spec_tiles.html", include_str!("templates/spec_tiles.html")),
    ("page.html", include_str!("templates/page.html")),
    ("style.css", include_str!("templates/style.css")),
    ("pictures.html", include_str!("templates/pictures.html")),
    ("findings.html", include_str!("templates/findings.html")),
    ("timeline.html", include_str!("templates/timeline.html")),
    ("crash.html", include_str!("templates/crash.html")),
    ("model.html", include_str!("templates/model.html")),
    ("reach.html", include_str!("templates/reach.html")),
    ("taint.html", include_str!("templates/taint.html")),
    ("health.html", include_str!("templates/health.html")),
    ("skipped.html", include_str!("templates/skipped.html")),
];

/// What the page says of itself.
pub(super) struct Header {
    pub stamp: String,
    pub outdated: Vec<String>,
}

pub(super) fn fill(template: &str, context: &Json) -> Result<String> {
    let mut templates = Environment::new();
    templates.add_filter("thousands", |number: u64| thousands(number));
    templates.add_filter("counted", |number: u64, noun: &str| count(number, noun));
    templates.add_filter("percent", |share: f64| format!("{:.0}%", 100.0 * share));
    templates.add_filter("folder", |path: &str| path.rsplit(['/', '\\']).next().unwrap_or(path).to_owned());
    for (name, source) in TEMPLATES {
        templates.add_template(name, source).context(name)?;
    }
    templates
        .get_template(template)
        .and_then(|page| page.render(Value::from(Serde(context))))
        .context("the report's template")
}
