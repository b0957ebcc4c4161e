//! A sign-in, and the cookie that carries it.

use std::time::Duration;

use crate::access::oauth::TokenProblem;
use crate::access::{Digest, Sessions};
use crate::http::head::Head;
use crate::http::{App, browser};
use crate::library::{Caller, Rights};

const COOKIE: &str = "design_mcp_session";
/// Far longer than a sign-in. An expired one grants no access, but lets a large form be handed back.
const COOKIE_LIFETIME: Duration = Duration::from_secs(30 * 24 * 3600);

/// One request to the pages, by someone who may or may not be signed in.
pub struct Visit<'a> {
    pub app: &'a App,
    pub sessions: &'a Sessions,
    pub head: &'a Head,
}

pub struct SignedIn {
    pub caller: Caller,
    pub token: Digest,
}

impl Visit<'_> {
    pub fn caller(&self) -> Result<SignedIn, TokenProblem> {
        let token = self.sessions.token(cookie(self.head));
        self.identify(token.ok_or(TokenProblem::WrongToken)?)
    }

    /// Returns who has signed in, and the `Set-Cookie` header.
    pub fn begin(&self, pasted: &str) -> Result<(SignedIn, String), TokenProblem> {
        let token = Digest::of_pasted(pasted);
        let caller = self.identify(token)?;
        let header = self.header(&self.sessions.begin(token), COOKIE_LIFETIME);
        Ok((caller, header))
    }

    /// Returns the `Set-Cookie` header.
    pub fn end(&self) -> String {
        self.sessions.end(cookie(self.head));
        self.header("", Duration::ZERO)
    }

    /// An OAuth client's token only reads here: it must not pass for the person who reviews.
    fn identify(&self, token: Digest) -> Result<SignedIn, TokenProblem> {
        let access = &self.app.access;
        let mut caller = match access.identify(token) {
            Ok(caller) => caller.ok_or(TokenProblem::WrongToken)?,
            Err(error) => return Err(TokenProblem::Unreadable(error.to_string())),
        };
        let is_static = matches!(access.static_tokens.identify(token), Ok(Some(_)));
        if !is_static {
            caller.rights = Rights::Read;
        }
        Ok(SignedIn { caller, token })
    }

    fn header(&self, value: &str, lifetime: Duration) -> String {
        browser::set_cookie(self.app, COOKIE, value, "/ui", lifetime)
    }
}

/// Whether the cookie is from a sign-in, even an expired one, whose token has not been revoked.
pub fn has_signed_in(app: &App, head: &Head) -> bool {
    app.access.static_tokens.has_signed_in(cookie(head))
}

fn cookie(head: &Head) -> &str {
    browser::cookie(head, COOKIE).unwrap_or_default()
}
