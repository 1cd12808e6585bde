//! Finds the controls that switch the app's language. After a switch no caption would be known again, not even those
//! to avoid.

use tracelode_core::trace::{Capture, Flags, label};
use tracelode_core::words::{Meaning, Words};

const MIN_LANGUAGES: usize = 3;

/// Whether most of these controls name a language in that language. A select with none chosen yet asks for data.
pub(super) fn switch_language(shown: &Capture, controls: &[usize], words: &Words) -> bool {
    let is_language =
        |&&idx: &&usize| label(&shown.layout, idx).is_some_and(|it| words.within(it).has(Meaning::Language));
    let is_blank =
        |&idx: &usize| shown.layout.widgets()[idx].flags.has(Flags::SELECTED) && shown.hints.of(idx).is_blank;
    controls.len() >= MIN_LANGUAGES
        && controls.iter().filter(is_language).count() >= MIN_LANGUAGES.max(controls.len() / 2)
        && !controls.iter().any(is_blank)
}

#[cfg(test)]
mod tests {
    use tracelode_core::trace::Input;

    use super::super::screen::ScreenControls;

    #[test]
    fn a_menu_of_languages_is_not_offered_unlike_a_list_that_is_about_them() {
        let is_offered = |captions: [&str; 4]| {
            let rows = captions.map(|caption| format!("\n Row \"{caption}\" +click")).concat();
            let screen = ScreenControls::sketch(&format!("ListView{rows}"));
            screen.offers.iter().any(|offer| offer.inputs[0].1 == Input::Touch(1))
        };
        assert!(!is_offered(["Default", "English", "Français", "简体中文"]));
        assert!(is_offered(["Spanish", "English", "French", "Chinese"]));
    }
}
