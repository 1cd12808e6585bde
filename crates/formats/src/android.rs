//! What replay scripts, devices and readers all have to know of Android's shell commands.

use tracelode_core::text::cut_between;

/// `input text` presses only the keys of a US keyboard.
pub fn can_type(letter: char) -> bool {
    matches!(letter, ' '..='~')
}

/// One argument for each `input text` that it takes to type `text`: it reads `%s` as a space, and has no escape for it.
pub fn text_arguments(text: &str) -> impl Iterator<Item = String> {
    cut_between(text, '%', 's').into_iter().map(|piece| piece.replace(' ', "%s"))
}

/// `a.b/.Main` as the package `a.b` and the class `a.b.Main`.
pub fn split_component(component: &str) -> (Option<String>, Option<String>) {
    let (package, class) = component.trim().split_once('/').unwrap_or(("", component.trim()));
    let class = if class.starts_with('.') { format!("{package}{class}") } else { class.to_owned() };
    [package.to_owned(), class].map(|name| Some(name).filter(|name| !name.is_empty())).into()
}

/// The version in the output of `dumpsys package`.
pub fn version_name(dump: &str) -> Option<String> {
    let version = dump.lines().find_map(|line| line.trim().strip_prefix("versionName="))?;
    (!matches!(version, "" | "null")).then(|| version.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_build_keeps_its_spaces_and_drops_line_ends() {
        assert_eq!(version_name("x\r\r\n    versionName=2.0 beta\r\r\n").as_deref(), Some("2.0 beta"));
        assert_eq!(version_name("versionName=null"), None);
    }
}
