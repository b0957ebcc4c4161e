//! A signed-in person who follows every link and can send every form.

use std::collections::BTreeSet;

use super::agency::{COMMON_WORD, HIDDEN, MARKER};
use crate::support::*;

/// Far more than the pages have. It stops a walk that would never end.
const MAX_PAGES: usize = 3000;

pub struct Browser<'a> {
    server: &'a TestServer,
    cookie: String,
}

impl<'a> Browser<'a> {
    pub fn sign_in(server: &'a TestServer, token: &str) -> Self {
        let reply = server.http("POST /ui/sign-in", &[], &format!("token={token}"));
        let cookie = reply.header("Set-Cookie").unwrap();
        Self {
            server,
            cookie: cookie.split(';').next().unwrap().into(),
        }
    }

    /// Takes `GET address` or `POST address body`, and returns the status, any redirect and the page.
    pub fn send(&self, request: &str) -> String {
        let words: Vec<&str> = request.split(' ').collect();
        let headers = [
            ("Cookie", &*self.cookie),
            ("Content-Type", "application/x-www-form-urlencoded"),
        ];
        let body = words.get(2).unwrap_or(&"");
        let reply = self.server.http(&words[..2].join(" "), &headers, body);
        format!(
            "{} {:?} {}",
            reply.status,
            reply.header("Location"),
            reply.body
        )
    }

    /// Visits each page that links lead to, and returns the requests that their forms would send.
    pub fn walk(&self, mut visit: impl FnMut(&str, &str)) -> BTreeSet<String> {
        let searches = [COMMON_WORD, HIDDEN].map(|word| format!("/ui/search?q={word}"));
        let mut open = [&searches[..], &["/ui/".into()]].concat();
        let mut seen = BTreeSet::from_iter(open.clone());
        let mut submissions = BTreeSet::new();
        while let Some(address) = open.pop() {
            let request = format!("GET {address}");
            let page = self.send(&request);
            visit(&request, &page);
            let mut addresses = links(&page);
            for form in elements(&page, "form") {
                if attribute(form, "method").as_deref() == Some("post") {
                    submissions.extend(posts(form, &address));
                } else {
                    addresses.extend(filters(form, &address));
                }
            }
            addresses.retain(|link| link.starts_with("/ui/") && seen.insert(link.clone()));
            open.extend(addresses);
            assert!(seen.len() < MAX_PAGES, "{address}");
        }
        submissions.retain(|request| !request.contains("/ui/sign-"));
        submissions
    }
}

/// Each from its start tag to its end tag, or else to the end.
fn elements<'a>(markup: &'a str, tag: &str) -> Vec<&'a str> {
    let starts = markup.match_indices('<').map(|(at, _)| &markup[at + 1..]);
    let own = starts.filter_map(|rest| rest.strip_prefix(tag).filter(|rest| rest.starts_with(' ')));
    let end = format!("</{tag}>");
    own.map(|rest| rest.split(&end).next().unwrap()).collect()
}

fn start_tag(element: &str) -> &str {
    element.split('>').next().unwrap()
}

fn attribute(element: &str, name: &str) -> Option<String> {
    let (_, rest) = start_tag(element).split_once(&format!(" {name}=\""))?;
    Some(rest.split('"').next()?.replace("&amp;", "&"))
}

fn links(page: &str) -> Vec<String> {
    let links = elements(page, "a")
        .into_iter()
        .filter_map(|link| attribute(link, "href"));
    let images = elements(page, "img")
        .into_iter()
        .filter_map(|image| attribute(image, "src"));
    let addresses = links.chain(images);
    addresses
        .map(|address| address.split('#').next().unwrap().into())
        .collect()
}

fn action(form: &str, address: &str) -> String {
    attribute(form, "action").unwrap_or_else(|| address.into())
}

/// The marker is left out of it, since a page shows what was typed.
fn encoded(fields: &[(String, String)]) -> String {
    let query = form_urlencoded::Serializer::new(String::new())
        .extend_pairs(fields)
        .finish();
    query.replace(MARKER, "Neu")
}

/// One address for each option of each list.
fn filters(form: &str, address: &str) -> Vec<String> {
    let action = action(form, address);
    let path = action.split('?').next().unwrap();
    let mut addresses = Vec::new();
    for list in elements(form, "select") {
        for option in elements(list, "option") {
            let field = attribute(list, "name").zip(attribute(option, "value"));
            addresses.push(format!("{path}?{}", encoded(field.as_slice())));
        }
    }
    addresses
}

/// One request for each button, with new text in each field for typing.
fn posts(form: &str, address: &str) -> Vec<String> {
    let mut fields = Vec::new();
    for input in elements(form, "input") {
        let is_choice = matches!(
            attribute(input, "type").as_deref(),
            Some("checkbox" | "radio")
        );
        if !is_choice || start_tag(input).contains(" checked") {
            let value = attribute(input, "value").filter(|value| !value.is_empty());
            let typed = attribute(input, "type").is_none().then(|| "neu".into());
            fields.extend(attribute(input, "name").zip(value.or(typed)));
        }
    }
    for area in elements(form, "textarea") {
        fields.extend(attribute(area, "name").zip(Some("Neu".into())));
    }
    for list in elements(form, "select") {
        let mut options = elements(list, "option").into_iter();
        let chosen = options.find(|option| start_tag(option).contains(" selected"));
        fields.extend(
            attribute(list, "name").zip(chosen.and_then(|option| attribute(option, "value"))),
        );
    }
    let request = |button: &str| {
        let pressed = attribute(button, "name").zip(attribute(button, "value"));
        let action = attribute(button, "formaction").unwrap_or_else(|| action(form, address));
        format!(
            "POST {action} {}",
            encoded(&[&fields, pressed.as_slice()].concat())
        )
    };
    elements(form, "button")
        .into_iter()
        .chain([""])
        .map(request)
        .collect()
}
