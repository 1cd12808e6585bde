//! Reads what adb and the device's commands print.

use std::sync::LazyLock;

use regex::Regex;
use tracelode_core::text::printable;
use tracelode_core::{Error, Result};

use crate::phone::full_class;

static FOCUS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^\s*(mFocusedApp|mCurrentFocus)=.*?\s([A-Za-z][0-9A-Za-z_.]*)/([^\s,}]+)")
        .expect("the pattern is valid")
});

/// The serial and the state of each device in the output of `adb devices`.
pub fn devices(listing: &str) -> Vec<(&str, &str)> {
    listing.lines().filter_map(|line| line.trim_end().split_once('\t')).collect()
}

/// The device that `serial` names, or the only one if it is empty.
pub fn choose<'a>(devices: &[(&'a str, &'a str)], serial: &str) -> Result<(&'a str, &'a str)> {
    let names = printable(&devices.iter().map(|(name, _)| format!("adb:{name}")).collect::<Vec<_>>().join(", "));
    match (serial, devices) {
        (_, []) => {
            Err(Error::Failed("adb sees no device; start an emulator, or attach one with USB debugging on".into()))
        }
        ("", [only]) => Ok(*only),
        ("", _) => Err(Error::Usage(format!("adb sees several devices; choose one of {names}"))),
        _ => (devices.iter().copied().find(|(name, _)| *name == serial))
            .ok_or_else(|| Error::Failed(format!("adb sees no device `{}`, only {names}", printable(serial)))),
    }
}

/// Whether a device in this state may be ready in a moment, as just after adb's server has started.
pub fn is_passing(state: &str) -> bool {
    matches!(state, "offline" | "connecting" | "authorizing")
}

/// What keeps a device in this state from being used.
pub fn obstacle(state: &str) -> Option<String> {
    match state {
        "device" => None,
        "unauthorized" => Some("is unauthorized; allow USB debugging in the dialog on its screen".into()),
        "offline" => Some("is offline; attach it again, or run `adb reconnect offline`".into()),
        _ if state.starts_with("no permissions") => Some("may not be opened by this user; see the udev rules".into()),
        _ => Some(format!("is not ready, but in the state `{}`", printable(state))),
    }
}

/// The package and the class of each activity that `dumpsys window` says is in front. Each display has one, and
/// that whose window has the focus comes first.
pub fn focused(dump: &str) -> Vec<(String, String)> {
    let mut found: Vec<_> = FOCUS.captures_iter(dump).map(|found| found.extract::<3>().1).collect();
    found.sort_by_key(|[key, ..]| *key != "mCurrentFocus");
    found.into_iter().map(|[_, package, class]| (package.to_owned(), full_class(package, class))).collect()
}

/// The package and the class on each line of `cmd package query-activities --components`.
pub fn components(listing: &str) -> impl Iterator<Item = (&str, &str)> {
    listing.lines().map(str::trim).filter(|line| !line.contains(' ')).filter_map(|line| line.split_once('/'))
}

/// Libraries for debugging add icons of their own, so this is the activity whose name is most like the package's.
pub fn main_activity(listing: &str, package: &str) -> Option<String> {
    let own = components(listing).filter(|(owner, _)| *owner == package).map(|(_, class)| full_class(package, class));
    own.min_by_key(|class| package.len() - class.bytes().zip(package.bytes()).take_while(|(a, b)| a == b).count())
}

/// With a hardware keyboard only the first holds, and BACK would go to the app.
pub fn shows_keyboard(dump: &str) -> bool {
    dump.contains("mInputShown=true") && dump.contains("mIsInputViewShown=true")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_activity_is_read_as_each_version_of_android_prints_it() {
        for dump in [
            "  mFocusedApp=AppWindowToken{1f token=Token{2e ActivityRecord{3d u0 a.b/.Main t18}}}\r\n",
            "  mCurrentFocus=Window{1f u0 PopupWindow:4c}\n  mFocusedApp=ActivityRecord{3d u0 a.b/.Main t9}",
            "  mCurrentFocus=null\n  mFocusedApp=ActivityRecord{3d u10 a.b/a.b.Main} t9}",
            "  mFocusedApp=ActivityRecord{5 u0 c.d/.Cover t2}\n  mCurrentFocus=Window{1f u0 a.b/a.b.Main}",
        ] {
            assert_eq!(focused(dump)[0], ("a.b".into(), "a.b.Main".into()), "{dump}");
        }
        assert_eq!(focused("  mFocusedApp=null\n  mCurrentFocus=Window{1f u0 NotificationShade}\n x a.b/.C"), []);
    }

    #[test]
    fn the_apps_own_icon_is_preferred_to_a_librarys() {
        let listing = "a.b.debug/tool.Viewer\na.b.debug/a.b.Main\na.b.debug/a.b.Second\n";
        assert_eq!(main_activity(listing, "a.b.debug").as_deref(), Some("a.b.Main"));
        assert_eq!(main_activity("No activities found\n", "a.b"), None);
    }
}
