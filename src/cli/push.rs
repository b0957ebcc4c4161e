//! `push`: sends what was edited in a pulled folder.

use lexopt::{Arg, Parser, ValueExt};

use super::{Outcome, failed, remark, usage};
use crate::checkout::{self, PushOptions};
use crate::entry::limits::Summary;

pub const HELP: &str = "
  push -m TEXT [DIR|PATH...] Send what was edited or added in a pulled folder
      -m, --message TEXT       why, for the history
      --core                   new documents join the context
      --exclude GLOB           skip what matches, as a line of .gitignore does
      --url URL                the server, if it has moved or is new to this machine
      --dry-run                only show the diffs";

pub fn run(mut args: Parser) -> Outcome {
    let mut options = PushOptions::default();
    while let Some(arg) = args.next()? {
        match arg {
            Arg::Short('m') | Arg::Long("message") => {
                options.message = args.value()?.parse::<Summary>()?.into();
            }
            Arg::Long("core") => options.core = true,
            Arg::Long("exclude") => options.excludes.push(args.value()?.parse()?),
            Arg::Long("url") => options.url = Some(args.value()?.string()?),
            Arg::Long("dry-run") => options.dry_run = true,
            Arg::Value(path) => options.paths.push(path.into()),
            _ => return Err(arg.unexpected().into()),
        }
    }
    if options.message.is_empty() && !options.dry_run {
        return Err(usage("say why with -m TEXT"));
    }
    let report = checkout::push(&options).map_err(failed)?;
    match (report.taken, report.refused) {
        (0, 0) => remark("Nothing to push."),
        (_, 0) => remark(&report.summary(options.dry_run)),
        _ => return Err(failed(report.summary(options.dry_run))),
    }
    Ok(())
}
