//! What the routes give back to the gate.

use std::fmt::Write;
use std::io;
use std::time::Duration;

use serde_json::{Value, json};

use crate::entry::json;

pub enum Answer {
    Now(Response),
    /// Work that may wait for a lock or a disk. It runs on the client's thread, not the loop's.
    Later(Box<dyn FnOnce() -> Answer + Send>),
    /// A head, and what writes the body for as long as it likes. That runs there too.
    Stream(Response, Feed),
}

impl Answer {
    /// How many bytes wait to be sent.
    pub fn len(&self) -> usize {
        if let Self::Now(response) = self {
            response.len()
        } else {
            0
        }
    }
}

pub type Feed = Box<dyn FnOnce(&mut dyn Outlet) -> io::Result<()> + Send>;

pub trait Outlet {
    fn send(&mut self, text: &str) -> io::Result<()>;
    /// Waits. False if the server is stopping; an error if the client has gone.
    fn pause(&mut self, span: Duration) -> io::Result<bool>;
}

/// A body in pieces, which go to the socket without being joined.
pub trait Content: Send {
    fn pieces(&self) -> Pieces<'_>;
}

pub type Pieces<'a> = [&'a str; 7];

impl<T: AsRef<str> + Send> Content for T {
    fn pieces(&self) -> Pieces<'_> {
        [self.as_ref(), "", "", "", "", "", ""]
    }
}

pub struct Response {
    pub status: u16,
    /// The status line and the headers so far.
    pub head: String,
    pub body: Box<dyn Content>,
}

impl Response {
    pub fn empty(status: u16) -> Self {
        let mut head = String::with_capacity(256);
        let _ = write!(
            head,
            "HTTP/1.1 {status} {}\r\nCache-Control: no-store\r\n",
            reason(status)
        );
        Self {
            status,
            head,
            body: Box::new(""),
        }
    }

    pub fn new(status: u16, content_type: &str, body: impl Content + 'static) -> Self {
        let response = Self {
            body: Box::new(body),
            ..Self::empty(status)
        };
        response
            .with("Content-Type", content_type)
            .with("X-Content-Type-Options", "nosniff")
    }

    pub fn json(status: u16, value: &Value) -> Self {
        Self::new(status, "application/json", json::to_line(value))
    }

    pub fn error(status: u16, error: &str) -> Self {
        Self::json(status, &json!({ "error": error }))
    }

    pub fn not_found() -> Self {
        Self::error(404, "not found")
    }

    pub fn redirect(status: u16, location: &str) -> Self {
        Self::empty(status).with("Location", location)
    }

    /// Whatever the value holds, it cannot end its line.
    pub fn with(mut self, name: &'static str, value: &str) -> Self {
        self.head.extend([name, ": "]);
        self.head
            .extend(value.split(|c: char| c.is_ascii_control()));
        self.head.push_str("\r\n");
        self
    }

    pub fn len(&self) -> usize {
        self.body.pieces().iter().map(|piece| piece.len()).sum()
    }
}

impl From<Response> for Answer {
    fn from(response: Response) -> Self {
        Self::Now(response)
    }
}

fn reason(status: u16) -> &'static str {
    tiny_http::StatusCode(status).default_reason_phrase()
}
