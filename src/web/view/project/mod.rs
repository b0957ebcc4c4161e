//! A project at a glance: what is wrong in its rules, its colours, its fonts and its core documents.

mod colors;
mod findings;
mod source;

use super::filter;
use super::frame::{PROJECT, PageResult, View};
use super::list::card;
use super::parts::{list_or, name_link, note};
use crate::check::Font;
use crate::entry::{Entry, Project};
use crate::library::Entries;
use crate::sort::StableSort;
use crate::web::fields::Fields;
use crate::web::html::Html;
use crate::web::markdown::visible;
use crate::web::page::count_badge;
use crate::web::words::Word;
use source::{capped, source_link};

pub fn show(view: &View) -> PageResult {
    let project = view.door.project_or_default(view.parameter(PROJECT)?);
    let entries = view.door.entries();
    let palette = view.door.palette(project.as_ref());
    let findings = view.door.check_rules(project.as_ref());
    let (title, lead) = match &project {
        Some(project) => (project.as_str(), Word::ProjectLead),
        None => (view.say(Word::Projects), Word::SharedLead),
    };
    let mut main = match project {
        Some(_) => filter::for_one_project(view),
        None => project_links(view, &entries),
    };
    main.push(note(view, "lead", lead));
    let swatches = colors::swatches(view, &palette.colors);
    let core = core_documents(view, &entries, project.as_ref());
    let sections = [
        ("Palette", Word::Palette, swatches),
        ("Fonts", Word::Fonts, fonts(view, &palette.fonts)),
        ("Pairs", Word::Pairs, colors::pairs(view, &palette.colors)),
        ("Core", Word::CoreDocuments, core),
        ("Findings", Word::Findings, findings::list(view, &findings)),
    ];
    let mut jumps = Html::default();
    let mut body = Html::default();
    for (id, heading, section) in sections.iter().filter(|(.., section)| !section.is_empty()) {
        let count = count_badge(findings.len()).only_if(*heading == Word::Findings);
        let heading = view.say(*heading);
        jumps.push(html!(r##"<a href="#{}">{}{}</a>"##, id, heading, count));
        body.push(html!(r#"<h2 id="{}">{}</h2>{}"#, id, heading, *section));
    }
    main.push(html!(
        r#"<nav class="tabs" aria-label="{}">{}</nav>"#,
        view.say(Word::Outline),
        jumps
    ));
    main.push(body);
    Ok(view.titled_page(title, main))
}

fn project_links(view: &View, entries: &Entries) -> Html {
    let cards = entries.projects().into_iter().map(|project| {
        let href = view.href_with("projects", &Fields::default().with(PROJECT, project));
        html!(
            r#"<li class="card">{}</li>"#,
            name_link(&href, project.as_str())
        )
    });
    list_or(
        view,
        "cards narrow-cards",
        cards.collect(),
        Word::NoProjects,
    )
}

fn fonts(view: &View, fonts: &[Font]) -> Html {
    let rows = capped(view, fonts, |font| {
        html!(
            r#"<li class="spread"><strong>{}</strong><span class="quiet">{}</span></li>"#,
            visible(&font.family),
            source_link(view, &font.source)
        )
    });
    list_or(view, "rows", rows, Word::NoFonts)
}

fn core_documents(view: &View, entries: &Entries, project: Option<&Project>) -> Html {
    let applying = entries.of_project(project).map(|entry| &**entry);
    let mut core: Vec<&Entry> = applying
        .filter(|entry| entry.meta.core && !entry.meta.is_skill())
        .collect();
    core.stable_sort_by_key(|entry| entry.meta.project.is_none());
    let cards = capped(view, &core, |entry| card(view, entry));
    list_or(view, "cards", cards, Word::NoCoreDocuments)
}
