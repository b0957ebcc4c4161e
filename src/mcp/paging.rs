//! The pages of the protocol's lists.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};

use super::error::RpcError;
use super::message::Object;
use crate::entry::{Entry, EntryId, Metadata, quoted};
use crate::library::Door;

/// How many entries one page covers.
const PAGE_ENTRIES: usize = 100;

#[derive(Deserialize)]
struct ListParams {
    cursor: Option<String>,
}

pub struct ListPage {
    pub entries: Vec<Arc<Entry>>,
    pub is_first: bool,
    next: Option<EntryId>,
}

impl ListPage {
    /// The page of the `wanted` entries that the parameters ask for.
    pub fn of(door: Door, params: Object, wanted: fn(&Metadata) -> bool) -> Result<Self, RpcError> {
        let ListParams { cursor } = params.decode()?;
        let found = door.list(wanted, cursor.as_deref(), PAGE_ENTRIES)?;
        Ok(Self {
            entries: found.items,
            is_first: cursor.is_none(),
            next: found.next,
        })
    }

    /// The result that lists `items` under `name`.
    pub fn result(&self, name: &str, items: Vec<Value>) -> Value {
        let mut result = json!({});
        result[name] = items.into();
        if let Some(next) = &self.next {
            result["nextCursor"] = json!(next);
        }
        result
    }
}

/// For a list that always comes whole, and so has given no cursor.
pub fn refuse_cursor(params: Object) -> Result<(), RpcError> {
    let ListParams { cursor } = params.decode()?;
    // Some clients send an empty one for the first page.
    match cursor.filter(|cursor| !cursor.is_empty()) {
        None => Ok(()),
        Some(cursor) => Err(RpcError::invalid_params(format!(
            "The cursor {} is not from this list, which has one page. Ask without one.",
            quoted(&cursor)
        ))),
    }
}
