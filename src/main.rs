//! The `ll2ptx` program.

fn main() -> std::process::ExitCode {
    ll2ptx::cli::main()
}
