//! The tools that tell what changed.

use serde_json::{Value, json};

use super::output::Shape::{Flag, Integer, List, Object, Text};
use super::output::{Output, present};
use super::param::{FILE, ID, Type, optional, required};
use super::{Call, Effect, Tool};
use crate::entry::Result;
use crate::store::Recent;

pub const HISTORY: Tool = Tool {
    name: "design_entry_history",
    title: "List earlier versions",
    description: "Lists an entry's earlier versions, newest first, each with the summary and actor of the change \
        that replaced it. Read one with design_read_entry and its revision. Read-only.",
    effect: Effect::Reads,
    params: &[ID, FILE, optional("limit", Type::Integer(1, 100)).or("10")],
    output: &[
        ("hasMore", Flag),
        ("notice?", Text),
        (
            "history",
            List(&[
                ("revision", Text),
                ("savedAt", Text),
                ("changeSummary", Text),
                ("actor?", Text),
            ]),
        ),
    ],
    run: history,
};

fn history(Call { library, args, .. }: &Call) -> Result<Output> {
    Ok(recent(
        "history",
        library.history(&args.target()?, args.limit())?,
        |snapshot| {
            json!({
                "revision": snapshot.revision,
                "savedAt": snapshot.saved_at,
                "changeSummary": snapshot.summary,
                "actor": snapshot.actor,
            })
        },
    ))
}

pub const CHANGES: Tool = Tool {
    name: "design_list_changes",
    title: "List recent changes",
    description: "Lists who changed what and why, newest first. Use it to catch up. Read-only.",
    effect: Effect::Reads,
    params: &[
        optional("since", Type::Text).about("RFC 3339 time or date"),
        ID.or_none(),
        optional("limit", Type::Integer(1, 100)).or("20"),
    ],
    output: &[
        ("hasMore", Flag),
        ("notice?", Text),
        (
            "changes",
            List(&[
                ("at", Text),
                ("action", Text),
                ("id", Text),
                ("fromRevision?", Text),
                ("toRevision?", Text),
                ("changeSummary?", Text),
                ("actor?", Text),
                ("file?", Text),
                ("metadata?", Object),
            ]),
        ),
    ],
    run: changes,
};

fn changes(Call { library, args, .. }: &Call) -> Result<Output> {
    let lines = library.changes(
        args.optional("id")?.as_ref(),
        args.optional("since")?,
        args.limit(),
    )?;
    Ok(recent("changes", lines, |line| json!(line)))
}

fn recent<T>(
    name: &str,
    Recent {
        items,
        has_more,
        damaged,
    }: Recent<T>,
    describe: impl Fn(&T) -> Value,
) -> Output {
    let notice = (damaged > 0).then(|| {
        format!("Damaged items left out: {damaged}. The operator can run `design-mcp verify`.")
    });
    let items: Vec<Value> = items.iter().map(describe).map(present).collect();
    Output::new(&present(
        json!({ "hasMore": has_more, "notice": notice, name: items }),
    ))
}

pub const DIFF: Tool = Tool {
    name: "design_diff_entry",
    title: "Compare two versions",
    description: "Returns a unified diff between two revisions of an entry, cut at 32 KB. Fails for a revision that \
        is not in its history. Read-only.",
    effect: Effect::Reads,
    params: &[
        ID,
        FILE,
        required("fromRevision", Type::Text),
        optional("toRevision", Type::Text).about("Default: the current one"),
    ],
    output: &[
        ("id", Text),
        ("fromRevision", Text),
        ("toRevision", Text),
        ("linesAdded", Integer),
        ("linesRemoved", Integer),
        ("truncated", Flag),
        ("diff", Text),
    ],
    run: diff,
};

fn diff(Call { library, args, .. }: &Call) -> Result<Output> {
    let (target, from) = (args.target()?, args.get("fromRevision")?);
    let (diff, to) = library.diff(&target, from, args.optional("toRevision")?)?;
    let fields = json!({
        "id": target.id,
        "fromRevision": from,
        "toRevision": to,
        "linesAdded": diff.lines.added,
        "linesRemoved": diff.lines.removed,
        "truncated": diff.truncated,
    });
    Ok(Output::with_text(&fields, "diff", &diff.text))
}
