//! OAuth: consent, codes and grants.

use std::io::ErrorKind;

use super::*;
use crate::entry::RelPath;
use crate::library::{Rights, Scope};
use crate::store::disk::Disk;
use crate::store::fake::Fault;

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
        let limits = TokenLimits {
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
            ConsentStep::Answered {
                was_allowed: true,
                resume,
            } => resume,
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
