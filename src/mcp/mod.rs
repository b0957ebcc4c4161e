//! MCP: one message and its caller in, one reply out. HTTP and stdio share all of it.

mod era;
mod error;
mod listen;
mod message;
mod paging;
mod payload;
mod prompts;
mod resources;
mod response;
mod server;
mod skills;
pub mod tools;
mod unsent;
mod uri;

pub use era::{Envelope, Headers, STATELESS, Session, meta};
pub use error::{INTERNAL_ERROR, RpcError, Verdict};
pub use listen::{Subscription, TICK};
pub use message::Incoming;
pub use response::RpcResponse;
pub use server::{RpcReply, Server};

pub const SERVER_NAME: &str = env!("CARGO_PKG_NAME");
pub const SERVER_VERSION: &str = env!("CARGO_PKG_VERSION");
