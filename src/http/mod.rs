//! HTTP. A request passes the gate, then tiny_http's loop, then the routes.

mod endpoint;
mod gate;
mod head;
mod oauth;
mod response;
mod routes;
mod view;

pub use gate::{Gate, Watchdog};
pub use routes::{App, Site};
