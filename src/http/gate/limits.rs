//! How much the gate holds, and how long it waits.

use std::time::Duration;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

/// Up to here a body is not counted, so ordinary requests never wait for room.
pub const SMALL_BODY_BYTES: usize = 16 << 10;
/// A client's socket, both ends of its way to tiny_http (which doubles its end), and a file.
const DESCRIPTORS_PER_CLIENT: usize = 5;
const SPARE_DESCRIPTORS: usize = 24;

#[derive(Clone, Copy)]
pub struct Limits {
    pub clients: usize,
    /// For all large request bodies together.
    pub body_bytes: usize,
    /// How far a client may fall behind the slowest rate.
    pub slack: Duration,
    pub slowest_bytes_per_second: u32,
    /// Between two requests on one connection.
    pub idle: Duration,
    /// When all places are taken, only a connection that has been silent this long is closed.
    pub newcomer: Duration,
    /// When `body_bytes` are taken, only an upload that has made no progress this long is closed.
    pub stalled: Duration,
    /// At a stop, for a request that is already on its way.
    pub stop_grace: Duration,
    /// At a stop, for running requests.
    pub stop_timeout: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            clients: 512,
            body_bytes: 32 << 20,
            slack: Duration::from_secs(10),
            slowest_bytes_per_second: 16 << 10,
            // Longer than nginx keeps an idle connection, so we never close one under it.
            idle: Duration::from_secs(75),
            newcomer: Duration::from_millis(100),
            stalled: Duration::from_secs(2),
            stop_grace: Duration::from_millis(300),
            // Longer than a write waits for the lock.
            stop_timeout: Duration::from_secs(12),
        }
    }
}

impl Limits {
    /// Raises the soft limit on descriptors as far as needed and allowed, and takes no more clients
    /// than fit: tiny_http stops accepting for good if it once finds no descriptor.
    pub fn within_descriptors(self) -> Self {
        let wanted = (self.clients * DESCRIPTORS_PER_CLIENT + SPARE_DESCRIPTORS) as u64;
        let limit = getrlimit(Resource::Nofile);
        if limit.current.is_some_and(|current| current < wanted) {
            let current = Some(wanted.min(limit.maximum.unwrap_or(wanted)));
            let _ = setrlimit(Resource::Nofile, Rlimit { current, ..limit });
        }
        let granted = getrlimit(Resource::Nofile).current.unwrap_or(wanted);
        let for_clients = (granted.min(wanted) as usize).saturating_sub(SPARE_DESCRIPTORS);
        let clients = (for_clients / DESCRIPTORS_PER_CLIENT).max(4);
        if clients < self.clients {
            log::warn!("{granted} file descriptors are enough for only {clients} connections");
        }
        Self { clients, ..self }
    }
}
