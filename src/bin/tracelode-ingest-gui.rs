//! `tracelode ingest` for GUI recordings, without the query engine.

fn main() -> std::process::ExitCode {
    tracelode::cli::ingest_gui()
}
