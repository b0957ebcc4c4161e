//! The two things that systemd and a service say to each other: a socket, and notifications.

use std::env;
use std::net::TcpListener;
use std::os::fd::{FromRawFd, RawFd};
use std::os::unix::net::UnixDatagram;
use std::time::Duration;

use rustix::net::{SendFlags, SocketAddrUnix};

const FIRST_DESCRIPTOR: RawFd = 3;

fn number(name: &str) -> Option<u64> {
    env::var(name).ok()?.parse().ok()
}

/// The socket that systemd passed. Call it once.
pub fn socket() -> Option<TcpListener> {
    let is_ours =
        number("LISTEN_PID")? == u64::from(std::process::id()) && number("LISTEN_FDS")? >= 1;
    // SAFETY: Only a number names an inherited descriptor. systemd has just said that this one is open
    // and meant for this process, and nothing else here takes it.
    #[allow(unsafe_code)]
    is_ours.then(|| unsafe { TcpListener::from_raw_fd(FIRST_DESCRIPTOR) })
}

/// How often to feed the watchdog, if there is one.
pub fn watchdog_interval() -> Option<Duration> {
    let is_ours = number("WATCHDOG_PID").is_none_or(|pid| pid == u64::from(std::process::id()));
    number("WATCHDOG_USEC")
        .filter(|micros| is_ours && *micros > 0)
        .map(|micros| Duration::from_micros(micros / 3))
}

/// Opened once, so that a notification needs no free descriptor.
pub struct Notifier(Option<(UnixDatagram, SocketAddrUnix)>);

impl Notifier {
    pub fn from_env() -> Self {
        let open = || {
            let name = env::var("NOTIFY_SOCKET").ok()?;
            let address = match name.strip_prefix('@') {
                #[cfg(target_os = "linux")]
                Some(name) => SocketAddrUnix::new_abstract_name(name.as_bytes()),
                _ => SocketAddrUnix::new(name),
            };
            Some((UnixDatagram::unbound().ok()?, address.ok()?))
        };
        Self(open())
    }

    pub fn say(&self, state: &str) {
        if let Some((socket, address)) = &self.0
            && let Err(cause) =
                rustix::net::sendto(socket, state.as_bytes(), SendFlags::DONTWAIT, address)
        {
            log::warn!("cannot tell systemd {state}: {cause}");
        }
    }
}
