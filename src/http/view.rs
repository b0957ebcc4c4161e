//! The routes of the read-only view, and its cookie. With the view off, none of them exists.

use super::App;
use super::head::{Head, Header};
use super::response::Response;
use crate::access::oauth::Form;
use crate::access::{Digest, Sessions, Url};
use crate::entry::ErrorClass;
use crate::web::{self, View};

const COOKIE: &str = "design_mcp_session";
const HOME: &str = "/ui/";

pub fn answer(app: &App, head: &Head, body: &[u8]) -> Response {
    let Some(sessions) = &app.site.sessions else {
        return Response::not_found();
    };
    let mut cookies = head
        .get(Header::Cookie)
        .unwrap_or_default()
        .split([';', ',']);
    let cookie = cookies
        .find_map(|pair| pair.trim().strip_prefix(COOKIE)?.strip_prefix('='))
        .unwrap_or_default();
    let response = match (head.method(), head.path()) {
        ("POST", "/ui/sign-in") => app
            .check_own_form(head)
            .map(|()| sign_in(app, sessions, &Form::parse(body))),
        ("POST", "/ui/sign-out") => app.check_own_form(head).map(|()| {
            sessions.end(cookie);
            go_to(app, HOME, "", 0)
        }),
        ("GET" | "HEAD", _) => Ok(show(app, head, sessions.token(cookie))),
        _ => Err(Response::not_found()),
    };
    response.unwrap_or_else(|refusal| refusal)
}

fn show(app: &App, head: &Head, token: Option<Digest>) -> Response {
    let base = &app.site.public_url.path;
    let Some(caller) = token.and_then(|token| app.access.caller(token)) else {
        return app.page(200, web::sign_in(base, head.target(), false));
    };
    let view = View {
        door: app.library.door(&caller),
        base,
        actor: &caller.actor,
        query: Form::parse(head.query().as_bytes()),
    };
    match view.page(head.path().strip_prefix(HOME).unwrap_or_default()) {
        Ok(page) => app.page(200, page),
        Err(error) => {
            let status = match error.class() {
                ErrorClass::Refused => 400,
                ErrorClass::NotFound => 404,
                ErrorClass::Storage => 503,
            };
            app.page(status, view.failure(&error))
        }
    }
}

fn sign_in(app: &App, sessions: &Sessions, form: &Form) -> Response {
    let is_page = |next: &&str| {
        next.starts_with(HOME)
            && Url::is_plain(next)
            && !next.contains("/..")
            && !next.starts_with("/ui/sign-")
    };
    let next = form.get("next").filter(is_page).unwrap_or(HOME);
    let token = Digest::of(form.get("token").unwrap_or_default().trim());
    match app.access.caller(token) {
        Some(_) => go_to(
            app,
            next,
            &sessions.begin(token),
            Sessions::LIFETIME.as_secs(),
        ),
        None => app.page(401, web::sign_in(&app.site.public_url.path, next, true)),
    }
}

fn go_to(app: &App, page: &str, cookie: &str, seconds: u64) -> Response {
    let Url {
        is_https,
        path: base,
        ..
    } = &app.site.public_url;
    let secure = if *is_https { "; Secure" } else { "" };
    // Lax, so that a link in a chat opens its page. No GET changes anything.
    let cookie = format!(
        "{COOKIE}={cookie}; Path={base}/ui; Max-Age={seconds}; HttpOnly; SameSite=Lax{secure}"
    );
    Response::redirect(303, &format!("{base}{page}")).with("Set-Cookie", &cookie)
}
