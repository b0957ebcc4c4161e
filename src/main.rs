//! design-mcp: a team's design rules, project context and skills, for every agent over MCP.
//!
//! Imports point inward: `cli`, then `http`, `stdio` and `probe`, then `web`, `mcp`, `access`,
//! `library`, `store` and `entry`.

mod access;
mod cli;
mod entry;
mod http;
mod library;
mod mcp;
mod probe;
mod stdio;
mod store;
mod web;

use std::io::Write;
use std::process::ExitCode;

use cli::Failure;

fn main() -> ExitCode {
    let (code, message) = match cli::run() {
        Ok(()) | Err(Failure::ReaderLeft) => return ExitCode::SUCCESS,
        Err(Failure::Usage(message)) => (2, format!("{message}. See `design-mcp --help`.")),
        Err(Failure::Failed(message)) => (1, message),
    };
    let _ = writeln!(
        std::io::stderr(),
        "{}design-mcp: {}",
        cli::error_prefix(),
        cli::one_line(&message)
    );
    ExitCode::from(code)
}
