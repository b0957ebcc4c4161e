//! The read-only view: its frame, and the pages about all entries.

use std::collections::BTreeSet;
use std::str::FromStr;

use super::html::Html;
use super::page::{Page, PageKind, nav_link};
use crate::access::oauth::Form;
use crate::entry::limits::Query;
use crate::entry::{Entry, Error, Project, Result, Target};
use crate::library::search::highlights;
use crate::library::{Door, Filter, Selection, SkillDetail};

const HITS: usize = 50;

pub struct View<'a> {
    pub door: Door<'a>,
    /// The public URL's path.
    pub base: &'a str,
    pub actor: &'a str,
    pub query: Form,
}

impl View<'_> {
    /// `path` is what follows `/ui/`.
    pub fn page(&self, path: &str) -> Result<Page> {
        let target = |id: &str| Ok(Target::new(id.parse()?, self.parameter("file")?));
        let (title, main) = match path.split('/').collect::<Vec<_>>()[..] {
            [""] | ["sign-in"] => ("Entries".into(), self.entries()),
            ["search"] => ("Search".into(), self.search()?),
            ["changes"] => ("Changes".into(), self.changes()?),
            ["context"] => ("Context".into(), self.context()?),
            ["entries", id] => self.entry(&target(id)?)?,
            ["entries", id, "history"] => self.history(&target(id)?)?,
            _ => return Err(Error::NotFound("There is no such page.".into())),
        };
        Ok(self.frame(path, &title, main))
    }

    pub fn failure(&self, error: &Error) -> Page {
        self.frame(
            "failure",
            "Not shown",
            html!(r#"<h1>Not shown</h1><p class="problem">{}</p>"#, error),
        )
    }

    pub(super) fn parameter<T: FromStr<Err = Error>>(&self, name: &str) -> Result<Option<T>> {
        self.query.get(name).map(str::parse).transpose()
    }

    pub(super) fn href(&self, path: &str, parameters: &[(&str, Option<String>)]) -> String {
        let given = parameters
            .iter()
            .filter_map(|(name, value)| Some((name, value.as_ref()?)));
        let query = form_urlencoded::Serializer::new(String::new())
            .extend_pairs(given)
            .finish();
        format!(
            "{}/ui/{path}{}{query}",
            self.base,
            if query.is_empty() { "" } else { "?" }
        )
    }

    fn frame(&self, path: &str, title: &str, main: Html) -> Page {
        let links = [
            ("", "Entries"),
            ("changes", "Changes"),
            ("context", "Context"),
        ];
        let links = links.map(|(to, label)| nav_link(&self.href(to, &[]), label, to == path));
        let bar = html!(
            r#"<nav aria-label="View">{1}<a href="{0}/docs/">Manual</a></nav>
<form role="search" action="{0}/ui/search"><input type="search" name="q" value="{2}" maxlength="{3}" placeholder="Search" aria-label="Search"></form>
<form class="end" method="post" action="{0}/ui/sign-out"><span class="quiet">{4}</span> <button>Sign out</button></form>"#,
            self.base,
            Html::from_iter(links),
            self.query.get("q").unwrap_or_default(),
            Query::MAX,
            self.actor
        );
        Page {
            bar,
            ..Page::new(PageKind::View, title, main)
        }
    }

    fn entries(&self) -> Html {
        let catalog = self.door.entries();
        let group = |Entry { meta, .. }: &Entry| {
            (
                meta.archived,
                meta.project.clone().filter(|_| !meta.archived),
                meta.is_skill(),
            )
        };
        let mut entries = catalog.iter().cloned().collect::<Vec<_>>();
        entries.sort_by_key(|entry| group(entry));
        let sections = entries
            .chunk_by(|a, b| group(a) == group(b))
            .map(|entries| {
                let (archived, project, is_skill) = group(&entries[0]);
                let owner = project.map_or(
                    if archived { "Archived" } else { "Shared" }.into(),
                    |name| format!("Project {name}:"),
                );
                let cards = entries.iter().map(|entry| {
                    self.card(
                        entry,
                        html!("{}", entry.meta.title),
                        html!("{}", entry.meta.description),
                    )
                });
                html!(
                    r#"<h2>{} {}</h2><ul class="cards">{}</ul>"#,
                    owner,
                    if is_skill { "skills" } else { "documents" },
                    cards.collect::<Html>()
                )
            });
        html!("<h1>Entries</h1>{}", sections.collect::<Html>())
    }

    fn card(&self, entry: &Entry, title: Html, text: Html) -> Html {
        let href = self.href(&format!("entries/{}", entry.meta.id), &[]);
        html!(
            r#"<li class="card"><a href="{}">{}</a><p>{}</p>{}</li>"#,
            href,
            title,
            text,
            facts(entry)
        )
    }

    fn search(&self) -> Result<Html> {
        let Ok(Some(query)) = self.parameter::<Query>("q") else {
            return Ok(html!(
                "<h1>Search</h1><p>Type up to {} characters. Quotes make a phrase.</p>",
                Query::MAX
            ));
        };
        let hits = self.door.search(&query, &Filter::default(), HITS);
        let cards = hits.iter().map(|hit| {
            self.card(
                &hit.entry,
                marked(&query, &hit.entry.meta.title),
                marked(&query, hit.snippet()),
            )
        });
        let count = if hits.len() == HITS {
            format!("The best {HITS}")
        } else {
            format!("{} found", hits.len())
        };
        Ok(html!(
            r#"<h1>Search</h1><p class="quiet">{} for “{}”</p><ul class="hits">{}</ul>"#,
            count,
            query.as_str(),
            cards.collect::<Html>()
        ))
    }

    fn context(&self) -> Result<Html> {
        let (project, index) = (
            self.parameter::<Project>("project")?,
            self.query.get("skillDetail") == Some("index"),
        );
        let catalog = self.door.entries();
        let projects = BTreeSet::from_iter(
            catalog
                .iter()
                .filter_map(|entry| entry.meta.project.as_ref()),
        );
        let link = |label: &str, to: Option<&Project>, as_index: bool| {
            let parameters = [
                ("project", to.map(Project::to_string)),
                ("skillDetail", as_index.then(|| "index".into())),
            ];
            nav_link(
                &self.href("context", &parameters),
                label,
                (to, as_index) == (project.as_ref(), index),
            )
        };
        let choices = html!(
            r#"<nav class="tabs" aria-label="Project">{}{}</nav><nav class="tabs" aria-label="Skills">{}{}</nav>"#,
            link("Shared only", None, index),
            projects
                .into_iter()
                .map(|name| link(name.as_str(), Some(name), index))
                .collect::<Html>(),
            link("Skills in full", project.as_ref(), false),
            link("Skills as an index", project.as_ref(), true)
        );
        let skills = if index {
            SkillDetail::Index
        } else {
            SkillDetail::Full
        };
        let context = self.door.context(&Selection { skills, project });
        Ok(html!(
            r#"<h1>Context</h1><p>Exactly what an agent gets: {} bytes from {} entries, revision <code>{}</code>.</p>{}{}"#,
            context.text.len(),
            context.entries.len(),
            context.revision,
            choices,
            verbatim(&context.text)
        ))
    }
}

pub(super) fn facts(Entry { meta, body }: &Entry) -> Html {
    let project = meta.project.as_ref().map(Project::as_str);
    let flags = [
        (meta.is_skill(), "skill"),
        (meta.core, "core"),
        (meta.archived, "archived"),
        (body.is_err(), "unreadable"),
    ];
    let tags = flags
        .into_iter()
        .filter(|(is_set, _)| *is_set)
        .map(|(_, tag)| tag)
        .chain(project);
    let tags: Html = tags
        .map(|tag| html!(r#" <span class="tag">{}</span>"#, tag))
        .collect();
    html!(r#"<p class="quiet"><code>{}</code>{}</p>"#, meta.id, tags)
}

/// In `<code>`, since a browser drops a line break that comes first in `<pre>`.
pub(super) fn verbatim(text: &str) -> Html {
    html!(r#"<pre class="wrap"><code>{}</code></pre>"#, text)
}

fn marked(query: &Query, text: &str) -> Html {
    let mut done = 0;
    let hits = highlights(query.as_str(), text).into_iter().map(|hit| {
        let before = &text[std::mem::replace(&mut done, hit.end)..hit.start];
        html!("{}<mark>{}</mark>", before, &text[hit])
    });
    let hits: Html = hits.collect();
    html!("{}{}", hits, &text[done..])
}
