//! What a check finds, and how it is put into words.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use super::position::LineColumn;
use crate::entry::outline::shorten;
use crate::text::color::Color;

const MAX_VALUE_CHARS: usize = 120;

/// A line in a document of the rules.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Source {
    pub document: String,
    pub line: usize,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Finding {
    pub file: String,
    pub line: usize,
    pub column: usize,
    /// What is wrong, as the text spells it.
    pub value: String,
    pub problem: FindingKind,
}

#[derive(Debug, Clone, PartialEq)]
pub enum FindingKind {
    /// A colour that is not in the palette. A slip is so near to `nearest` that it looks the same.
    Color {
        color: Color,
        /// With its name, if it has one: `#1a2744 (--navy)`.
        nearest: String,
        is_slip: bool,
        is_far: bool,
    },
    StockColor,
    /// A variable that nothing defines. `source` is where the rules define `nearest`, if they do.
    Variable {
        nearest: Option<String>,
        source: Option<Source>,
    },
    Font {
        allowed: String,
    },
    LowContrast {
        ratio: f32,
        needed: f32,
    },
    /// The rules state a contrast for these colours, and `ratio` is the true one.
    FalseContrast {
        colors: [Color; 2],
        ratio: f32,
    },
    /// A name has the value `here`, and the value `there` at `other`.
    TwoValues {
        here: String,
        there: String,
        other: Source,
    },
    /// A colour is almost the one that another document has.
    NearMiss {
        there: Color,
        other: Source,
    },
    MissingEntry,
    MissingSection,
}

/// A finding as `--json` and the tool give it.
#[derive(Serialize, JsonSchema)]
pub struct FindingJson {
    file: String,
    line: usize,
    column: usize,
    kind: &'static str,
    value: String,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    suggestion: Option<String>,
}

impl Finding {
    /// `None` on a line that is marked to be ignored.
    pub(super) fn new(
        file: &str,
        at: LineColumn,
        value: &str,
        problem: FindingKind,
    ) -> Option<Self> {
        (!at.is_ignored).then(|| Self {
            file: file.into(),
            line: at.line,
            column: at.column,
            value: shorten(value, MAX_VALUE_CHARS),
            problem,
        })
    }

    pub fn kind(&self) -> &'static str {
        match self.problem {
            FindingKind::Color { .. } => "color",
            FindingKind::StockColor => "tailwind",
            FindingKind::Variable { .. } => "variable",
            FindingKind::Font { .. } => "font",
            FindingKind::LowContrast { .. } => "contrast",
            FindingKind::FalseContrast { .. } => "stated-contrast",
            FindingKind::TwoValues { .. } => "two-values",
            FindingKind::NearMiss { .. } => "near-miss",
            FindingKind::MissingEntry | FindingKind::MissingSection => "link",
        }
    }

    pub fn message(&self) -> String {
        let value = &self.value;
        let suggestion = self.suggestion().unwrap_or_default();
        match &self.problem {
            FindingKind::Color { is_slip: true, .. } => {
                format!("{value} is not in the palette: likely a slip for {suggestion}.")
            }
            FindingKind::Color { is_far: true, .. } => format!(
                "{value} is not in the palette. The nearest is {suggestion}, \
                 but far off: the rules may lack this colour."
            ),
            FindingKind::Color { .. } => {
                format!("{value} is not in the palette. The nearest is {suggestion}.")
            }
            FindingKind::StockColor => {
                format!("{value} is a stock colour of Tailwind that the rules do not name.")
            }
            FindingKind::Variable { nearest: None, .. } => format!("{value} is not defined."),
            FindingKind::Variable { source, .. } => {
                let place = source
                    .as_ref()
                    .map(|source| format!(", in {source}"))
                    .unwrap_or_default();
                format!("{value} is not defined. The nearest is {suggestion}{place}.")
            }
            FindingKind::Font { allowed } => {
                format!("{value} is not a font of the rules, which name {allowed}.")
            }
            FindingKind::LowContrast { ratio, needed } => {
                // WCAG does not round up: 4.499 fails.
                let ratio = (ratio * 100.0).floor() / 100.0;
                format!("{value} has a contrast of {ratio:.2}:1, and needs {needed}:1.")
            }
            FindingKind::FalseContrast { colors: [a, b], .. } => {
                format!("The contrast of {a} and {b} is {suggestion}, not {value}.")
            }
            FindingKind::TwoValues { here, there, other } => {
                format!("{value} is {here} here, but {there} in {other}.")
            }
            FindingKind::NearMiss { there, other } => {
                format!("{value} is almost the {there} of {other}: likely a slip.")
            }
            FindingKind::MissingEntry => format!("The link to {value} leads to no entry."),
            FindingKind::MissingSection => format!("The link to {value} leads to no section."),
        }
    }

    pub fn suggestion(&self) -> Option<String> {
        match &self.problem {
            FindingKind::Color { nearest, .. } => Some(nearest.clone()),
            FindingKind::Variable { nearest, .. } => nearest.clone(),
            FindingKind::Font { allowed } => Some(allowed.clone()),
            FindingKind::FalseContrast { ratio, .. } => Some(format!("{ratio:.2}:1")),
            FindingKind::NearMiss { there, .. } => Some(there.to_string()),
            FindingKind::StockColor
            | FindingKind::LowContrast { .. }
            | FindingKind::TwoValues { .. }
            | FindingKind::MissingEntry
            | FindingKind::MissingSection => None,
        }
    }

    /// Equal for findings about the same thing, wherever it stands and however it is spelled.
    pub fn subject(&self) -> String {
        let either_way = |a: &str, b: &str| format!("{} {}", a.min(b), a.max(b));
        let subject = match &self.problem {
            FindingKind::Color { color, .. } => color.to_string(),
            FindingKind::TwoValues { here, there, .. } => either_way(here, there),
            FindingKind::NearMiss { there, .. } => either_way(&self.value, &there.to_string()),
            _ => self.message(),
        };
        format!("{} {subject}", self.kind())
    }

    pub fn to_json(&self) -> FindingJson {
        FindingJson {
            file: self.file.clone(),
            line: self.line,
            column: self.column,
            kind: self.kind(),
            value: self.value.clone(),
            message: self.message(),
            suggestion: self.suggestion(),
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.document, self.line)
    }
}
