//! The `plylab` program.

fn main() -> std::process::ExitCode {
    plylab::run(std::env::args_os())
}
