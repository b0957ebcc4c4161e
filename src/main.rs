#[cfg(target_env = "musl")]
mod allocator;

fn main() -> std::process::ExitCode {
    design_mcp::main()
}
