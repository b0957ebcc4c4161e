//! One write of every kind, for the crash sweeps.

use super::*;
use crate::library::erase::{Erasure, Needle};
use crate::store::Action;
use crate::text::edit::Replacement;

pub type Step = fn(&Library) -> Result<()>;

pub struct Case {
    pub name: &'static str,
    pub before: &'static [Step],
    pub write: Step,
}

const fn case(name: &'static str, before: &'static [Step], write: Step) -> Case {
    Case {
        name,
        before,
        write,
    }
}

/// Whatever an erase removes has this in it, and nothing else does.
pub const SECRET: &str = "hunter2";
pub const UPDATED: &str = "one\n2\nthree\n";
const FILE: &str = "a/b.md";

pub const UPDATE: Step = |library| update(library, target("rules", None), RULES, UPDATED);
pub const ADD_FILE: Step = |library| add_file(library, FILE, "why");
const LEAK: Step = |library| update(library, target("build", None), "Build.\n", SECRET);
const RETRACT: Step = |library| update(library, target("build", None), SECRET, "Build again.\n");
const LEAK_IN_NAME: Step = |library| add_file(library, "hunter2/key.md", SECRET);

pub const CASES: [Case; 18] = [
    case("proposal", &[], propose),
    case("accepted proposal", &[propose], accept),
    case("rejected proposal", &[propose], reject),
    case("erased text", &[LEAK, RETRACT, LEAK_IN_NAME], |library| {
        erase(library, Erasure::Text(Needle::new(SECRET)?))
    }),
    case("erased entry", &[LEAK, LEAK_IN_NAME, UPDATE], |library| {
        erase(library, Erasure::Entry("build".parse()?))
    }),
    case("erased history", &[LEAK, RETRACT], |library| {
        erase(library, Erasure::History { keep: 0, id: None })
    }),
    case("first update", &[], UPDATE),
    case("merged update", &[UPDATE], merge),
    case("edit", &[ADD_FILE], edit),
    case("restore", &[UPDATE], restore),
    case("new skill", &[], |library| create(library, Kind::Skill)),
    case("new document", &[UPDATE], |library| {
        create(library, Kind::Document)
    }),
    case("metadata", &[], archive),
    case("new skill file", &[], ADD_FILE),
    case("replaced skill file", &[ADD_FILE], |library| {
        update(library, target("build", Some(FILE)), "old", "new")
    }),
    case("removed skill file", &[ADD_FILE], remove_file),
    case("imported skill", &[], |library| import(library, "new")),
    case("import over a skill", &[ADD_FILE], |library| {
        import(library, "build")
    }),
];

fn update(library: &Library, target: Target, old: &str, new: &str) -> Result<()> {
    anna(library).update(&intent(target, old), new).map(drop)
}

fn merge(library: &Library) -> Result<()> {
    let mut intent = intent(target("rules", None), RULES);
    intent.merge = true;
    anna(library).update(&intent, "one\ntwo\n3\n").map(drop)
}

fn edit(library: &Library) -> Result<()> {
    let intent = intent(target("rules", None), RULES);
    let edit = Replacement {
        old: "one",
        new: "1",
        everywhere: false,
    };
    anna(library).edit(&intent, &[edit], "four").map(drop)
}

fn restore(library: &Library) -> Result<()> {
    let intent = intent(target("rules", None), UPDATED);
    let seeded = Revision::of(RULES.as_bytes());
    anna(library).restore(&intent, seeded).map(drop)
}

fn create(library: &Library, kind: Kind) -> Result<()> {
    let meta = meta("new", kind);
    anna(library).create(meta, "text", None).map(drop)
}

fn archive(library: &Library) -> Result<()> {
    let mut intent = intent(target("rules", None), "");
    intent.expected = anna(library).entry(&intent.target.id)?.meta.revision();
    let patch = MetadataPatch {
        archived: Some(true),
        ..MetadataPatch::default()
    };
    anna(library).update_metadata(&intent, patch).map(drop)
}

fn add_file(library: &Library, name: &str, summary: &str) -> Result<()> {
    let file = target("build", Some(name));
    let written = anna(library).write_skill_file(file, b"old", None, summary.parse()?);
    written.map(drop)
}

fn remove_file(library: &Library) -> Result<()> {
    let door = anna(library);
    let skill = door.entry(&"build".parse()?)?;
    let writer = door.writer()?;
    let mut batch = writer.batch();
    let reason = door.reason(Action::Restore, "why");
    batch.remove(&skill.meta, &FILE.parse()?, b"old", reason)?;
    batch.commit()
}

fn propose(library: &Library) -> Result<()> {
    let chat = Caller::new("chat", Rights::Propose, Scope::All);
    let intent = intent(target("rules", None), RULES);
    library.door(&chat).update(&intent, "proposed").map(drop)
}

fn accept(library: &Library) -> Result<()> {
    let proposals = anna(library).proposals()?;
    anna(library).accept(&proposals[0].id, None, None).map(drop)
}

fn reject(library: &Library) -> Result<()> {
    let proposals = anna(library).proposals()?;
    anna(library).reject(&proposals[0].id, "no".parse()?)
}

fn erase(library: &Library, erasure: Erasure) -> Result<()> {
    library.erase(&erasure, "anna").map(drop)
}

pub fn import(library: &Library, id: &str) -> Result<()> {
    let files = vec![ImportFile {
        path: "a/b.md".parse()?,
        bytes: vec![0xff, 0],
        executable: true,
    }];
    let item = ImportItem {
        meta: meta(id, Kind::Skill),
        text: "imported".into(),
        files,
        exported: None,
    };
    anna(library)
        .import(
            &[item],
            ImportOptions {
                update: true,
                force: true,
                ..ImportOptions::default()
            },
        )?
        .remove(0)
        .map(drop)
}
