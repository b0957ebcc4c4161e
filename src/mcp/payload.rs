//! A result object as one line of JSON. It may be shared with a cache.

use std::ops::Range;
use std::sync::Arc;

/// A long text is sent twice, as text and as structured content, but held once.
#[derive(Clone)]
pub struct Payload(Arc<Parts>);

struct Parts {
    start: String,
    again: Range<usize>,
    end: &'static str,
}

impl Payload {
    pub fn new(line: String) -> Self {
        Self(Arc::new(Parts {
            start: line,
            again: 0..0,
            end: "",
        }))
    }

    /// The line made of `before`, `text`, `between`, `text` and `end`.
    pub fn repeating(before: &str, text: &str, between: &str, end: &'static str) -> Self {
        let again = before.len()..before.len() + text.len();
        Self(Arc::new(Parts {
            start: [before, text, between].concat(),
            again,
            end,
        }))
    }

    /// All that follows the opening brace.
    pub fn members(&self) -> [&str; 3] {
        let Parts { start, again, end } = &*self.0;
        [&start[1..], &start[again.clone()], end]
    }

    pub fn bytes_held(&self) -> usize {
        self.0.start.len()
    }
}
