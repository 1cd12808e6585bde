//! The Java programs of `recorder/workloads`, which exercise the JDK.

use std::fs;
use std::path::Path;
use std::process::Command;

const LIBRARIES: [&str; 4] = ["guava-testlib", "guava", "junit4", "hamcrest"];

/// The flags of `record-jvm`: the packages in question, what they pass their data through, and the tests.
pub const RECORDED: [&str; 4] = [
    "--mute",
    "workloads.SuiteFactory",
    "--include",
    "java.util,java.io,java.net,java.nio,java.text,java.math,sun.nio,sun.net,sun.util,jdk.internal.util,\
     jdk.internal.math,workloads,com.google.common.collect.testing",
];

pub struct Workloads {
    class_path: String,
}

impl Workloads {
    pub fn compile(folder: &Path) -> Self {
        let classes = folder.join("workloads");
        let jars = LIBRARIES.map(|name| format!("/usr/share/java/{name}.jar")).join(":");
        let sources = Path::new(env!("CARGO_MANIFEST_DIR")).join("recorder/workloads/workloads");
        let sources = fs::read_dir(sources).unwrap().map(|entry| entry.unwrap().path());
        let compiled = Command::new("javac").args(["-cp", &jars, "-d"]).arg(&classes).args(sources).status();
        assert!(compiled.is_ok_and(|status| status.success()), "this needs a JDK and libguava-testlib-java");
        Workloads { class_path: format!("{}:{jars}", classes.display()) }
    }

    /// The name of each, and its arguments for `java`.
    pub fn all(&self) -> Vec<(&'static str, Vec<String>)> {
        let java =
            |main: &str| ["-cp", &self.class_path].into_iter().chain(main.split(' ')).map(String::from).collect();
        let suites = "7 list queue set/Hash set/LinkedHash map/Hash map/LinkedHash map/ConcurrentHash";
        vec![
            ("library", java("workloads.Library")),
            ("suites", java(&format!("workloads.CollectionSuites {suites}"))),
            ("trees", java("workloads.CollectionSuites 211 set/TreeSetNatural map/TreeMapNatural")),
        ]
    }
}
