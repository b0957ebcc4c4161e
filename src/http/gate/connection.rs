//! One client's connection, on a thread of its own: read a request, have it answered, write the answer.

use std::fmt::Write;
use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::net::Shutdown;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::framing::{self, Fault, Framing};
use super::paced::{Paced, SLACK};
use super::roster::{Flow, Phase, SMALL_BYTES, Seat};
use super::{Gate, guarded};
use crate::http::head::Head;
use crate::http::response::{Answer, Feed, Outlet, Pieces, Response};

/// Longer than nginx keeps an idle connection, so that it is never we who close one under it.
const KEEP_IDLE: Duration = Duration::from_secs(75);
const LINGER: Duration = Duration::from_secs(2);
const LINGER_BYTES: u64 = 32 << 20;

pub struct Connection<'a> {
    gate: &'a Gate,
    seat: &'a Seat,
    wire: BufReader<Paced<'a>>,
}

/// What becomes of a connection after a request.
#[derive(PartialEq)]
enum Next {
    Request,
    Close,
}

impl<'a> Connection<'a> {
    pub fn serve(gate: &'a Gate, seat: &'a Seat) {
        let mut connection = Self {
            gate,
            seat,
            wire: BufReader::with_capacity(4096, Paced::new(seat)),
        };
        let mut patience = SLACK;
        while connection.awaits_request(patience) {
            let outcome = connection.exchange().or_else(|fault| match fault {
                Fault::Refused(status, why) => {
                    connection.respond(Response::error(status, &why), Next::Close, true)
                }
                Fault::Gone => Err(Fault::Gone),
            });
            match outcome {
                Ok(Next::Request) => patience = KEEP_IDLE,
                Ok(Next::Close) => return connection.linger(),
                Err(_) => return,
            }
        }
    }

    fn awaits_request(&mut self, patience: Duration) -> bool {
        self.seat.enter(Phase::Idle);
        self.wire.get_mut().allow(patience);
        self.wire.fill_buf().is_ok_and(|bytes| !bytes.is_empty())
    }

    fn exchange(&mut self) -> Result<Next, Fault> {
        self.seat.enter(Phase::Transfer);
        self.wire.get_mut().allow(SLACK);
        let (head, framing) = framing::read_head(&mut self.wire)?;
        let (with_body, next) = (
            head.method() != "HEAD",
            if framing.keep_alive {
                Next::Request
            } else {
                Next::Close
            },
        );
        let body = match self.gate.routes.admit(&head) {
            Ok(limit) => self.read_body(framing, limit)?,
            // An unread body must never be taken for the next request.
            Err(refusal) => {
                return self.respond(
                    refusal,
                    if framing.length == Some(0) {
                        next
                    } else {
                        Next::Close
                    },
                    with_body,
                );
            }
        };
        self.seat.enter(Phase::Working);
        let mut answer = self.ask(head.into(), body)?;
        loop {
            match answer {
                Answer::Now(response) => return self.respond(response, next, with_body),
                Answer::Stream(response, feed) => return self.stream(response, feed, framing),
                Answer::Later(work) => {
                    answer = guarded(work);
                    self.hold(Flow::Out, answer.len())?;
                }
            }
        }
    }

    fn read_body(&mut self, framing: Framing, limit: usize) -> Result<Vec<u8>, Fault> {
        framing::check_length(framing.length.unwrap_or_default(), limit)?;
        if framing.expects_continue {
            self.wire
                .get_mut()
                .send(["HTTP/1.1 100 Continue\r\n\r\n"])?;
        }
        let (seat, started) = (self.seat, Instant::now());
        let hold = |bytes| {
            seat.hold(Flow::In, bytes, SLACK)
                .then_some(())
                .ok_or_else(busy)
        };
        hold(framing.length.unwrap_or_default() as usize)?;
        if started.elapsed() > Duration::from_millis(10) {
            // That wait was ours, not the client's.
            self.wire.get_mut().allow(SLACK);
        }
        // Chunks give no total, so once they are no longer small they count as the most they can be.
        framing::read_body(&mut self.wire, framing, limit, |size| {
            hold(if size > SMALL_BYTES { limit } else { 0 })
        })
    }

    fn ask(&self, head: Arc<Head>, body: Vec<u8>) -> Result<Answer, Fault> {
        loop {
            let answer = self.gate.lane.ask(head.clone(), &body)?;
            let bytes = answer.len();
            if self.seat.hold(Flow::Out, bytes, Duration::ZERO) {
                return Ok(answer);
            }
            // Unsent responses must not pile up. A large one has only read, so it is made again once there is room.
            drop(answer);
            self.hold(Flow::Out, bytes)?;
        }
    }

    fn hold(&self, flow: Flow, bytes: usize) -> Result<(), Fault> {
        self.seat
            .hold(flow, bytes, SLACK)
            .then_some(())
            .ok_or_else(busy)
    }

    fn respond(&mut self, response: Response, next: Next, with_body: bool) -> Result<Next, Fault> {
        self.seat.release(Flow::In);
        self.seat.enter(Phase::Transfer);
        let next = if self.seat.is_closing() {
            Next::Close
        } else {
            next
        };
        let (
            length,
            Response {
                status,
                mut head,
                body,
            },
        ) = (response.len(), response);
        let closing = if next == Next::Close {
            "Connection: close\r\n"
        } else {
            ""
        };
        let _ = write!(head, "Content-Length: {length}\r\n{closing}\r\n");
        let [a, b, c, d, e, f, g] = if with_body {
            body.pieces()
        } else {
            Pieces::default()
        };
        log::debug!("answered {status} with {length} bytes");
        self.wire
            .get_mut()
            .send([&head, a, b, c, d, e, f, g])
            .map_err(|_| Fault::Gone)?;
        self.seat.release(Flow::Out);
        Ok(next)
    }

    fn stream(&mut self, response: Response, feed: Feed, framing: Framing) -> Result<Next, Fault> {
        self.seat.release(Flow::In);
        let mut outlet = Chunks {
            is_chunked: !framing.is_http_1_0,
            connection: self,
        };
        let (coding, end) = if outlet.is_chunked {
            ("Transfer-Encoding: chunked\r\n", "0\r\n\r\n")
        } else {
            ("", "")
        };
        let streamed = outlet.write([&response.head, coding, "Connection: close\r\n\r\n"]);
        streamed
            .and_then(|()| feed(&mut outlet))
            .and_then(|()| outlet.write([end]))
            .map_err(|_| Fault::Gone)?;
        Ok(Next::Close)
    }

    /// Closing with unread input would reset the connection, and the client might lose our answer.
    fn linger(mut self) {
        self.seat.release(Flow::In);
        self.seat.enter(Phase::Idle);
        let _ = self.seat.socket().shutdown(Shutdown::Write);
        self.wire.get_mut().allow(LINGER);
        let _ = io::copy(&mut self.wire.take(LINGER_BYTES), &mut io::sink());
    }
}

fn busy() -> Fault {
    Fault::Refused(503, "too many large transfers at once; try again".into())
}

struct Chunks<'a, 'b> {
    connection: &'a mut Connection<'b>,
    is_chunked: bool,
}

impl Chunks<'_, '_> {
    fn write<const N: usize>(&mut self, pieces: [&str; N]) -> io::Result<()> {
        self.connection.wire.get_mut().send(pieces)
    }
}

impl Outlet for Chunks<'_, '_> {
    fn send(&mut self, text: &str) -> io::Result<()> {
        if self.is_chunked {
            self.write([&format!("{:x}\r\n", text.len()), text, "\r\n"])
        } else {
            self.write([text])
        }
    }

    fn pause(&mut self, span: Duration) -> io::Result<bool> {
        let socket = self.connection.wire.get_mut();
        socket.allow(span);
        // A listener has nothing more to say, so anything but silence ends its stream.
        match socket.read(&mut [0]) {
            Err(cause) if cause.kind() == ErrorKind::TimedOut => {
                Ok(!self.connection.seat.is_closing())
            }
            _ => Err(ErrorKind::ConnectionAborted.into()),
        }
    }
}
