//! From a client's request to a person's answer, which may give a code.

use std::time::Duration;

use super::clients::Registration;
use super::consent::{AuthorizationRequest, CARRIED, Choice, ConsentStep, TokenProblem};
use super::grants::Approval;
use super::{OAuth, Parameters, Refusal, asks_to_write};
use crate::access::{Digest, secret};
use crate::concurrency::locked;
use crate::entry::Timestamp;
use crate::library::Rights;

pub const CODE_LIFETIME: Duration = Duration::from_secs(120);
pub const ANSWER_LIFETIME: Duration = Duration::from_secs(24 * 3600);
/// An equal answer within this time counts as the second half of a double click.
const DOUBLE_CLICK: Duration = Duration::from_secs(5);

pub struct AuthorizationCode {
    pub text: String,
    pub is_spent: bool,
    pub challenge: String,
    chosen: Choice,
    pub approval: Approval,
}

pub struct GivenAnswer {
    request: Digest,
    at: Timestamp,
    /// None if the person declined.
    code: Option<String>,
}

impl OAuth {
    /// A client has sent a person here.
    pub fn ask<'a>(&self, form: &'a Parameters, writes_enabled: bool) -> ConsentStep<'a> {
        let request = match self.authorization(form, writes_enabled) {
            Ok(request) => request,
            Err(step) => return step,
        };
        let id = request.id();
        match locked(&self.answers).find(self.clock.now(), |answer| answer.request == id) {
            Some(answer) => ConsentStep::Answered {
                was_allowed: answer.code.is_some(),
                resume: None,
            },
            None => ConsentStep::Ask {
                request,
                problem: None,
            },
        }
    }

    /// The person has sent the form.
    pub fn answer<'a>(&self, form: &'a Parameters, writes_enabled: bool) -> ConsentStep<'a> {
        let request = match self.authorization(form, writes_enabled) {
            Ok(request) => request,
            Err(step) => return step,
        };
        let now = self.clock.now();
        let id = request.id();
        let is_denied = form.get("deny").is_some();
        let token = (!is_denied).then(|| Digest::of_pasted(request.field("token")));

        // Locked until the answer is stored, so that a double click cannot answer twice.
        let mut answers = locked(&self.answers);
        if request.is_from_page()
            && let Some(first) = answers.find(now, |answer| answer.request == id)
        {
            // The browser drops the first click's redirect, so the client has not been told yet.
            if is_denied && first.code.is_none() && now.since(first.at) <= DOUBLE_CLICK {
                return ConsentStep::Redirect(self.denial(&request));
            }
            return ConsentStep::Answered {
                was_allowed: first.code.is_some(),
                resume: token.and_then(|token| self.resume(&request, first, token)),
            };
        }
        let code = match token.map(|token| self.approve(&request, token)).transpose() {
            Ok(code) => code,
            Err(problem) => {
                return ConsentStep::Ask {
                    request,
                    problem: Some(problem),
                };
            }
        };
        let url = match &code {
            Some(code) => self.redirect(&request, &[("code", code)]),
            None => self.denial(&request),
        };
        if request.is_from_page() {
            let answer = GivenAnswer {
                request: id,
                at: now,
                code,
            };
            answers.add(token, answer, now);
        }
        ConsentStep::Redirect(url)
    }

    fn authorization<'a>(
        &self,
        form: &'a Parameters,
        writes_enabled: bool,
    ) -> Result<AuthorizationRequest<'a>, ConsentStep<'a>> {
        // Until the redirect URI can be trusted, the person is told and stays here.
        let client = form
            .required("client_id")
            .ok()
            .and_then(Registration::from_id);
        let client = client.ok_or(ConsentStep::UnknownClient)?;
        let asked = form.single("redirect_uri").ok();
        let redirect_uri = asked
            .and_then(|asked| client.redirect(asked))
            .filter(|uri| self.allows_redirect(uri))
            .ok_or(ConsentStep::ForeignRedirect)?;

        let may_write = writes_enabled && asks_to_write(form.get("scope"));
        let request = AuthorizationRequest {
            client_name: client.display_name(),
            redirect_uri: redirect_uri.into(),
            choices: if may_write {
                &[Choice::Write, Choice::Propose, Choice::Read]
            } else {
                &[Choice::Read]
            },
            form,
        };
        match self.check_request(&request) {
            Ok(()) => Ok(request),
            Err(refusal) => Err(ConsentStep::Redirect(self.refuse(&request, refusal))),
        }
    }

    fn check_request(&self, request: &AuthorizationRequest) -> Result<(), Refusal> {
        for name in CARRIED.into_iter().filter(|name| *name != "resource") {
            request.form.single(name)?;
        }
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

    /// Returns the code. Only a static token consents.
    fn approve(
        &self,
        request: &AuthorizationRequest,
        token: Digest,
    ) -> Result<String, TokenProblem> {
        let holder = match self.static_tokens.identify(token) {
            Ok(Some(holder)) => holder,
            Ok(None) => return Err(TokenProblem::WrongToken),
            Err(error) => return Err(TokenProblem::Unreadable(error.to_string())),
        };
        let chosen = request.chosen();
        let may_write = chosen != Choice::Read && holder.rights != Rights::Read;
        let approval = Approval {
            id: format!("grant:{}", &secret::random()[..12]),
            actor: holder.actor,
            token,
            is_of_local_token: self.static_tokens.main.is_local
                && token == self.static_tokens.main.hash,
            may_write,
            proposes: may_write && (chosen == Choice::Propose || holder.rights == Rights::Propose),
            client: Digest::of(request.field("client_id")),
            client_name: request.client_name.clone(),
            redirect_uri: Some(request.redirect_uri.clone()),
            resource: self.resource.clone(),
        };
        let text = secret::random();
        let code = AuthorizationCode {
            text: text.clone(),
            is_spent: false,
            challenge: request.field("code_challenge").into(),
            chosen,
            approval,
        };
        locked(&self.codes).add(Some(token), code, self.clock.now());
        Ok(text)
    }

    /// The first answer's redirect, if the same token chose the same again and the code is unused.
    fn resume(
        &self,
        request: &AuthorizationRequest,
        first: &GivenAnswer,
        token: Digest,
    ) -> Option<String> {
        let text = first.code.as_ref()?;
        let mut codes = locked(&self.codes);
        let code = codes.find(self.clock.now(), |code| code.text == *text)?;
        let is_same = code.approval.token == token
            && code.chosen == request.chosen()
            && code.approval.redirect_uri.as_ref() == Some(&request.redirect_uri);
        (is_same && !code.is_spent).then(|| self.redirect(request, &[("code", text)]))
    }

    fn denial(&self, request: &AuthorizationRequest) -> String {
        let refusal = Refusal::new("access_denied", "The person declined.");
        self.refuse(request, refusal)
    }

    fn refuse(&self, request: &AuthorizationRequest, refusal: Refusal) -> String {
        let Refusal { error, description } = refusal;
        let fields = [("error", error), ("error_description", &description)];
        self.redirect(request, &fields)
    }

    fn redirect(&self, request: &AuthorizationRequest, fields: &[(&str, &str)]) -> String {
        let query = form_urlencoded::Serializer::new(String::new())
            .extend_pairs(fields)
            .extend_pairs(request.form.get("state").map(|state| ("state", state)))
            .append_pair("iss", &self.issuer.to_string())
            .finish();
        let uri = &request.redirect_uri;
        let separator = if uri.contains('?') { '&' } else { '?' };
        format!("{uri}{separator}{query}")
    }
}
