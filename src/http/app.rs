//! What all routes share.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use super::head::{Head, Header};
use super::response::Response;
use crate::access::{Access, Sessions, Url};
use crate::library::Library;
use crate::mcp;
use crate::web::{self, Page};

pub struct App {
    pub(super) site: Site,
    pub(super) library: Arc<Library>,
    pub(super) mcp: mcp::Server,
    pub(super) access: Access,
    pub(super) open_streams: AtomicUsize,
}

pub struct Site {
    pub public_url: Url,
    /// Beside the public URL's and the well-known ones.
    pub more_origins: Vec<String>,
    pub options: mcp::Options,
    /// With these, the view is on.
    pub sessions: Option<Sessions>,
}

impl App {
    pub fn new(site: Site, library: Arc<Library>, access: Access) -> Self {
        Self {
            mcp: mcp::Server::new(library.clone(), site.options.clone()),
            site,
            library,
            access,
            open_streams: AtomicUsize::new(0),
        }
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
