//! Talking to a server: `Client` to any MCP server, and `RemoteServer` to a design-mcp through it.

mod calls;
mod child;
mod curl;
pub mod known_servers;
pub mod secret;
mod server;
mod session;
mod transport;

pub use calls::{BatchLimit, ToolRequest, batches};
pub use server::{CHANGED, RemoteServer, Resource, Row, SkillFiles, check_project};
pub use session::{Client, Endpoint};
pub use transport::{Attempt, ConnectOptions, Reply};
