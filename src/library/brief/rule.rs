//! One core document as the brief shows it.

use crate::entry::{Entry, EntryId, without_bom};
use crate::text::embed;
use crate::text::lines::single_spaced;
use crate::text::sections::{self, Format, Section};

/// A JSON or CSS document larger than this comes as its outline, or as its variables.
const LARGE_BYTES: usize = 8_000;
const OUTLINE_BYTES: usize = 3_000;
/// Room for a title's marks, the words before an outline, or a closing fence.
const FRAME_BYTES: usize = 500;

pub struct ShownRule {
    pub text: String,
    /// Where a page may end, in ascending order.
    pub section_starts: Vec<usize>,
}

impl ShownRule {
    pub fn of(entry: &Entry) -> Self {
        let format = Format::of(&entry.meta.mime_type);
        let content = embed::without_inline_data(without_bom(entry.text()));
        let is_markdown = format == Format::Markdown;
        let mut text = String::new();
        if !(is_markdown && embed::opens_with_title(&content, &entry.meta.title)) {
            text = format!("# {}\n\n", entry.meta.title);
        }
        let sections = sections::sections(&content, format);
        if is_outlined(format, content.len()) {
            text += &outline(&entry.meta.id, &content, &sections, format);
            return Self {
                text,
                section_starts: Vec::new(),
            };
        }
        let starts = sections.iter().map(|section| section.range.start);
        // A title stays with its first section.
        let later_starts = starts.filter(|start| *start > 0);
        let section_starts = later_starts.map(|start| text.len() + start).collect();
        text += &content;
        if is_markdown {
            text.extend(embed::closing_fence(&content));
        }
        Self {
            text,
            section_starts,
        }
    }

    /// An upper bound on the text's size that needs no parsing.
    pub fn max_bytes(entry: &Entry) -> usize {
        let bytes = entry.text().len();
        let is_outlined = is_outlined(Format::of(&entry.meta.mime_type), bytes);
        let shown = if is_outlined { LARGE_BYTES } else { bytes };
        shown + entry.meta.title.len() + FRAME_BYTES
    }
}

fn is_outlined(format: Format, bytes: usize) -> bool {
    matches!(format, Format::Json | Format::Css) && bytes > LARGE_BYTES
}

fn outline(id: &EntryId, text: &str, all: &[Section], format: Format) -> String {
    let (what, lines) = if all.iter().any(Section::is_variable) {
        ("variables", variables(text, all))
    } else {
        let outline = sections::outline_within(all, format, OUTLINE_BYTES);
        ("outline", outline)
    };
    format!(
        "This document has {} bytes, so the brief has only its {what}. Read a part with \
         design_read_entry {{\"id\": \"{id}\", \"section\": \"<a name below>\"}}, \
         and get every name with `outline`.\n\n{lines}",
        text.len(),
    )
}

/// As many definitions as fit, each run of them under the name of its rule.
fn variables(text: &str, all: &[Section]) -> String {
    let mut lines = String::new();
    let mut last_parent = None;
    let mut left_out = 0;
    for variable in all.iter().filter(|section| section.is_variable()) {
        let heading = match variable.parent {
            parent if parent == last_parent => String::new(),
            Some(parent) => format!("In {}:\n", all[parent].name),
            None => "At the top level:\n".into(),
        };
        let definition = single_spaced(&text[variable.range.clone()]);
        if lines.len() + heading.len() + definition.len() < LARGE_BYTES {
            lines += &format!("{heading}{definition}\n");
            last_parent = variable.parent;
        } else {
            left_out += 1;
        }
    }
    if left_out > 0 {
        lines += &format!("… and {left_out} more variables.\n");
    }
    lines
}
