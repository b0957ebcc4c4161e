//! Steps 1 to 5: a connection that works. The transport and the token are settled before anything is sent.

use std::time::Duration;

use super::contract::{Call, Contract, Endpoint, Mode};
use super::proof::{Assertion, CLIENT_NAME, Proof, Report};
use super::tools::Tool;
use super::{guards, tools};
use crate::client::{Attempt, Child, Client, Curl, Transport, secret};
use crate::entry::{Timestamp, quoted};

/// For each request.
const TIMEOUT: Duration = Duration::from_secs(10);

pub fn run(contract: &Contract, now: Timestamp) -> Report {
    let mut proof = Proof::default();
    steps(contract, &mut proof);
    proof.report(contract, now)
}

/// Ends early when a step fails that the later ones need.
fn steps(contract: &Contract, proof: &mut Proof) -> Option<()> {
    let version = &contract.target.protocol_version;
    let token = proof.require(Assertion::Authorization, token(contract))?;
    let transport = proof.require(Assertion::Transport, connect(contract, token.as_deref()))?;
    let mut client = Client::new(CLIENT_NAME, transport, version, token);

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
    if authorization.mode == Mode::None {
        return Ok((None, "none, as the contract says".into()));
    }
    let name = authorization.secret_storage.as_deref();
    let name = name.ok_or("secretStorage names no environment variable")?;
    let token = secret::from_variable(name)?;
    Ok((Some(token), format!("the token in {name}")))
}

fn connect(contract: &Contract, token: Option<&str>) -> Attempt<(Box<dyn Transport>, String)> {
    match &contract.target.endpoint {
        Endpoint::Command(words) => {
            if token.is_some_and(|token| words.iter().any(|word| word.contains(token))) {
                return Err("the command holds the token".into());
            }
            let child = Child::start(words, TIMEOUT)?;
            Ok((Box::new(child), "stdio, with no shell".into()))
        }
        Endpoint::Http { url, origin } => {
            let variables = contract.authorization.variables().cloned().collect();
            let curl = Curl::new(url, token, variables, TIMEOUT)?;
            Ok((Box::new(curl), format!("{origin}, following no redirect")))
        }
    }
}

fn call(client: &mut Client, call: &Call, tools: &[Tool]) -> Attempt<String> {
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
