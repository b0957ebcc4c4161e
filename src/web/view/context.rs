//! What agents are given: the brief, the whole text, and what takes the room in it.

use std::cmp::Reverse;

use super::filter;
use super::frame::{PROJECT, PageResult, View};
use super::parts::{filled_note, name_link, note};
use crate::entry::EntryId;
use crate::library::brief::Brief;
use crate::library::{Context, Selection, SkillDetail};
use crate::sort::StableSort;
use crate::web::html::Html;
use crate::web::markdown::visible;
use crate::web::page::nav_link;
use crate::web::words::Word;

const LARGEST_SHOWN: usize = 8;

pub fn show(view: &View) -> PageResult {
    let selection = Selection {
        project: view.door.project_or_default(view.parameter(PROJECT)?),
        skills: match view.query.text("skillDetail") {
            "index" => SkillDetail::Index,
            _ => SkillDetail::Full,
        },
    };
    let context = view.door.context(&selection);
    let brief = view.door.brief(selection.project.clone());
    let left_out = context
        .broken
        .iter()
        .map(|id| filled_note(view, "problem", Word::LeftOut, &[&entry_link(view, id)]));
    let main = html!(
        "{lead}{filter}{left_out}{largest}{brief}{whole}",
        lead = note(view, "lead", Word::ContextLead),
        filter = filter::for_one_project(view),
        left_out = Html::from_iter(left_out),
        largest = largest(view, &brief.context),
        brief = brief_text(view, &brief),
        whole = whole_text(view, &selection, &context),
    );
    Ok(view.titled_page(view.say(Word::Context), main))
}

fn skill_choices(view: &View, selection: &Selection) -> Html {
    let skills_link = |value, label, detail| {
        let href = view.here_with("skillDetail", value) + "#Whole";
        nav_link(&href, view.say(label), detail == selection.skills)
    };
    html!(
        r#"<nav class="pills" aria-label="{skills}">{full}{index}</nav>"#,
        skills = view.say(Word::Skills),
        full = skills_link("", Word::SkillsInFull, SkillDetail::Full),
        index = skills_link("index", Word::SkillsAsIndex, SkillDetail::Index),
    )
}

/// It measures the brief, where a large token file is only an outline and a skill only a line.
fn largest(view: &View, brief: &Context) -> Html {
    let mut parts = Vec::new();
    for (id, range) in &brief.parts {
        parts.push((Some(id), Context::SEPARATOR.len() + range.len()));
    }
    let documents: usize = parts.iter().map(|(_, bytes)| bytes).sum();
    parts.push((None, brief.text.len() - documents));
    parts.stable_sort_by_key(|(_, bytes)| Reverse(*bytes));
    let rest = parts.split_off(LARGEST_SHOWN.min(parts.len()));
    let row = |name: Html, bytes: usize| {
        html!(
            r#"<li><span>{name}</span><meter value="{bytes}" max="{whole}" aria-hidden="true"></meter><span class="quiet">{size}</span></li>"#,
            name = name,
            bytes = bytes,
            whole = brief.text.len(),
            size = view.language.size(bytes),
        )
    };
    let name = |id: Option<&EntryId>| match id {
        Some(id) => entry_link(view, id),
        None => view.fill(Word::TableOfContents, &[]),
    };
    let mut rows = Html::from_iter(parts.into_iter().map(|(id, bytes)| row(name(id), bytes)));
    if !rest.is_empty() {
        let bytes = rest.iter().map(|(_, bytes)| *bytes).sum();
        rows.push(row(view.fill(Word::AllOthers, &[&rest.len()]), bytes));
    }
    let title = view.say(Word::MostRoom);
    html!(r#"<h2>{}</h2><ul class="rows sizes">{}</ul>"#, title, rows)
}

fn brief_text(view: &View, brief: &Brief) -> Html {
    let size = view.language.size(brief.context.text.len());
    html!(
        r#"<h2 id="Brief">{}</h2><p class="quiet">{}</p>{}"#,
        view.say(Word::Brief),
        view.fill(Word::BriefHint, &[&size, &brief.pages.len()]),
        verbatim(view, &brief.context.text)
    )
}

fn whole_text(view: &View, selection: &Selection, context: &Context) -> Html {
    let bytes = view.language.number(context.text.len());
    let revision = html!("<code>{}</code>", context.revision);
    html!(
        r#"<h2 id="Whole">{}</h2><p class="quiet">{}</p>{}{}"#,
        view.say(Word::WholeText),
        view.fill(
            Word::WholeTextHint,
            &[&bytes, &context.parts.len(), &revision]
        ),
        skill_choices(view, selection),
        verbatim(view, &context.text)
    )
}

/// In `<code>`, since a browser drops a line break that comes first in `<pre>`.
fn verbatim(view: &View, text: &str) -> Html {
    let shown = view.door.throttled(text.len(), || visible(text));
    html!(
        r#"<pre class="wrap scroll" tabindex="0"><code>{}</code></pre>"#,
        shown
    )
}

fn entry_link(view: &View, id: &EntryId) -> Html {
    let entries = view.door.entries();
    let entry = entries.get(id);
    let title = entry.map_or(id.as_str(), |entry| &entry.meta.title);
    name_link(&view.entry_href(id, ""), title)
}
