//! What the consent page has to show.

use super::Parameters;
use crate::access::Digest;

/// The request's fields that the consent form sends back, to be checked once more.
pub const CARRIED: [&str; 8] = [
    "response_type",
    "client_id",
    "redirect_uri",
    "code_challenge",
    "code_challenge_method",
    "scope",
    "state",
    "resource",
];

/// The hidden field that marks an answer from our page. Only such a request is answered just once,
/// since Back or a double click can send the page's form again by mistake.
const FROM_PAGE: (&str, &str) = ("once", "true");

/// Where the person goes next.
pub enum ConsentStep<'a> {
    /// Back to the client, at this URL.
    Redirect(String),
    Ask {
        request: AuthorizationRequest<'a>,
        problem: Option<TokenProblem>,
    },
    /// The request was answered before, and a second answer changes nothing.
    Answered {
        was_allowed: bool,
        /// The first answer's redirect, if its code is unused: after a double click, the browser drops it.
        resume: Option<String>,
    },
    UnknownClient,
    /// The client has not registered its redirect URI, or that is not allowed here.
    ForeignRedirect,
}

pub enum TokenProblem {
    WrongToken,
    /// The server cannot tell whether the token is good, for this reason.
    Unreadable(String),
}

/// How much a person allows. The token's own limits hold as well.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Choice {
    Write,
    Propose,
    Read,
}

/// A checked request.
pub struct AuthorizationRequest<'a> {
    pub client_name: String,
    pub redirect_uri: String,
    /// What both the client and the server allow, the widest first.
    pub choices: &'static [Choice],
    pub(super) form: &'a Parameters,
}

impl Choice {
    /// As the form's field `access` spells it.
    pub fn value(self) -> &'static str {
        match self {
            Self::Write => "write",
            Self::Propose => "propose",
            Self::Read => "read",
        }
    }
}

impl AuthorizationRequest<'_> {
    /// The form's hidden fields.
    pub fn fields(&self) -> impl Iterator<Item = (&str, &str)> {
        CARRIED
            .into_iter()
            .filter_map(|name| Some((name, self.form.get(name)?)))
            .chain([FROM_PAGE])
    }

    pub(super) fn field(&self, name: &str) -> &str {
        self.form.get(name).unwrap_or_default()
    }

    /// A form without a choice gets the widest. One with a choice that was not offered gets `Read`.
    pub fn chosen(&self) -> Choice {
        if self.form.get("read_only").is_some() {
            return Choice::Read;
        }
        let wanted = self.form.get("access");
        let mut offered = self.choices.iter().copied();
        offered
            .find(|choice| wanted.is_none_or(|wanted| wanted == choice.value()))
            .unwrap_or(Choice::Read)
    }

    pub(super) fn is_from_page(&self) -> bool {
        self.form.get(FROM_PAGE.0).is_some()
    }

    /// A client makes a new challenge for each request.
    pub(super) fn id(&self) -> Digest {
        let parts = ["client_id", "code_challenge", "state"].map(|name| self.field(name));
        Digest::of(&parts.join(" "))
    }
}
