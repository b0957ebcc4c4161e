//! One writer at a time: a mutex among threads, then `flock` among processes. Both give up in time.

use std::io;
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::disk::Disk;
use super::locked;
use crate::entry::RelPath;

/// `flock` has no timeout, so it is polled.
const POLL: Duration = Duration::from_millis(1);

pub struct WriteLock {
    file: RelPath,
    taken: Mutex<bool>,
    freed: Condvar,
}

pub struct Held<'a> {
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

    /// `None` if the lock stayed busy for all of `patience`.
    pub fn acquire(&self, disk: &dyn Disk, patience: Duration) -> io::Result<Option<Held<'_>>> {
        let started = Instant::now();
        let waited = self
            .freed
            .wait_timeout_while(locked(&self.taken), patience, |taken| *taken);
        if std::mem::replace(&mut *waited.unwrap_or_else(PoisonError::into_inner).0, true) {
            return Ok(None);
        }
        let mut held = Held {
            lock: self,
            flock: None,
        };
        loop {
            held.flock = disk.try_lock(&self.file)?;
            if held.flock.is_some() {
                return Ok(Some(held));
            }
            if started.elapsed() >= patience {
                return Ok(None);
            }
            std::thread::sleep(POLL);
        }
    }
}

impl Drop for Held<'_> {
    fn drop(&mut self) {
        self.flock = None;
        *locked(&self.lock.taken) = false;
        self.lock.freed.notify_one();
    }
}
