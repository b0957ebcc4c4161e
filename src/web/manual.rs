//! The manual: the pages of `docs/`, and the tool reference from the tool table.

use super::html::Html;
use super::markdown;
use super::page::{Page, PageKind, nav_link};
use crate::access::Url;
use crate::mcp::SERVER_VERSION;
use crate::mcp::tools::{TOOLS, Tool, expected_form};

/// Stands for the server's address in the pages.
const EXAMPLE_URL: &str = "https://design-mcp.example.com";

macro_rules! pages {
    ($($name:literal: $label:literal,)*) => {
        [$(($name, $label, include_str!(concat!("../../docs/", $name, ".md")))),*]
    };
}

/// Name, label and text. The first is the front page.
const PAGES: &[(&str, &str, &str)] = &pages! {
    "clients": "Connect",
    "first-day": "The first day",
    "agents": "An agent's day",
    "sync": "Sync",
    "pages": "The pages",
    "reference": "Reference",
    "access": "Access",
    "probe": "Probe",
    "OPERATIONS": "Operations",
    "BACKUP_RESTORE": "Backup and restore",
    "guarantees": "Guarantees",
    "architecture": "Architecture",
    "benchmark": "Benchmark",
};

/// The page of that name, or the front page for none.
pub fn manual(public_url: &Url, name: &str, has_view: bool) -> Option<Page> {
    let (base, name) = (&public_url.path, name.trim_end_matches(".md"));
    let at = PAGES
        .iter()
        .position(|page| name.is_empty() || page.0.eq_ignore_ascii_case(name))?;
    let (_, label, text) = PAGES[at];
    let local = |link: &str| {
        let (name, fragment) = link.split_once(".md")?;
        Some(format!("{base}/docs/{name}{fragment}"))
    };
    let text = markdown::render(&text.replace(EXAMPLE_URL, &public_url.to_string()), local);
    let main = if at == 0 {
        html!("{}{}{}", status(public_url), text, tools())
    } else {
        text
    };

    let links = PAGES.iter().enumerate().map(|(number, (name, label, _))| {
        nav_link(
            &format!("{base}/docs/{}", if number == 0 { "" } else { name }),
            label,
            number == at,
        )
    });
    let side = html!(
        r#"<nav aria-label="Manual">{}{}</nav>"#,
        links.collect::<Html>(),
        nav_link(&format!("{base}/docs/#tools"), "Tools", false)
    );
    let view = nav_link(&format!("{base}/ui/"), "Browse entries", false).only_if(has_view);
    let bar = html!(
        r#"<span class="quiet">{}</span><span class="end">{}</span>"#,
        SERVER_VERSION,
        view
    );
    Some(Page {
        side,
        bar,
        ..Page::new(PageKind::Manual, label, main)
    })
}

/// `manual.js` fills it from `/health`.
fn status(public_url: &Url) -> Html {
    html!(
        r#"<section class="card status" id="status" data-health="{0}/health" aria-label="Status">
<p role="status"><a href="{0}/health">Status</a></p><code>{1}/mcp</code></section>"#,
        public_url.path,
        public_url
    )
}

fn tools() -> Html {
    html!(
        r#"<h1 id="tools">Tools</h1>{}"#,
        TOOLS.into_iter().map(tool).collect::<Html>()
    )
}

fn tool(tool: &Tool) -> Html {
    let input = tool.input_schema();
    let params = input["properties"]
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, property)| {
            let is_required = input["required"]
                .as_array()
                .is_some_and(|names| names.iter().any(|other| other == name));
            let need = match (is_required, property.get("default")) {
                (true, _) => "required".into(),
                (false, Some(default)) => format!("default {default}"),
                (false, None) => "optional".into(),
            };
            let about = property["description"]
                .as_str()
                .map(|about| format!(". {about}"))
                .unwrap_or_default();
            html!(
                "<tr><td><code>{}</code></td><td>{}</td><td>{}{}</td></tr>",
                name,
                need,
                expected_form(property),
                about
            )
        });
    let output = tool.output_schema();
    let fields: Vec<&str> = output["properties"]
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, _)| name.as_str())
        .collect();
    html!(
        r#"<details class="card" id="{0}"><summary><code>{0}</code> {1} <span class="tag">{2}</span></summary><p>{3}</p>
<table><tr><th>Argument</th><th>Need</th><th>Value</th></tr>{4}</table><p class="quiet">Returns {5}.</p></details>"#,
        tool.name,
        tool.title,
        tool.effect,
        tool.description,
        params.collect::<Html>(),
        fields.join(", ")
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_page_of_docs_is_served() {
        let dir = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/docs")).unwrap();
        let names = dir.map(|file| file.unwrap().file_name().into_string().unwrap());
        let pages: Vec<String> = names.filter(|name| name.ends_with(".md")).collect();
        assert_eq!(pages.len(), PAGES.len());
        for name in pages {
            assert!(
                manual(&Url::parse(EXAMPLE_URL).unwrap(), &name, false).is_some(),
                "{name}"
            );
        }
    }
}
