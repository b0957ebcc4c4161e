//! What people should know about a file that was taken, or was not.

use std::collections::BTreeSet;

use percent_encoding::percent_decode_str;
use pulldown_cmark::{Event, Tag};

use crate::entry::{Frontmatter, MARKDOWN, outline};
use crate::library::import::ImportItem;

const IMAGES_NAMED: usize = 3;

/// What a file with this name is, and what to do with it, if it cannot be a document.
pub fn not_text(name: &str) -> Option<&'static str> {
    let (_, extension) = name.rsplit_once('.')?;
    Some(match extension.to_ascii_lowercase().as_str() {
        "pdf" => "It is a PDF. Convert it to Markdown, or put it in a skill's folder.",
        "doc" | "docx" | "odt" | "rtf" | "pages" => {
            "It is a Word document or the like. Convert it to Markdown, or put it in a skill's folder."
        }
        "xls" | "xlsx" | "ods" | "numbers" | "ppt" | "pptx" | "odp" => {
            "It is a spreadsheet or a presentation. Convert it to text, or put it in a skill's folder."
        }
        "jpg" | "jpeg" | "png" | "gif" | "webp" | "avif" | "heic" | "bmp" | "tif" | "tiff"
        | "ico" | "psd" => "It is an image. Put it in a skill's folder, beside a SKILL.md.",
        "woff" | "woff2" | "ttf" | "otf" | "eot" => {
            "It is a font. Put it in a skill's folder, beside a SKILL.md."
        }
        "zip" | "gz" | "tgz" | "tar" | "7z" => "It is an archive. Unpack it first.",
        _ => return None,
    })
}

pub fn notes(item: &ImportItem) -> Vec<String> {
    let mut notes = Vec::new();
    if item.meta.mime_type != MARKDOWN {
        return notes;
    }
    if Frontmatter::is_broken(&item.text) {
        let note = if Frontmatter::of(&item.text).fields.is_empty() {
            "Its frontmatter is not valid YAML, and was ignored."
        } else {
            "Its frontmatter is not valid YAML, but was understood. Strict clients need quotes around its values."
        };
        notes.push(note.into());
    }
    if !item.meta.is_skill() {
        notes.extend(lost_images(&item.text));
    }
    notes
}

/// A document is one file, so the images beside it stay behind.
fn lost_images(markdown: &str) -> Option<String> {
    if outline::is_too_complex(markdown) {
        return None;
    }
    let mut addresses = BTreeSet::new();
    for event in outline::parser(markdown) {
        match event {
            Event::Start(Tag::Image { dest_url, .. }) => {
                addresses.insert(dest_url.to_string());
            }
            Event::Html(html) | Event::InlineHtml(html) => {
                addresses.extend(image_sources(&html).map(String::from));
            }
            _ => {}
        }
    }
    addresses.retain(|url| !url.is_empty() && !url.contains(':') && !url.starts_with("//"));
    let first = addresses.iter().take(IMAGES_NAMED);
    let mut names: Vec<String> = first
        .map(|url| outline::shorten(&percent_decode_str(url).decode_utf8_lossy(), 100))
        .collect();
    if addresses.len() > IMAGES_NAMED {
        names.push(format!("and {} more", addresses.len() - IMAGES_NAMED));
    }
    (!names.is_empty()).then(|| {
        format!(
            "Its images are left out, so these links are dead: {}. \
             Pictures can go in a skill's folder, beside a SKILL.md.",
            names.join(", ")
        )
    })
}

fn image_sources(html: &str) -> impl Iterator<Item = &str> {
    html.split("<img").skip(1).filter_map(|tag| {
        let (_, value) = tag.split_once("src=")?;
        value.split(['"', '\'']).nth(1)
    })
}
