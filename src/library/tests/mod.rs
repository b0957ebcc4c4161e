//! The use cases on a fake disk.

mod crashes;
mod importing;
mod links;
mod model;
mod review;
mod search;
mod undo;
mod writes;

use std::sync::LazyLock;

use super::import::*;
use super::*;
use crate::entry::{Kind, Metadata, Result, Revision, Target};
use crate::store::Seed;
use crate::store::fake::{FakeClock, FakeDisk};

const RULES: &str = "one\ntwo\nthree\n";

static ANNA: LazyLock<Caller> = LazyLock::new(|| Caller::unlimited("anna"));

fn anna(library: &Library) -> Door<'_> {
    library.door(&ANNA)
}

fn seed() -> Seed {
    const MANIFEST: &str =
        r#"[{"id": "rules", "kind": "document", "core": true}, {"id": "build", "kind": "skill"}]"#;
    Seed::embedded(&[
        ("manifest.json", MANIFEST),
        ("documents/rules.md", RULES),
        ("skills/build/SKILL.md", "Build.\n"),
    ])
    .unwrap()
}

fn open(disk: &Arc<FakeDisk>) -> Result<Library> {
    Store::open(disk.clone(), FakeClock::new(), &seed()).map(Library::new)
}

fn target(id: &str, file: Option<&str>) -> Target {
    Target::new(id.parse().unwrap(), file.map(|file| file.parse().unwrap()))
}

/// Builds on the version that had this text.
fn intent(target: Target, base: &str) -> Intent {
    Intent {
        target,
        expected: Revision::of(base.as_bytes()),
        merge: false,
        summary: "why".parse().unwrap(),
    }
}

fn meta(id: &str, kind: Kind) -> Metadata {
    Metadata::new(id.parse().unwrap(), kind, "Title".into(), "About".into())
}
