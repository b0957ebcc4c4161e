//! The same server for one local client: a message on each line.

use std::io::{self, BufRead, Read, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Instant;

use crate::entry::actor;
use crate::entry::limits::REQUEST_BYTES;
use crate::library::Caller;
use crate::mcp::{
    self, Envelope, Incoming, Reply, Response, RpcError, Server, Subscription, Version,
};

/// `None` is a line past the limit.
type Line = Option<Vec<u8>>;

struct Session<'a, W> {
    server: &'a Server,
    output: W,
    version: Version,
    subscriptions: Vec<Subscription>,
}

/// Returns at the end of the input.
pub fn serve(
    server: &Server,
    input: impl BufRead + Send + 'static,
    output: impl Write,
) -> io::Result<()> {
    let lines = read_lines(input);
    let mut session = Session {
        server,
        output,
        version: Version::default(),
        subscriptions: Vec::new(),
    };
    let mut polled = Instant::now();
    loop {
        // With no subscription, nothing wakes the process.
        let line = if session.subscriptions.is_empty() {
            lines.recv().map_err(RecvTimeoutError::from)
        } else {
            lines.recv_timeout(mcp::TICK.saturating_sub(polled.elapsed()))
        };
        match line {
            Ok(line) => session.handle(line?)?,
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return session.end(),
        }
        if polled.elapsed() >= mcp::TICK {
            session.send_news()?;
            polled = Instant::now();
        }
    }
}

fn read_lines(mut input: impl BufRead + Send + 'static) -> Receiver<io::Result<Line>> {
    let mut next = move || {
        let mut line = Vec::new();
        input
            .by_ref()
            .take(REQUEST_BYTES as u64 + 1)
            .read_until(b'\n', &mut line)?;
        if line.len() > REQUEST_BYTES && !line.ends_with(b"\n") {
            return input.skip_until(b'\n').map(|_| Some(None));
        }
        Ok((!line.is_empty()).then_some(Some(line)))
    };
    let (sender, lines) = mpsc::sync_channel(0);
    std::thread::spawn(move || {
        std::iter::from_fn(|| next().transpose()).try_for_each(|line| sender.send(line))
    });
    lines
}

impl<W: Write> Session<'_, W> {
    fn handle(&mut self, line: Line) -> io::Result<()> {
        let Some(line) = line else {
            let error = RpcError::invalid_request("The message is past the limit of 8 MiB.");
            return self.send(&Response::error(None, error).parts());
        };
        if line.trim_ascii().is_empty() {
            return Ok(());
        }
        let incoming = Incoming::parse(&line);
        self.version = incoming.negotiated().unwrap_or(self.version);
        if let Some(id) = incoming.cancelled() {
            self.subscriptions
                .retain(|subscription| subscription.id() != id);
        }
        let caller = Caller::unlimited(actor::STDIO);
        match self
            .server
            .handle(&incoming, &caller, Envelope::Stdio(self.version))
        {
            Reply::Silence => Ok(()),
            Reply::Message(response) => self.send(&response.parts()),
            Reply::Listen(subscription) if self.subscriptions.len() >= mcp::MAX_STREAMS => {
                self.send(&subscription.refuse().parts())
            }
            Reply::Listen(subscription) => {
                self.send(&[&subscription.first_message()])?;
                self.subscriptions.push(subscription);
                Ok(())
            }
        }
    }

    fn send_news(&mut self) -> io::Result<()> {
        let news: Vec<String> = self
            .subscriptions
            .iter_mut()
            .flat_map(|open| open.news(self.server, &Caller::unlimited(actor::STDIO)))
            .collect();
        news.iter().try_for_each(|message| self.send(&[message]))
    }

    fn end(mut self) -> io::Result<()> {
        std::mem::take(&mut self.subscriptions)
            .iter()
            .try_for_each(|open| self.send(&[&open.last_message()]))
    }

    fn send(&mut self, parts: &[&str]) -> io::Result<()> {
        parts
            .iter()
            .chain(&["\n"])
            .try_for_each(|part| self.output.write_all(part.as_bytes()))?;
        self.output.flush()
    }
}
