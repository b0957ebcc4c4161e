//! `verify`: checks a store without changing it.

use std::path::PathBuf;

use lexopt::Parser;

use super::{Failure, Outcome, no_more, one_line, operand, print, settings, storage};
use crate::store::{Folder, verify};

pub const HELP: &str = "
  verify [DIR]               Check a store without changing it";

pub fn run(mut args: Parser) -> Outcome {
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
