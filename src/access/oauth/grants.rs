//! What people have consented to, with the tokens that each grant has given out.
//!
//! A refresh token is `<family>.<secret>`. Only a grant's holders know its family, so a token with
//! the right family and a secret that no longer holds is a reuse, however old it is.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::access::records::{Record, Records};
use crate::access::{Digest, MainToken, secret};
use crate::entry::{Result, Timestamp, actor};

pub const ACCESS_LIFETIME: Duration = Duration::from_secs(3600);
/// Clients refresh concurrently with one token, in bursts of over a minute.
const GRACE: Duration = Duration::from_secs(120);
/// Past this, the token's least recently refreshed grant is dropped.
const MAX_GRANTS_PER_TOKEN: usize = 200;
/// Past this, the grant's oldest token is dropped.
const MAX_TOKENS_PER_GRANT: usize = 256;

/// What a person allowed, and to whom.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Approval {
    pub id: String,
    pub actor: String,
    /// The static token that consented.
    pub token: Digest,
    /// That was the main token from `access/token`.
    #[serde(default)]
    pub(super) is_of_local_token: bool,
    pub may_write: bool,
    #[serde(default)]
    pub proposes: bool,
    pub(super) client: Digest,
    pub client_name: String,
    /// The first release did not keep it.
    pub redirect_uri: Option<String>,
    pub(super) resource: String,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Grant {
    #[serde(flatten)]
    pub approval: Approval,
    pub created_at: Timestamp,
    pub refreshed_at: Timestamp,
    pub(super) family: Digest,
    access: Vec<AccessToken>,
    refresh: Vec<RefreshToken>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AccessToken {
    hash: Digest,
    until: Timestamp,
    pub may_write: bool,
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
    pub(super) fn begin(approval: Approval, now: Timestamp) -> (Self, Issued) {
        let family = secret::random();
        let mut grant = Self {
            approval,
            created_at: now,
            refreshed_at: now,
            family: Digest::of(&family),
            access: Vec::new(),
            refresh: Vec::new(),
        };
        let issued = grant.issue(&family, true, now);
        (grant, issued)
    }

    pub(super) fn access_token(&self, token: Digest, now: Timestamp) -> Option<&AccessToken> {
        let mut tokens = self.access.iter();
        tokens.find(|access| access.hash == token && access.until > now)
    }

    /// Its live access tokens, and the family, which stands in each of its refresh tokens.
    pub fn secrets(&self, now: Timestamp) -> impl Iterator<Item = Digest> {
        let live = self.access.iter().filter(move |access| access.until > now);
        live.map(|access| access.hash).chain([self.family])
    }

    /// `None` if the token has been replaced and its grace is over.
    fn rotate(&mut self, token: &str, asks_to_write: bool, now: Timestamp) -> Option<Issued> {
        let hash = Digest::of(token);
        self.access.retain(|access| access.until > now);
        self.refresh
            .retain(|refresh| refresh.until.is_none_or(|until| until > now));
        // Moved to the end, so that a long burst cannot push out the token that it uses.
        let position = self
            .refresh
            .iter()
            .position(|refresh| refresh.hash == hash)?;
        let used = self.refresh.remove(position);
        let was_current = used.until.is_none();
        self.refresh.push(used);
        if was_current {
            // The client has settled on this one, so its siblings from a burst retire with it.
            for refresh in &mut self.refresh {
                refresh.until.get_or_insert(now.plus(GRACE));
            }
        }
        Some(self.issue(family_text(token), asks_to_write, now))
    }

    fn issue(&mut self, family: &str, asks_to_write: bool, now: Timestamp) -> Issued {
        let access = secret::random();
        let refresh = format!("{family}.{}", secret::random());
        let may_write = self.approval.may_write && asks_to_write;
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

impl Record for Grant {
    const FILE: &str = "grants.json";
    const TOKEN_FIELD: &str = "token";

    fn token(&self) -> Digest {
        self.approval.token
    }

    /// Other limits are stored with the grant's token. A release that does not know that token
    /// refuses the grant too.
    fn is_limited(&self) -> bool {
        self.approval.proposes
    }
}

pub type Grants = Records<Grant>;

impl Grants {
    /// Ends the grants of an earlier main token. A start without `MCP_BEARER_TOKEN` is no rotation
    /// of that token, so it ends only the grants of an earlier token from `access/token`.
    pub fn end_rotated(&self, main: MainToken) -> Result<Vec<Grant>> {
        self.remove(|Grant { approval, .. }| {
            let is_of_another = approval.actor == actor::OWNER && approval.token != main.hash;
            is_of_another && (approval.is_of_local_token || !main.is_local)
        })
    }

    pub(super) fn add(&self, new: Grant) -> Result<()> {
        self.change(|grants| {
            let own = || (0..grants.len()).filter(|at| grants[*at].token() == new.token());
            if own().count() >= MAX_GRANTS_PER_TOKEN
                && let Some(stalest) = own().min_by_key(|at| grants[*at].refreshed_at)
            {
                grants.remove(stalest);
            }
            grants.push(new);
        })
    }

    /// A refresh token that is reused after its grace ends the grant.
    pub(super) fn rotate(&self, token: &str, asks_to_write: bool) -> Result<Option<Issued>> {
        let now = self.now();
        let family = family_of(token);
        self.change(|grants| {
            let at = grants.iter().position(|grant| grant.family == family)?;
            let issued = grants[at].rotate(token, asks_to_write, now);
            if issued.is_none() {
                let ended = grants.remove(at);
                log::warn!(
                    "{} has ended: one of its old refresh tokens was used again",
                    ended.approval.id
                );
            }
            issued
        })
    }
}
