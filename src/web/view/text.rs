//! A stored text for reading, with its outline beside it.

use super::frame::View;
use super::parts::{format_of, note};
use crate::entry::{Metadata, Target};
use crate::library::{LinkResolver, LinkTarget};
use crate::text::sections::Format;
use crate::web::html::Html;
use crate::web::markdown::{self, Links, Rendered};
use crate::web::words::Word;

/// Markdown is rendered; any other format is its source.
pub fn rendered(view: &View, meta: &Metadata, target: &Target, text: &str) -> Html {
    if format_of(meta, target) != Format::Markdown {
        return source(view, meta, target, text);
    }
    let entries = view.door.entries();
    let resolver = LinkResolver::new(view.door, &entries);
    let find = |path: &str| resolver.find(meta, target.file.as_ref(), path);
    let links = Links {
        link: &|path| Some(link_href(view, find(path)?)),
        image: &|path| image_href(view, find(path)?),
        page: "",
    };
    article(view, text, || {
        markdown::document(text, &links, view.language)
    })
}

pub fn link_href(view: &View, found: LinkTarget) -> String {
    match found {
        LinkTarget::Text(target) => view.target_href(&target, ""),
        LinkTarget::Folder(skill) => view.entry_href(&skill, "/files"),
    }
}

fn image_href(view: &View, found: LinkTarget) -> Option<String> {
    let LinkTarget::Text(target) = found else {
        return None;
    };
    let is_image = target.file.as_ref()?.is_image();
    is_image.then(|| view.target_href(&target, "/download"))
}

pub fn source(view: &View, meta: &Metadata, target: &Target, text: &str) -> Html {
    article(view, text, || {
        markdown::source(text, format_of(meta, target))
    })
}

fn article(view: &View, text: &str, render: impl FnOnce() -> Rendered) -> Html {
    if text.is_empty() {
        return note(view, "empty", Word::EmptyText);
    }
    let rendered = view.door.throttled(text.len(), render);
    let outline = rendered.outline.map(|outline| {
        html!(
            r#"<aside><details open><summary>{0}</summary><nav aria-label="{0}">{1}</nav></details></aside>"#,
            view.say(Word::Outline),
            outline
        )
    });
    html!(
        r#"<div class="reading">{}<article class="card">{}</article></div>"#,
        outline.unwrap_or_default(),
        rendered.body
    )
}
