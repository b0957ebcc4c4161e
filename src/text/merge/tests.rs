use super::*;

/// Every base of six lines out of two kinds, with one or two lines replaced by each side.
#[test]
fn a_merge_of_repeated_lines_keeps_both_changes_or_refuses() {
    const LINES: usize = 6;
    let pairs = || (0..LINES).flat_map(|first| (first..LINES).map(move |second| [first, second]));
    for pattern in 0..1_usize << (LINES - 1) {
        let version = |ours: &[usize], theirs: &[usize]| -> String {
            let line = |at: usize| match at {
                _ if ours.contains(&at) => format!("ours {at}\n"),
                _ if theirs.contains(&at) => format!("theirs {at}\n"),
                _ => ["}\n", "\n"][(pattern >> at) & 1].into(),
            };
            (0..LINES).map(line).collect()
        };
        for (ours, theirs) in pairs().flat_map(|ours| pairs().map(move |theirs| (ours, theirs))) {
            let merged = merge(
                &version(&[], &[]),
                &version(&ours, &[]),
                &version(&[], &theirs),
            );
            let are_apart = !ours.iter().any(|at| theirs.contains(at));
            let expected = are_apart.then(|| version(&ours, &theirs));
            assert_eq!(merged.ok(), expected, "{pattern:b} {ours:?} {theirs:?}");
        }
    }
}

/// Both sides add or remove the same lines, which their diffs may place differently.
#[test]
fn a_change_that_both_sides_made_among_repeated_lines_is_made_once() {
    for pattern in 0..1_usize << 6 {
        let lines: Vec<&str> = (0..6)
            .map(|at| ["}\n", "\n"][(pattern >> at) & 1])
            .collect();
        for (at, count) in (0..5).flat_map(|at| [(at, 1), (at, 2)]) {
            let long = lines.concat();
            let short = lines[..at].concat() + &lines[at + count..].concat();
            for (base, changed) in [(&long, &short), (&short, &long)] {
                let framed =
                    |top: &str, middle: &str, end: &str| format!("{top}\n-\n{middle}=\n{end}\n");
                let merged = merge(
                    &framed("a", base, "z"),
                    &framed("A", changed, "z"),
                    &framed("a", changed, "Z"),
                );
                assert_eq!(
                    merged,
                    Ok(framed("A", changed, "Z")),
                    "{base:?} {changed:?}"
                );
            }
        }
    }
}

#[test]
fn a_merge_takes_lines_that_come_and_go() {
    let base = "# A\n\neins\n\nzwei\n\ndrei\n";
    let without_two = "# A\n\neins\n\ndrei\n";
    let with_four = "# A\n\neins\n\nzwei\n\ndrei\n\nvier\n";
    assert_eq!(
        merge(base, without_two, with_four).unwrap(),
        "# A\n\neins\n\ndrei\n\nvier\n"
    );
    assert_eq!(
        merge(base, without_two, &without_two.replace('A', "B")).unwrap(),
        "# B\n\neins\n\ndrei\n"
    );
    assert!(merge(base, without_two, &base.replace("zwei", "2")).is_err());
}

/// Each character is a line, and `_` a blank one.
fn lines(short: &str) -> String {
    let line = |c: char| format!("{c}\n").replace('_', "");
    short.chars().map(line).collect()
}

fn cause(base: &str, ours: &str, theirs: &str) -> Collision {
    match merge(base, ours, theirs) {
        Err(Error::Overlap { cause, .. }) => cause,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_change_that_is_already_there_is_not_made_again() {
    for (base, part, all) in [
        ("ab", "axb", "axB"),
        ("ab", "axb", "Axb"),
        ("a_b", "a_x_b", "A_x_b"),
        ("a_b", "a_x_b", "a_x_B"),
        ("ab", "Ab", "AB"),
        ("axb", "ab", "aB"),
        ("a", "ax", "ayx"),
        ("a", "a_x", "a_x_y"),
    ] {
        let [base, part, all] = [base, part, all].map(lines);
        assert_eq!(merge(&base, &part, &all).as_ref(), Ok(&all));
        assert_eq!(merge(&base, &all, &part).as_ref(), Ok(&all));
    }
}

#[test]
fn two_appends_land_in_their_order_and_the_first_can_be_taken_back() {
    for (base, first, second) in [
        ("", "a\n", "b\n"),
        ("- a\n", "- b\n", "- c\n"),
        ("# A\na", "\n\n## B\nb", "\n\n## C\nc"),
        ("a\r\n", "\r\n## B\r\nok\r\n", "\r\n## C\r\nok\r\n"),
        ("a\n", "\n## Notiz\n- b\n", "\n## Notiz\n- c\n"),
        ("a\n", "\n---\n\nb\n", "\n---\n\nc\n"),
        ("a\n", "```js\nb\n```\n", "```js\nc\n```\n"),
        ("a {\n}\n", "b {\n  top: 0;\n}\n", "c {\n  top: 0;\n}\n"),
    ] {
        let [with_first, with_second] = [first, second].map(|ending| [base, ending].concat());
        let both = [base, first, second].concat();
        assert_eq!(merge(base, &with_second, &with_first).as_ref(), Ok(&both));
        assert_eq!(merge(base, &with_second, &both).as_ref(), Ok(&both));
        assert_eq!(merge(&with_first, base, &both), Ok(with_second));
    }
    let [base, ours, theirs] = ["a", "axy", "azx"].map(lines);
    assert_eq!(merge(&base, &ours, &theirs), Ok(lines("azxy")));
}

#[test]
fn a_last_line_without_an_end_can_be_fixed_beside_an_append() {
    for end in ["\n", "\r\n"] {
        let [base, fixed, appended, both] =
            ["a\nb", "a\nB", "a\nb\n- c\n", "a\nB\n- c\n"].map(|text| text.replace('\n', end));
        assert_eq!(merge(&base, &fixed, &appended).as_ref(), Ok(&both));
        assert_eq!(merge(&base, &appended, &fixed).as_ref(), Ok(&both));
    }
    assert_eq!(merge("a\nb", "A\nb", "a\nb\n").unwrap(), "A\nb\n");
}

#[test]
fn a_conflict_has_its_cause() {
    let of = |texts: [&str; 3]| cause(&lines(texts[0]), &lines(texts[1]), &lines(texts[2]));
    assert_eq!(of(["abc", "axc", "ayc"]), Collision::SameLines);
    assert_eq!(of(["abc", "ac", "aBc"]), Collision::SameLines);
    assert_eq!(of(["ab", "axb", "ayb"]), Collision::SamePlace);
    assert_eq!(of(["abc", "Axbc", "axBc"]), Collision::RepeatedLines);
    assert_eq!(of(["ab", "xb", "ax"]), Collision::RepeatedLines);
    assert_eq!(of(["aa", "xaa", "aax"]), Collision::RepeatedLines);
    assert_eq!(cause("a\n# B\n", "a\n# B\nc\n", "a\n"), Collision::Orphaned);
    let orphan = cause(
        "a:\nb:\n  c: 1\nd:\n",
        "a:\nd:\n",
        "a:\nb:\n  c: 1\n  e: 2\nd:\n",
    );
    assert_eq!(orphan, Collision::Orphaned);
}

#[test]
fn a_conflict_holds_only_what_collides() {
    let merged = Merged::new(&lines("abc"), &lines("abx"), &lines("aBy_z"));
    assert_eq!(merged.preferring_ours(), lines("aBx_z"));
    let marked = merged.with_markers("here", "there");
    assert_eq!(
        marked,
        "a\nB\n<<<<<<< here\nx\n=======\ny\n>>>>>>> there\n\nz\n"
    );
    assert_eq!(
        merged.conflicts().map(|at| at.line).collect::<Vec<_>>(),
        [3]
    );
    assert!(adds_markers("", &marked) && !adds_markers(&marked, &marked));
}

#[test]
fn a_conflict_whose_sides_differ_in_length_stays_whole() {
    let merged = Merged::new(&lines("abc"), &lines("xy"), &lines("aBC"));
    let conflict = merged.conflicts().next().unwrap();
    assert_eq!(conflict.ours, lines("xy"));
    assert_eq!(conflict.theirs, lines("aBC"));
}

#[test]
fn a_text_that_was_saved_with_other_line_ends_merges() {
    for (old, new) in [("\n", "\r\n"), ("\r\n", "\n")] {
        let text = |short: &str, end: &str| lines(short).replace('\n', end);
        let [base, saved, other] = [text("abc", old), text("Abc", new), text("abCd", old)];
        assert_eq!(merge(&base, &saved, &other), Ok(text("AbCd", new)));
        assert_eq!(merge(&base, &other, &saved), Ok(text("AbCd", new)));
    }
}

#[test]
fn a_fence_that_both_sides_add_is_not_doubled() {
    let [base, ours, theirs] = ["z`_h_a", "zxy_`a", "z`_h_`a"].map(lines);
    assert_eq!(cause(&base, &ours, &theirs), Collision::RepeatedLines);
}
