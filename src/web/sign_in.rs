//! The pages that ask a person for a token, to sign in with.

use super::controls::{Controls, Field, hidden};
use super::fields::Fields;
use super::html::Html;
use super::language::Language;
use super::page::Page;
use super::problem::technical_cause;
use super::view::ViewReply;
use super::words::Word;
use crate::access::oauth::TokenProblem;

pub const TOKEN_FIELD: &str = "token";
/// Holds the address to go on to. Only the sign-in form has it.
pub const NEXT_FIELD: &str = "next";
/// Not a hidden field, so that someone without a token can still copy the text.
const TEXT: Field = Field::new("content", Word::YourText).with(r#"rows="10""#);

/// `next` is the address that was asked for.
///
/// The form has no `action`, so it is sent to the browser's own address with its `#anchor`,
/// which the server never sees. The browser carries the anchor over the redirect that follows.
pub fn sign_in(language: Language, next: &str, problem: Option<&TokenProblem>) -> ViewReply {
    let body = html!(
        r#"<p class="lead">{lead}</p><form id="Form" method="post">{next}{token}
<p class="actions"><button class="primary">{sign_in}</button></p></form>{source}"#,
        lead = language.say(Word::SignInLead),
        next = hidden(NEXT_FIELD, next),
        token = token_field(language, problem, true),
        sign_in = language.say(Word::SignIn),
        source = token_source(language),
    );
    let page = Page::titled(language, Word::SignIn, body).with_switch_field();
    ViewReply::Page(problem.map_or(200, token_status), page)
}

/// Shows a form again that came with no valid sign-in, so that it can be sent with a token.
pub fn sign_in_keeping(
    language: Language,
    action: &str,
    form: &Fields,
    problem: Option<&TokenProblem>,
) -> ViewReply {
    let others = form
        .all()
        .filter(|(name, _)| ![TOKEN_FIELD, TEXT.name].contains(name));
    let controls = Controls {
        language,
        values: form,
    };
    let body = html!(
        r#"<p class="caution" role="status">{ended}</p>
<form method="post" action="{action}" enctype="multipart/form-data">{others}{token}
<p class="actions"><button class="primary">{go_on}</button></p>{text}</form>{source}"#,
        ended = language.say(Word::SignInEnded),
        action = action,
        others = Html::from_iter(others.map(|(name, value)| hidden(name, value))),
        token = token_field(language, problem, true),
        go_on = language.say(Word::SignInAndGoOn),
        text = controls.area(TEXT).only_if(form.has(TEXT.name)),
        source = token_source(language),
    );
    let page = Page::titled(language, Word::SignIn, body);
    ViewReply::Page(problem.map_or(401, token_status), page)
}

pub(super) fn token_status(problem: &TokenProblem) -> u16 {
    match problem {
        TokenProblem::WrongToken => 401,
        TokenProblem::Unreadable(_) => 503,
    }
}

pub(super) fn token_field(
    language: Language,
    problem: Option<&TokenProblem>,
    has_focus: bool,
) -> Html {
    let problem = problem.map(|problem| match problem {
        TokenProblem::WrongToken => html!("{}", language.say(Word::WrongToken)),
        TokenProblem::Unreadable(cause) => html!(
            "{}{}",
            language.say(Word::TokensUnreadable),
            technical_cause(language, cause)
        ),
    });
    let problem = problem.map(|text| html!(r#"<p class="problem" role="alert">{}</p>"#, text));
    html!(
        r#"{problem}<div class="field"><label for="token">{label}</label>
<input id="token" name="{name}" type="password" autocomplete="current-password" required{focus}></div>"#,
        problem = problem.unwrap_or_default(),
        label = language.say(Word::YourToken),
        name = TOKEN_FIELD,
        focus = html!(" autofocus").only_if(has_focus),
    )
}

pub(super) fn token_source(language: Language) -> Html {
    let command = html!("<code>design-mcp token add NAME</code>");
    let text = language.fill(Word::TokenSource, &[&command]);
    html!(r#"<p class="quiet">{}</p>"#, text)
}
