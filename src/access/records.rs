//! Tokens or grants on disk, as JSON lists.
//!
//! The first release ignores the fields that it does not know, and drops them when it writes. After a
//! rollback it would take a limited record for an unlimited one, so those have a file of their own,
//! which it never opens.

use std::collections::HashMap;
use std::io;
use std::sync::{Arc, Mutex};

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use super::Digest;
use super::dir::{self, AccessDir, PRIVATE, unusable};
use crate::concurrency::locked;
use crate::entry::{RelPath, Result, Timestamp, without_bom};
use crate::store::LockGuard;
use crate::store::disk::{Stat, optional};

pub trait Record: Serialize + DeserializeOwned + Clone + PartialEq {
    const FILE: &str;
    /// Where `token` stands in the JSON.
    const TOKEN_FIELD: &str;

    /// The static token without which this record admits nobody.
    fn token(&self) -> Digest;

    fn is_limited(&self) -> bool;
}

pub struct Records<T> {
    dir: Arc<AccessDir>,
    /// The plain file, then that of the limited records.
    files: [RelPath; 2],
    last_read: Mutex<Option<CachedRecords<T>>>,
}

struct CachedRecords<T> {
    stats: Vec<Option<Stat>>,
    records: Result<Arc<Vec<T>>>,
}

impl<T: Record> Records<T> {
    pub fn new(dir: &Arc<AccessDir>) -> Self {
        let limited = format!("limited-{}", T::FILE);
        Self {
            dir: dir.clone(),
            files: [dir::path(T::FILE), dir::path(&limited)],
            last_read: Mutex::default(),
        }
    }

    pub(super) fn now(&self) -> Timestamp {
        self.dir.clock.now()
    }

    /// As they are on disk now. It costs one `stat` a file while they stay the same.
    pub fn all(&self) -> Result<Arc<Vec<T>>> {
        let stat = |file| optional(self.dir.disk.stat(file)).map_err(|cause| unusable(file, cause));
        let stats = self.files.iter().map(stat).collect::<Result<Vec<_>>>()?;
        let mut last_read = locked(&self.last_read);
        if let Some(last) = last_read.as_ref().filter(|last| last.stats == stats) {
            return last.records.clone();
        }

        let now = self.now();
        let mut is_cacheable = stats
            .iter()
            .flatten()
            .all(|stat| stat.settled(now).is_some());
        let load = |file| {
            self.load(file).map_err(|cause| {
                // Damage lasts until the file changes; running out of descriptors does not.
                is_cacheable &= cause.kind() == io::ErrorKind::InvalidData;
                unusable(file, cause)
            })
        };
        let lists: Result<Vec<Vec<T>>> = self.files.iter().map(load).collect();
        let records = lists.map(|lists| Arc::new(lists.concat()));
        if let Err(error) = &records {
            log::error!("{error}");
        }
        *last_read = is_cacheable.then(|| CachedRecords {
            stats,
            records: records.clone(),
        });
        records
    }

    /// On disk when this returns. A damaged file is never replaced.
    pub(super) fn change<R>(&self, edit: impl FnOnce(&mut Vec<T>) -> R) -> Result<R> {
        let _held = self.lock()?;
        let load = |file| self.load(file).map_err(|cause| unusable(file, cause));
        let old = self.files.iter().map(load).collect::<Result<Vec<_>>>()?;
        let mut records = old.concat();
        let outcome = edit(&mut records);
        let (limited, plain) = records.into_iter().partition(T::is_limited);
        let new: [Vec<T>; 2] = [plain, limited];
        for ((file, old), new) in self.files.iter().zip(old).zip(new) {
            if new != old {
                self.save(file, &new)
                    .map_err(|cause| unusable(file, cause))?;
            }
        }
        Ok(outcome)
    }

    /// Returns the removed records. It needs no free space on the disk.
    pub(super) fn remove(&self, matches: impl Fn(&T) -> bool) -> Result<Vec<T>> {
        // Looked up first, so that a request with an unknown token takes no lock and writes nothing.
        if !self.all()?.iter().any(&matches) {
            return Ok(Vec::new());
        }
        let _held = self.lock()?;
        let mut removed = Vec::new();
        for file in &self.files {
            let zeroed = self.zero_tokens(file, &matches);
            let zeroed = zeroed.map_err(|cause| unusable(file, cause))?;
            if !zeroed.is_empty() {
                // Only tidies up. If there is no room for it, the next change does the same.
                let _ = self.load(file).and_then(|rest| self.save(file, &rest));
            }
            removed.extend(zeroed);
        }
        Ok(removed)
    }

    /// Overwrites each record's token with zeros where it stands.
    /// However much of that reaches the disk, the file stays valid.
    fn zero_tokens(&self, file: &RelPath, matches: impl Fn(&T) -> bool) -> io::Result<Vec<T>> {
        let text = self.text(file)?;
        let mut zeroed = Vec::new();
        for source in parse::<&RawValue>(&text)? {
            let record: T = serde_json::from_str(source.get())?;
            if record.token() == Digest::zeros() || !matches(&record) {
                continue;
            }
            let fields: HashMap<String, &RawValue> = serde_json::from_str(source.get())?;
            let token = fields
                .get(T::TOKEN_FIELD)
                .ok_or(io::ErrorKind::InvalidData)?;
            let after_quote = token.get().as_ptr().addr() + 1 - text.as_ptr().addr();
            let zeros = Digest::zeros().to_string();
            self.dir
                .disk
                .write(file, after_quote as u64, zeros.as_bytes(), PRIVATE)?;
            zeroed.push(record);
        }
        if !zeroed.is_empty() {
            self.dir.disk.sync(file)?;
        }
        Ok(zeroed)
    }

    fn lock(&self) -> Result<LockGuard<'_>> {
        let held = self.dir.lock();
        held.map_err(|cause| unusable(&self.files[0], cause))
    }

    fn load(&self, file: &RelPath) -> io::Result<Vec<T>> {
        let mut records: Vec<T> = parse(&self.text(file)?)?;
        records.retain(|record| record.token() != Digest::zeros());
        Ok(records)
    }

    fn text(&self, file: &RelPath) -> io::Result<String> {
        let bytes = optional(self.dir.disk.read(file))?.unwrap_or_else(|| b"[]".into());
        String::from_utf8(bytes).map_err(|_| damaged("it is damaged: it is not UTF-8".into()))
    }

    fn save(&self, file: &RelPath, records: &[T]) -> io::Result<()> {
        self.dir.replace(file, &serde_json::to_vec_pretty(records)?)
    }
}

fn parse<'a, T: serde::Deserialize<'a>>(text: &'a str) -> io::Result<Vec<T>> {
    serde_json::from_str(without_bom(text))
        .map_err(|cause| damaged(format!("it is damaged at line {}", cause.line())))
}

fn damaged(message: String) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, message)
}
