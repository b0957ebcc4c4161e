//! Managing who has access: named tokens, and the OAuth grants that they gave.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::expiring::Expiring;
use super::oauth::{Grant, Grants};
use super::{AccessDir, Digest, Token, TokenLimits, TokenName, Tokens};
use crate::concurrency::locked;
use crate::entry::{Project, Result, Timestamp, actor};
use crate::library::Rights;

/// How long a new token stays available for the browser that asked for it.
const PICKUP_TIME: Duration = Duration::from_secs(60);
/// The same form sent again within this time is a double click.
const DOUBLE_CLICK: Duration = Duration::from_secs(5);

pub struct People {
    tokens: Tokens,
    grants: Grants,
    issued: Mutex<Expiring<NewToken>>,
}

/// A filled-in form that asks for a token.
#[derive(PartialEq)]
pub struct TokenRequest {
    /// Differs each time that the empty form is opened.
    pub form_id: String,
    pub name: TokenName,
    pub rights: Rights,
    /// Empty for all projects.
    pub projects: BTreeSet<Project>,
    pub lifetime: Option<Duration>,
}

struct NewToken {
    request: TokenRequest,
    secret: String,
    at: Timestamp,
    was_shown: bool,
}

/// What `revoke` ended.
pub enum Revoked {
    Grant,
    /// With the number of its grants. They admit nobody even if their file could not be changed.
    Token(Result<usize>),
}

impl People {
    pub fn new(dir: &Arc<AccessDir>) -> Self {
        Self {
            tokens: Tokens::new(dir),
            grants: Grants::new(dir),
            issued: Mutex::new(Expiring::new(PICKUP_TIME)),
        }
    }

    pub fn now(&self) -> Timestamp {
        self.tokens.now()
    }

    /// Expired ones included.
    pub fn tokens(&self) -> Result<Arc<Vec<Token>>> {
        self.tokens.all()
    }

    /// Those whose token is still valid.
    pub fn grants(&self) -> Result<Vec<Grant>> {
        let now = self.now();
        let tokens = self.tokens.all()?;
        let is_live = |Grant { approval, .. }: &&Grant| match tokens
            .iter()
            .find(|token| token.hash == approval.token)
        {
            Some(token) => !token.has_expired(now),
            None => approval.actor == actor::OWNER,
        };
        Ok(self.grants.all()?.iter().filter(is_live).cloned().collect())
    }

    /// Adds a token, whose secret [`Self::pick_up`] then gives out once.
    ///
    /// After a double click the browser drops the first answer, perhaps with the secret in it.
    /// So the second request adds nothing, and makes the same secret available again.
    pub fn issue(&self, request: TokenRequest) -> Result<()> {
        let mut issued = locked(&self.issued);
        let now = self.now();
        let is_repeated =
            |earlier: &NewToken| earlier.request == request && now.since(earlier.at) < DOUBLE_CLICK;
        if let Some(earlier) = issued.find(now, is_repeated) {
            earlier.was_shown = false;
            return Ok(());
        }
        let limits = TokenLimits {
            read_only: matches!(request.rights, Rights::Read | Rights::ReadScope),
            proposes: request.rights == Rights::Propose,
            projects: Some(request.projects.clone()).filter(|projects| !projects.is_empty()),
            expires_at: request.lifetime.map(|lifetime| now.plus(lifetime)),
        };
        let summary = limits.describe(now);
        let secret = self.tokens.add(request.name.clone(), limits)?;
        log::info!(
            "token {} added by {}: {summary}",
            request.name,
            actor::OWNER
        );
        issued.remove(|earlier| earlier.request.name == request.name);
        let new = NewToken {
            request,
            secret,
            at: now,
            was_shown: false,
        };
        issued.add(None, new, now);
        Ok(())
    }

    /// A token that was just issued, and its secret. `None` from the second call on.
    pub fn pick_up(&self, name: &TokenName) -> Result<Option<(Token, String)>> {
        let tokens = self.tokens.all()?;
        let mut issued = locked(&self.issued);
        let is_waiting = |new: &NewToken| new.request.name == *name && !new.was_shown;
        let Some(new) = issued.find(self.now(), is_waiting) else {
            return Ok(None);
        };
        new.was_shown = true;
        let hash = Digest::of(&new.secret);
        let token = tokens.iter().find(|token| token.hash == hash);
        Ok(token.map(|token| (token.clone(), new.secret.clone())))
    }

    /// Ends the token of this name with its grants, or the grant with this id. `None` if there is neither.
    pub fn revoke(&self, name: &str, actor: &str) -> Result<Option<Revoked>> {
        let Ok(token_name) = name.parse::<TokenName>() else {
            let ended = self.grants.remove(|grant| grant.approval.id == name)?;
            if ended.is_empty() {
                return Ok(None);
            }
            log::info!("{name} revoked by {actor}");
            return Ok(Some(Revoked::Grant));
        };
        let tokens = self.tokens.revoke(&token_name)?;
        if tokens.is_empty() {
            return Ok(None);
        }
        log::info!("token {name} revoked by {actor}");
        locked(&self.issued).remove(|new| new.request.name == token_name);
        let hashes: Vec<Digest> = tokens.iter().map(|token| token.hash).collect();
        let is_theirs = |grant: &Grant| hashes.contains(&grant.approval.token);
        let ended = self.grants.remove(is_theirs);
        Ok(Some(Revoked::Token(ended.map(|grants| grants.len()))))
    }
}
