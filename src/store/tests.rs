//! Hand edits, the lock and the reserve, on a fake disk and clock.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use super::disk::{Disk, PLAIN};
use super::erase::{Erasure, Needle};
use super::fake::{FakeClock, FakeDisk, Fault};
use super::layout::{self, AUDIT, BASELINES, LOCK, MANIFEST};
use super::{Action, Health, RESERVE_BYTES, Reason, Seed, Store, verify};
use crate::entry::{EntryId, Error, Kind, Metadata, RelPath, Result, Revision, Target};

const FILE: &str = "documents/rules.md";

fn by_anna() -> Reason<'static> {
    Reason::new(Action::Update, "anna", "why")
}

struct Fixture {
    disk: Arc<FakeDisk>,
    clock: Arc<FakeClock>,
    store: Arc<Store>,
}

fn seed() -> Seed {
    let manifest = r#"[{"id": "rules", "kind": "document", "title": "Rules"}]"#;
    Seed::embedded(vec![(MANIFEST, manifest), (FILE, "seeded")].leak()).unwrap()
}

fn id(text: &str) -> EntryId {
    text.parse().unwrap()
}

impl Fixture {
    fn new() -> Self {
        let disk = FakeDisk::new();
        let clock = FakeClock::new();
        let store = Store::open(disk.clone(), clock.clone(), &seed()).unwrap();
        Self { disk, clock, store }
    }

    /// Like a store of format 1 that was never written to.
    fn without_kept_copies() -> Self {
        let fixture = Self::new();
        for (path, _) in fixture
            .disk
            .walk(&layout::path(BASELINES), &|_| true)
            .unwrap()
        {
            fixture.disk.remove(&path).unwrap();
        }
        let store = fixture.another_process();
        Self { store, ..fixture }
    }

    fn another_process(&self) -> Arc<Store> {
        Store::open(self.disk.clone(), self.clock.clone(), &seed()).unwrap()
    }

    fn read(&self, path: &str) -> String {
        let bytes = self.disk.read(&RelPath::trusted(path));
        String::from_utf8(bytes.unwrap_or_default()).unwrap()
    }

    fn edit(&self, path: &str, text: &str) {
        let path = RelPath::trusted(path);
        self.disk.truncate(&path, 0).unwrap();
        self.disk.write(&path, 0, text.as_bytes(), PLAIN).unwrap();
    }

    fn update(&self, text: &str) -> Result<()> {
        let writer = self.store.writer(&|| true)?;
        let catalog = writer.catalog_for(&id("rules"))?;
        let entry = catalog.get(&id("rules")).unwrap();
        let old = Some(entry.text().as_bytes());
        let mut batch = writer.batch();
        batch.put(&entry.meta, None, old, text.as_bytes(), by_anna())?;
        batch.commit()
    }

    fn create(&self, ids: impl Iterator<Item = String>) -> Result<()> {
        let writer = self.store.writer(&|| true)?;
        let mut batch = writer.batch();
        for name in ids {
            let meta = Metadata::new(id(&name), Kind::Document, name, String::new());
            batch.create(meta, "new", by_anna())?;
        }
        batch.commit()
    }

    /// Makes a request once the next scan of the files is due.
    fn request_later(&self) {
        self.clock.advance(Duration::from_secs(1));
        self.store.catalog();
    }

    /// One field of each audit line.
    fn logged(&self, field: &str) -> Value {
        let report = verify::verify(&*self.disk, &seed()).unwrap();
        assert_eq!(report.damage, [""; 0]);
        let log = self.read(AUDIT);
        let lines = log.lines().map(|line| line.parse::<Value>().unwrap());
        lines.map(|mut line| line[field].take()).collect()
    }
}

#[test]
fn the_clock_decides_when_a_hand_edit_is_seen() {
    let fixture = Fixture::new();
    let text = || fixture.store.catalog().entries()[0].text().to_owned();
    fixture.edit(FILE, "first");
    fixture.clock.advance(Duration::from_millis(999));
    assert_eq!(text(), "seeded");
    fixture.clock.advance(Duration::from_millis(1));
    assert_eq!(text(), "first");
    fixture.edit(FILE, "second");
    fixture.clock.step_back(Duration::from_secs(3600));
    assert_eq!(text(), "second");
}

#[test]
fn many_hand_edits_are_recorded_in_few_commits() {
    let fixture = Fixture::new();
    fixture.create((0..300).map(|n| format!("d{n}"))).unwrap();
    for n in 0..300 {
        fixture.edit(&format!("documents/d{n}.md"), "by hand");
    }
    // Each commit makes the lock file one byte longer.
    let commits_before = fixture.read(LOCK).len();
    fixture.clock.advance(Duration::from_secs(1));
    fixture.store.writer(&|| true).unwrap();
    assert_eq!(fixture.read(LOCK).len() - commits_before, 2);
    assert_eq!(
        fixture.logged("actor").as_array().unwrap()[300..],
        ["disk"; 300]
    );
}

#[test]
fn an_overtaken_write_is_in_the_history_below_the_hand_edit() {
    let fixture = Fixture::new();
    let other = fixture.another_process();
    fixture
        .disk
        .edit_at_commit(RelPath::trusted(FILE), b"by hand");
    assert_eq!(fixture.update("by anna"), Err(Error::Overtaken));

    let revisions = ["by anna", "by hand"].map(|text| Revision::of(text.as_bytes()));
    assert_eq!(fixture.logged("toRevision"), json!(revisions));
    assert_eq!(fixture.logged("actor"), json!(["anna", "disk"]));
    assert_eq!(other.catalog().entries()[0].text(), "by hand");
    let saved = other.snapshot(&Target::from(&id("rules")), revisions[0]);
    assert_eq!(saved.unwrap().unwrap().content, b"by anna");
}

#[test]
fn a_new_entry_outlasts_a_hand_edit_that_overtakes_its_row() {
    let fixture = Fixture::new();
    let edited = fixture.read(MANIFEST).replace("Rules", "Regeln");
    fixture
        .disk
        .edit_at_commit(layout::path(MANIFEST), edited.as_bytes());
    let outcome = fixture.create(["new".into()].into_iter());
    assert_eq!(outcome, Err(Error::Overtaken));

    let catalog = fixture.another_process().catalog();
    let titles = catalog.entries().iter().map(|entry| &entry.meta.title);
    assert_eq!(Vec::from_iter(titles), ["Regeln", "new"]);
    assert_eq!(fixture.logged("actor"), json!(["anna", "disk"]));
}

#[test]
fn a_store_with_no_kept_copies_records_what_a_process_saw_change() {
    let fixture = Fixture::without_kept_copies();
    fixture.edit(FILE, "by hand");
    fixture.edit(MANIFEST, &fixture.read(MANIFEST).replace("Rules", "Regeln"));
    fixture.request_later();
    assert_eq!(
        fixture.logged("metadata"),
        json!([null, { "title": { "from": "Rules", "to": "Regeln" } }])
    );
    assert_eq!(
        fixture.logged("fromRevision")[0],
        json!(Revision::of(b"seeded"))
    );
}

#[test]
fn metadata_that_an_earlier_release_wrote_keeps_its_author() {
    let fixture = Fixture::new();
    let copy = layout::baseline_manifest();
    let untouched = fixture.read(copy.as_str());
    let writer = fixture.store.writer(&|| true).unwrap();
    let entry = writer.catalog().entries()[0].clone();
    let mut new = entry.meta.details();
    new.core = true;
    let mut batch = writer.batch();
    batch.set_details(&entry, &new, by_anna()).unwrap();
    batch.commit().unwrap();
    fixture.edit(copy.as_str(), &untouched);

    fixture.another_process();
    assert_eq!(fixture.logged("actor"), json!(["anna"]));
    assert!(fixture.read(copy.as_str()).contains("core"));
}

#[test]
fn a_running_process_does_not_save_what_another_erased() {
    let fixture = Fixture::without_kept_copies();
    for text in ["seeded", "Rules"] {
        let erasure = Erasure::Text(Needle::new(text).unwrap());
        fixture.another_process().erase(&erasure, "anna").unwrap();
        fixture.request_later();
    }
    assert_eq!(fixture.logged("action"), json!(["erase", "erase"]));
    assert_eq!(fixture.store.catalog().entries()[0].text(), "[erased]");
}

#[test]
fn only_a_write_that_waits_is_dropped_when_its_client_leaves() {
    let fixture = Fixture::new();
    let _first = fixture.store.writer(&|| false).unwrap();
    assert_eq!(
        fixture.store.writer(&|| false).err(),
        Some(Error::Abandoned)
    );
}

#[test]
fn below_the_reserve_writes_stop_and_erasing_works() {
    let fixture = Fixture::new();
    fixture.disk.set_room(RESERVE_BYTES);
    fixture.update("fits").unwrap();
    assert_eq!(fixture.store.health(), Health::Ok);

    fixture.disk.set_room(RESERVE_BYTES - 1);
    let refusal = fixture.update("too much").unwrap_err();
    assert!(refusal.to_string().contains("128 MiB"), "{refusal}");
    assert_eq!(fixture.store.health().name(), "disk_full");
    assert_eq!(fixture.read(FILE), "fits");
    let history = Erasure::History { keep: 0, id: None };
    let report = fixture.store.erase(&history, "anna").unwrap();
    assert_eq!(report.removed.len(), 1);

    fixture.disk.set_room(RESERVE_BYTES);
    fixture.update("fits again").unwrap();
}

fn erase_text(store: &Store, text: &str) -> Result<()> {
    let erasure = Erasure::Text(Needle::new(text)?);
    store.erase(&erasure, "anna").map(drop)
}

#[test]
fn a_write_that_waited_for_an_erase_is_told_so() {
    let fixture = Fixture::new();
    let refusal = || fixture.store.lock(Duration::ZERO, &|| true).err();
    let _eraser = fixture.store.writer(&|| true).unwrap();
    assert_eq!(refusal(), Some(Error::Busy { seconds: 0 }));
    super::rewrite::Rewrite::begin(&*fixture.disk).unwrap();
    assert_eq!(refusal(), Some(Error::Erasing { seconds: 0 }));
}

#[test]
fn a_hand_edit_before_an_erases_commit_stops_it() {
    let mut refusals = 0;
    for step in 0.. {
        let fixture = Fixture::new();
        let disk = fixture.disk.clone();
        fixture.disk.interrupt_after(step, move || {
            disk.write(&RelPath::trusted(FILE), 6, b" by hand", PLAIN)
                .unwrap();
        });
        let outcome = erase_text(&fixture.store, "seeded");
        if !fixture.disk.was_interrupted() {
            break;
        }
        if let Err(refusal) = outcome {
            assert!(refusal.to_string().contains("edited by hand"), "{refusal}");
            assert_eq!(fixture.read(FILE), "seeded by hand");
            refusals += 1;
        }
    }
    assert!(refusals > 0);
}

#[test]
fn a_hand_edit_after_an_erase_was_cut_short_is_kept() {
    for (file, text) in [(FILE, "seeded"), (MANIFEST, "Rules")] {
        let mut moved_aside = 0;
        for step in 0.. {
            let fixture = Fixture::new();
            fixture.disk.fail_after(step, Fault::Dead);
            let _ = erase_text(&fixture.store, text);
            if !fixture.disk.mend() {
                break;
            }
            let edited = fixture.read(file) + "  ";
            fixture.edit(file, &edited);
            fixture.another_process();
            if fixture.read(file) != edited {
                assert_eq!(
                    fixture.read(&format!("{file}.edited~")),
                    edited,
                    "at {step}"
                );
                assert!(fixture.read(file).contains("[erased]"), "at {step}");
                moved_aside += 1;
            }
        }
        assert!(moved_aside > 0);
    }
}

#[test]
fn an_erase_during_verify_is_no_damage() {
    for step in 0.. {
        let fixture = Fixture::new();
        fixture.update("later").unwrap();
        let store = fixture.store.clone();
        let erase = move || erase_text(&store, "seeded").unwrap();
        fixture.disk.interrupt_after(step, erase);
        let report = verify::verify(&*fixture.disk, &seed()).unwrap();
        assert_eq!(report.damage, [""; 0], "at {step}");
        if !fixture.disk.was_interrupted() {
            break;
        }
    }
}

#[test]
fn a_write_that_panics_leaves_the_store_in_doubt_until_it_is_settled() {
    let mut in_doubt = 0;
    for step in 0.. {
        let fixture = Fixture::new();
        // Unlike `panic!`, this prints nothing.
        let panic = || resume_unwind(Box::new(()));
        fixture.disk.interrupt_after(step, panic);
        let _ = catch_unwind(AssertUnwindSafe(|| fixture.update("new")));
        if !fixture.disk.was_interrupted() {
            break;
        }
        if fixture.store.health() == Health::InDoubt {
            fixture.request_later();
            assert_eq!(fixture.store.health(), Health::Ok);
            let catalog = fixture.store.catalog();
            assert_eq!(catalog.entries()[0].text(), fixture.read(FILE));
            in_doubt += 1;
        }
    }
    assert!(in_doubt > 0);
}

#[test]
fn a_request_leaves_a_mass_of_hand_edits_to_another_thread() {
    let fixture = Fixture::new();
    fixture.create((0..50).map(|n| format!("d{n}"))).unwrap();
    for n in 0..50 {
        fixture.edit(&format!("documents/d{n}.md"), "by hand");
    }
    let (sender, receiver) = mpsc::channel();
    let tell_thread = move || sender.send(thread::current().id()).unwrap();
    // After the request's scan, and before the edits are recorded.
    fixture.disk.interrupt_after(600, tell_thread);
    fixture.request_later();
    let recorder = receiver.recv_timeout(Duration::from_secs(10)).unwrap();
    assert_ne!(recorder, thread::current().id());
}

#[test]
fn one_failure_does_not_keep_every_hand_edit_from_being_recorded() {
    for step in 0.. {
        let fixture = Fixture::new();
        fixture.create(["other".into()].into_iter()).unwrap();
        fixture.edit(FILE, "by hand");
        fixture.edit("documents/other.md", "by hand");
        fixture.clock.advance(Duration::from_secs(1));
        fixture.disk.fail_after(step, Fault::Once);
        let may_write = fixture.store.writer(&|| true).is_ok();
        if !fixture.disk.mend() {
            break;
        }
        let is_recorded = fixture.read(AUDIT).contains("by hand");
        assert!(is_recorded || !may_write, "at {step}");
    }
}

#[test]
fn a_request_does_not_wait_for_the_scan_of_another() {
    let fixture = Fixture::new();
    let store = fixture.store.clone();
    // Within the scan.
    fixture.disk.interrupt_after(5, move || {
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || sender.send(store.catalog()));
        assert!(receiver.recv_timeout(Duration::from_secs(10)).is_ok());
    });
    fixture.request_later();
    assert!(fixture.disk.was_interrupted());
}
