//! The frame that all pages share, and what a browser may do with each.

use super::html::Html;

pub struct Page {
    pub(super) title: String,
    pub(super) kind: PageKind,
    /// The right-hand side of the top bar.
    pub(super) bar: Html,
    pub(super) side: Html,
    pub(super) main: Html,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum PageKind {
    /// Ours alone, and the only one with a script.
    Manual,
    /// Shows what agents wrote.
    View,
    Form,
    Consent,
}

impl Page {
    pub(super) fn new(kind: PageKind, title: &str, main: Html) -> Self {
        Self {
            title: title.into(),
            kind,
            bar: Html::default(),
            side: Html::default(),
            main,
        }
    }

    /// The Content-Security-Policy.
    pub fn policy(&self) -> String {
        let more = match self.kind {
            PageKind::Manual => "; script-src 'self'; connect-src 'self'; form-action 'none'",
            PageKind::View | PageKind::Form => "; form-action 'self'",
            // Chromium would apply `form-action` to the redirect back to the client.
            PageKind::Consent => "",
        };
        format!(
            "default-src 'none'; style-src 'self'; img-src 'self'; base-uri 'none'; frame-ancestors 'none'{more}"
        )
    }

    /// `base` is the public URL's path.
    pub fn render(self, base: &str) -> String {
        let (class, home) = match self.kind {
            PageKind::Manual => ("manual", "docs"),
            PageKind::View => ("view", "ui"),
            PageKind::Form | PageKind::Consent => ("form", "docs"),
        };
        let script = html!(r#"<script src="{}/docs/manual.js" defer></script>"#, base)
            .only_if(self.kind == PageKind::Manual);
        let page = html!(
            r##"<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="robots" content="noindex"><title>{1} · design-mcp</title>
<link rel="icon" href="{0}/docs/icon.svg"><link rel="stylesheet" href="{0}/docs/style.css">{2}</head>
<body class="{3}"><a class="skip" href="#main">Skip to the content</a>
<header><a class="brand" href="{0}/{4}/"><img src="{0}/docs/icon.svg" alt="" width="24" height="24">design-mcp</a>{5}</header>
<div class="columns">{6}<main id="main">{7}</main></div></body></html>
"##,
            base,
            self.title,
            script,
            class,
            home,
            self.bar,
            self.side,
            self.main
        );
        page.into_string()
    }
}

/// A link in a row of links, marked if it leads here.
pub(super) fn nav_link(href: &str, label: &str, is_current: bool) -> Html {
    html!(
        r#"<a href="{}"{}>{}</a>"#,
        href,
        html!(r#" aria-current="page""#).only_if(is_current),
        label
    )
}

/// A file's type and text.
pub fn asset(name: &str) -> Option<(&'static str, &'static str)> {
    Some(match name {
        "style.css" => ("text/css; charset=utf-8", include_str!("assets/style.css")),
        "manual.js" => (
            "text/javascript; charset=utf-8",
            include_str!("assets/manual.js"),
        ),
        "icon.svg" => ("image/svg+xml", include_str!("assets/icon.svg")),
        _ => return None,
    })
}
