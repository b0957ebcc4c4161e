//! `erase`: removes a text, entries or earlier versions for good.

use std::collections::BTreeMap;
use std::io::{self, IsTerminal, Read};

use lexopt::{Arg, Parser, ValueExt};

use super::{Outcome, failed, print_lines, remark, storage, usage};
use crate::entry::{RelPath, limits};
use crate::library::erase::{Erased, Erasure, Needle};
use crate::store::layout::{self, HISTORY};

pub const HELP: &str = "
  erase text                 Erase the text on standard input from every file
  erase entry ID             Erase an entry with its history
  erase project NAME         Erase all entries of a project
  erase history --keep N [ID]  Erase all but the newest N earlier versions
      --yes                    do it; without this, only report what would go";

const ELSEWHERE: &str = "Backups, exports, the seed folder and synced repositories still hold it.";
const ROTATE: &str = "If it is a key or a password, rotate it: whoever read it still has it.";

pub fn run(args: Parser) -> Outcome {
    let (erasure, is_confirmed) = parse(args)?;
    let library = storage::existing_library()?;
    let report = if is_confirmed {
        library.erase(&erasure, &person())?
    } else {
        library.preview_erase(&erasure)?
    };

    let mut lines = describe(&report);
    lines.push(match (report.is_empty(), is_confirmed) {
        (true, _) => "There is nothing to erase.".into(),
        (false, true) => "Erased.".into(),
        (false, false) => "Nothing was changed. Pass --yes to erase this for good.".into(),
    });
    if !report.is_empty() {
        lines.extend([ELSEWHERE.into(), ROTATE.into()]);
    }
    print_lines(&lines)
}

fn parse(mut args: Parser) -> Outcome<(Erasure, bool)> {
    let mut words = Vec::new();
    let mut keep = None;
    let mut is_confirmed = false;
    while let Some(arg) = args.next()? {
        match arg {
            Arg::Long("yes") => is_confirmed = true,
            Arg::Long("keep") => keep = Some(args.value()?.parse()?),
            Arg::Value(word) => words.push(word.string()?),
            _ => return Err(arg.unexpected().into()),
        }
    }
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let erasure = match (&words[..], keep) {
        (["text"], None) => Erasure::Text(read_text()?),
        (["entry", id], None) => Erasure::Entry(id.parse()?),
        (["project", name], None) => Erasure::Project(name.parse()?),
        (["history"], Some(keep)) => Erasure::History { keep, id: None },
        (["history", id], Some(keep)) => Erasure::History {
            keep,
            id: Some(id.parse()?),
        },
        _ => {
            return Err(usage(
                "use `erase text` with the text on standard input, `erase entry ID`, \
                 `erase project NAME` or `erase history --keep N [ID]`",
            ));
        }
    };
    Ok((erasure, is_confirmed))
}

fn read_text() -> Outcome<Needle> {
    if io::stdin().is_terminal() {
        remark("Paste the text, then press Enter and Ctrl-D.");
    }
    let mut bytes = Vec::new();
    let limit = limits::CONTENT_BYTES as u64;
    io::stdin().take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit {
        return Err(failed("the limit for the text is 1 MiB"));
    }
    let text = String::from_utf8(bytes);
    let text = text.map_err(|_| failed("the text is not UTF-8"))?;
    Ok(Needle::new(&text)?)
}

/// Who is at the shell.
fn person() -> String {
    let mut names = ["SUDO_USER", "USER"].into_iter().flat_map(std::env::var);
    let user_id = || format!("User {}", rustix::process::getuid().as_raw());
    names.find(|name| !name.is_empty()).unwrap_or_else(user_id)
}

fn describe(report: &Erased) -> Vec<String> {
    let mut lines = Vec::new();
    for (id, title) in &report.entries {
        lines.push(format!("entry    {id}  {title}").trim_end().into());
    }
    for (verb, paths) in [("remove ", &report.removed), ("rewrite", &report.rewritten)] {
        lines.extend(grouped(paths).map(|files| format!("{verb}  {files}")));
    }
    if report.audit_lines > 0 {
        let count = report.audit_lines;
        lines.push(format!("rewrite  {} (lines: {count})", layout::AUDIT));
    }
    for path in &report.left_alone {
        lines.push(format!(
            "leave    {path}: it holds the text, and must be changed by other means"
        ));
    }
    lines
}

/// One line for each file, but only one for all snapshots of a history.
fn grouped(paths: &[RelPath]) -> impl Iterator<Item = String> {
    let mut snapshots: BTreeMap<RelPath, usize> = BTreeMap::new();
    let mut files = Vec::new();
    for path in paths {
        match path.parent() {
            Some(folder) if path.names().next() == Some(HISTORY) => {
                *snapshots.entry(folder).or_default() += 1;
            }
            _ => files.push(path.to_string()),
        }
    }
    let histories = snapshots.into_iter();
    let histories = histories.map(|(folder, count)| format!("{folder}/ (versions: {count})"));
    files.into_iter().chain(histories)
}
