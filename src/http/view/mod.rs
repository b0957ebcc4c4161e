//! The routes under `/ui/`. With the view off, none of them exists.

mod session;
#[cfg(test)]
mod tests;

use super::browser::{self, check_own_form, language};
use super::head::Head;
use super::response::Response;
use super::{App, SMALL_BODY_BYTES};
use crate::access::Url;
use crate::access::oauth::TokenProblem;
use crate::entry::limits::REQUEST_BYTES;
use crate::web::{
    self, Admin, Fields, LANGUAGE_PARAMETER, Language, NEXT_FIELD, TOKEN_FIELD, View, Word,
};
use session::{SignedIn, Visit};

const HOME: &str = "/ui/";

/// How large a body may be. Someone whose sign-in has ended still gets room, so that their form
/// can be handed back to them.
pub fn admit(app: &App, head: &Head) -> Result<usize, Response> {
    if app.site.sessions.is_none() {
        return Ok(SMALL_BODY_BYTES);
    }
    let (limit, refusal) = if session::has_signed_in(app, head) {
        (REQUEST_BYTES, Word::FormTooLarge)
    } else {
        (SMALL_BODY_BYTES, Word::SignInFirst)
    };
    let length = head.header("content-length");
    match length.and_then(|length| length.parse::<usize>().ok()) {
        Some(length) if length > limit => Err(browser::refusal(app, head, 413, refusal)),
        _ => Ok(limit),
    }
}

pub fn answer(app: &App, head: &Head, body: &[u8]) -> Response {
    let Some(sessions) = &app.site.sessions else {
        return Response::not_found();
    };
    let visit = Visit {
        app,
        sessions,
        head,
    };
    match head.method() {
        "GET" | "HEAD" => browser::expire_earlier_pages(app, show(&visit)),
        "POST" => match form(app, head, body) {
            Ok(form) => submit(&visit, &form),
            Err(refusal) => refusal,
        },
        _ => Response::not_found(),
    }
}

fn show(visit: &Visit) -> Response {
    match visit.caller() {
        Ok(caller) => respond(visit.app, visit.head, &caller, None),
        Err(problem) => ask_for_token(visit, visit.head.target(), unless_signed_out(problem)),
    }
}

/// Someone who has not typed a token is not told that it is wrong.
fn unless_signed_out(problem: TokenProblem) -> Option<TokenProblem> {
    matches!(problem, TokenProblem::Unreadable(_)).then_some(problem)
}

fn form(app: &App, head: &Head, body: &[u8]) -> Result<Fields, Response> {
    check_own_form(app, head)?;
    let content_type = head.header("content-type").unwrap_or_default();
    Fields::of_body(content_type, body)
        .ok_or_else(|| browser::refusal(app, head, 400, Word::BrokenForm))
}

fn submit(visit: &Visit, form: &Fields) -> Response {
    let Visit { app, head, .. } = *visit;
    match head.path() {
        path if path == "/ui/sign-in" || form.has(NEXT_FIELD) => sign_in(visit, form),
        // Previews and refused forms are in the browser's cache.
        "/ui/sign-out" => go_to(app, HOME)
            .with("Set-Cookie", &visit.end())
            .with("Clear-Site-Data", r#""cache""#),
        _ if form.has(TOKEN_FIELD) => match visit.begin(form.text(TOKEN_FIELD)) {
            Ok((caller, cookie)) => {
                respond(app, head, &caller, Some(form)).with("Set-Cookie", &cookie)
            }
            Err(problem) => hand_back(visit, form, Some(problem)),
        },
        _ => match visit.caller() {
            Ok(caller) => respond(app, head, &caller, Some(form)),
            Err(problem) => hand_back(visit, form, unless_signed_out(problem)),
        },
    }
}

fn sign_in(visit: &Visit, form: &Fields) -> Response {
    let app = visit.app;
    let next = form.text(NEXT_FIELD);
    let is_page = next.starts_with(HOME)
        && Url::is_plain(next)
        && !next.contains("/..")
        && !next.starts_with("/ui/sign-");
    let next = if is_page { next } else { HOME };
    if let Some(language) = Language::from_code(form.text(LANGUAGE_PARAMETER)) {
        let (path, query) = next.split_once('?').unwrap_or((next, ""));
        let query = Fields::of_query(query).with(LANGUAGE_PARAMETER, language.code());
        return go_to(app, &format!("{path}{}", query.to_query()));
    }
    match visit.begin(form.text(TOKEN_FIELD)) {
        Ok((_, cookie)) => go_to(app, next).with("Set-Cookie", &cookie),
        Err(problem) => ask_for_token(visit, next, Some(problem)),
    }
}

fn ask_for_token(visit: &Visit, next: &str, problem: Option<TokenProblem>) -> Response {
    let shown = web::sign_in(language(visit.head), next, problem.as_ref());
    browser::reply(visit.app, visit.head, shown)
}

/// Asks for a token, and keeps the form that was sent without a sign-in.
fn hand_back(visit: &Visit, form: &Fields, problem: Option<TokenProblem>) -> Response {
    let Visit { app, head, .. } = *visit;
    let action = format!("{}{}", app.site.public_url.path, head.target());
    let shown = web::sign_in_keeping(language(head), &action, form, problem.as_ref());
    browser::reply(app, head, shown)
}

fn respond(app: &App, head: &Head, signed_in: &SignedIn, form: Option<&Fields>) -> Response {
    let admin = app.access.people(signed_in.token).map(|people| Admin {
        people,
        public_url: &app.site.public_url,
        has_oauth: app.access.oauth.is_some(),
    });
    let view = View {
        door: app.library.door(&signed_in.caller),
        admin,
        time_zone: &app.site.time_zone,
        base: &app.site.public_url.path,
        language: language(head),
        path: head.path().strip_prefix(HOME).unwrap_or_default(),
        query: Fields::of_query(head.query()),
        is_browser: browser::is_browser(head),
    };
    browser::reply(app, head, view.answer(form))
}

fn go_to(app: &App, page: &str) -> Response {
    Response::redirect(303, &format!("{}{page}", app.site.public_url.path))
}
