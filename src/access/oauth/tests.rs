//! What depends on the clock. `tests/server/oauth.rs` has the refusals over HTTP.

use std::time::Duration;

use super::*;
use crate::access::{Sessions, Tokens};
use crate::store::disk::Disk;
use crate::store::fake::{FakeClock, FakeDisk, Survivors};

const OWNER: &str = "the-owner-token-0123";
/// The example in RFC 7636.
const VERIFIER: &str = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk";
const CHALLENGE: &str = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM";

struct World {
    oauth: OAuth,
    clock: Arc<FakeClock>,
    disk: Arc<FakeDisk>,
    client: String,
}

fn start(disk: &Arc<FakeDisk>, clock: &Arc<FakeClock>, issuer: &str) -> OAuth {
    let vault = Vault::new(disk.clone(), clock.clone());
    OAuth::new(
        Url::parse(issuer).unwrap(),
        vec![],
        Arc::new(Keys::new(Digest::of(OWNER), &vault)),
        &vault,
    )
}

impl World {
    fn new() -> Self {
        let (disk, clock) = (FakeDisk::new(), FakeClock::new());
        let oauth = start(&disk, &clock, "https://design.example");
        let client = text(
            &oauth
                .register(br#"{"redirect_uris":["http://localhost/back"]}"#)
                .unwrap(),
            "client_id",
        );
        Self {
            oauth,
            clock,
            disk,
            client,
        }
    }

    fn form(&self, fields: &str) -> Form {
        Form::parse(format!("client_id={}&{fields}", self.client).as_bytes())
    }

    fn code(&self, token: &str) -> String {
        let form = self.form(&format!(
            "response_type=code&code_challenge_method=S256&code_challenge={CHALLENGE}"
        ));
        let url = self
            .oauth
            .approve(
                &self.oauth.authorization(&form).ok().unwrap(),
                Digest::of(token),
                false,
            )
            .unwrap();
        Form::parse(url.split_once('?').unwrap().1.as_bytes())
            .get("code")
            .unwrap()
            .into()
    }

    fn redeem(&self, code: &str) -> Result<Value, Refusal> {
        self.oauth.exchange(&self.form(&format!(
            "grant_type=authorization_code&code={code}&code_verifier={VERIFIER}"
        )))
    }

    fn grant(&self, token: &str) -> Value {
        self.redeem(&self.code(token)).unwrap()
    }

    fn refresh(&self, tokens: &Value) -> Result<Value, Refusal> {
        self.oauth.exchange(&self.form(&format!(
            "grant_type=refresh_token&refresh_token={}",
            text(tokens, "refresh_token")
        )))
    }

    fn admits(&self, tokens: &Value) -> bool {
        self.oauth
            .caller(Digest::of(&text(tokens, "access_token")))
            .is_some()
    }

    fn wait(&self, seconds: u64) {
        self.clock.advance(Duration::from_secs(seconds));
    }
}

fn text(value: &Value, name: &str) -> String {
    value[name].as_str().unwrap().into()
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
        let burst =
            [59, 59, 3000].map(|pause| (world.refresh(&first).unwrap(), world.wait(pause)).0);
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
    let named = Tokens::new(&Vault::new(world.disk.clone(), world.clock.clone()));
    let tokens = world.grant(
        &named
            .add(
                "anna".parse().unwrap(),
                false,
                Some(Duration::from_secs(60)),
            )
            .unwrap(),
    );
    assert!(world.admits(&tokens));
    world.wait(60);
    assert!(!world.admits(&tokens) && world.refresh(&tokens).is_err());
}

#[test]
fn a_grant_survives_a_power_cut_and_holds_for_its_resource_only() {
    let mut world = World::new();
    let tokens = world.grant(OWNER);
    let disk = world.disk.after_crash(Survivors::None);
    world.oauth = start(&disk, &world.clock, "https://other.example");
    assert!(!world.admits(&tokens) && world.refresh(&tokens).is_err());
    world.oauth = start(&disk, &world.clock, "https://design.example");
    assert!(world.admits(&tokens) && world.refresh(&tokens).is_ok());
}

#[test]
fn registrations_write_nothing_and_grants_are_bounded() {
    let world = World::new();
    assert!(
        world
            .disk
            .list(&crate::entry::RelPath::root())
            .unwrap()
            .is_empty()
    );
    let in_use = world.grant(OWNER);
    for _ in 0..205 {
        world.wait(1);
        world.grant(OWNER);
        if world.oauth.grants.all().unwrap().len() == 100 {
            world.refresh(&in_use).unwrap();
        }
    }
    assert_eq!(world.oauth.grants.all().unwrap().len(), 200);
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
