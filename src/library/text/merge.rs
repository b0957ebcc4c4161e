//! Three-way merge by lines. It gives both changes or an error, never conflict markers.

use std::ops::Range;

use super::diff::{changes, lines};
use crate::entry::{Error, Result};

/// Lines of the base, and what one side put in their place.
#[derive(PartialEq)]
struct Hunk<'a> {
    base: Range<usize>,
    lines: &'a [&'a str],
}

pub fn merge(base: &str, ours: &str, theirs: &str) -> Result<String> {
    let (base, ours, theirs) = (lines(base), lines(ours), lines(theirs));
    let mut hunks: Vec<Hunk> = [&ours, &theirs]
        .into_iter()
        .flat_map(|side| {
            changes(&base, side).into_iter().map(|(base, new)| Hunk {
                base,
                lines: &side[new],
            })
        })
        .collect();
    hunks.sort_by_key(|hunk| (hunk.base.start, hunk.base.end));
    // Both sides made the same change.
    hunks.dedup();
    if let Some(pair) = hunks
        .windows(2)
        .find(|pair| pair[0].collides_with(&pair[1]))
    {
        return Err(Error::Overlap {
            line: pair[1].base.start + 1,
        });
    }
    let (mut merged, mut done) = (String::new(), 0);
    for hunk in hunks {
        merged.extend(
            base[done..hunk.base.start]
                .iter()
                .chain(hunk.lines)
                .copied(),
        );
        done = hunk.base.end;
    }
    merged.extend(base[done..].iter().copied());
    Ok(merged)
}

impl Hunk<'_> {
    fn collides_with(&self, next: &Self) -> bool {
        // Two insertions at one place have no order, and a last line without an end would run into the next.
        let open_ended = self.lines.last().is_some_and(|line| !line.ends_with('\n'));
        // A line added to a passage that the other side removed would be left under the wrong heading.
        let orphaned = self.lines.is_empty() && next.base == (self.base.end..self.base.end);
        next.base.start < self.base.end || next.base == self.base || open_ended || orphaned
    }
}
