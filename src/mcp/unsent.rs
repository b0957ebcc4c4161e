//! Large results on their way to clients. Equal ones share one buffer, and their total is bounded,
//! so that slow readers can neither fill the memory nor hold up anyone.

use std::sync::{Arc, Mutex, Weak};

use super::error::{RpcError, Verdict};
use super::payload::Payload;
use crate::concurrency::locked;

const SMALL_BYTES: usize = 32 << 10;
pub const ROOM_BYTES: usize = 128 << 20;

pub struct Unsent {
    room: usize,
    results: Mutex<Vec<Weak<Payload>>>,
}

impl Unsent {
    pub fn new(room: usize) -> Self {
        Self {
            room,
            results: Mutex::default(),
        }
    }

    /// The result counts as unsent for as long as the returned one lives.
    pub fn admit(&self, result: Payload) -> Result<Arc<Payload>, RpcError> {
        if result.as_str().len() <= SMALL_BYTES {
            return Ok(Arc::new(result));
        }
        let mut results = locked(&self.results);
        results.retain(|other| other.strong_count() > 0);
        let mut taken = self.counted_bytes(&result);
        for other in results.iter().filter_map(Weak::upgrade) {
            let (ours, theirs) = (result.as_str(), other.as_str());
            if std::ptr::eq(ours, theirs) || ours == theirs {
                return Ok(other);
            }
            taken += self.counted_bytes(&other);
        }
        if taken > self.room {
            let why = format!(
                "The limit is {} MiB of large answers on their way to clients. Try again shortly.",
                self.room >> 20
            );
            return Err(RpcError::internal(why).with_verdict(Verdict::Busy));
        }
        let result = Arc::new(result);
        results.push(Arc::downgrade(&result));
        Ok(result)
    }

    /// At most a quarter of the room, so that one huge result does not shut out all others.
    fn counted_bytes(&self, result: &Payload) -> usize {
        result.as_str().len().min(self.room / 4)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_results_share_and_only_new_large_ones_are_refused() {
        let unsent = Unsent::new(1 << 20);
        let admit = |text: &str, bytes| unsent.admit(Payload::of(&text.repeat(bytes)));
        let mut sending = Vec::from(["a", "b", "c", "d"].map(|text| admit(text, 2 << 20).unwrap()));
        assert!(Arc::ptr_eq(&admit("a", 2 << 20).unwrap(), &sending[0]));
        assert!(admit("e", 1000).is_ok());
        assert!(admit("e", 100_000).is_err_and(|error| error.verdict == Verdict::Busy));
        sending.pop();
        assert!(admit("e", 100_000).is_ok());
    }
}
