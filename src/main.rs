//! The `claro` program.

fn main() -> std::process::ExitCode {
    claro::cli::main()
}
