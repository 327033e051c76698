//! The `palestra` command.

fn main() -> std::process::ExitCode {
    palestra::main()
}
