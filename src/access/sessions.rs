//! Sign-ins to the view. They live in memory, and stand or fall with the token behind them.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::{Digest, secret};
use crate::entry::{Clock, Timestamp};
use crate::store::locked;

/// Counted for each token, so that nobody can push out another's.
const MAX_PER_TOKEN: usize = 64;

pub struct Sessions {
    open: Mutex<Vec<Session>>,
    clock: Arc<dyn Clock>,
}

struct Session {
    cookie: Digest,
    token: Digest,
    until: Timestamp,
}

impl Sessions {
    pub const LIFETIME: Duration = Duration::from_secs(12 * 3600);

    pub fn new(clock: Arc<dyn Clock>) -> Self {
        Self {
            open: Mutex::default(),
            clock,
        }
    }

    /// Returns the cookie's value.
    pub fn begin(&self, token: Digest) -> String {
        let (cookie, now) = (secret::random(), self.clock.now());
        let mut open = locked(&self.open);
        open.retain(|session| session.until > now);
        let own: Vec<usize> = (0..open.len())
            .filter(|at| open[*at].token == token)
            .collect();
        if own.len() >= MAX_PER_TOKEN {
            open.remove(own[0]);
        }
        open.push(Session {
            cookie: Digest::of(&cookie),
            token,
            until: now.plus(Self::LIFETIME),
        });
        cookie
    }

    /// The token that signed in with this cookie. The caller checks that it still holds.
    pub fn token(&self, cookie: &str) -> Option<Digest> {
        let (cookie, now) = (Digest::of(cookie), self.clock.now());
        locked(&self.open)
            .iter()
            .find(|session| session.cookie == cookie && session.until > now)
            .map(|found| found.token)
    }

    pub fn end(&self, cookie: &str) {
        let cookie = Digest::of(cookie);
        locked(&self.open).retain(|session| session.cookie != cookie);
    }
}
