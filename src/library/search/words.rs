//! Splitting text into words, and the spellings under which a word is found.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

const SOFT_HYPHEN: char = '\u{ad}';

/// Marks that belong to the word after them, as in `#0a84ff`, `--space` and `.card`.
pub fn is_sigil(byte: u8) -> bool {
    matches!(byte, b'#' | b'-' | b'_' | b'.' | b'@' | b'$')
}

/// Signs and emoji that are a word by themselves.
fn is_symbol(c: char) -> bool {
    matches!(c, '§' | '©' | '®' | '€' | '™' | '\u{2190}'..='\u{2bff}' | '\u{1f000}'..='\u{1faff}')
}

fn continues_word(c: char) -> bool {
    if c.is_ascii() {
        c.is_ascii_alphanumeric()
    } else {
        c.is_alphanumeric() || c == SOFT_HYPHEN || is_combining_mark(c)
    }
}

/// Where the words of `text` are, from the word that starts at `from`.
pub fn words(text: &str, mut from: usize) -> impl Iterator<Item = Range<usize>> {
    std::iter::from_fn(move || {
        let (at, first) = text[from..]
            .char_indices()
            .find(|(_, c)| c.is_alphanumeric() || is_symbol(*c))?;
        let (letters, rest) = (from + at, from + at + first.len_utf8());
        let start = letters
            - text.as_bytes()[from..letters]
                .iter()
                .rev()
                .take_while(|byte| is_sigil(**byte))
                .count();
        from = if is_symbol(first) {
            rest
        } else {
            text[rest..]
                .find(|c| !continues_word(c))
                .map_or(text.len(), |at| rest + at)
        };
        Some(start..from)
    })
}

/// Writes `word` in lower case and without accents, but keeps ä, ö and ü.
pub fn fold(word: &str, folded: &mut String) {
    folded.clear();
    if word.is_ascii() {
        folded.push_str(word);
        return folded.make_ascii_lowercase();
    }
    for c in word.nfkd().flat_map(char::to_lowercase) {
        match c {
            'ß' => folded.push_str("ss"),
            'ς' => folded.push('σ'),
            'ı' => folded.push('i'),
            'ø' => folded.push('o'),
            'ł' => folded.push('l'),
            '\u{308}' => {
                let umlaut = [('a', 'ä'), ('o', 'ö'), ('u', 'ü')]
                    .into_iter()
                    .find(|(base, _)| folded.ends_with(*base));
                if let Some((_, umlaut)) = umlaut {
                    folded.pop();
                    folded.push(umlaut);
                }
            }
            _ if c == SOFT_HYPHEN || is_combining_mark(c) => {}
            _ => folded.push(c),
        }
    }
}

/// A folded word with ü as u, and again with ü as ue. Nothing turns ue into u,
/// which would make `blue` and `blu` one word.
pub fn spellings(folded: &str) -> Vec<String> {
    if !folded.contains(['ä', 'ö', 'ü']) {
        return vec![folded.into()];
    }
    let spell = |[a, o, u]: [&str; 3]| folded.replace('ä', a).replace('ö', o).replace('ü', u);
    vec![spell(["a", "o", "u"]), spell(["ae", "oe", "ue"])]
}
