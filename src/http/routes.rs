//! Which path leads where, and the routes that are not MCP, OAuth or the pages.

use std::io;

use serde_json::json;

use super::app::App;
use super::gate::{Exchange, Routes, SMALL_BODY_BYTES};
use super::head::Head;
use super::response::Response;
use super::{browser, endpoint, oauth, origin, view};
use crate::access::oauth::route::AUTHORIZE;
use crate::entry::limits::REQUEST_BYTES;
use crate::library::Health;
use crate::web;

pub const HEALTH: &str = "/health";

enum Route {
    /// A browser asks whether a page of another site may make a call.
    Preflight,
    Mcp,
    /// Discovery, registration and tokens.
    OAuthApi,
    Consent,
    View,
    /// The number of proposals that wait.
    Proposals,
    Public,
}

impl Route {
    fn of(app: &App, head: &Head) -> Self {
        let path = head.path();
        let route = match path.split('/').nth(1).unwrap_or_default() {
            "mcp" if matches!(path, "/mcp" | "/mcp/") => Self::Mcp,
            "oauth" if path == AUTHORIZE => Self::Consent,
            "oauth" | ".well-known" if app.access.oauth.is_some() => Self::OAuthApi,
            "ui" => Self::View,
            "proposals" if path == "/proposals" && matches!(head.method(), "GET" | "HEAD") => {
                Self::Proposals
            }
            _ => Self::Public,
        };
        match route {
            Self::Mcp | Self::OAuthApi if origin::is_preflight(head) => Self::Preflight,
            route => route,
        }
    }
}

impl Routes for App {
    fn admit(&self, head: &Head) -> Result<usize, Response> {
        match Route::of(self, head) {
            Route::Mcp => endpoint::admit(self, head).map(|_| REQUEST_BYTES),
            Route::View => view::admit(self, head),
            _ => Ok(SMALL_BODY_BYTES),
        }
    }

    fn serve(&self, head: &Head, mut exchange: Exchange) -> io::Result<()> {
        let body = exchange.read_body()?;
        let response = match Route::of(self, head) {
            Route::Mcp => return endpoint::serve(self, head, body, exchange),
            Route::Preflight => origin::answer_preflight(&self.site, head),
            Route::OAuthApi => {
                origin::with_cors(&self.site, head, oauth::answer(self, head, &body))
            }
            Route::Consent => oauth::answer(self, head, &body),
            Route::View => view::answer(self, head, &body),
            Route::Proposals => waiting_proposals(self, head),
            Route::Public => public(self, head).unwrap_or_else(Response::not_found),
        };
        exchange.respond(&response)
    }
}

fn public(app: &App, head: &Head) -> Option<Response> {
    let url = &app.site.public_url;
    let name = match (head.method(), head.path()) {
        ("GET" | "HEAD", HEALTH) => return Some(health(app)),
        ("GET" | "HEAD", "/") => {
            return Some(Response::redirect(302, &format!("{}/docs/", url.path)));
        }
        ("GET" | "HEAD", "/docs") => "",
        ("GET" | "HEAD", path) => path.strip_prefix("/docs/")?,
        _ => return None,
    };
    if let Some((content_type, text)) = web::asset(name) {
        return Some(Response::new(200, content_type, text));
    }
    let manual = web::Manual {
        public_url: url,
        has_view: app.site.sessions.is_some(),
    };
    if let Some(page) = manual.page(name) {
        return Some(browser::page(app, head, 200, page));
    }
    browser::is_browser(head).then(|| browser::page(app, head, 404, manual.not_found()))
}

/// For a script that notifies the reviewers. A read-only token will do.
fn waiting_proposals(app: &App, head: &Head) -> Response {
    let caller = match endpoint::identify(app, head) {
        Ok(caller) => caller,
        Err(refusal) => return refusal,
    };
    match app.library.door(&caller).waiting_count() {
        Ok(waiting) => Response::json(200, &json!({ "waiting": waiting })),
        Err(cause) => Response::error(503, &cause.to_string()),
    }
}

fn health(app: &App) -> Response {
    let (code, status) = match app.library.health() {
        Health::Ok if app.access.check().is_err() => (503, "access_unreadable"),
        Health::Ok => (200, Health::Ok.name()),
        health => (503, health.name()),
    };
    let mut report = json!({
        "status": status,
        "entries": app.library.entry_count(),
        "writesEnabled": app.library.writes_enabled(),
    });
    // Not a 503: an install or a restore would roll back, though the server works.
    if let Some(size) = app.library.size().filter(|size| size.is_near_limit()) {
        report["warning"] = json!(if size.is_full() {
            "store_full"
        } else {
            "store_nearly_full"
        });
        report["storePercent"] = json!(size.percent());
    }
    Response::json(code, &report)
}
