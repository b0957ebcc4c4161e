//! The audit log: one line per write, and an index that finds the newest lines at any size.

use std::collections::HashMap;
use std::io;
use std::ops::Range;
use std::sync::Mutex;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::disk::{Disk, optional};
use super::layout::{self, AUDIT};
use super::{commit, locked};
use crate::entry::warning::Warning;
use crate::entry::{EntryId, Timestamp, without_bom};

/// Longer than any line that we write.
const LINE_BYTES: u64 = 32 << 10;
const CHUNK_BYTES: u64 = 8 * LINE_BYTES;

/// Text fields stay text, so that whatever the old server wrote can be read.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AuditLine {
    pub at: Timestamp,
    pub action: String,
    pub id: String,
    pub from_revision: Option<String>,
    pub to_revision: Option<String>,
    pub change_summary: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub actor: Option<String>,
    /// Which of a skill's files.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// Changed fields, each as `{"from": old, "to": new}`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metadata: Option<Value>,
    #[serde(flatten)]
    pub remarks: Remarks,
}

/// What a line says beyond who changed what.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Remarks {
    /// The accepted proposal. The line's actor made it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proposal: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reviewer: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Warning>,
    /// Stands for the call's arguments, so that a repeated call is recognised.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call: Option<String>,
}

fn parse(line: &[u8]) -> Option<AuditLine> {
    serde_json::from_str(without_bom(str::from_utf8(line).ok()?)).ok()
}

/// The time of the last line, unless that is damaged.
pub fn last_time(disk: &dyn Disk) -> Option<Timestamp> {
    let path = layout::path(AUDIT);
    let end = disk.stat(&path).ok()?.len;
    let tail = disk
        .read_range(&path, end.saturating_sub(LINE_BYTES)..end)
        .ok()?;
    parse(tail.trim_ascii_end().rsplit(|byte| *byte == b'\n').next()?).map(|line| line.at)
}

/// Hands over each line in `range` with its place: parsed, or `None` if it is damaged.
/// Blank lines are passed over, but counted.
pub fn scan(
    disk: &dyn Disk,
    mut range: Range<u64>,
    mut visit: impl FnMut(usize, Range<u64>, Option<AuditLine>),
) -> io::Result<()> {
    let mut number = 0;
    while !range.is_empty() {
        let chunk = disk.read_range(
            &layout::path(AUDIT),
            range.start..range.end.min(range.start + CHUNK_BYTES),
        )?;
        if chunk.is_empty() {
            break;
        }
        let whole_lines = memchr::memrchr(b'\n', &chunk).map_or(chunk.len(), |last| last + 1);
        for line in chunk[..whole_lines].split_inclusive(|byte| *byte == b'\n') {
            let place = range.start..range.start + line.len() as u64;
            (range.start, number) = (place.end, number + 1);
            if !line.trim_ascii().is_empty() {
                visit(number, place, parse(line));
            }
        }
    }
    Ok(())
}

/// Built when changes are first asked for, then extended by what was appended.
#[derive(Default)]
pub struct AuditLog {
    index: Mutex<Index>,
}

#[derive(Default)]
struct Index {
    lines: Vec<Place>,
    by_id: HashMap<String, Vec<u32>>,
    damaged: usize,
    end: u64,
    /// The last bytes indexed. If the file no longer has them there, it was replaced or edited.
    tail: Vec<u8>,
}

struct Place {
    start: u64,
    len: u32,
    /// The latest time up to this line. Clocks step back, so a line's own time cannot end a search.
    latest: Timestamp,
}

impl AuditLog {
    /// Hands `visit` the lines after `since`, newest first, until it returns false.
    /// Returns the number of damaged lines in the log.
    pub fn visit(
        &self,
        disk: &dyn Disk,
        id: Option<&EntryId>,
        since: Option<Timestamp>,
        mut visit: impl FnMut(AuditLine) -> bool,
    ) -> io::Result<usize> {
        let mut index = locked(&self.index);
        if let Err(cause) = index.update(disk) {
            *index = Index::default();
            return Err(cause);
        }
        let numbers: &mut dyn Iterator<Item = usize> = match id {
            Some(id) => &mut index
                .by_id
                .get(id.as_str())
                .into_iter()
                .flatten()
                .rev()
                .map(|number| *number as usize),
            None => &mut (0..index.lines.len()).rev(),
        };
        for place in numbers
            .map(|number| &index.lines[number])
            .take_while(|place| Some(place.latest) > since)
        {
            let bytes = disk.read_range(
                &layout::path(AUDIT),
                place.start..place.start + u64::from(place.len),
            )?;
            if parse(&bytes)
                .filter(|line| Some(line.at) > since)
                .is_some_and(|line| !visit(line))
            {
                break;
            }
        }
        Ok(index.damaged)
    }
}

impl Index {
    fn update(&mut self, disk: &dyn Disk) -> io::Result<()> {
        let tail_at = |end: u64| -> io::Result<Vec<u8>> {
            Ok(
                optional(disk.read_range(&layout::path(AUDIT), end.saturating_sub(256)..end))?
                    .unwrap_or_default(),
            )
        };
        let end = commit::finished_audit_len(disk)?;
        let last_line_grew = end > self.end && !self.tail.ends_with(b"\n");
        if last_line_grew || tail_at(self.end)? != self.tail {
            *self = Self::default();
        }
        if end <= self.end {
            return Ok(());
        }
        let damaged_before = self.damaged;
        scan(disk, self.end..end, |_, place, line| self.add(place, line))?;
        (self.end, self.tail) = (end, tail_at(end)?);
        if self.damaged > damaged_before {
            log::warn!(
                "{AUDIT} has {} damaged lines; `design-mcp verify` says more",
                self.damaged
            );
        }
        Ok(())
    }

    fn add(&mut self, place: Range<u64>, line: Option<AuditLine>) {
        let Some(line) = line else {
            self.damaged += 1;
            return;
        };
        let latest = self
            .lines
            .last()
            .map_or(line.at, |last| last.latest.max(line.at));
        self.by_id
            .entry(line.id)
            .or_default()
            .push(self.lines.len() as u32);
        self.lines.push(Place {
            start: place.start,
            len: (place.end - place.start) as u32,
            latest,
        });
    }
}
