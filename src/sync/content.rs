//! Contents by their digest, and the line ends that git changes in a checkout.

use std::collections::{HashMap, HashSet};

use crate::client::{Attempt, RemoteServer, Resource};
use crate::entry::Revision;

/// Contents already read, from the repository or the server. Nothing in here is fetched again.
#[derive(Default)]
pub struct ContentCache(HashMap<Revision, Vec<u8>>);

impl ContentCache {
    pub fn add(&mut self, bytes: Vec<u8>) -> Revision {
        let digest = Revision::of(&bytes);
        self.0.insert(digest, bytes);
        digest
    }

    pub fn get(&self, digest: Revision) -> Option<&[u8]> {
        self.0.get(&digest).map(Vec::as_slice)
    }

    /// Adds what is missing of `files`.
    pub fn fetch<'a>(
        &mut self,
        server: &mut RemoteServer,
        files: impl Iterator<Item = &'a Resource>,
    ) -> Attempt<()> {
        let mut seen = HashSet::new();
        let missing: Vec<Resource> = files
            .filter(|file| self.get(file.digest).is_none() && seen.insert(file.digest))
            .cloned()
            .collect();
        for (resource, read) in missing.iter().zip(server.read(&missing)?) {
            self.add(read.map_err(|why| server.failed(&format!("{}: {why}", resource.uri)))?);
        }
        Ok(())
    }
}

/// `bytes` as they were before a checkout changed their line ends, if that gives `digest`.
pub fn original(bytes: &[u8], digest: Revision) -> Option<Vec<u8>> {
    if Revision::of(bytes) == digest {
        return Some(bytes.into());
    }
    let candidates = [with_lf(bytes), with_crlf(bytes)];
    candidates
        .into_iter()
        .find(|candidate| Revision::of(candidate) == digest)
}

pub fn with_lf(bytes: &[u8]) -> Vec<u8> {
    with_line_end(bytes, b"\n")
}

pub fn with_crlf(bytes: &[u8]) -> Vec<u8> {
    with_line_end(bytes, b"\r\n")
}

fn with_line_end(bytes: &[u8], end: &[u8]) -> Vec<u8> {
    let mut changed = Vec::with_capacity(bytes.len());
    for line in lines(bytes) {
        match line.strip_suffix(b"\r\n").or(line.strip_suffix(b"\n")) {
            Some(text) => changed.extend(text.iter().chain(end)),
            None => changed.extend(line),
        }
    }
    changed
}

/// Each with its line end.
pub fn lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.split_inclusive(|byte| *byte == b'\n')
}
