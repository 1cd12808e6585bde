//! What reports know of the built-in oracles.

pub(super) struct Oracle {
    /// As in `findings.oracle`.
    name: &'static str,
    pub title: &'static str,
    pub about: &'static str,
    /// As SARIF has it.
    pub level: &'static str,
}

const CRASH: Oracle = Oracle {
    name: "crash",
    title: "The app crashed or stopped responding",
    about: "A log has a Java crash, a native crash or an ANR of the app under test.",
    level: "error",
};
const VOTE: Oracle = Oracle {
    name: "anomaly",
    title: "An event did not do what it usually does",
    about: "A few repeats of an event ended unlike the rest.",
    level: "warning",
};
const EFFECT: Oracle = Oracle {
    name: "effect",
    title: "An event did not have its usual effect",
    about: "A row, a number or typed text did not end as it does after the event's other repeats.",
    level: "warning",
};
const COMPARE: Oracle = Oracle {
    name: "compare",
    title: "Two builds behave differently",
    about: "The runs of one build show what those of the other do not.",
    level: "warning",
};
const PROPERTY: Oracle = Oracle {
    name: "property",
    title: "A data property was violated",
    about: "A screen does not show the data that the operations before it should have left.",
    level: "error",
};
const TAINT: Oracle = Oracle {
    name: "taint",
    title: "Private data may leave the app",
    about: "Static analysis found a path in the app's code from a source of private data to a sink.",
    level: "warning",
};
const ALL: [&Oracle; 6] = [&CRASH, &VOTE, &EFFECT, &PROPERTY, &COMPARE, &TAINT];

impl Oracle {
    pub fn named(name: &str) -> Option<&'static Self> {
        ALL.into_iter().find(|oracle| oracle.name == name)
    }
}
