//! Steps 1 to 5: a connection that works. The transport and the token are settled before anything is sent.

use std::time::Duration;

use super::contract::{AuthorizationMode, Call, Contract};
use super::proof::{Assertion, CLIENT_NAME, ProbeReport, Proof};
use super::tools::ListedTool;
use super::{guards, tools};
use crate::access::Url;
use crate::client::{Attempt, Client, ConnectOptions, Endpoint, secret};
use crate::entry::{Timestamp, quoted};

/// For each request.
const TIMEOUT: Duration = Duration::from_secs(10);

pub fn run(contract: &Contract, now: Timestamp) -> ProbeReport {
    let mut proof = Proof::default();
    steps(contract, &mut proof);
    proof.report(contract, now)
}

/// Ends early when a step fails that the later ones need.
fn steps(contract: &Contract, proof: &mut Proof) -> Option<()> {
    let version = &contract.target.protocol_version;
    let token = proof.require(Assertion::Authorization, token(contract))?;
    let mut client = proof.require(Assertion::Transport, connect(contract, token))?;

    let greeting = client.greet().map(|server| {
        let detail = format!("{} {} speaks {version}", server["name"], server["version"]);
        (server, detail)
    });
    proof.server = proof.require(Assertion::Identity, greeting)?;

    let listing = tools::list(&mut client).map(|tools| {
        let readers = tools.iter().filter(|tool| tool.is_read_only()).count();
        let detail = format!("{readers} read, {} may write", tools.len() - readers);
        (tools, detail)
    });
    proof.tools = proof.require(Assertion::Tools, listing)?;

    let called = call(&mut client, &contract.call, &proof.tools);
    let working_call = called.is_ok().then_some(&contract.call);
    proof.record(Assertion::Call, called);
    guards::check_input(&mut client, &contract.call, proof);
    guards::check_tokens(&mut client, contract, working_call, proof);
    Some(())
}

fn token(contract: &Contract) -> Attempt<(Option<String>, String)> {
    let authorization = &contract.authorization;
    if authorization.mode == AuthorizationMode::None {
        return Ok((None, "none, as the contract says".into()));
    }
    let name = authorization.secret_storage.as_deref();
    let name = name.ok_or("secretStorage names no environment variable")?;
    let token = secret::from_variable(name)?;
    Ok((Some(token), format!("the token in {name}")))
}

fn connect(contract: &Contract, token: Option<String>) -> Attempt<(Client, String)> {
    let endpoint = &contract.target.endpoint;
    let options = ConnectOptions {
        name: CLIENT_NAME,
        version: contract.target.protocol_version.clone(),
        token,
        secret_variables: contract.authorization.variables().cloned().collect(),
        timeout: TIMEOUT,
        retries: 0,
    };
    let client = Client::connect(endpoint, options)?;
    let detail = match endpoint {
        Endpoint::Command(_) => "stdio, with no shell".into(),
        Endpoint::Http(url) => {
            let origin = Url::parse(url).ok_or("the URL must be http(s)")?.origin();
            format!("{origin}, following no redirect")
        }
    };
    Ok((client, detail))
}

fn call(client: &mut Client, call: &Call, tools: &[ListedTool]) -> Attempt<String> {
    let name = quoted(&call.name);
    if !tools.iter().any(|tool| tool.name == call.name) {
        return Err(format!(
            "there is no tool {name}; name one in the contract's `call`"
        ));
    }
    if !tools::is_safe_to_call(tools, &call.name) {
        return Err(format!(
            "{name} is not marked read-only, so it was not called"
        ));
    }
    call.send(client)?.into_result()?;
    Ok(format!("{name} gave a result"))
}
