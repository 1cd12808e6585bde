//! `control_name`.

use tracelode_gui::effect::control_name;

use super::{Apply, Function};

inventory::submit!(Function {
    module: module_path!(),
    usage: "control_name(event, label)",
    about: "The event as a finding's id names it: itself, or `key BACK` for a tap on Android's Up button.",
    apply: Apply::Texts(|args| Some(control_name(args[0]?, args[1].unwrap_or_default()).to_owned())),
});
