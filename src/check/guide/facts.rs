//! What the readers of the different formats collect from a document.

use std::collections::HashSet;

use unicode_normalization::UnicodeNormalization;

use crate::check::position::{LineColumn, Positions};
use crate::check::value::{Value, is_variable};
use crate::check::words::offset_in;
use crate::check::{font, tailwind};
use crate::entry::outline::shorten;
use crate::text::color::{Color, literals};

const MAX_NAME_CHARS: usize = 100;

#[derive(Clone)]
pub struct Definition {
    /// Empty if the document gives none.
    pub name: String,
    pub value: Value,
    pub at: LineColumn,
    pub reach: Reach,
}

/// Where a name has its value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// In the whole project. The number tells the document's sections apart.
    Global(usize),
    /// In one theme or component only.
    Local,
    /// The name is only the word before a value in a sentence.
    Mention,
}

/// A stated contrast, such as `4.8:1`.
pub struct Claim {
    pub ratio: String,
    pub at: LineColumn,
    /// The words around it, which may give its colours, and where in them it stands.
    pub sentence: String,
    pub offset: usize,
}

#[derive(Default)]
pub struct Facts {
    pub definitions: Vec<Definition>,
    /// Each `--name` that is defined, or would be in a stylesheet made from the tokens, and its line.
    pub variables: Vec<(String, usize)>,
    /// The name keys of tokens.
    pub tokens: HashSet<String>,
    /// The font keys of everything that may be a family's name.
    pub font_names: HashSet<String>,
    pub stock_colors: HashSet<String>,
    pub claims: Vec<Claim>,
    pub links: Vec<(String, LineColumn)>,
    /// The anchor keys of headings and HTML ids.
    pub anchors: HashSet<String>,
}

/// Every `place` given to it is a slice of `text`.
pub struct Collector<'a> {
    pub text: &'a str,
    pub facts: Facts,
    positions: Positions<'a>,
    /// Those met so far. A colour without a name is stored only the first time.
    colors: HashSet<Color>,
}

impl<'a> Collector<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            text,
            facts: Facts::default(),
            positions: Positions::of(text),
            colors: HashSet::new(),
        }
    }

    pub fn position(&self, place: &str) -> LineColumn {
        self.positions.at(offset_in(self.text, place))
    }

    pub fn define(&mut self, place: &str, name: &str, value: Value, reach: Reach) {
        let is_repeated = value
            .color()
            .is_some_and(|it| !self.colors.insert(it.color));
        match &value {
            _ if is_repeated && name.is_empty() => return,
            Value::Font(family) => drop(self.facts.font_names.insert(font::key(family))),
            Value::Color(_) | Value::Alias(_) => self.add_stock_colors(name),
            Value::Other if !is_variable(name) => return,
            Value::Other | Value::Pixels(_) => {}
        }
        self.facts.definitions.push(Definition {
            name: shorten(name, MAX_NAME_CHARS),
            at: self.position(place),
            value,
            reach,
        });
    }

    /// For a colour or a font that has no name.
    pub fn mention(&mut self, place: &str, value: Value) {
        self.define(place, "", value, Reach::Mention);
    }

    /// For a variable or a token. The colours within a shadow or a gradient are allowed too.
    pub fn define_as(&mut self, place: &str, name: &str, written: &str, reach: Reach) {
        let value = Value::parse(name, written);
        if !matches!(value, Value::Color(_)) {
            for literal in literals(written, true) {
                self.mention(place, Value::Color(literal));
            }
        }
        if matches!(value, Value::Font(_)) {
            self.add_font_names(font::families(written));
        }
        self.define(place, name, value, reach);
    }

    pub fn add_variable(&mut self, place: &str, name: &str) {
        if is_variable(name) && name.len() <= MAX_NAME_CHARS {
            let line = self.position(place).line;
            self.facts.variables.push((name.into(), line));
        }
    }

    pub fn add_font_names<'n>(&mut self, names: impl Iterator<Item = &'n str>) {
        self.facts.font_names.extend(names.map(font::key));
    }

    pub fn add_stock_colors(&mut self, text: &str) {
        self.facts.stock_colors.extend(tailwind::named_in(text));
    }
}

/// A link may leave out a heading's emoji and punctuation, and still mean it.
pub fn anchor_key(anchor: &str) -> String {
    let anchor = anchor.to_lowercase().replace('ß', "ss");
    anchor.nfd().filter(|c| c.is_alphanumeric()).collect()
}
