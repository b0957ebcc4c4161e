//! One name with two values, and colours that two documents have almost alike.

use std::collections::HashMap;

use crate::check::finding::{Finding, FindingKind};
use crate::check::guide::{Definition, NamedGuide, Reach};
use crate::check::nearest::slip_distance;
use crate::check::value::is_variable;
use crate::check::words::has_word;

/// From each comparison. More would mean two different palettes, which a few already show.
const MAX_FINDINGS: usize = 100;

type Defined<'a> = (&'a NamedGuide, &'a Definition);

pub fn conflicts_within(named: &NamedGuide) -> Vec<Finding> {
    let pairs = named.guide.twice_defined.iter().take(MAX_FINDINGS);
    let pairs = pairs.map(|pair| pair.map(|index| named.guide.definition(index)));
    let pairs: Vec<_> = pairs
        .filter(|[a, b]| a.value.contradicts(&b.value))
        .collect();
    let sections = |pair: &[&Definition; 2]| {
        pair.map(|definition| match definition.reach {
            Reach::Global(section) => section,
            Reach::Local | Reach::Mention => 0,
        })
    };
    let mut counts: HashMap<[usize; 2], usize> = HashMap::new();
    for pair in &pairs {
        *counts.entry(sections(pair)).or_default() += 1;
    }
    // Two sections that differ in several names describe two themes.
    let conflicts = pairs.iter().filter(|pair| counts[&sections(pair)] < 3);
    let conflicts =
        conflicts.filter_map(|[first, second]| two_values((named, second), (named, first)));
    conflicts.collect()
}

/// The findings stand in `later`.
pub fn conflicts_between(later: &NamedGuide, earlier: &NamedGuide) -> Vec<Finding> {
    // Looking up the smaller guide's names in the larger keeps a huge file of tokens cheap.
    let size = |named: &NamedGuide| named.guide.facts.definitions.len();
    let is_later_smaller = size(later) < size(earlier);
    let (small, large) = if is_later_smaller {
        (later, earlier)
    } else {
        (earlier, later)
    };
    let in_order = |(in_small, in_large)| match is_later_smaller {
        true => ((later, in_small), (earlier, in_large)),
        false => ((later, in_large), (earlier, in_small)),
    };
    let conflicts = contradictions(small, large)
        .take(MAX_FINDINGS)
        .map(in_order);
    let mut findings: Vec<Finding> = conflicts
        .filter_map(|(here, there)| two_values(here, there))
        .collect();
    let near = near_misses(small, large).take(MAX_FINDINGS).map(in_order);
    for (here, there) in near {
        let is_on_same_line = |it: &Finding| it.line == here.1.at.line;
        if !findings.iter().any(is_on_same_line) {
            findings.extend(near_miss(here, there));
        }
    }
    findings
}

/// The names that both define, with no value in common.
fn contradictions<'a>(
    NamedGuide { name, guide }: &'a NamedGuide,
    other: &'a NamedGuide,
) -> impl Iterator<Item = (&'a Definition, &'a Definition)> {
    let is_dark = |name: &str| has_word(name, "dark dunkel");
    let is_same_theme = is_dark(name) == is_dark(&other.name);
    let globals = guide.globals.iter().filter(move |_| is_same_theme);
    globals.filter_map(move |(key, own)| {
        let others = other.guide.globals.get(key)?;
        let others = || others.iter().map(|index| other.guide.definition(*index));
        let contradicts = |index: &usize| {
            others().all(|other| other.value.contradicts(&guide.definition(*index).value))
        };
        let pair = (guide.definition(*own.first()?), others().next()?);
        own.iter().all(contradicts).then_some(pair)
    })
}

/// A guide that has both colours means them to differ.
fn near_misses<'a>(
    NamedGuide { guide, .. }: &'a NamedGuide,
    NamedGuide { guide: other, .. }: &'a NamedGuide,
) -> impl Iterator<Item = (&'a Definition, &'a Definition)> {
    guide.colors.iter().filter_map(|(color, index)| {
        let (nearest, _) = other.color_index.nearest(*color, slip_distance(*color))?;
        let (other_color, other_index) = other.colors[nearest];
        let (back, _) = guide
            .color_index
            .nearest(other_color, slip_distance(other_color))?;
        let pair = (guide.definition(*index), other.definition(other_index));
        let is_always_allowed = color.is_black_or_white() || other_color.is_black_or_white();
        let is_miss = guide.colors[back].0 == *color && pair.0.value.contradicts(&pair.1.value);
        (is_miss && !is_always_allowed).then_some(pair)
    })
}

/// Names with one key may still differ on purpose: `--accent` and `--brand-accent`, or `Blue` and
/// `Brand Blue`.
fn is_one_name(a: &str, b: &str) -> bool {
    let is_token = |name: &str| name.contains('.');
    let bare = |name: &str| name.trim_start_matches(['-', '$']).to_lowercase();
    if is_variable(a) && is_variable(b) || is_token(a) && is_token(b) {
        return bare(a) == bare(b);
    }
    has_word(a, "brand") == has_word(b, "brand") || has_word(a, "primary secondary")
}

fn two_values((named, here): Defined, (other, there): Defined) -> Option<Finding> {
    if !is_one_name(&here.name, &there.name) {
        return None;
    }
    let problem = FindingKind::TwoValues {
        here: here.value.to_string(),
        there: there.value.to_string(),
        other: other.source(there.at.line),
    };
    Finding::new(&named.name, here.at, &here.name, problem).filter(|_| !there.at.is_ignored)
}

fn near_miss((named, here): Defined, (other, there): Defined) -> Option<Finding> {
    let problem = FindingKind::NearMiss {
        there: there.value.color()?.color,
        other: other.source(there.at.line),
    };
    let value = here.value.to_string();
    Finding::new(&named.name, here.at, &value, problem).filter(|_| !there.at.is_ignored)
}
