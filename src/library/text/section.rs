//! Parts of a Markdown text, for agents that do not need all of it.

use unicode_normalization::UnicodeNormalization;

use crate::entry::outline::{Heading, headings};
use crate::entry::{Error, Result, quoted};

const HEADINGS_NAMED: usize = 30;

/// The headings, one a line.
pub fn outline(text: &str) -> String {
    headings(text)
        .iter()
        .map(|heading| marked(heading) + "\n")
        .collect()
}

/// From the heading `wanted` to the next one of its level. `wanted` is `Hero`, `## Hero`,
/// or `Home > Hero` where several are called the same.
pub fn section<'a>(text: &'a str, wanted: &str) -> Result<&'a str> {
    let all = headings(text);
    let mut found = named(text, &all, wanted);
    if let Some((outer, inner)) = wanted.rsplit_once(" > ").filter(|_| found.is_empty()) {
        let outer = named(text, &all, outer);
        found = named(text, &all, inner);
        found.retain(|inner| {
            outer
                .first()
                .is_some_and(|outer| outer.section.contains(&inner.section.start))
        });
    }
    let list = |headings: &mut dyn Iterator<Item = String>| {
        headings.take(HEADINGS_NAMED).collect::<Vec<_>>().join(", ")
    };
    match found[..] {
        [heading] => Ok(&text[heading.section.clone()]),
        [] => Err(Error::NotFound(format!(
            "There is no heading {}. The headings begin: [{}]. `outline: true` lists them all.",
            quoted(wanted),
            list(&mut all.iter().map(|heading| quoted(&marked(heading))))
        ))),
        _ => Err(Error::refused(format!(
            "{} headings are called {}, on lines {}. Name one as \"Parent heading > Heading\", or read the whole entry.",
            found.len(),
            quoted(wanted),
            list(&mut found.iter().map(|heading| {
                (text[..heading.section.start].matches('\n').count() + 1).to_string()
            }))
        ))),
    }
}

fn marked(heading: &Heading) -> String {
    format!("{} {}", "#".repeat(heading.level), heading.text)
}

/// By its words, with or without its marks, or by its line as written.
fn named<'a>(text: &str, all: &'a [Heading], wanted: &str) -> Vec<&'a Heading> {
    let plain = |name: &str| name.trim().nfc().collect::<String>().to_lowercase();
    let wanted = plain(wanted);
    let is_named = |heading: &&Heading| {
        let line = text[heading.section.clone()]
            .lines()
            .next()
            .unwrap_or_default();
        [
            &heading.text,
            &marked(heading),
            line,
            line.trim_start_matches('#'),
        ]
        .iter()
        .any(|name| plain(name) == wanted)
    };
    all.iter().filter(is_named).collect()
}
