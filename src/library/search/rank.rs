//! Which entries answer a query best, and where its phrases stand in them.

use super::index::{Index, Sieve, Terms};
use super::query;

use std::collections::BTreeSet;

/// Compared field by field.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    pub phrases: u16,
    phrases_in_head: u16,
    weight: u32,
}

/// One phrase's hits in one entry.
#[derive(Clone, Copy, Default)]
struct Tally {
    weight: u32,
    in_head: bool,
}

impl Rank {
    pub fn score(self, phrases_asked: usize) -> f64 {
        let hits = f64::from(self.weight) / f64::from(query::WHOLE);
        let fraction =
            (f64::from(self.phrases_in_head) + hits / (hits + 10.0)) / (phrases_asked + 1) as f64;
        ((f64::from(self.phrases) + fraction) * 10_000.0).floor() / 10_000.0
    }
}

/// By position in the catalog.
pub fn rank(index: &Index, phrases: &[Vec<Terms>]) -> Vec<Rank> {
    let mut ranks = vec![Rank::default(); index.documents.len()];
    let mut tallies = vec![Tally::default(); ranks.len()];
    for phrase in phrases {
        count(index, phrase, &mut tallies);
        for (at, rank) in ranks.iter_mut().enumerate() {
            let Tally { weight, in_head } = std::mem::take(&mut tallies[at]);
            rank.phrases += u16::from(weight > 0);
            rank.phrases_in_head += u16::from(in_head);
            rank.weight = rank.weight.saturating_add(weight);
        }
    }
    ranks
}

fn count(index: &Index, phrase: &Vec<Terms>, tallies: &mut [Tally]) {
    let postings = |term: &u32| &index.postings[*term as usize];
    if let [word] = &phrase[..] {
        for (term, weight) in &word.0 {
            for posting in postings(term) {
                let tally = &mut tallies[posting.document as usize];
                tally.weight += u32::from(posting.hits) * u32::from(*weight);
                tally.in_head |= posting.in_head;
            }
        }
        return;
    }
    let rarest = phrase.iter().min_by_key(|word| {
        word.0
            .iter()
            .map(|found| postings(&found.0).len())
            .sum::<usize>()
    });
    let candidates = rarest
        .into_iter()
        .flat_map(|word| &word.0)
        .flat_map(|found| postings(&found.0));
    let phrases = std::slice::from_ref(phrase);
    let sieve = Sieve::new(phrases);
    for at in BTreeSet::from_iter(candidates.map(|posting| posting.document as usize)) {
        let document = &index.documents[at];
        occurrences(&document.terms, phrases, &sieve, |hit| {
            tallies[at].weight += u32::from(hit.weight);
            tallies[at].in_head |= hit.word < document.content_start;
            true
        });
    }
}

pub struct Occurrence {
    /// The number of the word at which it begins.
    pub word: usize,
    pub phrase: usize,
    pub weight: u8,
}

/// Hands each to `visit`, in order of word, until that returns false.
pub fn occurrences(
    terms: &[u32],
    phrases: &[Vec<Terms>],
    sieve: &Sieve,
    mut visit: impl FnMut(Occurrence) -> bool,
) {
    let mut from = 0;
    while let Some(word) = sieve.next(terms, from) {
        for (phrase, wanted) in phrases.iter().enumerate() {
            let follows = |at: usize| {
                terms
                    .get(word + at)
                    .is_some_and(|term| wanted[at].weight(*term).is_some())
            };
            if let Some(weight) = wanted[0].weight(terms[word])
                && (1..wanted.len()).all(follows)
                && !visit(Occurrence {
                    word,
                    phrase,
                    weight,
                })
            {
                return;
            }
        }
        from = word + 1;
    }
}
