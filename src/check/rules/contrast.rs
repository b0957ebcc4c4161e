//! Stated contrasts that differ from the computed ones.

use std::ops::Range;

use crate::check::finding::{Finding, FindingKind};
use crate::check::guide::{Claim, NamedGuide};
use crate::check::value::{Value, name_key, resolve};
use crate::check::words::{has_part, has_word, is_listed, offset_in, tail, words};
use crate::sort::StableSort;
use crate::text::color::{Color, literals};

const MAX_NAME_WORDS: usize = 4;
const WCAG_LEVELS: [f32; 3] = [3.0, 4.5, 7.0];
/// With these, a ratio is a limit and no measurement.
const LIMITS: &str = "min mind mindestens minimum least über unter over above below under than \
    mehr weniger fails fail misses verfehlt needs need braucht requires required must muss müssen \
    should soll sollte target ziel not nicht kein keine never nie";
/// Beside one of these, a colour's name means some other colour.
const MODIFIERS: &str = "light lighter dark darker hell helles hellem dunkel dunkles dunklem muted \
    pale soft off hover opacity deckkraft";
/// Guides define these, but in "navy text on a white background" they are plain words.
const PLAIN_WORDS: &str = "text background hintergrund color colour farbe link links button body";

/// A colour in a sentence. `None` where words name one that cannot be worked out.
type Mention = (Range<usize>, Option<Color>);

pub fn false_claims(named: &NamedGuide, all: &[NamedGuide]) -> Vec<Finding> {
    let lookup = |name: &str| {
        let mut guides = [named].into_iter().chain(all);
        guides.find_map(|named| named.guide.values.get(name))
    };
    // `None` for words that are no name, and `Some(None)` for a name of no single opaque colour.
    let color_of = |key: &str| match (lookup(key), key) {
        (Some(value), _) => Some(resolve(value, lookup).and_then(Value::opaque_color)),
        (None, "white") => Some(Some(Color::WHITE)),
        (None, "black") => Some(Some(Color::BLACK)),
        (None, _) => None,
    };
    let claims = named.guide.facts.claims.iter();
    let findings = claims.filter_map(|claim| {
        let colors = pair(&claim.sentence, color_of)?;
        let ratio = colors[0].contrast(colors[1]);
        let problem = FindingKind::FalseContrast { colors, ratio };
        Finding::new(&named.name, claim.at, &claim.ratio, problem)
            .filter(|_| is_false(claim, ratio))
    });
    findings.collect()
}

fn is_false(claim: &Claim, ratio: f32) -> bool {
    let sentence = claim.sentence.as_str();
    let before = &sentence[..claim.offset];
    let number = claim.ratio.split(':').next().unwrap_or_default();
    let number = number.trim().replace(',', ".");
    let Ok(stated) = number.parse::<f32>() else {
        return false;
    };
    let decimals = number.split_once('.').map_or(0, |(_, digits)| digits.len());
    // One unit of the last digit allows for rounding either way.
    let tolerance = [1.0, 0.1].get(decimals).unwrap_or(&0.05);

    let is_level = WCAG_LEVELS.contains(&stated);
    let near = if is_level { sentence } else { tail(before, 12) };
    let is_after_sign = before.trim_end().ends_with(['≥', '≤', '<', '>']);
    let is_limit = is_after_sign || has_word(near, LIMITS);
    // A whole number may be the shape of an image, or two colours' shares of a page.
    let is_pair = has_word(sentence, "on auf") && words(sentence).count() < 12 && stated > 1.0;
    let is_contrast = decimals > 0 || is_pair || has_part(sentence, "contrast kontrast");
    let is_met = is_level && ratio >= stated;
    is_contrast && !is_limit && !is_met && (ratio - stated).abs() > *tolerance
}

/// The two colours of a sentence, if it has just two and both are certain.
fn pair(sentence: &str, color_of: impl Fn(&str) -> Option<Option<Color>>) -> Option<[Color; 2]> {
    let values: Vec<Mention> = literals(sentence, true)
        .map(|it| (it.range, it.is_opaque.then_some(it.color)))
        .collect();
    // In "Dark `#0c082f`" the value says which colour is meant.
    let is_beside_value = |name: &Range<usize>| {
        values.iter().any(|(value, _)| {
            let between = sentence
                .get(name.end..value.start)
                .or(sentence.get(value.end..name.start));
            between.is_none_or(|between| between.chars().all(|c| " `*(:".contains(c)))
        })
    };
    let mut mentions = names(sentence, color_of);
    mentions.retain(|(name, _)| !is_beside_value(name));
    mentions.extend(values.iter().cloned());
    mentions.stable_sort_by_key(|(range, _)| range.start);
    let mut colors: Vec<Color> = Vec::new();
    for (_, color) in mentions {
        if !colors.contains(&color?) {
            colors.push(color?);
        }
    }
    // A percentage may be an opacity or a tint.
    let has_percentage = sentence.contains(" %") || sentence.contains("% ");
    colors.try_into().ok().filter(|_| !has_percentage)
}

fn names(sentence: &str, color_of: impl Fn(&str) -> Option<Option<Color>>) -> Vec<Mention> {
    let words: Vec<&str> = words(sentence).collect();
    let span = |words: &[&str]| {
        let last = words[words.len() - 1];
        offset_in(sentence, words[0])..offset_in(sentence, last) + last.len()
    };
    // Whether the word at this index and the next may be parts of one name.
    let is_joined = |index: usize| {
        words.get(index..index + 2).is_some_and(|two| {
            let between = &sentence[span(&two[..1]).end..span(&two[1..]).start];
            between.chars().count() == 1 && !between.contains(['/', '|', ',', ':'])
        })
    };
    let is_modifier =
        |index: usize| has_word(words[index], MODIFIERS) || words[index].ends_with("00");
    let mut mentions = Vec::new();
    let mut start = 0;
    while start < words.len() {
        let joined = (start..).take_while(|index| is_joined(*index));
        let longest = 1 + joined.take(MAX_NAME_WORDS - 1).count();
        let found = (1..=longest).rev().find_map(|count| {
            let range = span(&words[start..start + count]);
            let key = name_key(&sentence[range.clone()]);
            let follows_word =
                start > 0 && is_joined(start - 1) && !has_word(words[start - 1], "on auf");
            let is_plain = is_listed(PLAIN_WORDS, &key) && (follows_word || words[start] == key);
            Some((count, range, color_of(&key).filter(|_| !is_plain)?))
        });
        let Some((count, range, color)) = found else {
            start += 1;
            continue;
        };
        let end = start + count;
        let is_modified = start > 0 && is_joined(start - 1) && is_modifier(start - 1)
            || is_joined(end - 1) && is_modifier(end);
        mentions.push((range, color.filter(|_| !is_modified)));
        start = end;
    }
    mentions
}
