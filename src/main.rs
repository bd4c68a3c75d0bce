//! The `toscalog` command.

fn main() -> std::process::ExitCode {
    toscalog::cli::main()
}
