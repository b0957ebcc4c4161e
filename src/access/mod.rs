//! Who is calling, and what they may do. Only hashes of secrets are kept.

mod dir;
mod expiring;
mod live;
pub mod oauth;
mod people;
mod records;
mod secret;
mod sessions;
mod static_tokens;
#[cfg(test)]
mod tests;
mod tokens;
mod url;

use std::sync::Arc;

pub use dir::AccessDir;
pub use live::LiveTokens;
pub use people::{People, Revoked, TokenRequest};
pub use secret::Digest;
pub use sessions::Sessions;
pub use static_tokens::{MainToken, StaticTokens};
pub use tokens::{Token, TokenLimits, TokenName, Tokens, rights_name};
pub use url::Url;

use crate::entry::Result;
use crate::library::Caller;
use oauth::{Grants, OAuth};

/// Identifies callers, by a static token or by an OAuth grant.
pub struct Access {
    pub static_tokens: Arc<StaticTokens>,
    pub oauth: Option<OAuth>,
    people: People,
}

impl Access {
    /// Also ends the grants of a main token that was rotated, so that they can never come back.
    pub fn open(dir: &Arc<AccessDir>, main: MainToken, oauth: Option<oauth::Settings>) -> Self {
        match Grants::new(dir).end_rotated(main).map(|ended| ended.len()) {
            Ok(0) => {}
            Ok(count) => {
                log::warn!("the main token was rotated; grants that ended with it: {count}")
            }
            // The server still starts, since the main token needs no file.
            Err(error) => log::error!("{error}"),
        }
        let static_tokens = Arc::new(StaticTokens::new(main, dir));
        let oauth = oauth.map(|settings| OAuth::new(settings, static_tokens.clone(), dir));
        Self {
            static_tokens,
            oauth,
            people: People::new(dir),
        }
    }

    /// Only the main token itself manages access. A grant that it gave does not.
    pub fn people(&self, token: Digest) -> Option<&People> {
        (token == self.static_tokens.main.hash).then_some(&self.people)
    }

    /// Asked again for each request, so that a revocation takes effect at once.
    /// An error means that the token may be good, but the file that would know is unreadable.
    pub fn identify(&self, token: Digest) -> Result<Option<Caller>> {
        let found = self.static_tokens.identify(token);
        if let (Ok(None) | Err(_), Some(oauth)) = (&found, &self.oauth)
            && let Some(caller) = oauth.identify(token)?
        {
            return Ok(Some(caller));
        }
        found
    }

    /// Fails while a file is unreadable that this server needs to know its callers.
    pub fn check(&self) -> Result<()> {
        self.static_tokens.named.all()?;
        self.oauth.as_ref().map_or(Ok(()), OAuth::check)
    }
}

/// What is wrong with the files, for `verify`.
pub fn damage(dir: &Arc<AccessDir>) -> Vec<String> {
    let errors = [Tokens::new(dir).all().err(), Grants::new(dir).all().err()];
    let with_advice =
        |error| format!("{error}. Restore it from a backup, or delete it and all that it admits");
    errors.iter().flatten().map(with_advice).collect()
}
