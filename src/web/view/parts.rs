//! What many pages show of an entry: its heading, its tabs, its tags and its warnings.

use std::collections::BTreeSet;

use super::frame::View;
use crate::entry::outline::shorten;
use crate::entry::warning::Warning;
use crate::entry::{Entry, Metadata, Revision, Target};
use crate::library::skill::description_in_text;
use crate::text::runs::RunReason;
use crate::text::sections::Format;
use crate::web::html::{Html, Markup};
use crate::web::markdown::visible;
use crate::web::page::nav_link;
use crate::web::words::Word;

const UNFOLDED_CHARS: usize = 200;

/// The top of each of an entry's pages. `actions` stand beside the title.
pub fn heading(view: &View, entry: &Entry, target: &Target, actions: Html) -> Html {
    html!(
        r#"{title}{description}{facts}{other_description}<nav class="tabs" aria-label="{label}">{tabs}</nav>"#,
        title = title_bar(visible(&entry.meta.title), actions),
        description = lead(view, &entry.meta),
        facts = facts(view, entry),
        other_description = other_description(view, entry),
        label = view.say(Word::Entry),
        tabs = tabs(view, &entry.meta, target),
    )
}

/// A long description is folded, or it would fill the screen of a phone.
fn lead(view: &View, meta: &Metadata) -> Html {
    if meta.description.chars().count() <= UNFOLDED_CHARS {
        return html!(r#"<p class="lead">{}</p>"#, description(meta));
    }
    html!(
        r#"<details class="lead"><summary>{}<span class="excerpt">: {}</span></summary>{}</details>"#,
        view.say(Word::Description),
        visible(&shorten(&meta.description, UNFOLDED_CHARS / 2)),
        description(meta)
    )
}

/// Empty if it only repeats the title, as that of an imported file without a description does.
pub fn description(meta: &Metadata) -> Html {
    visible(&meta.description).only_if(meta.description != meta.title)
}

fn other_description(view: &View, entry: &Entry) -> Html {
    let Some(in_text) = description_in_text(&entry.meta, entry.text()) else {
        return Html::default();
    };
    let href = view.entry_href(&entry.meta.id, "/description");
    html!(
        r#"<details class="caution"><summary>{}</summary><p>{}</p><p>{}</p></details>"#,
        view.say(Word::TwoDescriptions),
        visible(&in_text),
        link(view, &href, Word::ChooseDescription).only_if(may_change(view, &entry.meta))
    )
}

fn tabs(view: &View, meta: &Metadata, target: &Target) -> Html {
    let whole = &Target::from(&meta.id);
    let has_source = format_of(meta, target) == Format::Markdown;
    let tabs = [
        (Word::Content, target, "", true),
        (Word::Source, target, "/source", has_source),
        (Word::Files, whole, "/files", meta.folder().is_some()),
        (Word::History, whole, "/history", true),
        (Word::Details, whole, "/details", may_change(view, meta)),
    ];
    let offered = tabs.into_iter().filter(|(.., is_offered)| *is_offered);
    let links = offered.map(|(label, target, page, _)| {
        let is_current = view.path == format!("entries/{}{page}", meta.id);
        nav_link(&view.target_href(target, page), view.say(label), is_current)
    });
    links.collect()
}

pub fn may_change(view: &View, meta: &Metadata) -> bool {
    view.door.may_write_in(meta.project.as_ref()).is_ok()
}

pub fn format_of(meta: &Metadata, target: &Target) -> Format {
    Format::of(meta.mime_type_of(target.file.as_ref()))
}

pub fn title_bar(title: impl Markup, actions: Html) -> Html {
    let has_actions = !actions.is_empty();
    let actions = html!(r#"<p class="actions">{}</p>"#, actions).only_if(has_actions);
    html!(
        r#"<div class="heading"><h1>{}</h1>{}</div>"#,
        title,
        actions
    )
}

/// The entry's title, and the file if the target is one.
pub fn name(meta: &Metadata, target: &Target) -> String {
    match &target.file {
        Some(file) => format!("{} › {file}", meta.title),
        None => meta.title.clone(),
    }
}

pub fn facts(view: &View, entry: &Entry) -> Html {
    let unreadable = tag("alert", view.say(Word::UnreadableTag));
    html!(
        r#"<p class="quiet"><code>{}</code>{}{}</p>"#,
        entry.meta.id,
        tags(view, &entry.meta),
        unreadable.only_if(entry.body.is_err())
    )
}

pub fn tags(view: &View, meta: &Metadata) -> Html {
    Html::from_iter([
        tag("", view.say(Word::SkillTag)).only_if(meta.is_skill()),
        tag("core", view.say(Word::CoreTag)).only_if(meta.core),
        tag("alert", view.say(Word::NoteTag)).only_if(meta.is_note()),
        tag("", view.say(Word::ArchivedTag)).only_if(meta.archived),
        meta.project.iter().map(|name| tag("", name)).collect(),
    ])
}

pub fn tag(class: &str, text: impl Markup) -> Html {
    html!(r#" <span class="tag {}">{}</span>"#, class, text)
}

pub fn warning_tags(view: &View, warnings: &[Warning]) -> Html {
    let labels = warnings.iter().map(|warning| words_for(*warning).0);
    labels.map(|word| tag("alert", view.say(word))).collect()
}

pub fn warning_notes(view: &View, warnings: &[Warning]) -> Html {
    let notes = warnings.iter().map(|warning| words_for(*warning).1);
    notes.map(|word| note(view, "caution", word)).collect()
}

/// A tag and a sentence.
fn words_for(warning: Warning) -> (Word, Word) {
    match warning {
        Warning::PrivateKey => (Word::PrivateKeyTag, Word::PrivateKey),
        Warning::ProviderKey => (Word::ProviderKeyTag, Word::ProviderKey),
        Warning::InvisibleCharacters => (Word::InvisibleTag, Word::Invisible),
    }
}

pub fn run_tags(view: &View, reasons: &BTreeSet<RunReason>) -> Html {
    let labels = reasons
        .iter()
        .map(|reason| view.fill(Word::RunsTag, &[&reason.name()]));
    labels.map(|label| tag("alert", label)).collect()
}

pub fn run_note(view: &View, reasons: &BTreeSet<RunReason>) -> Html {
    let items = reasons.iter().map(|reason| {
        let meaning = match reason {
            RunReason::Hooks => Word::RunsHooks,
            RunReason::AllowedTools => Word::RunsTools,
            RunReason::Commands => Word::RunsCommands,
            RunReason::Plugin => Word::RunsPlugin,
            RunReason::McpServers => Word::RunsServers,
            RunReason::UnparsableFrontmatter => Word::RunsUnparsable,
        };
        html!(
            "<li><code>{}</code>: {}</li>",
            reason.name(),
            view.say(meaning)
        )
    });
    caution_list(view, Word::Runs, items.collect())
}

pub fn note(view: &View, class: &str, word: Word) -> Html {
    html!(r#"<p class="{}">{}</p>"#, class, view.say(word))
}

/// The same with a value in place of each `{}`.
pub fn filled_note(view: &View, class: &str, word: Word, values: &[&dyn Markup]) -> Html {
    html!(r#"<p class="{}">{}</p>"#, class, view.fill(word, values))
}

pub fn note_with_link(view: &View, class: &str, word: Word, href: &str, label: Word) -> Html {
    let link = link(view, href, label);
    html!(r#"<p class="{}">{} {}</p>"#, class, view.say(word), link)
}

/// Empty if there are no items.
pub fn caution_list(view: &View, word: Word, items: Html) -> Html {
    let list = html!(
        r#"<div class="caution">{}<ul>{}</ul></div>"#,
        view.say(word),
        items
    );
    list.only_if(!items.is_empty())
}

pub fn button(view: &View, href: &str, label: Word) -> Html {
    html!(
        r#"<a class="button" href="{}">{}</a>"#,
        href,
        view.say(label)
    )
}

pub fn primary_button(view: &View, href: &str, label: Word) -> Html {
    let label = view.say(label);
    html!(r#"<a class="button primary" href="{}">{}</a>"#, href, label)
}

pub fn link(view: &View, href: &str, label: Word) -> Html {
    html!(r#"<a href="{}">{}</a>"#, href, view.say(label))
}

pub fn name_link(href: &str, name: &str) -> Html {
    html!(r#"<a class="name" href="{}">{}</a>"#, href, visible(name))
}

/// Empty unless the target is named like an image.
pub fn picture(target: &Target, href: &str) -> Html {
    match &target.file {
        Some(file) if file.is_image() => html!(
            r#"<img class="picture" src="{}" alt="{}" loading="lazy">"#,
            href,
            file.name()
        ),
        _ => Html::default(),
    }
}

/// The same for one version of the target, or the current one, as a figure.
pub fn figure(view: &View, target: &Target, revision: Option<Revision>) -> Html {
    let picture = picture(target, &view.version_href(target, "/download", revision));
    html!("<figure>{}</figure>", picture).only_if(!picture.is_empty())
}

/// A list, or the note `empty` if there are no items.
pub fn list_or(view: &View, class: &str, items: Html, empty: Word) -> Html {
    if items.is_empty() {
        note(view, "empty", empty)
    } else {
        html!(r#"<ul class="{}">{}</ul>"#, class, items)
    }
}
