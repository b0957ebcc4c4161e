//! A response's status, headers and body.

use std::io::{self, Write};

use serde_json::{Value, json};

use crate::entry::json;

const NO_CONTENT: u16 = 204;

pub struct Response {
    status: u16,
    /// Whole lines.
    headers: String,
    body: Vec<u8>,
}

impl Response {
    pub fn empty(status: u16) -> Self {
        Self {
            status,
            headers: String::with_capacity(128),
            body: Vec::new(),
        }
    }

    pub fn new(status: u16, content_type: &str, body: impl Into<Vec<u8>>) -> Self {
        let response = Self {
            body: body.into(),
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

    /// Adds a header. Control characters are dropped, so the value cannot add another.
    pub fn with(mut self, name: &'static str, value: &str) -> Self {
        self.headers.extend([name, ": "]);
        self.headers
            .extend(value.split(|c: char| c.is_ascii_control()));
        self.headers.push_str("\r\n");
        self
    }

    pub fn body(&self) -> &[u8] {
        &self.body
    }

    /// With no `length`, the body follows in chunks. `Cache-Control` defaults to `no-store`.
    pub fn write_head(&self, out: &mut dyn Write, length: Option<usize>) -> io::Result<()> {
        let reason = tiny_http::StatusCode(self.status).default_reason_phrase();
        write!(out, "HTTP/1.1 {} {reason}\r\n{}", self.status, self.headers)?;
        let mut headers = self.headers.lines();
        if !headers.any(|line| line.starts_with("Cache-Control:")) {
            out.write_all(b"Cache-Control: no-store\r\n")?;
        }
        match length {
            _ if self.status == NO_CONTENT => out.write_all(b"\r\n"),
            Some(length) => write!(out, "Content-Length: {length}\r\n\r\n"),
            None => out.write_all(b"Transfer-Encoding: chunked\r\n\r\n"),
        }
    }
}
