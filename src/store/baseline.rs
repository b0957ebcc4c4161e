//! Baselines: the copy in `.kept/` of each file as last recorded, which reveals hand edits.
//! Its first line is `<revision> <time>`; the content follows, byte for byte.

use std::io;

use super::disk::{Disk, MAX_FILE_BYTES, optional};
use crate::entry::{RelPath, Revision, Timestamp};

const LABEL_BYTES: usize = 64 + " 2026-01-31T09:30:00.000Z\n".len();

#[derive(Clone, Copy)]
pub struct BaselineHeader {
    pub revision: Revision,
    pub at: Timestamp,
}

pub fn encode(revision: Revision, at: Timestamp, content: &[u8]) -> Vec<u8> {
    [format!("{revision} {at}\n").as_bytes(), content].concat()
}

/// `None` if the copy does not match its label.
pub fn decode(bytes: &[u8]) -> Option<(BaselineHeader, &[u8])> {
    let label = parse_label(bytes)?;
    let content = bytes.get(LABEL_BYTES..)?;
    (Revision::of(content) == label.revision).then_some((label, content))
}

/// `None` if there is no copy at `path`, or its label is damaged.
pub fn label(disk: &dyn Disk, path: &RelPath) -> io::Result<Option<BaselineHeader>> {
    let bytes = optional(disk.read_range(path, 0..LABEL_BYTES as u64))?;
    Ok(bytes.as_deref().and_then(parse_label))
}

pub fn content(disk: &dyn Disk, path: &RelPath) -> io::Result<Option<Vec<u8>>> {
    // A baseline may be longer than the largest file, by its label.
    let bytes = optional(disk.read_range(path, 0..MAX_FILE_BYTES + LABEL_BYTES as u64))?;
    let copy = bytes.as_deref().and_then(decode);
    Ok(copy.map(|(_, content)| content.into()))
}

fn parse_label(bytes: &[u8]) -> Option<BaselineHeader> {
    let line = str::from_utf8(bytes.get(..LABEL_BYTES)?).ok()?;
    let (revision, at) = line.trim_end().split_once(' ')?;
    Some(BaselineHeader {
        revision: revision.parse().ok()?,
        at: at.parse().ok()?,
    })
}
