//! One client's connection, on a thread of its own: read a request, hand it to tiny_http, pass the
//! answer on.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::Shutdown;
use std::sync::Arc;
use std::time::Duration;

use super::backend::Backend;
use super::clients::{ConnectionSlot, Phase};
use super::framing::{self, Framing, RequestError, refused};
use super::limits::SMALL_BODY_BYTES;
use super::link::{Delivery, Link};
use super::paced::{Paced, write_both};
use crate::http::head::Head;
use crate::http::response::Response;

const LINGER: Duration = Duration::from_secs(2);
const LINGER_BYTES: u64 = 32 << 20;

pub struct Connection<'a> {
    backend: &'a Arc<Backend>,
    slot: &'a ConnectionSlot,
    wire: BufReader<Paced<'a>>,
}

/// What becomes of a connection after a request.
#[derive(Clone, Copy, PartialEq)]
enum Next {
    Request,
    Close,
}

impl<'a> Connection<'a> {
    pub fn serve(backend: &'a Arc<Backend>, slot: &'a ConnectionSlot) {
        let mut connection = Self {
            backend,
            slot,
            wire: BufReader::with_capacity(4096, Paced::new(slot)),
        };
        let mut timeout = slot.limits().slack;
        while connection.awaits_request(timeout) {
            let outcome = match connection.exchange() {
                Err(RequestError::Refused(status, why)) => {
                    connection.refuse(Response::error(status, &why), Next::Close, true)
                }
                outcome => outcome,
            };
            match outcome {
                Ok(Next::Request) => timeout = slot.limits().idle,
                Ok(Next::Close) => return connection.linger(),
                Err(_) => return,
            }
        }
    }

    fn awaits_request(&mut self, timeout: Duration) -> bool {
        self.slot.enter(Phase::Idle);
        self.wire.get_mut().allow(timeout);
        self.wire.fill_buf().is_ok_and(|bytes| !bytes.is_empty())
    }

    fn exchange(&mut self) -> Result<Next, RequestError> {
        self.begin_transfer();
        let (head, framing) = framing::read_head(&mut self.wire)?;
        match self.backend.routes.admit(&head) {
            Ok(limit) => {
                let body = self.read_body(framing, limit)?;
                self.forward(&Arc::new(head), body, framing)
            }
            Err(refusal) => {
                // An unread body must never be taken for the next request.
                let goes_on = framing.keep_alive && framing.length == Some(0);
                let next = if goes_on { Next::Request } else { Next::Close };
                self.refuse(refusal, next, head.method() != "HEAD")
            }
        }
    }

    fn read_body(&mut self, framing: Framing, limit: usize) -> Result<Vec<u8>, RequestError> {
        let length = framing::check_length(framing.length.unwrap_or_default(), limit)?;
        if framing.expects_continue {
            let wire = self.wire.get_mut();
            wire.write_all(b"HTTP/1.1 100 Continue\r\n\r\n")?;
        }
        let slot = self.slot;
        let reserve = |bytes| {
            let busy = || refused(503, "too many large uploads at once; try again");
            slot.reserve(bytes).then_some(()).ok_or_else(busy)
        };
        if length > SMALL_BODY_BYTES {
            reserve(length)?;
            // The wait for room must not count against the client's deadline.
            self.begin_transfer();
        }
        // Chunks give no total, so once they are no longer small they count as the most they can be.
        framing::read_body(&mut self.wire, framing, limit, |size| {
            reserve(if size > SMALL_BODY_BYTES { limit } else { 0 })
        })
    }

    fn forward(
        &mut self,
        head: &Arc<Head>,
        body: Vec<u8>,
        framing: Framing,
    ) -> Result<Next, RequestError> {
        self.slot.enter(Phase::Working);
        let link = self.backend.take_link().map_err(|cause| {
            log::warn!("cannot take one more request: {cause}");
            refused(503, "the server is busy; try again")
        })?;
        self.slot.hand_over(head.clone());
        let outcome = self.backend.use_link(link, |link| {
            link.send(head, self.slot.number, body)?;
            self.deliver(link, head, framing)
        });
        // If the link broke, the request may or may not have run, so the client gets no status.
        outcome.ok().flatten().ok_or(RequestError::Gone)
    }

    /// Reads the answer to its end, which frees link and thread. `None` if the client has left.
    fn deliver(
        &mut self,
        link: &mut Link,
        head: &Head,
        framing: Framing,
    ) -> io::Result<Option<Next>> {
        let slot = self.slot;
        let delivery = Delivery {
            with_body: head.method() != "HEAD",
            keep_alive: framing.keep_alive && !slot.is_stopping(),
            with_chunks: !framing.is_http_1_0,
        };
        let length = link.read_head(delivery)?;
        // An answer may quote its request, so the body's reservation lasts until the answer is sent.
        // A stream may stay open for hours, and gives it up now.
        if length.is_none() {
            slot.release();
        }
        let mut is_gone = false;
        link.relay(length, delivery, &mut |first, second| {
            is_gone = is_gone || self.send(first, second).is_err();
            slot.enter(if is_gone { Phase::Gone } else { Phase::Working });
        })?;
        slot.release();
        let goes_on = delivery.keep_alive && length.is_some();
        let next = if goes_on { Next::Request } else { Next::Close };
        Ok((!is_gone).then_some(next))
    }

    /// The gate's own answer, to a request that never reaches tiny_http.
    fn refuse(
        &mut self,
        mut refusal: Response,
        next: Next,
        with_body: bool,
    ) -> Result<Next, RequestError> {
        self.slot.release();
        if next == Next::Close {
            refusal = refusal.with("Connection", "close");
        }
        let mut head = Vec::new();
        refusal.write_head(&mut head, Some(refusal.body().len()))?;
        let body = if with_body { refusal.body() } else { &[] };
        self.send(&head, body).map_err(|_| RequestError::Gone)?;
        Ok(next)
    }

    fn send(&mut self, first: &[u8], second: &[u8]) -> io::Result<()> {
        self.begin_transfer();
        write_both(self.wire.get_mut(), first, second)
    }

    fn begin_transfer(&mut self) {
        self.slot.enter(Phase::Transfer);
        self.wire.get_mut().allow(self.slot.limits().slack);
    }

    /// Reads what the client still sends, for a moment.
    /// Closing with unread input would reset the connection, and the client might lose our answer.
    fn linger(mut self) {
        self.slot.enter(Phase::Idle);
        let _ = self.slot.socket().shutdown(Shutdown::Write);
        self.wire.get_mut().allow(LINGER);
        let _ = io::copy(&mut self.wire.take(LINGER_BYTES), &mut io::sink());
    }
}
