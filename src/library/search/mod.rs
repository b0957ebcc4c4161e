//! Search for German text and design vocabulary.

mod index;
mod query;
mod snippet;
mod words;

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::{Arc, PoisonError, RwLockReadGuard};

pub use index::Index;
pub use snippet::highlights;

use super::{Filter, Library};
use crate::entry::limits::Query;
use crate::entry::{Entry, sort};
use index::{Sieve, Terms};

pub struct Hit {
    pub entry: Arc<Entry>,
    /// The whole part counts the query's words found; the fraction orders entries with as many.
    pub score: f64,
    snippet: Range<usize>,
}

impl Hit {
    /// A piece of the content as it is stored.
    pub fn snippet(&self) -> &str {
        self.entry.body.as_ref().map_or("", |body| &body.text[self.snippet.clone()])
    }
}

/// Compared field by field.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    phrases: u16,
    phrases_in_head: u16,
    weight: u32,
}

/// An entry's rank so far, and the last phrase that counted towards each of its first two fields.
#[derive(Clone, Copy, Default)]
struct Tally {
    rank: Rank,
    last: u16,
    last_in_head: u16,
}

impl Tally {
    fn count(&mut self, phrase: u16, in_head: bool, weight: u32) {
        self.rank.phrases += u16::from(std::mem::replace(&mut self.last, phrase) != phrase);
        self.rank.phrases_in_head += u16::from(in_head && std::mem::replace(&mut self.last_in_head, phrase) != phrase);
        self.rank.weight = self.rank.weight.saturating_add(weight);
    }
}

impl Library {
    /// The best entries first; equal ones in manifest order.
    pub fn search(&self, query: &Query, filter: &Filter, limit: usize) -> Vec<Hit> {
        let index = self.current_index();
        let patterns = query::parse(query.as_str());
        let phrases: Vec<Vec<Terms>> =
            patterns.iter().map(|phrase| phrase.iter().map(|pattern| index.terms(pattern)).collect()).collect();
        let mut tallies = vec![Tally::default(); index.documents.len()];
        for (number, phrase) in (1..).zip(&phrases) {
            count(&index, phrase, |document, in_head, weight| tallies[document].count(number, in_head, weight));
        }

        let mut best: Vec<(Reverse<Rank>, usize)> = Vec::with_capacity(limit + 1);
        for (at, tally) in tallies.iter().enumerate().filter(|(_, tally)| tally.rank.phrases > 0) {
            let (found, entry) = ((Reverse(tally.rank), at), &index.documents[at].entry);
            let good_enough = best.len() < limit || best.last().is_some_and(|worst| found < *worst);
            if good_enough && filter.admits(&entry.meta) && entry.body.is_ok() {
                best.insert(best.partition_point(|better| *better < found), found);
                best.truncate(limit);
            }
        }
        let sieve = Sieve::new(&phrases);
        let hit = |(Reverse(rank), at): (Reverse<Rank>, usize)| {
            let document = &index.documents[at];
            let snippet =
                snippet::around_best_hit(document, occurrences(document.content(), &phrases, &sieve), &patterns);
            Hit { entry: document.entry.clone(), score: rank.score(phrases.len()), snippet }
        };
        best.into_iter().map(hit).collect()
    }

    fn current_index(&self) -> RwLockReadGuard<'_, Index> {
        let catalog = self.catalog();
        if let Some(index) = self.index.read().ok().filter(|index| index.version >= catalog.version()) {
            return index;
        }
        let mut index = self.index.write().unwrap_or_else(|poisoned| {
            // A panic left it half updated.
            let mut index = poisoned.into_inner();
            *index = Index::default();
            self.index.clear_poison();
            index
        });
        if index.version < catalog.version() {
            index.follow(&catalog);
        }
        drop(index);
        self.index.read().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Rank {
    fn score(self, phrases_asked: usize) -> f64 {
        let hits = f64::from(self.weight) / f64::from(query::WHOLE);
        let fraction = (f64::from(self.phrases_in_head) + hits / (hits + 10.0)) / (phrases_asked + 1) as f64;
        ((f64::from(self.phrases) + fraction) * 10_000.0).floor() / 10_000.0
    }
}

/// Reports a phrase's hits: the document, whether in its title, id or description, and their weight.
fn count(index: &Index, phrase: &Vec<Terms>, mut report: impl FnMut(usize, bool, u32)) {
    let postings = |term: &u32| &index.postings[*term as usize];
    if let [word] = &phrase[..] {
        for (term, weight) in &word.0 {
            for posting in postings(term) {
                report(posting.document as usize, posting.in_head, u32::from(posting.hits) * u32::from(*weight));
            }
        }
        return;
    }
    let rarest = phrase.iter().min_by_key(|word| word.0.iter().map(|found| postings(&found.0).len()).sum::<usize>());
    let candidates = rarest.into_iter().flat_map(|word| &word.0).flat_map(|found| postings(&found.0));
    let phrases = std::slice::from_ref(phrase);
    let sieve = Sieve::new(phrases);
    for at in sort::distinct(candidates.map(|posting| posting.document as usize)) {
        let document = &index.documents[at];
        for hit in occurrences(&document.terms, phrases, &sieve) {
            report(at, hit.word < document.content_start, hit.weight.into());
        }
    }
}

struct Occurrence {
    /// The number of the word at which it begins.
    word: usize,
    phrase: usize,
    weight: u8,
}

/// In order of word.
fn occurrences<'a>(terms: &'a [u32], phrases: &'a [Vec<Terms>], sieve: &'a Sieve) -> impl Iterator<Item = Occurrence> {
    let begins_at = move |word: usize, phrase: usize| {
        let (wanted, found) = (&phrases[phrase], terms.get(word..word + phrases[phrase].len())?);
        let weight = wanted[0].weight(found[0])?;
        (1..wanted.len()).all(|at| wanted[at].weight(found[at]).is_some()).then_some(Occurrence {
            word,
            phrase,
            weight,
        })
    };
    let words = std::iter::successors(sieve.next(terms, 0), |word| sieve.next(terms, word + 1));
    words.flat_map(move |word| (0..phrases.len()).filter_map(move |phrase| begins_at(word, phrase)))
}
