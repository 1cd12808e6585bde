//! The command line.

fn main() -> std::process::ExitCode {
    tracelode::cli::main()
}
