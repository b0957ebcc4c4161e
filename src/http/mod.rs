//! HTTP. A request passes the gate, then tiny_http's loop, then the routes.

mod app;
mod browser;
mod endpoint;
pub mod gate;
mod head;
mod oauth;
mod origin;
mod response;
mod routes;
mod view;

pub use app::{App, Site};
pub use gate::{Gate, Limits, SMALL_BODY_BYTES};
pub use routes::HEALTH;
