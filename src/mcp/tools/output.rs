//! A tool's result and its schema. The text and the structured content are each complete.

use serde::Serialize;
use serde_json::{Value, json};

use super::param::object;
use crate::entry::{Error, json};
use crate::mcp::payload::Payload;

pub struct Output {
    pub payload: Payload,
    pub is_cacheable: bool,
}

impl Output {
    /// The text block holds the same JSON.
    pub fn new(fields: &impl Serialize) -> Self {
        let fields = json::to_line(fields);
        Self::of(&[
            OPEN_TEXT,
            &json::text_to_line(&fields),
            OPEN_FIELDS,
            &fields,
            "}",
        ])
    }

    /// For a long text: it comes last, since clients cut results, and unescaped in the text block.
    pub fn with_text(fields: &impl Serialize, name: &str, text: &str) -> Self {
        let (fields, text) = (json::to_line(fields), json::text_to_line(text));
        let line = json::text_to_line(&fields);
        let (open_line, open_fields) = (&line[..line.len() - 1], &fields[..fields.len() - 1]);
        let before = [OPEN_TEXT, open_line, r"\n\n"].concat();
        let between = [OPEN_FIELDS, open_fields, ",\"", name, "\":\""].concat();
        Self {
            payload: Payload::repeating(&before, &text[1..], &between, "}}"),
            is_cacheable: false,
        }
    }

    /// Text only: clients would check structured content against the schema, and hide the message.
    pub fn failure(error: &Error) -> Self {
        Self::of(&[
            OPEN_TEXT,
            &json::to_line(&error.to_string()),
            r#"}],"isError":true}"#,
        ])
    }

    /// For results that depend on the catalog and the arguments alone.
    pub fn cacheable_if(self, is_cacheable: bool) -> Self {
        Self {
            is_cacheable,
            ..self
        }
    }

    fn of(parts: &[&str]) -> Self {
        Self {
            payload: Payload::new(parts.concat()),
            is_cacheable: false,
        }
    }
}

const OPEN_TEXT: &str = r#"{"content":[{"type":"text","text":"#;
const OPEN_FIELDS: &str = r#"}],"structuredContent":"#;

/// Leaves out what is null, since a property has one type.
pub fn present(mut object: Value) -> Value {
    object
        .as_object_mut()
        .into_iter()
        .for_each(|fields| fields.retain(|_, value| !value.is_null()));
    object
}

/// A name that ends in `?` is optional.
pub type Field = (&'static str, Shape);

pub enum Shape {
    Text,
    Flag,
    Integer,
    Number,
    Object,
    Texts,
    List(&'static [Field]),
}

pub fn schema(fields: &[Field]) -> Value {
    let property = |(name, shape): &Field| {
        let schema = match shape {
            Shape::Text => json!({ "type": "string" }),
            Shape::Flag => json!({ "type": "boolean" }),
            Shape::Integer => json!({ "type": "integer" }),
            Shape::Number => json!({ "type": "number" }),
            Shape::Object => json!({ "type": "object" }),
            Shape::Texts => json!({ "type": "array", "items": { "type": "string" } }),
            Shape::List(fields) => json!({ "type": "array", "items": schema(fields) }),
        };
        (name.trim_end_matches('?').into(), schema)
    };
    let required = fields
        .iter()
        .map(|(name, _)| *name)
        .filter(|name| !name.ends_with('?'));
    object(fields.iter().map(property).collect(), required.collect())
}
