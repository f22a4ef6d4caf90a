//! The `stonemill` command.

// Only a program can choose its allocator, so the library cannot do this itself.
#[global_allocator]
static ALLOCATOR: stonemill::cli::Allocator = stonemill::cli::Allocator;

fn main() -> std::process::ExitCode {
    stonemill::cli::main().into()
}
