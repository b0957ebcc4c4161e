//! Who is calling, and what they may do. Only hashes of secrets are kept.

mod ledger;
pub mod oauth;
mod secret;
mod sessions;
mod tokens;
mod url;

use std::sync::Arc;

pub use ledger::Vault;
pub use secret::Digest;
pub use sessions::Sessions;
pub use tokens::{Name, Tokens};
pub use url::Url;

use crate::entry::{Clock, Result, actor};
use crate::library::{Caller, Rights, Scope};

/// The fixed tokens: the main one, and the named ones.
pub struct Keys {
    owner: Digest,
    named: Tokens,
    clock: Arc<dyn Clock>,
}

impl Keys {
    pub fn new(owner: Digest, vault: &Arc<Vault>) -> Self {
        Self {
            owner,
            named: Tokens::new(vault),
            clock: vault.clock.clone(),
        }
    }

    /// Removes the grants of a main token that was rotated, so that they can never come back.
    pub fn forget_rotated(&self, vault: &Arc<Vault>) -> Result<usize> {
        oauth::Grants::new(vault)
            .remove(|grant| grant.actor == actor::OWNER && grant.token != self.owner)
    }

    pub fn caller(&self, token: Digest) -> Option<Caller> {
        if token == self.owner {
            return Some(Caller::unlimited(actor::OWNER));
        }
        let all = self.named.all().ok()?;
        let found = all
            .iter()
            .find(|named| named.hash == token && !named.has_expired(self.clock.now()))?;
        let rights = if found.read_only {
            Rights::Read
        } else {
            Rights::Write
        };
        Some(Caller::new(found.name.to_string(), rights, Scope::All))
    }
}

/// Every way in.
pub struct Access {
    pub keys: Arc<Keys>,
    pub oauth: Option<oauth::OAuth>,
}

impl Access {
    /// Asked again for each request, so that a revocation takes effect at once.
    pub fn caller(&self, token: Digest) -> Option<Caller> {
        self.keys
            .caller(token)
            .or_else(|| self.oauth.as_ref()?.caller(token))
    }
}
