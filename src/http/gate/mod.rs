//! The gate owns the public socket, so that tiny_http sees only whole, bounded requests.
//! It knows neither routes nor JSON-RPC. `docs/architecture.md` says what it guards against.

mod connection;
mod framing;
mod lane;
mod paced;
mod roster;

use std::io::{self, ErrorKind};
use std::net::TcpListener;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

pub use roster::SMALL_BYTES;

use super::head::Head;
use super::response::{Answer, Response};
use connection::Connection;
use lane::Lane;
use roster::Roster;

const MAX_CONNECTIONS: u64 = 512;
/// Descriptors that connections must leave for the lane and the store.
const SPARE_DESCRIPTORS: u64 = 64;
const BACKLOG: i32 = 1024;
const IDLE_GRACE: Duration = Duration::from_millis(300);
/// Longer than a write waits for the lock.
const STOP_PATIENCE: Duration = Duration::from_secs(15);

pub trait Routes: Send + Sync {
    /// Asked before a body is read: how large it may be, or the refusal.
    fn admit(&self, head: &Head) -> Result<usize, Response>;
    fn answer(self: Arc<Self>, head: Arc<Head>, body: Vec<u8>) -> Answer;
}

pub struct Gate {
    routes: Arc<dyn Routes>,
    lane: Arc<Lane>,
    roster: Arc<Roster>,
}

/// Fed at intervals, but only by a gate that still accepts and a loop that still answers.
pub struct Watchdog<'a> {
    pub interval: Duration,
    pub path: &'a str,
    pub feed: &'a dyn Fn(),
}

impl Gate {
    pub fn open(routes: Arc<dyn Routes>) -> io::Result<Arc<Self>> {
        Ok(Arc::new(Self {
            roster: Roster::new(capacity()),
            lane: Lane::open(&routes)?,
            routes,
        }))
    }

    /// Accepts connections until `stop` can be read. It fails when the loop dies: a server that lives on
    /// but cannot answer is worse than one that systemd restarts.
    pub fn run(
        self: &Arc<Self>,
        listener: TcpListener,
        stop: &UnixStream,
        watchdog: Option<Watchdog>,
    ) -> io::Result<()> {
        listener.set_nonblocking(true)?;
        rustix::net::listen(&listener, BACKLOG)?;
        let mut fed = Instant::now();
        loop {
            let until_due = watchdog
                .as_ref()
                .map(|watchdog| watchdog.interval.saturating_sub(fed.elapsed()));
            let mut sources = [stop.as_fd(), self.lane.as_fd(), listener.as_fd()]
                .map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN));
            match poll(
                &mut sources,
                until_due
                    .and_then(|span| Timespec::try_from(span).ok())
                    .as_ref(),
            ) {
                Err(Errno::INTR) => continue,
                polled => polled?,
            };
            match sources.map(|source| !source.revents().is_empty()) {
                [true, ..] => return Ok(()),
                [_, true, _] => return Err(io::Error::other("the request loop has died")),
                [.., true] if self.roster.has_room() => self.accept(&listener),
                _ => {}
            }
            if let Some(watchdog) = watchdog
                .as_ref()
                .filter(|watchdog| fed.elapsed() >= watchdog.interval)
            {
                self.lane.ask(Head::bare("GET", watchdog.path), &[])?;
                (watchdog.feed)();
                fed = Instant::now();
            }
        }
    }

    /// Returns when running requests have finished and streams have ended.
    pub fn drain(&self) {
        self.roster.close(IDLE_GRACE, STOP_PATIENCE);
    }

    fn accept(self: &Arc<Self>, listener: &TcpListener) {
        let served = listener.accept().and_then(|(socket, _)| {
            socket.set_nonblocking(false)?;
            socket.set_nodelay(true)?;
            let (gate, seat) = (self.clone(), self.roster.seat(socket));
            std::thread::Builder::new()
                .name("client".into())
                .spawn(move || Connection::serve(&gate, &seat))
        });
        if let Err(cause) = served
            && !matches!(
                cause.kind(),
                ErrorKind::ConnectionAborted | ErrorKind::ConnectionReset
            )
        {
            // Out of descriptors or threads. That passes once a connection has gone.
            log::debug!("cannot take a connection yet: {cause}");
            self.roster.make_room();
        }
    }
}

/// As many connections as the descriptors allow, after raising their soft limit to what we can use.
fn capacity() -> usize {
    let (limit, wanted) = (getrlimit(Resource::Nofile), 2 * MAX_CONNECTIONS);
    if limit.current.is_some_and(|current| current < wanted) {
        let _ = setrlimit(
            Resource::Nofile,
            Rlimit {
                current: Some(wanted.min(limit.maximum.unwrap_or(wanted))),
                ..limit
            },
        );
    }
    let descriptors = getrlimit(Resource::Nofile).current.unwrap_or(wanted);
    descriptors
        .saturating_sub(SPARE_DESCRIPTORS)
        .clamp(8, MAX_CONNECTIONS) as usize
}

/// A panic costs one request. The panic hook has logged its text.
fn guarded(work: impl FnOnce() -> Answer) -> Answer {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Response::error(500, "internal error").into())
}
