//! What every exchange with a browser needs: its language, its cookies, and protective headers.

use std::time::Duration;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::App;
use super::head::Head;
use super::response::Response;
use crate::access::Url;
use crate::entry::RelPath;
use crate::web::{Fields, LANGUAGE_PARAMETER, Language, Page, ViewReply, Word};

const LANGUAGE_COOKIE: &str = "design_mcp_language";
const PAGE_COOKIE: &str = "design_mcp_page";
const YEAR: Duration = Duration::from_secs(365 * 24 * 3600);

/// From the query parameter, else from the cookie, else from `Accept-Language`.
pub fn language(head: &Head) -> Language {
    let accepted = head.header("accept-language").unwrap_or_default();
    switched_to(head)
        .or_else(|| Language::from_code(cookie(head, LANGUAGE_COOKIE)?))
        .unwrap_or_else(|| Language::preferred(accepted))
}

/// False for a script, which does not ask for HTML.
pub fn is_browser(head: &Head) -> bool {
    let accepted = head.header("accept").unwrap_or_default();
    accepted.contains("text/html")
}

fn switched_to(head: &Head) -> Option<Language> {
    Language::from_code(Fields::of_query(head.query()).text(LANGUAGE_PARAMETER))
}

pub fn reply(app: &App, head: &Head, reply: ViewReply) -> Response {
    match reply {
        ViewReply::Page(status, shown) => page(app, head, status, shown),
        ViewReply::SeeOther(address) => Response::redirect(303, &address),
        ViewReply::File(file, bytes) => download(&file, bytes),
    }
}

pub fn page(app: &App, head: &Head, status: u16, mut page: Page) -> Response {
    // The language switch is a link, and a link cannot repeat a POST.
    if head.method() != "POST" {
        page = page.with_switch(&Fields::of_query(head.query()));
    }
    let policy = page.policy();
    let caching = caching(head, &page);
    let markup = page.render(&app.site.public_url.path);
    let mut response = Response::new(status, "text/html; charset=utf-8", markup)
        .with("Content-Security-Policy", &policy)
        .with("X-Frame-Options", "DENY")
        // With `no-referrer`, our own forms would send `Origin: null`.
        .with("Referrer-Policy", "same-origin");
    for (name, value) in caching {
        response = response.with(name, value);
    }
    match switched_to(head) {
        Some(language) => {
            let cookie = set_cookie(app, LANGUAGE_COOKIE, language.code(), "/", YEAR);
            response.with("Set-Cookie", &cookie)
        }
        None => response,
    }
}

/// Back should ask the server again, since the token may have been revoked, and still bring back
/// what was typed. The browsers need different headers for that.
fn caching(head: &Head, page: &Page) -> &'static [(&'static str, &'static str)] {
    const NEVER: (&str, &str) = ("Cache-Control", "no-store");
    const PRIVATE: (&str, &str) = ("Cache-Control", "private, no-cache");
    let is_chromium = head.header("sec-ch-ua").is_some();
    if !page.keeps_typing() {
        &[NEVER]
    } else if head.method() == "POST" {
        // A preview or a refused form cannot be fetched again.
        &[PRIVATE]
    } else if is_chromium {
        &[NEVER]
    } else {
        // Firefox forgets the fields of a `no-store` page. `Vary` makes it ask again.
        &[PRIVATE, ("Vary", "*")]
    }
}

/// Chromium keeps even a `no-store` page alive for Back, until a cookie is set. So each page sets one.
pub fn expire_earlier_pages(app: &App, response: Response) -> Response {
    let cookie = set_cookie(app, PAGE_COOKIE, "1", "/ui", Duration::from_secs(60));
    response.with("Set-Cookie", &cookie)
}

pub fn refusal(app: &App, head: &Head, status: u16, why: Word) -> Response {
    let message = Page::message(language(head), Word::Refused, why);
    page(app, head, status, message)
}

/// An `<img>` shows an image, and runs no script of an SVG. Opened by itself, any file is saved
/// rather than shown, and would be sandboxed even if it were shown.
fn download(file: &RelPath, bytes: Vec<u8>) -> Response {
    const POLICY: &str = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:";
    let image_type = file.mime_type().filter(|mime| mime.starts_with("image/"));
    let name = utf8_percent_encode(file.name(), NON_ALPHANUMERIC);
    let disposition = format!("attachment; filename*=UTF-8''{name}");
    Response::new(200, image_type.unwrap_or("application/octet-stream"), bytes)
        .with("Content-Disposition", &disposition)
        .with("Content-Security-Policy", POLICY)
        .with("Cross-Origin-Resource-Policy", "same-origin")
}

/// Refuses a form that a browser sent from another site. Programs send neither header.
pub fn check_own_form(app: &App, head: &Head) -> Result<(), Response> {
    let is_own = match (head.header("sec-fetch-site"), head.header("origin")) {
        (Some("same-origin"), _) => true,
        (None | Some("none"), None) => true,
        (None | Some("none"), Some(origin)) => {
            Url::parse(origin) == Some(app.site.public_url.origin())
        }
        _ => false,
    };
    if is_own {
        Ok(())
    } else {
        Err(refusal(app, head, 403, Word::ForeignForm))
    }
}

pub fn cookie<'h>(head: &'h Head, name: &str) -> Option<&'h str> {
    let mut pairs = head.header("cookie")?.split([';', ',']);
    pairs.find_map(|pair| pair.trim().strip_prefix(name)?.strip_prefix('='))
}

pub fn set_cookie(app: &App, name: &str, value: &str, path: &str, lifetime: Duration) -> String {
    let url = &app.site.public_url;
    let secure = if url.is_https { "; Secure" } else { "" };
    // Lax, so that a link in a chat opens its page. No GET changes an entry.
    format!(
        "{name}={value}; Path={}{path}; Max-Age={}; HttpOnly; SameSite=Lax{secure}",
        url.path,
        lifetime.as_secs()
    )
}
