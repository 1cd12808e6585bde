//! The way back from another app's screen, on which nothing may be touched but a request for a permission.

use tracelode_core::trace::{Input, short_id};

use super::avoid::Avoided;
use super::offers::key;
use super::screen::ScreenControls;

/// The ends of the packages that ask for permissions: from Android 10 on, and before.
const PERMISSION_PACKAGES: [&str; 2] = [".permissioncontroller", ".packageinstaller"];

/// The inputs to try, the best first. `back_may_help` is false after a crash, and once BACK has been tried.
pub(super) fn ways_back(screen: &ScreenControls, avoided: &Avoided, back_may_help: bool) -> Vec<Input> {
    let asks = PERMISSION_PACKAGES.iter().any(|ending| screen.shown.package.ends_with(ending));
    let grants = |&idx: &usize| {
        asks && screen.screen().actions(idx).next().is_some()
            && screen.layout().widgets()[idx].id().is_some_and(|id| short_id(id).starts_with("permission_allow"))
    };
    let grant = (0..screen.layout().widgets().len()).filter(grants).map(Input::Touch).find(avoided.on(screen));
    grant.into_iter().chain(back_may_help.then(|| key("BACK", None))).chain([Input::Launch]).collect()
}
