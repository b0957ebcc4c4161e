//! The record of a run: each assertion, and how long the whole holds.

use std::collections::HashMap;
use std::time::Duration;

use serde_json::{Value, json};

use super::contract::{Contract, from_json};
use super::tools::ListedTool;
use crate::client::{Attempt, secret};
use crate::entry::Timestamp;
use crate::mcp::SERVER_VERSION;

pub const CLIENT_NAME: &str = "design-mcp-probe";
const LIFETIME: Duration = Duration::from_secs(30 * 24 * 3600);

const PASSED: &str = "passed";
const FAILED: &str = "failed";
const NOT_TESTED: &str = "not_tested";

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Assertion {
    Identity,
    Transport,
    Authorization,
    Tools,
    Call,
    UnknownMethod,
    InvalidArguments,
    PastMaximum,
    NoToken,
    WrongToken,
    ExpiredToken,
    MissingScope,
}

/// Each with its step and its name in the proof.
const ASSERTIONS: [(Assertion, u8, &str); 12] = [
    (Assertion::Identity, 1, "identity"),
    (Assertion::Transport, 2, "transport"),
    (Assertion::Authorization, 3, "authorization"),
    (Assertion::Tools, 4, "tools"),
    (Assertion::Call, 5, "read-only call"),
    (Assertion::UnknownMethod, 6, "unknown method"),
    (Assertion::InvalidArguments, 6, "invalid arguments"),
    (Assertion::PastMaximum, 6, "limit past the maximum"),
    (Assertion::NoToken, 6, "no token"),
    (Assertion::WrongToken, 6, "wrong token"),
    (Assertion::ExpiredToken, 6, "expired token"),
    (Assertion::MissingScope, 6, "missing scope"),
];

#[derive(Default)]
pub struct Proof {
    findings: HashMap<Assertion, AssertionResult>,
    pub server: Value,
    pub tools: Vec<ListedTool>,
}

struct AssertionResult {
    result: &'static str,
    detail: String,
}

pub struct ProbeReport {
    pub document: Value,
    pub summary: Vec<String>,
    pub has_passed: bool,
}

impl Proof {
    /// `outcome` holds a detail either way.
    pub fn record(&mut self, assertion: Assertion, outcome: Attempt<String>) {
        let (result, detail) = match outcome {
            Ok(detail) => (PASSED, detail),
            Err(why) => (FAILED, why),
        };
        self.findings
            .insert(assertion, AssertionResult { result, detail });
    }

    /// Records a step that later ones need, and passes on what it found.
    pub fn require<T>(&mut self, assertion: Assertion, outcome: Attempt<(T, String)>) -> Option<T> {
        match outcome {
            Ok((found, detail)) => {
                self.record(assertion, Ok(detail));
                Some(found)
            }
            Err(why) => {
                self.record(assertion, Err(why));
                None
            }
        }
    }

    pub fn skip(&mut self, assertion: Assertion, why: &str) {
        self.findings.entry(assertion).or_insert(AssertionResult {
            result: NOT_TESTED,
            detail: why.into(),
        });
    }

    pub fn skip_the_rest(&mut self, why: &str) {
        for (assertion, ..) in ASSERTIONS {
            self.skip(assertion, why);
        }
    }

    pub fn report(mut self, contract: &Contract, now: Timestamp) -> ProbeReport {
        self.skip_the_rest("an earlier step failed");
        let has_passed = self.findings.values().all(|found| found.result != FAILED);
        let assertions = ASSERTIONS.map(|(assertion, step, name)| {
            let AssertionResult { result, detail } = &self.findings[&assertion];
            json!({ "step": step, "name": name, "result": result, "detail": detail })
        });
        let mut document = contract.document.clone();
        document["proof"] = json!({
            "clientVersion": format!("{CLIENT_NAME} {SERVER_VERSION}"),
            "serverName": self.server["name"],
            "serverVersion": self.server["version"],
            "protocolVersion": contract.target.protocol_version,
            "testedAt": now,
            "expiresAt": now.plus(LIFETIME),
            "result": if has_passed { PASSED } else { FAILED },
            "assertions": assertions,
            "tools": self.tools,
        });
        for name in contract.authorization.variables() {
            if let Ok(token) = secret::from_variable(name) {
                secret::redact(&mut document, &token);
            }
        }
        // From the document, which no longer holds a token.
        let redacted = document["proof"]["assertions"].as_array();
        ProbeReport {
            summary: redacted.into_iter().flatten().map(summary_line).collect(),
            document,
            has_passed,
        }
    }
}

fn summary_line(assertion: &Value) -> String {
    let text = |field| assertion[field].as_str().unwrap_or_default();
    let step = &assertion["step"];
    format!(
        "{step} {:10} {}: {}",
        text("result"),
        text("name"),
        text("detail")
    )
}

/// When a saved proof expires, if it passed and has not yet.
pub fn check_saved(text: &str, now: Timestamp) -> Attempt<Timestamp> {
    let proof = &from_json::<Value>(text)?["proof"];
    let end = proof["expiresAt"].as_str().map(str::parse::<Timestamp>);
    match end.transpose().map_err(|cause| cause.to_string())? {
        Some(end) if end <= now => Err(format!("The proof expired at {end}. Run the probe again.")),
        Some(end) if proof["result"] == PASSED => Ok(end),
        _ => Err("It holds no proof that passed. Run the probe, and save its output.".into()),
    }
}
