//! The token endpoint and the revocation endpoint.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::{Value, json};

use super::authorize::AuthorizationCode;
use super::grants::{ACCESS_LIFETIME, Grant, Issued, family_of};
use super::{OAuth, Parameters, READ_SCOPE, Refusal, SCOPES, asks_to_write};
use crate::access::Digest;
use crate::concurrency::locked;

impl OAuth {
    pub fn exchange(&self, form: &Parameters) -> Result<Value, Refusal> {
        self.check_resource(form)?;
        let issued = match form.required("grant_type")? {
            "authorization_code" => self.redeem(form)?,
            "refresh_token" => self.refresh(form)?,
            _ => {
                return Err(Refusal::new(
                    "unsupported_grant_type",
                    "Use authorization_code or refresh_token.",
                ));
            }
        };
        Ok(json!({
            "access_token": issued.access,
            "token_type": "Bearer",
            "expires_in": ACCESS_LIFETIME.as_secs(),
            "refresh_token": issued.refresh,
            "scope": if issued.may_write { SCOPES } else { READ_SCOPE },
        }))
    }

    fn redeem(&self, form: &Parameters) -> Result<Issued, Refusal> {
        let verifier = form.required("code_verifier")?;
        let hash = Digest::of(form.required("code")?);
        let client = Digest::of(form.required("client_id")?);
        let redirect_uri = form.single("redirect_uri")?;
        let invalid = || invalid_grant("The code is unknown, used or expired. Connect again.");
        let now = self.clock.now();

        // Locked until the grant is stored, so that a replay of the code finds the grant to revoke.
        let mut codes = locked(&self.codes);
        let code = codes
            .find(now, |code| Digest::of(&code.text) == hash)
            .ok_or_else(invalid)?;
        if let Err(refusal) = check_proof(code, client, verifier, redirect_uri) {
            code.is_spent = true;
            return Err(refusal);
        }
        if code.is_spent {
            // The code was used twice, so it may have been stolen. Its grant is revoked (RFC 6749, 4.1.2).
            self.grants
                .remove(|grant| grant.approval.id == code.approval.id)?;
            return Err(invalid());
        }
        let (grant, issued) = Grant::begin(code.approval.clone(), now);
        self.holder(&grant)?.ok_or_else(invalid)?;
        self.grants.add(grant)?;
        // Marked last, so that the client can try again if storing the grant failed.
        code.is_spent = true;
        log::info!("{} given by {}", code.approval.id, code.approval.actor);
        Ok(issued)
    }

    fn refresh(&self, form: &Parameters) -> Result<Issued, Refusal> {
        let token = form.required("refresh_token")?;
        // Every client is public, so its id proves nothing, and some leave it out.
        let client = form.single("client_id")?.map(Digest::of);
        let asks_to_write = asks_to_write(form.single("scope")?);
        let invalid = || invalid_grant("The refresh token no longer holds. Connect again.");

        // Looked up first, so that an unknown token does not take the file's lock.
        let family = family_of(token);
        let grants = self.grants.all()?;
        let grant = grants
            .iter()
            .find(|grant| grant.family == family)
            .ok_or_else(invalid)?;
        if client.is_some_and(|client| client != grant.approval.client) {
            return Err(invalid());
        }
        self.holder(grant)?.ok_or_else(invalid)?;
        let issued = self.grants.rotate(token, asks_to_write)?;
        issued.ok_or_else(invalid)
    }

    /// Either kind of token ends its whole grant. An unknown one is no error (RFC 7009).
    pub fn revoke(&self, form: &Parameters) -> Result<(), Refusal> {
        let token = form.required("token")?;
        let family = family_of(token);
        let access = Digest::of(token);
        let now = self.clock.now();
        self.grants
            .remove(|grant| grant.family == family || grant.access_token(access, now).is_some())?;
        Ok(())
    }
}

fn check_proof(
    code: &AuthorizationCode,
    client: Digest,
    verifier: &str,
    redirect_uri: Option<&str>,
) -> Result<(), Refusal> {
    let approval = &code.approval;
    let is_elsewhere = redirect_uri.is_some() && redirect_uri != approval.redirect_uri.as_deref();
    let why = if approval.client != client || is_elsewhere {
        "The code was given to another client or redirect URI."
    } else if !(43..=128).contains(&verifier.len()) {
        "The code_verifier must have 43 to 128 characters."
    } else if BASE64_URL_SAFE_NO_PAD.encode(Digest::of(verifier).as_bytes()) != code.challenge {
        "The code_verifier does not match the code_challenge."
    } else {
        return Ok(());
    };
    Err(invalid_grant(why))
}

fn invalid_grant(why: &str) -> Refusal {
    Refusal::new("invalid_grant", why)
}
