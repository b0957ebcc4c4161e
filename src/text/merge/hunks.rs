//! One side's changes to the base.

use std::ops::Range;

use crate::text::diff::{Span, each_line, equal_bytes, line_count, spans};

/// Whole lines of the base, and what one side put in their place.
pub struct Hunk<'a> {
    pub base: Range<usize>,
    pub text: &'a str,
}

/// Among repeated lines, a diff can only guess which one came or went. So each hunk takes in
/// every place where its change could be, and hunks that then meet are one.
pub fn hunks<'a>(base: &str, side: &'a str) -> Vec<Hunk<'a>> {
    let spans = spans(base, side);
    if let Some(hunks) = in_place(base, side, &spans) {
        return hunks;
    }
    let mut hunks: Vec<Hunk> = Vec::new();
    let mut text_start = 0;
    for (index, Span { old, new }) in spans.iter().enumerate() {
        let floor = hunks.last().map_or(0, |hunk| hunk.base.end);
        let ceiling = spans
            .get(index + 1)
            .map_or(base.len(), |next| next.old.start);
        let room = (old.start - floor, ceiling - old.end);
        let (up, down) = match (old.is_empty(), new.is_empty()) {
            (true, _) => slack(side, new, room),
            (_, true) => slack(base, old, room),
            _ => (0, 0),
        };
        let mut start = old.start - up;
        match hunks.pop_if(|last| last.base.end == start) {
            Some(last) => start = last.base.start,
            None => text_start = new.start - up,
        }
        hunks.push(Hunk {
            base: start..old.end + down,
            text: &side[text_start..new.end + down],
        });
    }
    hunks
}

/// Line for line, if that takes no more changes than `spans`, which may have slipped by a line.
fn in_place<'a>(base: &str, side: &'a str, spans: &[Span]) -> Option<Vec<Hunk<'a>>> {
    if line_count(base) != line_count(side) {
        return None;
    }
    let mut changes_left: usize = spans
        .iter()
        .map(|span| line_count(&base[span.old.clone()]))
        .sum();
    let mut hunks: Vec<Hunk> = Vec::new();
    let mut base_end = 0;
    let mut side_end = 0;
    for (old, new) in each_line(base).zip(each_line(side)) {
        let start = base_end;
        base_end += old.len();
        side_end += new.len();
        if old != new {
            changes_left = changes_left.checked_sub(1)?;
            let last = hunks.pop_if(|last| last.base.end == start);
            let (start, earlier) =
                last.map_or((start, 0), |last| (last.base.start, last.text.len()));
            hunks.push(Hunk {
                base: start..base_end,
                text: &side[side_end - new.len() - earlier..side_end],
            });
        }
    }
    Some(hunks)
}

/// By how many bytes these lines could move up and down, within `room`, to the same effect.
fn slack(text: &str, lines: &Range<usize>, room: (usize, usize)) -> (usize, usize) {
    let top = lines.start - room.0;
    let bottom = lines.end + room.1;
    let upwards = |end: usize| each_line(&text[top..end]).rev();
    let downwards = |start: usize| each_line(&text[start..bottom]);
    (
        equal_bytes(upwards(lines.start), upwards(lines.end)),
        equal_bytes(downwards(lines.start), downwards(lines.end)),
    )
}
