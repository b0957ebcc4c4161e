//! One lasting connection from the gate to tiny_http. It carries one request at a time.

use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::os::unix::net::UnixStream;

use rustix::event::{PollFd, PollFlags, poll};

use super::paced::write_both;
use crate::http::head::Head;

/// Names the client's connection, which holds the parsed head. tiny_http gets no other header
/// but the length, so it can misread none.
pub const CLIENT_HEADER: &str = "Gate-Client";
/// About what a Unix socket takes in one write.
pub const BUFFER_BYTES: usize = 192 << 10;

pub struct Link {
    wire: BufReader<UnixStream>,
    /// A head, or a chunk's size, that goes out together with the bytes that follow it.
    pending: Vec<u8>,
}

/// How an answer is passed on.
#[derive(Clone, Copy)]
pub struct Delivery {
    pub with_body: bool,
    pub keep_alive: bool,
    /// An HTTP/1.0 client does not know chunks, and reads until the connection closes.
    pub with_chunks: bool,
}

/// Takes an answer piece by piece: each time what was pending, and the bytes that follow it.
pub type Recipient<'a> = &'a mut dyn FnMut(&[u8], &[u8]);

impl Link {
    pub fn new(socket: UnixStream) -> Self {
        Self {
            wire: BufReader::with_capacity(BUFFER_BYTES, socket),
            pending: Vec::new(),
        }
    }

    /// Returns when the answer begins.
    pub fn send(&mut self, head: &Head, client: u64, body: Vec<u8>) -> io::Result<()> {
        self.pending.clear();
        write!(
            self.pending,
            "{} {} HTTP/1.1\r\nContent-Length:{}\r\n{CLIENT_HEADER}:{client}\r\n\r\n",
            head.method(),
            head.target(),
            body.len()
        )?;
        write_both(self.wire.get_mut(), &self.pending, &body)?;
        drop(body);
        // Waits in `poll`: blocked in `read`, this thread would also be woken whenever tiny_http reads.
        let mut answer = [PollFd::new(self.wire.get_ref(), PollFlags::IN)];
        rustix::io::retry_on_intr(|| poll(&mut answer, None))?;
        Ok(())
    }

    /// Reads the answer's head, and returns its body's length, or `None` for a stream.
    pub fn read_head(&mut self, delivery: Delivery) -> io::Result<Option<usize>> {
        self.pending.clear();
        let mut length = Some(0);
        loop {
            let start = self.pending.len();
            let line = self.read_line()?;
            if let Some(digits) = line.strip_prefix("Content-Length: ") {
                length = Some(digits.parse().map_err(io::Error::other)?);
            } else if line == "Transfer-Encoding: chunked" {
                length = None;
                if !delivery.with_chunks {
                    self.pending.truncate(start);
                }
            } else if line.is_empty() {
                self.pending.truncate(start);
                break;
            }
        }
        if !delivery.keep_alive || length.is_none() {
            self.pending.extend(b"Connection: close\r\n");
        }
        self.pending.extend(b"\r\n");
        Ok(length)
    }

    /// Passes on the head that was just read, and all that follows it.
    pub fn relay(
        &mut self,
        length: Option<usize>,
        delivery: Delivery,
        recipient: Recipient,
    ) -> io::Result<()> {
        match length {
            Some(length) if delivery.with_body => self.pass_on(length, recipient),
            Some(_) => self.pass_on(0, recipient),
            None => self.pass_chunks_on(delivery, recipient),
        }
    }

    fn pass_chunks_on(&mut self, delivery: Delivery, recipient: Recipient) -> io::Result<()> {
        loop {
            let start = self.pending.len();
            let size = usize::from_str_radix(self.read_line()?, 16).map_err(io::Error::other)?;
            if delivery.with_chunks {
                self.pass_on(size + "\r\n".len(), recipient)?;
            } else {
                self.pending.truncate(start);
                self.pass_on(size, recipient)?;
                self.wire.skip_until(b'\n')?;
            }
            if size == 0 {
                return Ok(());
            }
        }
    }

    /// Passes on what is pending, and the next `count` bytes.
    fn pass_on(&mut self, mut count: usize, recipient: Recipient) -> io::Result<()> {
        if count == 0 {
            recipient(&self.pending, &[]);
            self.pending.clear();
        }
        while count > 0 {
            let bytes = self.wire.fill_buf()?;
            let taken = bytes.len().min(count);
            if taken == 0 {
                return Err(ErrorKind::UnexpectedEof.into());
            }
            recipient(&self.pending, &bytes[..taken]);
            self.pending.clear();
            self.wire.consume(taken);
            count -= taken;
        }
        Ok(())
    }

    /// Adds a line to what is pending, and returns its text.
    fn read_line(&mut self) -> io::Result<&str> {
        let start = self.pending.len();
        self.wire.read_until(b'\n', &mut self.pending)?;
        let line = self.pending[start..].strip_suffix(b"\r\n");
        str::from_utf8(line.ok_or(ErrorKind::UnexpectedEof)?).map_err(io::Error::other)
    }

    /// A request of the gate's own, whose answer matters only by arriving.
    pub fn ping(&mut self, method: &str, target: &str) -> io::Result<()> {
        let head = Head::new(method, target, &[]);
        self.send(&head, 0, Vec::new())?;
        let delivery = Delivery {
            with_body: true,
            keep_alive: true,
            with_chunks: true,
        };
        let length = self.read_head(delivery)?;
        self.relay(length, delivery, &mut |_, _| {})
    }
}
