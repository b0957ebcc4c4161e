//! How much a store holds, and the limit that keeps it within the server's memory.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use super::weight::{SAMPLE_BYTES, file_bytes};
use super::{Catalog, Store, commit};
use crate::concurrency::locked;
use crate::entry::{Metadata, Timestamp};

/// Bytes of memory for a byte of text: the text, its search index and the cached answers.
const MEMORY_PER_BYTE: u64 = 4;
/// Left for connections and requests in progress, but at most a quarter of the memory.
const WORKING_MEMORY: u64 = 96 << 20;
const WARN_FROM_PERCENT: u64 = 85;
/// Files that are added to a skill by hand are counted within this time.
const RECOUNT_AFTER: Duration = Duration::from_secs(60);

#[derive(Debug, Clone, Copy)]
pub struct Size {
    pub bytes: u64,
    pub limit: u64,
}

impl Size {
    pub fn percent(self) -> u64 {
        self.bytes * 100 / self.limit.max(1)
    }

    pub fn is_near_limit(self) -> bool {
        self.percent() >= WARN_FROM_PERCENT
    }

    pub fn is_full(self) -> bool {
        self.bytes >= self.limit
    }
}

#[derive(Default)]
pub struct SizeLimit {
    limit: OnceLock<u64>,
    /// Saves walking every skill's folder at each write.
    skill_files: Mutex<Option<FileCount>>,
    has_warned: AtomicBool,
}

#[derive(Clone, Copy)]
struct FileCount {
    bytes: u64,
    catalog_version: u64,
    at: Timestamp,
}

impl Store {
    /// Derives the size limit from the bytes of memory that the server may use.
    pub fn fit_into(&self, memory: u64) {
        let for_content = memory - WORKING_MEMORY.min(memory / 4);
        self.size_limit
            .limit
            .get_or_init(|| for_content / MEMORY_PER_BYTE);
    }

    /// `None` if there is no limit. Logs a warning each time the store gets near it.
    pub fn size(&self) -> Option<Size> {
        let limit = *self.size_limit.limit.get()?;
        let catalog = self.mirror.catalog();
        // The audit log's index takes about as much memory as the log has bytes.
        let audit = commit::audit_len(&*self.disk).unwrap_or(0) / MEMORY_PER_BYTE;
        let bytes = catalog.counted_bytes() + self.skill_file_bytes(&catalog) + audit;
        let size = Size { bytes, limit };

        let is_near = size.is_near_limit();
        let had_warned = self.size_limit.has_warned.swap(is_near, Ordering::Relaxed);
        if is_near && !had_warned {
            log::warn!(
                "the store is at {}% of its size limit of {} MiB, past which no content can be \
                 added; erase entries, or give the server more memory (MemoryMax)",
                size.percent(),
                limit >> 20
            );
        }
        Some(size)
    }

    /// Adds a commit's growth to the cached count, if that was made at the catalog version `before`.
    pub(super) fn count_commit(&self, before: u64, file_growth: i64) {
        let mut count = locked(&self.size_limit.skill_files);
        if let Some(count) = count.as_mut().filter(|it| it.catalog_version == before) {
            count.bytes = count.bytes.saturating_add_signed(file_growth);
            count.catalog_version = self.mirror.catalog().version();
        }
    }

    fn skill_file_bytes(&self, catalog: &Catalog) -> u64 {
        let now = self.now();
        let known = *locked(&self.size_limit.skill_files);
        if let Some(count) = known
            && count.catalog_version == catalog.version()
            && now.since(count.at) < RECOUNT_AFTER
        {
            return count.bytes;
        }
        let entries = catalog.entries().iter();
        let bytes = entries.map(|entry| self.count_files(&entry.meta)).sum();
        *locked(&self.size_limit.skill_files) = Some(FileCount {
            bytes,
            catalog_version: catalog.version(),
            at: now,
        });
        bytes
    }

    fn count_files(&self, skill: &Metadata) -> u64 {
        let Some(folder) = skill.folder() else {
            return 0;
        };
        let mut bytes = 0;
        for (file, stat) in self.skill_files(skill).unwrap_or_default() {
            if !file.is_skill_file() {
                let sample = self
                    .disk
                    .read_range(&folder.join(&file), 0..SAMPLE_BYTES as u64);
                bytes += file_bytes(&sample.unwrap_or_default(), stat.len);
            }
        }
        bytes
    }
}
