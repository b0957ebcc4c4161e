//! What a Markdown text says about itself: its headings, a title and a description.

use std::collections::HashMap;

use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::Frontmatter;
use super::limits::{Description, Title};

pub struct Heading {
    pub level: usize,
    pub text: String,
    pub start: usize,
}

pub fn headings(text: &str) -> Vec<Heading> {
    let body = Frontmatter::skip(text);
    let skipped = text.len() - body.len();
    let mut found = Vec::new();
    let mut events = Parser::new(body).into_offset_iter();
    while let Some((event, range)) = events.next() {
        if let Event::Start(Tag::Heading { level, .. }) = event {
            found.push(Heading {
                level: level as usize,
                text: words(events.by_ref().map(|(event, _)| event)),
                start: skipped + range.start,
            });
        }
    }
    found
}

/// The id that GitHub gives each of these headings, so that links written for it work here.
pub fn anchors(headings: &[Heading]) -> Vec<String> {
    let mut repeats: HashMap<String, usize> = HashMap::new();
    let mut anchors = Vec::new();
    for heading in headings {
        let slug = slug(&heading.text);
        let mut anchor = slug.clone();
        while repeats.contains_key(&anchor) {
            let count = repeats.entry(slug.clone()).or_default();
            *count += 1;
            anchor = format!("{slug}-{count}");
        }
        repeats.insert(anchor.clone(), 0);
        anchors.push(anchor);
    }
    anchors
}

fn slug(heading: &str) -> String {
    let lowercase = heading.to_lowercase();
    let kept = lowercase
        .nfc()
        .filter(|c| c.is_alphanumeric() || is_combining_mark(*c) || matches!(c, ' ' | '-' | '_'));
    kept.map(|c| if c == ' ' { '-' } else { c }).collect()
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
