//! The pages that ask a person for a token.

use super::html::Html;
use super::page::{Page, PageKind};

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
