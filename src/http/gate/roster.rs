//! The bounds on connections and on bytes in flight. When one is reached, the client who has kept us
//! waiting longest makes room, not the newcomer.

use std::net::{Shutdown, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::store::locked;

/// For bodies on their way in, and again for responses on their way out.
const BUDGET_BYTES: usize = 32 << 20;
/// Up to here a body is not counted, so ordinary requests never wait for room.
pub const SMALL_BYTES: usize = 16 << 10;
/// A connection has this long to say something before it can lose its seat.
const NEWCOMER: Duration = Duration::from_millis(100);
/// A transfer has this long to make headway before it can lose its bytes.
const SLOW_TRANSFER: Duration = Duration::from_secs(2);
const RECHECK: Duration = Duration::from_millis(20);

#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    /// Between requests.
    Idle,
    /// A request or a response is on the wire.
    Transfer,
    /// The client waits for us.
    Working,
}

#[derive(Clone, Copy)]
pub enum Flow {
    In,
    Out,
}

pub struct Roster {
    capacity: usize,
    state: Mutex<State>,
    freed: Condvar,
    is_closing: AtomicBool,
}

#[derive(Default)]
struct State {
    clients: Vec<Arc<Client>>,
    used: [usize; 2],
}

struct Client {
    socket: TcpStream,
    status: Mutex<Status>,
}

#[derive(Clone, Copy)]
struct Status {
    phase: Phase,
    since: Instant,
    held: [usize; 2],
}

/// One connection's place, given up when it is dropped.
pub struct Seat {
    roster: Arc<Roster>,
    client: Arc<Client>,
}

impl Roster {
    pub fn new(capacity: usize) -> Arc<Self> {
        Arc::new(Self {
            capacity,
            state: Mutex::default(),
            freed: Condvar::new(),
            is_closing: AtomicBool::new(false),
        })
    }

    /// Whether there is a free seat. If not, it tries to free one.
    pub fn has_room(&self) -> bool {
        let is_free = || locked(&self.state).clients.len() < self.capacity;
        is_free() || {
            self.make_room();
            is_free()
        }
    }

    /// Drops the connection that has waited longest, and gives its thread a moment to end.
    pub fn make_room(&self) {
        drop(self.evict(locked(&self.state), |status| {
            status.since.elapsed() > NEWCOMER
        }));
    }

    pub fn seat(self: &Arc<Self>, socket: TcpStream) -> Seat {
        let status = Mutex::new(Status {
            phase: Phase::Idle,
            since: Instant::now(),
            held: [0; 2],
        });
        let client = Arc::new(Client { socket, status });
        locked(&self.state).clients.push(client.clone());
        Seat {
            roster: self.clone(),
            client,
        }
    }

    /// Lets running requests finish. Idle clients get `grace` to send one that is already on its way.
    pub fn close(&self, grace: Duration, patience: Duration) {
        self.is_closing.store(true, Ordering::Relaxed);
        let (started, mut state) = (Instant::now(), locked(&self.state));
        while !state.clients.is_empty() && started.elapsed() < patience {
            let idle = state
                .clients
                .iter()
                .filter(|client| locked(&client.status).phase == Phase::Idle);
            idle.filter(|_| started.elapsed() > grace)
                .for_each(|client| drop(client.socket.shutdown(Shutdown::Read)));
            state = self.wait(state);
        }
    }

    fn evict<'a>(
        &self,
        state: MutexGuard<'a, State>,
        may_go: impl Fn(&Status) -> bool,
    ) -> MutexGuard<'a, State> {
        let waiting = state
            .clients
            .iter()
            .map(|client| (*locked(&client.status), client));
        let candidates =
            waiting.filter(|(status, _)| status.phase != Phase::Working && may_go(status));
        if let Some((_, client)) = candidates.min_by_key(|(status, _)| status.since) {
            let _ = client.socket.shutdown(Shutdown::Both);
        }
        self.wait(state)
    }

    fn wait<'a>(&self, state: MutexGuard<'a, State>) -> MutexGuard<'a, State> {
        self.freed
            .wait_timeout(state, RECHECK)
            .unwrap_or_else(PoisonError::into_inner)
            .0
    }
}

impl Seat {
    pub fn socket(&self) -> &TcpStream {
        &self.client.socket
    }

    pub fn is_closing(&self) -> bool {
        self.roster.is_closing.load(Ordering::Relaxed)
    }

    pub fn enter(&self, phase: Phase) {
        let mut status = locked(&self.client.status);
        (status.phase, status.since) = (phase, Instant::now());
    }

    pub fn note_headway(&self) {
        locked(&self.client.status).since = Instant::now();
    }

    /// Takes bytes from a budget, once, until `release`. False if there was no room in time.
    pub fn hold(&self, flow: Flow, bytes: usize, patience: Duration) -> bool {
        let (flow, bytes, before) = (
            flow as usize,
            bytes.min(BUDGET_BYTES),
            *locked(&self.client.status),
        );
        if bytes <= SMALL_BYTES || before.held[flow] > 0 {
            return true;
        }
        self.enter(Phase::Working);
        let (started, mut state) = (Instant::now(), locked(&self.roster.state));
        while state.used[flow] + bytes > BUDGET_BYTES {
            if started.elapsed() >= patience {
                return false;
            }
            state = self.roster.evict(state, |status| {
                status.held[flow] > 0 && status.since.elapsed() > SLOW_TRANSFER
            });
        }
        state.used[flow] += bytes;
        locked(&self.client.status).held[flow] = bytes;
        self.enter(before.phase);
        true
    }

    pub fn release(&self, flow: Flow) {
        let bytes = std::mem::take(&mut locked(&self.client.status).held[flow as usize]);
        if bytes > 0 {
            let mut state = locked(&self.roster.state);
            state.used[flow as usize] -= bytes;
            // Nobody waits while more than half is free, but for the rare response that needs more.
            if state.used[flow as usize] + bytes > BUDGET_BYTES / 2 {
                self.roster.freed.notify_all();
            }
        }
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.release(Flow::In);
        self.release(Flow::Out);
        locked(&self.roster.state)
            .clients
            .retain(|client| !Arc::ptr_eq(client, &self.client));
        self.roster.freed.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use std::io::{Read, Write};
    use std::net::TcpListener;

    use super::*;

    const PATIENCE: Duration = Duration::from_secs(30);

    /// A client that holds a quarter of the budget, and last made headway some seconds ago.
    fn uploader(roster: &Arc<Roster>, listener: &TcpListener, phase: Phase, seconds: u64) -> Seat {
        let seat = roster.seat(TcpStream::connect(listener.local_addr().unwrap()).unwrap());
        seat.socket().set_read_timeout(Some(PATIENCE)).unwrap();
        assert!(seat.hold(Flow::In, BUDGET_BYTES / 4, PATIENCE));
        seat.enter(phase);
        locked(&seat.client.status).since -= Duration::from_secs(seconds);
        seat
    }

    #[test]
    fn whoever_has_kept_us_waiting_longest_gives_up_bytes_or_a_seat() {
        for needs_bytes in [true, false] {
            let (roster, listener) = (Roster::new(4), TcpListener::bind("127.0.0.1:0").unwrap());
            let [served, slow, slowest, moving] = [
                (Phase::Working, 90),
                (Phase::Transfer, 30),
                (Phase::Transfer, 60),
                (Phase::Transfer, 0),
            ]
            .map(|(phase, seconds)| uploader(&roster, &listener, phase, seconds));
            std::thread::scope(|scope| {
                if needs_bytes {
                    scope.spawn(|| uploader(&roster, &listener, Phase::Transfer, 0));
                } else {
                    assert!(!roster.has_room());
                }
                assert_eq!(slowest.socket().read(&mut [0]).unwrap(), 0);
                drop(slowest);
            });
            assert!(roster.has_room());
            assert!(
                [served, slow, moving]
                    .iter()
                    .all(|seat| seat.socket().write(&[0]).is_ok())
            );
        }
    }
}
