//! One request as tiny_http gives it to a thread, and the ways to answer through it.

use std::fmt::{self, Display, Write as _};
use std::io::{self, Write};

use super::clients::Presence;
use super::link::BUFFER_BYTES;
use crate::http::response::Response;

pub struct Exchange<'a> {
    pub(super) request: tiny_http::Request,
    pub client: Presence,
    /// Reused for all of a thread's requests, so that an answer allocates nothing.
    pub(super) buffer: &'a mut Vec<u8>,
}

impl Exchange<'_> {
    /// The gate has bounded its length.
    pub fn read_body(&mut self) -> io::Result<Vec<u8>> {
        let mut body = vec![0; self.request.body_length().unwrap_or_default()];
        self.request.as_reader().read_exact(&mut body)?;
        Ok(body)
    }

    pub fn respond(self, response: &Response) -> io::Result<()> {
        let body = response.body();
        self.send(response, body.len(), |out| out.write_all(body))
    }

    /// Sends `text` as the body. A large one is written without being copied first.
    pub fn respond_with(self, response: &Response, text: impl Display) -> io::Result<()> {
        self.send(response, length_of(&text), |out| write!(out, "{text}"))
    }

    /// Begins a body of unknown length.
    pub fn stream(self, response: &Response) -> io::Result<Chunks> {
        let mut writer = self.request.into_writer();
        response.write_head(&mut writer, None)?;
        Ok(Chunks(writer))
    }

    // `Request::respond` would send the head and every 8 KiB of the body in a write of its own.
    fn send(
        self,
        response: &Response,
        length: usize,
        write_body: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        let has_body = *self.request.method() != tiny_http::Method::Head;
        let write = |out: &mut dyn Write| {
            response.write_head(out, Some(length))?;
            if has_body { write_body(out) } else { Ok(()) }
        };
        let mut writer = self.request.into_writer();
        if length <= BUFFER_BYTES {
            // One write wakes the gate once.
            self.buffer.clear();
            write(self.buffer)?;
            writer.write_all(self.buffer)?;
        } else {
            write(&mut writer)?;
        }
        writer.flush()
    }
}

/// A stream's body. It ends when this is dropped, even by a panic.
pub struct Chunks(Box<dyn Write + Send>);

impl Chunks {
    pub fn send(&mut self, text: impl Display) -> io::Result<()> {
        write!(self.0, "{:x}\r\n{text}\r\n", length_of(&text))?;
        self.0.flush()
    }
}

impl Drop for Chunks {
    fn drop(&mut self) {
        let _ = self.send("");
    }
}

/// How many bytes `text` prints.
fn length_of(text: &impl Display) -> usize {
    struct Counter(usize);

    impl fmt::Write for Counter {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            self.0 += text.len();
            Ok(())
        }
    }

    let mut counter = Counter(0);
    let _ = write!(counter, "{text}");
    counter.0
}
