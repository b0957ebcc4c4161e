//! design-mcp: a team's design rules, project context and skills, for every agent over MCP.
//!
//! Imports point inward: `cli`, then `http`, `stdio`, `probe`, `sync` and `checkout`, then `sources`,
//! `client`, `web`, `mcp`, `access`, `library`, `store`, `files`, `text`, `entry`, `concurrency`,
//! `console` and `sort`.

mod access;
mod check;
mod checkout;
mod cli;
mod client;
mod concurrency;
mod console;
mod entry;
mod files;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod http;
mod library;
mod mcp;
mod probe;
mod sort;
mod sources;
mod stdio;
mod store;
mod sync;
mod text;
mod web;

use std::io::Write;
use std::process::ExitCode;

use cli::Failure;

/// Runs the command line. The crate has no other public item but the fuzzers' harnesses.
pub fn main() -> ExitCode {
    let (code, message) = match cli::run() {
        Ok(()) | Err(Failure::ReaderLeft) => return ExitCode::SUCCESS,
        Err(Failure::Usage(message)) => (2, format!("{message}. See `design-mcp --help`.")),
        Err(Failure::Failed(message)) => (1, message),
    };
    let _ = writeln!(
        std::io::stderr(),
        "{}design-mcp: {}",
        cli::error_prefix(),
        console::one_line(&message)
    );
    ExitCode::from(code)
}
