//! What people have consented to, with the tokens that each grant has given out.
//!
//! A refresh token is `<family>.<secret>`. Only a grant's holders know its family, so a token with
//! the right family and a secret that no longer holds is a reuse, however old it is.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::authorize::Code;
use crate::access::ledger::{Ledger, Vault};
use crate::access::{Digest, secret};
use crate::entry::{Result, Timestamp};

pub const ACCESS_LIFETIME: Duration = Duration::from_secs(3600);
/// Clients refresh concurrently with one token, in bursts of over a minute.
const GRACE: Duration = Duration::from_secs(120);
/// Past these, the least recently refreshed grant of that token, or the grant's oldest token, goes.
const MAX_GRANTS_PER_TOKEN: usize = 200;
const MAX_TOKENS_PER_GRANT: usize = 256;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Grant {
    pub id: String,
    pub actor: String,
    pub client_name: String,
    pub may_write: bool,
    pub created_at: Timestamp,
    pub refreshed_at: Timestamp,
    /// The fixed token that consented.
    pub token: Digest,
    pub(super) client: Digest,
    pub(super) resource: String,
    pub(super) family: Digest,
    access: Vec<AccessToken>,
    refresh: Vec<RefreshToken>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct AccessToken {
    hash: Digest,
    until: Timestamp,
    may_write: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct RefreshToken {
    hash: Digest,
    /// The end of its grace, once it has been replaced.
    until: Option<Timestamp>,
}

pub struct Issued {
    pub access: String,
    pub refresh: String,
    pub may_write: bool,
}

pub fn family_of(refresh_token: &str) -> Digest {
    Digest::of(family_text(refresh_token))
}

fn family_text(refresh_token: &str) -> &str {
    refresh_token.split_once('.').unwrap_or_default().0
}

impl Grant {
    pub(super) fn begin(
        code: &Code,
        actor: String,
        resource: String,
        now: Timestamp,
    ) -> (Self, Issued) {
        let family = secret::random();
        let mut grant = Self {
            id: code.grant.clone(),
            actor,
            client_name: code.client_name.clone(),
            may_write: code.may_write,
            created_at: now,
            refreshed_at: now,
            token: code.token,
            client: code.client,
            resource,
            family: Digest::of(&family),
            access: Vec::new(),
            refresh: Vec::new(),
        };
        let issued = grant.issue(&family, true, now);
        (grant, issued)
    }

    /// Whether this access token may write; `None` if it does not hold.
    pub(super) fn admits(&self, token: Digest, now: Timestamp) -> Option<bool> {
        self.access
            .iter()
            .find(|access| access.hash == token && access.until > now)
            .map(|access| access.may_write)
    }

    /// `None` if the token has been replaced and its grace is over.
    fn rotate(&mut self, token: &str, asks_to_write: bool, now: Timestamp) -> Option<Issued> {
        let hash = Digest::of(token);
        self.access.retain(|access| access.until > now);
        self.refresh
            .retain(|refresh| refresh.until.is_none_or(|until| until > now));
        // Moved to the end, so that a long burst cannot push out the token that it uses.
        let used = self.refresh.remove(
            self.refresh
                .iter()
                .position(|refresh| refresh.hash == hash)?,
        );
        let was_current = used.until.is_none();
        self.refresh.push(used);
        if was_current {
            // The client has settled on this one, so its siblings from a burst retire with it.
            self.refresh
                .iter_mut()
                .for_each(|refresh| refresh.until = refresh.until.or(Some(now.plus(GRACE))));
        }
        Some(self.issue(family_text(token), asks_to_write, now))
    }

    fn issue(&mut self, family: &str, asks_to_write: bool, now: Timestamp) -> Issued {
        let (access, refresh) = (secret::random(), format!("{family}.{}", secret::random()));
        let may_write = self.may_write && asks_to_write;
        self.access.push(AccessToken {
            hash: Digest::of(&access),
            until: now.plus(ACCESS_LIFETIME),
            may_write,
        });
        self.refresh.push(RefreshToken {
            hash: Digest::of(&refresh),
            until: None,
        });
        self.access
            .drain(..self.access.len().saturating_sub(MAX_TOKENS_PER_GRANT));
        self.refresh
            .drain(..self.refresh.len().saturating_sub(MAX_TOKENS_PER_GRANT));
        self.refreshed_at = now;
        Issued {
            access,
            refresh,
            may_write,
        }
    }
}

pub struct Grants(Ledger<Grant>);

impl Grants {
    pub fn new(vault: &Arc<Vault>) -> Self {
        Self(Ledger::new(vault, "grants.json"))
    }

    pub fn all(&self) -> Result<Arc<Vec<Grant>>> {
        self.0.read()
    }

    /// Says how many went.
    pub fn remove(&self, is_meant: impl Fn(&Grant) -> bool) -> Result<usize> {
        // Looked up first, so that a stranger's request takes no lock and writes nothing.
        if !self.all()?.iter().any(&is_meant) {
            return Ok(0);
        }
        self.0
            .change(|grants| grants.extract_if(.., |grant| is_meant(grant)).count())
    }

    pub(super) fn add(&self, new: Grant) -> Result<()> {
        self.0.change(|grants| {
            let own = || (0..grants.len()).filter(|at| grants[*at].token == new.token);
            let stalest = own().min_by_key(|at| grants[*at].refreshed_at);
            if let Some(at) = stalest.filter(|_| own().count() >= MAX_GRANTS_PER_TOKEN) {
                grants.remove(at);
            }
            grants.push(new);
        })
    }

    /// A refresh token that is reused after its grace ends the grant.
    pub(super) fn rotate(
        &self,
        token: &str,
        asks_to_write: bool,
        now: Timestamp,
    ) -> Result<Option<Issued>> {
        let family = family_of(token);
        self.0.change(|grants| {
            let at = grants.iter().position(|grant| grant.family == family)?;
            let issued = grants[at].rotate(token, asks_to_write, now);
            if issued.is_none() {
                let ended = grants.remove(at);
                log::warn!(
                    "{} has ended: one of its old refresh tokens was used again",
                    ended.id
                );
            }
            issued
        })
    }
}
