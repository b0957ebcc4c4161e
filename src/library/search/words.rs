//! Splitting text into words, and the spellings under which a word is found.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::{compose, is_combining_mark};

const SOFT_HYPHEN: char = '\u{ad}';
const DIAERESIS: char = '\u{308}';

/// Marks that belong to the word after them, as in `#0a84ff`, `--space`, `.card` and `\-\-space`.
pub fn is_sigil(byte: u8) -> bool {
    matches!(byte, b'#' | b'-' | b'_' | b'.' | b'@' | b'$' | b'\\')
}

pub fn without_sigils(word: &str) -> &str {
    word.trim_start_matches(|c| u8::try_from(c).is_ok_and(is_sigil))
}

/// Symbols and emoji that are a word by themselves.
fn is_symbol(c: char) -> bool {
    matches!(c, '§' | '©' | '®' | '€' | '™' | '\u{2190}'..='\u{2bff}' | '\u{1f000}'..='\u{1faff}')
}

fn continues_word(c: char) -> bool {
    c.is_alphanumeric() || c == SOFT_HYPHEN || is_combining_mark(c)
}

/// Where the words of `text` are, each with the sigils before it.
pub fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let mut chars = text[end..].char_indices();
        let (gap, first) = chars.find(|(_, c)| c.is_alphanumeric() || is_symbol(*c))?;
        let before = text.as_bytes()[end..end + gap].iter().rev();
        let start = end + gap - before.take_while(|byte| is_sigil(**byte)).count();
        end += gap + first.len_utf8();
        if !is_symbol(first) {
            let rest = &text[end..];
            end += rest.find(|c| !continues_word(c)).unwrap_or(rest.len());
        }
        Some(start..end)
    })
}

/// The words of `text`, folded.
pub fn folded_words(text: &str) -> Vec<String> {
    let folded = words(text).map(|word| {
        let mut folded = String::new();
        fold(&text[word], &mut folded);
        folded
    });
    folded.filter(|word| !word.is_empty()).collect()
}

/// Whether this is a word of a language, which has endings, parts and typing errors.
pub fn is_plain(word: &str) -> bool {
    word.chars().all(char::is_alphabetic)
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
            DIAERESIS if folded.ends_with(['a', 'o', 'u']) => {
                let umlaut = folded.pop().and_then(|vowel| compose(vowel, DIAERESIS));
                folded.extend(umlaut);
            }
            _ if c == SOFT_HYPHEN || is_combining_mark(c) => {}
            _ => folded.push(c),
        }
    }
    // NFKD has split Korean syllables into letters.
    if folded.len() > word.len() {
        *folded = folded.nfc().collect();
    }
    // One ligature can stand for a whole sentence, which the index has no room for.
    if folded.len() > 2 * word.len() {
        *folded = word.to_lowercase();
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
