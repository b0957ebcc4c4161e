//! The JSON-RPC entry point, on a fresh store: any lines get answers that are each one line of JSON.
#![no_main]

#[path = "../../../src/access/mod.rs"]
mod access;
#[path = "../../../src/entry/mod.rs"]
mod entry;
#[path = "../../../src/library/mod.rs"]
mod library;
#[path = "../../../src/mcp/mod.rs"]
mod mcp;
#[path = "../../../src/store/mod.rs"]
mod store;

use std::sync::Arc;

use access::{Caller, Rights};
use mcp::{Envelope, Incoming, Options, Reply, Server, Version};
use store::fake::{FakeClock, FakeDisk};
use store::{Seed, Store};

const SEED: &[(&str, &str)] = &[
    (
        "manifest.json",
        r#"[{"id":"a","kind":"document","core":true},{"id":"s","kind":"skill"}]"#,
    ),
    (
        "documents/a.md",
        "# Übergabe\r\neins\r\n## Hero\r\n#0a84ff zwei\r\n",
    ),
    ("skills/s/SKILL.md", ""),
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (disk, seed) = (FakeDisk::new(), Seed::embedded(SEED).unwrap());
    let library =
        library::Library::new(Store::open(disk.clone(), FakeClock::new(), &seed).unwrap());
    let server = Server::new(
        Arc::new(library),
        Options {
            writes_enabled: true,
            research_url: Some(String::new()),
        },
    );
    let caller = Caller {
        actor: "fuzz".into(),
        rights: Rights::Write,
    };
    // Shorthands for the two revisions, which no fuzzer would guess.
    let expand = |line: &[u8]| -> Vec<u8> {
        let revision = |at: usize| {
            entry::Revision::of(SEED[at].1.as_bytes())
                .to_string()
                .into_bytes()
        };
        line.iter()
            .flat_map(|byte| {
                "%&".bytes()
                    .position(|short| short == *byte)
                    .map_or(vec![*byte], |at| revision(at + 1))
            })
            .collect()
    };
    for line in bytes.split(|byte| *byte == b'\n').map(expand) {
        let answer = match server.handle(
            &Incoming::parse(&line),
            &caller,
            Envelope::Stdio(Version::default()),
        ) {
            Reply::Silence => continue,
            Reply::Message(response) => response.parts().concat(),
            Reply::Listen(subscription) => subscription.first_message(),
        };
        assert!(!answer.contains(['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}']));
        serde_json::from_str::<serde::de::IgnoredAny>(&answer).unwrap();
    }
    assert_eq!(
        store::verify::verify(&*disk, &seed).unwrap().damage,
        [""; 0]
    );
});
