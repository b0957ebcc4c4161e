//! The page on which a person lets an OAuth client in.

use super::controls::hidden;
use super::html::Html;
use super::language::Language;
use super::page::{Page, PageKind};
use super::sign_in::{token_field, token_source, token_status};
use super::view::ViewReply;
use super::words::Word;
use crate::access::Url;
use crate::access::oauth::{AuthorizationRequest, Choice, ConsentStep, TokenProblem, route};

pub fn consent(language: Language, step: ConsentStep) -> ViewReply {
    let refusal = |why| ViewReply::Page(400, Page::message(language, Word::CannotApprove, why));
    match step {
        ConsentStep::Redirect(url) => ViewReply::SeeOther(url),
        ConsentStep::Ask { request, problem } => {
            let status = problem.as_ref().map_or(200, token_status);
            ViewReply::Page(status, question(language, &request, problem.as_ref()))
        }
        ConsentStep::Answered {
            was_allowed,
            resume,
        } => ViewReply::Page(409, answered(language, was_allowed, resume.as_deref())),
        ConsentStep::UnknownClient => refusal(Word::UnknownClient),
        ConsentStep::ForeignRedirect => refusal(Word::ForeignRedirect),
    }
}

fn question(
    language: Language,
    request: &AuthorizationRequest,
    problem: Option<&TokenProblem>,
) -> Page {
    let destination = match Url::parse(&request.redirect_uri) {
        Some(url) if url.is_loopback() => language.fill(Word::LocalProgram, &[&url.host]),
        Some(url) => html!("{}", url.host),
        // A scheme that an app on the person's computer has claimed.
        None => language.fill(Word::LocalApp, &[]),
    };
    let who = html!(
        r#"<dl class="card"><dt>{who}</dt><dd><strong><bdi>{name}</bdi></strong><br><span class="quiet">{own_name}</span></dd>
<dt>{goes_to}</dt><dd><strong>{destination}</strong><br><code>{uri}</code></dd></dl>"#,
        who = language.say(Word::WhoAsks),
        name = request.client_name,
        own_name = language.say(Word::OwnName),
        goes_to = language.say(Word::AnswerGoesTo),
        destination = destination,
        uri = request.redirect_uri,
    );
    let choices = request.choices.iter();
    let choices = choices.map(|choice| radio(language, *choice, *choice == request.chosen()));
    let body = html!(
        r#"{who}<form id="Form" method="post" action="{action}">{fields}<fieldset><legend>{may}</legend>{choices}</fieldset>
<p class="caution">{caution}</p>{token}
<p class="actions"><button class="primary">{allow}</button><button name="deny" value="true" formnovalidate>{deny}</button></p></form>{source}"#,
        who = who,
        action = route::AUTHORIZE,
        fields = Html::from_iter(request.fields().map(|(name, value)| hidden(name, value))),
        may = language.say(Word::ItMay),
        choices = Html::from_iter(choices),
        caution = language.say(Word::ConsentCaution),
        // No autofocus at first: a phone would scroll past the client's name.
        token = token_field(language, problem, problem.is_some()),
        allow = language.say(Word::Allow),
        deny = language.say(Word::Deny),
        source = token_source(language),
    );
    let page = Page {
        kind: PageKind::Consent,
        ..Page::titled(language, Word::Connect, body)
    };
    page.with_switch_field()
}

fn radio(language: Language, choice: Choice, is_chosen: bool) -> Html {
    let label = match choice {
        Choice::Write => Word::MayWrite,
        Choice::Propose => Word::MayPropose,
        Choice::Read => Word::MayRead,
    };
    html!(
        r#"<label class="choice"><input type="radio" name="access" value="{}"{}>{}</label>"#,
        choice.value(),
        html!(" checked").only_if(is_chosen),
        language.say(label)
    )
}

fn answered(language: Language, was_allowed: bool, resume: Option<&str>) -> Page {
    let answer = if was_allowed {
        Word::AlreadyAllowed
    } else {
        Word::AlreadyDenied
    };
    let mut body = html!("<p>{}</p>", language.say(answer));
    if let Some(url) = resume {
        body.push(html!(
            r#"<p><a class="button primary" href="{}">{}</a></p>"#,
            url,
            language.say(Word::ContinueToClient)
        ));
    }
    Page::titled(language, Word::AlreadyAnswered, body)
}
