//! The parts of a text, for readers that do not need all of it: Markdown and AsciiDoc by
//! heading, JSON, YAML and frontmatter by key path, CSS by selector or variable.

mod asciidoc;
mod css;
mod find;
mod json;
mod outline;
#[cfg(test)]
mod tests;
mod tree;
mod yaml;

use super::lines::line_at;
use crate::entry::outline::{anchors, headings};
use crate::entry::{Error, Frontmatter, Result, without_bom};
pub use tree::{Format, Section};
use tree::{Tree, folded};

/// An outline of keys or selectors can be longer than its text, since each line is a whole path.
const OUTLINE_BYTES: usize = 32 << 10;

/// Every section, in the order of the text. A section's range holds those of its children.
pub fn sections(text: &str, format: Format) -> Vec<Section> {
    parse(text, format).0
}

/// The sections, and what to tell a reader if a fault in the text hides some.
fn parse(text: &str, format: Format) -> (Vec<Section>, Option<String>) {
    let start = text.len() - without_bom(text).len();
    let mut tree = Tree::default();
    match format {
        Format::Markdown => {
            if let Some(block) = Frontmatter::block(text) {
                yaml::read(text, block, &mut tree);
            }
            tree.add_headings(headings(text), text.len());
        }
        Format::AsciiDoc => tree.add_headings(asciidoc::headings(text, start), text.len()),
        Format::Json => json::read(text, &mut tree),
        Format::Yaml => yaml::read(text, start..text.len(), &mut tree),
        Format::Css => css::read(text, start, &mut tree),
        Format::Plain => {}
    }
    let notice = tree.fault.map(|offset| {
        let line = line_at(text, offset);
        let hint = match text.lines().nth(line - 1) {
            Some(line) if line.contains('\t') => ": indent with spaces, not tabs",
            _ => "",
        };
        format!("The YAML is not valid on line {line}{hint}. Keys from there on may be missing.")
    });
    (tree.finish(), notice)
}

/// An outline or a section, and what its reader should know.
pub struct TextPart {
    pub text: String,
    pub notices: Vec<String>,
}

/// The section that `wanted` names: by its `name`, or by anything else that fits only one.
/// A word that fits both a heading and a key of the frontmatter gives both.
pub fn section(text: &str, format: Format, wanted: &str) -> Result<TextPart> {
    let (all, fault) = parse(text, format);
    let found = find::find(text, format, &all, wanted).map_err(|error| match &fault {
        Some(fault) => Error::NotFound(format!("{fault} {error}")),
        None => error,
    })?;
    let mut excerpt = TextPart {
        text: text[found.range.clone()].into(),
        notices: Vec::from_iter(fault),
    };
    let key_name = folded(wanted) + ":";
    let is_that_key = |other: &&Section| !other.is_heading() && folded(&other.name) == key_name;
    if let Some(key) = all.iter().find(is_that_key).filter(|_| found.is_heading()) {
        if found.name != wanted.trim() {
            excerpt.text = format!("{}\n{}", &text[key.range.clone()], excerpt.text);
        }
        excerpt.notices.push(format!(
            "Two sections fit: `{}` is the frontmatter's key, and `{}` the heading.",
            key.name,
            found.printed()
        ));
    }
    Ok(excerpt)
}

/// The sections, one a line, each as `section` takes it.
pub fn outline(text: &str, format: Format) -> TextPart {
    let (all, fault) = parse(text, format);
    let (headings, others) = outline::listed(&all, format)
        .into_iter()
        .partition(|section| section.is_heading());
    TextPart {
        text: outline::within(others, OUTLINE_BYTES) + &outline::within(headings, usize::MAX),
        notices: Vec::from_iter(fault),
    }
}

/// An outline in at most `max_bytes`, with fewer levels if need be.
pub fn outline_within(all: &[Section], format: Format, max_bytes: usize) -> String {
    outline::within(outline::listed(all, format), max_bytes)
}

/// The id of the element at which a page shows this section: a heading's, or a line's.
pub fn anchor(text: &str, format: Format, wanted: &str) -> Option<String> {
    let all = sections(text, format);
    let found = find::find(text, format, &all, wanted).ok()?;
    if !found.is_heading() || format != Format::Markdown {
        return Some(format!("L{}", found.line(text)));
    }
    let mut headings = heading_anchors(&all).into_iter();
    let (_, anchor) = headings.find(|(heading, _)| heading.range == found.range)?;
    Some(anchor)
}

/// The headings among these sections, each with the id of its element on a page.
pub fn heading_anchors(all: &[Section]) -> Vec<(&Section, String)> {
    let headings = || all.iter().filter(|section| section.is_heading());
    let labels = headings().map(|heading| heading.label.as_str());
    headings().zip(anchors(labels)).collect()
}
