//! Brings the server's changes into files, and keeps what was edited here.

use std::collections::HashMap;

use super::session::Checkout;
use super::state::{Base, FileRecord, Staged, staging_path};
use crate::client::{Attempt, BatchLimit, batches};
use crate::entry::{Revision, Target};
use crate::files::Mode;
use crate::text::merge::Merged;

/// How much is fetched and written between two saves of the state.
const CHUNK: BatchLimit = BatchLimit {
    items: 256,
    bytes: 16 << 20,
};

const OURS: &str = "yours";
const THEIRS: &str = "server";

pub const HAS_MARKERS: &str = "It has conflict markers. Resolve them, then push.";

#[derive(Clone, Copy, PartialEq)]
pub enum ConflictHandling {
    WriteMarkers,
    LeaveFile,
}

enum Outcome {
    /// With the report's word for the change.
    Clean(&'static str),
    /// The file gets conflict markers.
    Conflict,
}

impl Checkout {
    /// Each target must be tracked, and be on the server.
    pub fn update(&mut self, targets: &[Target], on_conflict: ConflictHandling) -> Attempt<()> {
        let mut done = 0;
        let size = |target: &Target| self.remote.file(target).map_or(0, |file| file.size);
        for chunk in batches(CHUNK, targets.to_vec(), size) {
            self.update_chunk(&chunk, on_conflict)?;
            done += chunk.len();
            if done < targets.len() {
                self.report.progress(done, targets.len());
            }
        }
        Ok(())
    }

    fn update_chunk(&mut self, targets: &[Target], on_conflict: ConflictHandling) -> Attempt<()> {
        let contents = self.remote.contents(targets)?;
        let bases = self.bases_of_edited(targets)?;
        let mut staged = Vec::new();
        for (target, theirs) in targets.iter().zip(contents) {
            let base = bases.get(target).map(String::as_str);
            let theirs = theirs.map_err(|why| format!("It cannot be fetched: {why}."));
            match theirs.and_then(|theirs| self.stage(target, base, theirs, on_conflict)) {
                Ok(outcome) => staged.extend(outcome.map(|outcome| (target, outcome))),
                Err(why) => self.report.fail("kept", self.state.path(target), why),
            }
        }
        self.save()?;
        for (target, outcome) in staged {
            let path = self.state.path(target);
            match self.put_in_place(target).map(|()| outcome) {
                Ok(Outcome::Conflict) => self.report.fail("conflict", path, HAS_MARKERS),
                Ok(Outcome::Clean(_)) if on_conflict == ConflictHandling::LeaveFile => {
                    self.report
                        .note(path, "It now has the server's changes too.");
                }
                Ok(Outcome::Clean(verb)) => self.report.take(verb, path, target),
                Err(why) => self.report.fail("kept", path, why),
            }
        }
        self.state.resolve_pending(&self.folder);
        self.finish()
    }

    /// The base text of each target that was edited here, as far as it can still be had.
    fn bases_of_edited(&mut self, targets: &[Target]) -> Attempt<HashMap<Target, String>> {
        let mut bases = HashMap::new();
        let mut on_server = Vec::new();
        for target in targets {
            let base = self.state.record(target).base;
            let (Some(base), Ok(Some(here))) = (base, self.local_revision(target)) else {
                continue;
            };
            if let Some(text) = base.text {
                bases.insert(target.clone(), text);
            } else if base.revision != here {
                on_server.push((target.clone(), base.revision));
            }
        }
        let texts = self.remote.texts(&on_server)?;
        for ((target, _), text) in on_server.into_iter().zip(texts) {
            bases.extend(text.map(|text| (target, text)));
        }
        Ok(bases)
    }

    /// Writes the new content to the staging folder. `None` if the file stays as it is.
    fn stage(
        &mut self,
        target: &Target,
        base: Option<&str>,
        theirs: Vec<u8>,
        on_conflict: ConflictHandling,
    ) -> Attempt<Option<Outcome>> {
        let record = self.state.record(target);
        let local = self.read(target)?;
        let replaces = local.as_ref().map(|local| Revision::of(&local.bytes));
        let mut next = FileRecord::at(Revision::of(&theirs));
        let (bytes, outcome) = match &local {
            None if record.base.is_none() => (theirs, Outcome::Clean("added")),
            None => (theirs, Outcome::Clean("restored")),
            Some(_) if replaces == record.revision() => (theirs, Outcome::Clean("updated")),
            Some(local) => merged(base, &local.bytes, &theirs)?,
        };
        let has_conflict = matches!(outcome, Outcome::Conflict);
        if has_conflict && on_conflict == ConflictHandling::LeaveFile {
            return Ok(None);
        }
        let revision = Revision::of(&bytes);
        // A proposed file that only gains the server's changes still counts as proposed.
        if !has_conflict && replaces.is_some_and(|local| record.has_sent(local)) {
            let text = String::from_utf8(bytes.clone()).ok();
            next.sent = Some(Base { revision, text });
            next.proposal = record.proposal;
        }
        if Some(revision) == replaces {
            *self.state.record_mut(target) = next;
            return Ok(None);
        }
        let on_server = self.remote.file(target);
        let is_executable = local.is_some_and(|local| local.is_executable)
            || on_server.is_some_and(|file| file.is_executable);
        let mode = Mode::new(is_executable);
        let written = self.folder.write(&staging_path(target), &bytes, mode);
        written.map_err(|cause| format!("It cannot be written: {cause}."))?;
        self.state.record_mut(target).staged = Some(Box::new(Staged { replaces, next }));
        Ok(Some(outcome))
    }

    fn put_in_place(&self, target: &Target) -> Attempt<()> {
        let staged = self.state.record(target).staged;
        if self.local_revision(target)? != staged.and_then(|staged| staged.replaces) {
            return Err("It was saved during this run. Pull again.".into());
        }
        let path = self.state.path(target);
        let moved = self.folder.rename(&staging_path(target), path.as_str());
        moved.map_err(|cause| format!("It cannot be written: {cause}."))
    }
}

/// A file that has changed on both sides.
fn merged(base: Option<&str>, ours: &[u8], theirs: &[u8]) -> Attempt<(Vec<u8>, Outcome)> {
    let (Ok(ours), Ok(theirs)) = (str::from_utf8(ours), str::from_utf8(theirs)) else {
        return Err("It changed here and on the server, and is not UTF-8 text. \
             Move yours away, pull, and compare the two."
            .into());
    };
    let Some(base) = base else {
        return Ok((
            markers_around_difference(ours, theirs).into(),
            Outcome::Conflict,
        ));
    };
    let merged = Merged::new(base, ours, theirs);
    let outcome = match merged.conflicts().next() {
        None => Outcome::Clean("merged"),
        Some(_) => Outcome::Conflict,
    };
    Ok((merged.with_markers(OURS, THEIRS).into(), outcome))
}

/// Without a base nothing tells who changed what, so all between the equal ends is one conflict.
fn markers_around_difference(ours: &str, theirs: &str) -> String {
    let end = if ours.contains("\r\n") { "\r\n" } else { "\n" };
    let [ours, theirs] = [ours, theirs].map(|text| Vec::from_iter(text.lines()));
    let head = ours.iter().zip(&theirs).take_while(|(a, b)| a == b).count();
    let from_the_end = ours[head..].iter().rev().zip(theirs[head..].iter().rev());
    let tail = from_the_end.take_while(|(a, b)| a == b).count();
    let (open, close) = (format!("<<<<<<< {OURS}"), format!(">>>>>>> {THEIRS}"));
    let parts: [&[&str]; 7] = [
        &ours[..head],
        &[&open],
        &ours[head..ours.len() - tail],
        &["======="],
        &theirs[head..theirs.len() - tail],
        &[&close],
        &ours[ours.len() - tail..],
    ];
    parts.concat().join(end) + end
}
