//! Baselines: the copy in `.kept/` of each file as last recorded, which reveals hand edits.
//! Its first line is `<revision> <time>`; the content follows, byte for byte.

use std::io;

use super::disk::{Disk, MAX_FILE_BYTES, optional};
use crate::entry::{RelPath, Revision, Timestamp};

const HEADER_BYTES: usize = 64 + " 2026-01-31T09:30:00.000Z\n".len();

#[derive(Clone, Copy)]
pub struct Header {
    pub revision: Revision,
    pub at: Timestamp,
}

pub fn encode(revision: Revision, at: Timestamp, content: &[u8]) -> Vec<u8> {
    [format!("{revision} {at}\n").as_bytes(), content].concat()
}

/// `None` if the copy does not match its header.
pub fn decode(bytes: &[u8]) -> Option<(Header, &[u8])> {
    let header = parse_header(bytes)?;
    let content = bytes.get(HEADER_BYTES..)?;
    (Revision::of(content) == header.revision).then_some((header, content))
}

/// `None` if there is no copy at `path`, or its header is damaged.
pub fn header(disk: &dyn Disk, path: &RelPath) -> io::Result<Option<Header>> {
    let bytes = optional(disk.read_range(path, 0..HEADER_BYTES as u64))?;
    Ok(bytes.as_deref().and_then(parse_header))
}

pub fn content(disk: &dyn Disk, path: &RelPath) -> io::Result<Option<Vec<u8>>> {
    // A baseline may be longer than the largest file, by its header.
    let bytes = optional(disk.read_range(path, 0..MAX_FILE_BYTES + HEADER_BYTES as u64))?;
    let copy = bytes.as_deref().and_then(decode);
    Ok(copy.map(|(_, content)| content.into()))
}

fn parse_header(bytes: &[u8]) -> Option<Header> {
    let line = str::from_utf8(bytes.get(..HEADER_BYTES)?).ok()?;
    let (revision, at) = line.trim_end().split_once(' ')?;
    Some(Header {
        revision: revision.parse().ok()?,
        at: at.parse().ok()?,
    })
}
