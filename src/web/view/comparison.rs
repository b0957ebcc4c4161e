//! The difference between two states: of a text, of an image, or of an entry's details.

use serde_json::{Map, Value};

use super::frame::View;
use super::parts::{note, picture};
use crate::entry::{RelPath, Revision, Target, signature};
use crate::text::diff::count;
use crate::web::diff;
use crate::web::html::Html;
use crate::web::markdown::visible;
use crate::web::words::Word;

pub struct Comparison {
    pub target: Target,
    /// `None` for something new.
    pub old: Option<Vec<u8>>,
    pub new: Vec<u8>,
    /// Where `new` can be downloaded. It may be a proposal, while `old` is always a stored version.
    pub new_href: String,
}

impl Comparison {
    /// `None` if the history no longer has one of the versions.
    pub fn stored(
        view: &View,
        target: &Target,
        from: Option<Revision>,
        to: Revision,
    ) -> Option<Self> {
        let read = |revision| view.door.bytes(target, Some(revision));
        Some(Self {
            target: target.clone(),
            old: from.map(read).transpose().ok()?,
            new: read(to).ok()?,
            new_href: view.version_href(target, "/download", Some(to)),
        })
    }

    /// How much text it would show.
    pub fn bytes(&self) -> usize {
        if self.is_bitmap() {
            return 0;
        }
        self.old_bytes().len() + self.new.len()
    }

    /// In lines, or for a file that is not text, in bytes.
    pub fn size(&self, view: &View) -> Html {
        let Some((old, new)) = self.texts() else {
            let size = view.language.size(self.new.len());
            return html!(r#"<span class="quiet">{}</span>"#, size);
        };
        let lines = view.door.throttled(self.bytes(), || count(old, new));
        let added = view.language.number(lines.added);
        let removed = view.language.number(lines.removed);
        html!(
            r#"<span role="img" title="{label}" aria-label="{label}"><span class="plus">+{added}</span> <span class="minus">−{removed}</span></span>"#,
            label = view.fill(Word::LinesChanged, &[&added, &removed]),
            added = added,
            removed = removed,
        )
    }

    /// An SVG is both an image and a text, and is shown as both.
    pub fn render(&self, view: &View) -> Html {
        let texts = self.texts();
        let is_image = self.target.file.as_ref().is_some_and(RelPath::is_image);
        let mut shown = Html::default();
        if is_image || texts.is_none() {
            let before = self.old.iter().map(|old| {
                let href = view.version_href(&self.target, "/download", Some(Revision::of(old)));
                self.figure(view, Word::Before, old, &href)
            });
            let before: Html = before.collect();
            let after = self.figure(view, Word::After, &self.new, &self.new_href);
            shown = html!(r#"<div class="pair">{}{}</div>"#, before, after);
        }
        if !self.is_bitmap() {
            // One invalid byte must not hide a whole script from its reviewer.
            let old = String::from_utf8_lossy(self.old_bytes());
            let new = String::from_utf8_lossy(&self.new);
            shown.push(note(view, "caution", Word::InvalidText).only_if(texts.is_none()));
            shown.push(text_diff(view, &old, &new));
        }
        shown
    }

    fn is_bitmap(&self) -> bool {
        let file = self.target.file.as_ref();
        file.is_some_and(|file| signature::is_bitmap(file, &self.new))
    }

    fn figure(&self, view: &View, caption: Word, bytes: &[u8], href: &str) -> Html {
        html!(
            r#"<figure><figcaption class="quiet">{caption} · {size} · <a href="{href}">{download}</a></figcaption>{picture}</figure>"#,
            caption = view.say(caption),
            size = view.language.size(bytes.len()),
            href = href,
            download = view.say(Word::Download),
            picture = picture(&self.target, href),
        )
    }

    fn old_bytes(&self) -> &[u8] {
        self.old.as_deref().unwrap_or_default()
    }

    fn texts(&self) -> Option<(&str, &str)> {
        let old = str::from_utf8(self.old_bytes()).ok()?;
        Some((old, str::from_utf8(&self.new).ok()?))
    }
}

pub fn text_diff(view: &View, old: &str, new: &str) -> Html {
    if old == new {
        return note(view, "quiet", Word::NoDifference);
    }
    let bytes = old.len() + new.len();
    view.door
        .throttled(bytes, || diff::render(old, new, view.language))
}

/// Each field comes as `{"from": old, "to": new}`, as in the audit log.
pub fn field_changes(view: &View, fields: &Map<String, Value>) -> Html {
    let items = fields
        .iter()
        .map(|(name, change)| html!("<li>{}</li>", field_change(view, name, change)));
    html!(r#"<ul class="fields">{}</ul>"#, Html::from_iter(items))
}

fn field_change(view: &View, name: &str, change: &Value) -> Html {
    let label = match (name, change["to"] == true) {
        ("core", true) => return view.fill(Word::MadeCore, &[]),
        ("core", false) => return view.fill(Word::NoLongerCore, &[]),
        ("archived", true) => return view.fill(Word::MovedToArchive, &[]),
        ("archived", false) => return view.fill(Word::BackFromArchive, &[]),
        ("title", _) => view.say(Word::Title),
        ("description", _) => view.say(Word::Description),
        ("project", _) => view.say(Word::Project),
        _ => name,
    };
    let value = |side: &str| match change[side].as_str() {
        None | Some("") => view.fill(Word::NoValue, &[]),
        Some(text) => view.fill(Word::Quoted, &[&visible(text)]),
    };
    view.fill(Word::FieldChanged, &[&label, &value("from"), &value("to")])
}
