//! Serialised results, kept until any entry changes.

use std::collections::HashMap;
use std::mem;
use std::sync::Mutex;

use crate::mcp::payload::Payload;
use crate::store::{Catalog, locked};

/// The room that even the smallest store gets.
const BASE_BYTES: usize = 4 << 20;
/// What a map's slot and its allocations take beside the text.
const OVERHEAD_BYTES: usize = 128;

/// A tool's name, and its arguments as they were sent.
pub type Key<'a> = (&'static str, &'a str);

/// What the cache needs of a catalog. Holding the catalog itself would make a write copy it.
#[derive(Clone, Copy)]
pub struct Edition {
    version: u64,
    room: usize,
}

impl Edition {
    /// With the entries and the search index, this room keeps memory under three times the content.
    pub fn of(catalog: &Catalog) -> Self {
        Self {
            version: catalog.version(),
            room: BASE_BYTES + catalog.text_bytes() / 3 * 2,
        }
    }
}

#[derive(Default)]
pub struct Cache(Mutex<Results>);

#[derive(Default)]
struct Results {
    version: u64,
    bytes: usize,
    by_tool: HashMap<&'static str, HashMap<String, Payload>>,
}

impl Cache {
    pub fn get(&self, edition: Edition, (tool, arguments): Key) -> Option<Payload> {
        let mut results = locked(&self.0);
        if results.version < edition.version {
            let outdated = mem::replace(
                &mut *results,
                Results {
                    version: edition.version,
                    ..Results::default()
                },
            );
            // Unlocks first: freeing thousands of results must not hold up other readers.
            drop((results, outdated));
            return None;
        }
        results.by_tool.get(tool)?.get(arguments).cloned()
    }

    /// `edition` is from before the result was made, so the result is no older.
    /// A full cache takes no more, which costs nothing however requests are spread.
    pub fn put(&self, edition: Edition, (tool, arguments): Key, result: &Payload) {
        let mut results = locked(&self.0);
        let bytes = results.bytes + arguments.len() + result.bytes_held() + OVERHEAD_BYTES;
        if results.version == edition.version && bytes <= edition.room {
            results.bytes = bytes;
            results
                .by_tool
                .entry(tool)
                .or_default()
                .insert(arguments.into(), result.clone());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_keeps_what_fits_until_the_catalog_changes() {
        let (cache, result) = (
            Cache::default(),
            Payload::new(format!("{{{}}}", " ".repeat(1000))),
        );
        let [old, new] = [1, 2].map(|version| Edition {
            version,
            room: 2500,
        });
        let keeps = |edition, arguments| {
            cache.put(edition, ("read", arguments), &result);
            cache.get(edition, ("read", arguments)).is_some()
        };
        assert!(cache.get(old, ("read", "a")).is_none());
        assert_eq!(
            ["a", "b", "c"].map(|arguments| keeps(old, arguments)),
            [true, true, false]
        );
        assert!(cache.get(new, ("read", "a")).is_none());
        assert_eq!([keeps(old, "a"), keeps(new, "c")], [false, true]);
    }
}
