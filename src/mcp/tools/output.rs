//! A tool's result on the wire. The text block and the structured content are each complete.

use std::collections::HashMap;
use std::fmt;

use base64::prelude::{BASE64_STANDARD, Engine};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

use crate::entry::{Error, SharedText, json};
use crate::mcp::payload::Payload;

/// What a tool answers. It becomes the structured content, and as JSON the text block.
pub trait Answer: Serialize + JsonSchema {
    /// Takes out a long text, with its field's name. It goes last, since clients cut results,
    /// and stands unescaped in the text block.
    fn take_text(&mut self) -> Option<(&'static str, SharedText)> {
        None
    }

    /// An image for the model to look at, with its media type.
    fn image(&self) -> Option<(&str, &[u8])> {
        None
    }

    /// Whether it depends on the caller's entries and the arguments alone.
    fn is_cacheable(&self) -> bool {
        false
    }
}

pub struct Output {
    pub payload: Payload,
    pub is_cacheable: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ToolSuccess<'a, A> {
    content: Vec<ContentBlock<'a>>,
    structured_content: Structured<'a, A>,
}

#[derive(Serialize)]
struct Structured<'a, A> {
    #[serde(flatten)]
    fields: &'a A,
    #[serde(flatten)]
    text: HashMap<&'static str, &'a str>,
}

#[derive(Serialize)]
#[serde(
    tag = "type",
    rename_all = "lowercase",
    rename_all_fields = "camelCase"
)]
enum ContentBlock<'a> {
    /// Formatted straight into the result, so that a long text is not copied first.
    Text {
        text: fmt::Arguments<'a>,
    },
    Image {
        data: String,
        mime_type: &'a str,
    },
}

impl Output {
    pub fn of<A: Answer>(mut answer: A) -> Self {
        let long = answer.take_text();
        let long = long.as_ref().map(|(name, text)| (*name, text.as_str()));
        let fields = json::to_line(&answer);
        let (gap, rest) = long.map_or(("", ""), |(_, text)| ("\n\n", text));
        let text = format_args!("{fields}{gap}{rest}");
        let mut content = vec![ContentBlock::Text { text }];
        if let Some((mime_type, bytes)) = answer.image() {
            content.push(ContentBlock::Image {
                data: BASE64_STANDARD.encode(bytes),
                mime_type,
            });
        }
        let structured_content = Structured {
            fields: &answer,
            text: long.into_iter().collect(),
        };
        Self {
            payload: Payload::of(&ToolSuccess {
                content,
                structured_content,
            }),
            is_cacheable: answer.is_cacheable(),
        }
    }
}

/// Text only: clients would check structured content against the schema, and hide the message.
pub fn failure(error: &Error) -> Payload {
    let block = json!({ "type": "text", "text": error.to_string() });
    Payload::of(&json!({ "content": [block], "isError": true }))
}

/// Several notices as one text.
pub fn notice(sentences: impl IntoIterator<Item = String>) -> Option<String> {
    let sentences: Vec<String> = sentences.into_iter().collect();
    (!sentences.is_empty()).then(|| sentences.join(" "))
}
