//! Markdown as HTML that is safe whoever wrote it: raw HTML stays text, an image becomes a link,
//! and a link leads to the web, to mail or where the caller says.

use pulldown_cmark::{Alignment, CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::html::Html;
use super::view::verbatim;
use crate::entry::EntryId;

/// A few bytes can stand for many elements. A text with more than this is shown as it was typed.
const MAX_ELEMENTS: usize = 1 << 18;

/// `local` gives the address for a link without a scheme. With none, the link is only its text.
pub fn render(markdown: &str, local: impl Fn(&str) -> Option<String>) -> Html {
    let mut options = Options::ENABLE_STRIKETHROUGH;
    // The parser fills short rows with empty cells, before we can count them.
    let columns = markdown
        .split(['\n', '\r'])
        .map(|line| line.matches('|').count())
        .max()
        .unwrap_or_default();
    options.set(
        Options::ENABLE_TABLES,
        columns * markdown.matches(['\n', '\r']).count() <= MAX_ELEMENTS,
    );
    let mut events = Parser::new_ext(markdown, options).peekable();
    let mut is_linked = Vec::new();
    let mut budget = Budget::new(markdown);
    let safe = std::iter::from_fn(|| {
        let event = match events.next()? {
            Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
            Event::Start(Tag::HtmlBlock) => Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)),
            Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::CodeBlock),
            // Alignment would need an inline style, which the CSP forbids.
            Event::Start(Tag::Table(columns)) => {
                Event::Start(Tag::Table(vec![Alignment::None; columns.len()]))
            }
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                let href = address(&dest_url, &local).filter(|href| budget.allows(href));
                is_linked.push(href.is_some());
                let start = href.map(|href| html!(r#"<a href="{}" rel="noreferrer">"#, href));
                Event::InlineHtml(start.unwrap_or_default().into_string().into())
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                Event::InlineHtml(if is_linked.pop()? { "</a>" } else { "" }.into())
            }
            Event::Start(Tag::Heading {
                level,
                classes,
                attrs,
                ..
            }) => {
                let id = if let Some(Event::Text(text)) = events.peek() {
                    EntryId::from_name(text).ok()
                } else {
                    None
                };
                Event::Start(Tag::Heading {
                    level,
                    id: id.map(|id| id.to_string().into()),
                    classes,
                    attrs,
                })
            }
            other => other,
        };
        Some(event)
    });
    let mut markup = String::new();
    pulldown_cmark::html::push_html(&mut markup, safe.take(MAX_ELEMENTS));
    if events.next().is_none() {
        Html::trusted(markup)
    } else {
        verbatim(markdown)
    }
}

fn address(url: &str, local: impl Fn(&str) -> Option<String>) -> Option<String> {
    match url.split_once(':') {
        Some((scheme, _)) => ["http", "https", "mailto"]
            .contains(&&*scheme.to_ascii_lowercase())
            .then(|| url.into()),
        None if url.starts_with('#') => Some(url.into()),
        None => local(url),
    }
}

/// One long link that is referred to many times must not make a page many times its source.
struct Budget(usize);

impl Budget {
    fn new(markdown: &str) -> Self {
        Self(4 * markdown.len() + (64 << 10))
    }

    fn allows(&mut self, href: &str) -> bool {
        self.0 = self.0.saturating_sub(href.len());
        self.0 > 0
    }
}
