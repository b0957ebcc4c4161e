//! Which sites' pages may call the server, and the CORS headers that tell their browsers so.

use super::app::Site;
use super::head::Head;
use super::response::Response;
use crate::access::Url;

const WELL_KNOWN: [&str; 3] = [
    "https://claude.ai",
    "https://claude.com",
    "https://chatgpt.com",
];

/// A request without an origin passes: only browsers send one.
pub fn check(site: &Site, head: &Head) -> Result<(), Response> {
    match head.header("origin") {
        Some(origin) if !is_allowed(site, origin) => Err(Response::error(
            403,
            "this origin is not allowed; see LS_DESIGN_ALLOWED_ORIGINS",
        )),
        _ => Ok(()),
    }
}

/// Lets a page on an allowed origin read the response. No cookie is ever part of such a call.
pub fn with_cors(site: &Site, head: &Head, response: Response) -> Response {
    match head.header("origin") {
        Some(origin) if is_allowed(site, origin) => response
            .with("Access-Control-Allow-Origin", origin)
            .with(
                "Access-Control-Expose-Headers",
                "WWW-Authenticate, Retry-After",
            )
            .with("Vary", "Origin"),
        _ => response,
    }
}

pub fn is_preflight(head: &Head) -> bool {
    head.method() == "OPTIONS" && head.header("origin").is_some()
}

pub fn answer_preflight(site: &Site, head: &Head) -> Response {
    if let Err(refusal) = check(site, head) {
        return refusal;
    }
    // A client may mirror any argument of a tool in a header, so no fixed list would do.
    let headers = head.header("access-control-request-headers");
    // Clients try GET and DELETE, and must be able to read the 405.
    let response = Response::empty(204)
        .with("Access-Control-Allow-Methods", "GET, POST, DELETE")
        .with(
            "Access-Control-Allow-Headers",
            headers.unwrap_or("authorization, content-type"),
        )
        .with("Access-Control-Max-Age", "600");
    with_cors(site, head, response)
}

fn is_allowed(site: &Site, origin: &str) -> bool {
    let configured = site.more_origins.iter().map(String::as_str);
    let mut listed = WELL_KNOWN.into_iter().chain(configured);
    let is_own = |url: Url| url.is_loopback() || url == site.public_url.origin();
    listed.any(|allowed| allowed.eq_ignore_ascii_case(origin))
        || Url::parse(origin).is_some_and(is_own)
}
