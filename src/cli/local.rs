//! The small commands that work on the store directly: `stdio`, `context` and `verify`.

use std::io::{self, BufReader};
use std::path::PathBuf;

use lexopt::{Arg, Parser, ValueExt};

use super::storage::{self, DataDir};
use super::{Failure, Outcome, no_more, one_line, operand, print, remark, serve, settings};
use crate::library::{Selection, SkillDetail};
use crate::mcp::Server;
use crate::store::{Folder, verify};

pub fn stdio() -> Outcome {
    let options = serve::options(&settings::public_url(settings::listen()?)?)?;
    let server = Server::new(DataDir::open()?.library()?, options);
    Ok(crate::stdio::serve(
        &server,
        BufReader::new(io::stdin()),
        io::stdout().lock(),
    )?)
}

pub fn context(mut args: Parser) -> Outcome {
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
    let context = storage::library()?.context(&selection);
    context
        .broken
        .iter()
        .for_each(|id| remark(&format!("{id} is left out, since its file cannot be read")));
    print(&context.text)
}

pub fn verify(mut args: Parser) -> Outcome {
    let dir = operand(&mut args)?.map_or_else(settings::data_dir, |dir| Ok(PathBuf::from(dir)))?;
    no_more(args)?;
    let seed = storage::seed()?;
    let report = Folder::open(&dir).and_then(|folder| verify::verify(&folder, &seed));
    let verify::Report {
        damage,
        notes,
        entries,
        snapshots,
        audit_lines,
    } = report.map_err(|cause| {
        Failure::Failed(format!(
            "cannot read the store in {}: {cause}",
            dir.display()
        ))
    })?;

    let lines = notes
        .iter()
        .map(|text| ("note", text))
        .chain(damage.iter().map(|text| ("damage", text)));
    let lines: String = lines
        .map(|(kind, text)| format!("{kind}: {}\n", one_line(text)))
        .collect();
    let verdict = if damage.is_empty() { "ok" } else { "checked" };
    let printed = print(&format!(
        "{lines}{verdict}: {entries} entries, {snapshots} snapshots, {audit_lines} audit lines\n"
    ));
    if damage.is_empty() {
        printed
    } else {
        Err(Failure::Failed(format!(
            "the store is damaged ({} found)",
            damage.len()
        )))
    }
}
