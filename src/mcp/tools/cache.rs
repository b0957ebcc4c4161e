//! Serialised results, kept until any entry changes.

use std::collections::HashMap;
use std::sync::Mutex;

use crate::mcp::rpc::Json;
use crate::store::locked;

/// When it is full it takes no more, which costs nothing however requests are spread.
const MAX_BYTES: usize = 4 << 20;
/// What a map's slot and its allocations take beside the text.
const OVERHEAD_BYTES: usize = 128;

/// A tool's name, and its arguments as they were sent.
pub type Key<'a> = (&'static str, &'a str);

#[derive(Default)]
pub struct Cache(Mutex<Results>);

#[derive(Default)]
struct Results {
    version: u64,
    bytes: usize,
    by_tool: HashMap<&'static str, HashMap<String, Json>>,
}

impl Cache {
    pub fn get(&self, version: u64, (tool, arguments): Key) -> Option<Json> {
        let mut results = locked(&self.0);
        if results.version < version {
            *results = Results { version, ..Results::default() };
        }
        results.by_tool.get(tool)?.get(arguments).cloned()
    }

    /// `version` is the catalog's from before the result was made, so the result is no older.
    pub fn put(&self, version: u64, (tool, arguments): Key, result: &Json) {
        let mut results = locked(&self.0);
        let bytes = results.bytes + arguments.len() + result.len() + OVERHEAD_BYTES;
        if results.version == version && bytes <= MAX_BYTES {
            results.bytes = bytes;
            results.by_tool.entry(tool).or_default().insert(arguments.into(), result.clone());
        }
    }
}
