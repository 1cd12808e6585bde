//! `tracelode ingest` for GUI recordings, without the query engine.

// Threads free what other threads allocated, which the system allocator does slowly.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    let about = "Reads GUI recordings into a lake, as `tracelode ingest` does";
    tracelode_lake::cli::main(tracelode_lake::Family::Gui, env!("CARGO_BIN_NAME"), about)
}
