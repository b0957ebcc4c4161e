//! The marked block in a file such as `AGENTS.md`. The rest of the file is bytes, and stays as it is.

use std::io;
use std::ops::Range;

use super::content::{lines, with_crlf, with_lf};

const BEGIN: &str = "<!-- design-mcp:begin -->";
const END: &str = "<!-- design-mcp:end -->";
const PRETTIER_OFF: &str = "<!-- prettier-ignore-start -->";
const PRETTIER_ON: &str = "<!-- prettier-ignore-end -->";
const BOM: &[u8] = "\u{feff}".as_bytes();

/// Codex silently reads no more of `AGENTS.md`.
pub const CODEX_BYTES: usize = 32 << 10;
/// In a longer file a new block goes first, where Codex still sees it.
const APPEND_UP_TO_BYTES: usize = 24 << 10;

#[derive(Default)]
pub struct MarkedFile {
    before: Vec<u8>,
    /// What is between the marks, with LF line ends.
    pub block: Option<Vec<u8>>,
    after: Vec<u8>,
    is_crlf: bool,
}

impl MarkedFile {
    pub fn parse(bytes: &[u8]) -> io::Result<Self> {
        if bytes.starts_with(&[0xff, 0xfe]) || bytes.starts_with(&[0xfe, 0xff]) {
            return Err(io::Error::other("it is UTF-16; save it as UTF-8"));
        }
        let start = if bytes.starts_with(BOM) { BOM.len() } else { 0 };
        let begins = find_lines(bytes, start, BEGIN);
        let ends = find_lines(bytes, start, END);
        let (outer, block) = match (&begins[..], &ends[..]) {
            ([begin], [end]) if begin.start < end.start => {
                let block = with_lf(&bytes[begin.end..end.start]);
                (begin.start..end.end, Some(block))
            }
            ([], []) if bytes.len() > APPEND_UP_TO_BYTES => (start..start, None),
            ([], []) => (bytes.len()..bytes.len(), None),
            _ => {
                return Err(io::Error::other(format!(
                    "it needs one line {BEGIN} and then one line {END}, or neither"
                )));
            }
        };
        Ok(Self {
            before: bytes[..outer.start].into(),
            block,
            after: bytes[outer.end..].into(),
            is_crlf: lines(bytes)
                .next()
                .is_some_and(|line| line.ends_with(b"\r\n")),
        })
    }

    /// The whole file, with the block in the file's own line ends.
    pub fn with_block(&self, block: &[u8]) -> Vec<u8> {
        let is_new = self.block.is_none();
        let mut marked = Vec::new();
        if is_new && !matches!(&self.before[..], [] | BOM) {
            let gap = if self.before.ends_with(b"\n") {
                "\n"
            } else {
                "\n\n"
            };
            marked.extend(gap.bytes());
        }
        marked.extend(format!("{BEGIN}\n").bytes());
        marked.extend(block);
        marked.extend(format!("{END}\n").bytes());
        if is_new && !self.after.is_empty() {
            marked.push(b'\n');
        }
        if self.is_crlf {
            marked = with_crlf(&marked);
        }
        [&self.before[..], &marked, &self.after].concat()
    }

    pub fn without_block(&self) -> Vec<u8> {
        [&self.before[..], &self.after].concat()
    }

    pub fn text_before(&self) -> String {
        String::from_utf8_lossy(&self.before).into_owned()
    }

    /// How large the block may be if Codex is to read the whole file, and `other_bytes` from other folders.
    pub fn room(&self, other_bytes: usize) -> usize {
        CODEX_BYTES.saturating_sub(checkout_size(&self.with_block(b"")) + other_bytes)
    }

    pub fn codex_reads(&self, block: &[u8]) -> bool {
        self.with_block(block).len() - self.after.len() <= CODEX_BYTES
    }
}

/// The size with CRLF line ends, so that the same rules fit on Windows as elsewhere.
pub fn checkout_size(text: &[u8]) -> usize {
    with_crlf(text).len()
}

/// Such a text cannot go into a block.
pub fn holds_mark(text: &str) -> bool {
    [BEGIN, END, PRETTIER_ON]
        .iter()
        .any(|mark| text.contains(mark))
}

/// A block that tells Prettier to leave `text` as it is.
pub fn framed(text: &str) -> String {
    format!("\n{PRETTIER_OFF}\n\n{text}\n{PRETTIER_ON}\n\n")
}

fn find_lines(bytes: &[u8], mut at: usize, wanted: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    for line in lines(&bytes[at..]) {
        if line.trim_ascii() == wanted.as_bytes() {
            found.push(at..at + line.len());
        }
        at += line.len();
    }
    found
}
