//! One document of the rules, read for the checks.

mod code;
mod facts;
mod labels;
mod markdown;
mod ratios;
mod tokens;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

pub(super) use facts::{Claim, Definition, Reach, anchor_key};

use super::finding::Source;
use super::nearest::ColorIndex;
use super::syntax::Syntax;
use super::value::{Value, Values, is_variable, name_key, resolve};
use crate::entry::without_bom;
use crate::text::color::Color;
use crate::text::sections::Format;
use facts::{Collector, Facts};

/// A name with more values than this is no single thing, but one for each theme or component.
const MAX_VALUES: usize = 8;

/// What one document defines. Each `usize` here is an index into `facts.definitions`.
pub struct Guide {
    pub(super) facts: Facts,
    /// By name as written, and by name key.
    pub(super) values: Values,
    /// For each name key, its global definitions that differ.
    pub(super) globals: BTreeMap<String, Vec<usize>>,
    /// The name keys that have exactly two of them. Every write asks for these, so that it need
    /// not go through all the names of a large file of tokens.
    pub(super) twice_defined: Vec<[usize; 2]>,
    /// Each colour once, in the order of the text, with the definition that names it best.
    pub(super) colors: Vec<(Color, usize)>,
    pub(super) color_index: ColorIndex,
}

/// A guide with the name that findings call it by.
#[derive(Clone)]
pub struct NamedGuide {
    pub name: String,
    pub guide: Arc<Guide>,
}

impl Guide {
    pub fn read(text: &str, format: Format) -> Self {
        let text = without_bom(text);
        let mut collector = Collector::new(text);
        let is_script = || text.contains("export default") || text.contains("module.exports");
        match format {
            Format::Json | Format::Yaml => tokens::read(&mut collector, text, format),
            Format::Css => code::read_stylesheet(&mut collector),
            Format::Plain if is_script() => {
                code::read_sample(&mut collector, text, Syntax::Mixed, Reach::Global(0));
            }
            _ => markdown::read(&mut collector),
        }
        let mut facts = collector.facts;
        let values = resolve_aliases(&mut facts.definitions);
        let globals = globals(&facts.definitions);
        let pairs = globals.values().filter_map(|it| it[..].try_into().ok());
        let colors = best_named_colors(facts.definitions.iter());
        Self {
            color_index: ColorIndex::new(colors.iter().map(|(color, _)| *color)),
            twice_defined: pairs.collect(),
            facts,
            values,
            globals,
            colors,
        }
    }

    pub(super) fn definition(&self, index: usize) -> &Definition {
        &self.facts.definitions[index]
    }
}

impl NamedGuide {
    pub(super) fn source(&self, line: usize) -> Source {
        Source {
            document: self.name.clone(),
            line,
        }
    }
}

/// Replaces the aliases that end within the document, and returns what each name stands for.
fn resolve_aliases(definitions: &mut [Definition]) -> Values {
    let mut values = Values::default();
    for definition in definitions.iter().filter(|it| it.reach != Reach::Mention) {
        values.insert(&definition.name, &definition.value);
    }
    for definition in definitions.iter_mut() {
        if let Some(value) = resolve(&definition.value, |name| values.get(name)) {
            definition.value = value.clone();
        }
    }
    let mut mentioned = Values::default();
    for definition in definitions.iter().filter(|it| !it.name.is_empty()) {
        let table = match (&definition.value, definition.reach) {
            (Value::Pixels(_) | Value::Font(_), _) => continue,
            (_, Reach::Mention) => &mut mentioned,
            (_, Reach::Global(_) | Reach::Local) => &mut values,
        };
        table.insert(&name_key(&definition.name), &definition.value);
    }
    for (key, value) in mentioned.iter() {
        if values.get(key).is_none() {
            values.insert(key, value);
        }
    }
    values
}

fn globals(definitions: &[Definition]) -> BTreeMap<String, Vec<usize>> {
    let mut globals: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for (index, definition) in definitions.iter().enumerate() {
        let is_known = !matches!(definition.value, Value::Alias(_) | Value::Other);
        if is_known && matches!(definition.reach, Reach::Global(_)) {
            let known = globals.entry(name_key(&definition.name)).or_default();
            let agrees = |other: &usize| definitions[*other].value.agrees_with(&definition.value);
            if known.len() <= MAX_VALUES && !known.iter().any(agrees) {
                known.push(index);
            }
        }
    }
    globals.retain(|_, known| known.len() <= MAX_VALUES);
    globals
}

/// Each colour once, with the index of its best definition: a global one first, then a variable,
/// whose name code can use, then any with a name.
pub(super) fn best_named_colors<'a>(
    definitions: impl Iterator<Item = &'a Definition>,
) -> Vec<(Color, usize)> {
    let mut colors = Vec::new();
    let mut seen = HashMap::new();
    for (index, definition) in definitions.enumerate() {
        let Value::Color(literal) = &definition.value else {
            continue;
        };
        let name = &definition.name;
        let is_global = matches!(definition.reach, Reach::Global(_));
        let rank = (is_global, is_variable(name), !name.is_empty());
        let (place, best) = seen.entry(literal.color).or_insert((colors.len(), rank));
        if *place == colors.len() {
            colors.push((literal.color, index));
        } else if rank > *best {
            *best = rank;
            colors[*place].1 = index;
        }
    }
    colors
}
