//! A tool's arguments, declared once for its schema and for decoding.

use serde_json::{Map, Value, json};

use crate::entry::limits::{Description, Summary, Title};

pub struct Param {
    pub name: &'static str,
    pub kind: Type,
    pub is_required: bool,
    /// As JSON.
    pub default: Option<&'static str>,
    pub about: &'static str,
}

#[derive(Clone, Copy)]
pub enum Type {
    Text,
    /// With the most characters that its type in `limits` takes.
    Line(usize),
    Flag,
    Integer(usize, usize),
    OneOf(&'static [&'static str]),
    Edits,
}

pub const fn optional(name: &'static str, kind: Type) -> Param {
    Param {
        name,
        kind,
        is_required: false,
        default: None,
        about: "",
    }
}

pub const fn required(name: &'static str, kind: Type) -> Param {
    Param {
        is_required: true,
        ..optional(name, kind)
    }
}

pub const fn confirmation(word: &'static [&'static str; 1]) -> Param {
    required("confirmation", Type::OneOf(word))
}

pub const ID: Param = required("id", Type::Text);
pub const NEW_ID: Param = ID.about("a-z, 0-9 and -, up to 81");
pub const CONTENT: Param = required("content", Type::Text);
pub const TITLE: Param = required("title", Type::Line(Title::MAX));
pub const DESCRIPTION: Param = required("description", Type::Line(Description::MAX));
pub const EXPECTED: Param = required("expectedRevision", Type::Text);
pub const SUMMARY: Param = required("changeSummary", Type::Line(Summary::MAX));
pub const FILE: Param = optional("file", Type::Text).about("A skill's file");
pub const KIND: Param = optional("kind", Type::OneOf(&["document", "skill"]));
pub const PROJECT: Param = optional("project", Type::Text);

impl Param {
    pub const fn about(self, about: &'static str) -> Self {
        Self { about, ..self }
    }

    pub const fn or(self, default: &'static str) -> Self {
        Self {
            default: Some(default),
            ..self
        }
    }

    pub const fn or_none(self) -> Self {
        Self {
            is_required: false,
            ..self
        }
    }

    /// Flat, with one type each: some client refuses anything else.
    fn schema(&self) -> Value {
        let mut schema = match self.kind {
            Type::Text => json!({ "type": "string" }),
            Type::Line(max) => json!({ "type": "string", "maxLength": max }),
            Type::Flag => json!({ "type": "boolean" }),
            Type::Integer(min, max) => json!({ "type": "integer", "minimum": min, "maximum": max }),
            Type::OneOf(words) => json!({ "type": "string", "enum": words }),
            Type::Edits => json!({ "type": "array", "items": schema(&EDIT) }),
        };
        let default = self
            .default
            .and_then(|json| serde_json::from_str(json).ok());
        default
            .into_iter()
            .for_each(|default| schema["default"] = default);
        if !self.about.is_empty() {
            schema["description"] = self.about.into();
        }
        schema
    }
}

pub const EDIT: [Param; 2] = [
    required("oldText", Type::Text),
    required("newText", Type::Text),
];

pub fn schema(params: &[Param]) -> Value {
    let properties: Map<String, Value> = params
        .iter()
        .map(|param| (param.name.into(), param.schema()))
        .collect();
    object(
        properties,
        params
            .iter()
            .filter(|param| param.is_required)
            .map(|param| param.name)
            .collect(),
    )
}

pub fn object(properties: Map<String, Value>, required: Vec<&str>) -> Value {
    let mut schema = json!({ "type": "object", "properties": properties });
    if !required.is_empty() {
        schema["required"] = required.into();
    }
    schema
}

impl std::fmt::Display for Type {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Text => write!(f, "a string"),
            Self::Line(max) => write!(f, "a string of at most {max} characters"),
            Self::Flag => write!(f, "true or false"),
            Self::Integer(min, max) => write!(f, "a whole number from {min} to {max}"),
            Self::OneOf(words) => write!(f, "\"{}\"", words.join("\" or \"")),
            Self::Edits => write!(f, "a list of {{oldText, newText}}"),
        }
    }
}
