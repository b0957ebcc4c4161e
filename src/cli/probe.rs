//! `probe`: the contract in, the proof on standard output, and a summary for people beside it.

use std::path::PathBuf;

use lexopt::{Arg, Parser, ValueExt};

use super::{Outcome, failed, in_file, print, remark, usage};
use crate::entry::{Clock, SystemClock};
use crate::probe::{self, Contract};

pub const HELP: &str = "
  probe CONTRACT.json        Test a connection to any MCP server, and print the proof
      --template [--url URL]   print a contract to start from
      --check                  check a saved proof instead";

const LOCAL_URL: &str = "http://127.0.0.1:8788/mcp";

pub fn run(mut args: Parser) -> Outcome {
    let mut path = None;
    let mut url = None;
    let mut template = false;
    let mut check = false;
    while let Some(arg) = args.next()? {
        match arg {
            Arg::Long("template") => template = true,
            Arg::Long("url") => url = Some(args.value()?.string()?),
            Arg::Long("check") => check = true,
            Arg::Value(value) if path.is_none() => path = Some(PathBuf::from(value)),
            _ => return Err(arg.unexpected().into()),
        }
    }
    if template {
        let contract = Contract::template(url.as_deref().unwrap_or(LOCAL_URL));
        return print(&format!("{contract:#}\n"));
    }
    if url.is_some() {
        return Err(usage("--url goes with --template"));
    }
    let Some(path) = path else {
        return Err(usage("name a contract; `probe --template` prints one"));
    };
    let text = std::fs::read_to_string(&path).map_err(|cause| in_file(&path, cause))?;
    if check {
        let checked = probe::check_saved(&text, SystemClock.now());
        let end = checked.map_err(|cause| in_file(&path, cause))?;
        remark(&format!("The proof holds until {end}."));
        return Ok(());
    }
    let contract = Contract::parse(&text).map_err(|cause| in_file(&path, cause))?;
    let report = probe::run(&contract, SystemClock.now());
    for line in &report.summary {
        remark(line);
    }
    // A reader that leaves early must not turn a failure into a success.
    let printed = print(&format!("{:#}\n", report.document));
    if report.has_passed {
        printed
    } else {
        Err(failed("the probe failed"))
    }
}
