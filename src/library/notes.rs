//! The quota for notes, which a proposing caller writes with no review.

use super::write::Write;
use super::{Door, Rights};
use crate::entry::limits::NOTES_BYTES;
use crate::entry::{Error, Result, Target};
use crate::store::Writer;

/// What an empty note takes on disk. It bounds their number.
const OVERHEAD_BYTES: u64 = 8 << 10;

impl Door<'_> {
    /// The version that a write replaces goes into the history, so even a shorter text adds bytes.
    pub(super) fn check_note_quota(&self, writer: &Writer, write: Write) -> Result<()> {
        let is_note = self.caller.rights == Rights::Propose && !self.proposes(write.meta());
        let Some(content) = write.content().filter(|_| is_note) else {
            return Ok(());
        };
        let mut bytes = OVERHEAD_BYTES + content.len() as u64;
        for entry in writer.catalog().entries() {
            if !self.proposes(&entry.meta) {
                let history = self.store.history_bytes(&Target::from(&entry.meta.id))?;
                bytes += OVERHEAD_BYTES + entry.text().len() as u64 + history;
            }
        }
        if bytes > NOTES_BYTES {
            return Err(Error::NotesFull);
        }
        Ok(())
    }
}
