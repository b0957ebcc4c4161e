//! The pages that ask a person for a token.

use super::html::Html;
use super::page::{Page, PageKind};
use crate::access::Url;
use crate::access::oauth::{Authorization, route};

pub fn message(title: &str, text: &str) -> Page {
    Page::new(
        PageKind::Form,
        title,
        html!("<h1>{}</h1><p>{}</p>", title, text),
    )
}

fn token_field(was_refused: bool) -> Html {
    html!(
        r#"{}<label for="token">Your token</label>
<input id="token" name="token" type="password" autocomplete="current-password" required autofocus>"#,
        html!(r#"<p class="problem" role="alert">That token is wrong, expired or revoked.</p>"#)
            .only_if(was_refused)
    )
}

pub fn sign_in(base: &str, next: &str, was_refused: bool) -> Page {
    let main = html!(
        r#"<h1>Sign in</h1><p>See the team's rules and skills, and who changed them. Nothing can be changed here.</p>
<form method="post" action="{}/ui/sign-in"><input type="hidden" name="next" value="{}">{}
<p><button class="primary">Sign in</button></p></form>"#,
        base,
        next,
        token_field(was_refused)
    );
    Page::new(PageKind::Form, "Sign in", main)
}

/// After a wrong token, `retry` says whether read-only had been chosen.
pub fn consent(request: &Authorization, retry: Option<bool>) -> Page {
    let place = match Url::parse(&request.redirect_uri) {
        Some(url) if url.is_loopback() => format!("a program on your own computer ({})", url.host),
        Some(url) => url.host,
        None => "an app on your own computer".into(),
    };
    let hidden = request
        .fields()
        .map(|(name, value)| html!(r#"<input type="hidden" name="{}" value="{}">"#, name, value));
    let read_only = html!(
        r#"<label class="choice"><input type="checkbox" name="read_only" value="true"{}> Read-only: allow no changes</label>"#,
        if retry == Some(true) { " checked" } else { "" }
    );
    let main = html!(
        r#"<h1>Connect a client</h1>
<dl><dt>Who asks</dt><dd><strong><bdi>{}</bdi></strong><br><span class="quiet">The client chose this name itself.</span></dd>
<dt>The answer goes to</dt><dd><strong>{}</strong><br><code>{}</code></dd>
<dt>It wants to</dt><dd>{}</dd></dl>
<p>Allow this only if you started it yourself just now. The client never sees your token.</p>
<form method="post" action="{}">{}{}{}
<p><button class="primary">Allow</button> <button name="deny" value="true" formnovalidate>Deny</button></p></form>"#,
        request.client_name,
        place,
        request.redirect_uri,
        if request.asks_to_write {
            "read all entries, and change them in your name"
        } else {
            "read all entries"
        },
        route::AUTHORIZE,
        hidden.collect::<Html>(),
        token_field(retry.is_some()),
        read_only.only_if(request.asks_to_write)
    );
    Page::new(PageKind::Consent, "Connect a client", main)
}
