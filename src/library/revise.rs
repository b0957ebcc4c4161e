//! Changing content that exists. Each change names the revision it builds on.

use std::sync::Arc;
use std::time::Duration;

use super::read::{as_text, no_file};
use super::write::Write;
use super::{Door, Notice, Written};
use crate::entry::limits::{self, Summary};
use crate::entry::{Entry, Error, Result, Revision, Stale, Target, Timestamp, json};
use crate::store::{Action, Reason, Writer};
use crate::text::diff;
use crate::text::edit::{Edits, Replacement};
use crate::text::merge::merge;
use crate::text::sections::Format;

/// How long a client may take to send a call again after a timeout.
const REPEAT_WINDOW: Duration = Duration::from_secs(600);
/// An update that loses a third of the text, and at least this much, gets a notice.
const NOTABLE_LOSS_BYTES: usize = 1000;
/// What models write beside an ellipsis in place of the text that they left out.
const PLACEHOLDER_WORDS: [&str; 10] = [
    "unverändert",
    "bisher",
    "gekürzt",
    "ausgelassen",
    "rest ",
    "unchanged",
    "omitted",
    "existing",
    "remaining",
    "truncated",
];

/// What is to be changed, why, and from which revision.
pub struct Intent {
    pub target: Target,
    pub expected: Revision,
    /// Whether a stale `expected` is merged rather than rejected.
    pub merge: bool,
    pub summary: Summary,
}

/// A target that the caller may change, as it is on disk while the store's lock is held.
pub(super) struct LockedTarget<'a> {
    door: Door<'a>,
    writer: Writer<'a>,
    target: &'a Target,
    entry: Arc<Entry>,
    /// `None` if the skill has no such file.
    stored: Option<Vec<u8>>,
}

impl Door<'_> {
    pub fn update(&self, intent: &Intent, content: &str) -> Result<Written> {
        limits::content(content)?;
        let action = Action::replacing(intent.target.file.as_ref());
        let reason = self.reason(action, intent.summary.as_str());
        if !intent.merge {
            let locked = LockedTarget::read(*self, self.writer()?, &intent.target)?;
            return locked.replace(Some(intent.expected), content.as_bytes(), reason);
        }
        self.revise(intent, reason, |_, current, base| match base {
            None => Ok(content.into()),
            Some(base) => merge(base, content, current),
        })
    }

    /// Replaces in order, and appends. The number is that of the places replaced.
    pub fn edit(
        &self,
        intent: &Intent,
        replacements: &[Replacement],
        append: &str,
    ) -> Result<(Written, usize)> {
        let edits = Edits::new(replacements, append)?;
        let mut reason = self.reason(Action::Edit, intent.summary.as_str());
        // Without `merge`, a repeated call is a conflict.
        reason.remarks.call = intent.merge.then(|| {
            let arguments = json::to_line(&(
                intent.target.to_string(),
                intent.expected,
                intent.summary.as_str(),
                replacements,
                append,
            ));
            Revision::of(arguments.as_bytes()).short()
        });
        let mut places = 0;
        let written = self.revise(intent, reason, |entry, current, _| {
            let mime_type = entry.meta.mime_type_of(intent.target.file.as_ref());
            let edited = edits.apply_to(current, Format::of(mime_type))?;
            places = edited.places;
            Ok(edited.text)
        })?;
        Ok((written, places))
    }

    /// `make` gives the new text. It gets the current one and, in a merge, the one that the caller saw.
    fn revise(
        &self,
        intent: &Intent,
        reason: Reason,
        make: impl FnOnce(&Entry, &str, Option<&str>) -> Result<String>,
    ) -> Result<Written> {
        let target = &intent.target;
        let locked = LockedTarget::read(*self, self.writer()?, target)?;
        let current = as_text(target, locked.bytes()?)?;
        let is_stale = Revision::of(current.as_bytes()) != intent.expected;
        if is_stale && let Some(at) = self.time_of_same_call(target, &reason)? {
            let mut written = locked.unchanged()?;
            written.notices.push(Notice::Repeated { at });
            return Ok(written);
        }
        let made = match (is_stale, intent.merge) {
            (false, _) => Ok(make(&locked.entry, current, None)?),
            (true, false) => Err(Stale::Content),
            (true, true) => self
                .earlier(target, intent.expected)
                .and_then(|base| make(&locked.entry, current, Some(&base.text)))
                .map_err(|cause| Stale::Unmergeable(cause.to_string())),
        };
        let text = match made {
            Ok(text) => text,
            Err(cause) => return Err(locked.conflict(Some(intent.expected), cause)),
        };
        limits::content(&text)?;
        let mut written = locked.put(text.as_bytes(), reason)?;
        written.merged = is_stale;
        Ok(written)
    }

    /// When the caller last made this call. The audit log knows that across processes and restarts.
    fn time_of_same_call(&self, target: &Target, reason: &Reason) -> Result<Option<Timestamp>> {
        let Some(call) = &reason.remarks.call else {
            return Ok(None);
        };
        let log = self.store.log()?;
        let now = self.store.now();
        let mut recent = log
            .of_entry(&target.id)
            .filter(|line| now.since(line.at) <= REPEAT_WINDOW);
        let same = recent.find(|line| {
            line.call.as_deref() == Some(call) && line.actor.as_deref() == Some(reason.actor)
        });
        Ok(same.map(|line| line.at))
    }
}

impl<'a> LockedTarget<'a> {
    pub fn read(door: Door<'a>, writer: Writer<'a>, target: &'a Target) -> Result<Self> {
        let entry = door.entry_to_change(&writer, &target.id)?;
        Ok(Self {
            stored: stored(&writer, &entry, target)?,
            door,
            writer,
            target,
            entry,
        })
    }

    pub fn bytes(&self) -> Result<&[u8]> {
        let stored = self.stored.as_deref();
        stored.ok_or_else(|| no_file(&self.entry.meta, self.target))
    }

    /// Puts any bytes in the place of the version `expected`. `None` expects no file there.
    pub fn replace(
        self,
        expected: Option<Revision>,
        new: &[u8],
        reason: Reason,
    ) -> Result<Written> {
        match expected {
            None if self.stored.is_some() => Err(self.conflict(None, Stale::Exists)),
            Some(revision) if revision != Revision::of(self.bytes()?) => {
                Err(self.conflict(expected, Stale::Content))
            }
            _ => self.put(new, reason),
        }
    }

    /// Submits new content unless it is the old, and counts its lines once the lock is free.
    pub fn put(self, new: &[u8], reason: Reason) -> Result<Written> {
        let old = self.stored.as_deref();
        if old == Some(new) {
            return self.unchanged();
        }
        let write = Write::Content {
            meta: &self.entry.meta,
            file: self.target.file.as_ref(),
            old,
            new,
        };
        let replaces_whole = matches!(reason.action, Action::Update | Action::WriteSkillFile);
        let mut written = self.door.submit(self.writer, write, reason)?;
        if let (Ok(old), Ok(new)) = (str::from_utf8(old.unwrap_or_default()), str::from_utf8(new)) {
            written.lines = diff::count(old, new);
            if replaces_whole && let Some(notice) = shrinkage(old, new) {
                written.notices.insert(0, notice);
            }
        }
        Ok(written)
    }

    /// Releases the lock first, since the report reads the history and makes a diff.
    pub fn conflict(self, expected: Option<Revision>, cause: Stale) -> Error {
        drop(self.writer);
        let current = self.stored.unwrap_or_default();
        self.door.conflict(self.target, expected, &current, cause)
    }

    fn unchanged(&self) -> Result<Written> {
        let revision = Revision::of(self.bytes()?);
        let at = self.door.updated_at(&self.entry.meta, self.target);
        Ok(Written::unchanged(self.target.clone(), revision, at))
    }
}

/// The target's bytes as they are on disk at this moment. `None` if the skill has no such file.
pub(super) fn stored(writer: &Writer, entry: &Entry, target: &Target) -> Result<Option<Vec<u8>>> {
    match &target.file {
        Some(file) => writer.skill_file(&entry.meta, file),
        None => Ok(Some(entry.body()?.text.clone().into_bytes())),
    }
}

/// A notice if `new` looks like a part of `old` that was sent as the whole.
fn shrinkage(old: &str, new: &str) -> Option<Notice> {
    let bytes_lost = old.len().checked_sub(new.len()).filter(|lost| *lost > 0)?;
    let lost_much = bytes_lost >= NOTABLE_LOSS_BYTES.max(old.len() / 3);
    (lost_much || placeholders(new) > placeholders(old)).then(|| Notice::Shrunk {
        lines_before: old.lines().count(),
        lines_after: new.lines().count(),
        bytes_lost,
    })
}

fn placeholders(text: &str) -> usize {
    let elided = text
        .lines()
        .filter(|line| line.contains('…') || line.contains("..."));
    let elided = elided.map(str::to_lowercase);
    elided
        .filter(|line| PLACEHOLDER_WORDS.iter().any(|word| line.contains(word)))
        .count()
}
