//! The command line. This is the only place that wires the parts together.

mod export;
mod gather;
mod import;
mod local;
mod logging;
mod probe;
mod serve;
mod settings;
mod storage;
mod systemd;
mod token;

use std::io::{self, Write};

use lexopt::{Arg, Parser};

pub use logging::{error_prefix, one_line};

use crate::entry::Error;
use crate::mcp::{SERVER_NAME, SERVER_VERSION};

const USAGE: &str = "\
design-mcp: a team's design rules, project context and skills, for every agent over MCP

Usage: design-mcp [COMMAND]

  serve                      Serve HTTP (the default)
  stdio                      Serve one local client on standard input and output
  context                    Print the context
      --project NAME           with this project's entries
      --skills full|index|none
  import PATH...             Take in files, folders and skill folders
      --core                   new documents join the context
      --project NAME           new entries belong to this project
      --update                 replace content that differs, through the history
      --dry-run                only report
  export DIR                 Write all entries to a new folder, as a seed
  verify [DIR]               Check a store without changing it
  token add NAME             Print a new named token, once
      --read-only
      --expires 90d
  token list                 Show named tokens and OAuth grants
  token revoke NAME|GRANT    End a token with its grants, or one grant
  probe CONTRACT.json        Test a connection to any MCP server, and print the proof
      --template               print a contract to start from
      --check                  check a saved proof instead

  -h, --help
  -V, --version

Settings (environment):
";

pub enum Failure {
    Usage(String),
    Failed(String),
    /// Standard output was closed, as by `| head`.
    ReaderLeft,
}

pub type Outcome<T = ()> = Result<T, Failure>;

pub fn run() -> Outcome {
    let has = |flags: [&str; 2]| {
        std::env::args_os()
            .skip(1)
            .take_while(|arg| arg != "--")
            .any(|arg| flags.iter().any(|flag| arg == *flag))
    };
    if has(["-h", "--help"]) {
        return print(&format!("{USAGE}{}", settings::help()));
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
    match &*command {
        "serve" => no_more(args).and_then(|()| serve::run()),
        "stdio" => no_more(args).and_then(|()| local::stdio()),
        "context" => local::context(args),
        "verify" => local::verify(args),
        "import" => import::run(args),
        "export" => export::run(args),
        "token" => token::run(args),
        "probe" => probe::run(args),
        _ => Err(Failure::Usage(format!("there is no command {command:?}"))),
    }
}

fn print(text: &str) -> Outcome {
    let mut out = io::stdout().lock();
    Ok(out.write_all(text.as_bytes()).and_then(|()| out.flush())?)
}

/// For people, beside the output. Nothing depends on it being read.
fn remark(text: &str) {
    let _ = writeln!(io::stderr(), "{}", one_line(text));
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
