//! JSON-RPC's errors.

use serde::Serialize;
use serde_json::Value;

use crate::entry::{Error, ErrorClass};

pub const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;
pub const METHOD_NOT_FOUND: i32 = -32601;
pub const INVALID_PARAMS: i32 = -32602;
pub const INTERNAL_ERROR: i32 = -32603;
pub const RESOURCE_NOT_FOUND: i32 = -32002;

#[derive(Debug, Clone, Serialize)]
pub struct RpcError {
    pub code: i32,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data: Option<Box<Value>>,
    #[serde(skip)]
    pub verdict: Verdict,
}

/// Decides the HTTP status of a response.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Answered,
    BadRequest,
    NoSuchMethod,
    NeedsWriteScope,
    Busy,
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
