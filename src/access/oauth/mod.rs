//! A minimal OAuth 2.1 server. It has no accounts: a person consents with a fixed token,
//! and the grant carries that token's name and at most its rights.

mod authorize;
mod clients;
mod exchange;
mod grants;
#[cfg(test)]
mod tests;

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

pub use authorize::{Authorization, Rejection};
pub use grants::{Grant, Grants};

use super::{Digest, Keys, Url, Vault};
use crate::entry::Error;
use crate::library::{Caller, Rights};

pub const SCOPES: &str = "design:read design:write";
const READ_SCOPE: &str = "design:read";
const WRITE_SCOPE: &str = "design:write";

pub mod route {
    pub const RESOURCE_METADATA: &str = "/.well-known/oauth-protected-resource/mcp";
    pub const ROOT_RESOURCE_METADATA: &str = "/.well-known/oauth-protected-resource";
    pub const SERVER_METADATA: &str = "/.well-known/oauth-authorization-server";
    pub const REGISTER: &str = "/oauth/register";
    pub const AUTHORIZE: &str = "/oauth/authorize";
    pub const TOKEN: &str = "/oauth/token";
    pub const REVOKE: &str = "/oauth/revoke";
}

pub struct OAuth {
    issuer: Url,
    resource: String,
    more_redirects: Vec<String>,
    keys: Arc<Keys>,
    grants: Grants,
    codes: Mutex<Vec<authorize::Code>>,
}

/// An error as RFC 6749 names it. The description never quotes the request.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Refusal {
    pub error: &'static str,
    pub description: &'static str,
}

impl Refusal {
    pub const UNAVAILABLE: Self = Self::new(
        "temporarily_unavailable",
        "The server cannot use its disk. Try again.",
    );

    const fn new(error: &'static str, description: &'static str) -> Self {
        Self { error, description }
    }
}

impl From<Error> for Refusal {
    fn from(_: Error) -> Self {
        Self::UNAVAILABLE
    }
}

/// The fields of a query or a form.
pub struct Form(Vec<(String, String)>);

impl Form {
    pub fn parse(encoded: &[u8]) -> Self {
        Self(
            form_urlencoded::parse(encoded)
                .into_owned()
                .filter(|(_, value)| !value.is_empty())
                .collect(),
        )
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.all(name).next()
    }

    fn all(&self, name: &str) -> impl Iterator<Item = &str> {
        self.0
            .iter()
            .filter(move |(found, _)| found == name)
            .map(|(_, value)| value.as_str())
    }

    /// A doubled field could mean one thing to a proxy or a person, and another to us.
    fn single(&self, name: &str) -> Result<Option<&str>, Refusal> {
        let doubled = Refusal::new("invalid_request", "A parameter was sent twice.");
        if self.all(name).count() > 1 {
            Err(doubled)
        } else {
            Ok(self.get(name))
        }
    }
}

impl OAuth {
    pub fn new(
        issuer: Url,
        more_redirects: Vec<String>,
        keys: Arc<Keys>,
        vault: &Arc<Vault>,
    ) -> Self {
        let resource = format!("{issuer}/mcp");
        Self {
            issuer,
            resource,
            more_redirects,
            keys,
            grants: Grants::new(vault),
            codes: Mutex::default(),
        }
    }

    pub(super) fn caller(&self, token: Digest) -> Option<Caller> {
        let (grants, now) = (self.grants.all().ok()?, self.keys.clock.now());
        let (grant, may_write) = grants
            .iter()
            .find_map(|grant| Some((grant, grant.admits(token, now)?)))?;
        let holder = self
            .keys
            .caller(grant.token)
            .filter(|_| grant.resource == self.resource)?;
        let rights = if may_write && holder.rights == Rights::Write {
            Rights::Write
        } else {
            Rights::ReadScope
        };
        Some(Caller::new(holder.actor, rights, holder.scope))
    }

    /// What `WWW-Authenticate` carries after the scheme.
    pub fn challenge(&self) -> String {
        format!(
            r#"resource_metadata="{}{}", scope="{SCOPES}""#,
            self.issuer,
            route::RESOURCE_METADATA
        )
    }

    pub fn resource_metadata(&self) -> Value {
        json!({
            "resource": self.resource,
            "resource_name": "design-mcp",
            "authorization_servers": [self.issuer.to_string()],
            "scopes_supported": [READ_SCOPE, WRITE_SCOPE],
            "bearer_methods_supported": ["header"],
        })
    }

    pub fn server_metadata(&self) -> Value {
        let at = |path: &str| format!("{}{path}", self.issuer);
        json!({
            "issuer": at(""),
            "authorization_endpoint": at(route::AUTHORIZE),
            "token_endpoint": at(route::TOKEN),
            "registration_endpoint": at(route::REGISTER),
            "revocation_endpoint": at(route::REVOKE),
            "scopes_supported": [READ_SCOPE, WRITE_SCOPE],
            "response_types_supported": ["code"],
            "response_modes_supported": ["query"],
            "grant_types_supported": ["authorization_code", "refresh_token"],
            "code_challenge_methods_supported": ["S256"],
            "token_endpoint_auth_methods_supported": ["none"],
            "revocation_endpoint_auth_methods_supported": ["none"],
            "authorization_response_iss_parameter_supported": true,
        })
    }

    /// A client may name the endpoint or the whole server, and nothing else.
    fn check_resource(&self, form: &Form) -> Result<(), Refusal> {
        let is_ours = |text| {
            Url::parse(text)
                .is_some_and(|url| url == self.issuer || url.to_string() == self.resource)
        };
        let foreign = Refusal::new("invalid_target", "The resource is not this server.");
        if form.all("resource").all(is_ours) {
            Ok(())
        } else {
            Err(foreign)
        }
    }
}

/// Unknown scopes are ignored. Only asking for reading alone narrows a request.
fn asks_to_write(scope: Option<&str>) -> bool {
    let has = |wanted| scope.is_some_and(|scope| scope.split(' ').any(|name| name == wanted));
    has(WRITE_SCOPE) || !has(READ_SCOPE)
}
