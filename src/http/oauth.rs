//! The OAuth routes. With OAuth off, none of them exists.

use serde_json::{Value, json};

use super::head::Head;
use super::response::Response;
use super::{App, browser};
use crate::access::oauth::{ConsentStep, Parameters, Refusal, route};
use crate::web;

pub fn answer(app: &App, head: &Head, body: &[u8]) -> Response {
    let Some(oauth) = &app.access.oauth else {
        return Response::not_found();
    };
    let writes_enabled = app.library.writes_enabled();
    let form = Parameters::parse(body);
    match (head.method(), head.path()) {
        ("GET" | "HEAD", route::RESOURCE_METADATA | route::ROOT_RESOURCE_METADATA) => {
            Response::json(200, &oauth.resource_metadata())
        }
        ("GET" | "HEAD", route::SERVER_METADATA) => Response::json(200, &oauth.server_metadata()),
        ("POST", route::REGISTER) => outcome(201, oauth.register(body)),
        ("GET", route::AUTHORIZE) => {
            let query = Parameters::parse(head.query().as_bytes());
            show(app, head, oauth.ask(&query, writes_enabled))
        }
        ("POST", route::AUTHORIZE) => {
            if let Err(refusal) = browser::check_own_form(app, head) {
                return refusal;
            }
            match form.get(web::LANGUAGE_PARAMETER) {
                Some(_) => switch_language(&form),
                None => show(app, head, oauth.answer(&form, writes_enabled)),
            }
        }
        ("POST", route::TOKEN) => outcome(200, oauth.exchange(&form)),
        ("POST", route::REVOKE) => outcome(200, oauth.revoke(&form).map(|()| json!({}))),
        _ => Response::not_found(),
    }
}

/// Asks the same question again, with what has been chosen so far.
fn switch_language(form: &Parameters) -> Response {
    let query = form.to_query_without(web::TOKEN_FIELD);
    Response::redirect(303, &format!("{}?{query}", route::AUTHORIZE))
}

fn outcome(status: u16, outcome: Result<Value, Refusal>) -> Response {
    match outcome {
        Ok(value) => Response::json(status, &value),
        Err(refusal) => {
            let status = if refusal.is_our_fault() { 503 } else { 400 };
            let body = json!({ "error": refusal.error, "error_description": refusal.description });
            Response::json(status, &body)
        }
    }
}

fn show(app: &App, head: &Head, step: ConsentStep) -> Response {
    browser::reply(app, head, web::consent(browser::language(head), step))
}
