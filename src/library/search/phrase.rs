//! Finds words that follow each other, in time that grows with the text and not with the phrase.

use std::collections::HashMap;

use super::pattern::Pattern;
use super::segment::{Place, Segment};

/// More in one passage would hardly raise its score.
const HITS_PER_PASSAGE: usize = 8;

/// Where the phrase begins, in order.
pub fn places(segment: &Segment, phrase: &[Pattern]) -> Vec<Place> {
    // A word that the phrase repeats is looked up once.
    let mut numbers: HashMap<Vec<usize>, usize> = HashMap::new();
    let mut distinct: Vec<Vec<&[Place]>> = Vec::new();
    let mut order = Vec::new();
    for pattern in phrase {
        let words: Vec<usize> = segment.words(pattern).map(|(word, _)| word).collect();
        if words.is_empty() {
            return Vec::new();
        }
        order.push(*numbers.entry(words).or_insert_with_key(|words| {
            distinct.push(words.iter().map(|word| segment.places(*word)).collect());
            distinct.len() - 1
        }));
    }

    let mut found = Vec::new();
    for passage in candidates(&distinct) {
        let words = distinct.iter().map(|lists| Positions::of(lists, passage));
        let Some(words) = words.collect::<Option<Vec<_>>>() else {
            continue;
        };
        let backwards = order.iter().rev().map(|word| words[*word]);
        let starts = backwards.reduce(|rest, word| word.followed_by(rest));
        let starts = starts.into_iter().flat_map(Positions::numbers);
        found.extend(
            starts
                .take(HITS_PER_PASSAGE)
                .map(|word| Place::new(passage, word)),
        );
    }
    found
}

/// The passages that have the rarest word.
fn candidates(words: &[Vec<&[Place]>]) -> Vec<usize> {
    let count = |lists: &&Vec<&[Place]>| lists.iter().map(|list| list.len()).sum::<usize>();
    let mut passages = Vec::new();
    for list in words.iter().min_by_key(count).into_iter().flatten() {
        let runs = list.chunk_by(|a, b| a.passage() == b.passage());
        passages.extend(runs.map(|run| run[0].passage()));
    }
    passages.sort_unstable();
    passages.dedup();
    passages
}

/// One bit for each word of a passage.
#[derive(Clone, Copy, Default)]
struct Positions([u128; Place::WORDS / 128]);

impl Positions {
    /// `None` if the passage has none of these places.
    fn of(lists: &[&[Place]], passage: usize) -> Option<Self> {
        let mut positions: Option<Self> = None;
        for list in lists {
            let rest = &list[list.partition_point(|place| place.passage() < passage)..];
            for place in rest.iter().take_while(|place| place.passage() == passage) {
                positions.get_or_insert_default().0[place.word() / 128] |=
                    1 << (place.word() % 128);
            }
        }
        positions
    }

    /// Those of these positions that stand just before one of `next`.
    fn followed_by(mut self, next: Self) -> Self {
        for (at, bits) in self.0.iter_mut().enumerate() {
            let carry = next.0.get(at + 1).map_or(0, |higher| higher << 127);
            *bits &= next.0[at] >> 1 | carry;
        }
        self
    }

    fn numbers(self) -> impl Iterator<Item = usize> {
        self.0.into_iter().enumerate().flat_map(|(at, mut bits)| {
            std::iter::from_fn(move || {
                let lowest = (bits != 0).then(|| bits.trailing_zeros())?;
                bits &= bits - 1;
                Some(at * 128 + lowest as usize)
            })
        })
    }
}
