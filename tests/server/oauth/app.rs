//! An OAuth client, and the person who consents to it.

use crate::support::*;

pub const ISSUER: &str = "https://design.example";
pub const ON: [(&str, &str); 2] = [
    ("LS_DESIGN_OAUTH_ENABLED", "true"),
    ("LS_DESIGN_PUBLIC_URL", ISSUER),
];
pub const BACK: &str = "https://claude.ai/api/mcp/auth_callback";
/// The example in RFC 7636.
pub const VERIFIER: &str = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk";
pub const CHALLENGE: &str = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM";

pub struct App<'a> {
    pub server: &'a TestServer,
    pub id: Value,
}

pub fn encoded(fields: Value) -> String {
    let pairs = fields
        .as_object()
        .unwrap()
        .iter()
        .filter_map(|(name, value)| Some((name, value.as_str()?)));
    form_urlencoded::Serializer::new(String::new())
        .extend_pairs(pairs)
        .finish()
}

pub fn register(server: &TestServer, application: Value) -> Reply {
    server.http("POST /oauth/register", &[], &application.to_string())
}

/// The fields that the browser is sent back with.
pub fn answer(reply: &Reply) -> Value {
    let (target, query) = reply.header("Location").unwrap().split_once('?').unwrap();
    assert_eq!((reply.status, target), (303, BACK));
    let fields = Value::from_iter(form_urlencoded::parse(query.as_bytes()).into_owned());
    assert_eq!(
        (&fields["iss"], &fields["state"]),
        (&json!(ISSUER), &json!("a&b\r\n"))
    );
    fields
}

#[track_caller]
pub fn assert_error(reply: Reply, error: &str) {
    assert_eq!((reply.status, &reply.json()["error"]), (400, &json!(error)));
}

impl<'a> App<'a> {
    pub fn new(server: &'a TestServer, name: &str) -> Self {
        Self {
            server,
            id: register(
                server,
                json!({ "client_name": name, "redirect_uris": [BACK] }),
            )
            .json()["client_id"]
                .take(),
        }
    }

    pub fn query(&self, more: Value) -> String {
        let usual = json!({
            "response_type": "code", "client_id": self.id, "redirect_uri": BACK, "state": "a&b\r\n", "scope": "openid",
            "code_challenge": CHALLENGE, "code_challenge_method": "S256", "resource": "HTTPS://Design.Example:443/mcp/",
        });
        encoded(merged(usual, more))
    }

    pub fn ask(&self, more: Value) -> Reply {
        self.server
            .get(&format!("/oauth/authorize?{}", self.query(more)))
    }

    pub fn consent(&self, more: Value) -> Reply {
        self.server.http(
            "POST /oauth/authorize",
            &[("Origin", ISSUER)],
            &self.query(merged(json!({ "token": TOKEN }), more)),
        )
    }

    pub fn exchange(&self, fields: Value) -> Reply {
        self.server.http(
            "POST /oauth/token",
            &[],
            &encoded(merged(json!({ "client_id": self.id }), fields)),
        )
    }

    pub fn redeem(&self, consent: &Reply, more: Value) -> Reply {
        let usual = json!({ "grant_type": "authorization_code", "code": answer(consent)["code"], "code_verifier": VERIFIER, "redirect_uri": BACK });
        self.exchange(merged(usual, more))
    }

    pub fn grant(&self, more: Value) -> Value {
        self.redeem(&self.consent(more), json!({})).json()
    }

    pub fn refresh(&self, tokens: &Value) -> Reply {
        self.exchange(
            json!({ "grant_type": "refresh_token", "refresh_token": tokens["refresh_token"] }),
        )
    }

    pub fn client(&self, tokens: &Value) -> Client {
        self.server.client(&text(&tokens["access_token"]))
    }

    #[track_caller]
    pub fn assert_dead(&self, tokens: &Value) {
        assert_eq!(self.client(tokens).status(), 401);
        assert_error(self.refresh(tokens), "invalid_grant");
    }
}
