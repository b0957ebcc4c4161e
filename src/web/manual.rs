//! The manual: the pages of `docs/`, and the tool reference from the tool table.

mod tools;

use super::html::Html;
use super::language::Language;
use super::markdown::{self, Links};
use super::page::{Page, PageKind, nav_link};
use crate::access::Url;
use crate::mcp::SERVER_VERSION;

/// Stands for the server's address in the pages.
const EXAMPLE_URL: &str = "https://design-mcp.example.com";

/// The one page that is no file.
const TOOLS_PAGE: &str = "tools";

struct Doc {
    name: &'static str,
    label: &'static str,
    text: &'static str,
}

macro_rules! docs {
    ($($name:literal: $label:literal,)*) => {
        [$(Doc {
            name: $name,
            label: $label,
            text: include_str!(concat!("../../docs/", $name, ".md")),
        }),*]
    };
}

/// The first is the front page.
const DOCS: &[Doc] = &docs! {
    "clients": "Connect",
    "first-day": "The first day",
    "agents": "An agent's day",
    "pull": "Pull and push",
    "sync": "Sync",
    "check": "Check",
    "pages": "The pages",
    "reference": "Reference",
    "access": "Access",
    "erasing": "Erasing",
    "probe": "Probe",
    "OPERATIONS": "Operations",
    "BACKUP_RESTORE": "Backup and restore",
    "guarantees": "Guarantees",
    "architecture": "Architecture",
    "benchmark": "Benchmark",
};

pub struct Manual<'a> {
    pub public_url: &'a Url,
    pub has_view: bool,
}

/// The first code block below the heading in `clients.md` that begins with this name.
pub(super) fn client_snippet(client: &str, public_url: &Url) -> Option<String> {
    let mut sections = DOCS[0].text.split("\n## ");
    let section = sections.find(|section| section.starts_with(client))?;
    let (_language, code) = section.split("```").nth(1)?.split_once('\n')?;
    Some(
        code.trim_end()
            .replace(EXAMPLE_URL, &public_url.to_string()),
    )
}

impl Manual<'_> {
    /// The page of that name, or the front page for none.
    pub fn page(&self, name: &str) -> Option<Page> {
        let name = name.trim_end_matches('/').trim_end_matches(".md");
        if name.eq_ignore_ascii_case(TOOLS_PAGE) {
            return Some(self.frame(Some(TOOLS_PAGE), "Tools", tools::reference()));
        }
        let is_meant = |doc: &&Doc| name.is_empty() || doc.name.eq_ignore_ascii_case(name);
        let doc = DOCS.iter().find(is_meant)?;
        let mut main = self.render(doc);
        if doc.name == DOCS[0].name {
            main = html!("{}{}{}", self.status(), main, tools::reference());
        }
        Some(self.frame(Some(doc.name), doc.label, main))
    }

    pub fn not_found(&self) -> Page {
        let title = "No such page";
        let main = html!(
            "<h1>{}</h1><p>The menu lists every page of the manual.</p>",
            title
        );
        self.frame(None, title, main)
    }

    fn address(&self, name: &str) -> String {
        let name = if name == DOCS[0].name { "" } else { name };
        format!("{}/docs/{name}", self.public_url.path)
    }

    fn render(&self, doc: &Doc) -> Html {
        let text = doc.text.replace(EXAMPLE_URL, &self.public_url.to_string());
        let link = |path: &str| Some(self.address(path.strip_suffix(".md")?));
        markdown::document(&text, &Links::new(&link), Language::English).body
    }

    /// `manual.js` fills it from `/health`.
    fn status(&self) -> Html {
        html!(
            r#"<section class="card status" id="status" data-health="{base}/health" aria-label="Status">
<p role="status"><a href="{base}/health">Status</a></p>
<a class="help" href="{operations}#troubleshooting">Troubleshooting</a><code>{url}/mcp</code></section>"#,
            base = self.public_url.path,
            operations = self.address("OPERATIONS"),
            url = self.public_url,
        )
    }

    fn frame(&self, current: Option<&str>, title: &str, main: Html) -> Page {
        let pages = DOCS.iter().map(|doc| (doc.name, doc.label));
        let links = pages
            .chain([(TOOLS_PAGE, "Tools")])
            .map(|(name, label)| nav_link(&self.address(name), label, current == Some(name)));
        let view = nav_link(
            &format!("{}/ui/", self.public_url.path),
            "Browse entries",
            false,
        );
        Page {
            side: html!(
                r#"<nav aria-label="Manual">{}</nav>"#,
                Html::from_iter(links)
            ),
            bar: html!(
                r#"<span class="quiet">{}</span><span class="end">{}</span>"#,
                SERVER_VERSION,
                view.only_if(self.has_view)
            ),
            ..Page::new(PageKind::Manual, title, main)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_page_of_docs_is_served() {
        let dir = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/docs")).unwrap();
        let names = dir.map(|file| file.unwrap().file_name().into_string().unwrap());
        let pages: Vec<String> = names.filter(|name| name.ends_with(".md")).collect();
        assert_eq!(pages.len(), DOCS.len());
        let manual = Manual {
            public_url: &Url::parse(EXAMPLE_URL).unwrap(),
            has_view: false,
        };
        for name in pages {
            assert!(manual.page(&name).is_some(), "{name}");
        }
    }
}
