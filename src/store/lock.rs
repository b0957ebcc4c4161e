//! One writer at a time: a mutex among threads, then `flock` among processes. Both give up in time.

use std::io;
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::disk::Disk;
use crate::concurrency::locked;
use crate::entry::RelPath;

/// `flock` has no timeout, so it is polled.
const POLL: Duration = Duration::from_millis(1);

/// How often a waiting thread asks whether it is still wanted.
const ASK_EVERY: Duration = Duration::from_millis(50);

pub struct WriteLock {
    file: RelPath,
    taken: Mutex<bool>,
    freed: Condvar,
}

pub struct LockGuard<'a> {
    lock: &'a WriteLock,
    flock: Option<Box<dyn Send>>,
}

impl WriteLock {
    pub fn new(file: RelPath) -> Self {
        Self {
            file,
            taken: Mutex::default(),
            freed: Condvar::default(),
        }
    }

    /// `None` if the lock stayed busy for all of `timeout`.
    /// It also gives up once `is_wanted` turns false, which is asked only if the lock is busy.
    pub fn acquire(
        &self,
        disk: &dyn Disk,
        timeout: Duration,
        is_wanted: &dyn Fn() -> bool,
    ) -> io::Result<Option<LockGuard<'_>>> {
        let started = Instant::now();
        let gives_up = || started.elapsed() >= timeout || !is_wanted();
        let mut has_waited = false;
        let mut taken = locked(&self.taken);
        while *taken {
            if gives_up() {
                return Ok(None);
            }
            has_waited = true;
            let waited = self.freed.wait_timeout(taken, ASK_EVERY);
            (taken, _) = waited.unwrap_or_else(PoisonError::into_inner);
        }
        *taken = true;
        drop(taken);
        let mut held = LockGuard {
            lock: self,
            flock: None,
        };
        held.flock = disk.try_lock(&self.file)?;
        while held.flock.is_none() {
            if gives_up() {
                return Ok(None);
            }
            has_waited = true;
            std::thread::sleep(POLL);
            held.flock = disk.try_lock(&self.file)?;
        }
        Ok((!has_waited || is_wanted()).then_some(held))
    }
}

impl Drop for LockGuard<'_> {
    fn drop(&mut self) {
        self.flock = None;
        *locked(&self.lock.taken) = false;
        self.lock.freed.notify_one();
    }
}
