//! The OAuth routes. With OAuth off, none of them exists.

use serde_json::{Value, json};

use super::App;
use super::head::Head;
use super::response::Response;
use crate::access::Digest;
use crate::access::oauth::{Form, OAuth, Refusal, Rejection, route};
use crate::web;

pub fn answer(app: &App, head: &Head, body: &[u8]) -> Response {
    match &app.access.oauth {
        Some(oauth) => respond(app, oauth, head, body),
        None => Response::not_found(),
    }
}

fn respond(app: &App, oauth: &OAuth, head: &Head, body: &[u8]) -> Response {
    match (head.method(), head.path()) {
        ("GET" | "HEAD", route::RESOURCE_METADATA | route::ROOT_RESOURCE_METADATA) => {
            Response::json(200, &oauth.resource_metadata())
        }
        ("GET" | "HEAD", route::SERVER_METADATA) => Response::json(200, &oauth.server_metadata()),
        ("POST", route::REGISTER) => outcome(201, oauth.register(body)),
        ("GET", route::AUTHORIZE) => {
            consent(app, oauth, &Form::parse(head.query().as_bytes()), false)
        }
        ("POST", route::AUTHORIZE) => app.check_own_form(head).map_or_else(
            |refusal| refusal,
            |()| consent(app, oauth, &Form::parse(body), true),
        ),
        ("POST", route::TOKEN) => outcome(200, oauth.exchange(&Form::parse(body))),
        ("POST", route::REVOKE) => {
            outcome(200, oauth.revoke(&Form::parse(body)).map(|()| json!({})))
        }
        _ => Response::not_found(),
    }
}

fn outcome(status: u16, outcome: Result<Value, Refusal>) -> Response {
    match outcome {
        Ok(value) => Response::json(status, &value),
        Err(refusal @ Refusal { error, description }) => {
            let status = if refusal == Refusal::UNAVAILABLE {
                503
            } else {
                400
            };
            Response::json(
                status,
                &json!({ "error": error, "error_description": description }),
            )
        }
    }
}

fn consent(app: &App, oauth: &OAuth, form: &Form, is_submitted: bool) -> Response {
    let request = match oauth.authorization(form) {
        Ok(request) => request,
        Err(Rejection::Show(why)) => {
            return app.page(400, web::message("This request cannot be approved", why));
        }
        Err(Rejection::RedirectTo(url)) => return Response::redirect(303, &url),
    };
    if !is_submitted {
        return app.page(200, web::consent(&request, None));
    }
    if form.get("deny").is_some() {
        return Response::redirect(303, &oauth.deny(&request));
    }
    let (token, read_only) = (
        Digest::of(form.get("token").unwrap_or_default().trim()),
        form.get("read_only").is_some(),
    );
    match oauth.approve(&request, token, read_only) {
        Some(url) => Response::redirect(303, &url),
        None => app.page(401, web::consent(&request, Some(read_only))),
    }
}
