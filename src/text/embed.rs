//! Preparing a document to stand among others in one Markdown text.

use pulldown_cmark::{CodeBlockKind, Event, Tag};

use crate::entry::Frontmatter;
use crate::entry::outline::{headings, is_too_complex, parser};

const BASE64_MARK: &str = ";base64,";
/// Shorter data, such as a one-pixel image in an example, is kept.
const LONGEST_DATA_KEPT: usize = 200;

/// Whether the first thing after the frontmatter is a heading that reads `title`.
pub fn opens_with_title(markdown: &str, title: &str) -> bool {
    let body = Frontmatter::skip(markdown).trim_start();
    // The second line can underline the first.
    let opening: String = body.split_inclusive('\n').take(2).collect();
    let words = |text: &str| {
        text.split_whitespace()
            .map(str::to_lowercase)
            .collect::<Vec<_>>()
    };
    let first = headings(&opening).into_iter().next();
    first.is_some_and(|heading| heading.start == 0 && words(&heading.text) == words(title))
}

/// Replaces the data in each long `data:image/png;base64,…` with its size.
pub fn without_inline_data(text: &str) -> String {
    let is_base64 = |c: char| c.is_ascii_alphanumeric() || "+/=%".contains(c);
    let mut pieces = text.split_inclusive(BASE64_MARK);
    let mut shown = String::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let rest = piece.trim_start_matches(is_base64);
        let length = piece.len() - rest.len();
        if length > LONGEST_DATA_KEPT {
            shown += &format!("[{} of inline data left out]{rest}", size(length));
        } else {
            shown += piece;
        }
    }
    shown
}

/// Rounded for people: `640 bytes` or `77 KB`.
pub fn size(bytes: usize) -> String {
    match bytes {
        0..1000 => format!("{bytes} bytes"),
        _ => format!("{} KB", (bytes + 500) / 1000),
    }
}

/// The line to append if the text ends inside a code fence, which would swallow what follows.
pub fn closing_fence(markdown: &str) -> Option<String> {
    if !markdown.contains("```") && !markdown.contains("~~~") {
        return None;
    }
    let (tag, start) = unclosed_block(markdown)?;
    let Tag::CodeBlock(CodeBlockKind::Fenced(_)) = tag else {
        return None;
    };
    let opening = markdown[start..].trim_start();
    let mark = opening.chars().next()?;
    let fence = &opening[..opening.len() - opening.trim_start_matches(mark).len()];
    let line_end = if markdown.ends_with('\n') { "" } else { "\n" };
    Some(format!("{line_end}{fence}\n"))
}

/// The code or HTML block that a heading after this text would be part of, and where it starts.
pub fn unclosed_block(markdown: &str) -> Option<(Tag<'static>, usize)> {
    if is_too_complex(markdown) {
        return None;
    }
    let continued = format!("{markdown}\n\n# next");
    let mut events = parser(&continued).into_offset_iter();
    events.find_map(|(event, range)| match event {
        Event::Start(tag @ (Tag::CodeBlock(_) | Tag::HtmlBlock))
            if range.end == continued.len() =>
        {
            Some((tag.into_static(), range.start))
        }
        _ => None,
    })
}
