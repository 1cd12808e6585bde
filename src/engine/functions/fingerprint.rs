//! `fingerprint`.

use tracelode_core::trace::Id;
use tracelode_gui::anomaly::Fingerprints;

use super::{Apply, Function};

inventory::submit!(Function {
    module: module_path!(),
    usage: "fingerprint(fingerprints, rules)",
    about: "The hash of a behaviour's change with wording ignored, under the listed rules: any of `attributes`, `inert` and `duplicates`, separated by blanks.",
    apply: Apply::Bytes(|args| {
        let (Some(bytes), Some(rules)) = (args[0], args[1]) else { return Ok(None) };
        let fingerprints =
            Fingerprints::from_bytes(bytes).ok_or("fingerprint needs the column behaviours.fingerprints")?;
        Ok(Some(Id(fingerprints.named(&String::from_utf8_lossy(rules))?).to_string()))
    }),
});
