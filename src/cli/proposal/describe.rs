//! A proposal in words for a terminal.

use crate::entry::warning::is_invisible;
use crate::entry::{Body, Details, Error, Revision, Target, Timestamp, signature};
use crate::library::review::{Collisions, ProposalEffect, Review};
use crate::library::{Proposal, Proposed};
use crate::text::diff::{self, Diff};
use crate::text::runs;

pub const ARCHIVED: &str =
    "The entry is archived: no agent gets this change until it is brought back.";

pub fn headline(proposal: &Proposal) -> String {
    let Proposal {
        id,
        at,
        actor,
        summary,
        ..
    } = proposal;
    let verb = match proposal.change {
        Proposed::Create { .. } => "creates",
        Proposed::Content { .. } => "changes",
        Proposed::Details { .. } => "changes the metadata of",
    };
    let mark = if proposal.warnings.is_empty() && proposal.runs.is_empty() {
        ""
    } else {
        " [warning]"
    };
    format!(
        "{id}  {:8}  {at}  {actor} {verb} {}{mark}: {summary:?}\n",
        proposal.status(),
        proposal.target()
    )
}

pub fn whole(review: &Review, collisions: Option<&Collisions>) -> String {
    let proposal = &review.proposal;
    let mut text = headline(proposal);
    if let Some(entry) = &review.entry {
        text += &format!("The entry: {}\n", fields(&entry.meta.details()));
    }
    if review.stays_archived() {
        text += &format!("{ARCHIVED}\n");
    }
    if !review.runs.is_empty() {
        let reasons = runs::listed(&review.runs);
        text += &format!("Warning: This skill runs by itself, through {reasons}.\n");
    }
    for (file, _) in &review.files_that_start_to_run {
        text += &format!("Warning: So far its file {file} needed no review. Read it first.\n");
    }
    for warning in &proposal.warnings {
        text += &format!("Warning: {}\n", warning.finding());
    }
    format!(
        "{text}\n{}\n{}\n",
        change(review),
        next_step(review, collisions)
    )
}

fn change(review: &Review) -> String {
    let target = &review.proposal.target();
    match &review.effect {
        ProposalEffect::Create { meta, content } => {
            let kind = if meta.is_skill() { "skill" } else { "document" };
            let content = whole_diff(target, b"", content.as_bytes());
            format!("A new {kind}: {}\n{content}", fields(&meta.details()))
        }
        ProposalEffect::Content { old, new } => {
            let old = old.as_deref().unwrap_or_default();
            if is_bitmap(review) {
                return format!("An image: {} bytes become {}.\n", old.len(), new.len());
            }
            whole_diff(target, old, new)
        }
        ProposalEffect::Details { old, new } => {
            let changes = old.changes(new).into_iter();
            let lines = changes
                .map(|(name, change)| format!("{name}: {} -> {}\n", change["from"], change["to"]));
            let text = review.text_brought_into_effect().unwrap_or_default();
            lines.collect::<String>() + &whole_diff(target, b"", text.as_bytes())
        }
    }
}

fn next_step(review: &Review, collisions: Option<&Collisions>) -> String {
    let proposal = &review.proposal;
    let id = &proposal.id;
    if let Some(decision) = &proposal.decision {
        let reason = decision.reason.as_ref();
        let reason = reason.map_or(String::new(), |reason| format!(": {reason:?}"));
        let status = proposal.status();
        return format!(
            "It was {status} by {} at {}{reason}",
            decision.reviewer, decision.at
        );
    }
    let accept = format!("design-mcp proposal accept {id}");
    let shown = review.fingerprint();
    match (&review.conflict, collisions) {
        (Some(conflict), Some(collisions)) => format!(
            "It conflicts with a later change.\n{}\n\
             To get both in one file: design-mcp proposal show {id} --merged FILE\n\
             Edit FILE, then: {accept} --edited FILE --base {} --shown {shown}",
            places(conflict, collisions),
            collisions.revision
        ),
        (Some(_), None) => "It conflicts with a later change, and can only be rejected.".into(),
        (None, _) if is_bitmap(review) => format!(
            "A terminal cannot show it. Look at it on the pages, or apply it unseen: {accept}"
        ),
        (None, _) => format!("To apply exactly this: {accept} --shown {shown}"),
    }
}

fn places(conflict: &Error, collisions: &Collisions) -> String {
    let mut text = String::new();
    if let Error::Conflict(conflict) = conflict {
        text.extend(conflict.changes.iter().map(|change| format!("{change}\n")));
    }
    for place in collisions.merged.conflicts() {
        text += &format!(
            "\nAt line {}, proposed:\n{}",
            place.line,
            marked('+', &place.ours)
        );
        text += &format!("and now there:\n{}", marked('-', &place.theirs));
    }
    text
}

fn fields(details: &Details) -> serde_json::Value {
    details.fields().into()
}

fn is_bitmap(review: &Review) -> bool {
    let ProposalEffect::Content { new, .. } = &review.effect else {
        return false;
    };
    let file = review.proposal.file();
    file.is_some_and(|file| signature::is_bitmap(file, new))
}

/// Never cut.
fn whole_diff(target: &Target, old: &[u8], new: &[u8]) -> String {
    let caveat = match str::from_utf8(new) {
        Ok(_) => "",
        Err(_) => "This is not valid UTF-8 text.\n",
    };
    let [old, new] = [old, new].map(|bytes| Body {
        text: spelled_out(bytes),
        revision: Revision::of(bytes),
        updated_at: Timestamp::default(),
    });
    let unified = Diff::between(target, &old, &new, usize::MAX);
    if !unified.truncated {
        return format!("{caveat}{}", unified.text);
    }
    let spans = diff::spans(&old.text, &new.text).into_iter();
    let spans =
        spans.map(|span| marked('-', &old.text[span.old]) + &marked('+', &new.text[span.new]));
    let lines: String = spans.collect();
    format!("{caveat}Too many lines to compare. From the first change to the last:\n{lines}")
}

fn marked(sign: char, text: &str) -> String {
    text.lines().map(|line| format!("{sign}{line}\n")).collect()
}

/// Each byte that is not UTF-8 becomes `\xff`, so that a change among them shows too.
fn spelled_out(bytes: &[u8]) -> String {
    let chunks = bytes.utf8_chunks();
    let pieces = chunks.map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii()));
    pieces.collect()
}

/// Spells out what a terminal would hide or obey.
pub fn visible(text: &str) -> String {
    let mut shown = String::new();
    for c in text.replace("\r\n", "\n").chars() {
        if is_invisible(c) || matches!(c, '\r' | '\u{c}') {
            shown += &format!("<U+{:04X}>", u32::from(c));
        } else {
            shown.push(c);
        }
    }
    shown
}
