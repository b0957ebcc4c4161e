//! Streamable HTTP through the system's curl. The whole request goes to its standard input,
//! so no token is in its arguments or its environment.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Command, Stdio};

use serde_json::Value;

use super::client::{Attempt, MAX_REPLY_BYTES, Reply, TIMEOUT, Transport};

const SESSION_HEADER: &str = "Mcp-Session-Id";

pub struct Curl {
    pub url: String,
    pub is_loopback: bool,
    pub secret_variables: Vec<String>,
    /// From a server that keeps sessions.
    pub session: Option<String>,
}

impl Transport for Curl {
    fn send(
        &mut self,
        message: &Value,
        headers: &[(&str, String)],
        token: Option<&str>,
    ) -> Attempt<Reply> {
        let mut command = Command::new("curl");
        // `-q` must come first: it keeps `.curlrc` from turning on redirects or tracing.
        command.args([
            "-q",
            "--silent",
            "--show-error",
            "--include",
            "--no-buffer",
            "--suppress-connect-headers",
        ]);
        command.args([
            "--http1.1",
            "--globoff",
            "--max-time",
            &TIMEOUT.as_secs().to_string(),
            "--config",
            "-",
        ]);
        if self.is_loopback {
            command.args(["--noproxy", "*"]);
        }
        self.secret_variables
            .iter()
            .fold(&mut command, Command::env_remove);
        let spawned = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn();
        let mut curl = spawned.map_err(|cause| format!("cannot run curl: {cause}"))?;

        let sent = curl
            .stdin
            .take()
            .map(|mut input| input.write_all(self.config(message, headers, token).as_bytes()));
        let reply = curl.stdout.take().zip(sent).and_then(|(output, _)| {
            self.read_reply(&mut BufReader::new(output.take(MAX_REPLY_BYTES)), message)
                .ok()
                .flatten()
        });
        if reply.is_some() {
            // The server may keep its stream open.
            let _ = curl.kill();
        }
        let ended = curl
            .wait_with_output()
            .map_err(|cause| format!("curl failed: {cause}"))?;
        reply.ok_or_else(|| {
            String::from_utf8_lossy(&ended.stderr)
                .lines()
                .next()
                .unwrap_or("no HTTP response")
                .into()
        })
    }
}

impl Curl {
    fn config(&self, message: &Value, headers: &[(&str, String)], token: Option<&str>) -> String {
        let fixed = [
            "Content-Type: application/json",
            "Accept: application/json, text/event-stream",
            "Expect:",
        ];
        let headers = (fixed.into_iter().map(String::from))
            .chain(
                headers
                    .iter()
                    .map(|(name, value)| format!("{name}: {value}")),
            )
            .chain(token.map(|token| format!("Authorization: Bearer {token}")))
            .chain(
                self.session
                    .iter()
                    .map(|session| format!("{SESSION_HEADER}: {session}")),
            );
        let options = headers
            .map(|header| ("header", header))
            .chain([("url", self.url.clone()), ("data-raw", message.to_string())]);
        options
            .map(|(name, value)| {
                format!(
                    "{name} = \"{}\"\n",
                    value.replace('\\', "\\\\").replace('"', "\\\"")
                )
            })
            .collect()
    }

    fn read_reply(
        &mut self,
        output: &mut impl BufRead,
        request: &Value,
    ) -> io::Result<Option<Reply>> {
        let head = read_block(output)?.join("\r\n") + "\r\n\r\n";
        let mut headers = [httparse::EMPTY_HEADER; 256];
        let mut response = httparse::Response::new(&mut headers);
        let Some(status) = response.parse(head.as_bytes()).ok().and(response.code) else {
            return Ok(None);
        };
        if status < 200 {
            return self.read_reply(output, request);
        }
        let header = |name: &str| {
            let found = response
                .headers
                .iter()
                .find(|header| header.name.eq_ignore_ascii_case(name));
            found.and_then(|header| str::from_utf8(header.value).ok())
        };
        self.session = self
            .session
            .take()
            .or(header(SESSION_HEADER).map(String::from));
        let is_stream =
            header("Content-Type").is_some_and(|kind| kind.starts_with("text/event-stream"));
        let message = if is_stream {
            read_events(output, request)?
        } else {
            serde_json::from_reader(output).ok()
        };
        let message = message
            .filter(|message| Reply::is_response_to(message, request))
            .unwrap_or_default();
        Ok(Some(Reply {
            status: Some(status),
            message,
        }))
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
        let data: String = read_block(output)?
            .iter()
            .filter_map(|line| line.strip_prefix("data:"))
            .collect();
        if let Some(message) = serde_json::from_str(&data)
            .ok()
            .filter(|message| Reply::is_response_to(message, request))
        {
            return Ok(Some(message));
        }
    }
    Ok(None)
}
