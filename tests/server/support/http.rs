//! HTTP by hand, so that a test decides every byte.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use serde_json::Value;

pub struct Wire(pub BufReader<TcpStream>);

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub head: String,
    pub body: String,
}

impl Reply {
    pub fn header(&self, name: &str) -> Option<&str> {
        let mut fields = self.head.lines().filter_map(|line| line.split_once(": "));
        fields
            .find(|(found, _)| found.eq_ignore_ascii_case(name))
            .map(|(_, value)| value)
    }

    /// From a JSON body or from one event.
    #[track_caller]
    pub fn json(&self) -> Value {
        let json = self
            .body
            .strip_prefix("event: message\ndata: ")
            .unwrap_or(&self.body);
        serde_json::from_str(json).unwrap_or_else(|_| panic!("not JSON: {self:?}"))
    }
}

impl Wire {
    pub fn connect(port: u16) -> Self {
        Self::try_connect(port).unwrap()
    }

    pub fn try_connect(port: u16) -> io::Result<Self> {
        let socket = TcpStream::connect(("127.0.0.1", port))?;
        socket.set_read_timeout(Some(Duration::from_secs(40)))?;
        Ok(Self(BufReader::new(socket)))
    }

    pub fn send(&mut self, bytes: impl AsRef<[u8]>) -> io::Result<()> {
        self.0.get_mut().write_all(bytes.as_ref())
    }

    pub fn send_request(
        &mut self,
        request_line: &str,
        headers: &[(&str, &str)],
        body: &str,
    ) -> io::Result<()> {
        let headers: String = headers
            .iter()
            .map(|(name, value)| format!("{name}: {value}\r\n"))
            .collect();
        self.send(format!(
            "{request_line} HTTP/1.1\r\nHost: test\r\n{headers}Content-Length: {}\r\n\r\n{body}",
            body.len()
        ))
    }

    pub fn request(
        &mut self,
        request_line: &str,
        headers: &[(&str, &str)],
        body: &str,
    ) -> io::Result<Reply> {
        self.send_request(request_line, headers, body)?;
        if request_line.starts_with("HEAD") {
            self.head()
        } else {
            self.reply()
        }
    }

    pub fn head(&mut self) -> io::Result<Reply> {
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            if self.0.read_line(&mut head)? == 0 {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
        }
        Ok(Reply {
            status: head[9..12].parse().unwrap(),
            head,
            body: String::new(),
        })
    }

    pub fn reply(&mut self) -> io::Result<Reply> {
        let reply = self.head()?;
        let body = self.text(
            reply
                .header("Content-Length")
                .map_or(0, |length| length.parse().unwrap()),
        )?;
        Ok(Reply { body, ..reply })
    }

    fn text(&mut self, length: usize) -> io::Result<String> {
        let mut bytes = vec![0; length];
        self.0.read_exact(&mut bytes)?;
        Ok(String::from_utf8(bytes).unwrap())
    }

    /// A stream's next message. `None` at its orderly end.
    pub fn event(&mut self) -> Option<Value> {
        let mut size = String::new();
        self.0.read_line(&mut size).unwrap();
        let chunk = self
            .text(usize::from_str_radix(size.trim(), 16).unwrap() + 2)
            .unwrap();
        match chunk.split_once("data: ") {
            Some((_, json)) => Some(serde_json::from_str(json).unwrap()),
            None if chunk.starts_with(':') => self.event(),
            None => None,
        }
    }

    /// Whether the server has closed the connection, with nothing more to say.
    pub fn is_closed(&mut self) -> bool {
        self.0.read(&mut [0]).map_or_else(
            |cause| cause.kind() == io::ErrorKind::ConnectionReset,
            |count| count == 0,
        )
    }
}
