//! Streamable HTTP through the system's curl. The headers go to its standard input,
//! so no token is in its arguments or its environment.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::os::fd::AsRawFd;
use std::process::{Command, Stdio};
use std::time::Duration;

use rustix::io::{FdFlags, fcntl_setfd};
use serde_json::Value;

use super::transport::{Attempt, ConnectOptions, MAX_REPLY_BYTES, Reply, Transport, is_response};
use crate::access::Url;

const SESSION_HEADER: &str = "Mcp-Session-Id";
const CONNECT_SECONDS: &str = "10";
/// Some versions of curl take no line of configuration past 100 KB. Escapes can double a body.
const INLINE_BODY_BYTES: usize = 32 << 10;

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
    /// Refuses a URL that would give the token away.
    pub fn new(url: &str, options: &ConnectOptions) -> Attempt<Self> {
        let token = options.token.as_ref();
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
            timeout: options.timeout,
            secret_variables: options.secret_variables.clone(),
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

    fn config(&self, headers: &[String]) -> String {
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
        config
    }

    fn read_reply(&mut self, output: &mut impl BufRead, request: &Value) -> io::Result<Reply> {
        let mut head = ResponseHead::read(output)?;
        while head.status < 200 {
            head = ResponseHead::read(output)?;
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
        let (data, _body_file) =
            body(message).map_err(|cause| format!("cannot hand curl the request: {cause}"))?;
        let spawned = self.command().spawn();
        let mut curl = spawned.map_err(|cause| format!("cannot run curl: {cause}"))?;
        let mut input = curl.stdin.take().expect("stdin is piped");
        let output = curl.stdout.take().expect("stdout is piped");

        // If curl has ended already, its own message below says why.
        let _ = input.write_all((self.config(headers) + &data).as_bytes());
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

/// The option that gives curl the body. A large one is in a nameless file, which curl inherits.
fn body(message: &Value) -> io::Result<(String, Option<File>)> {
    let text = message.to_string();
    if text.len() <= INLINE_BODY_BYTES {
        return Ok((option("data-raw", &text), None));
    }
    let mut file = tempfile::tempfile()?;
    file.write_all(text.as_bytes())?;
    file.rewind()?;
    fcntl_setfd(&file, FdFlags::empty())?;
    let path = format!("@/dev/fd/{}", file.as_raw_fd());
    Ok((option("data-binary", &path), Some(file)))
}

/// A line of curl's configuration.
fn option(name: &str, value: &str) -> String {
    let escaped = value.replace('\\', "\\\\").replace('"', "\\\"");
    format!("{name} = \"{escaped}\"\n")
}

struct ResponseHead {
    status: u16,
    is_stream: bool,
    session: Option<String>,
}

impl ResponseHead {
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
