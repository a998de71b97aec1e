//! The `quietude` command.

fn main() -> std::process::ExitCode {
    quietude::cli::main()
}
