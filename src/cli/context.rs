//! `context`: prints what an agent gets.

use lexopt::{Arg, Parser, ValueExt};

use super::{Outcome, print, remark, storage};
use crate::library::{Selection, SkillDetail};

pub const HELP: &str = "
  context                    Print the context
      --project NAME           with this project's entries
      --skills full|index|none";

pub fn run(mut args: Parser) -> Outcome {
    let mut selection = Selection::default();
    while let Some(arg) = args.next()? {
        match arg {
            Arg::Long("project") => selection.project = Some(args.value()?.parse()?),
            Arg::Long("skills") => {
                selection.skills = args.value()?.parse_with(|detail| match detail {
                    "full" => Ok(SkillDetail::Full),
                    "index" => Ok(SkillDetail::Index),
                    "none" => Ok(SkillDetail::Omitted),
                    _ => Err("use full, index or none"),
                })?;
            }
            _ => return Err(arg.unexpected().into()),
        }
    }
    let context = storage::library()?
        .door(&super::operator())
        .context(&selection);
    context
        .broken
        .iter()
        .for_each(|id| remark(&format!("{id} is left out, since its file cannot be read")));
    print(&context.text)
}
