//! Cuts a text into the pieces that are ranked: its sections, and the long ones further.

use std::ops::Range;

use super::words::words;
use crate::text::sections::{Format, Section};

const PASSAGE_BYTES: usize = 1500;
/// A passage is also found by so many words of the headings or keys above it.
pub const PATH_WORDS: usize = 12;
/// About what the index spends on a section, beside its name.
const SECTION_COST: usize = 64;
/// A text's sections may cost as much as the text so far, and this much more.
const ALLOWANCE: usize = 2048;

pub struct PassageSpan {
    pub range: Range<usize>,
    /// An index into the text's sections. `None` outside all of them.
    pub section: Option<usize>,
}

/// In order, and at least one.
pub fn passages(text: &str, format: Format, sections: &[Section]) -> Vec<PassageSpan> {
    let mut passages = Vec::new();
    let mut add = |range: Range<usize>, section: Option<usize>| {
        let pieces = cut(text, range).filter(|piece| words(&text[piece.clone()]).next().is_some());
        passages.extend(pieces.map(|range| PassageSpan { range, section }));
    };
    let mut open: Vec<usize> = Vec::new();
    let mut done = 0;
    for next in ranked(format, sections).into_iter().map(Some).chain([None]) {
        let parent = next.and_then(|next| sections[next].parent);
        while let Some(ended) = open.pop_if(|open| Some(*open) != parent) {
            let end = sections[ended].range.end.max(done);
            add(done..end, Some(ended));
            done = end;
        }
        let start = next.map_or(text.len(), |next| sections[next].range.start.max(done));
        if !next.is_some_and(|next| is_only_a_label(text, done..start, sections, next)) {
            add(done..start, parent);
        }
        done = start;
        open.extend(next);
    }
    if passages.is_empty() {
        passages.push(PassageSpan {
            range: 0..text.floor_char_boundary(PASSAGE_BYTES),
            section: None,
        });
    }
    passages
}

/// A section's heading or key, then those of its parents, one a line and up to `PATH_WORDS`.
pub fn path(sections: &[Section], section: Option<usize>) -> String {
    let mut path: String = labels(sections, section)
        .flat_map(|label| [label, "\n"])
        .collect();
    let first_left_out = words(&path).nth(PATH_WORDS);
    path.truncate(first_left_out.map_or(path.len(), |word| word.start));
    path
}

fn labels(sections: &[Section], section: Option<usize>) -> impl Iterator<Item = &str> {
    let outwards = std::iter::successors(section, |inner| sections[*inner].parent);
    outwards.map(|section| sections[section].label.as_str())
}

/// The sections that are ranked by themselves. The others count as text of their parent.
fn ranked(format: Format, sections: &[Section]) -> Vec<usize> {
    let mut ranked = Vec::new();
    let mut spent = 0;
    for (number, section) in sections.iter().enumerate() {
        let may_leave_parent = section.parent.is_none_or(|parent| {
            !sections[parent].is_token && ranked.binary_search(&parent).is_ok()
        });
        // A key with a plain value says more among its neighbours, unless they are very many.
        let is_ranked = match format {
            Format::Markdown | Format::AsciiDoc => section.is_heading() || section.has_children,
            Format::Json | Format::Yaml => {
                let is_large = |parent: usize| sections[parent].range.len() > PASSAGE_BYTES;
                section.has_children || section.parent.is_none_or(is_large)
            }
            Format::Css | Format::Plain => !section.is_variable(),
        };
        let cost = SECTION_COST + section.name.len();
        if may_leave_parent && is_ranked && spent + cost <= ALLOWANCE + section.range.start {
            spent += cost;
            ranked.push(number);
        }
    }
    ranked
}

/// Whether `range` is just the heading or key above `child`, whose path has all its words.
fn is_only_a_label(text: &str, range: Range<usize>, sections: &[Section], child: usize) -> bool {
    let Some(parent) = sections[child].parent.map(|parent| &sections[parent]) else {
        return false;
    };
    range.start == parent.range.start
        && words(&text[range]).count() == words(&parent.label).count()
        && labels(sections, Some(child)).flat_map(words).count() <= PATH_WORDS
}

/// Pieces of at most `PASSAGE_BYTES`, unless one word is longer.
fn cut(text: &str, mut rest: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    std::iter::from_fn(move || {
        let start = rest.start;
        rest.start += first_piece(&text[rest.clone()]);
        (start < rest.start).then_some(start..rest.start)
    })
}

fn first_piece(text: &str) -> usize {
    if text.len() <= PASSAGE_BYTES {
        return text.len();
    }
    // The last piece must not be tiny.
    let limit = text.floor_char_boundary(PASSAGE_BYTES.min(text.len() - PASSAGE_BYTES / 5));
    let earliest = text.floor_char_boundary(PASSAGE_BYTES / 4);
    let breaks = [
        "\n\n", "\n\r\n", ".\n", ".\r\n", "\n", "\r", ". ", "}", ";", ", ", " ",
    ];
    let at_a_break = breaks.iter().find_map(|mark| {
        let at = text[earliest..limit].rfind(mark)?;
        Some(earliest + at + mark.len())
    });
    at_a_break.unwrap_or_else(|| {
        let mut ends = words(text).map(|word| word.end);
        ends.find(|end| *end >= limit).unwrap_or(text.len())
    })
}
