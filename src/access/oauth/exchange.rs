//! The token endpoint and the revocation endpoint.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::{Value, json};

use super::authorize::Code;
use super::grants::{ACCESS_LIFETIME, Grant, Issued, family_of};
use super::{Form, OAuth, READ_SCOPE, Refusal, SCOPES, asks_to_write};
use crate::access::Digest;
use crate::store::locked;

const DEAD_CODE: Refusal = Refusal::new(
    "invalid_grant",
    "The code is unknown, used or expired. Connect again.",
);
const DEAD_REFRESH: Refusal = Refusal::new(
    "invalid_grant",
    "The refresh token no longer holds. Connect again.",
);

impl OAuth {
    pub fn exchange(&self, form: &Form) -> Result<Value, Refusal> {
        let required = |name, why| {
            form.single(name)?
                .ok_or(Refusal::new("invalid_request", why))
        };
        let client = || required("client_id", "client_id is missing.").map(Digest::of);
        self.check_resource(form)?;
        let Issued {
            access,
            refresh,
            may_write,
        } = match required("grant_type", "grant_type is missing.")? {
            "authorization_code" => {
                let verifier = required("code_verifier", "code_verifier is missing.")?;
                self.redeem(
                    required("code", "code is missing.")?,
                    client()?,
                    verifier,
                    form.single("redirect_uri")?,
                )?
            }
            "refresh_token" => {
                let token = required("refresh_token", "refresh_token is missing.")?;
                self.refresh(token, client()?, asks_to_write(form.single("scope")?))?
            }
            _ => {
                return Err(Refusal::new(
                    "unsupported_grant_type",
                    "Use authorization_code or refresh_token.",
                ));
            }
        };
        Ok(json!({
            "access_token": access,
            "token_type": "Bearer",
            "expires_in": ACCESS_LIFETIME.as_secs(),
            "refresh_token": refresh,
            "scope": if may_write { SCOPES } else { READ_SCOPE },
        }))
    }

    fn redeem(
        &self,
        code: &str,
        client: Digest,
        verifier: &str,
        redirect_uri: Option<&str>,
    ) -> Result<Issued, Refusal> {
        let (hash, now) = (Digest::of(code), self.keys.clock.now());
        // Held to the end, so that a replay cannot come between the code and its grant.
        let mut codes = locked(&self.codes);
        let code = codes
            .iter_mut()
            .find(|code| code.hash == hash && code.until > now)
            .ok_or(DEAD_CODE)?;
        let was_spent = std::mem::replace(&mut code.is_spent, true);
        check_proof(code, client, verifier, redirect_uri)?;
        if was_spent {
            // Two parties have the code and its verifier, and either may be the thief.
            self.grants.remove(|grant| grant.id == code.grant)?;
            return Err(DEAD_CODE);
        }
        let holder = self.keys.caller(code.token).ok_or(DEAD_CODE)?;
        let (grant, issued) = Grant::begin(code, holder.actor, self.resource.clone(), now);
        let line = format!("{} given by {}", grant.id, grant.actor);
        self.grants.add(grant)?;
        log::info!("{line}");
        Ok(issued)
    }

    fn refresh(&self, token: &str, client: Digest, asks_to_write: bool) -> Result<Issued, Refusal> {
        let (family, now) = (family_of(token), self.keys.clock.now());
        // Looked up first, so that a stranger's request takes no lock.
        let grants = self.grants.all()?;
        let grant = grants
            .iter()
            .find(|grant| grant.family == family)
            .ok_or(DEAD_REFRESH)?;
        // A disk that fails must not look like a revocation: the client would throw its grant away.
        self.keys.named.all()?;
        if grant.client != client
            || grant.resource != self.resource
            || self.keys.caller(grant.token).is_none()
        {
            return Err(DEAD_REFRESH);
        }
        self.grants
            .rotate(token, asks_to_write, now)?
            .ok_or(DEAD_REFRESH)
    }

    /// Either kind of token ends its whole grant. An unknown one is no error (RFC 7009).
    pub fn revoke(&self, form: &Form) -> Result<(), Refusal> {
        let token = form
            .single("token")?
            .ok_or(Refusal::new("invalid_request", "token is missing."))?;
        let (family, access, now) = (family_of(token), Digest::of(token), self.keys.clock.now());
        self.grants
            .remove(|grant| grant.family == family || grant.admits(access, now).is_some())?;
        Ok(())
    }
}

fn check_proof(
    code: &Code,
    client: Digest,
    verifier: &str,
    redirect_uri: Option<&str>,
) -> Result<(), Refusal> {
    let why = if code.client != client || redirect_uri.is_some_and(|uri| uri != code.redirect_uri) {
        "The code was given to another client or redirect URI."
    } else if !(43..=128).contains(&verifier.len()) {
        "The code_verifier must have 43 to 128 characters."
    } else if BASE64_URL_SAFE_NO_PAD.encode(Digest::of(verifier).as_bytes()) != code.challenge {
        "The code_verifier does not match the code_challenge."
    } else {
        return Ok(());
    };
    Err(Refusal::new("invalid_grant", why))
}
