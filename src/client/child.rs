//! The stdio transport: the server as a child process.

use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{self, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::Value;

use super::transport::{Attempt, ConnectOptions, MAX_REPLY_BYTES, Reply, Transport, is_response};

const TIME_TO_EXIT: Duration = Duration::from_secs(1);

pub struct Child {
    process: process::Child,
    timeout: Duration,
    /// Both pipes have a thread, so that a server that stalls cannot stall the client.
    to_server: Option<Sender<String>>,
    from_server: Receiver<String>,
}

impl Child {
    /// Refuses a command that would give the token away.
    pub fn start(words: &[String], options: &ConnectOptions) -> Attempt<Self> {
        let token = options.token.as_ref();
        if token.is_some_and(|token| words.iter().any(|word| word.contains(token))) {
            return Err("the command holds the token".into());
        }
        let (program, arguments) = words.split_first().ok_or("the command is empty")?;
        // Its log could hold a secret. Its own process group lets us end whatever it starts.
        let mut process = Command::new(program)
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()
            .map_err(|cause| format!("cannot run {program:?}: {cause}"))?;
        let input = process.stdin.take().expect("stdin is piped");
        let output = process.stdout.take().expect("stdout is piped");
        Ok(Self {
            process,
            timeout: options.timeout,
            to_server: Some(write_lines(input)),
            from_server: read_lines(output),
        })
    }

    fn next_message(&self, deadline: Instant) -> Attempt<Value> {
        let timed_out = || format!("timed out after {} seconds", self.timeout.as_secs());
        let time_left = deadline
            .checked_duration_since(Instant::now())
            .ok_or_else(timed_out)?;
        match self.from_server.recv_timeout(time_left) {
            Ok(line) => serde_json::from_str(&line)
                .map_err(|_| "the command wrote a line that is not JSON".into()),
            Err(RecvTimeoutError::Timeout) => Err(timed_out()),
            Err(RecvTimeoutError::Disconnected) => {
                Err("the command ended without an answer".into())
            }
        }
    }
}

fn write_lines(mut input: ChildStdin) -> Sender<String> {
    let (sender, lines) = mpsc::channel();
    thread::spawn(move || lines.iter().try_for_each(|line| writeln!(input, "{line}")));
    sender
}

fn read_lines(output: ChildStdout) -> Receiver<String> {
    let (sender, receiver) = mpsc::sync_channel(16);
    let mut lines = BufReader::new(output.take(MAX_REPLY_BYTES))
        .lines()
        .map_while(Result::ok);
    thread::spawn(move || lines.try_for_each(|line| sender.send(line)));
    receiver
}

impl Transport for Child {
    fn send(&mut self, request: &Value, _headers: &[String]) -> Attempt<Reply> {
        let deadline = Instant::now() + self.timeout;
        if let Some(server) = &self.to_server {
            // If the server has gone, reading says so.
            let _ = server.send(request.to_string());
        }
        if request.get("id").is_none() {
            return Ok(Reply::default());
        }
        loop {
            let message = self.next_message(deadline)?;
            if is_response(&message, request) {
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
        // The end of its input asks the server to leave.
        self.to_server = None;
        let _ = self.from_server.recv_timeout(TIME_TO_EXIT);
        let _ = kill_process_group(Pid::from_child(&self.process), Signal::KILL);
        let _ = self.process.wait();
    }
}
