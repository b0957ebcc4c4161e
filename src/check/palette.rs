//! What the rules of a project allow: colours, variables and fonts.

use std::collections::HashSet;

use super::finding::{FindingKind, Source};
use super::font;
use super::guide::{Definition, NamedGuide, best_named_colors};
use super::nearest::{ColorIndex, FAR, ROUNDING, slip_distance};
use super::value::{Value, is_variable};
use crate::text::color::{Color, Literal};

const ALWAYS_ALLOWED: [(Color, &str); 2] = [(Color::BLACK, "black"), (Color::WHITE, "white")];

/// Each colour and font is in it once, in the order of the rules.
pub struct Palette {
    pub colors: Vec<Swatch>,
    pub fonts: Vec<Font>,
    pub(super) guides: Vec<NamedGuide>,
    /// Of `colors`, and then of black and white.
    index: ColorIndex,
}

pub struct Swatch {
    pub color: Color,
    /// Empty if the rules give it none.
    pub name: String,
    pub source: Source,
    is_exact: bool,
}

pub struct Font {
    pub family: String,
    pub source: Source,
}

impl Palette {
    pub fn new(guides: Vec<NamedGuide>) -> Self {
        let colors = swatches(&guides);
        let mut fonts = Vec::new();
        let mut seen = HashSet::new();
        for named in &guides {
            for Definition { value, at, .. } in &named.guide.facts.definitions {
                if let Value::Font(family) = value
                    && seen.insert(font::key(family))
                {
                    let (family, source) = (family.clone(), named.source(at.line));
                    fonts.push(Font { family, source });
                }
            }
        }
        let always = ALWAYS_ALLOWED.map(|(color, _)| color);
        let allowed = colors.iter().map(|swatch| swatch.color).chain(always);
        Self {
            index: ColorIndex::new(allowed),
            colors,
            fonts,
            guides,
        }
    }

    /// Whether there is nothing to check against. A `--word` with no value may be a command's option.
    pub fn is_empty(&self) -> bool {
        let mut definitions = self
            .guides
            .iter()
            .flat_map(|it| &it.guide.facts.definitions);
        self.colors.is_empty()
            && self.fonts.is_empty()
            && self.stock_colors().is_empty()
            && !definitions.any(|definition| is_variable(&definition.name))
    }

    pub(super) fn stock_colors(&self) -> HashSet<&str> {
        self.keys(|named| &named.guide.facts.stock_colors)
    }

    /// `None` if the colour is allowed, as any is where the rules have none.
    pub(super) fn judge(&self, literal: &Literal) -> Option<FindingKind> {
        if self.colors.is_empty() {
            return None;
        }
        let (index, distance) = self.index.nearest(literal.color, f32::INFINITY)?;
        let swatch = self.colors.get(index);
        let (nearest, name) = match swatch {
            Some(swatch) => (swatch.color, swatch.name.as_str()),
            None => ALWAYS_ALLOWED[index - self.colors.len()],
        };
        let is_exact = literal.is_exact && swatch.is_none_or(|swatch| swatch.is_exact);
        let is_allowed = nearest == literal.color || !is_exact && distance < ROUNDING;
        (!is_allowed).then(|| FindingKind::Color {
            color: literal.color,
            nearest: match name {
                "" => nearest.to_string(),
                name => format!("{nearest} ({name})"),
            },
            is_slip: distance < slip_distance(nearest),
            is_far: distance > FAR,
        })
    }

    /// The keys of all that the rules mention of one kind.
    pub(super) fn keys<'a>(
        &'a self,
        kind: impl Fn(&'a NamedGuide) -> &'a HashSet<String>,
    ) -> HashSet<&'a str> {
        let keys = self.guides.iter().flat_map(kind);
        keys.map(String::as_str).collect()
    }
}

fn swatches(guides: &[NamedGuide]) -> Vec<Swatch> {
    let mut candidates: Vec<(&NamedGuide, &Definition)> = Vec::new();
    for named in guides {
        let colors = named.guide.colors.iter();
        candidates.extend(colors.map(|(_, index)| (named, named.guide.definition(*index))));
    }
    let best = best_named_colors(candidates.iter().map(|(_, definition)| *definition));
    let swatches = best.into_iter().map(|(color, index)| {
        let (named, definition) = candidates[index];
        Swatch {
            color,
            name: definition.name.clone(),
            source: named.source(definition.at.line),
            is_exact: matches!(&definition.value, Value::Color(it) if it.is_exact),
        }
    });
    swatches.collect()
}
