//! Search for German text and design vocabulary.

mod index;
mod query;
mod rank;
mod snippet;
mod words;

use std::ops::Range;
use std::sync::{Arc, PoisonError, RwLockReadGuard};

use index::Index;
pub use snippet::highlights;

use super::{Door, Filter};
use crate::entry::Entry;
use crate::entry::limits::Query;
use index::{Sieve, Terms};
use rank::{Rank, occurrences, rank};

/// How many a snippet is chosen among. It bounds the work on a text that is all hits.
const MAX_OCCURRENCES: usize = 4096;

pub struct Hit {
    pub entry: Arc<Entry>,
    /// The whole part counts the query's words found; the fraction orders entries with as many.
    pub score: f64,
    snippet: Range<usize>,
}

impl Hit {
    /// A piece of the content as it is stored.
    pub fn snippet(&self) -> &str {
        &self.entry.text()[self.snippet.clone()]
    }
}

#[derive(Default)]
pub(super) struct State {
    index: std::sync::RwLock<Index>,
}

impl Door<'_> {
    /// The best entries first; equal ones in manifest order.
    pub fn search(&self, query: &Query, filter: &Filter, limit: usize) -> Vec<Hit> {
        let entries = self.entries();
        let index = self.current_index();
        let patterns = query::parse(query.as_str());
        let phrases: Vec<Vec<Terms>> = patterns
            .iter()
            .map(|phrase| phrase.iter().map(|pattern| index.terms(pattern)).collect())
            .collect();
        let ranks = rank(&index, &phrases);
        let mut best: Vec<(Rank, usize)> = Vec::with_capacity(limit + 1);
        let mut to_beat = Rank::default();
        for (at, rank) in ranks.iter().enumerate() {
            let entry = &index.documents[at].entry;
            if rank.phrases >= to_beat.phrases
                && *rank > to_beat
                && entries.shows(entry)
                && filter.admits(&entry.meta)
                && entry.body.is_ok()
            {
                best.insert(
                    best.partition_point(|(better, _)| better >= rank),
                    (*rank, at),
                );
                best.truncate(limit);
                to_beat = best
                    .get(limit.saturating_sub(1))
                    .map_or(to_beat, |(worst, _)| *worst);
            }
        }
        let (sieve, mut found) = (Sieve::new(&phrases), Vec::with_capacity(256));
        let hit = |(rank, at): (Rank, usize)| {
            let document = &index.documents[at];
            found.clear();
            occurrences(document.content(), &phrases, &sieve, |occurrence| {
                found.push(occurrence);
                found.len() < MAX_OCCURRENCES
            });
            let snippet = snippet::around_best_hit(document, &found, &patterns);
            Hit {
                entry: document.entry.clone(),
                score: rank.score(phrases.len()),
                snippet,
            }
        };
        best.into_iter().map(hit).collect()
    }

    fn current_index(&self) -> RwLockReadGuard<'_, Index> {
        let catalog = self.store.catalog();
        if let Some(index) = self
            .library
            .search
            .index
            .read()
            .ok()
            .filter(|index| index.version >= catalog.version())
        {
            return index;
        }
        let mut index = self
            .library
            .search
            .index
            .write()
            .unwrap_or_else(|poisoned| {
                // A panic left it half updated.
                let mut index = poisoned.into_inner();
                *index = Index::default();
                self.library.search.index.clear_poison();
                index
            });
        if index.version < catalog.version() {
            index.follow(&catalog);
        }
        drop(index);
        self.library
            .search
            .index
            .read()
            .unwrap_or_else(PoisonError::into_inner)
    }
}
