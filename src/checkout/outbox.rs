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
    /// Printed after the file's own line, if the server accepts it.
    pub notes: Vec<String>,
}

/// The writes that wait for the next batch, and the progress of the push.
#[derive(Default)]
pub struct Outbox {
    waiting: Vec<Outgoing>,
    /// This token's proposals. They are fetched only if a file was proposed before.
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

impl Checkout {
    /// Adds a write to the outbox, and sends the batch once it is full.
    pub fn enqueue(&mut self, write: Outgoing) -> Attempt<()> {
        let path = self.state.path(&write.target);
        if self.remote.server.is_token_in(&write.bytes) {
            let why = "It holds your token. Remove that.";
            self.report.refuse(path, why);
            return Ok(());
        }
        if let Some(status) = self.earlier_proposal(&write)? {
            self.report.line("not sent", path, status);
            return Ok(());
        }
        let waiting = &mut self.outbox.waiting;
        waiting.push(write);
        let bytes: usize = waiting.iter().map(|write| write.bytes.len()).sum();
        if waiting.len() >= CHUNK_FILES || bytes >= CHUNK_BYTES {
            self.flush()?;
            let Outbox { done, expected, .. } = self.outbox;
            self.report.progress(done, expected.max(done));
        }
        Ok(())
    }

    pub fn flush(&mut self) -> Attempt<()> {
        let writes = std::mem::take(&mut self.outbox.waiting);
        self.outbox.done += writes.len();
        if self.dry_run {
            return writes.iter().try_for_each(|write| self.preview(write));
        }
        let mut earlier = Vec::new();
        for write in &writes {
            let record = self.state.record_mut(&write.target);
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
        self.save()?;
        let calls = writes.iter().map(|write| write.call.clone()).collect();
        let results = self.remote.server.call_all(calls)?;
        for ((write, result), earlier) in writes.iter().zip(results).zip(earlier) {
            match result {
                Ok(receipt) => self.record_success(write, &receipt)?,
                Err(why) => self.record_refusal(&write.target, earlier, &why),
            }
        }
        self.save()
    }

    /// What became of it, if this token has proposed this very content.
    fn earlier_proposal(&mut self, write: &Outgoing) -> Attempt<Option<String>> {
        let record = self.state.record(&write.target);
        let is_same = record.has_sent(Revision::of(&write.bytes));
        let Some(id) = record.proposal.filter(|_| is_same) else {
            return Ok(None);
        };
        if self.outbox.proposals.is_none() {
            self.outbox.proposals = Some(self.remote.own_proposals()?);
        }
        let mut proposals = self.outbox.proposals.iter().flatten();
        let own = proposals.find(|own| own.proposal == id);
        Ok(own.map(|OwnProposal { status, reason, .. }| match reason {
            Some(reason) => format!("It is the proposal {id}, {status}: {reason}"),
            None => format!("It is the proposal {id}, {status}."),
        }))
    }

    /// `earlier` is the file's record from before it was sent.
    fn record_refusal(&mut self, target: &Target, earlier: FileRecord, why: &str) {
        // After a fault of its disk, the server does not know whether it has the write.
        if !why.contains("may or may not have been saved") {
            *self.state.record_mut(target) = earlier;
        }
        let path = self.state.path(target);
        if why.starts_with(&format!("The id {target} is not available")) {
            self.outbox.unavailable.push(target.clone());
        } else if why.starts_with("Revisionskonflikt") {
            let credit = why.lines().find(|line| line.starts_with("Changed by"));
            let message = format!("{CONFLICT} {}", credit.unwrap_or_default());
            self.report.refuse(path, message.trim_end());
        } else {
            self.report.refuse(path, why);
        }
    }

    fn record_success(&mut self, write: &Outgoing, receipt: &Value) -> Attempt<()> {
        let receipt: WriteResult = self.remote.server.decode(receipt)?;
        let target = &write.target;
        let path = self.state.path(target);
        let record = self.state.record_mut(target);
        if let Some(proposal) = receipt.proposal {
            let detail = format!("{target}, as the proposal {proposal}");
            record.proposal = Some(proposal);
            self.report.take("proposed", &path, detail);
        } else {
            let is_stored = record.has_sent(receipt.revision);
            let verb = match (&record.base, receipt.changed, is_stored) {
                (None, ..) => "created",
                (_, false, _) => "unchanged",
                (_, true, true) => "updated",
                (_, true, false) => "merged",
            };
            record.confirm(is_stored);
            self.remote.set_revision(target, receipt.revision);
            self.report.take(verb, &path, target);
            if let Some(notice) = receipt.notice {
                self.report.line("  notice", &path, notice);
            }
        }
        for note in &write.notes {
            self.report.note(&path, note);
        }
        Ok(())
    }

    fn preview(&mut self, write: &Outgoing) -> Attempt<()> {
        let target = &write.target;
        let path = self.state.path(target);
        let base_revision = self.state.record(target).revision();
        let base = self.base_text(target)?;
        let ours = str::from_utf8(&write.bytes).ok();
        let current = self.remote.revision(target);
        if let Some(current) = current.filter(|_| current != base_revision) {
            let theirs = self.remote.text(target, current)?;
            let versions = base.as_deref().zip(ours).zip(theirs);
            if versions.is_none_or(|((base, ours), theirs)| merge(base, ours, &theirs).is_err()) {
                self.report.refuse(path, CONFLICT);
                return Ok(());
            }
        }
        let verb = base_revision.map_or("would create", |_| "would update");
        self.report.take(verb, &path, target);
        for note in &write.notes {
            self.report.note(&path, note);
        }
        let Some(ours) = ours else {
            let note = "It is no text, so there is no diff.";
            self.report.note(&path, note);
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
}
