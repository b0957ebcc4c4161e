//! Cuts a passage into what a snippet shows whole: sentences, list items, table rows, lines of code.

use std::ops::Range;

pub const SNIPPET_CHARS: usize = 400;
/// Where a text with no space is cut.
pub const FRAGMENT_BYTES: usize = 96;

const ABBREVIATIONS: [&str; 14] = [
    "bzw", "ca", "Dr", "etc", "evtl", "ggf", "inkl", "max", "min", "Mr", "Nr", "St", "vgl", "vs",
];

/// In order, trimmed, and each fits into a snippet.
pub fn sentences(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    for block in split(text, 0..text.len(), b"\n\r", ends_block) {
        if is_item(&text[block.clone()]) && fits(&text[block.clone()]) {
            found.push(block);
            continue;
        }
        for sentence in split(text, block, b".!?", ends_sentence) {
            add_in_pieces(text, sentence, &[b";,}", b" \t\n\r"], &mut found);
        }
    }
    found
}

/// Whether this is short enough for a snippet.
pub fn fits(text: &str) -> bool {
    text.len() <= SNIPPET_CHARS || text.chars().nth(SNIPPET_CHARS).is_none()
}

/// Whether this only announces what follows it: a heading, a key, the line before a list.
pub fn is_lead_in(sentence: &str) -> bool {
    let is_rule = sentence.len() > 2 && sentence.bytes().all(|byte| b"|-: ".contains(&byte));
    let is_heading = sentence.starts_with('#') && sentence.trim_start_matches('#').starts_with(' ');
    let bare = sentence.trim_end_matches(['*', '_']);
    is_rule || is_heading || bare.ends_with([':', '{', '[', '(', '='])
}

/// Cuts what is too long at the first kind of mark, and what still is at the next.
fn add_in_pieces(text: &str, range: Range<usize>, marks: &[&[u8]], found: &mut Vec<Range<usize>>) {
    if fits(&text[range.clone()]) {
        return found.push(range);
    }
    if let [first, finer @ ..] = marks {
        for piece in split(text, range, first, is_outside_number) {
            add_in_pieces(text, piece, finer, found);
        }
        return;
    }
    let mut start = range.start;
    while start < range.end {
        let end = text.floor_char_boundary(range.end.min(start + FRAGMENT_BYTES));
        found.push(start..end);
        start = end;
    }
}

/// Cuts after each of the ASCII `marks` for which `is_end` holds of the piece so far and the rest.
fn split(
    text: &str,
    range: Range<usize>,
    marks: &[u8],
    is_end: impl Fn(&str, &str) -> bool,
) -> Vec<Range<usize>> {
    let mut pieces = Vec::new();
    let mut start = range.start;
    for (end, byte) in (range.start + 1..).zip(text[range.clone()].bytes()) {
        if marks.contains(&byte) && is_end(&text[start..end], &text[end..range.end]) {
            pieces.extend(trimmed(text, start..end));
            start = end;
        }
    }
    pieces.extend(trimmed(text, start..range.end));
    pieces
}

/// `None` if it is all space.
pub fn trimmed(text: &str, range: Range<usize>) -> Option<Range<usize>> {
    let rest =
        text[range.clone()].trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    let start = range.end - rest.len();
    (!rest.is_empty()).then(|| start..start + rest.trim_end().len())
}

fn is_outside_number(before: &str, after: &str) -> bool {
    !before.ends_with(',') || !after.starts_with(|c: char| c.is_ascii_digit())
}

/// A line end ends a block, unless it only wraps a paragraph.
fn ends_block(before: &str, after: &str) -> bool {
    if before.ends_with('\r') && after.starts_with('\n') {
        return false;
    }
    let block = before.trim();
    let next_line = after.trim_start_matches([' ', '\t']);
    let goes_on = block.ends_with(|c: char| c.is_alphanumeric() || ",)*`".contains(c));
    let is_prose = next_line.starts_with(|c: char| c.is_alphanumeric() || "(`„".contains(c));
    let first_word = || next_line.split_whitespace().next().unwrap_or_default();
    let is_key = || first_word().ends_with(':');
    !goes_on || !is_prose || is_item(next_line) || is_key() || block.starts_with('#')
}

fn is_item(line: &str) -> bool {
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_numbered = after_number.len() < line.len() && after_number.starts_with(". ");
    let marks = ["- ", "* ", "+ ", "|"];
    is_numbered || marks.iter().any(|mark| line.starts_with(mark))
}

fn ends_sentence(before: &str, after: &str) -> bool {
    let next = after.trim_start();
    if next.len() == after.len() || next.starts_with(char::is_lowercase) {
        return false;
    }
    let Some(sentence) = before.strip_suffix('.') else {
        return true;
    };
    let last_word = sentence.rsplit(|c: char| !c.is_alphanumeric()).next();
    let last_word = last_word.unwrap_or_default();
    // "z. B." and "am 12. Mai".
    let is_initial = last_word.chars().count() == 1;
    let is_ordinal = last_word.len() == 2 && last_word.bytes().all(|byte| byte.is_ascii_digit());
    !is_initial && !is_ordinal && !ABBREVIATIONS.contains(&last_word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_true_end_cuts() {
        let long = "x".repeat(SNIPPET_CHARS - 3);
        for expected in [
            &["Nr. Eins, z. B. am 12. Mai.", "Zwei"][..],
            &["Ein Satz\r\nin zwei Zeilen"],
            &["- Ein Punkt. Zwei Sätze"],
            &[&long, "1,5"],
        ] {
            let text = expected.join(" ");
            let found = sentences(&text).into_iter().map(|range| &text[range]);
            assert_eq!(found.collect::<Vec<_>>(), expected);
        }
        assert_eq!(sentences("rand: eng\nfarbe: rot").len(), 2);
    }
}
