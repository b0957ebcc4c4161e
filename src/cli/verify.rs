//! `verify`: checks a store without changing it.

use std::path::PathBuf;
use std::sync::Arc;

use lexopt::Parser;

use super::{Outcome, failed, no_more, operand, print_lines, settings, storage};
use crate::access::{self, AccessDir};
use crate::entry::SystemClock;
use crate::store::{Folder, verify};

pub const HELP: &str = "
  verify [DIR]               Check a store without changing it";

pub fn run(mut args: Parser) -> Outcome {
    let dir = match operand(&mut args)? {
        Some(dir) => PathBuf::from(dir),
        None => settings::data_dir()?,
    };
    no_more(args)?;
    let seed = storage::seed()?;
    let shown = dir.display();
    let unreadable = |cause| failed(format!("cannot read the store in {shown}: {cause}"));
    let folder = Arc::new(Folder::open(&dir).map_err(unreadable)?);
    let mut found = verify::verify(&*folder, &seed).map_err(unreadable)?;
    let access_dir = AccessDir::new(folder, Arc::new(SystemClock));
    found.damage.extend(access::damage(&access_dir));

    let mut lines = Vec::new();
    lines.extend(found.notes.iter().map(|text| format!("note: {text}")));
    lines.extend(found.damage.iter().map(|text| format!("damage: {text}")));
    let count = found.damage.len();
    let verdict = if count == 0 { "ok" } else { "checked" };
    lines.push(format!(
        "{verdict}: {} entries, {} snapshots, {} audit lines",
        found.entries, found.snapshots, found.audit_lines
    ));
    let printed = print_lines(&lines);
    match count {
        0 => printed,
        _ => Err(failed(format!("the store is damaged ({count} found)"))),
    }
}
