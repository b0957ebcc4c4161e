//! The static tokens: the main one, and the named ones.

use std::sync::Arc;

use super::{AccessDir, Digest, Tokens, sessions};
use crate::entry::{Result, actor};
use crate::library::Caller;

#[derive(Clone, Copy)]
pub struct MainToken {
    pub(super) hash: Digest,
    /// It comes from `access/token`, because `MCP_BEARER_TOKEN` is not set.
    pub(super) is_local: bool,
}

impl MainToken {
    pub fn configured(token: &str) -> Self {
        Self {
            hash: Digest::of(token),
            is_local: false,
        }
    }

    pub fn local(token: &str) -> Self {
        Self {
            hash: Digest::of(token),
            is_local: true,
        }
    }
}

pub struct StaticTokens {
    pub(super) main: MainToken,
    pub(super) named: Tokens,
}

impl StaticTokens {
    pub(super) fn new(main: MainToken, dir: &Arc<AccessDir>) -> Self {
        Self {
            main,
            named: Tokens::new(dir),
        }
    }

    /// The main token needs no file, so it also holds while one is damaged.
    pub fn identify(&self, token: Digest) -> Result<Option<Caller>> {
        if token == self.main.hash {
            return Ok(Some(Caller::unlimited(actor::OWNER)));
        }
        let now = self.named.now();
        let named = self.named.all()?;
        let found = named
            .iter()
            .find(|named| named.hash == token && !named.has_expired(now));
        Ok(found.map(|named| named.caller()))
    }

    /// Whether the cookie is from a sign-in, even one that has ended, with a token that was not
    /// revoked. It grants no access. It only lets an expired sign-in keep the form's text.
    pub fn has_signed_in(&self, cookie: &str) -> bool {
        let named = self.named.all().unwrap_or_default();
        let mut tokens = named.iter().map(|named| named.hash).chain([self.main.hash]);
        tokens.any(|token| sessions::was_given_to(token, cookie))
    }
}
