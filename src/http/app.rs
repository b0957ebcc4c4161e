//! What all routes share.

use std::sync::Arc;

use crate::access::{Access, Sessions, Url};
use crate::library::Library;
use crate::mcp;
use crate::web::TimeZone;

pub struct App {
    pub(super) site: Site,
    pub(super) library: Arc<Library>,
    pub(super) mcp: mcp::Server,
    pub(super) access: Access,
}

pub struct Site {
    pub public_url: Url,
    /// Allowed origins, in addition to the public URL's, loopback and the well-known ones.
    pub more_origins: Vec<String>,
    pub research_url: Option<String>,
    /// `None` if the pages under `/ui/` are off.
    pub sessions: Option<Sessions>,
    pub time_zone: TimeZone,
}

impl App {
    pub fn new(site: Site, library: Arc<Library>, access: Access) -> Self {
        Self {
            mcp: mcp::Server::new(library.clone(), site.research_url.clone()),
            site,
            library,
            access,
        }
    }
}
