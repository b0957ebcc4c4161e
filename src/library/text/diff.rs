//! Line diffs, bounded in time and size.

use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp, DiffTag};

use crate::entry::{Body, Target};

/// Past this, the diff is still right but no longer the shortest.
const TIME_LIMIT: Duration = Duration::from_millis(300);
const CONTEXT_LINES: usize = 3;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct LineCounts {
    pub added: usize,
    pub removed: usize,
}

/// A unified diff.
pub struct Diff {
    pub text: String,
    pub lines: LineCounts,
    /// If so, the text ends with a line that says it.
    pub truncated: bool,
}

/// Each line keeps its line end.
pub fn lines(text: &str) -> Vec<&str> {
    text.split_inclusive('\n').collect()
}

/// Which lines of `old` became which lines of `new`.
pub fn changes(old: &[&str], new: &[&str]) -> Vec<(Range<usize>, Range<usize>)> {
    let ops = ops(old, new);
    ops.iter()
        .filter(|op| op.tag() != DiffTag::Equal)
        .map(|op| (op.old_range(), op.new_range()))
        .collect()
}

pub fn count(old: &str, new: &str) -> LineCounts {
    tally(&ops(&lines(old), &lines(new)))
}

fn ops(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    similar::capture_diff_slices_deadline(
        Algorithm::Myers,
        old,
        new,
        Some(Instant::now() + TIME_LIMIT),
    )
}

fn tally(ops: &[DiffOp]) -> LineCounts {
    let changed = || ops.iter().filter(|op| op.tag() != DiffTag::Equal);
    LineCounts {
        added: changed().map(|op| op.new_range().len()).sum(),
        removed: changed().map(|op| op.old_range().len()).sum(),
    }
}

impl Diff {
    pub fn between(target: &Target, from: &Body, to: &Body, max_bytes: usize) -> Self {
        let (old, new) = (lines(&from.text), lines(&to.text));
        let ops = ops(&old, &new);
        let mut diff = Self {
            text: String::new(),
            lines: tally(&ops),
            truncated: false,
        };
        if from.revision != to.revision {
            diff.text = format!(
                "--- {target}\t{}\n+++ {target}\t{}\n",
                from.revision.short(),
                to.revision.short()
            );
        }
        for hunk in similar::group_diff_ops(ops, CONTEXT_LINES) {
            diff.add_hunk(&hunk, &old, &new, max_bytes);
            if diff.text.len() > max_bytes {
                diff.text.truncate(diff.text.floor_char_boundary(max_bytes));
                diff.text +=
                    &format!("\n[The diff is cut here, at its limit of {max_bytes} bytes.]\n");
                diff.truncated = true;
                break;
            }
        }
        diff
    }

    fn add_hunk(&mut self, hunk: &[DiffOp], old: &[&str], new: &[&str], max_bytes: usize) {
        let span = |range: fn(&DiffOp) -> Range<usize>| {
            let len: usize = hunk.iter().map(|op| range(op).len()).sum();
            let start = hunk
                .iter()
                .map(range)
                .find(|range| !range.is_empty())
                .map_or(0, |range| range.start + 1);
            format!("{start},{len}")
        };
        self.text += &format!(
            "@@ -{} +{} @@\n",
            span(DiffOp::old_range),
            span(DiffOp::new_range)
        );
        let signed = hunk.iter().flat_map(|op| {
            let (sign, added) = if op.tag() == DiffTag::Equal {
                (" ", 0..0)
            } else {
                ("-", op.new_range())
            };
            old[op.old_range()]
                .iter()
                .map(move |line| (sign, line))
                .chain(new[added].iter().map(|line| ("+", line)))
        });
        for (sign, line) in signed {
            let end = if line.ends_with('\n') {
                ""
            } else {
                "\n\\ No newline at end of file\n"
            };
            self.text.extend([sign, line, end]);
            if self.text.len() > max_bytes {
                return;
            }
        }
    }
}
