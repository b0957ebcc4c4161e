fn main() -> std::process::ExitCode {
    design_mcp::main()
}
