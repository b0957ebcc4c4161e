//! The probe: connects to any MCP server as a client, never writes, and records what it saw.

mod child;
mod client;
mod contract;
mod curl;
mod guards;
mod proof;
mod steps;

pub use contract::Contract;
pub use proof::check_saved;
pub use steps::run;
