//! `context`: prints what an agent gets.

use lexopt::{Arg, Parser, ValueExt};

use super::{Outcome, operator, print, remark, storage};
use crate::library::brief::BriefSelection;
use crate::library::{Context, Selection, SkillDetail};

pub const HELP: &str = "
  context                    Print the context
      --brief                  as a table of contents and the core documents
      --project NAME           with this project's entries
      --skills full|index|none";

pub fn run(mut args: Parser) -> Outcome {
    let mut selection = Selection::default();
    let mut as_brief = false;
    while let Some(arg) = args.next()? {
        match arg {
            Arg::Long("brief") => as_brief = true,
            Arg::Long("project") => selection.project = Some(args.value()?.parse()?),
            Arg::Long("skills") => selection.skills = args.value()?.parse_with(skill_detail)?,
            _ => return Err(arg.unexpected().into()),
        }
    }
    let library = storage::existing_library()?;
    let operator = operator();
    let door = library.door(&operator);
    if let Some(notice) = door.unknown_project(selection.project.as_ref()) {
        remark(&notice);
    }
    if as_brief {
        let brief = door.brief(BriefSelection {
            with_skills: selection.skills != SkillDetail::Omitted,
            ..selection.project.into()
        });
        show(&brief.context)
    } else {
        show(&door.context(&selection))
    }
}

fn skill_detail(word: &str) -> Result<SkillDetail, &'static str> {
    match word {
        "full" => Ok(SkillDetail::Full),
        "index" => Ok(SkillDetail::Index),
        "none" => Ok(SkillDetail::Omitted),
        _ => Err("use full, index or none"),
    }
}

fn show(context: &Context) -> Outcome {
    for id in &context.broken {
        remark(&format!("{id} is left out, since its file cannot be read"));
    }
    print(&context.text)
}
