//! One history for an entry, and taking a change back.

use std::sync::mpsc;
use std::thread;

use super::*;
use crate::entry::{Error, Stale};
use crate::library::history::{ChangeFilter, ChangeId, Event};
use crate::store::disk::{Disk, PLAIN};
use crate::store::layout;

fn last_change(door: Door) -> ChangeId {
    let mut recent = door.changes(&ChangeFilter::default(), None, 1).unwrap();
    recent.items.remove(0).id
}

fn update(door: Door, old: &str, new: &str) -> ChangeId {
    door.update(&intent(target("rules", None), old), new)
        .unwrap();
    last_change(door)
}

fn retitle(door: Door, title: &str, core: Option<bool>) -> ChangeId {
    let rules = target("rules", None);
    let expected = door.entry(&rules.id).unwrap().meta.revision();
    let patch = MetadataPatch {
        title: title.parse().ok(),
        core,
        ..MetadataPatch::default()
    };
    door.update_metadata(
        &Intent {
            expected,
            ..intent(rules, "")
        },
        patch,
    )
    .unwrap();
    last_change(door)
}

fn take_back(door: Door, change: &ChangeId) -> Result<Written> {
    door.take_back(change, "why".parse().unwrap())
}

#[test]
fn one_change_is_taken_back_and_the_later_ones_stay() {
    let library = open(&FakeDisk::new()).unwrap();
    let door = anna(&library);
    let first = update(door, RULES, "ONE\ntwo\nthree\n");
    let second = update(door, "ONE\ntwo\nthree\n", "ONE\ntwo\nTHREE\n");
    assert!(take_back(door, &first).unwrap().changed);
    assert!(!take_back(door, &first).unwrap().changed);
    update(door, "one\ntwo\nTHREE\n", "one\ntwo\n3\n");
    let Err(Error::Conflict(conflict)) = take_back(door, &second) else {
        panic!("no conflict")
    };
    assert!(matches!(conflict.cause, Stale::Unmergeable(_)));
}

#[test]
fn an_earlier_append_is_taken_back_once() {
    for (bad, good) in [("\n## Bad\nno\n", "\n## Good\nyes\n"), ("- ok\n", "- ok\n")] {
        let library = open(&FakeDisk::new()).unwrap();
        let door = anna(&library);
        let with_bad = [RULES, bad].concat();
        let first = update(door, RULES, &with_bad);
        update(door, &with_bad, &[&with_bad, good].concat());
        let rules = target("rules", None);
        let current = door.bytes(&rules, None).unwrap();
        let promised = door.without_change(&door.change(&first).unwrap(), &rules, &current);
        assert!(take_back(door, &first).unwrap().changed);
        assert!(!take_back(door, &first).unwrap().changed);
        let stored = door.bytes(&rules, None).unwrap();
        assert_eq!(stored, [RULES, good].concat().as_bytes());
        assert_eq!(Ok(stored), promised.unwrap());
    }
}

#[test]
fn metadata_is_taken_back_field_by_field_and_a_creation_by_archiving() {
    let library = open(&FakeDisk::new()).unwrap();
    let door = anna(&library);
    let demotion = retitle(door, "", Some(false));
    let first_title = retitle(door, "First", None);
    retitle(door, "Second", None);
    take_back(door, &demotion).unwrap();
    let rules = door.entry(&"rules".parse().unwrap()).unwrap();
    assert_eq!((rules.meta.core, &*rules.meta.title), (true, "Second"));
    assert!(matches!(
        take_back(door, &first_title),
        Err(Error::Conflict(_))
    ));

    let created = door
        .create(meta("new", Kind::Document), "text", None)
        .unwrap();
    take_back(door, &last_change(door)).unwrap();
    assert!(door.entry(&created.target.id).unwrap().meta.archived);
}

#[test]
fn a_missing_record_is_a_gap_and_nobody_else_gets_the_credit() {
    let disk = FakeDisk::new();
    let library = open(&disk).unwrap();
    let door = anna(&library);
    update(door, RULES, "a");
    let audit = layout::path(layout::AUDIT);
    let first_line = disk.read(&audit).unwrap();
    update(door, "a", "b");
    disk.remove(&audit).unwrap();
    disk.write(&audit, 0, &first_line, PLAIN).unwrap();
    update(door, "b", "c");

    let name = |revision: Option<Revision>| {
        let texts = ["a", "b", "c", RULES];
        texts
            .into_iter()
            .find(|text| revision == Some(Revision::of(text.as_bytes())))
            .map_or("", |text| &text[..1])
    };
    let events = door
        .timeline(&"rules".parse().unwrap(), None, 10)
        .unwrap()
        .items;
    let told = events.iter().map(|event| match event {
        Event::Change(change) => format!("{}>{}", name(change.from), name(change.to)),
        Event::Gap { from, to, .. } => format!("{}?{}", name(Some(*from)), name(Some(*to))),
        Event::Beginning(_, origin) => format!("{origin:?}"),
        Event::Version(version) => name(Some(version.revision)).into(),
    });
    assert_eq!(
        told.collect::<Vec<_>>(),
        ["b>c", "a?b", "o>a", "Unrecorded"]
    );
}

#[test]
fn a_version_that_the_log_does_not_name_ends_the_timeline() {
    let disk = FakeDisk::new();
    update(anna(&open(&disk).unwrap()), RULES, "a");
    disk.remove(&layout::path(layout::AUDIT)).unwrap();

    let library = open(&disk).unwrap();
    let timeline = anna(&library).timeline(&"rules".parse().unwrap(), None, 10);
    let Some(Event::Version(version)) = timeline.unwrap().items.pop() else {
        panic!("no version")
    };
    assert_eq!(version.revision, Revision::of(RULES.as_bytes()));
}

#[test]
fn two_changes_that_the_old_server_gave_one_time_are_told_apart() {
    let disk = FakeDisk::new();
    update(anna(&open(&disk).unwrap()), RULES, "a");
    let audit = layout::path(layout::AUDIT);
    let first = String::from_utf8(disk.read(&audit).unwrap()).unwrap();
    let both = first.clone() + &first.replace("why", "again");
    disk.remove(&audit).unwrap();
    disk.write(&audit, 0, both.as_bytes(), PLAIN).unwrap();

    let library = open(&disk).unwrap();
    let door = anna(&library);
    let listed = door.changes(&ChangeFilter::default(), None, 10).unwrap();
    let found = listed.items.iter().map(|one| door.change(&one.id).unwrap());
    let summaries: Vec<String> = found.map(|change| change.credit().summary).collect();
    assert_eq!(summaries, ["again", "why"]);
}

#[test]
fn a_version_that_goes_while_a_restore_waits_is_not_brought_back() {
    let disk = FakeDisk::new();
    let library = open(&disk).unwrap();
    update(anna(&library), RULES, "clean");
    let rules = target("rules", None);
    let (tell, told) = mpsc::channel();
    // Asked only while the restore waits for the lock.
    let waiting = Caller::unlimited("anna").while_waiting(move || tell.send(()).is_ok());
    let restore = || {
        library.door(&waiting).restore(
            &intent(rules.clone(), "clean"),
            Revision::of(RULES.as_bytes()),
        )
    };
    let restored = thread::scope(|scope| {
        let lock = library.store.writer(&|| true).unwrap();
        let restoring = scope.spawn(restore);
        told.recv().unwrap();
        for (snapshot, _) in disk.walk(&layout::history(&rules), &|_| true).unwrap() {
            disk.remove(&snapshot).unwrap();
        }
        drop(lock);
        restoring.join().unwrap()
    });
    assert!(
        matches!(restored, Err(Error::UnknownRevision { .. })),
        "{restored:?}"
    );
}
