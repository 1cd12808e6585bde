use std::collections::BTreeSet;
use std::sync::Arc;

use crate::property::mock_admin::{FILE, Fault, fuzz};
use crate::property::{Spec, suggest};

fn suggested(fault: Fault) -> (String, Arc<Spec>) {
    let text = suggest(&fuzz(&Arc::new(Spec::parse(FILE).unwrap()), fault, 6).1, 3).text.unwrap();
    let spec = Arc::new(Spec::parse(&text).unwrap());
    (text, spec)
}

#[test]
fn a_table_and_its_forms_give_every_kind_of_change_with_its_fields() {
    let (text, spec) = suggested(Fault::None);
    let names = Vec::from_iter(spec.operations().map(|[name, ..]| name));
    assert_eq!(names, ["create member", "update member", "delete member", "search member"], "{text}");
    for line in [
        r##"fields.active = { type = "switch", row = "#active", shown_as = { "##,
        r##"fields.visits = { type = "number", row = "#visits" }"##,
        r##"fields.plan = { type = "choice" }"##,
        r##"fields.plan = 'dt "Plan" + dd'"##,
        r##"matches = ["name", "city"]"##,
    ] {
        assert!(text.contains(line), "{line} is not in {text}");
    }
    let checks = fuzz(&spec, Fault::None, 20).0;
    assert_eq!(Vec::from_iter(checks.iter().filter_map(|check| check.summary(&spec))), [""; 0]);
    let held = checks.iter().filter(|check| check.verdict() == "held").filter_map(|check| check.operation(&spec));
    assert_eq!(BTreeSet::from_iter(held), BTreeSet::from_iter(names));
}

#[test]
fn a_value_that_is_lost_on_every_save_is_not_taken_for_the_design() {
    let (text, spec) = suggested(Fault::OffIsNotSaved);
    assert!(fuzz(&spec, Fault::OffIsNotSaved, 2).0.iter().any(|check| check.field(&spec) == Some("active")), "{text}");
}
