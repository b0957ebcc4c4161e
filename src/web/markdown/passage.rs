//! A piece of a text, as a search shows it.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Tag};

use super::blocks;
use super::links::Links;
use super::writer::{HtmlWriter, Marks};
use crate::entry::Frontmatter;
use crate::entry::outline::{is_too_complex, parser};
use crate::text::sections::Format;
use crate::web::html::Html;
use crate::web::language::Language;

/// Rendered if it is Markdown, and else as it was typed.
pub fn passage(
    whole: &str,
    range: Range<usize>,
    format: Format,
    marks: Marks,
    links: &Links,
    language: Language,
) -> Html {
    if format == Format::Markdown
        && let Some(markdown) = standalone(whole, &range)
    {
        let mut out = HtmlWriter::marking(marks);
        if blocks::write(&mut out, &markdown, &[], links, language).is_some() {
            return out.finish();
        }
    }
    let mut out = HtmlWriter::marking(marks);
    out.tag(r#"<pre class="wrap">"#);
    out.colored(&whole[range].replace('\r', ""), true);
    out.tag("</pre>");
    out.finish()
}

/// Markdown that reads by itself as the piece does in its place. `None` for frontmatter, and past the limits.
fn standalone(whole: &str, range: &Range<usize>) -> Option<String> {
    let body = Frontmatter::skip(whole);
    let start = range.start.checked_sub(whole.len() - body.len())?;
    if is_too_complex(body) {
        return None;
    }
    let opening = opening_lines(&body[..start + range.len()], start);
    // The line end in front keeps a `---` from being read as frontmatter.
    Some(format!("\n{opening}{}", &whole[range.clone()]))
}

/// The fence or the table's head, if `start` lies inside a code block or a table.
fn opening_lines(markdown: &str, start: usize) -> String {
    let events = parser(markdown).into_offset_iter();
    let mut around = events.filter(|(_, range)| range.start < start && start < range.end);
    let opening = around.find_map(|(event, range)| match event {
        Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => Some((range.start, 1)),
        Event::Start(Tag::Table(_)) => Some((range.start, 2)),
        _ => None,
    });
    let (from, count) = opening.unwrap_or_default();
    markdown[from..start]
        .split_inclusive('\n')
        .take(count)
        .collect()
}
