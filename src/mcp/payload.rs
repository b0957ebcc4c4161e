//! A result object as one line of JSON, which the cache and every client that is sent it share.

use std::sync::Arc;

use serde::Serialize;

use crate::entry::json;

#[derive(Clone)]
pub struct Payload(Arc<Box<str>>);

impl Payload {
    pub fn of(result: &impl Serialize) -> Self {
        Self(Arc::new(json::to_line(result).into()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// What stands between the braces.
    pub fn members(&self) -> &str {
        let object = self.as_str();
        &object[1..object.len() - 1]
    }
}
