//! The probe: connects to any MCP server as a client, never writes, and records what it saw.

mod contract;
mod guards;
mod proof;
mod steps;
mod tools;

pub use contract::Contract;
pub use proof::check_saved;
pub use steps::run;
