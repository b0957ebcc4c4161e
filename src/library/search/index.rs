//! The inverted index. It is built at the first search, and then follows the catalog entry by entry.

use std::collections::HashMap;
use std::sync::Arc;

use super::query::Pattern;
use super::words::{fold, spellings, words};
use crate::entry::Entry;
use crate::store::Catalog;

/// A word's offset is kept for every so many words, and found by counting from there.
const STRIDE: usize = 16;
/// Stands between the title, id, description and content, so that no phrase spans two.
const GAP: u32 = u32::MAX;

#[derive(Default)]
pub struct Index {
    pub version: u64,
    /// By position in the catalog.
    pub documents: Vec<Document>,
    /// By term, in order of document.
    pub postings: Vec<Vec<Posting>>,
    terms: HashMap<Box<str>, u32>,
    /// The spellings of all terms, one a line, to find the inside of compounds in one pass.
    lines: Vec<u8>,
    line_starts: Vec<u32>,
}

pub struct Document {
    pub entry: Arc<Entry>,
    /// The terms of the title, id and description, then those of the content.
    pub terms: Box<[u32]>,
    pub content_start: usize,
    offsets: Box<[u32]>,
}

#[derive(Clone, Copy)]
pub struct Posting {
    pub document: u32,
    pub hits: u16,
    pub in_head: bool,
}

/// The terms that answer one pattern, in order, with their weights.
pub struct Terms(pub Vec<(u32, u8)>);

impl Terms {
    pub fn weight(&self, term: u32) -> Option<u8> {
        self.0
            .binary_search_by_key(&term, |found| found.0)
            .ok()
            .map(|at| self.0[at].1)
    }
}

/// Rules out, with one look each, most words at which none of some phrases can begin.
pub struct Sieve([bool; Self::SIZE]);

impl Sieve {
    const SIZE: usize = 1 << 14;

    pub fn new(phrases: &[Vec<Terms>]) -> Self {
        let mut maybe = [false; Self::SIZE];
        for (term, _) in phrases.iter().flat_map(|phrase| &phrase[0].0) {
            maybe[*term as usize % Self::SIZE] = true;
        }
        Self(maybe)
    }

    /// The number of the first word, from `from` on, that is not ruled out.
    pub fn next(&self, terms: &[u32], from: usize) -> Option<usize> {
        let mut at = from;
        while at < terms.len() && !self.0[terms[at] as usize % Self::SIZE] {
            at += 1;
        }
        (at < terms.len()).then_some(at)
    }
}

impl Document {
    pub fn text(&self) -> &str {
        self.entry.text()
    }

    pub fn content(&self) -> &[u32] {
        &self.terms[self.content_start..]
    }

    /// Where the content's word with this number is.
    pub fn locate(&self, word: usize) -> std::ops::Range<usize> {
        words(self.text(), self.offsets[word / STRIDE] as usize)
            .nth(word % STRIDE)
            .unwrap_or_default()
    }
}

impl Index {
    pub fn follow(&mut self, catalog: &Catalog) {
        let entries = catalog.entries();
        // Terms of replaced versions stay behind; start afresh before they outweigh the rest.
        let unused = self
            .postings
            .iter()
            .filter(|postings| postings.is_empty())
            .count();
        if unused > self.postings.len() / 2 + 1024 || entries.len() < self.documents.len() {
            *self = Self::default();
        }
        let from_scratch = self.documents.is_empty();
        for (at, entry) in entries.iter().enumerate() {
            match self.documents.get(at) {
                Some(known) if Arc::ptr_eq(&known.entry, entry) => {}
                Some(_) => {
                    self.remove(at);
                    self.documents[at] = self.add(at as u32, entry);
                }
                None => {
                    let document = self.add(at as u32, entry);
                    self.documents.push(document);
                }
            }
        }
        if from_scratch {
            self.postings.iter_mut().for_each(Vec::shrink_to_fit);
        }
        self.version = catalog.version();
    }

    pub fn terms(&self, pattern: &Pattern) -> Terms {
        let term_at = |offset: usize| {
            self.line_starts
                .partition_point(|start| *start as usize <= offset) as u32
                - 1
        };
        let mut weights: Vec<_> = pattern
            .hits(&self.lines)
            .map(|(at, weight)| (term_at(at), weight))
            .collect();
        weights.sort_by_key(|(term, weight)| (*term, std::cmp::Reverse(*weight)));
        weights.dedup_by_key(|found| found.0);
        Terms(weights)
    }

    fn add(&mut self, document: u32, entry: &Arc<Entry>) -> Document {
        let (meta, mut folded) = (&entry.meta, String::new());
        let (mut terms, mut offsets) = (Vec::new(), Vec::new());
        for field in [&meta.title, meta.id.as_str(), &meta.description] {
            terms.extend(words(field, 0).map(|word| self.term(&field[word], &mut folded)));
            terms.push(GAP);
        }
        let content_start = terms.len();
        let text = entry.text();
        for (number, word) in words(text, 0).enumerate() {
            offsets.extend((number % STRIDE == 0).then_some(word.start as u32));
            terms.push(self.term(&text[word], &mut folded));
        }
        for (at, term) in terms.iter().enumerate().filter(|(_, term)| **term != GAP) {
            let postings = &mut self.postings[*term as usize];
            let place = match postings.last() {
                Some(last) if last.document == document => Ok(postings.len() - 1),
                Some(last) if last.document < document => Err(postings.len()),
                _ => postings.binary_search_by_key(&document, |posting| posting.document),
            };
            match place {
                Ok(place) => postings[place].hits = postings[place].hits.saturating_add(1),
                Err(place) => {
                    // Doubling would leave up to half of the index's memory unused.
                    if postings.len() == postings.capacity() {
                        postings.reserve_exact(postings.len() / 4 + 1);
                    }
                    postings.insert(
                        place,
                        Posting {
                            document,
                            hits: 1,
                            in_head: at < content_start,
                        },
                    );
                }
            }
        }
        Document {
            entry: entry.clone(),
            terms: terms.into(),
            content_start,
            offsets: offsets.into(),
        }
    }

    fn remove(&mut self, document: usize) {
        for term in self.documents[document]
            .terms
            .iter()
            .filter(|term| **term != GAP)
        {
            let postings = &mut self.postings[*term as usize];
            if let Ok(place) =
                postings.binary_search_by_key(&document, |posting| posting.document as usize)
            {
                postings.remove(place);
            }
        }
    }

    fn term(&mut self, word: &str, folded: &mut String) -> u32 {
        fold(word, folded);
        if let Some(term) = self.terms.get(folded.as_str()) {
            return *term;
        }
        let term = self.postings.len() as u32;
        self.terms.insert(folded.as_str().into(), term);
        self.postings.push(Vec::new());
        self.line_starts.push(self.lines.len() as u32);
        for spelling in spellings(folded) {
            self.lines.extend(spelling.bytes().chain([b'\n']));
        }
        term
    }
}
