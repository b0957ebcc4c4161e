//! The command line. This is the only place that wires the parts together.

mod check;
mod context;
mod erase;
mod export;
mod import;
mod logging;
mod probe;
mod proposal;
mod pull;
mod push;
mod serve;
mod settings;
mod stdio;
mod storage;
mod sync;
mod systemd;
mod token;
mod verify;

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

use lexopt::{Arg, Parser, ValueExt};

pub use logging::error_prefix;

use crate::console::{one_line, remark};
use crate::entry::{Error, Project, actor};
use crate::library::Caller;
use crate::mcp::{SERVER_NAME, SERVER_VERSION};

const USAGE: &str = "\
design-mcp: a team's design rules, project context and skills, for every agent over MCP

Usage: design-mcp [COMMAND]
";

const OPTIONS: &str = "

  -h, --help
  -V, --version

Settings (environment):
";

/// Name, help and entry point.
type Command = (&'static str, &'static str, fn(Parser) -> Outcome);

const COMMANDS: &[Command] = &[
    ("serve", serve::HELP, serve::run),
    ("stdio", stdio::HELP, stdio::run),
    ("context", context::HELP, context::run),
    ("import", import::HELP, import::run),
    ("export", export::HELP, export::run),
    ("sync", sync::HELP, sync::run),
    ("check", check::HELP, check::run),
    ("pull", pull::HELP, pull::run),
    ("push", push::HELP, push::run),
    ("token", token::HELP, token::run),
    ("proposal", proposal::HELP, proposal::run),
    ("verify", verify::HELP, verify::run),
    ("erase", erase::HELP, erase::run),
    ("probe", probe::HELP, probe::run),
];

pub enum Failure {
    Usage(String),
    Failed(String),
    /// Standard output was closed, as by `| head`.
    ReaderLeft,
}

pub type Outcome<T = ()> = Result<T, Failure>;

fn usage(message: impl Into<String>) -> Failure {
    Failure::Usage(message.into())
}

fn failed(message: impl Into<String>) -> Failure {
    Failure::Failed(message.into())
}

fn in_file(path: &Path, cause: impl Display) -> Failure {
    failed(format!("{}: {cause}", path.display()))
}

pub fn run() -> Outcome {
    let has = |flags: [&str; 2]| {
        std::env::args_os()
            .skip(1)
            .take_while(|arg| arg != "--")
            .any(|arg| flags.iter().any(|flag| arg == *flag))
    };
    if has(["-h", "--help"]) {
        let commands: String = COMMANDS.iter().map(|(_, help, _)| *help).collect();
        return print(&format!("{USAGE}{commands}{OPTIONS}{}", settings::help()));
    }
    if has(["-V", "--version"]) {
        return print(&format!("{SERVER_NAME} {SERVER_VERSION}\n"));
    }
    let mut args = Parser::from_env();
    let command = match args.next()? {
        None => "serve".into(),
        Some(Arg::Value(command)) => command.to_string_lossy().into_owned(),
        Some(other) => return Err(other.unexpected().into()),
    };
    // A command reports by itself; a server logs.
    logging::start(if matches!(&*command, "serve" | "stdio") {
        "info"
    } else {
        "warn"
    });
    settings::warn_of_unknown();
    // Past a file size limit, a write must fail rather than end the process.
    signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default())?;
    match COMMANDS.iter().find(|(name, ..)| *name == command) {
        Some((_, _, run)) => run(args),
        None => Err(usage(format!("there is no command {command:?}"))),
    }
}

/// Whoever runs a command can write to the data directory anyway.
fn operator() -> Caller {
    Caller::unlimited(actor::CLI)
}

fn print(text: &str) -> Outcome {
    let mut out = io::stdout().lock();
    Ok(out.write_all(text.as_bytes()).and_then(|()| out.flush())?)
}

/// Each is one line, whatever characters it has.
fn print_lines(lines: &[String]) -> Outcome {
    let text: String = lines.iter().map(|line| one_line(line) + "\n").collect();
    print(&text)
}

/// The value of a `--project` that is remembered, where "" drops it.
fn project_or_none(args: &mut Parser) -> Outcome<Option<Project>> {
    let name = args.value()?.string()?;
    Ok((!name.is_empty()).then(|| name.parse()).transpose()?)
}

/// The next argument, if it is a plain value.
fn operand(args: &mut Parser) -> Outcome<Option<std::ffi::OsString>> {
    match args.next()? {
        None => Ok(None),
        Some(Arg::Value(value)) => Ok(Some(value)),
        Some(other) => Err(other.unexpected().into()),
    }
}

fn no_more(mut args: Parser) -> Outcome {
    args.next()?
        .map_or(Ok(()), |arg| Err(arg.unexpected().into()))
}

impl From<lexopt::Error> for Failure {
    fn from(error: lexopt::Error) -> Self {
        Self::Usage(error.to_string().trim_end_matches('.').into())
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Failed(error.to_string())
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::BrokenPipe {
            Self::ReaderLeft
        } else {
            Self::Failed(error.to_string())
        }
    }
}
