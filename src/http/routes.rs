//! Which path leads where, and the routes that need no token.

use std::sync::Arc;

use serde_json::json;

use super::endpoint::{self, Streams};
use super::gate::{Routes, SMALL_BYTES};
use super::head::{Head, Header};
use super::response::{Answer, Response};
use super::{oauth, view};
use crate::access::{Access, Sessions, Url};
use crate::entry::limits::REQUEST_BYTES;
use crate::library::Library;
use crate::mcp;
use crate::store::Health;
use crate::web::{self, Page};

pub struct App {
    pub(super) site: Site,
    pub(super) library: Arc<Library>,
    pub(super) mcp: mcp::Server,
    pub(super) access: Access,
    pub(super) streams: Streams,
}

pub struct Site {
    pub public_url: Url,
    /// Beside the public URL's and the well-known ones.
    pub more_origins: Vec<String>,
    pub options: mcp::Options,
    /// With these, the view is on.
    pub sessions: Option<Sessions>,
}

impl Routes for App {
    fn admit(&self, head: &Head) -> Result<usize, Response> {
        if endpoint::is_meant(head) {
            endpoint::admit(self, head).map(|_| REQUEST_BYTES)
        } else {
            Ok(SMALL_BYTES)
        }
    }

    fn answer(self: Arc<Self>, head: Arc<Head>, body: Vec<u8>) -> Answer {
        if endpoint::is_meant(&head) {
            return endpoint::answer(self, head, body);
        }
        let section = head.path().split('/').nth(1).unwrap_or_default();
        match (head.method(), section) {
            (_, "oauth" | ".well-known") => {
                Answer::Later(Box::new(move || oauth::answer(&self, &head, &body).into()))
            }
            (_, "ui") => view::answer(&self, &head, &body).into(),
            ("GET" | "HEAD", _) => self
                .public(head.path())
                .unwrap_or_else(Response::not_found)
                .into(),
            _ => Response::not_found().into(),
        }
    }
}

impl App {
    pub const HEALTH: &str = "/health";

    pub fn new(site: Site, library: Arc<Library>, access: Access) -> Self {
        let mcp = mcp::Server::new(library.clone(), site.options.clone());
        Self {
            site,
            library,
            mcp,
            access,
            streams: Streams::default(),
        }
    }

    fn public(&self, path: &str) -> Option<Response> {
        match path {
            Self::HEALTH => return Some(self.health()),
            "/" => {
                return Some(Response::redirect(
                    302,
                    &format!("{}/docs/", self.site.public_url.path),
                ));
            }
            _ => {}
        }
        let name = path
            .strip_prefix("/docs/")
            .or((path == "/docs").then_some(""))?;
        match web::asset(name) {
            Some((content_type, text)) => Some(Response::new(200, content_type, text)),
            None => web::manual(&self.site.public_url, name, self.site.sessions.is_some())
                .map(|page| self.page(200, page)),
        }
    }

    fn health(&self) -> Response {
        let (code, status) = match self.library.health() {
            Health::Ok => (200, "ok"),
            Health::InDoubt => (503, "in_doubt"),
            Health::Unreadable => (503, "unreadable"),
        };
        let (entries, writes) = (
            self.library.catalog().entries().len(),
            self.site.options.writes_enabled,
        );
        Response::json(
            code,
            &json!({ "status": status, "entries": entries, "writesEnabled": writes }),
        )
    }

    pub(super) fn page(&self, status: u16, page: Page) -> Response {
        let policy = page.policy();
        Response::new(
            status,
            "text/html; charset=utf-8",
            page.render(&self.site.public_url.path),
        )
        .with("Content-Security-Policy", &policy)
        .with("X-Frame-Options", "DENY")
        // With `no-referrer`, our own forms would send `Origin: null`.
        .with("Referrer-Policy", "same-origin")
    }

    /// Refuses a form that a browser sent from another site. Programs send neither header.
    pub(super) fn check_own_form(&self, head: &Head) -> Result<(), Response> {
        let is_own = match (head.get(Header::FetchSite), head.get(Header::Origin)) {
            (Some("same-origin"), _) => true,
            (None | Some("none"), origin) => origin
                .is_none_or(|origin| Url::parse(origin) == Some(self.site.public_url.origin())),
            _ => false,
        };
        let refusal = || {
            self.page(
                403,
                web::message("Refused", "This form was sent from another site."),
            )
        };
        if is_own { Ok(()) } else { Err(refusal()) }
    }
}
