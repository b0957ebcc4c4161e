//! `pull`: a server's entries as files to edit.

use lexopt::{Arg, Parser, ValueExt};

use super::{Outcome, failed, project_or_none, remark};
use crate::checkout::{self, PullOptions};

pub const HELP: &str = "
  pull [DIR]                 Get a server's entries as files, and merge its changes into yours
      --url URL                the server, needed once; the token is in DESIGN_MCP_TOKEN
      --project NAME           only the shared entries and this project's, remembered; \"\" for all";

pub fn run(mut args: Parser) -> Outcome {
    let mut options = PullOptions::default();
    while let Some(arg) = args.next()? {
        match arg {
            Arg::Long("url") => options.url = Some(args.value()?.string()?),
            Arg::Long("project") => options.project = Some(project_or_none(&mut args)?),
            Arg::Value(dir) if options.dir.is_none() => options.dir = Some(dir.into()),
            _ => return Err(arg.unexpected().into()),
        }
    }
    let report = checkout::pull(&options).map_err(failed)?;
    match (report.taken, report.refused) {
        (0, 0) => remark("Nothing is new."),
        (changed, 0) => remark(&format!("{changed} changed")),
        (changed, left) => {
            return Err(failed(format!(
                "{changed} changed, {left} left for you to resolve"
            )));
        }
    }
    Ok(())
}
