//! `proposal`: lists, shows and decides what waits for a person.

mod describe;

use std::fs;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use lexopt::{Arg, Parser, ValueExt};

use super::{Outcome, failed, in_file, operand, operator, print, remark, storage, usage};
use crate::entry::Revision;
use crate::entry::limits::{self, Summary};
use crate::library::review::Resolution;
use crate::library::{Door, ProposalId};
use describe::visible;

pub const HELP: &str = "
  proposal list              Show the proposals that wait
      --all                    and the last decided ones
  proposal show ID           Show what accepting would change
      --merged FILE            and write a conflict, with git's markers, to a new file
  proposal accept ID         Apply it, merged with what changed meanwhile
      --shown FINGERPRINT      only if that is still what `show` printed
      --edited FILE --base REVISION  with that file as you edited it
  proposal reject ID         Turn it down
      --reason TEXT            which its proposer gets";

#[derive(Default)]
struct ProposalOptions {
    id: Option<ProposalId>,
    all: bool,
    merged: Option<PathBuf>,
    shown: Option<Revision>,
    edited: Option<PathBuf>,
    base: Option<Revision>,
    reason: Option<Summary>,
}

pub fn run(mut args: Parser) -> Outcome {
    let verb = operand(&mut args)?.unwrap_or_default().string()?;
    let command = match &*verb {
        "list" => list,
        "show" => show,
        "accept" => accept,
        "reject" => reject,
        _ => return Err(usage("give list, show, accept or reject")),
    };
    let options = parse(&verb, args)?;
    let library = storage::existing_library()?;
    command(library.door(&operator()), options)
}

fn parse(verb: &str, mut args: Parser) -> Outcome<ProposalOptions> {
    let mut options = ProposalOptions::default();
    while let Some(arg) = args.next()? {
        match (verb, arg) {
            ("list", Arg::Long("all")) => options.all = true,
            ("show", Arg::Long("merged")) => options.merged = Some(args.value()?.into()),
            ("accept", Arg::Long("shown")) => options.shown = Some(args.value()?.parse()?),
            ("accept", Arg::Long("edited")) => options.edited = Some(args.value()?.into()),
            ("accept", Arg::Long("base")) => options.base = Some(args.value()?.parse()?),
            ("reject", Arg::Long("reason")) => options.reason = Some(args.value()?.parse()?),
            (_, Arg::Value(id)) if verb != "list" && options.id.is_none() => {
                options.id = Some(id.string()?.parse()?);
            }
            (_, other) => return Err(other.unexpected().into()),
        }
    }
    Ok(options)
}

impl ProposalOptions {
    fn id(&self) -> Outcome<&ProposalId> {
        self.id.as_ref().ok_or(usage("give the proposal's id"))
    }
}

fn list(door: Door, options: ProposalOptions) -> Outcome {
    let mut proposals = door.proposals()?;
    proposals.retain(|proposal| options.all || proposal.is_waiting());
    if proposals.is_empty() {
        remark("No proposal waits.");
    }
    let lines = proposals.iter().rev().map(|one| describe::headline(one));
    print(&visible(&lines.collect::<String>()))
}

fn show(door: Door, options: ProposalOptions) -> Outcome {
    let review = door.review(options.id()?)?;
    let collisions = door.collisions(&review, None);
    if let Some(path) = &options.merged {
        let no_conflict = failed("this proposal has no conflict in a text");
        let merged = &collisions.as_ref().ok_or(no_conflict)?.merged;
        let text = merged.with_markers("proposed", "current");
        let written =
            fs::File::create_new(path).and_then(|mut file| file.write_all(text.as_bytes()));
        written.map_err(|cause| in_file(path, cause))?;
    }
    print(&visible(&describe::whole(&review, collisions.as_ref())))
}

fn accept(door: Door, options: ProposalOptions) -> Outcome {
    let id = options.id()?;
    let text = options.edited.as_deref().map(read_text).transpose()?;
    let resolution = match (text, options.base) {
        (Some(text), Some(base)) => Some(Resolution { base, text }),
        (None, None) => None,
        _ => {
            return Err(usage(
                "give --edited and --base together, as `proposal show` prints them",
            ));
        }
    };
    let accepted = door.accept(id, options.shown, resolution)?;
    for long_brief in accepted.long_briefs {
        remark(&long_brief.to_string());
    }
    if accepted.stays_archived {
        remark(describe::ARCHIVED);
    }
    print(&format!("accepted {id}\n"))
}

fn reject(door: Door, options: ProposalOptions) -> Outcome {
    let id = options.id()?;
    let reason = options.reason.clone();
    door.reject(id, reason.ok_or(usage("say why, with --reason TEXT"))?)?;
    print(&format!("rejected {id}\n"))
}

fn read_text(path: &Path) -> Outcome<String> {
    let unreadable = |cause| in_file(path, cause);
    let mut file = fs::File::open(path).map_err(unreadable)?;
    limits::content_bytes(file.metadata()?.len() as usize)?;
    let mut text = String::new();
    file.read_to_string(&mut text).map_err(unreadable)?;
    Ok(text)
}
