//! How long jobs tell their caller what they are doing.

/// Receives news of a running job. `()` ignores it.
pub trait Progress: Sync {
    /// What the job is doing now. It replaces the previous status.
    fn status(&self, _message: &str) {}

    /// Something that should stay on screen.
    fn note(&self, _message: &str) {}
}

impl Progress for () {}
