//! A new token, shown once, beside the set-up for each client.

use super::add::summary;
use crate::web::html::Html;
use crate::web::manual::client_snippet;
use crate::web::page::{Page, PageKind};
use crate::web::view::frame::{Admin, PageResult, View, ViewReply};
use crate::web::view::parts::{button, link, note};
use crate::web::words::Word;

/// Where a client's snippet is used.
enum Usage {
    Shell,
    File(&'static str),
    Request,
}

/// Each name begins a heading in `docs/clients.md`, which has the snippet.
const CLIENTS: [(&str, Usage); 10] = [
    ("Claude Code", Usage::Shell),
    ("Codex", Usage::File("~/.codex/config.toml")),
    ("Gemini CLI", Usage::File("~/.gemini/settings.json")),
    ("OpenCode", Usage::File("~/.config/opencode/opencode.json")),
    ("Cursor", Usage::File("~/.cursor/mcp.json")),
    ("VS Code", Usage::File(".vscode/mcp.json")),
    ("Claude Desktop", Usage::File("claude_desktop_config.json")),
    ("OpenAI Responses API", Usage::Request),
    ("Anthropic Messages API", Usage::Request),
    ("curl", Usage::Shell),
];

pub fn show(view: &View, admin: Admin) -> PageResult {
    let name = view.required("name")?;
    let title = view.say(Word::NewToken);
    let back = html!(
        "<p>{}</p>",
        button(view, &view.href("people"), Word::BackToPeople)
    );
    let Some((token, secret)) = admin.people.pick_up(&name)? else {
        let gone = note(view, "caution", Word::TokenNotShownAgain);
        return Ok(view.titled_page(title, html!("{}{}", gone, back)));
    };
    let manual = link(view, &format!("{}/docs/", view.base), Word::Manual);
    let main = html!(
        r#"<h1>{title}</h1>{summary}{once}<pre class="secret">{secret}</pre><h2>{set_up}</h2><p>{profile}</p>
<pre class="secret">export DESIGN_MCP_TOKEN={secret}</pre><div class="rows">{clients}</div><p class="quiet">{more}</p>{back}"#,
        title = title,
        summary = summary(view, &token, admin.people.now()),
        once = note(view, "caution", Word::TokenShownOnce),
        secret = secret,
        set_up = view.say(Word::SetUp),
        profile = view.say(Word::IntoProfile),
        clients = clients(view, admin, &secret),
        more = view.fill(Word::MoreInManual, &[&manual]),
        back = back,
    );
    let page = Page {
        // No link to the other language: following it would lose the token.
        switch: html!("<span>{}</span>", view.say(Word::LanguageName)),
        ..view.frame(PageKind::View, title, main)
    };
    Ok(ViewReply::Page(200, page))
}

fn clients(view: &View, admin: Admin, secret: &str) -> Html {
    let fold = |name: &str, hint: Html, snippet: &str| {
        html!(
            r#"<details><summary>{}</summary><p>{}</p><pre class="wrap">{}</pre></details>"#,
            name,
            hint,
            snippet
        )
    };
    let url = admin.public_url;
    let mut folds = Html::default();
    for (name, usage) in CLIENTS {
        let hint = match usage {
            Usage::Shell => view.fill(Word::RunInShell, &[]),
            Usage::File(file) => view.fill(Word::IntoFile, &[&html!("<code>{}</code>", file)]),
            Usage::Request => view.fill(Word::IntoRequest, &[]),
        };
        let snippet = client_snippet(name, url).unwrap_or_default();
        folds.push(fold(name, hint, &snippet.replace("YOUR_TOKEN", secret)));
    }
    let mut chats = view.fill(Word::AddConnector, &[]);
    chats.push(html!(" <strong>{}</strong>", view.say(Word::OAuthOff)).only_if(!admin.has_oauth));
    folds.push(fold("ChatGPT, claude.ai", chats, &format!("{url}/mcp")));
    let sign_in = view.fill(Word::SignInThere, &[]);
    folds.push(fold(
        view.say(Word::ThesePages),
        sign_in,
        &format!("{url}/ui/"),
    ));
    folds
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::access::Url;

    #[test]
    fn the_manual_has_a_snippet_for_each_client() {
        let url = Url::parse("https://own.example").unwrap();
        for (name, usage) in CLIENTS {
            let snippet = client_snippet(name, &url).unwrap_or_default();
            assert!(snippet.contains("https://own.example/mcp"), "{name}");
            if let Usage::File(file) = usage {
                assert!(include_str!("../../../../docs/clients.md").contains(file));
            }
        }
    }
}
