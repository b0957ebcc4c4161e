//! The index as one search sees it. All that ranks, corrects or splits a word goes through this,
//! so a text that the caller may not see has no influence.

use super::index::Part;
use super::pattern::{Fit, Pattern};
use super::segment::{Segment, Text};
use super::source::Source;
use crate::entry::Entry;

pub struct View<'a> {
    pub parts: Vec<PartView<'a>>,
    /// The number of passages in all parts, seen or not.
    pub passages: usize,
}

pub struct PartView<'a> {
    pub segment: &'a Segment,
    /// The number that its first passage has among those of all parts.
    pub offset: usize,
    /// By text. `None` is not seen.
    sources: Vec<Option<&'a Source>>,
}

impl<'a> View<'a> {
    pub fn new(parts: &'a [Part], admits: impl Fn(&Entry) -> bool) -> Self {
        let mut view = Self {
            parts: Vec::new(),
            passages: 0,
        };
        for part in parts {
            let sources = part.sources.iter().map(|source| {
                let source = source.as_ref();
                source.filter(|source| admits(&source.entry))
            });
            view.parts.push(PartView {
                segment: &part.segment,
                offset: view.passages,
                sources: sources.collect(),
            });
            view.passages += part.segment.lengths.len();
        }
        view
    }

    /// Whether some text has this word, with any ending.
    pub fn has(&self, word: &str) -> bool {
        let pattern = Pattern::new(word, Fit::Inflected);
        self.parts.iter().any(|part| {
            let mut numbers = part.segment.words(&pattern);
            numbers.any(|(number, _)| part.has_word(number))
        })
    }

    /// The words of the texts that are wanted. One may come more than once.
    pub fn words(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<&'a str> {
        let mut found = Vec::new();
        for part in &self.parts {
            let spellings = part.segment.spellings();
            let wanted =
                spellings.filter(|(word, number)| is_wanted(word) && part.has_word(*number));
            found.extend(wanted.map(|(word, _)| word));
        }
        found
    }
}

impl<'a> PartView<'a> {
    pub fn texts(&self) -> impl Iterator<Item = (&'a Text, &'a Source)> {
        let all = self.segment.texts.iter().zip(&self.sources);
        all.filter_map(|(text, source)| Some((text, (*source)?)))
    }

    pub fn has_passage(&self, passage: usize) -> bool {
        self.sources[self.segment.text_of(passage)].is_some()
    }

    /// `None` if the passage is not seen.
    pub fn text(&self, passage: usize) -> Option<&'a str> {
        let source = self.sources[self.segment.text_of(passage)]?;
        Some(&source.text()[self.segment.range(passage)])
    }

    fn has_word(&self, number: usize) -> bool {
        let mut places = self.segment.places(number).iter();
        places.any(|place| self.has_passage(place.passage()))
    }
}
