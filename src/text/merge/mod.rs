//! Three-way merge by lines. `ours` is the change that comes in, `theirs` the text that is there.
//!
//! `against_git.rs` judges it from outside.

#[cfg(test)]
mod against_git;
mod hunks;
mod region;
#[cfg(test)]
mod tests;
mod versions;

use std::collections::HashSet;

use super::diff::{each_line, line_count};
use crate::entry::{Collision, Error, Result};
use crate::text::lines::is_open_ended;
use region::Region;
use versions::{Counts, Versions, is_blank};

/// Both changes, or an error that names the first collision.
pub fn merge(base: &str, ours: &str, theirs: &str) -> Result<String> {
    let merged = Merged::new(base, ours, theirs);
    let first_conflict = merged.conflicts().next();
    match first_conflict {
        Some(&MergeConflict { line, cause, .. }) => Err(Error::Overlap { line, cause }),
        None => Ok(merged.preferring_ours()),
    }
}

/// Whether `text` has conflict markers that `base` did not have. A guide to git may show some.
pub fn adds_markers(base: &str, text: &str) -> bool {
    let is_marker = |line: &&str| line.starts_with("<<<<<<< ") || line.starts_with(">>>>>>> ");
    let count = |text: &str| text.lines().filter(is_marker).count();
    count(text) > count(base)
}

/// All that could be merged, and the conflicts in between.
pub struct Merged {
    pieces: Vec<Piece>,
    line_end: &'static str,
    has_final_line_end: bool,
}

enum Piece {
    Clean(String),
    Conflict(MergeConflict),
}

pub struct MergeConflict {
    /// Of the base, counted from 1.
    pub line: usize,
    pub cause: Collision,
    pub ours: String,
    pub theirs: String,
}

impl Merged {
    pub fn new(base: &str, ours: &str, theirs: &str) -> Self {
        let given = Versions { base, ours, theirs };
        let new_line_end = changed_line_end(given);
        let has_crlf = [base, ours, theirs]
            .iter()
            .any(|text| text.contains("\r\n"));
        let line_end = new_line_end.unwrap_or(if has_crlf { "\r\n" } else { "\n" });
        let mut merged = Self {
            pieces: Vec::new(),
            line_end,
            has_final_line_end: true,
        };
        if let Some(text) = given.only_change() {
            merged.pieces.push(Piece::Clean(text.into()));
            return merged;
        }
        // With its line end, the last line stays the same line when another follows it.
        let [base, ours, theirs] = [base, ours, theirs].map(|text| {
            let missing = if is_open_ended(text) { line_end } else { "" };
            let text = [text, missing].concat();
            match new_line_end {
                Some(end) => text.replace("\r\n", "\n").replace('\n', end),
                None => text,
            }
        });
        merged.pieces = pieces(Versions {
            base: &base,
            ours: &ours,
            theirs: &theirs,
        });
        merged.has_final_line_end = !ends_open(given, &merged.preferring_ours());
        merged
    }

    pub fn conflicts(&self) -> impl Iterator<Item = &MergeConflict> {
        self.pieces.iter().filter_map(|piece| match piece {
            Piece::Clean(_) => None,
            Piece::Conflict(conflict) => Some(conflict),
        })
    }

    /// Each conflict is decided for our side.
    pub fn preferring_ours(&self) -> String {
        self.joined(|conflict| conflict.ours.clone())
    }

    /// Each conflict stands between git's markers, which carry these labels.
    pub fn with_markers(&self, our_label: &str, their_label: &str) -> String {
        let end = self.line_end;
        self.joined(|MergeConflict { ours, theirs, .. }| {
            format!("<<<<<<< {our_label}{end}{ours}======={end}{theirs}>>>>>>> {their_label}{end}")
        })
    }

    fn joined(&self, decide: impl Fn(&MergeConflict) -> String) -> String {
        let mut text = String::new();
        for piece in &self.pieces {
            match piece {
                Piece::Clean(clean) => text += clean,
                Piece::Conflict(conflict) => text += &decide(conflict),
            }
        }
        if !self.has_final_line_end {
            let cut = text.strip_suffix(self.line_end);
            let cut = cut.or_else(|| text.strip_suffix('\n'));
            text.truncate(cut.map_or(text.len(), str::len));
        }
        text
    }
}

fn pieces(whole: Versions) -> Vec<Piece> {
    let counts = whole.counts();
    let is_unique = |line: &str| {
        let Counts { base, ours, theirs } = counts[line];
        [base, ours, theirs] == [1; 3] && !is_blank(line)
    };
    // With only repeated lines between two regions, the two diffs may have put one change into both.
    let are_close = |first: &Region, next: &Region| {
        !each_line(&whole.base[first.base.end..next.base.start]).any(is_unique)
    };
    let mut pieces = Vec::new();
    let mut done = 0;
    let mut line = 1;
    let mut add = |first: &Region, versions: Versions, result: Result<String, Collision>| {
        let unchanged = &whole.base[done..first.base.start];
        pieces.push(Piece::Clean(unchanged.into()));
        line += line_count(unchanged);
        match result {
            Ok(text) => pieces.push(Piece::Clean(text)),
            Err(cause) => pieces.extend(narrowed(versions, line, cause)),
        }
        line += line_count(versions.base);
        done = first.base.start + versions.base.len();
    };
    for group in Region::all(whole).chunk_by(are_close) {
        if let [first, .., last] = group {
            let all = first.through(last);
            let is_ambiguous = || adds_a_line_twice(group) || has_several_readings(group, all);
            let refusal = || is_ambiguous().then_some(Err(Collision::RepeatedLines));
            if let Some(result) = all.already_there().or_else(refusal) {
                add(first, all, result.map(String::from));
                continue;
            }
        }
        for region in group {
            add(region, region.versions(), region.resolve());
        }
    }
    pieces.push(Piece::Clean(whole.base[done..].into()));
    pieces
}

/// Whether one side adds or removes lines in several places among repeated ones, beside changes of
/// the other. Another diff, just as short, could place them on the other side of those changes.
fn has_several_readings(group: &[Region], all: Versions) -> bool {
    let is_scattered = |side: fn(Versions) -> &str| {
        let mut changed: Vec<Versions> = group.iter().map(Region::versions).collect();
        changed.retain(|region| side(*region) != region.base);
        let shifts = |region: &Versions| line_count(side(*region)) != line_count(region.base);
        changed.len() > 1 && changed.iter().any(shifts)
    };
    let mut counts = all.counts().into_iter();
    (is_scattered(|region| region.ours) || is_scattered(|region| region.theirs))
        && counts.any(|(line, count)| {
            count.base.max(count.ours).max(count.theirs) > 1 && !is_blank(line)
        })
}

/// Whether our side adds a line in one of these regions, and theirs adds it in another.
fn adds_a_line_twice(group: &[Region]) -> bool {
    let mut by_us = HashSet::new();
    let mut by_them = HashSet::new();
    for (line, Counts { base, ours, theirs }) in
        group.iter().flat_map(|region| region.versions().counts())
    {
        if ours > base.max(theirs) {
            by_us.insert(line);
        } else if theirs > base.max(ours) {
            by_them.insert(line);
        }
    }
    by_us.intersection(&by_them).any(|line| !is_blank(line))
}

/// A conflict without the changes that merely lie next to it: lines that one side alone changed
/// in place, and paragraphs that their side added below.
fn narrowed(region: Versions, line: usize, cause: Collision) -> Vec<Piece> {
    let conflict = |line: usize, part: Versions| {
        Piece::Conflict(MergeConflict {
            line,
            cause,
            ours: part.ours.into(),
            theirs: part.theirs.into(),
        })
    };
    let count = line_count(region.base);
    let in_place: usize = each_line(region.theirs).take(count).map(str::len).sum();
    let (theirs, below) = region.theirs.split_at(in_place);
    let is_set_apart = below.is_empty() || below.starts_with(['\n', '\r', '#']);
    if line_count(region.ours) != count || line_count(theirs) != count || !is_set_apart {
        return vec![conflict(line, region)];
    }
    let lines = each_line(region.base).zip(each_line(region.ours).zip(each_line(theirs)));
    let mut pieces = Vec::new();
    for (index, (base, (ours, theirs))) in lines.enumerate() {
        let part = Versions { base, ours, theirs };
        match (part.only_change(), pieces.last_mut()) {
            (Some(text), _) => pieces.push(Piece::Clean(text.into())),
            (None, Some(Piece::Conflict(open))) => {
                open.ours += ours;
                open.theirs += theirs;
            }
            (None, _) => pieces.push(conflict(line + index, part)),
        }
    }
    if pieces.iter().all(|piece| matches!(piece, Piece::Clean(_))) {
        return vec![conflict(line, region)];
    }
    pieces.push(Piece::Clean(below.into()));
    pieces
}

/// The other kind of line end, if one side has saved the whole text with it, as editors do.
/// That is no change of each line. The other side's lines get that end too.
fn changed_line_end(given: Versions) -> Option<&'static str> {
    let only_end = |text: &str| match (text.matches("\r\n").count(), text.matches('\n').count()) {
        (0, 1..) => Some("\n"),
        (crlfs @ 1.., all) if crlfs == all => Some("\r\n"),
        _ => None,
    };
    let before = only_end(given.base)?;
    let sides = [only_end(given.ours)?, only_end(given.theirs)?];
    sides.into_iter().find(|end| *end != before)
}

/// The side that gave the last line says whether it ends. If both did, the one that changed that.
fn ends_open(given: Versions, merged: &str) -> bool {
    let gave_last_line = |side: &str| side.lines().next_back() == merged.lines().next_back();
    let ours_decides = match (gave_last_line(given.ours), gave_last_line(given.theirs)) {
        (true, false) => true,
        (false, true) => false,
        _ => is_open_ended(given.ours) != is_open_ended(given.base),
    };
    is_open_ended(if ours_decides {
        given.ours
    } else {
        given.theirs
    })
}
