//! The same server for one local client: a message on each line.

use std::collections::VecDeque;
use std::fmt::Display;
use std::io::{self, BufRead, Read, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use crate::concurrency::locked;
use crate::entry::actor;
use crate::entry::limits::REQUEST_BYTES;
use crate::library::Caller;
use crate::mcp::{self, Envelope, Incoming, RpcError, RpcReply, Server, Session, Subscription};

/// How far the reader looks ahead for a cancellation.
const LINES_AHEAD: usize = 8;

enum InputLine {
    Message(Vec<u8>),
    /// Its id is in `CancelledIds`.
    Cancellation,
    TooLong,
}

/// The request ids, as JSON, of the cancellations that are read but not yet handled, oldest first.
#[derive(Clone, Default)]
struct CancelledIds(Arc<Mutex<VecDeque<String>>>);

impl CancelledIds {
    fn has(&self, id: Option<&String>) -> bool {
        id.is_some_and(|id| locked(&self.0).contains(id))
    }
}

struct StdioClient<'a> {
    server: &'a Server,
    session: Session,
    subscriptions: Vec<Subscription>,
    cancelled: CancelledIds,
}

/// Returns at the end of the input.
pub fn serve(server: &Server) -> io::Result<()> {
    let mut client = StdioClient {
        server,
        session: Session::default(),
        subscriptions: Vec::new(),
        cancelled: CancelledIds::default(),
    };
    let lines = read_ahead(client.cancelled.clone());
    let mut polled = Instant::now();
    loop {
        // With no subscription, nothing wakes the process.
        let line = if client.subscriptions.is_empty() {
            lines.recv().map_err(RecvTimeoutError::from)
        } else {
            lines.recv_timeout(mcp::TICK.saturating_sub(polled.elapsed()))
        };
        match line {
            Ok(line) => client.handle(line?)?,
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break,
        }
        if polled.elapsed() >= mcp::TICK {
            client.send_news()?;
            polled = Instant::now();
        }
    }
    for open in client.subscriptions {
        send(open.last_message())?;
    }
    Ok(())
}

/// Reads on a thread of its own, so that a cancellation reaches a write that waits for the lock.
fn read_ahead(cancelled: CancelledIds) -> Receiver<io::Result<InputLine>> {
    let (sender, lines) = mpsc::sync_channel(LINES_AHEAD);
    std::thread::spawn(move || {
        let mut input = io::stdin().lock();
        while let Some(line) = read_line(&mut input, &cancelled).transpose() {
            if sender.send(line).is_err() {
                break;
            }
        }
    });
    lines
}

/// `None` at the end of the input.
fn read_line(input: &mut impl BufRead, cancelled: &CancelledIds) -> io::Result<Option<InputLine>> {
    let mut line = Vec::new();
    let mut bounded = input.take(REQUEST_BYTES as u64 + 1);
    if bounded.read_until(b'\n', &mut line)? == 0 {
        return Ok(None);
    }
    if line.len() > REQUEST_BYTES && !line.ends_with(b"\n") {
        input.skip_until(b'\n')?;
        return Ok(Some(InputLine::TooLong));
    }
    if let Some(id) = Incoming::parse(&line).cancelled_id() {
        locked(&cancelled.0).push_back(id);
        return Ok(Some(InputLine::Cancellation));
    }
    Ok(Some(InputLine::Message(line)))
}

impl StdioClient<'_> {
    fn handle(&mut self, line: InputLine) -> io::Result<()> {
        match line {
            InputLine::Message(line) if line.trim_ascii().is_empty() => Ok(()),
            InputLine::Message(line) => self.answer(&Incoming::parse(&line)),
            InputLine::Cancellation => {
                let id = locked(&self.cancelled.0).pop_front();
                self.subscriptions.retain(|open| Some(open.id()) != id);
                Ok(())
            }
            InputLine::TooLong => {
                let error = RpcError::invalid_request("The message is past the limit of 8 MiB.");
                send(Envelope::Stdio(self.session).refuse(None, &error))
            }
        }
    }

    fn answer(&mut self, incoming: &Incoming) -> io::Result<()> {
        self.session.update(incoming);
        let id = incoming.request_id();
        if self.cancelled.has(id.as_ref()) {
            return Ok(());
        }
        let cancelled = self.cancelled.clone();
        let is_wanted = move || !cancelled.has(id.as_ref());
        let caller = Caller::unlimited(actor::STDIO).while_waiting(is_wanted.clone());
        let envelope = Envelope::Stdio(self.session);
        match self.server.handle(incoming, &caller, envelope) {
            RpcReply::Silence => Ok(()),
            _ if !is_wanted() => Ok(()),
            RpcReply::Message(response) => send(response),
            RpcReply::Listen(subscription) => {
                send(subscription.first_message())?;
                self.subscriptions.push(subscription);
                Ok(())
            }
        }
    }

    fn send_news(&mut self) -> io::Result<()> {
        let caller = Caller::unlimited(actor::STDIO);
        for open in &mut self.subscriptions {
            for message in self.server.news(open, &caller) {
                send(message)?;
            }
        }
        Ok(())
    }
}

fn send(message: impl Display) -> io::Result<()> {
    let mut output = io::stdout().lock();
    writeln!(output, "{message}")?;
    output.flush()
}
