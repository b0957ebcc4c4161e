//! Small edits: each old text must match exactly once, and all apply or none.

use std::borrow::Cow;

use memchr::memmem;

use crate::entry::{Error, Result, limits};

const MAX_EDITS: usize = 100;
const LINES_NAMED: usize = 20;

pub struct Edits<'a> {
    /// Pairs of old and new text. Each sees the result of those before it.
    replacements: Vec<(&'a str, &'a str)>,
    append: &'a str,
}

impl<'a> Edits<'a> {
    pub fn new(replacements: Vec<(&'a str, &'a str)>, append: &'a str) -> Result<Self> {
        if replacements.is_empty() && append.is_empty() {
            return Err(Error::refused(
                "There is nothing to do. Pass `edits`, `append` or both.",
            ));
        }
        if replacements.len() > MAX_EDITS {
            return Err(Error::refused(format!(
                "The limit is {MAX_EDITS} edits in one call. Split them up."
            )));
        }
        if let Some(at) = replacements.iter().position(|(old, _)| old.is_empty()) {
            return Err(Error::refused(format!(
                "Edit {} has an empty oldText. To add text, use `append`.",
                at + 1
            )));
        }
        Ok(Self {
            replacements,
            append,
        })
    }

    pub fn apply(&self, text: &str) -> Result<String> {
        let mut text = text.to_owned();
        for (index, (old, new)) in self.replacements.iter().enumerate() {
            replace_once(&mut text, old, new).map_err(|cause| {
                Error::refused(format!(
                    "Edit {} of {} failed, so none was applied: {cause}",
                    index + 1,
                    self.replacements.len()
                ))
            })?;
            limits::content(&text)?;
        }
        let ending = with_line_ends(self.append, &text, text.len()).into_owned();
        Ok(text + &ending)
    }
}

/// Matches with CRLF read as LF on both sides, so that typed text finds a Windows file's lines.
fn replace_once(text: &mut String, old: &str, new: &str) -> std::result::Result<(), String> {
    // An old text that ends between CR and LF can only match as it is.
    let [plain, old] = [text.as_str(), old].map(|side| {
        if old.ends_with('\r') {
            side.into()
        } else {
            side.replace("\r\n", "\n")
        }
    });
    let start = only_match(&plain, &old)?;
    let stored_offset = |offset: usize| {
        let dropped = memmem::find_iter(text.as_bytes(), "\r\n").take(text.len() - plain.len());
        offset
            + dropped
                .enumerate()
                .take_while(|(before, at)| at - before < offset)
                .count()
    };
    let range = stored_offset(start)..stored_offset(start + old.len());
    let new = with_line_ends(new, text, range.start).into_owned();
    text.replace_range(range, &new);
    Ok(())
}

fn only_match(text: &str, old: &str) -> std::result::Result<usize, String> {
    let mut starts: Vec<usize> = memmem::find_iter(text.as_bytes(), old).collect();
    // A second match may overlap the first.
    if let [start] = starts[..] {
        starts.extend(
            memmem::find(&text.as_bytes()[start + 1..], old.as_bytes()).map(|at| start + 1 + at),
        );
    }
    match starts[..] {
        [start] => Ok(start),
        [] => Err(
            "its oldText has 0 matches. Read the entry and copy the text exactly, spaces included."
                .into(),
        ),
        _ => {
            let line = |start: &usize| {
                (memchr::memchr_iter(b'\n', &text.as_bytes()[..*start]).count() + 1).to_string()
            };
            let lines: Vec<String> = starts.iter().take(LINES_NAMED).map(line).collect();
            let more = if starts.len() > LINES_NAMED {
                " and more"
            } else {
                ""
            };
            Err(format!(
                "its oldText has {} matches, on lines {}{more}. Add surrounding text until it matches once.",
                starts.len(),
                lines.join(", ")
            ))
        }
    }
}

/// `typed`, with CRLF if the line of `text` at `offset` (or else its last line) ends that way.
fn with_line_ends<'a>(typed: &'a str, text: &str, offset: usize) -> Cow<'a, str> {
    let line_end = text[offset..]
        .find('\n')
        .map(|at| offset + at)
        .or_else(|| text.rfind('\n'));
    if line_end.is_some_and(|at| text[..at].ends_with('\r')) {
        typed.replace("\r\n", "\n").replace('\n', "\r\n").into()
    } else {
        typed.into()
    }
}
