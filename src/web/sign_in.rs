//! The pages that ask a person for a token, to sign in with.

use super::controls::{Controls, Field, hidden};
use super::fields::Fields;
use super::html::Html;
use super::language::Language;
use super::page::Page;
use super::problem::technical_cause;
use super::words::Word;
use crate::access::oauth::TokenProblem;

pub const TOKEN_FIELD: &str = "token";
/// Holds the address to go on to. Only the sign-in form has it.
pub const NEXT_FIELD: &str = "next";

pub struct SignIn<'a> {
    pub language: Language,
    /// The public URL's path.
    pub base: &'a str,
    /// The address that was asked for.
    pub next: &'a str,
    pub problem: Option<TokenProblem>,
}

impl SignIn<'_> {
    /// The form has no `action`, so it is sent to the browser's own address with its `#anchor`,
    /// which the server never sees. The browser carries the anchor over the redirect that follows.
    pub fn page(&self) -> Page {
        let body = html!(
            r#"<p class="lead">{lead}</p><form id="Form" method="post">{next}{token}
<p class="actions"><button class="primary">{sign_in}</button></p></form>{source}"#,
            lead = self.language.say(Word::SignInLead),
            next = hidden(NEXT_FIELD, self.next),
            token = token_field(self.language, self.problem.as_ref(), true),
            sign_in = self.language.say(Word::SignIn),
            source = token_source(self.language),
        );
        Page::titled(self.language, Word::SignIn, body).with_switch_field()
    }

    /// Shows a form again that came with no valid sign-in, so that it can be sent with a token.
    pub fn page_keeping(&self, form: &Fields) -> Page {
        let text = Field::new("content", Word::YourText).with(r#"rows="10""#);
        let others = form
            .all()
            .filter(|(name, _)| ![TOKEN_FIELD, text.name].contains(name));
        let controls = Controls {
            language: self.language,
            values: form,
        };
        // Not a hidden field, so that someone without a token can still copy the text.
        let text_area = controls.area(text);
        let body = html!(
            r#"<p class="caution" role="status">{ended}</p>
<form method="post" action="{base}{next}" enctype="multipart/form-data">{others}{token}
<p class="actions"><button class="primary">{go_on}</button></p>{text}</form>{source}"#,
            ended = self.language.say(Word::SignInEnded),
            base = self.base,
            next = self.next,
            others = Html::from_iter(others.map(|(name, value)| hidden(name, value))),
            token = token_field(self.language, self.problem.as_ref(), true),
            go_on = self.language.say(Word::SignInAndGoOn),
            text = text_area.only_if(form.has(text.name)),
            source = token_source(self.language),
        );
        Page::titled(self.language, Word::SignIn, body)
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
