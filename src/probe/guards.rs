//! Step 6: what must fail, and in a controlled way. Only tools marked read-only are ever called.

use serde_json::{Map, Value, json};

use super::client::{Attempt, Client, Reply};
use super::contract::Contract;
use super::proof::{
    EXPIRED_TOKEN, INVALID_ARGUMENTS, MISSING_SCOPE, NO_TOKEN, PAST_MAXIMUM, Proof, UNKNOWN_METHOD, WRONG_TOKEN,
};
use super::steps::{is_read_only, list_tools, secret};

const MADE_UP_TOKEN: &str = "0000000000000000000000000000000000000000000000000000000000000bad";

pub fn check_input(client: &mut Client, contract: &Contract, proof: &mut Proof) {
    proof.record(UNKNOWN_METHOD, client.request("probe/no-such-method", json!({})).and_then(refused_input));

    let wrong_type = |schema: &Value| {
        schema["type"].as_str().map(|kind| if kind == "object" { json!(1) } else { json!({ "probe": [] }) })
    };
    let too_large = |schema: &Value| {
        let maximum = schema.get("maximum").or(schema.get("exclusiveMaximum"))?.as_f64()?;
        Some(json!((maximum as i64).checked_add(1)?))
    };
    let cases = [
        (INVALID_ARGUMENTS, spoiled_call(contract, &proof.tools, wrong_type), "no read-only tool has a typed argument"),
        (
            PAST_MAXIMUM,
            spoiled_call(contract, &proof.tools, too_large),
            "no read-only tool has an argument with a maximum",
        ),
    ];
    for (assertion, call, why_not) in cases {
        match call {
            Some(call) => _ = proof.record(assertion, client.request("tools/call", call).and_then(refused_input)),
            None => proof.skip(assertion, why_not),
        }
    }
}

/// A call in which one argument is spoiled. It prefers the contract's tool, then one with few required
/// arguments, so that the spoiled one is the only reason to fail.
fn spoiled_call(contract: &Contract, tools: &[Value], spoil: impl Fn(&Value) -> Option<Value>) -> Option<Value> {
    let is_safe = |tool: &&Value| tools.iter().filter(|other| other["name"] == tool["name"]).all(is_read_only);
    let required = |tool: &Value| tool["inputSchema"]["required"].as_array().cloned().unwrap_or_default();
    let mut readers: Vec<&Value> = tools.iter().filter(is_safe).collect();
    readers.sort_by_key(|tool| (tool["name"] != *contract.call.name, required(tool).len()));
    readers.into_iter().find_map(|tool| {
        let properties = tool["inputSchema"]["properties"].as_object()?;
        let (name, value) = properties.iter().find_map(|(name, schema)| Some((name, spoil(schema)?)))?;
        let mut arguments =
            if tool["name"] == *contract.call.name { contract.call.arguments.clone() } else { Map::new() };
        arguments.insert(name.clone(), value);
        for name in required(tool).iter().filter_map(Value::as_str) {
            arguments.entry(name).or_insert_with(|| "probe".into());
        }
        Some(json!({ "name": tool["name"], "arguments": arguments }))
    })
}

fn refused_input(reply: Reply) -> Attempt<((), String)> {
    let says_no = reply.message["error"]["code"].is_i64() || reply.message["result"]["isError"] == true;
    verdict(says_no && reply.status.is_none_or(|status| matches!(status, 200 | 400 | 404 | 422)), &reply)
}

fn refused_token(reply: Reply) -> Attempt<((), String)> {
    verdict(matches!(reply.status, Some(401 | 403)), &reply)
}

fn verdict(is_refused: bool, reply: &Reply) -> Attempt<((), String)> {
    if is_refused {
        Ok(((), reply.describe()))
    } else {
        Err(format!("expected a refusal, and got {}", reply.describe()))
    }
}

/// `may_call` says that the contract's call is read-only and works. A server may list its tools to anyone.
pub fn check_tokens(client: &mut Client, contract: &Contract, proof: &mut Proof, is_http: bool, may_call: bool) {
    if !is_http || client.token.is_none() {
        let why = if is_http { "the contract has no authorization" } else { "stdio carries no token" };
        return [NO_TOKEN, WRONG_TOKEN, EXPIRED_TOKEN, MISSING_SCOPE]
            .into_iter()
            .for_each(|check| proof.skip(check, why));
    }
    let call = json!({ "name": contract.call.name, "arguments": contract.call.arguments });
    let (method, params) = if may_call { ("tools/call", call) } else { ("tools/list", json!({})) };
    let ask = |client: &mut Client, token: Option<&str>| client.request_as(token, method, params.clone());
    proof.record(NO_TOKEN, ask(client, None).and_then(refused_token));
    proof.record(WRONG_TOKEN, ask(client, Some(MADE_UP_TOKEN)).and_then(refused_token));

    let named = |variable: &Option<String>| variable.as_deref().filter(|name| !name.is_empty()).map(secret);
    match named(&contract.authorization.expired_secret_storage) {
        None => proof.skip(EXPIRED_TOKEN, "the contract has no expiredSecretStorage"),
        Some(token) => {
            proof.record(EXPIRED_TOKEN, token.and_then(|token| ask(client, Some(&token))).and_then(refused_token));
        }
    }
    let Some(token) = named(&contract.authorization.underscoped_secret_storage) else {
        return proof.skip(MISSING_SCOPE, "the contract has no underscopedSecretStorage");
    };
    // Trying a write could write. So the token must be refused the read, or be offered no writing tool.
    let outcome = token.and_then(|token| match ask(client, Some(&token))? {
        reply if reply.status == Some(403) => verdict(true, &reply),
        _ if !proof.tools.iter().all(is_read_only) && list_tools(client, Some(&token))?.iter().all(is_read_only) => {
            Ok(((), "it is offered no writing tool".into()))
        }
        reply => verdict(false, &reply),
    });
    proof.record(MISSING_SCOPE, outcome);
}
