//! A fake `adb` and a fake Appium server. Each refuses what the real one would not know, and shows the same app:
//! a field, a button to a second screen and a button that crashes, one below the other and 100 pixels high.

mod adb;
mod appium;
mod appium_commands;

use std::fs;
use std::path::PathBuf;

pub use self::adb::FakeAdb;
pub use self::appium::FakeAppium;

pub const PACKAGE: &str = "com.example.memo";
pub const LAUNCHER: &str = "com.example.launcher";
/// The places of its widgets in the first screen's tree.
pub const FIELD: usize = 1;
pub const NEXT: usize = 2;
pub const CRASH: usize = 3;

/// What the app logs as it crashes, with the tag `AndroidRuntime`.
const STACK: &str = "FATAL EXCEPTION: main
Process: com.example.memo, PID: 4242
java.lang.IllegalStateException: no memo
\tat com.example.memo.Main.save(Main.java:12)";

/// A screen as uiautomator dumps it, with `@TEXT@` and `@FOCUSED@` for the state of the field.
fn android_screen(name: &str) -> String {
    let (package, rows) = match name {
        "Main" => (
            PACKAGE,
            &[
                r#"class="android.widget.EditText" text="@TEXT@" focused="@FOCUSED@""#,
                r#"class="android.widget.Button" text="Next" clickable="true" long-clickable="true""#,
                r#"class="android.widget.Button" text="Crash" clickable="true""#,
            ][..],
        ),
        "Second" => (PACKAGE, &[r#"class="android.widget.ScrollView" scrollable="true""#][..]),
        "Loading" => (PACKAGE, &[r#"class="android.widget.ProgressBar""#][..]),
        _ => (LAUNCHER, &[][..]),
    };
    let node = |(nth, row)| format!(r#"<node {row} package="{package}" bounds="[0,{nth}00][100,{}00]"/>"#, nth + 1);
    let root = format!(r#"<node class="android.widget.FrameLayout" package="{package}" bounds="[0,0][100,300]">"#);
    let nodes: String = rows.iter().enumerate().map(node).collect();
    format!(r#"<?xml version='1.0' encoding='UTF-8' ?><hierarchy rotation="0">{root}{nodes}</node></hierarchy>"#)
}

pub fn picture() -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::RgbImage::new(100, 300).write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

/// The path and the text of each file under a folder of the third-party recordings.
pub fn recorded(folder: &str) -> Vec<(PathBuf, String)> {
    let root = PathBuf::from(std::env::var_os("CORPORA").expect("CORPORA names the folder of the recordings"));
    let entries = walkdir::WalkDir::new(root.join(folder)).sort_by_file_name().into_iter().map(Result::unwrap);
    let read = |entry: walkdir::DirEntry| {
        let text = String::from_utf8_lossy(&fs::read(entry.path()).unwrap()).into_owned();
        (entry.into_path(), text)
    };
    let files: Vec<_> = entries.filter(|entry| entry.file_type().is_file()).map(read).collect();
    assert!(!files.is_empty(), "{folder} is empty");
    files
}
