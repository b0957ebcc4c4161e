//! `sync`: keeps a repository in step with a server.

use lexopt::{Arg, Parser, ValueExt};

use super::{Outcome, failed, print_lines, project_or_none, remark};
use crate::sync::{self, SyncOptions};

pub const HELP: &str = "
  sync [DIR]                 Copy a server's rules and skills into a repository
      --url URL                the server, needed once; the token is in DESIGN_MCP_TOKEN
      --project NAME           also this project's entries, remembered; \"\" for none
      --check                  write nothing, and fail if something is stale
      --force                  also replace what was edited here";

pub fn run(mut args: Parser) -> Outcome {
    let mut options = SyncOptions::default();
    while let Some(arg) = args.next()? {
        match arg {
            Arg::Long("url") => options.url = Some(args.value()?.string()?),
            Arg::Long("project") => options.project = Some(project_or_none(&mut args)?),
            Arg::Long("check") => options.check = true,
            Arg::Long("force") => options.force = true,
            Arg::Value(dir) if options.dir.is_none() => options.dir = Some(dir.into()),
            _ => return Err(arg.unexpected().into()),
        }
    }
    let report = sync::run(&options).map_err(failed)?;
    // A reader that leaves early must not turn a failure into a success.
    let printed = print_lines(&report.changes);
    for note in &report.notes {
        remark(&format!("note: {note}"));
    }
    for problem in &report.problems {
        remark(problem);
    }
    if !report.problems.is_empty() {
        return Err(failed("Not everything is in step with the server."));
    }
    if report.changes.is_empty() {
        remark("Everything is in step with the server.");
    } else if options.check {
        return Err(failed("Files are stale. Run `design-mcp sync`."));
    }
    printed
}
