//! Small edits: each old text must match exactly once, unless all its matches are meant.
//! All edits apply or none.

use std::ops::Range;

use memchr::memmem;
use serde::Serialize;

use super::append::set_apart;
use super::lines::line_at;
use super::nearest::nearest;
use super::sections::Format;
use crate::entry::{Error, Result, limits, listed};
use crate::sort::StableSort;

const MAX_EDITS: usize = 100;
const LINES_NAMED: usize = 20;
const CHARACTERS_NAMED: usize = 8;
const PASSAGE_BYTES: usize = 4 << 10;

pub struct Edits<'a> {
    /// Each sees the result of those before it.
    replacements: &'a [Replacement<'a>],
    append: &'a str,
}

#[derive(Serialize)]
pub struct Replacement<'a> {
    pub old: &'a str,
    pub new: &'a str,
    pub everywhere: bool,
}

pub struct Edited {
    pub text: String,
    /// How many places were replaced.
    pub places: usize,
}

impl<'a> Edits<'a> {
    pub fn new(replacements: &'a [Replacement<'a>], append: &'a str) -> Result<Self> {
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
        if let Some(at) = replacements.iter().position(|edit| edit.old.is_empty()) {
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

    pub fn apply_to(&self, text: &str, format: Format) -> Result<Edited> {
        let mut text = text.to_owned();
        let mut places = 0;
        for (index, edit) in self.replacements.iter().enumerate() {
            let ranges = locate(&text, edit);
            if let Some(cause) = refusal_cause(&text, edit, &ranges) {
                return Err(Error::refused(format!(
                    "Edit {} of {} failed, so none was applied: {cause}",
                    index + 1,
                    self.replacements.len(),
                )));
            }
            places += ranges.len();
            text = replaced(&text, &ranges, edit.new)?;
        }
        let ending = match format {
            Format::Markdown => set_apart(&text, self.append),
            _ => self.append.into(),
        };
        text += &with_line_ends(&ending, &text, text.len());
        Ok(Edited { text, places })
    }
}

/// Matches with CRLF read as LF on both sides, so that typed text finds a Windows file's lines.
fn locate(text: &str, edit: &Replacement) -> Vec<Range<usize>> {
    // An old text that ends between CR and LF can only match as it is.
    if edit.old.ends_with('\r') {
        return matches(text, edit.old, edit.everywhere);
    }
    let old = edit.old.replace("\r\n", "\n");
    let found = matches(&text.replace("\r\n", "\n"), &old, edit.everywhere);
    let crlfs = memmem::find_iter(text.as_bytes(), "\r\n").enumerate();
    let shortened_ends: Vec<usize> = crlfs.map(|(earlier, at)| at - earlier).collect();
    let stored = |offset: usize| offset + shortened_ends.partition_point(|end| *end < offset);
    let found = found.into_iter();
    found.map(|at| stored(at.start)..stored(at.end)).collect()
}

/// `ranges` are in order, and not empty.
fn replaced(text: &str, ranges: &[Range<usize>], new: &str) -> Result<String> {
    let new = with_line_ends(new, text, ranges[0].start);
    let removed: usize = ranges.iter().map(Range::len).sum();
    limits::content_bytes(text.len() - removed + ranges.len() * new.len())?;
    let mut result = String::new();
    let mut done = 0;
    for range in ranges {
        result += &text[done..range.start];
        result += &new;
        done = range.end;
    }
    Ok(result + &text[done..])
}

fn matches(text: &str, old: &str, everywhere: bool) -> Vec<Range<usize>> {
    let mut starts: Vec<usize> = memmem::find_iter(text.as_bytes(), old).collect();
    // A second match may overlap the first.
    if let ([start], false) = (&starts[..], everywhere) {
        let next = start + 1;
        starts.extend(memmem::find(&text.as_bytes()[next..], old.as_bytes()).map(|at| next + at));
    }
    starts.iter().map(|at| *at..at + old.len()).collect()
}

/// Why an edit with these matches cannot be applied.
fn refusal_cause(text: &str, edit: &Replacement, matches: &[Range<usize>]) -> Option<String> {
    let count = matches.len();
    if count == 0 {
        let advice = advice(text, edit.old);
        return Some(format!("its oldText has 0 matches. {advice}"));
    }
    if count == 1 || edit.everywhere {
        return None;
    }
    let named = matches.iter().take(LINES_NAMED);
    let lines: Vec<usize> = named.map(|range| line_at(text, range.start)).collect();
    let more = if count > LINES_NAMED { " and more" } else { "" };
    Some(format!(
        "its oldText has {count} matches, on lines {}{more}. \
         Add surrounding text until it matches once, or set replaceAll.",
        listed(&lines)
    ))
}

/// The passage comes last and unquoted, so that it can be copied as it stands.
fn advice(text: &str, old: &str) -> String {
    const COPY: &str = "Read the entry and copy the text exactly, spaces included.";
    let Some(range) = nearest(text, old) else {
        return COPY.into();
    };
    let line = line_at(text, range.start);
    let passage = &text[range];
    if passage.len() > PASSAGE_BYTES {
        return format!("The nearest passage begins on line {line}. {COPY}");
    }
    // A model cannot see these, so it is told.
    let is_subtle = |c: &char| !c.is_ascii() && !c.is_alphanumeric();
    let mut unsent: Vec<char> = passage.chars().filter(is_subtle).collect();
    unsent.stable_sort_by(Ord::cmp);
    unsent.dedup();
    let unsent = unsent.into_iter().filter(|c| !old.contains(*c));
    let codes: Vec<String> = unsent
        .take(CHARACTERS_NAMED)
        .map(|c| format!("U+{:04X}", u32::from(c)))
        .collect();
    let note = if codes.is_empty() {
        String::new()
    } else {
        format!(", with {}", codes.join(", "))
    };
    format!(
        "The nearest passage is on line {line}{note}. If you meant it, copy it exactly:\n{passage}"
    )
}

/// `typed`, with CRLF if the line of `text` at `offset` (or else its last line) ends that way.
fn with_line_ends(typed: &str, text: &str, offset: usize) -> String {
    let line_end = text[offset..]
        .find('\n')
        .map(|at| offset + at)
        .or_else(|| text.rfind('\n'));
    if line_end.is_some_and(|at| text[..at].ends_with('\r')) {
        typed.replace("\r\n", "\n").replace('\n', "\r\n")
    } else {
        typed.into()
    }
}
