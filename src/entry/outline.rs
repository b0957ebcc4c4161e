//! What a Markdown text says about itself: its headings, a title and a description.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use super::Frontmatter;
use super::limits::{Description, Title};

pub struct Heading {
    pub level: usize,
    pub text: String,
    /// From the heading to the next one of the same or a higher level.
    pub section: Range<usize>,
}

pub fn headings(text: &str) -> Vec<Heading> {
    let body = Frontmatter::skip(text);
    let skipped = text.len() - body.len();
    let mut found: Vec<Heading> = Vec::new();
    let mut open: Vec<usize> = Vec::new();
    let mut events = Parser::new(body).into_offset_iter();
    while let Some((event, range)) = events.next() {
        let Event::Start(Tag::Heading { level, .. }) = event else {
            continue;
        };
        let (level, start) = (level as usize, skipped + range.start);
        while let Some(ended) = open.pop_if(|index| found[*index].level >= level) {
            found[ended].section.end = start;
        }
        open.push(found.len());
        found.push(Heading {
            level,
            text: words(events.by_ref().map(|(event, _)| event)),
            section: start..text.len(),
        });
    }
    found
}

/// A title and a description from the frontmatter, else the first heading, else `name`.
/// They are derived, not typed by anyone, so they are shortened to fit.
pub fn describe(markdown: &str, name: &str) -> (String, String) {
    let front = Frontmatter::of(markdown);
    let heading = headings(markdown)
        .into_iter()
        .map(|heading| heading.text)
        .find(|text| !text.is_empty());
    let title = front
        .text("title")
        .or(heading.as_deref())
        .or(front.text("name"))
        .unwrap_or(name);
    let description = front
        .text("description")
        .or(heading.as_deref())
        .unwrap_or(title);
    (
        shorten(title, Title::MAX),
        shorten(description, Description::MAX),
    )
}

fn shorten(text: &str, max: usize) -> String {
    if text.chars().count() <= max {
        text.into()
    } else {
        text.chars().take(max - 1).chain(['…']).collect()
    }
}

fn words<'a>(events: impl Iterator<Item = Event<'a>>) -> String {
    let mut text = String::new();
    for event in events {
        match event {
            Event::Text(piece) | Event::Code(piece) | Event::InlineHtml(piece) => {
                text.push_str(&piece)
            }
            Event::SoftBreak | Event::HardBreak => text.push(' '),
            Event::End(TagEnd::Heading(_)) => break,
            _ => {}
        }
    }
    text
}
