//! The command line.

// The system allocator keeps what each short-lived worker thread has freed.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    tracelode::cli::main()
}
