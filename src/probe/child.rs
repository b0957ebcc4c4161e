//! The stdio transport: the server as a child process.

use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{self, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::Value;

use super::client::{Attempt, MAX_REPLY_BYTES, Reply, TIMEOUT, Transport};

const TIME_TO_EXIT: Duration = Duration::from_secs(1);

pub struct Child {
    process: process::Child,
    /// Both pipes have a thread, so that a server that stalls cannot stall the probe.
    to_server: Option<Sender<String>>,
    from_server: Receiver<String>,
}

impl Child {
    pub fn start(words: &[String]) -> Attempt<Self> {
        let (program, arguments) = words.split_first().ok_or("the command is empty")?;
        // Its log could hold a secret. Its own process group lets us end whatever it starts.
        let mut command = Command::new(program);
        command
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .process_group(0);
        let mut process = command
            .spawn()
            .map_err(|cause| format!("cannot run {program:?}: {cause}"))?;
        let (mut input, output) = process
            .stdin
            .take()
            .zip(process.stdout.take())
            .ok_or("the command has no pipes")?;

        let ((to_server, outgoing), (incoming, from_server)) =
            (mpsc::channel::<String>(), mpsc::sync_channel(16));
        thread::spawn(move || {
            outgoing
                .iter()
                .try_for_each(|line| writeln!(input, "{line}"))
        });
        let lines = BufReader::new(output.take(MAX_REPLY_BYTES)).lines();
        thread::spawn(move || {
            lines
                .map_while(Result::ok)
                .try_for_each(|line| incoming.send(line))
        });
        Ok(Self {
            process,
            to_server: Some(to_server),
            from_server,
        })
    }
}

impl Transport for Child {
    fn send(&mut self, request: &Value, _: &[(&str, String)], _: Option<&str>) -> Attempt<Reply> {
        let deadline = Instant::now() + TIMEOUT;
        self.to_server
            .iter()
            .for_each(|server| drop(server.send(request.to_string())));
        if request.get("id").is_none() {
            return Ok(Reply::default());
        }
        let timed_out = || format!("timed out after {} seconds", TIMEOUT.as_secs());
        loop {
            let line = match self.from_server.recv_timeout(
                deadline
                    .checked_duration_since(Instant::now())
                    .ok_or_else(timed_out)?,
            ) {
                Ok(line) => line,
                Err(RecvTimeoutError::Timeout) => return Err(timed_out()),
                Err(RecvTimeoutError::Disconnected) => {
                    return Err("the command ended without an answer".into());
                }
            };
            let message = serde_json::from_str(&line)
                .map_err(|_| "the command wrote a line that is not JSON")?;
            if Reply::is_response_to(&message, request) {
                return Ok(Reply {
                    status: None,
                    message,
                });
            }
        }
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.to_server = None;
        let _ = self.from_server.recv_timeout(TIME_TO_EXIT);
        let _ = kill_process_group(Pid::from_child(&self.process), Signal::KILL);
        let _ = self.process.wait();
    }
}
