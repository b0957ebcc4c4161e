//! Sends a push's writes in batches, and records what became of each.

use serde::Deserialize;
use serde_json::Value;

use super::remote::OwnProposal;
use super::session::Checkout;
use super::state::{Base, FileRecord};
use crate::client::{Attempt, ToolRequest};
use crate::console::say;
use crate::entry::{Body, Revision, Target, Timestamp};
use crate::text::diff::Diff;
use crate::text::merge::merge;

/// How much is sent between two saves of the state.
const CHUNK_FILES: usize = 128;
const CHUNK_BYTES: usize = 8 << 20;

pub const CONFLICT: &str =
    "It conflicts with a change on the server. Pull, resolve it, and push again.";

/// One write.
pub struct Outgoing {
    pub target: Target,
    pub bytes: Vec<u8>,
    pub call: ToolRequest,
    /// Said after the file's own line, if it was taken.
    pub notes: Vec<String>,
}

#[derive(Default)]
pub struct Outbox {
    waiting: Vec<Outgoing>,
    /// Read when the first file turns up that was proposed before.
    proposals: Option<Vec<OwnProposal>>,
    done: usize,
    /// How many writes are expected, for the progress.
    pub expected: usize,
    /// New entries whose id is in use where this token cannot see.
    pub unavailable: Vec<Target>,
}

#[derive(Deserialize)]
struct WriteResult {
    revision: Revision,
    changed: bool,
    proposal: Option<String>,
    notice: Option<String>,
}

impl Outbox {
    pub fn add(&mut self, checkout: &mut Checkout, write: Outgoing) -> Attempt<()> {
        let path = checkout.state.path(&write.target);
        if checkout.remote.server.is_token_in(&write.bytes) {
            let why = "It holds your token. Remove that.";
            checkout.report.refuse(path, why);
            return Ok(());
        }
        if let Some(status) = self.earlier_proposal(checkout, &write)? {
            checkout.report.line("not sent", path, status);
            return Ok(());
        }
        self.waiting.push(write);
        let bytes: usize = self.waiting.iter().map(|write| write.bytes.len()).sum();
        if self.waiting.len() >= CHUNK_FILES || bytes >= CHUNK_BYTES {
            self.flush(checkout)?;
            let all = self.expected.max(self.done);
            checkout.report.progress(self.done, all);
        }
        Ok(())
    }

    pub fn flush(&mut self, checkout: &mut Checkout) -> Attempt<()> {
        let writes = std::mem::take(&mut self.waiting);
        self.done += writes.len();
        if checkout.dry_run {
            return writes.iter().try_for_each(|write| preview(checkout, write));
        }
        let mut earlier = Vec::new();
        for write in &writes {
            let record = checkout.state.record_mut(&write.target);
            earlier.push(record.clone());
            let text = str::from_utf8(&write.bytes)
                .ok()
                .filter(|_| record.base.is_some());
            record.proposal = None;
            record.sent = Some(Base {
                revision: Revision::of(&write.bytes),
                text: text.map(String::from),
            });
        }
        checkout.save()?;
        let calls = writes.iter().map(|write| write.call.clone()).collect();
        let results = checkout.remote.server.call_all(calls)?;
        for ((write, result), earlier) in writes.iter().zip(results).zip(earlier) {
            match result {
                Ok(receipt) => taken(checkout, write, &receipt)?,
                Err(why) => self.refused(checkout, &write.target, earlier, &why),
            }
        }
        checkout.save()
    }

    /// What became of it, if this token has proposed this very content.
    fn earlier_proposal(
        &mut self,
        checkout: &mut Checkout,
        write: &Outgoing,
    ) -> Attempt<Option<String>> {
        let record = checkout.state.record(&write.target);
        let is_same = record.has_sent(Revision::of(&write.bytes));
        let Some(id) = record.proposal.filter(|_| is_same) else {
            return Ok(None);
        };
        if self.proposals.is_none() {
            self.proposals = Some(checkout.remote.own_proposals()?);
        }
        let mut proposals = self.proposals.iter().flatten();
        let own = proposals.find(|own| own.proposal == id);
        Ok(own.map(|OwnProposal { status, reason, .. }| match reason {
            Some(reason) => format!("It is the proposal {id}, {status}: {reason}"),
            None => format!("It is the proposal {id}, {status}."),
        }))
    }

    fn refused(
        &mut self,
        checkout: &mut Checkout,
        target: &Target,
        earlier: FileRecord,
        why: &str,
    ) {
        // After a fault of its disk, the server itself does not know.
        if !why.contains("may or may not have been saved") {
            *checkout.state.record_mut(target) = earlier;
        }
        let path = checkout.state.path(target);
        if why.starts_with(&format!("The id {target} is not available")) {
            self.unavailable.push(target.clone());
        } else if why.starts_with("Revisionskonflikt") {
            let credit = why.lines().find(|line| line.starts_with("Changed by"));
            let message = format!("{CONFLICT} {}", credit.unwrap_or_default());
            checkout.report.refuse(path, message.trim_end());
        } else {
            checkout.report.refuse(path, why);
        }
    }
}

fn taken(checkout: &mut Checkout, write: &Outgoing, receipt: &Value) -> Attempt<()> {
    let receipt: WriteResult = checkout.remote.server.decode(receipt)?;
    let target = &write.target;
    let path = checkout.state.path(target);
    let record = checkout.state.record_mut(target);
    if let Some(proposal) = receipt.proposal {
        let detail = format!("{target}, as the proposal {proposal}");
        record.proposal = Some(proposal);
        checkout.report.take("proposed", &path, detail);
    } else {
        let is_stored = record.has_sent(receipt.revision);
        let verb = match (&record.base, receipt.changed, is_stored) {
            (None, ..) => "created",
            (_, false, _) => "unchanged",
            (_, true, true) => "updated",
            (_, true, false) => "merged",
        };
        record.confirm(is_stored);
        checkout.remote.set_revision(target, receipt.revision);
        checkout.report.take(verb, &path, target);
        if let Some(notice) = receipt.notice {
            checkout.report.line("  notice", &path, notice);
        }
    }
    for note in &write.notes {
        checkout.report.line("  note", &path, note);
    }
    Ok(())
}

fn preview(checkout: &mut Checkout, write: &Outgoing) -> Attempt<()> {
    let target = &write.target;
    let path = checkout.state.path(target);
    let base_revision = checkout.state.record(target).revision();
    let base = checkout.base_text(target)?;
    let ours = str::from_utf8(&write.bytes).ok();
    let current = checkout.remote.revision(target);
    if let Some(current) = current.filter(|_| current != base_revision) {
        let theirs = checkout.remote.text(target, current)?;
        let versions = base.as_deref().zip(ours).zip(theirs);
        if versions.is_none_or(|((base, ours), theirs)| merge(base, ours, &theirs).is_err()) {
            checkout.report.refuse(path, CONFLICT);
            return Ok(());
        }
    }
    let verb = base_revision.map_or("would create", |_| "would update");
    checkout.report.take(verb, &path, target);
    for note in &write.notes {
        checkout.report.line("  note", &path, note);
    }
    let Some(ours) = ours else {
        let note = "It is no text, so there is no diff.";
        checkout.report.line("  note", &path, note);
        return Ok(());
    };
    let [from, to] = [base.unwrap_or_default(), ours.into()].map(|text| Body {
        revision: Revision::of(text.as_bytes()),
        text,
        updated_at: Timestamp::default(),
    });
    let diff = Diff::between(target, &from, &to, CHUNK_BYTES);
    for line in diff.text.split_terminator('\n') {
        say(&line.replace('\t', "    "));
    }
    Ok(())
}
