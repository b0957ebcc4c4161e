//! JSON-RPC 2.0: reading messages, and writing responses.

use std::borrow::Cow;

use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::fields::{self, Fields};
use super::payload::Payload;
use super::{Version, tools};
use crate::entry::{Error, ErrorClass, json, without_bom};

const MAX_BATCH: usize = 32;

pub enum Incoming<'a> {
    Single(Message<'a>),
    Batch(Vec<Message<'a>>),
}

pub enum Message<'a> {
    Request(Request<'a>),
    Notification {
        method: Cow<'a, str>,
        params: Fields<'a>,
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
    pub method: Cow<'a, str>,
    pub params: Fields<'a>,
}

impl<'a> Incoming<'a> {
    pub fn parse(bytes: &'a [u8]) -> Self {
        Self::try_parse(bytes)
            .unwrap_or_else(|error| Self::Single(Message::Invalid { id: None, error }))
    }

    fn try_parse(bytes: &'a [u8]) -> Result<Self, RpcError> {
        let malformed = |cause: &dyn std::fmt::Display| {
            RpcError::new(PARSE_ERROR, format!("Malformed JSON: {cause}."))
        };
        let text = without_bom(str::from_utf8(bytes).map_err(|_| malformed(&"it is not UTF-8"))?);
        let value: &RawValue = serde_json::from_str(text).map_err(|cause| malformed(&cause))?;
        json::check_message(text).map_err(RpcError::invalid_request)?;
        if !value.get().starts_with('[') {
            return Ok(Self::Single(Message::parse(value)));
        }
        let items: Vec<&RawValue> =
            serde_json::from_str(value.get()).map_err(|cause| malformed(&cause))?;
        if !(1..=MAX_BATCH).contains(&items.len()) {
            return Err(RpcError::invalid_request(format!(
                "The limit for a batch is 1 to {MAX_BATCH} messages."
            )));
        }
        Ok(Self::Batch(items.into_iter().map(Message::parse).collect()))
    }

    /// Whether the answer may have to wait for the store's lock.
    pub fn may_wait(&self) -> bool {
        let writes = |message: &Message| {
            message
                .params_of("tools/call")
                .and_then(|params| params.text("name").ok())
                .is_some_and(|name| tools::writes(&name))
        };
        match self {
            Self::Single(message) => writes(message),
            Self::Batch(messages) => messages.iter().any(writes),
        }
    }

    /// The version that an `initialize` agrees on.
    pub fn negotiated(&self) -> Option<Version> {
        let Self::Single(message) = self else {
            return None;
        };
        Version::negotiate(message.params_of("initialize")?).ok()
    }

    /// The id of the request that this cancels, as JSON.
    pub fn cancelled(&self) -> Option<String> {
        let Self::Single(message) = self else {
            return None;
        };
        message
            .params_of("notifications/cancelled")?
            .get("requestId")
            .map(json::to_line)
    }
}

impl<'a> Message<'a> {
    fn parse(value: &'a RawValue) -> Self {
        let invalid = |id, why: &str| Self::Invalid {
            id,
            error: RpcError::invalid_request(why),
        };
        let Some(fields) = Fields::of(value) else {
            return invalid(None, "A message must be a JSON object.");
        };
        let id = fields.raw("id");
        if id.is_some_and(|id| {
            !id.get()
                .starts_with(|first: char| matches!(first, '"' | '-' | '0'..='9'))
        }) {
            return invalid(None, "`id` must be a string or a number.");
        }
        if fields.get("jsonrpc").and_then(fields::text).as_deref() != Some("2.0") {
            return invalid(id, "`jsonrpc` must be \"2.0\".");
        }
        let Some(method) = fields.get("method").and_then(fields::text) else {
            let is_response =
                id.is_some() && fields.raw("result").or(fields.raw("error")).is_some();
            return if is_response {
                Self::Response
            } else {
                invalid(id, "`method` must be a string.")
            };
        };
        match (id, fields.object("params")) {
            (Some(id), Ok(params)) => Self::Request(Request { id, method, params }),
            (Some(_), Err(error)) => Self::Invalid { id, error },
            (None, params) => Self::Notification {
                method,
                params: params.unwrap_or_default(),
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

    fn params_of(&self, wanted: &str) -> Option<&Fields<'a>> {
        match self {
            Self::Request(Request { method, params, .. })
            | Self::Notification { method, params } => (method == wanted).then_some(params),
            _ => None,
        }
    }
}

/// What a transport with status codes makes of a response.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Answered,
    BadRequest,
    NoSuchMethod,
    NeedsWriteScope,
    Busy,
}

const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;
pub const METHOD_NOT_FOUND: i32 = -32601;
pub const INVALID_PARAMS: i32 = -32602;
pub const INTERNAL_ERROR: i32 = -32603;
pub const RESOURCE_NOT_FOUND: i32 = -32002;

#[derive(Debug, Clone)]
pub struct RpcError {
    pub code: i32,
    pub message: String,
    pub data: Option<Box<Value>>,
    pub verdict: Verdict,
}

impl RpcError {
    pub fn new(code: i32, message: impl ToString) -> Self {
        let verdict = if matches!(code, PARSE_ERROR | INVALID_REQUEST) {
            Verdict::BadRequest
        } else {
            Verdict::Answered
        };
        Self {
            code,
            message: message.to_string(),
            data: None,
            verdict,
        }
    }

    pub fn invalid_request(message: impl ToString) -> Self {
        Self::new(INVALID_REQUEST, message)
    }

    pub fn invalid_params(message: impl ToString) -> Self {
        Self::new(INVALID_PARAMS, message)
    }

    pub fn internal(message: impl ToString) -> Self {
        Self::new(INTERNAL_ERROR, message)
    }

    pub fn with_data(self, data: Value) -> Self {
        Self {
            data: Some(data.into()),
            ..self
        }
    }

    pub fn with_verdict(self, verdict: Verdict) -> Self {
        Self { verdict, ..self }
    }
}

impl From<Error> for RpcError {
    fn from(error: Error) -> Self {
        match error.class() {
            ErrorClass::Refused | ErrorClass::NotFound => Self::invalid_params(error),
            ErrorClass::Storage => Self::internal(error),
        }
    }
}

/// One line of JSON in parts, so that a large result is never copied.
pub struct Response {
    pub verdict: Verdict,
    head: String,
    result: Option<Payload>,
}

impl Response {
    /// `first` holds more members for the result, with no comma at either end.
    pub fn result(id: &RawValue, first: &str, result: Payload) -> Self {
        let comma = if first.is_empty() || result.members()[0] == "}" {
            ""
        } else {
            ","
        };
        let head = [
            r#"{"jsonrpc":"2.0","id":"#,
            &json::to_line(id),
            r#","result":{"#,
            first,
            comma,
        ]
        .concat();
        Self {
            verdict: Verdict::Answered,
            head,
            result: Some(result),
        }
    }

    pub fn error(
        id: Option<&RawValue>,
        RpcError {
            code,
            message,
            data,
            verdict,
        }: RpcError,
    ) -> Self {
        let mut error = json!({ "code": code, "message": message });
        data.into_iter().for_each(|data| error["data"] = *data);
        let head = format!(
            r#"{{"jsonrpc":"2.0","id":{},"error":{}}}"#,
            json::to_line(&id),
            json::to_line(&error)
        );
        Self {
            verdict,
            head,
            result: None,
        }
    }

    pub fn batch(array: String, verdict: Verdict) -> Self {
        Self {
            verdict,
            head: array,
            result: None,
        }
    }

    pub fn parts(&self) -> [&str; 5] {
        let Some([start, again, end]) = self.result.as_ref().map(Payload::members) else {
            return [&self.head, "", "", "", ""];
        };
        [&self.head, start, again, end, "}"]
    }
}
