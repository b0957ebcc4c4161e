//! A minimal OAuth 2.1 server. It has no accounts: a person consents with a static token,
//! and the grant carries that token's name and at most its rights.

mod authorize;
mod clients;
mod consent;
mod exchange;
mod form;
mod grants;

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

pub use consent::{AuthorizationRequest, Choice, ConsentStep, TokenProblem};
pub use form::{Parameters, Refusal};
pub use grants::{Grant, Grants};

use super::expiring::Expiring;
use super::{AccessDir, Digest, StaticTokens, Url};
use crate::entry::{Clock, Error};
use crate::library::{Caller, Rights};
use authorize::{ANSWER_LIFETIME, AuthorizationCode, CODE_LIFETIME, GivenAnswer};

const SCOPES: &str = "design:read design:write";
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

pub struct Settings {
    pub issuer: Url,
    /// Allowed redirect URIs, in addition to the well-known ones and loopback.
    pub more_redirects: Vec<String>,
}

pub struct OAuth {
    issuer: Url,
    resource: String,
    more_redirects: Vec<String>,
    static_tokens: Arc<StaticTokens>,
    clock: Arc<dyn Clock>,
    grants: Grants,
    codes: Mutex<Expiring<AuthorizationCode>>,
    answers: Mutex<Expiring<GivenAnswer>>,
}

impl OAuth {
    pub(super) fn new(
        settings: Settings,
        static_tokens: Arc<StaticTokens>,
        dir: &Arc<AccessDir>,
    ) -> Self {
        Self {
            resource: format!("{}/mcp", settings.issuer),
            issuer: settings.issuer,
            more_redirects: settings.more_redirects,
            static_tokens,
            clock: dir.clock.clone(),
            grants: Grants::new(dir),
            codes: Mutex::new(Expiring::new(CODE_LIFETIME)),
            answers: Mutex::new(Expiring::new(ANSWER_LIFETIME)),
        }
    }

    pub(super) fn identify(&self, token: Digest) -> Result<Option<Caller>, Error> {
        let now = self.clock.now();
        let grants = self.grants.all()?;
        let found = grants
            .iter()
            .find_map(|grant| Some((grant, grant.access_token(token, now)?)));
        let Some((grant, access)) = found else {
            return Ok(None);
        };
        let Some(mut caller) = self.holder(grant)? else {
            return Ok(None);
        };
        caller.rights = match caller.rights {
            // Asking for a wider scope would not help, so the client is not told to.
            Rights::Read => Rights::Read,
            _ if !access.may_write => Rights::ReadScope,
            _ if grant.approval.proposes => Rights::Propose,
            rights => rights,
        };
        Ok(Some(caller))
    }

    /// Whoever consented, if their token is still valid and the consent was for this server's URL.
    fn holder(&self, grant: &Grant) -> Result<Option<Caller>, Error> {
        let holder = self.static_tokens.identify(grant.approval.token)?;
        Ok(holder.filter(|_| grant.approval.resource == self.resource))
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        self.grants.all().map(drop)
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
    fn check_resource(&self, form: &Parameters) -> Result<(), Refusal> {
        let is_ours = |text| {
            Url::parse(text)
                .is_some_and(|url| url == self.issuer || url.to_string() == self.resource)
        };
        if !form.all("resource").all(is_ours) {
            return Err(Refusal::new(
                "invalid_target",
                "The resource is not this server.",
            ));
        }
        Ok(())
    }
}

/// Unknown scopes are ignored. Only asking for reading alone narrows a request.
fn asks_to_write(scope: Option<&str>) -> bool {
    let has = |wanted| scope.is_some_and(|scope| scope.split(' ').any(|name| name == wanted));
    has(WRITE_SCOPE) || !has(READ_SCOPE)
}
