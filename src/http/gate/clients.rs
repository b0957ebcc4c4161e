//! The open connections, and the bytes that their uploads hold. When a bound is reached, the client
//! who has kept us waiting longest makes room, not the newcomer.

use std::collections::BTreeMap;
use std::net::{Shutdown, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use rustix::io::Errno;
use rustix::net::{RecvFlags, recv};

use super::limits::{Limits, SMALL_BODY_BYTES};
use crate::concurrency::locked;
use crate::http::head::Head;

const RECHECK: Duration = Duration::from_millis(20);

#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    /// Between requests.
    Idle,
    /// A request or a response is on the wire.
    Transfer,
    /// The client waits for us.
    Working,
    /// It has left, and its request is coming to an end.
    Gone,
}

pub struct Clients {
    limits: Limits,
    state: Mutex<Connections>,
    freed: Condvar,
    is_stopping: AtomicBool,
}

#[derive(Default)]
struct Connections {
    open: BTreeMap<u64, Arc<OpenConnection>>,
    last_number: u64,
    body_bytes: usize,
}

struct OpenConnection {
    socket: TcpStream,
    status: Mutex<Status>,
    /// The current request's head, until the thread that serves the request takes it.
    head: Mutex<Option<Arc<Head>>>,
}

#[derive(Clone, Copy)]
struct Status {
    phase: Phase,
    /// When it entered this phase, or last made progress.
    since: Instant,
    body_bytes: usize,
}

impl Clients {
    pub fn new(limits: Limits) -> Arc<Self> {
        Arc::new(Self {
            limits,
            state: Mutex::default(),
            freed: Condvar::new(),
            is_stopping: AtomicBool::new(false),
        })
    }

    /// The head that this connection has handed over.
    pub fn take_head(&self, number: u64) -> Option<Arc<Head>> {
        locked(&locked(&self.state).open.get(&number)?.head).take()
    }

    pub fn count(&self) -> usize {
        locked(&self.state).open.len()
    }

    /// Whether one more fits. If not, it tries to make room.
    pub fn has_room(&self) -> bool {
        if self.count() >= self.limits.clients {
            self.make_room();
        }
        self.count() < self.limits.clients
    }

    /// Drops the connection that has waited longest, and gives its thread a moment to end.
    pub fn make_room(&self) {
        let state = locked(&self.state);
        state.drop_slowest(|status| status.since.elapsed() > self.limits.newcomer);
        drop(self.wait(state));
    }

    pub fn add(self: &Arc<Self>, socket: TcpStream) -> ConnectionSlot {
        let status = Mutex::new(Status {
            phase: Phase::Idle,
            since: Instant::now(),
            body_bytes: 0,
        });
        let client = Arc::new(OpenConnection {
            socket,
            status,
            head: Mutex::default(),
        });
        let mut state = locked(&self.state);
        state.last_number += 1;
        let number = state.last_number;
        state.open.insert(number, client.clone());
        ConnectionSlot {
            clients: self.clone(),
            number,
            client,
        }
    }

    /// Returns when running requests have finished and streams have ended, or the timeout has passed.
    pub fn stop(&self) {
        self.is_stopping.store(true, Ordering::Relaxed);
        let started = Instant::now();
        let mut state = locked(&self.state);
        while !state.open.is_empty() && started.elapsed() < self.limits.stop_timeout {
            let is_past_grace = started.elapsed() > self.limits.stop_grace;
            for client in state.open.values() {
                if is_past_grace && locked(&client.status).phase == Phase::Idle {
                    let _ = client.socket.shutdown(Shutdown::Read);
                }
            }
            state = self.wait(state);
        }
    }

    fn is_stopping(&self) -> bool {
        self.is_stopping.load(Ordering::Relaxed)
    }

    fn wait<'a>(&self, state: MutexGuard<'a, Connections>) -> MutexGuard<'a, Connections> {
        let woken = self.freed.wait_timeout(state, RECHECK);
        woken.unwrap_or_else(PoisonError::into_inner).0
    }
}

impl Connections {
    /// Closes the connection that has gone longest without progress, among those that `may_go`.
    /// One that waits for us is never closed.
    fn drop_slowest(&self, may_go: impl Fn(&Status) -> bool) {
        let slowest = self
            .open
            .values()
            .map(|client| (*locked(&client.status), client))
            .filter(|(status, _)| matches!(status.phase, Phase::Idle | Phase::Transfer))
            .filter(|(status, _)| may_go(status))
            .min_by_key(|(status, _)| status.since);
        if let Some((_, client)) = slowest {
            let _ = client.socket.shutdown(Shutdown::Both);
        }
    }
}

/// One connection's place among the clients, given up when it is dropped.
pub struct ConnectionSlot {
    clients: Arc<Clients>,
    pub number: u64,
    client: Arc<OpenConnection>,
}

impl ConnectionSlot {
    pub fn socket(&self) -> &TcpStream {
        &self.client.socket
    }

    pub fn limits(&self) -> &Limits {
        &self.clients.limits
    }

    pub fn is_stopping(&self) -> bool {
        self.clients.is_stopping()
    }

    pub fn enter(&self, phase: Phase) {
        let mut status = locked(&self.client.status);
        status.phase = phase;
        status.since = Instant::now();
    }

    pub fn hand_over(&self, head: Arc<Head>) {
        *locked(&self.client.head) = Some(head);
    }

    pub fn note_progress(&self) {
        locked(&self.client.status).since = Instant::now();
    }

    /// Reserves memory for a large body until `release`. A second call adds nothing.
    /// False if there was no room in time.
    pub fn reserve(&self, bytes: usize) -> bool {
        if bytes <= SMALL_BODY_BYTES || locked(&self.client.status).body_bytes > 0 {
            return true;
        }
        let limits = self.limits();
        let bytes = bytes.min(limits.body_bytes);
        self.enter(Phase::Working);
        let started = Instant::now();
        let mut state = locked(&self.clients.state);
        while state.body_bytes + bytes > limits.body_bytes {
            if started.elapsed() >= limits.slack {
                return false;
            }
            state.drop_slowest(|status| {
                status.body_bytes > 0 && status.since.elapsed() > limits.stalled
            });
            state = self.clients.wait(state);
        }
        state.body_bytes += bytes;
        locked(&self.client.status).body_bytes = bytes;
        self.enter(Phase::Transfer);
        true
    }

    pub fn release(&self) {
        let bytes = std::mem::take(&mut locked(&self.client.status).body_bytes);
        if bytes > 0 {
            locked(&self.clients.state).body_bytes -= bytes;
            self.clients.freed.notify_all();
        }
    }
}

impl Drop for ConnectionSlot {
    fn drop(&mut self) {
        self.release();
        locked(&self.clients.state).open.remove(&self.number);
        self.clients.freed.notify_all();
    }
}

/// What a route cannot learn from tiny_http: whether its answer is still wanted.
#[derive(Clone)]
pub struct Presence {
    pub(super) clients: Arc<Clients>,
    pub(super) number: u64,
}

impl Presence {
    pub fn is_waiting(&self) -> bool {
        let Some(client) = locked(&self.clients.state).open.get(&self.number).cloned() else {
            return false;
        };
        let flags = RecvFlags::PEEK | RecvFlags::DONTWAIT;
        let peeked = recv(&client.socket, &mut [0], flags);
        matches!(peeked, Ok((1, _)) | Err(Errno::AGAIN))
            && locked(&client.status).phase != Phase::Gone
    }

    pub fn is_server_stopping(&self) -> bool {
        self.clients.is_stopping()
    }
}

#[cfg(test)]
mod tests {
    use std::io::{Read, Write};
    use std::net::TcpListener;

    use super::*;

    const MINUTE: Duration = Duration::from_secs(60);

    /// A client that holds a quarter of the bytes, and last made progress some minutes ago.
    fn uploader(
        clients: &Arc<Clients>,
        to: &TcpListener,
        phase: Phase,
        minutes: u32,
    ) -> ConnectionSlot {
        let slot = clients.add(TcpStream::connect(to.local_addr().unwrap()).unwrap());
        slot.socket().set_read_timeout(Some(MINUTE)).unwrap();
        assert!(slot.reserve(clients.limits.body_bytes / 4));
        slot.enter(phase);
        locked(&slot.client.status).since -= MINUTE * minutes;
        slot
    }

    #[test]
    fn whoever_has_kept_us_waiting_longest_gives_up_bytes_or_a_place() {
        for needs_bytes in [true, false] {
            let clients = Clients::new(Limits {
                clients: 4,
                slack: MINUTE,
                ..Limits::default()
            });
            let listener = TcpListener::bind("127.0.0.1:0").unwrap();
            let served = uploader(&clients, &listener, Phase::Working, 3);
            let slow = uploader(&clients, &listener, Phase::Transfer, 1);
            let slowest = uploader(&clients, &listener, Phase::Transfer, 2);
            let moving = uploader(&clients, &listener, Phase::Transfer, 0);
            std::thread::scope(|scope| {
                if needs_bytes {
                    scope.spawn(|| uploader(&clients, &listener, Phase::Transfer, 0));
                } else {
                    assert!(!clients.has_room());
                }
                assert_eq!(slowest.socket().read(&mut [0]).unwrap(), 0);
                drop(slowest);
            });
            assert!(clients.has_room());
            for slot in [served, slow, moving] {
                slot.socket().write_all(&[0]).unwrap();
            }
        }
    }
}
