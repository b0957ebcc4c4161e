//! A whole diff as HTML. Unchanged text is folded away, but no change ever is.

use std::ops::Range;
use std::time::Instant;

use super::html::Html;
use super::language::Language;
use super::markdown::writer::HtmlWriter;
use super::words::Word;
use crate::entry::warning::is_invisible;
use crate::text::diff::{Span, TIME_LIMIT, bytes_of, each_line, line_count, spans, word_spans};

const CONTEXT_LINES: usize = 3;
/// Of a long stretch between two changes in a line, this much stays on each side.
const CONTEXT_BYTES: usize = 300;
/// Later changes are shown as one, together with what lies between them.
const MAX_CHANGES: usize = 5_000;
/// Past this, all lines of a passage share one row, with one line number.
const MAX_ROWS: usize = 20_000;

pub fn render(old: &str, new: &str, language: Language) -> Html {
    let mut writer = DiffWriter {
        out: HtmlWriter::default(),
        language,
        rows_left: MAX_ROWS,
        old_line: 1,
        new_line: 1,
    };
    let deadline = Instant::now() + TIME_LIMIT;
    let mut done = 0;
    writer.out.tag(r#"<div class="diff">"#);
    for (index, change) in changes(old, new).into_iter().enumerate() {
        writer.unchanged(&new[done..change.new.start], index > 0, true);
        done = change.new.end;
        writer.changed(&old[change.old], &new[change.new], deadline);
    }
    writer.unchanged(&new[done..], old != new, false);
    writer.out.tag("</div>");
    writer.out.finish()
}

fn changes(old: &str, new: &str) -> Vec<Span> {
    let mut changes = spans(old, new);
    let surplus = changes.split_off(changes.len().min(MAX_CHANGES));
    if let (Some(first), Some(last)) = (surplus.first(), surplus.last()) {
        changes.push(Span {
            old: first.old.start..last.old.end,
            new: first.new.start..last.new.end,
        });
    }
    changes
}

#[derive(Clone, Copy, PartialEq)]
enum RowKind {
    Same,
    Removed,
    Added,
}

struct DiffWriter<'a> {
    out: HtmlWriter<'a>,
    language: Language,
    rows_left: usize,
    old_line: usize,
    new_line: usize,
}

impl DiffWriter<'_> {
    fn unchanged(&mut self, text: &str, follows_change: bool, precedes_change: bool) {
        let context = |is_wanted: bool| if is_wanted { CONTEXT_LINES } else { 0 };
        let start = bytes_of(context(follows_change), each_line(text));
        let tail = bytes_of(context(precedes_change), each_line(&text[start..]).rev());
        let middle = &text[start..text.len() - tail];
        if line_count(middle) <= CONTEXT_LINES {
            return self.rows(RowKind::Same, text, &[]);
        }
        self.rows(RowKind::Same, &text[..start], &[]);
        let lines = self.language.number(line_count(middle));
        let summary = self.language.fill(Word::UnchangedLines, &[&lines]);
        self.out.html(html!(
            r#"<details class="fold"><summary>{}</summary>"#,
            summary
        ));
        self.rows(RowKind::Same, middle, &[]);
        self.out.tag("</details>");
        self.rows(RowKind::Same, &text[text.len() - tail..], &[]);
    }

    fn changed(&mut self, old: &str, new: &str, deadline: Instant) {
        let marks = changed_words(old, new, deadline);
        let (removed, added): (Vec<_>, Vec<_>) =
            marks.into_iter().map(|span| (span.old, span.new)).unzip();
        self.rows(RowKind::Removed, old, &removed);
        self.rows(RowKind::Added, new, &added);
        if old.ends_with('\n') != new.ends_with('\n') && !old.is_empty() && !new.is_empty() {
            self.out
                .tag(r#"<div class="same"><span class="number"></span><span class="sign"></span>"#);
            self.out.aside(self.language.say(Word::NoLineEnd));
            self.out.tag("</div>\n");
        }
    }

    /// `marks` are ranges of `text`, in order.
    fn rows(&mut self, kind: RowKind, text: &str, mut marks: &[Range<usize>]) {
        let Some(rows_left) = self.rows_left.checked_sub(line_count(text)) else {
            return self.row(kind, text, 0..text.len(), marks);
        };
        self.rows_left = rows_left;
        let mut start = 0;
        for line in each_line(text) {
            marks = &marks[marks.partition_point(|mark| mark.end < start)..];
            self.row(kind, text, start..start + line.len(), marks);
            start += line.len();
        }
    }

    fn row(&mut self, kind: RowKind, text: &str, row: Range<usize>, marks: &[Range<usize>]) {
        let (class, sign, number, mark_tags) = match kind {
            RowKind::Same => ("same", "", self.new_line, ("", "")),
            RowKind::Removed => ("removed", "−", self.old_line, ("<del>", "</del>")),
            RowKind::Added => ("added", "+", self.new_line, ("<ins>", "</ins>")),
        };
        self.out.html(html!(
            r#"<div class="{}"><span class="number">{}</span><span class="sign">{}</span><span class="text">"#,
            class, number, sign
        ));
        let mut done = row.start;
        for mark in marks.iter().take_while(|mark| mark.start < row.end) {
            let mark = mark.start.max(row.start)..mark.end.min(row.end);
            self.beside_marks(&text[done..mark.start]);
            if !mark.is_empty() {
                self.out.tag(mark_tags.0);
                self.revealed(&text[mark.clone()], is_unseen_change);
                self.out.tag(mark_tags.1);
            }
            done = mark.end;
        }
        match kind {
            _ if done > row.start => self.beside_marks(&text[done..row.end]),
            RowKind::Same => self.out.text(&text[row.clone()].replace("\r\n", "\n")),
            RowKind::Removed | RowKind::Added => self.plain(&text[row.clone()]),
        }
        self.out.tag("</span></div>\n");
        let lines = line_count(&text[row]);
        self.old_line += if kind == RowKind::Added { 0 } else { lines };
        self.new_line += if kind == RowKind::Removed { 0 } else { lines };
    }

    /// The unchanged part of a changed line. A long one is shortened.
    fn beside_marks(&mut self, text: &str) {
        if text.len() <= 4 * CONTEXT_BYTES {
            return self.plain(text);
        }
        self.plain(&text[..text.floor_char_boundary(CONTEXT_BYTES)]);
        self.out.tag(r#"<span class="gap"> … </span>"#);
        self.plain(&text[text.floor_char_boundary(text.len() - CONTEXT_BYTES)..]);
    }

    fn plain(&mut self, text: &str) {
        self.revealed(&text.replace("\r\n", "\n"), |c| {
            is_invisible(c) || c == '\r'
        });
    }

    fn revealed(&mut self, text: &str, is_shown: fn(char) -> bool) {
        self.out
            .revealing(text, text.char_indices().filter(|(_, c)| is_shown(*c)));
    }
}

/// A no-break space in place of a plain one would look like no change at all.
fn is_unseen_change(c: char) -> bool {
    is_invisible(c) || (c.is_whitespace() && !matches!(c, ' ' | '\n' | '\t'))
}

/// Across all lines of a change, so that text which was only wrapped anew is not marked.
fn changed_words(old: &str, new: &str, deadline: Instant) -> Vec<Span> {
    if old.is_empty() || new.is_empty() {
        return Vec::new();
    }
    let mut marks: Vec<Span> = Vec::new();
    for span in word_spans(old, new, deadline) {
        match marks.last_mut() {
            // A changed phrase is one mark, not one for each word.
            Some(last) if &old[last.old.end..span.old.start] == " " => {
                last.old.end = span.old.end;
                last.new.end = span.new.end;
            }
            _ => marks.push(span),
        }
    }
    marks
}

#[cfg(test)]
mod tests {
    use super::*;

    fn page(old: &str, new: &str) -> String {
        render(old, new, Language::German).into_string()
    }

    #[test]
    fn changed_words_are_marked_and_the_rest_is_folded() {
        let same = "gleich\n".repeat(10);
        let page = page(
            &format!("{same}Links sind <rot> und groß\n"),
            &format!("{same}Links sind <grün> und groß\n"),
        );
        assert!(page.contains("<summary>7 unveränderte Zeilen</summary>"));
        assert!(page.contains(r#">11</span><span class="sign">−</span><span class="text">Links sind &lt;<del>rot</del>&gt;"#));
        assert!(page.contains("&lt;<ins>grün</ins>&gt; und groß\n"));
    }

    #[test]
    fn no_change_is_invisible() {
        for (old, new, shown) in [
            ("a\n", "a\nb\u{e0041}\n", "U+E0041"),
            ("Fußzeile\n", "Fuß\u{ad}zeile\n", "U+00AD"),
            ("16 px\n", "16\u{a0}px\n", "U+00A0"),
            ("a\n", "a\r\n", "U+000D"),
            ("a\n", "a", "ohne Zeilenende"),
        ] {
            assert!(page(old, new).contains(shown), "{new:?}");
        }
        assert!(!page("a\r\n", "b\r\n").contains("U+000D"));
    }

    #[test]
    fn no_change_is_out_of_reach() {
        let minified: String = (0..2400).map(|n| format!(".c{n}{{top:{n}px}}")).collect();
        let one_word = page(&minified, &minified.replace("top:2000px", "top:auto"));
        assert!(one_word.contains("<del>2000px</del>") && one_word.contains("<ins>auto</ins>"));
        assert!(one_word.len() < 4000, "{}", one_word.len());

        let reformatted = minified.replace('}', "}\n") + "neu\n";
        assert!(page(&minified, &reformatted).contains("neu\n</ins>"));

        let numbered = |word: &str| -> String {
            (0..MAX_CHANGES + 9)
                .map(|n| format!("{n}\n{word}{n}\n"))
                .collect()
        };
        assert!(
            page(&numbered("alt"), &numbered("neu")).contains(&format!("neu{}", MAX_CHANGES + 8))
        );
    }
}
