//! Stored text as HTML that is safe whoever wrote it, and that shows all that an agent gets.

mod blocks;
mod links;
mod outline;
mod passage;
mod source;
mod tables;
#[cfg(test)]
mod tests;
pub mod writer;

use super::html::Html;
use super::language::Language;
use crate::entry::{Frontmatter, without_bom};
use crate::text::sections::{Format, heading_anchors, sections};
pub use links::Links;
pub use passage::passage;
use writer::{HtmlWriter, Marks};

pub struct Rendered {
    pub body: Html,
    /// Links to the sections of a long text.
    pub outline: Option<Html>,
}

/// Markdown, with its frontmatter as source above it. Past the limits all of it is source.
pub fn document(text: &str, links: &Links, language: Language) -> Rendered {
    let mut out = HtmlWriter::default();
    let frontmatter = &text[..text.len() - Frontmatter::skip(text).len()];
    if !without_bom(frontmatter).is_empty() {
        source::write(&mut out, frontmatter);
    }
    let all = sections(text, Format::Markdown);
    let headings = heading_anchors(&all);
    if blocks::write(&mut out, text, &headings, links, language).is_none() {
        return source(text, Format::Plain);
    }
    Rendered {
        body: out.finish(),
        outline: outline::list(text, &headings),
    }
}

/// Any text as it was typed, with an anchor on each line.
pub fn source(text: &str, format: Format) -> Rendered {
    let mut out = HtmlWriter::default();
    let has_anchors = source::write(&mut out, text);
    let outline = has_anchors
        .then(|| outline::of_lines(text, format))
        .flatten();
    Rendered {
        body: out.finish(),
        outline,
    }
}

/// A title or a summary, with its hidden characters shown.
pub fn visible(text: &str) -> Html {
    let mut out = HtmlWriter::default();
    out.text(text);
    out.finish()
}

/// The same, with the words that a search has found.
pub fn marked(text: &str, marks: Marks) -> Html {
    let mut out = HtmlWriter::marking(marks);
    out.text(text);
    out.finish()
}
