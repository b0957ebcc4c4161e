//! Streamable HTTP through the system's curl. The whole request goes to its standard input,
//! so no token is in its arguments or its environment.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::Value;

use super::transport::{Attempt, MAX_REPLY_BYTES, Reply, Transport, is_response};
use crate::access::Url;

const SESSION_HEADER: &str = "Mcp-Session-Id";
const CONNECT_SECONDS: &str = "10";

pub struct Curl {
    /// As it was written, since a slash at the end can matter.
    url: String,
    is_loopback: bool,
    timeout: Duration,
    /// Names of the environment variables that hold tokens.
    secret_variables: Vec<String>,
    /// From a server that keeps sessions.
    session: Option<String>,
}

impl Curl {
    /// Refuses a URL that would give `token` away. `timeout` is for each request.
    pub fn new(
        url: &str,
        token: Option<&str>,
        secret_variables: Vec<String>,
        timeout: Duration,
    ) -> Attempt<Self> {
        if token.is_some_and(|token| url.contains(token)) {
            return Err("the URL holds the token".into());
        }
        let parsed = Url::parse(url).ok_or("the URL must be http(s), without a user name")?;
        if token.is_some() && !parsed.is_private() {
            return Err("a token never goes over plain HTTP except to loopback; use https".into());
        }
        Ok(Self {
            url: url.into(),
            is_loopback: parsed.is_loopback(),
            timeout,
            secret_variables,
            session: None,
        })
    }

    fn command(&self) -> Command {
        let mut command = Command::new("curl");
        command
            // `-q` must come first: it keeps `.curlrc` from turning on redirects or tracing.
            .args(["-q", "--silent", "--show-error", "--globoff", "--http1.1"])
            .args(["--include", "--no-buffer", "--suppress-connect-headers"])
            .args(["--connect-timeout", CONNECT_SECONDS])
            .args(["--max-time", &self.timeout.as_secs().to_string()])
            .args(["--config", "-"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        if self.is_loopback {
            command.args(["--noproxy", "*"]);
        }
        for name in &self.secret_variables {
            command.env_remove(name);
        }
        command
    }

    fn config(&self, message: &Value, headers: &[String]) -> String {
        let mut config = option("url", &self.url);
        config += &option("header", "Content-Type: application/json");
        config += &option("header", "Accept: application/json, text/event-stream");
        config += &option("header", "Expect:");
        for header in headers {
            config += &option("header", header);
        }
        if let Some(session) = &self.session {
            config += &option("header", &format!("{SESSION_HEADER}: {session}"));
        }
        config + &option("data-raw", &message.to_string())
    }

    fn read_reply(&mut self, output: &mut impl BufRead, request: &Value) -> io::Result<Reply> {
        let mut head = Head::read(output)?;
        while head.status < 200 {
            head = Head::read(output)?;
        }
        if self.session.is_none() {
            self.session = head.session;
        }
        let message = if head.is_stream {
            read_events(output, request)?
        } else {
            let message = serde_json::from_reader(output).ok();
            message.filter(|message| is_response(message, request))
        };
        Ok(Reply {
            status: Some(head.status),
            message: message.unwrap_or_default(),
        })
    }
}

impl Transport for Curl {
    fn send(&mut self, message: &Value, headers: &[String]) -> Attempt<Reply> {
        let spawned = self.command().spawn();
        let mut curl = spawned.map_err(|cause| format!("cannot run curl: {cause}"))?;
        let mut input = curl.stdin.take().expect("stdin is piped");
        let output = curl.stdout.take().expect("stdout is piped");

        // If curl has ended already, its own message below says why.
        let _ = input.write_all(self.config(message, headers).as_bytes());
        drop(input);
        let mut output = BufReader::new(output.take(MAX_REPLY_BYTES));
        let reply = self.read_reply(&mut output, message);
        drop(output);
        if reply.is_ok() {
            // The server may keep its stream open.
            let _ = curl.kill();
        }
        let ended = curl.wait_with_output();
        let ended = ended.map_err(|cause| format!("curl failed: {cause}"))?;
        reply.map_err(|_| {
            let complaint = String::from_utf8_lossy(&ended.stderr);
            let first_line = complaint.lines().next();
            first_line.unwrap_or("no HTTP response").into()
        })
    }
}

/// A line of curl's configuration.
fn option(name: &str, value: &str) -> String {
    let escaped = value.replace('\\', "\\\\").replace('"', "\\\"");
    format!("{name} = \"{escaped}\"\n")
}

struct Head {
    status: u16,
    is_stream: bool,
    session: Option<String>,
}

impl Head {
    fn read(output: &mut impl BufRead) -> io::Result<Self> {
        let text = read_block(output)?.join("\r\n") + "\r\n\r\n";
        let mut headers = [httparse::EMPTY_HEADER; 256];
        let mut response = httparse::Response::new(&mut headers);
        response.parse(text.as_bytes()).map_err(io::Error::other)?;
        let header = |name: &str| {
            let mut headers = response.headers.iter();
            let found = headers.find(|header| header.name.eq_ignore_ascii_case(name))?;
            str::from_utf8(found.value).ok()
        };
        let content_type = header("Content-Type").unwrap_or_default();
        Ok(Self {
            status: response.code.ok_or(io::ErrorKind::UnexpectedEof)?,
            is_stream: content_type.starts_with("text/event-stream"),
            session: header(SESSION_HEADER).map(String::from),
        })
    }
}

/// The lines up to a blank one: a head, or an event.
fn read_block(output: &mut impl BufRead) -> io::Result<Vec<String>> {
    output
        .lines()
        .take_while(|line| !line.as_ref().is_ok_and(String::is_empty))
        .collect()
}

fn read_events(output: &mut impl BufRead, request: &Value) -> io::Result<Option<Value>> {
    while !output.fill_buf()?.is_empty() {
        let event = read_block(output)?;
        let data: String = event
            .iter()
            .filter_map(|line| line.strip_prefix("data:"))
            .collect();
        if let Ok(message) = serde_json::from_str(&data)
            && is_response(&message, request)
        {
            return Ok(Some(message));
        }
    }
    Ok(None)
}
