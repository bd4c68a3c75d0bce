//! The `toscalog` command.

/// Loading makes many small allocations on several threads, and a query can reuse the memory that loading gives back.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    toscalog::cli::main()
}
