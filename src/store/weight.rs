//! How many bytes an entry or a file adds to the store's size, by which its memory is estimated.

use crate::entry::limits::CONTENT_BYTES;

/// Added for each entry and each file of a skill.
const OVERHEAD_BYTES: u64 = 512;
/// Added for each `#`: the search index of a text of distinct colours is more than twice as large.
const COLOR_BYTES: u64 = 10;
/// The start of a file that decides whether it is text.
pub const SAMPLE_BYTES: usize = 512;

pub fn entry_bytes(content: &[u8]) -> u64 {
    OVERHEAD_BYTES + text_bytes(content)
}

fn text_bytes(text: &[u8]) -> u64 {
    let colors = memchr::memchr_iter(b'#', text).count();
    text.len() as u64 + colors as u64 * COLOR_BYTES
}

/// For a skill's file of `len` bytes, judged by its `start`. Only searched files are kept in memory.
pub fn file_bytes(start: &[u8], len: u64) -> u64 {
    let sample = &start[..start.len().min(SAMPLE_BYTES)];
    // The sample may end within a character.
    let is_invalid = str::from_utf8(sample).is_err_and(|error| error.error_len().is_some());
    let is_searched = !is_invalid && !sample.contains(&0) && len <= CONTENT_BYTES as u64;
    if !is_searched || sample.is_empty() {
        return OVERHEAD_BYTES;
    }
    OVERHEAD_BYTES + len * text_bytes(sample) / sample.len() as u64
}
