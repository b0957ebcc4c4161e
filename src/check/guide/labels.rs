//! The name that a sentence, a list or a table gives to a colour or a font.

use crate::check::value::{is_variable, name_key, pixels};
use crate::check::words::{has_word, is_listed, is_name_char, offset_in, tail, words};

const MAX_LABEL_BYTES: usize = 160;
const MAX_NAME_WORDS: usize = 4;
const ARTICLES: &str = "the our a der die das unser unsere";
const VERBS: &str = "is ist lautet";
/// No name holds one of these.
const CONNECTIVES: &str = "on in of for with and or to from as at use uses not never only auf im \
    von für mit und oder zu bis als sie nur nicht nie statt verwende verwenden nutze";
/// These say how a colour is written, and not which it is.
const NOTATIONS: &str = "hex rgb rgba hsl oklch css web code wert value farbwert farbcode";
/// Names that mean the same in every guide, so that `Blue (Primary)` defines both.
const ROLES: &str = "primary secondary tertiary accent success warning error danger info";
/// Names to which each component or theme of a guide gives a value of its own.
const GENERIC_NAMES: &str = "color colour farbe farben background bg hintergrund text textfarbe \
    hintergrundfarbe schriftfarbe border rahmen rand hover active focus fokus disabled fill stroke \
    icon link links surface shadow schatten light dark hell dunkel default normal standard label \
    title titel headline subline body button before after vorher nachher do dont example beispiel";

#[derive(Default)]
pub struct Label {
    /// The name, then any role or variable in brackets after it.
    pub names: Vec<String>,
    /// Whether nothing else stands before the value, as in `- **Navy:** #1a2744`.
    pub is_alone: bool,
}

impl Label {
    /// Reads the words before a value. `HEX:` has no name.
    pub fn before(text: &str) -> Self {
        let (outside, asides) = split_brackets(tail(text, MAX_LABEL_BYTES));
        let outside = outside.replace(['*', '`', '\\'], "");
        let outside = outside.trim_end_matches(|c: char| !c.is_alphanumeric() && c != '}');
        let is_break = |c: char| ":,;|/+·–—(".contains(c);
        let clause = outside.rsplit(is_break).next().unwrap_or_default();
        let clause = clause.rsplit(". ").next().unwrap_or_default();
        let is_whole = !outside[..offset_in(outside, clause)].contains(char::is_alphabetic);

        let is_on = |list: &str, word: &str| is_listed(list, &word.to_lowercase());
        let mut rest: Vec<&str> = clause.split_whitespace().collect();
        rest.retain(|word| word.contains(char::is_alphanumeric) && !is_on(NOTATIONS, word));
        rest.pop_if(|word| is_on(VERBS, word));
        let mut name: Vec<&str> = Vec::new();
        let is_part = |word: &mut &str| {
            !is_on(ARTICLES, word) && !is_on(CONNECTIVES, word) && pixels(word).is_none()
        };
        while let Some(word) = rest.pop_if(is_part) {
            name.insert(0, word);
        }
        // "On Primary" is a name, and "white on primary" is none.
        if let [first @ ("On" | "on")] = rest[..]
            && text.contains(':')
        {
            name.insert(0, first);
            rest.clear();
        }
        let mut names = Vec::new();
        if let Some(variable) = name.pop_if(|word| is_variable(word) || word.starts_with('{')) {
            names.push(variable.trim_matches(['{', '}']).to_owned());
        }
        if (1..=MAX_NAME_WORDS).contains(&name.len()) {
            names.push(name.join(" ").trim_matches('_').into());
        }
        names.extend(asides.into_iter().filter_map(second_name));
        Self {
            is_alone: is_whole && rest.iter().all(|word| is_on(ARTICLES, word)),
            names,
        }
    }
}

/// The text without what stands in round brackets, and those parts.
fn split_brackets(mut text: &str) -> (String, Vec<&str>) {
    let mut outside = String::new();
    let mut asides = Vec::new();
    while let Some((before, rest)) = text.split_once('(')
        && let Some((aside, after)) = rest.split_once(')')
    {
        outside += before;
        asides.push(aside);
        text = after;
    }
    (outside + text, asides)
}

fn second_name(aside: &str) -> Option<String> {
    let name = aside
        .split(['–', ','])
        .next()?
        .trim_matches(['`', '*', ' ']);
    let is_name = is_variable(name) && name.chars().all(is_name_char);
    (is_name || is_listed(ROLES, &name_key(name))).then(|| name.into())
}

pub fn is_generic_name(name: &str) -> bool {
    !is_variable(name) && words(&name_key(name)).all(|word| is_listed(GENERIC_NAMES, word))
}

/// Whether a heading opens the part about one theme, in which names have other values.
pub fn is_theme(heading: &str, level: usize) -> bool {
    let is_mode = has_word(heading, "theme themes mode modus");
    let is_dark = has_word(heading, "dark dunkel dunkles dunkler");
    let is_default = has_word(
        heading,
        "color colors colour colours farben tokens light default",
    );
    has_word(heading, "darkmode dunkelmodus")
        || is_dark && (is_mode || words(heading).count() == 1)
        || is_mode && !is_default && level > 1
}

/// For `Font`, `Headline-Font` or `Hausschrift`, but not for `Font size` or `Überschrift`.
pub fn is_font_label(label: &str) -> bool {
    let label = tail(label, MAX_LABEL_BYTES).to_lowercase();
    let last = words(&label).filter(|word| !is_listed(VERBS, word)).last();
    last.is_some_and(|word| {
        let is_compound =
            word.ends_with("schrift") && !is_listed("überschrift unterschrift anschrift", word);
        is_compound
            || is_listed(
                "font fonts family familie typeface schriftart schriftfamilie schriften",
                word,
            )
    })
}
