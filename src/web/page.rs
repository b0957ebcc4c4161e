//! The document around every page, and what a browser may do with each.

use super::fields::Fields;
use super::html::{Html, Markup};
use super::language::Language;
use super::words::Word;

/// The query parameter that switches the language.
pub const LANGUAGE_PARAMETER: &str = "lang";

pub struct Page {
    pub(super) title: String,
    pub(super) kind: PageKind,
    pub(super) language: Language,
    /// The right-hand side of the top bar.
    pub(super) bar: Html,
    pub(super) side: Html,
    pub(super) main: Html,
    /// Leads to this page in the other language.
    pub(super) switch: Html,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum PageKind {
    /// Holds no text by users, and is the only kind with a script.
    Manual,
    /// Shows what agents wrote.
    View,
    /// A view that people type into.
    Editor,
    Form,
    Consent,
}

impl Page {
    pub(super) fn new(kind: PageKind, title: &str, main: Html) -> Self {
        Self {
            title: title.into(),
            kind,
            language: Language::English,
            bar: Html::default(),
            side: Html::default(),
            main,
            switch: Html::default(),
        }
    }

    /// A narrow page with a heading.
    pub(super) fn titled(language: Language, title: Word, body: Html) -> Self {
        let title = language.say(title);
        let main = html!("<h1>{}</h1>{}", title, body);
        Self {
            language,
            ..Self::new(PageKind::Form, title, main)
        }
    }

    pub fn message(language: Language, title: Word, text: Word) -> Self {
        Self::titled(language, title, html!("<p>{}</p>", language.say(text)))
    }

    /// Links to the same address in the other language, unless the page has its own way there.
    pub fn with_switch(mut self, query: &Fields) -> Self {
        if self.switch.is_empty() && self.kind != PageKind::Manual {
            let other = self.language.other();
            let mut query = query.clone();
            query.set(LANGUAGE_PARAMETER, other.code());
            self.switch = html!(
                r#"<a href="{query}" lang="{code}" hreflang="{code}">{name}</a>"#,
                query = query.to_query(),
                code = other.code(),
                name = other.say(Word::LanguageName),
            );
        }
        self
    }

    /// Switches the language with a button that sends the form with the id `Form`, so that its
    /// fields are kept. `attributes` tell the server that it is not to be acted on.
    pub(super) fn with_switch_button(mut self, attributes: Html) -> Self {
        let other = self.language.other();
        self.switch = html!(
            r#"<button class="link" form="Form" formnovalidate {attributes} lang="{code}">{name}</button>"#,
            attributes = attributes,
            code = other.code(),
            name = other.say(Word::LanguageName),
        );
        self
    }

    /// The same for a form whose address must stay as it is. The language is sent as a field.
    pub(super) fn with_switch_field(self) -> Self {
        let code = self.language.other().code();
        self.with_switch_button(html!(r#"name="{}" value="{}""#, LANGUAGE_PARAMETER, code))
    }

    /// The Content-Security-Policy.
    pub fn policy(&self) -> String {
        let more = match self.kind {
            PageKind::Manual => "; script-src 'self'; connect-src 'self'; form-action 'none'",
            PageKind::View | PageKind::Editor | PageKind::Form => "; form-action 'self'",
            // Chromium would apply `form-action` to the redirect back to the client.
            PageKind::Consent => "",
        };
        format!(
            "default-src 'none'; style-src 'self'; img-src 'self'; base-uri 'none'; \
             frame-ancestors 'none'{more}"
        )
    }

    /// Whether the browser's Back should bring back what was typed here.
    pub fn keeps_typing(&self) -> bool {
        matches!(self.kind, PageKind::Editor | PageKind::Consent)
    }

    /// `base` is the public URL's path.
    pub fn render(self, base: &str) -> String {
        let (class, home) = match self.kind {
            PageKind::Manual => ("manual", "docs"),
            PageKind::View | PageKind::Editor => ("view", "ui"),
            PageKind::Form | PageKind::Consent => ("form", "docs"),
        };
        let is_manual = self.kind == PageKind::Manual;
        let manual_assets = html!(
            r#"<link rel="stylesheet" href="{0}/docs/manual.css"><script src="{0}/docs/manual.js" defer></script>"#,
            base
        );
        let footer = html!(
            r#"<footer><a href="{}/docs/">{}</a>{}</footer>"#,
            base,
            self.language.say(Word::Manual),
            self.switch
        );
        let page = html!(
            r##"<!doctype html>
<html lang="{language}"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="robots" content="noindex"><title>{title} · design-mcp</title>
<link rel="icon" href="{base}/docs/icon.svg"><link rel="stylesheet" href="{base}/docs/style.css">{assets}</head>
<body class="{class}"><a class="skip" href="#Main">{skip}</a>
<header><a class="brand" href="{base}/{home}/"><img src="{base}/docs/icon.svg" alt="" width="24" height="24">design-mcp</a>{bar}</header>
<div class="columns">{side}<main id="Main">{main}</main></div>{footer}</body></html>
"##,
            language = self.language.code(),
            title = self.title,
            base = base,
            assets = manual_assets.only_if(is_manual),
            class = class,
            skip = self.language.say(Word::SkipToContent),
            home = home,
            bar = self.bar,
            side = self.side,
            main = self.main,
            footer = footer.only_if(!is_manual),
        );
        page.into_string()
    }
}

/// A link in a row of links, marked if it leads here.
pub(super) fn nav_link(href: &str, label: impl Markup, is_current: bool) -> Html {
    let current = html!(r#" aria-current="page""#).only_if(is_current);
    html!(r#"<a href="{}"{}>{}</a>"#, href, current, label)
}

/// The number beside such a link. Empty for zero.
pub(super) fn count_badge(count: usize) -> Html {
    html!(r#" <span class="count">{}</span>"#, count).only_if(count > 0)
}

/// A file's type and text.
pub fn asset(name: &str) -> Option<(&'static str, &'static str)> {
    const CSS: &str = "text/css; charset=utf-8";
    const SCRIPT: &str = "text/javascript; charset=utf-8";
    Some(match name {
        "style.css" => (CSS, include_str!("assets/style.css")),
        "manual.css" => (CSS, include_str!("assets/manual.css")),
        "manual.js" => (SCRIPT, include_str!("assets/manual.js")),
        "icon.svg" => ("image/svg+xml", include_str!("assets/icon.svg")),
        _ => return None,
    })
}
