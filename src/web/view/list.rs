//! The list of entries, by project and in pages.

use std::num::NonZeroUsize;

use super::filter;
use super::frame::{PROJECT, PageResult, View};
use super::parts::{button, description, facts, link, name_link, note, title_bar};
use crate::entry::{Entry, Project};
use crate::library::Filter;
use crate::sort::StableSort;
use crate::web::fields::Fields;
use crate::web::html::Html;
use crate::web::words::Word;

const PAGE_SIZE: usize = 120;

/// In the order of the list.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Group<'a> {
    Live {
        project: Option<&'a Project>,
        is_skill: bool,
    },
    Archive,
}

pub fn show(view: &View) -> PageResult {
    let filter = Filter {
        project: view.parameter(PROJECT)?,
        archived_too: true,
        ..Filter::default()
    };
    let entries = view.door.entries();
    let admitted = entries.iter().filter(|entry| filter.admits(&entry.meta));
    let mut all: Vec<&Entry> = admitted.map(|entry| &**entry).collect();
    // The chosen project comes first. Without one, the shared entries do.
    let is_other = |entry: &Entry| entry.meta.project != filter.project;
    all.stable_sort_by_key(|entry| (entry.meta.archived, is_other(entry), group(entry)));
    let pages: Vec<&[&Entry]> = all.chunks(PAGE_SIZE).collect();
    let asked = view.parameter("page")?.map_or(1, NonZeroUsize::get);
    let number = asked.min(pages.len().max(1));
    let shown = pages.get(number - 1).copied().unwrap_or_default();

    let new = |kind, label| {
        let query = Fields::default().with("kind", kind);
        button(view, &view.href_with("new", &query), label)
    };
    let new = html!(
        "{}{}",
        new("document", Word::NewDocument),
        new("skill", Word::NewSkill)
    );
    let title = view.say(Word::Entries);
    let mut main = title_bar(title, new.only_if(view.door.may_write().is_ok()));
    main.push(filter::form(view, Word::All, Html::default()));
    main.push(note(view, "empty", Word::NoEntries).only_if(all.is_empty()));
    for members in shown.chunk_by(|a, b| group(a) == group(b)) {
        main.push(html!(
            r#"<h2>{}</h2><ul class="cards">{}</ul>"#,
            group_name(view, group(members[0])),
            Html::from_iter(members.iter().map(|entry| card(view, entry)))
        ));
    }
    main.push(pager(view, number, pages.len()).only_if(pages.len() > 1));
    Ok(view.page(title, main))
}

fn pager(view: &View, number: usize, count: usize) -> Html {
    let to = |number: usize, label| link(view, &view.here_with("page", &number.to_string()), label);
    html!(
        r#"<p class="actions">{}<span class="quiet">{}</span>{}</p>"#,
        to(number - 1, Word::PreviousPage).only_if(number > 1),
        view.fill(Word::PageOf, &[&number, &count]),
        to(number + 1, Word::NextPage).only_if(number < count)
    )
}

fn group(entry: &Entry) -> Group<'_> {
    if entry.meta.archived {
        return Group::Archive;
    }
    Group::Live {
        project: entry.meta.project.as_ref(),
        is_skill: entry.meta.is_skill(),
    }
}

fn group_name(view: &View, group: Group) -> Html {
    let Group::Live { project, is_skill } = group else {
        return view.fill(Word::Archive, &[]);
    };
    match (project, is_skill) {
        (None, false) => view.fill(Word::SharedDocuments, &[]),
        (None, true) => view.fill(Word::SharedSkills, &[]),
        (Some(project), false) => view.fill(Word::ProjectDocuments, &[project]),
        (Some(project), true) => view.fill(Word::ProjectSkills, &[project]),
    }
}

pub fn card(view: &View, entry: &Entry) -> Html {
    let href = view.entry_href(&entry.meta.id, "");
    html!(
        r#"<li class="card">{}<p class="about">{}</p>{}</li>"#,
        name_link(&href, &entry.meta.title),
        description(&entry.meta),
        facts(view, entry)
    )
}
