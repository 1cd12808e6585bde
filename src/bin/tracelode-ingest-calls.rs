//! `tracelode ingest` for instruction traces, without the query engine.

fn main() -> std::process::ExitCode {
    tracelode::cli::ingest_calls()
}
