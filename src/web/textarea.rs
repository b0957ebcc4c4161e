//! A text's way through a browser's text field and back. The browser sends every line end as CRLF
//! and cannot hold a NUL, so what the writer left alone is taken from the stored text.

use crate::entry::without_bom;
use crate::text::diff::{Span, each_line, line_count, spans};
use crate::text::lines::with_lf;

const LINE_ENDS: [&str; 3] = ["\r\n", "\n", "\r"];
const STAND_IN_FOR_NUL: &str = "\u{fffd}";

/// The text as a field holds it.
pub fn shown(text: &str) -> String {
    with_lf(without_bom(text)).replace('\0', STAND_IN_FOR_NUL)
}

/// `stored`, with the changes that were typed into its field.
pub fn edited(stored: &str, typed: &str) -> String {
    let text = without_bom(stored);
    let stored_lines = lines(text);
    let before = shown(stored);
    let after = with_lf(typed);
    let usual_end = usual_end(&stored_lines);
    let restores_nul = text.contains('\0') && !text.contains(STAND_IN_FOR_NUL);

    let mut result = stored[..stored.len() - text.len()].to_owned();
    let mut rest = &stored_lines[..];
    let mut done = 0;
    for Span { old, new } in spans(&before, &after) {
        let (kept, changed) = rest.split_at(line_count(&before[done..old.start]));
        let (replaced, later) = changed.split_at(line_count(&before[old.clone()]));
        append(&mut result, &kept.concat());
        let mut replaced = replaced.iter();
        for line in each_line(&after[new]) {
            let end = replaced.next().and_then(|line| end_of(line));
            let mut line = line.replace('\n', end.unwrap_or(usual_end));
            if restores_nul {
                line = line.replace(STAND_IN_FOR_NUL, "\0");
            }
            append(&mut result, &line);
        }
        rest = later;
        done = old.end;
    }
    append(&mut result, &rest.concat());
    result
}

fn append(text: &mut String, more: &str) {
    // A CR and an LF of two lines would otherwise read as one line end.
    if text.ends_with('\r') && more.starts_with('\n') {
        text.push('\n');
    }
    text.push_str(more);
}

/// Each with its end, which may also be a lone CR.
fn lines(text: &str) -> Vec<&str> {
    let mut lines = Vec::new();
    let mut rest = text;
    while let Some(at) = rest.find(['\r', '\n']) {
        let width = if rest[at..].starts_with("\r\n") { 2 } else { 1 };
        let (line, after) = rest.split_at(at + width);
        lines.push(line);
        rest = after;
    }
    if !rest.is_empty() {
        lines.push(rest);
    }
    lines
}

fn end_of(line: &str) -> Option<&'static str> {
    LINE_ENDS.into_iter().find(|end| line.ends_with(end))
}

fn usual_end(lines: &[&str]) -> &'static str {
    let count = |end: &&str| {
        let ends = lines.iter().filter_map(|line| end_of(line));
        ends.filter(|found| found == end).count()
    };
    // The last of equals wins.
    let ends = ["\r", "\r\n", "\n"];
    ends.into_iter().max_by_key(count).unwrap_or("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every text of up to four of these pieces.
    fn texts(pieces: &[&str]) -> Vec<String> {
        let mut texts = vec![String::new()];
        for _ in 0..4 {
            let longer = texts
                .iter()
                .flat_map(|text| pieces.iter().map(move |piece| format!("{text}{piece}")));
            texts = longer.chain([String::new()]).collect();
        }
        texts
    }

    fn sent(text: &str) -> String {
        text.replace('\n', "\r\n")
    }

    #[test]
    fn unchanged_text_keeps_every_byte() {
        for stored in texts(&["a", "\n", "\r", "\r\n", "\0", "\u{feff}", "\u{fffd}"]) {
            assert_eq!(edited(&stored, &sent(&shown(&stored))), stored);
        }
    }

    #[test]
    fn the_result_reads_as_it_was_typed() {
        for stored in texts(&["a", "\n", "\r"]) {
            for typed in texts(&["a", "b", "\n"]) {
                assert_eq!(shown(&edited(&stored, &sent(&typed))), typed, "{stored:?}");
            }
        }
    }

    #[test]
    fn changed_lines_end_like_their_neighbours() {
        for (stored, typed, expected) in [
            ("", "a\nb\n", "a\nb\n"),
            ("a\r\nb", "a\nb\nc", "a\r\nb\r\nc"),
            ("a\rb\r", "a\nx\nb\n", "a\rx\rb\r"),
            ("a\nb\r\nc\n", "a\nB\nc\nd\n", "a\nB\r\nc\nd\n"),
            ("\u{feff}a\n", "x\na\n", "\u{feff}x\na\n"),
            ("a\0b\n", "A\u{fffd}b\n", "A\0b\n"),
        ] {
            assert_eq!(edited(stored, &sent(typed)), expected);
        }
    }
}
