//! Reading JSON-RPC 2.0. Parameters stay unparsed until their method decodes them.

use std::fmt::Display;

use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::error::{PARSE_ERROR, RpcError};
use crate::entry::{json, without_bom};

const MAX_BATCH: usize = 32;
/// A parser's complaint may quote a value of any length.
const MAX_COMPLAINT_CHARS: usize = 200;

pub enum Incoming<'a> {
    Single(Message<'a>),
    Batch(Vec<Message<'a>>),
}

pub enum Message<'a> {
    Request(Request<'a>),
    Notification {
        method: String,
        params: Object<'a>,
    },
    /// We ask clients nothing, so an answer from one is dropped.
    Response,
    Invalid {
        id: Option<&'a RawValue>,
        error: RpcError,
    },
}

pub struct Request<'a> {
    /// Kept as it was written, to be echoed exactly.
    pub id: &'a RawValue,
    pub method: String,
    pub params: Object<'a>,
}

/// Any kind of message. A member of the wrong type must not cost the id, so none is decoded yet.
#[derive(Deserialize)]
struct Members<'a> {
    #[serde(borrow)]
    jsonrpc: Option<&'a RawValue>,
    #[serde(default, deserialize_with = "even_null")]
    id: Option<&'a RawValue>,
    method: Option<&'a RawValue>,
    params: Option<&'a RawValue>,
    #[serde(default, deserialize_with = "even_null")]
    result: Option<&'a RawValue>,
    #[serde(default, deserialize_with = "even_null")]
    error: Option<&'a RawValue>,
}

fn even_null<'de, D: Deserializer<'de>>(input: D) -> Result<Option<&'de RawValue>, D::Error> {
    Deserialize::deserialize(input).map(Some)
}

impl<'a> Incoming<'a> {
    pub fn parse(bytes: &'a [u8]) -> Self {
        Self::try_parse(bytes)
            .unwrap_or_else(|error| Self::Single(Message::Invalid { id: None, error }))
    }

    fn try_parse(bytes: &'a [u8]) -> Result<Self, RpcError> {
        let text = without_bom(str::from_utf8(bytes).map_err(|_| malformed("it is not UTF-8"))?);
        if !text.trim_start().starts_with('[') {
            let message = Message::parse(text);
            // A message that could be read is valid JSON, and needs no second look.
            if matches!(message, Message::Invalid { .. }) {
                serde_json::from_str::<&RawValue>(text).map_err(malformed)?;
            }
            json::check_message(text).map_err(RpcError::invalid_request)?;
            return Ok(Self::Single(message));
        }
        let items: Vec<&RawValue> = serde_json::from_str(text).map_err(malformed)?;
        json::check_message(text).map_err(RpcError::invalid_request)?;
        if !(1..=MAX_BATCH).contains(&items.len()) {
            return Err(RpcError::invalid_request(format!(
                "The limit for a batch is 1 to {MAX_BATCH} messages."
            )));
        }
        Ok(Self::Batch(
            items
                .iter()
                .map(|item| Message::parse(item.get()))
                .collect(),
        ))
    }

    /// The id of a single request, as JSON.
    pub fn request_id(&self) -> Option<String> {
        match self {
            Self::Single(Message::Request(request)) => Some(json::to_line(request.id)),
            _ => None,
        }
    }

    /// The id of the request that this cancels, as JSON.
    pub fn cancelled_id(&self) -> Option<String> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Cancelled<'a> {
            #[serde(borrow)]
            request_id: &'a RawValue,
        }

        match self {
            Self::Single(Message::Notification { method, params })
                if method == "notifications/cancelled" =>
            {
                let cancelled: Cancelled = params.decode().ok()?;
                Some(json::to_line(cancelled.request_id))
            }
            _ => None,
        }
    }
}

fn malformed(cause: impl Display) -> RpcError {
    RpcError::new(PARSE_ERROR, format!("Malformed JSON: {cause}."))
}

impl<'a> Message<'a> {
    fn parse(json: &'a str) -> Self {
        let invalid = |id, why: &str| Self::Invalid {
            id,
            error: RpcError::invalid_request(why),
        };
        let members = match serde_json::from_str::<Members>(json) {
            Ok(members) if json.trim_start().starts_with('{') => members,
            _ => {
                return invalid(
                    None,
                    "A message must be a JSON object that names each member once.",
                );
            }
        };
        let id = members.id;
        let is_string_or_number = |first: char| matches!(first, '"' | '-' | '0'..='9');
        if id.is_some_and(|id| !id.get().starts_with(is_string_or_number)) {
            return invalid(None, "`id` must be a string or a number.");
        }
        if members.jsonrpc.and_then(text).as_deref() != Some("2.0") {
            return invalid(id, "`jsonrpc` must be \"2.0\".");
        }
        let Some(method) = members.method.and_then(text) else {
            if id.is_some() && members.result.or(members.error).is_some() {
                return Self::Response;
            }
            return invalid(id, "`method` must be a string.");
        };
        match (id, Object::named("params", members.params)) {
            (Some(id), Ok(params)) => Self::Request(Request { id, method, params }),
            (Some(_), Err(error)) => Self::Invalid { id, error },
            (None, params) => Self::Notification {
                method,
                params: params.unwrap_or(Object::EMPTY),
            },
        }
    }

    pub fn id(&self) -> Option<&'a RawValue> {
        match self {
            Self::Request(request) => Some(request.id),
            Self::Invalid { id, .. } => *id,
            Self::Notification { .. } | Self::Response => None,
        }
    }
}

/// The text of a JSON object. serde alone would also fill a struct from a list.
#[derive(Clone, Copy)]
pub struct Object<'a>(&'a str);

impl<'a> Object<'a> {
    const EMPTY: Self = Self("{}");

    /// A missing object is an empty one.
    pub fn named(name: &str, value: Option<&'a RawValue>) -> Result<Self, RpcError> {
        match value {
            None => Ok(Self::EMPTY),
            Some(value) if is_object(value) => Ok(Self(value.get())),
            Some(_) => Err(RpcError::invalid_params(format!(
                "The parameter `{name}` must be an object."
            ))),
        }
    }

    pub fn as_str(self) -> &'a str {
        self.0
    }

    pub fn decode<T: Deserialize<'a>>(self) -> Result<T, RpcError> {
        let mut input = serde_json::Deserializer::from_str(self.0);
        serde_path_to_error::deserialize(&mut input).map_err(|cause| {
            let complaint = cause.to_string();
            RpcError::invalid_params(format!(
                "Invalid parameters: {complaint:.MAX_COMPLAINT_CHARS$}."
            ))
        })
    }
}

pub fn is_object(value: &RawValue) -> bool {
    value.get().starts_with('{')
}

/// `None` if the value is not a string of valid Unicode.
pub fn text(value: &RawValue) -> Option<String> {
    serde_json::from_str(value.get()).ok()
}
