//! A long text in pages that join to exactly the whole.

use std::ops::Range;

use crate::entry::{Error, Result, Revision, quoted};

pub struct TextPage {
    pub range: Range<usize>,
    pub next_cursor: Option<String>,
}

/// The cursor carries the page size and the text's `revision`. With neither it nor a size, the page is the whole.
pub fn page(
    text: &str,
    revision: Revision,
    cursor: Option<&str>,
    max_bytes: Option<usize>,
) -> Result<TextPage> {
    let (start, size) = match cursor {
        Some(cursor) => resume(text, revision, cursor)?,
        None => (0, usize::MAX),
    };
    // Four bytes hold any character, so every page moves on.
    let size = max_bytes.unwrap_or(size).max(4);
    let end = text.floor_char_boundary(start.saturating_add(size));
    let next_cursor = (end < text.len()).then(|| format!("{end}-{size}-{}", revision.short()));
    Ok(TextPage {
        range: start..end,
        next_cursor,
    })
}

fn resume(text: &str, revision: Revision, cursor: &str) -> Result<(usize, usize)> {
    let [start, size, paged] = cursor.splitn(3, '-').collect::<Vec<_>>()[..] else {
        return Err(no_cursor(cursor));
    };
    let (Ok(start), Ok(size)) = (start.parse(), size.parse()) else {
        return Err(no_cursor(cursor));
    };
    if paged != revision.short() {
        return Err(changed(revision));
    }
    if text.is_char_boundary(start) {
        Ok((start, size))
    } else {
        Err(no_cursor(cursor))
    }
}

pub(super) fn no_cursor(cursor: &str) -> Error {
    Error::refused(format!(
        "{} is not a cursor of this tool. Start without one.",
        quoted(cursor)
    ))
}

pub(super) fn changed(revision: Revision) -> Error {
    Error::refused(format!(
        "The text changed between pages, or the other arguments did: its revision is now {revision}. \
         Drop the pages you have and start again without a cursor."
    ))
}
