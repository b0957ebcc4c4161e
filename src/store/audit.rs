//! The audit log: one line per write, and an index that finds the newest lines at any size.

use std::collections::{BTreeSet, HashMap};
use std::io;
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::disk::{Disk, optional};
use super::layout::{self, AUDIT};
use super::{LoggedAction, Store, commit, unreadable};
use crate::concurrency::locked;
use crate::entry::warning::Warning;
use crate::entry::{EntryId, Project, Result, Target, Timestamp, without_bom};
use crate::text::runs::RunReason;

/// Longer than any line that we write.
const LINE_BYTES: u64 = 32 << 10;
const CHUNK_BYTES: u64 = 8 * LINE_BYTES;

/// Ids and revisions are plain strings, so that any line of the old server can be read.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AuditLine {
    pub at: Timestamp,
    pub action: LoggedAction,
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

/// The optional fields of an audit line.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Remarks {
    /// The accepted proposal. The line's actor made it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proposal: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reviewer: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Warning>,
    /// Why the skill ran by itself after this change.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub runs: BTreeSet<RunReason>,
    /// A hash of the call's arguments, by which a repeated call is recognised.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call: Option<String>,
    /// Set on a hand edit that undid the whole change before it.
    #[serde(
        default,
        rename = "undoesPrevious",
        skip_serializing_if = "std::ops::Not::not"
    )]
    pub undoes_previous: bool,
}

impl AuditLine {
    /// `None` if the line names no valid entry or file.
    pub fn target(&self) -> Option<Target> {
        let file = self.file.as_deref().map(str::parse).transpose().ok()?;
        Some(Target::new(self.id.parse().ok()?, file))
    }
}

pub fn parse(line: &[u8]) -> Option<AuditLine> {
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

/// Each line in `range`, with its line end. The file is read in chunks.
pub fn lines(
    disk: &dyn Disk,
    mut range: Range<u64>,
    mut visit: impl FnMut(&[u8]) -> io::Result<()>,
) -> io::Result<()> {
    let mut line = Vec::new();
    while !range.is_empty() {
        let end = range.end.min(range.start + CHUNK_BYTES);
        let chunk = disk.read_range(&layout::path(AUDIT), range.start..end)?;
        for piece in chunk.split_inclusive(|byte| *byte == b'\n') {
            line.extend(piece);
            if line.ends_with(b"\n") {
                visit(&line)?;
                line.clear();
            }
        }
        range.start = end;
    }
    if line.is_empty() {
        Ok(())
    } else {
        visit(&line)
    }
}

/// Each line in `range` with its number and its place: parsed, or `None` if it is damaged.
/// Blank lines are skipped, but counted.
pub fn scan(
    disk: &dyn Disk,
    range: Range<u64>,
    mut visit: impl FnMut(usize, Range<u64>, Option<AuditLine>),
) -> io::Result<()> {
    let (mut number, mut start) = (0, range.start);
    lines(disk, range, |line| {
        let place = start..start + line.len() as u64;
        (start, number) = (place.end, number + 1);
        if !line.trim_ascii().is_empty() {
            visit(number, place, parse(line));
        }
        Ok(())
    })
}

/// The log at one moment. It holds no lock.
pub struct Log<'a> {
    disk: &'a dyn Disk,
    index: Arc<AuditIndex>,
}

/// What is kept in memory of a line: enough to filter by, and to find the rest.
#[derive(Clone)]
pub struct IndexedLine {
    /// How many undamaged lines are before it.
    pub number: usize,
    pub at: Timestamp,
    pub id: Box<str>,
    /// How many lines of this entry directly before it have the same time.
    pub tie_breaker: usize,
    pub file: Option<Box<str>>,
    pub actor: Option<Box<str>>,
    pub reviewer: Option<Box<str>>,
    pub call: Option<Box<str>>,
    /// Set if the line changed the entry's project, `core` or `archived`.
    pub replaced: Option<Box<ReplacedFields>>,
    pub is_creation: bool,
    /// Its bytes in the file.
    place: Range<u64>,
}

/// The earlier value of each field that a line changed.
#[derive(Clone, Default, PartialEq)]
pub struct ReplacedFields {
    pub project: Option<Option<Project>>,
    pub core: Option<bool>,
    pub archived: Option<bool>,
}

impl ReplacedFields {
    fn of(fields: &Value) -> Option<Box<Self>> {
        let project = fields["project"].get("from");
        let replaced = Self {
            project: project.map(|name| name.as_str()?.parse().ok()),
            core: fields["core"]["from"].as_bool(),
            archived: fields["archived"]["from"].as_bool(),
        };
        (replaced != Self::default()).then(|| Box::new(replaced))
    }
}

/// Built when changes are first asked for, then extended by what was appended.
#[derive(Clone, Default)]
pub struct AuditIndex {
    lines: Vec<IndexedLine>,
    by_id: HashMap<Box<str>, Vec<usize>>,
    moves: HashMap<Box<str>, Vec<usize>>,
    damaged: usize,
    inode: Option<u64>,
    end: u64,
    /// The last bytes indexed. If the file no longer has them there, it was edited.
    tail: Vec<u8>,
}

impl Store {
    /// The audit log with every finished write.
    pub fn log(&self) -> Result<Log<'_>> {
        let disk = &*self.disk;
        let mut index = locked(&self.audit_index);
        if let Err(cause) = update(&mut index, disk) {
            *index = Arc::default();
            return Err(unreadable(cause));
        }
        Ok(Log {
            disk,
            index: index.clone(),
        })
    }
}

/// Every iterator yields the newest line first.
impl Log<'_> {
    pub fn all(&self) -> impl Iterator<Item = &IndexedLine> {
        self.index.lines.iter().rev()
    }

    pub fn of_entry(&self, id: &EntryId) -> impl Iterator<Item = &IndexedLine> + use<'_> {
        self.of_id(id.as_str())
    }

    pub fn of_id(&self, id: &str) -> impl DoubleEndedIterator<Item = &IndexedLine> + use<'_> {
        self.listed(self.index.by_id.get(id))
    }

    /// The lines with which an entry was created, or its project, `core` or `archived` changed.
    pub fn moves(&self, id: &str) -> impl Iterator<Item = &IndexedLine> + use<'_> {
        self.listed(self.index.moves.get(id))
    }

    pub fn damaged(&self) -> usize {
        self.index.damaged
    }

    /// `None` if the file was rewritten since it was indexed.
    pub fn read(&self, indexed: &IndexedLine) -> Result<Option<AuditLine>> {
        let path = layout::path(AUDIT);
        let bytes = self.disk.read_range(&path, indexed.place.clone());
        let line = parse(&bytes.map_err(unreadable)?);
        Ok(line.filter(|line| line.at == indexed.at && line.id == *indexed.id))
    }

    fn listed<'a>(
        &'a self,
        numbers: Option<&'a Vec<usize>>,
    ) -> impl DoubleEndedIterator<Item = &'a IndexedLine> + use<'a> {
        let newest_first = numbers.into_iter().flatten().rev();
        newest_first.map(|number| &self.index.lines[*number])
    }
}

fn update(index: &mut Arc<AuditIndex>, disk: &dyn Disk) -> io::Result<()> {
    let path = layout::path(AUDIT);
    let tail_at = |end: u64| -> io::Result<Vec<u8>> {
        Ok(optional(disk.read_range(&path, end.saturating_sub(256)..end))?.unwrap_or_default())
    };
    let end = commit::finished_audit_len(disk)?;
    let inode = optional(disk.stat(&path))?.map(|stat| stat.inode);
    let last_line_grew = end > index.end && !index.tail.ends_with(b"\n");
    if inode != index.inode || last_line_grew || tail_at(index.end)? != index.tail {
        *index = Arc::new(AuditIndex {
            inode,
            ..AuditIndex::default()
        });
    }
    if end <= index.end {
        return Ok(());
    }
    let index = Arc::make_mut(index);
    let damaged_before = index.damaged;
    scan(disk, index.end..end, |_, place, line| match line {
        Some(line) => index.add(place, line),
        None => index.damaged += 1,
    })?;
    index.end = end;
    index.tail = tail_at(end)?;
    if index.damaged > damaged_before {
        log::warn!(
            "{AUDIT} has {} damaged lines; `design-mcp verify` says more",
            index.damaged
        );
    }
    Ok(())
}

impl AuditIndex {
    fn add(&mut self, place: Range<u64>, line: AuditLine) {
        let number = self.lines.len();
        let id = Box::<str>::from(line.id);
        let same_entry = self.by_id.entry(id.clone()).or_default();
        let previous = same_entry.last().map(|previous| &self.lines[*previous]);
        let tie_breaker = previous
            .filter(|previous| previous.at == line.at)
            .map_or(0, |previous| previous.tie_breaker + 1);
        same_entry.push(number);
        let replaced = line.metadata.as_ref().and_then(ReplacedFields::of);
        let is_creation = line.action.is_creation();
        if replaced.is_some() || is_creation {
            self.moves.entry(id.clone()).or_default().push(number);
        }
        let indexed = IndexedLine {
            number,
            at: line.at,
            id,
            tie_breaker,
            file: line.file.map(String::into_boxed_str),
            actor: line.actor.map(String::into_boxed_str),
            reviewer: line.remarks.reviewer.map(String::into_boxed_str),
            call: line.remarks.call.map(String::into_boxed_str),
            replaced,
            is_creation,
            place,
        };
        self.lines.push(indexed);
    }
}
