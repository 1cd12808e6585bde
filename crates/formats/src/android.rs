//! What replay scripts, devices and readers all have to know of Android's shell commands.

use tracelode_core::text::cut_between;

/// One word for the device's shell. adb joins its arguments with spaces, and that shell splits them again.
pub fn quoted(word: &str) -> String {
    if !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "._-/:,%@+".contains(c)) {
        return word.to_owned();
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}

/// `input text` presses only the keys of a US keyboard.
pub fn can_type(letter: char) -> bool {
    matches!(letter, ' '..='~')
}

/// One argument for each `input text` that it takes to type `text`: it reads `%s` as a space, and has no escape for it.
pub fn text_arguments(text: &str) -> impl Iterator<Item = String> {
    cut_between(text, '%', 's').into_iter().map(|piece| piece.replace(' ', "%s"))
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
