//! Diffs of lines and of words, bounded in time and size.

use std::ops::Range;
use std::time::{Duration, Instant};

use similar::algorithms::{Capture, Compact, Replace, myers};
use similar::{DiffOp, DiffTag};

use crate::entry::{Body, Target};
use crate::text::lines::is_open_ended;

/// Past this, the diff is still right but no longer the shortest.
pub const TIME_LIMIT: Duration = Duration::from_millis(300);
/// From the first change to the last. More lines than this count as one change.
const MAX_LINES: usize = 200_000;
const MAX_WORDS: usize = 100_000;
const CONTEXT_LINES: usize = 3;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct LineCounts {
    pub added: usize,
    pub removed: usize,
}

/// Bytes of the old text, and those of the new one that took their place.
#[derive(Debug, Clone)]
pub struct Span {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// The whole lines in which the texts differ.
pub fn spans(old: &str, new: &str) -> Vec<Span> {
    piece_spans(old, new, each_line, MAX_LINES, Instant::now() + TIME_LIMIT)
}

/// The words in which the texts differ.
pub fn word_spans(old: &str, new: &str, deadline: Instant) -> Vec<Span> {
    piece_spans(old, new, each_word, MAX_WORDS, deadline)
}

/// Past `limit` pieces or the deadline, all from the first difference to the last is one span.
fn piece_spans<'a, Pieces: DoubleEndedIterator<Item = &'a str>>(
    old: &'a str,
    new: &'a str,
    split: fn(&'a str) -> Pieces,
    limit: usize,
    deadline: Instant,
) -> Vec<Span> {
    let outer = differing_span(old, new, split);
    let old: Vec<&str> = split(&old[outer.old.clone()]).take(limit + 1).collect();
    let new: Vec<&str> = split(&new[outer.new.clone()]).take(limit + 1).collect();
    if old.len().max(new.len()) > limit || Instant::now() > deadline {
        return vec![outer];
    }
    let bytes = |pieces: &[&str]| pieces.iter().map(|piece| piece.len()).sum::<usize>();
    let mut spans = Vec::new();
    let mut old_at = outer.old.start;
    let mut new_at = outer.new.start;
    for op in compare(&old, &new, deadline) {
        let span = Span {
            old: old_at..old_at + bytes(&old[op.old_range()]),
            new: new_at..new_at + bytes(&new[op.new_range()]),
        };
        old_at = span.old.end;
        new_at = span.new.end;
        if op.tag() != DiffTag::Equal {
            spans.push(span);
        }
    }
    spans
}

pub fn count(old: &str, new: &str) -> LineCounts {
    let mut counts = LineCounts::default();
    for span in spans(old, new) {
        counts.removed += line_count(&old[span.old]);
        counts.added += line_count(&new[span.new]);
    }
    counts
}

pub fn line_count(text: &str) -> usize {
    memchr::memchr_iter(b'\n', text.as_bytes()).count() + usize::from(is_open_ended(text))
}

/// Each line keeps its line end.
pub fn each_line(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split_inclusive('\n')
}

/// The length of the first `count` of these lines.
pub fn bytes_of<'a>(count: usize, lines: impl Iterator<Item = &'a str>) -> usize {
    lines.take(count).map(str::len).sum()
}

/// Runs of letters and digits, runs of spaces, and each other character.
fn each_word(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || !byte.is_ascii();
    let runs = text
        .as_bytes()
        .chunk_by(move |a, b| (is_in_word(a) && is_in_word(b)) || [*a, *b] == *b"  ");
    // A run ends only next to an ASCII byte, so each is valid UTF-8.
    runs.filter_map(|run| str::from_utf8(run).ok())
}

/// All but the pieces that both texts begin and end with.
fn differing_span<'a, Pieces: DoubleEndedIterator<Item = &'a str>>(
    old: &'a str,
    new: &'a str,
    split: fn(&'a str) -> Pieces,
) -> Span {
    let start = equal_bytes(split(old), split(new));
    let tail = equal_bytes(split(&old[start..]).rev(), split(&new[start..]).rev());
    Span {
        old: start..old.len() - tail,
        new: start..new.len() - tail,
    }
}

/// The length of the pieces that both sides begin with.
pub fn equal_bytes<'a>(
    old: impl Iterator<Item = &'a str>,
    new: impl Iterator<Item = &'a str>,
) -> usize {
    let equal = old.zip(new).take_while(|(old, new)| old == new);
    equal.map(|(piece, _)| piece.len()).sum()
}

fn is_too_long(text: &str) -> bool {
    line_count(text) > MAX_LINES
}

/// Myers by name: `similar`'s shortcuts would link all its other algorithms too.
fn compare(old: &[&str], new: &[&str], deadline: Instant) -> Vec<DiffOp> {
    let mut hook = Compact::new(Replace::new(Capture::new()), old, new);
    let Ok(()) = myers::diff_deadline(
        &mut hook,
        old,
        0..old.len(),
        new,
        0..new.len(),
        Some(deadline),
    );
    hook.into_inner().into_inner().into_ops()
}

/// A unified diff.
pub struct Diff {
    pub text: String,
    pub lines: LineCounts,
    /// If so, the text ends with a line that says it.
    pub truncated: bool,
}

impl Diff {
    pub fn between(target: &Target, from: &Body, to: &Body, max_bytes: usize) -> Self {
        let mut diff = Self {
            text: String::new(),
            lines: LineCounts::default(),
            truncated: false,
        };
        if from.revision != to.revision {
            diff.text += &format!("--- {target}\t{}\n", from.revision.short());
            diff.text += &format!("+++ {target}\t{}\n", to.revision.short());
            diff.add_hunks(&from.text, &to.text, max_bytes);
        }
        diff
    }

    fn add_hunks(&mut self, old: &str, new: &str, max_bytes: usize) {
        let span = compared_span(old, new);
        if is_too_long(&old[span.old.clone()]) || is_too_long(&new[span.new.clone()]) {
            self.lines = count(old, new);
            return self.cut(&format!(
                "{MAX_LINES} lines from the first change to the last"
            ));
        }
        let skipped_lines = line_count(&old[..span.old.start]);
        let deadline = Instant::now() + TIME_LIMIT;
        let old: Vec<&str> = each_line(&old[span.old]).collect();
        let new: Vec<&str> = each_line(&new[span.new]).collect();
        let ops = compare(&old, &new, deadline);
        for op in ops.iter().filter(|op| op.tag() != DiffTag::Equal) {
            self.lines.removed += op.old_range().len();
            self.lines.added += op.new_range().len();
        }
        for hunk in similar::group_diff_ops(ops, CONTEXT_LINES) {
            self.text += &hunk_text(&hunk, &old, &new, skipped_lines);
            if self.text.len() > max_bytes {
                self.text.truncate(self.text.floor_char_boundary(max_bytes));
                return self.cut(&format!("{max_bytes} bytes"));
            }
        }
    }

    fn cut(&mut self, limit: &str) {
        self.text += &format!("\n[The diff is cut here, at its limit of {limit}.]\n");
        self.truncated = true;
    }
}

/// The whole of both texts if the limit allows, else what differs and its context.
fn compared_span(old: &str, new: &str) -> Span {
    if !is_too_long(old) && !is_too_long(new) {
        return Span {
            old: 0..old.len(),
            new: 0..new.len(),
        };
    }
    let span = differing_span(old, new, each_line);
    let before = bytes_of(CONTEXT_LINES, each_line(&old[..span.old.start]).rev());
    let after = bytes_of(CONTEXT_LINES, each_line(&old[span.old.end..]));
    Span {
        old: span.old.start - before..span.old.end + after,
        new: span.new.start - before..span.new.end + after,
    }
}

/// `similar`'s own printer would omit a length of 1, and take a final CR for a line end.
/// Either would change what clients get.
fn hunk_text(hunk: &[DiffOp], old: &[&str], new: &[&str], skipped_lines: usize) -> String {
    let span = |range: fn(&DiffOp) -> Range<usize>| {
        let ranges = || hunk.iter().map(range);
        let first = ranges().find(|range| !range.is_empty());
        let start = first.map_or(0, |range| range.start + 1) + skipped_lines;
        format!(
            "{start},{}",
            ranges().map(|range| range.len()).sum::<usize>()
        )
    };
    let mut text = format!(
        "@@ -{} +{} @@\n",
        span(DiffOp::old_range),
        span(DiffOp::new_range)
    );
    for line in hunk.iter().flat_map(|op| op.iter_changes(old, new)) {
        text += &format!("{}{}", line.tag(), line.value());
        if !line.value().ends_with('\n') {
            text += "\n\\ No newline at end of file\n";
        }
    }
    text
}
