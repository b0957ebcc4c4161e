//! A piece of a text that something else holds, so that passing it on copies nothing.

use std::ops::Range;
use std::sync::Arc;

use serde::{Serialize, Serializer};

pub struct SharedText {
    holder: Arc<dyn AsRef<str>>,
    range: Range<usize>,
}

impl SharedText {
    /// `range` must lie on the text's character boundaries.
    pub fn new(holder: Arc<dyn AsRef<str>>, range: Range<usize>) -> Self {
        Self { holder, range }
    }

    pub fn whole(holder: Arc<dyn AsRef<str>>) -> Self {
        let range = 0..(*holder).as_ref().len();
        Self { holder, range }
    }

    pub fn as_str(&self) -> &str {
        &(*self.holder).as_ref()[self.range.clone()]
    }
}

impl From<String> for SharedText {
    fn from(text: String) -> Self {
        Self::whole(Arc::new(text))
    }
}

impl Serialize for SharedText {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}
