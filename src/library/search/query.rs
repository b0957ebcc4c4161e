//! What a query asks for, and which words answer it.

use memchr::memmem::Finder;

use super::words::{fold, is_sigil, spellings, words};

/// What a hit weighs, as a whole word and as part of a compound or inflected one.
pub const WHOLE: u8 = 3;
const PART: u8 = 2;

/// Endings that a query may have and the text not, each with the shortest stem it may leave.
const ENDINGS: [(&str, usize); 7] = [
    ("n", 5),
    ("e", 5),
    ("s", 4),
    ("en", 5),
    ("es", 5),
    ("er", 6),
    ("ern", 5),
];

/// Words that must follow each other: a quoted phrase, a token like `--space-4`, or just one.
pub type Phrase = Vec<Pattern>;

pub fn parse(query: &str) -> Vec<Phrase> {
    let pieces: Vec<&str> = query.split(['"', '„', '“', '”', '«', '»']).collect();
    let mut asked: Vec<(Vec<String>, bool)> = Vec::new();
    for (index, piece) in pieces.iter().enumerate() {
        // A quote that is never closed quotes nothing.
        let quoted = index % 2 == 1 && index + 1 < pieces.len();
        for text in if quoted {
            vec![*piece]
        } else {
            piece.split_whitespace().collect()
        } {
            let folded = words(text, 0).map(|word| {
                let mut folded = String::new();
                fold(&text[word], &mut folded);
                folded
            });
            let folded: Vec<String> = folded.filter(|word| !word.is_empty()).collect();
            if !folded.is_empty() && asked.iter().all(|(known, _)| *known != folded) {
                let whole_words = quoted || folded.len() > 1;
                asked.push((folded, whole_words));
            }
        }
    }
    let phrase = |(words, whole): (Vec<String>, bool)| {
        words.iter().map(|word| Pattern::new(word, whole)).collect()
    };
    asked.into_iter().map(phrase).collect()
}

/// One word of a query, in each of its spellings.
pub struct Pattern {
    spellings: Vec<Spelling>,
    whole_words: bool,
}

struct Spelling {
    word: String,
    /// The lengths that the word has without an ending.
    stems: Vec<usize>,
    /// Looks for the shortest stem, with which all the others begin.
    finder: Finder<'static>,
}

impl Pattern {
    fn new(folded: &str, whole_words: bool) -> Self {
        let inflects = !whole_words && folded.chars().all(char::is_alphabetic);
        let spellings = spellings(folded).into_iter().map(|word| {
            let stems = ENDINGS
                .iter()
                .filter(|_| inflects)
                .filter_map(|(ending, shortest)| {
                    word.strip_suffix(ending)
                        .map(str::len)
                        .filter(|len| len >= shortest)
                });
            let stems: Vec<usize> = stems.collect();
            let shortest = stems.iter().copied().min().unwrap_or(word.len());
            Spelling {
                finder: Finder::new(&word[..shortest]).into_owned(),
                stems,
                word,
            }
        });
        Self {
            spellings: spellings.collect(),
            whole_words,
        }
    }

    /// Each hit in `lines`, which holds one spelled word a line: its offset and its weight.
    pub fn hits<'a>(&'a self, lines: &'a [u8]) -> impl Iterator<Item = (usize, u8)> {
        self.spellings.iter().flat_map(move |spelling| {
            let found = spelling.finder.find_iter(lines);
            found.filter_map(move |at| {
                Some((
                    at,
                    spelling.weigh(&lines[..at], &lines[at..], self.whole_words)?,
                ))
            })
        })
    }
}

impl Spelling {
    fn weigh(&self, before: &[u8], rest: &[u8], whole_words: bool) -> Option<u8> {
        let (word, previous) = (
            self.word.as_bytes(),
            before.last().copied().unwrap_or(b'\n'),
        );
        let after = |len: usize| {
            rest.starts_with(&word[..len])
                .then(|| rest.get(len).copied().unwrap_or(b'\n'))
        };
        let Some(next) = after(word.len()) else {
            return self
                .stems
                .iter()
                .any(|len| after(*len) == Some(b'\n'))
                .then_some(PART);
        };
        let (first, last) = (word[0], word[word.len() - 1]);
        let (starts, ends) = (previous == b'\n' || is_sigil(previous), next == b'\n');
        if starts && ends {
            return Some(WHOLE);
        }
        // 16px is not in 116px.
        let splits_number = |a: u8, b: u8| a.is_ascii_digit() && b.is_ascii_digit();
        if whole_words || splits_number(previous, first) || splits_number(last, next) {
            return None;
        }
        // Short words would be found inside too many others.
        let edge = |outer: u8, inner: u8| outer.is_ascii_digit() != inner.is_ascii_digit();
        let edges =
            usize::from(starts || edge(previous, first)) + usize::from(ends || edge(next, last));
        (!word.is_ascii() || word.len() + edges >= 4 || edges == 2).then_some(PART)
    }
}
