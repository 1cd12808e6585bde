//! `tracelode ingest` for instruction traces, without the query engine.

fn main() -> std::process::ExitCode {
    let about = "Reads instruction traces and base models into a lake, as `tracelode ingest` does";
    tracelode_lake::cli::main(tracelode_lake::Family::Calls, env!("CARGO_BIN_NAME"), about)
}
