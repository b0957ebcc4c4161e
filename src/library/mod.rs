//! The use cases: what agents and people do with entries. Nothing here knows JSON-RPC or HTTP.

pub mod brief;
mod caller;
mod conflict;
mod context;
mod create;
pub mod erase;
mod import;
mod lookup;
mod read;
mod revise;
pub mod search;
pub mod skill;
#[cfg(test)]
mod tests;
pub mod text;

use std::sync::{Arc, Mutex, RwLock};

pub use caller::{Caller, Rights, Scope, Secrets};
pub use context::{Context, Selection, SkillDetail};
pub use create::MetadataPatch;
pub use import::{ImportOptions, Imported, Incoming, IncomingFile};
pub use lookup::Filter;
pub use read::Version;
pub use revise::{Intent, Written};

use crate::store::{Catalog, Health, Store};

pub struct Library {
    store: Store,
    last_context: Mutex<Option<context::Memo>>,
    index: RwLock<search::Index>,
}

impl Library {
    pub fn new(store: Store) -> Self {
        Self {
            store,
            last_context: Mutex::default(),
            index: RwLock::default(),
        }
    }

    /// Every entry as it is now, archived ones included.
    pub fn catalog(&self) -> Arc<Catalog> {
        self.store.catalog()
    }

    pub fn health(&self) -> Health {
        self.store.health()
    }
}
