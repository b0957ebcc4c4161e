//! tiny_http's loop, and the one lasting connection that leads to it.
//!
//! The lane carries whole, bounded bodies, one behind the other. Each one's parsed head waits on a ticket in memory,
//! so no header is parsed twice. The answer comes back on that ticket, so a large one is never copied, and a slow one
//! holds up no other.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, IoSlice, Write};
use std::net::Shutdown;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::sync::{Arc, Condvar, Mutex, PoisonError};

use super::paced::write_pieces;
use super::{Routes, guarded};
use crate::http::head::Head;
use crate::http::response::Answer;
use crate::store::locked;

/// Nothing waits for a lock or a client on them.
const THREADS: usize = 4;

pub struct Lane {
    socket: UnixStream,
    /// Held while a body is written. It counts them, which numbers the tickets.
    sent: Mutex<u64>,
    /// Those that no thread of the loop has taken up yet. A request's target is its ticket's number.
    tickets: Mutex<VecDeque<(u64, Arc<Ticket>)>>,
}

struct Ticket {
    head: Arc<Head>,
    answer: Mutex<Option<Answer>>,
    answered: Condvar,
}

impl Lane {
    /// The socket is private while the lane is opened, and has no name afterwards.
    pub fn open(routes: &Arc<dyn Routes>) -> io::Result<Arc<Self>> {
        let dir = tempfile::tempdir()?;
        Self::open_at(&dir.path().join("s"), routes)
    }

    fn open_at(path: &Path, routes: &Arc<dyn Routes>) -> io::Result<Arc<Self>> {
        let server = Arc::new(tiny_http::Server::http_unix(path).map_err(io::Error::other)?);
        let lane = Arc::new(Self {
            socket: UnixStream::connect(path)?,
            sent: Mutex::new(0),
            tickets: Mutex::default(),
        });
        for _ in 0..THREADS {
            let (server, routes, lane) = (server.clone(), routes.clone(), CutOnDrop(lane.clone()));
            std::thread::Builder::new()
                .name("request".into())
                .spawn(move || {
                    while server
                        .recv()
                        .and_then(|request| lane.0.answer(request, &routes))
                        .is_ok()
                    {}
                })?;
        }
        Ok(lane)
    }

    pub fn ask(&self, head: Arc<Head>, body: &[u8]) -> io::Result<Answer> {
        let ticket = Arc::new(Ticket {
            head,
            answer: Mutex::new(None),
            answered: Condvar::new(),
        });
        self.send(ticket.clone(), body)?;
        let answer = ticket
            .answered
            .wait_while(locked(&ticket.answer), |answer| answer.is_none());
        answer
            .unwrap_or_else(PoisonError::into_inner)
            .take()
            .ok_or(ErrorKind::InvalidData.into())
    }

    fn send(&self, ticket: Arc<Ticket>, body: &[u8]) -> io::Result<()> {
        let mut start = Vec::with_capacity(64);
        let mut sent = locked(&self.sent);
        *sent += 1;
        locked(&self.tickets).push_back((*sent, ticket));
        write!(
            start,
            "POST /{sent} HTTP/1.1\r\ncontent-length:{}\r\n\r\n",
            body.len()
        )?;
        write_pieces(&mut [&start, body].map(IoSlice::new), |slices| {
            (&self.socket).write_vectored(slices)
        })
        // Whatever came next would be read as the rest of this body.
        .inspect_err(|_| self.cut())
    }

    /// One turn of tiny_http's loop.
    fn answer(&self, mut request: tiny_http::Request, routes: &Arc<dyn Routes>) -> io::Result<()> {
        let mut body = vec![0; request.body_length().unwrap_or_default()];
        request.as_reader().read_exact(&mut body)?;
        let ticket = request.url()[1..]
            .parse()
            .ok()
            .and_then(|number| self.take(number));
        // Dropping the request itself would send a response.
        drop(request.into_writer());
        let ticket = ticket.ok_or(ErrorKind::InvalidData)?;
        let answer = guarded(|| routes.clone().answer(ticket.head.clone(), body));
        *locked(&ticket.answer) = Some(answer);
        ticket.answered.notify_one();
        Ok(())
    }

    fn take(&self, number: u64) -> Option<Arc<Ticket>> {
        let mut tickets = locked(&self.tickets);
        let at = tickets.iter().position(|(waiting, _)| *waiting == number)?;
        tickets.remove(at).map(|(_, ticket)| ticket)
    }

    fn cut(&self) {
        let _ = self.socket.shutdown(Shutdown::Both);
    }
}

/// Nothing comes back on a sound lane, so it is ready to be read only once it is broken.
impl AsFd for Lane {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.socket.as_fd()
    }
}

/// Cuts the lane when a thread of the loop ends, for whatever reason.
struct CutOnDrop(Arc<Lane>);

impl Drop for CutOnDrop {
    fn drop(&mut self) {
        self.0.cut();
    }
}

#[cfg(test)]
mod tests {
    use std::net::TcpListener;
    use std::sync::Barrier;

    use super::*;
    use crate::http::gate::Gate;
    use crate::http::response::Response;

    /// Answers with the path and the body. `/meet` waits for a second request like it.
    struct Echo(Barrier);

    impl Routes for Echo {
        fn admit(&self, _: &Head) -> Result<usize, Response> {
            Ok(0)
        }

        fn answer(self: Arc<Self>, head: Arc<Head>, body: Vec<u8>) -> Answer {
            assert_ne!(head.path(), "/panic");
            if head.path() == "/meet" {
                self.0.wait();
            }
            Response::new(
                200,
                "text/plain",
                [head.path(), str::from_utf8(&body).unwrap()].concat(),
            )
            .into()
        }
    }

    fn open() -> Arc<Gate> {
        Gate::open(Arc::new(Echo(Barrier::new(2)))).unwrap()
    }

    fn ask(gate: &Gate, path: &str, body: &str) -> String {
        let Ok(Answer::Now(response)) = gate.lane.ask(Head::bare("POST", path), body.as_bytes())
        else {
            panic!()
        };
        response.body.pieces().concat()
    }

    #[test]
    fn bodies_of_any_size_reach_their_own_heads_and_askers() {
        let gate = &open();
        let client = |number: usize| {
            for size in [0, 1, 1024, 1025, 300_000]
                .into_iter()
                .cycle()
                .skip(number)
                .take(40)
            {
                let (path, body) = (format!("/{number}/{size}"), number.to_string().repeat(size));
                assert!(ask(gate, &path, &body) == path + &body);
            }
        };
        std::thread::scope(|scope| {
            (0..10).for_each(|number| drop(scope.spawn(move || client(number))))
        });
    }

    #[test]
    fn an_unfinished_answer_holds_up_no_other() {
        let (gate, body) = (open(), "x".repeat(300_000));
        let meet = || assert!(ask(&gate, "/meet", &body).ends_with(&body));
        std::thread::scope(|scope| {
            scope.spawn(meet);
            meet();
        });
    }

    #[test]
    fn a_panic_in_a_route_costs_one_request() {
        let gate = open();
        for _ in 0..=THREADS {
            assert_eq!(ask(&gate, "/panic", ""), r#"{"error":"internal error"}"#);
        }
        assert_eq!(ask(&gate, "/", "fine"), "/fine");
    }

    #[test]
    fn the_gate_gives_up_when_a_thread_behind_it_dies() {
        // A header that is not ASCII ends tiny_http's connection thread, and an unknown ticket one of the loop's.
        for fatal in [
            &b"GET / HTTP/1.1\r\na:\xff\r\n\r\n"[..],
            b"GET /99 HTTP/1.1\r\n\r\n",
        ] {
            let (gate, (stop, _trigger)) = (open(), UnixStream::pair().unwrap());
            (&gate.lane.socket).write_all(fatal).unwrap();
            let outcome = gate.run(TcpListener::bind("127.0.0.1:0").unwrap(), &stop, None);
            assert_eq!(
                outcome.unwrap_err().to_string(),
                "the request loop has died"
            );
        }
    }
}
