//! What depends on the clock or on a failing disk. `tests/server/oauth.rs` has the refusals over HTTP.

use std::io::ErrorKind;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;

use super::oauth::{Consent, Form, Grants, OAuth, Refusal, Settings, Step};
use super::{Access, AccessDir, Digest, Limits, LiveTokens, MainToken, Sessions, Tokens, Url};
use crate::entry::{Clock, RelPath};
use crate::library::{Caller, Rights, Scope, Secrets};
use crate::store::disk::Disk;
use crate::store::fake::{FakeClock, FakeDisk, Fault, Survivors};

const OWNER: &str = "the-owner-token-0123";
const ISSUER: &str = "https://design.example";
/// The example in RFC 7636.
const VERIFIER: &str = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk";
const CHALLENGE: &str = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM";

struct World {
    access: Access,
    clock: Arc<FakeClock>,
    disk: Arc<FakeDisk>,
    client: String,
}

fn open(dir: &Arc<AccessDir>, main: MainToken, issuer: &str) -> Access {
    let settings = Settings {
        issuer: Url::parse(issuer).unwrap(),
        more_redirects: Vec::new(),
    };
    Access::open(dir, main, Some(settings))
}

impl World {
    fn new() -> Self {
        let disk = FakeDisk::new();
        let clock = FakeClock::new();
        let dir = AccessDir::new(disk.clone(), clock.clone());
        let access = open(&dir, MainToken::configured(OWNER), ISSUER);
        let application = br#"{"redirect_uris":["http://localhost/back"]}"#;
        let registered = access.oauth.as_ref().unwrap().register(application);
        Self {
            access,
            clock,
            disk,
            client: text(&registered.unwrap(), "client_id"),
        }
    }

    fn dir(&self) -> Arc<AccessDir> {
        AccessDir::new(self.disk.clone(), self.clock.clone())
    }

    fn restart(&mut self, main: MainToken, issuer: &str) {
        self.disk = self.disk.after_crash(Survivors::None);
        self.access = open(&self.dir(), main, issuer);
    }

    fn oauth(&self) -> &OAuth {
        self.access.oauth.as_ref().unwrap()
    }

    fn add_token(&self, name: &str, limits: Limits) -> String {
        Tokens::new(&self.dir())
            .add(name.parse().unwrap(), limits)
            .unwrap()
    }

    fn for_a_minute(&self) -> Limits {
        Limits {
            expires_at: Some(self.clock.now().plus(Duration::from_secs(60))),
            ..Limits::default()
        }
    }

    fn form(&self, fields: &str) -> Form {
        Form::parse(format!("client_id={}&{fields}", self.client).as_bytes())
    }

    fn request(&self, fields: &str) -> Form {
        self.form(&format!(
            "response_type=code&code_challenge_method=S256&code_challenge={CHALLENGE}&{fields}"
        ))
    }

    /// More fields can follow the token.
    fn code(&self, token: &str) -> String {
        let form = self.request(&format!("token={token}"));
        let Step::Redirect(url) = self.oauth().answer(&form, true) else {
            panic!("the consent was not taken");
        };
        let answer = Form::parse(url.split_once('?').unwrap().1.as_bytes());
        answer.get("code").unwrap().into()
    }

    fn redeem(&self, code: &str) -> Result<Value, Refusal> {
        self.oauth().exchange(&self.form(&format!(
            "grant_type=authorization_code&code={code}&code_verifier={VERIFIER}"
        )))
    }

    fn grant(&self, token: &str) -> Value {
        self.redeem(&self.code(token)).unwrap()
    }

    fn refresh(&self, tokens: &Value) -> Result<Value, Refusal> {
        self.oauth().exchange(&self.form(&format!(
            "grant_type=refresh_token&refresh_token={}",
            text(tokens, "refresh_token")
        )))
    }

    fn caller(&self, token: &str) -> Option<Caller> {
        self.access.identify(Digest::of(token)).unwrap()
    }

    fn admits(&self, tokens: &Value) -> bool {
        self.caller(&text(tokens, "access_token")).is_some()
    }

    fn grant_count(&self) -> usize {
        Grants::new(&self.dir()).all().unwrap().len()
    }

    fn wait(&self, seconds: u64) {
        self.clock.advance(Duration::from_secs(seconds));
    }
}

fn text(value: &Value, name: &str) -> String {
    value[name].as_str().unwrap().into()
}

fn proposing() -> Limits {
    Limits {
        proposes: true,
        ..Limits::default()
    }
}

#[test]
fn a_code_lasts_two_minutes_and_an_access_token_an_hour() {
    let world = World::new();
    let (early, late) = (world.code(OWNER), world.code(OWNER));
    world.wait(119);
    let tokens = world.redeem(&early).unwrap();
    world.wait(1);
    assert_eq!(world.redeem(&late).unwrap_err().error, "invalid_grant");
    world.wait(3598);
    assert!(world.admits(&tokens));
    world.wait(1);
    assert!(!world.admits(&tokens));
    assert!(world.admits(&world.refresh(&tokens).unwrap()));
}

#[test]
fn any_answer_from_a_burst_of_refreshes_can_be_kept() {
    for kept in 0..3 {
        let world = World::new();
        let first = world.grant(OWNER);
        let burst = [59, 59, 3000].map(|pause| {
            let tokens = world.refresh(&first).unwrap();
            world.wait(pause);
            tokens
        });
        assert!(burst.iter().all(|tokens| world.admits(tokens)));
        assert!(world.admits(&world.refresh(&burst[kept]).unwrap()));
    }
}

#[test]
fn a_reuse_after_the_grace_ends_the_grant() {
    let world = World::new();
    let (first, other) = (world.grant(OWNER), world.grant(OWNER));
    let second = world.refresh(&first).unwrap();
    world.wait(121);
    let third = world.refresh(&second).unwrap();
    assert_eq!(world.refresh(&first).unwrap_err().error, "invalid_grant");
    assert!(!world.admits(&third) && world.refresh(&third).is_err());
    assert!(world.admits(&other));
}

#[test]
fn a_grant_dies_when_its_token_expires() {
    let world = World::new();
    let tokens = world.grant(&world.add_token("anna", world.for_a_minute()));
    assert!(world.admits(&tokens));
    world.wait(60);
    assert!(!world.admits(&tokens) && world.refresh(&tokens).is_err());
}

#[test]
fn a_grant_survives_a_power_cut_and_holds_for_its_resource_only() {
    let mut world = World::new();
    let tokens = world.grant(OWNER);
    world.restart(MainToken::configured(OWNER), "https://other.example");
    assert!(!world.admits(&tokens) && world.refresh(&tokens).is_err());
    world.restart(MainToken::configured(OWNER), ISSUER);
    assert!(world.admits(&tokens) && world.refresh(&tokens).is_ok());
}

#[test]
fn registrations_write_nothing_and_grants_are_bounded() {
    let world = World::new();
    assert!(world.disk.list(&RelPath::root()).unwrap().is_empty());
    let in_use = world.grant(OWNER);
    for round in 0..205 {
        world.wait(1);
        world.grant(OWNER);
        if round == 100 {
            world.refresh(&in_use).unwrap();
        }
    }
    assert_eq!(world.grant_count(), 200);
    assert!(world.admits(&in_use));
}

#[test]
fn a_sign_in_lasts_twelve_hours() {
    let clock = FakeClock::new();
    let sessions = Sessions::new(clock.clone());
    let cookie = sessions.begin(Digest::of(OWNER));
    assert_eq!(sessions.token(&cookie), Some(Digest::of(OWNER)));
    clock.advance(Sessions::LIFETIME);
    assert_eq!(sessions.token(&cookie), None);
}

#[test]
fn a_cookie_shows_an_earlier_sign_in_until_its_token_is_revoked() {
    let world = World::new();
    let anna = world.add_token("anna", world.for_a_minute());
    let begin = |token| Sessions::new(world.clock.clone()).begin(Digest::of(token));
    let cookies = [OWNER, &anna, "wrong"].map(begin);
    let known = || {
        cookies
            .each_ref()
            .map(|cookie| world.access.keys.has_signed_in(cookie))
    };
    world.wait(100_000);
    assert_eq!(known(), [true, true, false]);
    Tokens::new(&world.dir())
        .revoke(&"anna".parse().unwrap())
        .unwrap();
    assert_eq!(known(), [true, false, false]);
}

#[test]
fn a_grant_has_the_narrower_of_its_tokens_rights_and_the_choice() {
    use Rights::{Propose, Read, ReadScope, Write};
    let world = World::new();
    let projects = std::collections::BTreeSet::from(["a".parse().unwrap()]);
    for (name, read_only, proposes, expected) in [
        (
            "writer",
            false,
            false,
            [Write, Propose, ReadScope, ReadScope],
        ),
        (
            "proposer",
            false,
            true,
            [Propose, Propose, ReadScope, ReadScope],
        ),
        ("reader", true, false, [Read; 4]),
    ] {
        let limits = Limits {
            read_only,
            proposes,
            projects: Some(projects.clone()),
            expires_at: None,
        };
        let token = world.add_token(name, limits);
        for (choice, rights) in ["write", "propose", "read", "all"]
            .into_iter()
            .zip(expected)
        {
            let first = world.grant(&format!("{token}&access={choice}"));
            let renewed = world.refresh(&first).unwrap();
            let caller = world.caller(&text(&renewed, "access_token")).unwrap();
            assert_eq!(caller.rights, rights, "{name} chose {choice}");
            assert_eq!(caller.scope, Scope::Projects(projects.clone()));
        }
    }
}

#[test]
fn a_double_click_gives_one_code_and_a_way_on_while_that_is_open() {
    let world = World::new();
    let allow = format!("{OWNER}&once=true");
    let again = |fields: &str| {
        let form = world.request(&format!("token={fields}"));
        match world.oauth().answer(&form, true) {
            Step::Show(Consent::Answered {
                was_allowed: true,
                resume,
            }) => resume,
            _ => panic!("the request was answered twice"),
        }
    };
    let code = world.code(&allow);
    assert!(again(&allow).unwrap().contains(&code));
    for other in [
        "wrong&once=true",
        &format!("{allow}&deny=true"),
        &format!("{allow}&access=read"),
        &format!("{allow}&redirect_uri=http://localhost:9/back"),
    ] {
        assert_eq!(again(other), None, "{other}");
    }
    world.redeem(&code).unwrap();
    assert_eq!(again(&allow), None);
}

#[test]
fn only_a_rotation_ends_the_grants_of_the_main_token() {
    let mut world = World::new();
    let configured = world.grant(OWNER);
    world.restart(MainToken::local("first-local"), ISSUER);
    assert!(!world.admits(&configured));
    world.grant("first-local");
    assert_eq!(world.grant_count(), 2);
    world.restart(MainToken::local("second-local"), ISSUER);
    assert_eq!(world.grant_count(), 1);
    world.restart(MainToken::configured(OWNER), ISSUER);
    assert!(world.admits(&configured));
    world.restart(MainToken::configured("rotated"), ISSUER);
    world.restart(MainToken::configured(OWNER), ISSUER);
    assert!(!world.admits(&configured));
}

#[test]
fn a_failing_disk_does_not_spend_a_code() {
    let world = World::new();
    let code = world.code(OWNER);
    world
        .disk
        .fail_after(0, Fault::Unwritable(ErrorKind::StorageFull));
    assert!(world.redeem(&code).unwrap_err().is_our_fault());
    world.disk.mend();
    assert!(world.admits(&world.redeem(&code).unwrap()));
}

#[test]
fn a_revocation_that_is_cut_short_harms_no_other_token() {
    for steps in 0.. {
        let mut world = World::new();
        let [ben, anna, cem] =
            ["ben", "anna", "cem"].map(|name| world.add_token(name, proposing()));
        world.disk.fail_after(steps, Fault::Dead);
        let outcome = Tokens::new(&world.dir()).revoke(&"anna".parse().unwrap());
        let was_cut = world.disk.mend();
        world.disk = world.disk.after_crash(Survivors::Some(steps as u64));
        world.restart(MainToken::configured(OWNER), ISSUER);
        assert!(world.caller(&ben).is_some() && world.caller(&cem).is_some());
        assert!(outcome.is_err() || world.caller(&anna).is_none());
        if !was_cut {
            assert_eq!(outcome.unwrap().len(), 1);
            break;
        }
    }
}

#[test]
fn a_live_token_is_found_wherever_it_stands() {
    let world = World::new();
    let live = LiveTokens::new(&world.dir(), Some(OWNER.into()));
    let grant = world.grant(&format!("{OWNER}&access=propose"));
    let brief = world.add_token("brief", world.for_a_minute());
    let access = text(&grant, "access_token");
    for token in [
        OWNER,
        &world.dir().local_token().unwrap(),
        &world.add_token("anna", proposing()),
        &brief,
        &access,
        &text(&grant, "refresh_token"),
    ] {
        for place in ["{}", "Schlüssel: „{}“", "?a=Bearer%20{}", "cafe{}0123"] {
            assert!(live.are_in(&place.replace("{}", token)), "{place}");
        }
        assert!(!live.are_in(&format!("{} {}", &token[1..], Digest::of(token))));
    }
    world.wait(3600);
    assert!(!live.are_in(&format!("{brief} {access}")));
}

#[test]
fn a_pasted_token_may_come_with_its_header() {
    for pasted in [
        " a b\r\n",
        "Bearer a b",
        "bearer  a b",
        "Authorization: Bearer a b",
    ] {
        assert_eq!(Digest::of_pasted(pasted), Digest::of("a b"), "{pasted}");
    }
    assert_eq!(Digest::of_pasted("Bearerä"), Digest::of("Bearerä"));
}
