//! What a transport does, and what comes back through it.

use std::time::Duration;

use serde_json::Value;

use crate::entry::quoted;

/// Holds the largest file of a skill in Base64.
pub const MAX_REPLY_BYTES: u64 = 32 << 20;

/// A result whose error is a message for the user.
pub type Attempt<T> = Result<T, String>;

pub struct ConnectOptions {
    /// The client's name, as the server is told it.
    pub name: &'static str,
    /// The protocol version to speak.
    pub version: String,
    pub token: Option<String>,
    /// Environment variables that hold tokens, which curl must not inherit.
    pub secret_variables: Vec<String>,
    /// For each request.
    pub timeout: Duration,
    /// How often a request is sent again after HTTP 429.
    pub retries: u32,
}

pub trait Transport {
    /// Each of `headers` is a whole line. Only HTTP sends them.
    fn send(&mut self, message: &Value, headers: &[String]) -> Attempt<Reply>;
}

#[derive(Default)]
pub struct Reply {
    /// Only HTTP has one.
    pub status: Option<u16>,
    /// Null if the reply holds no response to the request.
    pub message: Value,
}

impl Reply {
    pub fn into_result(mut self) -> Attempt<Value> {
        let result = &self.message["result"];
        let is_delivered = self.status.is_none_or(|status| status == 200);
        if is_delivered && result.is_object() && result["isError"] != true {
            Ok(self.message["result"].take())
        } else {
            Err(self.describe())
        }
    }

    pub fn describe(&self) -> String {
        let error = &self.message["error"];
        let result = &self.message["result"];
        let said = |text: &Value| quoted(text.as_str().unwrap_or_default());
        let what = if matches!(self.status, Some(300..=399)) {
            "a redirect, which is not followed".into()
        } else if error.is_object() {
            format!("error {} {}", error["code"], said(&error["message"]))
        } else if result["isError"] == true {
            format!("tool error {}", said(&result["content"][0]["text"]))
        } else if result.is_object() {
            "a result".into()
        } else {
            "no JSON-RPC response".into()
        };
        match self.status {
            Some(status) => format!("HTTP {status} with {what}"),
            None => what,
        }
    }

    /// A batch's responses, in the order of its requests.
    pub(super) fn split(self, requests: &[Value]) -> Attempt<Vec<Self>> {
        let Value::Array(mut responses) = self.message else {
            return Err(self.describe());
        };
        let replies = requests.iter().map(|request| {
            let response = responses
                .iter_mut()
                .find(|response| is_response(response, request));
            Self {
                status: self.status,
                message: response.map(Value::take).unwrap_or_default(),
            }
        });
        Ok(replies.collect())
    }
}

/// A batch has no id, and neither has the list that answers it.
pub fn is_response(message: &Value, request: &Value) -> bool {
    let is_unaddressed_error = message["id"].is_null() && message["error"].is_object();
    message.get("method").is_none() && (message["id"] == request["id"] || is_unaddressed_error)
}
