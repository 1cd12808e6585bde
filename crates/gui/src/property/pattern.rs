//! A selector that stands alone, outside any property file.

use std::fmt;
use std::str::FromStr;

use tracelode_core::trace::Layout;

use super::selector::Selector;

#[derive(Clone, Debug)]
pub struct WidgetPattern(Selector);

impl WidgetPattern {
    pub fn is_on(&self, layout: &Layout) -> bool {
        self.0.matches(layout).next().is_some()
    }

    /// The first match that is `preferred`, or else the first.
    pub fn find(&self, layout: &Layout, preferred: impl Fn(usize) -> bool) -> Option<usize> {
        self.0.matches(layout).min_by_key(|&idx| !preferred(idx))
    }
}

impl FromStr for WidgetPattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.parse::<Selector>()? {
            Selector { variable: Some((variable, _)), .. } => {
                Err(format!("{} has a value only in a property file", variable.written()))
            }
            selector => Ok(WidgetPattern(selector)),
        }
    }
}

impl fmt::Display for WidgetPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.source)
    }
}
