//! Seeded properties: random operations against a simple model, and any text as an id or a path.

use std::collections::BTreeMap;
use std::path::{Component, Path};
use std::time::Duration;

use super::*;
use crate::entry::{EntryId, RelPath};

use crate::store::fake::{Dice, Survivors};

pub fn any_text(dice: &mut Dice, pieces: usize) -> String {
    const PIECES: [&str; 32] = [
        "a",
        "z9",
        "-",
        "/",
        "..",
        ".",
        "\\",
        " ",
        "\n",
        "\r\n",
        "\0",
        "\"",
        "#",
        "ü",
        "u\u{308}",
        "\u{308}",
        "ß",
        "İ",
        "ﬃ",
        "\u{ad}",
        "\u{feff}",
        "\u{2028}",
        "漢字",
        "😀",
        "ﷺ",
        "Ａ",
        "hero",
        "Übergabe",
        "16px",
        "--",
        "%2e",
        "\u{202e}",
    ];
    let piece = |dice: &mut Dice| match dice.below(8) {
        0 => char::from_u32(dice.below(0x11000) as u32)
            .unwrap_or('x')
            .to_string(),
        _ => dice.pick(&PIECES).to_string(),
    };
    (0..dice.below(pieces + 1)).map(|_| piece(dice)).collect()
}

#[test]
fn ids_and_paths_never_leave_their_folder() {
    let (mut dice, mut accepted) = (Dice(1), [0, 0]);
    for _ in 0..50_000 {
        let text = any_text(&mut dice, 5);
        for id in text
            .parse::<EntryId>()
            .into_iter()
            .chain([EntryId::for_name(&text)])
        {
            let id = id.as_str();
            assert!(
                id.len() <= 81
                    && !id.starts_with('-')
                    && id
                        .trim_matches(|c| matches!(c, 'a'..='z' | '0'..='9' | '-'))
                        .is_empty()
            );
            accepted[0] += 1;
        }
        if let Ok(path) = text.parse::<RelPath>() {
            assert_eq!(path.as_str(), text);
            assert!(
                Path::new(&text)
                    .components()
                    .all(|part| matches!(part, Component::Normal(_))),
                "{text:?}"
            );
            assert!(!text.contains(['\0', '\n', '\\']), "{text:?}");
            accepted[1] += 1;
        }
    }
    assert!(accepted.iter().all(|count| *count > 1000), "{accepted:?}");
}

/// Each entry's versions, oldest first, and whether it is archived.
type Model = BTreeMap<String, (Vec<String>, bool)>;

fn random_write(library: &Library, model: &mut Model, dice: &mut Dice) -> usize {
    let (id, text) = (
        *dice.pick(&["rules", "build", "a", "b"]),
        any_text(dice, 6).replace('\r', ""),
    );
    let Some((versions, archived)) = model.get_mut(id) else {
        anna(library)
            .create(
                Metadata {
                    core: true,
                    ..meta(id, Kind::Document)
                },
                &text,
                None,
            )
            .unwrap();
        model.insert(id.into(), (vec![text], false));
        return 1;
    };
    let (current, earlier) = (
        versions.last().unwrap().clone(),
        dice.pick(versions).clone(),
    );
    let base = if dice.below(4) == 0 {
        dice.pick(versions).clone()
    } else {
        current.clone()
    };
    let intent = intent(target(id, None), &base);
    let (outcome, new) = match dice.below(5) {
        0 => (anna(library).update(&intent, &text), text),
        1 => (
            anna(library)
                .edit(&intent, &[], "+")
                .map(|(written, _)| written),
            format!("{current}+"),
        ),
        2 => (
            anna(library).restore(&intent, Revision::of(earlier.as_bytes())),
            earlier,
        ),
        3 => {
            return anna(library)
                .create(meta(id, Kind::Skill), &text, None)
                .map_or(0, |_| panic!("{id} was replaced"));
        }
        _ => {
            *archived = !*archived;
            let intent = Intent {
                expected: anna(library)
                    .entry(&intent.target.id)
                    .unwrap()
                    .meta
                    .revision(),
                ..intent
            };
            anna(library)
                .update_metadata(
                    &intent,
                    MetadataPatch {
                        archived: Some(*archived),
                        ..Default::default()
                    },
                )
                .unwrap();
            return 1;
        }
    };
    assert_eq!(outcome.is_ok(), base == current, "{outcome:?}");
    let is_change = outcome.is_ok() && new != current;
    versions.extend(is_change.then_some(new));
    usize::from(is_change)
}

#[test]
fn random_operations_agree_with_the_model() {
    for run in 0..40 {
        let (mut dice, mut disk, clock) = (Dice(run), FakeDisk::new(), FakeClock::new());
        let start = |disk: &Arc<FakeDisk>| {
            Library::new(Store::open(disk.clone(), clock.clone(), &seed()).unwrap())
        };
        let mut processes = [start(&disk), start(&disk)];
        let mut model = Model::from([
            ("rules".into(), (vec![RULES.into()], false)),
            ("build".into(), (vec!["Build.\n".into()], false)),
        ]);
        let mut writes = 0;
        for _ in 0..60 {
            match dice.below(12) {
                0 => {
                    disk = disk.after_crash(Survivors::Some(run));
                    processes = [start(&disk), start(&disk)];
                }
                1 => clock.step_back(Duration::from_secs(3600)),
                _ => writes += random_write(dice.pick(&processes), &mut model, &mut dice),
            }
            let library = dice.pick(&processes);
            let context = anna(library).context(&Selection::default());
            for (id, (versions, archived)) in &model {
                let (target, (current, earlier)) =
                    (target(id, None), versions.split_last().unwrap());
                assert_eq!(
                    anna(library).read(&target, None).unwrap().body.text,
                    *current,
                    "run {run}"
                );
                assert_eq!(
                    context.parts.iter().any(|(id, _)| *id == target.id),
                    !archived,
                    "run {run}"
                );
                let history = anna(library).history(&target, None, 100).unwrap().items;
                assert!(
                    history.iter().map(|old| old.revision).eq(earlier
                        .iter()
                        .rev()
                        .map(|text| Revision::of(text.as_bytes()))),
                    "run {run}"
                );
                assert!(
                    history.is_sorted_by(|newer, older| newer.saved_at > older.saved_at),
                    "run {run}"
                );
            }
            assert_eq!(
                anna(library)
                    .changes(&Default::default(), None, 100)
                    .unwrap()
                    .items
                    .len(),
                writes,
                "run {run}"
            );
        }
    }
}

#[test]
fn pages_join_to_the_whole_context() {
    let (library, mut dice) = (open(&FakeDisk::new()).unwrap(), Dice(3));
    anna(&library)
        .update(
            &intent(target("rules", None), RULES),
            &(0..50).map(|_| any_text(&mut dice, 9)).collect::<String>(),
        )
        .unwrap();
    let context = anna(&library).context(&Selection::default());
    let page_of =
        |cursor: Option<&str>, size| paging::page(&context.text, context.revision, cursor, size);
    for size in 4..100 {
        let mut page = page_of(None, Some(size)).unwrap();
        let mut joined = context.text[page.range].to_owned();
        while let Some(cursor) = page.next_cursor {
            page = page_of(Some(&cursor), None).unwrap();
            assert!(page.range.len() <= size);
            joined += &context.text[page.range.clone()];
        }
        assert_eq!(joined, context.text);
    }
}
