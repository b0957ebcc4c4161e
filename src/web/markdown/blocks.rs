//! Markdown's events as HTML. Raw HTML stays text, and what a renderer would drop becomes an aside.

use std::ops::Range;

use pulldown_cmark::{Alignment, BlockQuoteKind, CodeBlockKind, Event, LinkType, Tag, TagEnd};

use super::links::Links;
use super::tables::{self, MASKED_BAR};
use super::writer::HtmlWriter;
use crate::entry::Frontmatter;
use crate::entry::outline::{self, is_too_complex, parser};
use crate::text::sections::Section;
use crate::web::html::Html;
use crate::web::language::Language;
use crate::web::words::Word;

/// A few bytes of Markdown can expand to many elements.
const MAX_MARKUP_BYTES: usize = 8 << 20;
/// A longer word after a code fence is no language's name.
const LANGUAGE_BYTES: usize = 12;

/// Writes all of `text` but its frontmatter. `None` if the text is past the limits.
pub fn write(
    out: &mut HtmlWriter,
    text: &str,
    headings: &[(&Section, String)],
    links: &Links,
    language: Language,
) -> Option<()> {
    let body = Frontmatter::skip(text);
    if is_too_complex(body) {
        return None;
    }
    let masked = tables::mask_bars_in_code(body);
    let mut renderer = Renderer {
        out,
        links,
        body,
        body_start: text.len() - body.len(),
        is_masked: masked.is_some(),
        headings,
        language,
        shown_up_to: 0,
        open_leaves: 0,
        open_links: Vec::new(),
        in_code_block: false,
        table: Table::default(),
    };
    let parsed = outline::with_plain_heading_spaces(masked.as_deref().unwrap_or(body));
    for (event, range) in parser(&parsed).into_offset_iter() {
        renderer.track_position(&event, &range);
        renderer.event(event, range);
        if renderer.out.bytes() > MAX_MARKUP_BYTES {
            return None;
        }
    }
    renderer.show_definitions(body.len());
    Some(())
}

struct Renderer<'a, 'm> {
    out: &'a mut HtmlWriter<'m>,
    links: &'a Links<'a>,
    body: &'a str,
    body_start: usize,
    is_masked: bool,
    /// In the order of the text, each with its id.
    headings: &'a [(&'a Section, String)],
    language: Language,
    shown_up_to: usize,
    /// How many open elements hold no blocks.
    open_leaves: usize,
    open_links: Vec<OpenLink>,
    in_code_block: bool,
    table: Table,
}

struct OpenLink {
    end_tag: &'static str,
    /// Its title, and its target if that cannot be followed.
    aside: String,
}

#[derive(Default)]
struct Table {
    /// One for each column.
    alignments: Vec<Alignment>,
    in_head: bool,
    column: usize,
    row_end: usize,
}

impl Renderer<'_, '_> {
    /// The parser has no event for a link definition, so it is looked for between the blocks.
    fn track_position(&mut self, event: &Event, range: &Range<usize>) {
        let holds_blocks = |tag: TagEnd| {
            matches!(
                tag,
                TagEnd::BlockQuote(_) | TagEnd::List(_) | TagEnd::Item | TagEnd::FootnoteDefinition
            )
        };
        match event {
            Event::End(tag) if holds_blocks(*tag) => self.show_definitions(range.end),
            Event::End(_) => {
                self.open_leaves -= 1;
                self.mark_shown(range.end);
            }
            Event::Start(tag) => {
                self.show_definitions(range.start);
                if let Tag::FootnoteDefinition(_) = tag {
                    let label = self.body[range.clone()].find("]:").unwrap_or_default();
                    self.mark_shown(range.start + label + 1);
                }
                self.open_leaves += usize::from(!holds_blocks(tag.to_end()));
            }
            _ => {
                self.show_definitions(range.start);
                self.mark_shown(range.end);
            }
        }
    }

    fn mark_shown(&mut self, offset: usize) {
        self.shown_up_to = self.shown_up_to.max(offset);
    }

    fn show_definitions(&mut self, end: usize) {
        if self.open_leaves > 0 {
            return;
        }
        let skipped = self.body.get(self.shown_up_to..end).unwrap_or_default();
        if let Some(start) = skipped.find('[').filter(|_| skipped.contains("]:")) {
            self.out.tag(r#"<pre class="aside">"#);
            self.out.text(skipped[start..].trim_end());
            self.out.tag("</pre>\n");
        }
        self.mark_shown(end);
    }

    fn event(&mut self, event: Event, range: Range<usize>) {
        match event {
            Event::Start(tag) => self.start(tag, range),
            Event::End(tag) => self.end(tag, range),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                self.text(&text, self.in_code_block);
            }
            Event::Code(text) => {
                self.out.tag("<code>");
                self.text(&text, true);
                self.out.tag("</code>");
            }
            Event::FootnoteReference(label) => {
                self.out
                    .html(html!(r##"<sup><a href="#note:{}">"##, label.to_lowercase()));
                self.out.text(&label);
                self.out.tag("</a></sup>");
            }
            other => self.default_html(other),
        }
    }

    fn start(&mut self, tag: Tag, range: Range<usize>) {
        match tag {
            Tag::Heading { level, .. } => {
                let start = self.body_start + range.start;
                let found = self
                    .headings
                    .binary_search_by_key(&start, |(heading, _)| heading.range.start);
                self.out.html(match found {
                    Ok(index) => html!(r#"<{} id="{}">"#, level, self.headings[index].1),
                    Err(_) => html!("<{}>", level),
                });
            }
            Tag::CodeBlock(CodeBlockKind::Fenced(info)) => self.start_code(&info),
            Tag::CodeBlock(CodeBlockKind::Indented) | Tag::HtmlBlock => self.start_code(""),
            Tag::FootnoteDefinition(label) => {
                self.out.html(html!(
                    r#"<div class="footnote" id="note:{}"><sup>"#,
                    label.to_lowercase()
                ));
                self.out.text(&label);
                self.out.tag("</sup>");
            }
            Tag::Link {
                link_type: LinkType::Email,
                dest_url,
                ..
            } => {
                self.start_link(&format!("mailto:{dest_url}"), "", &range);
            }
            Tag::Link {
                dest_url, title, ..
            } => self.start_link(&dest_url, &title, &range),
            Tag::Image {
                dest_url, title, ..
            } => self.start_image(&dest_url, &title, &range),
            Tag::BlockQuote(Some(kind)) => self.start_alert(kind),
            Tag::Table(alignments) => {
                self.table = Table {
                    alignments,
                    in_head: true,
                    ..Table::default()
                };
                self.out.tag(r#"<div class="table"><table>"#);
            }
            Tag::TableRow => {
                self.table.column = 0;
                self.table.row_end = range.end;
                self.out.tag("<tr>");
            }
            Tag::TableCell => self.start_cell(),
            other => self.default_html(Event::Start(other)),
        }
    }

    fn end(&mut self, tag: TagEnd, range: Range<usize>) {
        match tag {
            TagEnd::CodeBlock | TagEnd::HtmlBlock => {
                self.in_code_block = false;
                self.out.tag("</code></pre>\n");
            }
            TagEnd::Link | TagEnd::Image => {
                if let Some(link) = self.open_links.pop() {
                    self.out.tag(link.end_tag);
                    self.out.aside(link.aside.trim());
                }
            }
            TagEnd::Table => self.out.tag("</tbody></table></div>\n"),
            TagEnd::TableHead => {
                self.table.in_head = false;
                self.default_html(Event::End(tag));
            }
            TagEnd::TableCell => self.end_cell(range.end),
            other => self.default_html(Event::End(other)),
        }
    }

    fn text(&mut self, text: &str, is_code: bool) {
        if self.is_masked {
            self.out.colored(&text.replace(MASKED_BAR, "|"), is_code);
        } else {
            self.out.colored(text, is_code);
        }
    }

    /// A quote that begins with `[!WARNING]` or the like.
    fn start_alert(&mut self, kind: BlockQuoteKind) {
        let (class, title) = match kind {
            BlockQuoteKind::Note => ("notice", Word::AlertNote),
            BlockQuoteKind::Tip => ("notice", Word::AlertTip),
            BlockQuoteKind::Important => ("caution", Word::AlertImportant),
            BlockQuoteKind::Warning => ("caution", Word::AlertWarning),
            BlockQuoteKind::Caution => ("problem", Word::AlertCaution),
        };
        self.out.html(html!(
            r#"<blockquote class="{}"><p><strong>{}</strong></p>"#,
            class,
            self.language.say(title)
        ));
    }

    /// Aligned by a class, since the CSP forbids inline styles.
    fn start_cell(&mut self) {
        self.out.tag(if self.table.in_head { "<th" } else { "<td" });
        self.out
            .tag(match self.table.alignments.get(self.table.column) {
                Some(Alignment::Center) => r#" class="center">"#,
                Some(Alignment::Right) => r#" class="right">"#,
                Some(Alignment::Left | Alignment::None) | None => ">",
            });
    }

    fn end_cell(&mut self, end: usize) {
        self.table.column += 1;
        if self.table.in_head {
            return self.out.tag("</th>");
        }
        // The parser drops cells past the last column.
        if self.table.column == self.table.alignments.len() {
            let surplus = self.body.get(end..self.table.row_end).unwrap_or_default();
            self.out
                .aside(surplus.trim_end().trim_end_matches('|').trim());
        }
        self.out.tag("</td>");
    }

    fn start_code(&mut self, info: &str) {
        let is_name = |c: char| c.is_ascii_alphanumeric() || "+#-".contains(c);
        if info.len() > LANGUAGE_BYTES || !info.chars().all(is_name) {
            self.out.aside(info);
        }
        self.in_code_block = true;
        self.out.tag("<pre><code>");
    }

    fn start_link(&mut self, url: &str, title: &str, range: &Range<usize>) {
        let is_in_link = !self.open_links.is_empty();
        let href = self.links.href(url).filter(|_| !is_in_link);
        let written = &self.body[range.clone()];
        let after_bracket = written.split_once('[').unwrap_or_default().1;
        let has_no_words = after_bracket.trim_start().starts_with(']');
        let mut link = OpenLink {
            end_tag: "",
            aside: title.into(),
        };
        if let Some(href) = href {
            self.out
                .html(html!(r#"<a href="{}" rel="noreferrer">"#, href));
            link.end_tag = "</a>";
            if has_no_words {
                self.out.text(url);
            }
        } else if !written.starts_with('<') {
            link.aside = format!("({url}) {title}");
        }
        self.open_links.push(link);
    }

    /// The text that stands for an image is shown beside it, not hidden in an attribute.
    fn start_image(&mut self, url: &str, title: &str, range: &Range<usize>) {
        let Some(source) = self.links.image_source(url) else {
            return self.start_link(url, title, range);
        };
        self.out.html(html!(
            r#"<img src="{}" alt="" loading="lazy"> <span class="aside">"#,
            source
        ));
        self.open_links.push(OpenLink {
            end_tag: "</span>",
            aside: title.into(),
        });
    }

    /// The parser's own HTML. Only for events that carry no user's text.
    fn default_html(&mut self, event: Event) {
        let mut markup = String::new();
        pulldown_cmark::html::push_html(&mut markup, std::iter::once(event));
        self.out.html(Html::trusted(markup));
    }
}
