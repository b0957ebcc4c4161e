//! `pull` and `push`: a server's entries as files that people edit. It uses only MCP.
//!
//! The state file has each file's base, the version that it was edited from. A step that changes a
//! base is recorded there first, so that the run after a crash can tell whether it happened.

mod layout;
mod new_entries;
mod outbox;
mod pull;
mod push;
mod remote;
mod session;
mod state;
mod update;

pub use pull::{PullOptions, pull};
pub use push::{PushOptions, push};
