//! The People page, for the main token alone: who has access, adding a token and revoking one.

mod add;
pub mod setup;

use super::frame::{Admin, PageResult, View};
use super::parts::{button, list_or, note, tag, title_bar};
use crate::access::Token;
use crate::access::oauth::Grant;
use crate::entry::Timestamp;
use crate::library::Rights;
use crate::web::controls::hidden;
use crate::web::fields::Fields;
use crate::web::html::Html;
use crate::web::markdown::visible;
use crate::web::problem::Problem;
use crate::web::words::Word;

const CREATED: &str = "created";

pub fn show(view: &View, admin: Admin) -> PageResult {
    page(view, admin, &add::empty_form(admin), None)
}

pub fn submit(view: &View, admin: Admin, form: &Fields) -> PageResult {
    view.door.may_write()?;
    view.save_or_show(
        form,
        || add::submit(view, admin, form),
        |problem| page(view, admin, form, problem),
    )
}

/// What is already gone counts as revoked, as after a double click.
pub fn revoke(view: &View, admin: Admin, form: &Fields) -> PageResult {
    view.door.may_write()?;
    let actor = &view.door.caller().actor;
    let name = form.text("name");
    // An old page must not revoke a token that has been added under the same name since.
    let shown: Option<Timestamp> = form.parse(CREATED)?;
    let tokens = admin.people.tokens()?;
    let namesakes = tokens.iter().filter(|token| token.name.to_string() == name);
    let newest = namesakes.map(|token| token.created_at).max();
    if shown.is_some() && newest > shown {
        return Err(Problem::Other(Word::TokenReplaced));
    }
    admin.people.revoke(name, actor)?;
    Ok(view.go_to(&view.href("people"), "revoked"))
}

fn page(view: &View, admin: Admin, form: &Fields, problem: Option<&Problem>) -> PageResult {
    let now = admin.people.now();
    let tokens = admin.people.tokens()?;
    let grants = admin.people.grants()?;
    let token_rows = tokens.iter().map(|token| token_row(view, token, now));
    let grant_rows = grants.iter().map(|grant| grant_row(view, grant, &tokens));
    let no_grants = if admin.has_oauth {
        Word::NoChats
    } else {
        Word::OAuthOff
    };
    let title = view.say(Word::People);
    let may_write = view.door.may_write().is_ok();
    let mut main = html!(
        "{title}{lead}{alert}<h2>{tokens}</h2>{token_rows}<h2>{chats}</h2>{grant_rows}",
        title = title_bar(
            title,
            button(view, "#Add", Word::AddToken).only_if(may_write)
        ),
        lead = note(view, "lead", Word::PeopleLead),
        alert = view.alert(problem),
        tokens = view.say(Word::Tokens),
        token_rows = list_or(view, "rows", token_rows.collect(), Word::NoTokens),
        chats = view.say(Word::Chats),
        grant_rows = list_or(view, "rows", grant_rows.collect(), no_grants),
    );
    if !may_write {
        main.push(note(view, "caution", Word::WritesOff));
        return Ok(view.page(title, main));
    }
    main.push(html!(r#"<h2 id="Add">{}</h2>"#, view.say(Word::AddToken)));
    main.push(add::form(view, form));
    Ok(view.form_page(title, main, problem))
}

fn token_row(view: &View, token: &Token, now: Timestamp) -> Html {
    let name = token.name.to_string();
    let fields = html!(
        "{}{}",
        hidden("name", &name),
        hidden(CREATED, token.created_at)
    );
    html!(
        r#"<li class="spread"><div>{}</div>{}</li>"#,
        add::summary(view, token, now),
        revoke_button(view, fields, &name, Word::RevokeTokenHint)
    )
}

fn grant_row(view: &View, grant: &Grant, tokens: &[Token]) -> Html {
    let approval = &grant.approval;
    let holder = tokens.iter().find(|token| token.hash == approval.token);
    // A grant never has more rights than the token that gave it.
    let rights = match holder.map_or(Rights::Write, |token| token.limits.rights()) {
        _ if !approval.may_write => Rights::Read,
        Rights::Write if approval.proposes => Rights::Propose,
        rights => rights,
    };
    let created = view.time(grant.created_at);
    let renewed = view.time(grant.refreshed_at);
    html!(
        r#"<li class="spread"><div><p><strong>{name}</strong>{rights}</p><p class="quiet">{facts}</p><p class="quiet">{address}</p></div>{revoke}</li>"#,
        name = visible(&approval.client_name),
        rights = tag("", view.say(add::rights_label(rights))),
        facts = view.fill(
            Word::GrantFacts,
            &[&view.actor(&approval.actor), &created, &renewed]
        ),
        address = visible(approval.redirect_uri.as_deref().unwrap_or_default()),
        revoke = revoke_button(
            view,
            hidden("name", &approval.id),
            &approval.client_name,
            Word::RevokeChatHint
        ),
    )
}

/// Folded, so that revoking takes a second click.
fn revoke_button(view: &View, fields: Html, name: &str, hint: Word) -> Html {
    if view.door.may_write().is_err() {
        return Html::default();
    }
    html!(
        r#"<details class="confirm"><summary>{summary}</summary><form method="post" action="{action}">{fields}{hint}<button class="danger">{revoke}</button></form></details>"#,
        summary = view.say(Word::Revoke),
        action = view.href("people/revoke"),
        fields = fields,
        hint = note(view, "quiet", hint),
        revoke = view.fill(Word::RevokeNamed, &[&visible(name)]),
    )
}
