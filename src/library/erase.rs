//! Erasing. Only the operator on the host may erase, so these are not methods of `Door`.

use super::Library;
use crate::entry::Result;
pub use crate::store::erase::{Erased, Erasure, ErasureKind, Needle};

impl Library {
    pub fn preview_erase(&self, erasure: &Erasure) -> Result<Erased> {
        self.store.preview_erase(erasure)
    }

    /// The audit line names `person`.
    pub fn erase(&self, erasure: &Erasure, person: &str) -> Result<Erased> {
        self.store.erase(erasure, person)
    }
}
