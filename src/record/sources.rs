//! The agent's source files, embedded so that an installed binary can record.

macro_rules! java_files {
    ($($folder:literal: [$($class:literal,)*],)*) => {
        &[$($((
            concat!($class, ".java"),
            include_str!(concat!("../../recorder/", $folder, "/", $class, ".java")),
        ),)*)*]
    };
}

pub(super) const MANIFEST: &str = include_str!("../../recorder/manifest.txt");

/// The name and text of each file.
pub(super) const SOURCES: &[(&str, &str)] = java_files! {
    "agent/tracelode/agent": [
        "Agent", "Calls", "Code", "Handlers", "InstrumentedClass", "Jumps", "MethodRewriter", "Moves", "Muting",
        "Scope", "Shapes", "Sites", "StackMaps", "Template", "Transformer", "Values", "Words",
    ],
    "runtime/java/tracelode": [
        "Call", "Chunk", "Folder", "Frame", "LogFile", "NativeStack", "ObjectIds", "Options", "Premain", "Probes",
        "Recording", "Route", "Routes", "Starts", "Switch", "ThreadLog", "Threads", "TracedMethod",
    ],
};

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;
    use std::fs;
    use std::path::Path;

    use super::*;

    #[test]
    fn every_class_is_embedded() {
        let recorder = Path::new(env!("CARGO_MANIFEST_DIR")).join("recorder");
        let on_disk: BTreeSet<String> = ["agent/tracelode/agent", "runtime/java/tracelode"]
            .iter()
            .flat_map(|folder| fs::read_dir(recorder.join(folder)).unwrap())
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .filter(|name| name != "package-info.java")
            .collect();
        assert_eq!(on_disk, SOURCES.iter().map(|(name, _)| name.to_string()).collect());
    }
}
