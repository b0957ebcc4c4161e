//! From a client's request to a person's consent, which gives a code.

use std::time::Duration;

use super::clients::Client;
use super::{Form, OAuth, Refusal, asks_to_write};
use crate::access::{Digest, secret};
use crate::entry::Timestamp;
use crate::library::Rights;
use crate::store::locked;

const CODE_LIFETIME: Duration = Duration::from_secs(120);
/// Counted for each token, so that nobody can push out another's.
const MAX_CODES: usize = 64;

/// The request's fields that the consent form sends back, to be checked once more.
const CARRIED: [&str; 8] = [
    "response_type",
    "client_id",
    "redirect_uri",
    "code_challenge",
    "code_challenge_method",
    "scope",
    "state",
    "resource",
];

/// A checked request.
pub struct Authorization<'a> {
    pub client_name: String,
    pub redirect_uri: String,
    pub asks_to_write: bool,
    form: &'a Form,
}

pub enum Rejection {
    /// The redirect URI cannot be trusted, so the person is told and stays here.
    Show(&'static str),
    RedirectTo(String),
}

#[derive(Clone)]
pub struct Code {
    pub hash: Digest,
    pub until: Timestamp,
    pub is_spent: bool,
    /// The id of the grant that this code becomes.
    pub grant: String,
    pub token: Digest,
    pub may_write: bool,
    pub client: Digest,
    pub client_name: String,
    pub redirect_uri: String,
    pub challenge: String,
}

impl Authorization<'_> {
    pub fn fields(&self) -> impl Iterator<Item = (&str, &str)> {
        CARRIED
            .into_iter()
            .filter_map(|name| Some((name, self.form.get(name)?)))
    }

    fn field(&self, name: &str) -> &str {
        self.form.get(name).unwrap_or_default()
    }
}

impl OAuth {
    pub fn authorization<'a>(&self, form: &'a Form) -> Result<Authorization<'a>, Rejection> {
        let client = form
            .single("client_id")
            .ok()
            .flatten()
            .and_then(Client::from_id);
        let client = client.ok_or(Rejection::Show(
            "This client is not registered. Remove it and connect again.",
        ))?;
        let redirect_uri = form
            .single("redirect_uri")
            .ok()
            .and_then(|asked| client.redirect(asked));
        let redirect_uri = redirect_uri.filter(|uri| self.allows_redirect(uri)).ok_or(Rejection::Show(
            "The client wants the answer at an address that it has not registered, or that is not allowed here.",
        ))?;
        let request = Authorization {
            client_name: client.display_name(),
            redirect_uri: redirect_uri.into(),
            asks_to_write: asks_to_write(form.get("scope")),
            form,
        };
        match self.check(&request) {
            Ok(()) => Ok(request),
            Err(refusal) => Err(Rejection::RedirectTo(self.refuse(&request, refusal))),
        }
    }

    fn check(&self, request: &Authorization) -> Result<(), Refusal> {
        CARRIED
            .iter()
            .filter(|name| **name != "resource")
            .try_for_each(|name| request.form.single(name).map(drop))?;
        if request.field("response_type") != "code" {
            return Err(Refusal::new(
                "unsupported_response_type",
                "response_type must be code.",
            ));
        }
        if request.field("code_challenge_method") != "S256"
            || request.field("code_challenge").len() != 43
        {
            return Err(Refusal::new(
                "invalid_request",
                "PKCE is required: a code_challenge with the method S256.",
            ));
        }
        self.check_resource(request.form)
    }

    /// Where to send the person. `None` if `token` is not a fixed token that holds.
    pub fn approve(
        &self,
        request: &Authorization,
        token: Digest,
        read_only: bool,
    ) -> Option<String> {
        let holder = self.keys.caller(token)?;
        let (code, now) = (secret::random(), self.keys.clock.now());
        let mut codes = locked(&self.codes);
        codes.retain(|code| code.until > now);
        let own: Vec<usize> = (0..codes.len())
            .filter(|at| codes[*at].token == token)
            .collect();
        if own.len() >= MAX_CODES {
            codes.remove(own[0]);
        }
        codes.push(Code {
            hash: Digest::of(&code),
            until: now.plus(CODE_LIFETIME),
            is_spent: false,
            grant: format!("grant:{}", &secret::random()[..12]),
            token,
            may_write: request.asks_to_write && !read_only && holder.rights == Rights::Write,
            client: Digest::of(request.field("client_id")),
            client_name: request.client_name.clone(),
            redirect_uri: request.redirect_uri.clone(),
            challenge: request.field("code_challenge").into(),
        });
        Some(self.answer(request, &[("code", &code)]))
    }

    pub fn deny(&self, request: &Authorization) -> String {
        self.refuse(
            request,
            Refusal::new("access_denied", "The person declined."),
        )
    }

    fn refuse(&self, request: &Authorization, Refusal { error, description }: Refusal) -> String {
        self.answer(
            request,
            &[("error", error), ("error_description", description)],
        )
    }

    fn answer(&self, request: &Authorization, fields: &[(&str, &str)]) -> String {
        let query = form_urlencoded::Serializer::new(String::new())
            .extend_pairs(fields)
            .extend_pairs(request.form.get("state").map(|state| ("state", state)))
            .append_pair("iss", &self.issuer.to_string())
            .finish();
        format!(
            "{}{}{query}",
            request.redirect_uri,
            if request.redirect_uri.contains('?') {
                '&'
            } else {
                '?'
            }
        )
    }
}
