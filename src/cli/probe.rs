//! `probe`: the contract in, the proof on standard output, and a summary for people beside it.

use std::path::PathBuf;

use lexopt::{Arg, Parser};

use super::{Failure, Outcome, print, remark};
use crate::entry::{Clock, Error, SystemClock};
use crate::probe::{self, Contract};

pub const HELP: &str = "
  probe CONTRACT.json        Test a connection to any MCP server, and print the proof
      --template               print a contract to start from
      --check                  check a saved proof instead";

pub fn run(mut args: Parser) -> Outcome {
    let (mut path, mut check) = (None, false);
    while let Some(arg) = args.next()? {
        match arg {
            Arg::Long("template") => return print(&format!("{:#}\n", Contract::template())),
            Arg::Long("check") => check = true,
            Arg::Value(value) if path.is_none() => path = Some(PathBuf::from(value)),
            _ => return Err(arg.unexpected().into()),
        }
    }
    let path = path.ok_or(Failure::Usage(
        "name a contract; `probe --template` prints one".into(),
    ))?;
    let in_file = |cause: Error| Failure::Failed(format!("{}: {cause}", path.display()));
    let text = std::fs::read_to_string(&path)
        .map_err(|cause| in_file(Error::refused(cause.to_string())))?;
    if check {
        remark(&format!(
            "The proof holds until {}.",
            probe::check_saved(&text, SystemClock.now()).map_err(in_file)?
        ));
        return Ok(());
    }
    let report = probe::run(&Contract::parse(&text).map_err(in_file)?, SystemClock.now());
    report.summary.iter().for_each(|line| remark(line));
    let printed = print(&format!("{:#}\n", report.document));
    if report.has_passed {
        printed
    } else {
        Err(Failure::Failed("the probe failed".into()))
    }
}
