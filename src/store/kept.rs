//! The copy of each last acknowledged write, out of reach of hand edits.
//! Its first line is `<revision> <time>`; the content follows, byte for byte.

use std::io;

use super::disk::{Disk, optional};
use super::layout;
use crate::entry::{Revision, Target, Timestamp};

const LABEL_BYTES: usize = 64 + " 2026-01-31T09:30:00.000Z\n".len();

#[derive(Clone, Copy)]
pub struct Label {
    pub revision: Revision,
    pub at: Timestamp,
}

pub fn encode(Label { revision, at }: Label, content: &[u8]) -> Vec<u8> {
    [format!("{revision} {at}\n").as_bytes(), content].concat()
}

/// `None` if the copy does not match its label.
pub fn decode(bytes: &[u8]) -> Option<&[u8]> {
    let label = parse_label(bytes)?;
    bytes
        .get(LABEL_BYTES..)
        .filter(|content| Revision::of(content) == label.revision)
}

/// `None` if the target was never written, or its copy is damaged.
pub fn label(disk: &dyn Disk, target: &Target) -> io::Result<Option<Label>> {
    let bytes = optional(disk.read_range(&layout::kept(target), 0..LABEL_BYTES as u64))?;
    Ok(bytes.as_deref().and_then(parse_label))
}

pub fn content(disk: &dyn Disk, target: &Target) -> io::Result<Option<Vec<u8>>> {
    let bytes = optional(disk.read(&layout::kept(target)))?;
    Ok(bytes.as_deref().and_then(decode).map(Vec::from))
}

fn parse_label(bytes: &[u8]) -> Option<Label> {
    let (revision, at) = str::from_utf8(bytes.get(..LABEL_BYTES)?)
        .ok()?
        .trim_end()
        .split_once(' ')?;
    Some(Label {
        revision: revision.parse().ok()?,
        at: at.parse().ok()?,
    })
}
