//! A disk in memory that can fail any operation, and lose at a power cut whatever was not synced.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::ops::Range;
use std::sync::{Arc, Mutex};

use super::dice::Dice;
use crate::entry::{RelPath, Timestamp};
use crate::store::disk::{Disk, FileKind, Stat};
use crate::store::layout::AUDIT;

#[derive(Debug, Clone, Copy)]
pub enum Fault {
    /// One operation fails. A write gets halfway.
    Once,
    /// One operation does its work, and then reports an error.
    OnceAfterwards,
    /// From here on nothing can be changed.
    Unwritable(ErrorKind),
    /// From here on nothing works.
    Dead,
}

/// What is left of unsynced changes.
#[derive(Debug, Clone, Copy)]
pub enum Survivors {
    /// The process died, not the machine: they are still there, and still not synced.
    All,
    None,
    Some(u64),
}

/// A directory's inode, and a name in it.
type Name = (usize, String);

#[derive(Clone, Default)]
struct Node {
    is_dir: bool,
    bytes: Vec<u8>,
    synced: Vec<u8>,
    changed: i64,
}

/// Names that change together, as in a rename.
#[derive(Clone)]
struct Step {
    names: Vec<(Name, Option<usize>)>,
    is_synced: bool,
}

#[derive(Clone, Default)]
struct State {
    nodes: Vec<Node>,
    names: BTreeMap<Name, usize>,
    steps: Vec<Step>,
    ticks: i64,
    fault: Option<(usize, Fault)>,
    operations: usize,
    room: Option<u64>,
    edit_at_commit: Option<(RelPath, Vec<u8>)>,
}

/// Something else that happens, just before the operation with this number.
type Interruption = (usize, Box<dyn FnOnce() + Send>);

pub struct FakeDisk(Mutex<State>, Mutex<Option<Interruption>>);

impl FakeDisk {
    pub fn new() -> Arc<Self> {
        Arc::new(Self(
            Mutex::new(State {
                nodes: vec![Node {
                    is_dir: true,
                    ..Node::default()
                }],
                ..State::default()
            }),
            Mutex::default(),
        ))
    }

    /// Lets `good` more operations pass.
    pub fn fail_after(&self, good: usize, fault: Fault) {
        let mut state = self.0.lock().unwrap();
        state.fault = Some((state.operations + good, fault));
    }

    /// Runs `work` once `good` more operations have passed.
    pub fn interrupt_after(&self, good: usize, work: impl FnOnce() + Send + 'static) {
        let at = self.0.lock().unwrap().operations + good;
        *self.1.lock().unwrap() = Some((at, Box::new(work)));
    }

    /// Calls the interruption off, and says whether it had come.
    pub fn was_interrupted(&self) -> bool {
        self.1.lock().unwrap().take().is_none()
    }

    pub fn set_room(&self, bytes: u64) {
        self.0.lock().unwrap().room = Some(bytes);
    }

    /// Has an editor save this file between the next write's commit point and its renames.
    pub fn edit_at_commit(&self, path: RelPath, bytes: &[u8]) {
        self.0.lock().unwrap().edit_at_commit = Some((path, bytes.into()));
    }

    /// Rises with each change and each sync, and with nothing else.
    pub fn generation(&self) -> i64 {
        self.0.lock().unwrap().ticks
    }

    /// Ends the fault, and says whether it had struck.
    pub fn mend(&self) -> bool {
        let mut state = self.0.lock().unwrap();
        state
            .fault
            .take()
            .is_some_and(|(at, _)| state.operations > at)
    }

    /// The disk as the next process finds it.
    pub fn after_crash(&self, survivors: Survivors) -> Arc<Self> {
        let mut state = State {
            fault: None,
            ..self.0.lock().unwrap().clone()
        };
        match survivors {
            Survivors::All => {}
            Survivors::None => state.lose_power(|_| 0),
            Survivors::Some(seed) => {
                let mut dice = Dice(seed);
                state.lose_power(|bound| dice.below(bound));
            }
        }
        Arc::new(Self(Mutex::new(state), Mutex::default()))
    }

    fn run<T>(
        &self,
        changes: bool,
        work: impl FnOnce(&mut State, bool) -> io::Result<T>,
    ) -> io::Result<T> {
        let next = self.0.lock().unwrap().operations;
        let due = self.1.lock().unwrap().take_if(|(at, _)| *at <= next);
        if let Some((_, interrupt)) = due {
            interrupt();
        }
        let mut state = self.0.lock().unwrap();
        let number = state.operations;
        state.operations += 1;
        let failure = || Err(io::Error::other("injected fault"));
        match state.fault.filter(|(at, _)| *at <= number) {
            Some((at, Fault::Once | Fault::Dead)) if at == number => {
                work(&mut state, false).and(failure())
            }
            Some((at, Fault::OnceAfterwards)) if at == number => {
                work(&mut state, true).and(failure())
            }
            Some((_, Fault::Unwritable(kind))) if changes => Err(kind.into()),
            Some((_, Fault::Dead)) => failure(),
            _ => work(&mut state, true),
        }
    }

    /// A change that happens whole or not at all.
    fn change<T: Default>(&self, work: impl FnOnce(&mut State) -> io::Result<T>) -> io::Result<T> {
        self.run(true, |state, completes| {
            if completes {
                work(state)
            } else {
                Ok(T::default())
            }
        })
    }
}

impl State {
    fn find(&self, path: &RelPath) -> io::Result<usize> {
        path.names().try_fold(0, |dir, name| {
            self.names
                .get(&(dir, name.into()))
                .copied()
                .ok_or(ErrorKind::NotFound.into())
        })
    }

    fn name(&self, path: &RelPath) -> io::Result<Name> {
        Ok((
            self.find(&path.parent().unwrap_or_else(RelPath::root))?,
            path.name().into(),
        ))
    }

    fn touch(&mut self, node: usize) -> &mut Node {
        self.ticks += 2;
        self.nodes[node].changed = self.ticks + 1;
        &mut self.nodes[node]
    }

    fn link(&mut self, names: Vec<(Name, Option<usize>)>) {
        for (name, node) in names.clone() {
            self.touch(name.0);
            match node {
                Some(node) => self.names.insert(name, node),
                None => self.names.remove(&name),
            };
        }
        self.steps.push(Step {
            names,
            is_synced: false,
        });
    }

    fn create(&mut self, path: &RelPath, is_dir: bool) -> io::Result<usize> {
        let name = self.name(path)?;
        let node = self.nodes.len();
        self.nodes.push(Node {
            is_dir,
            ..Node::default()
        });
        self.link(vec![(name, Some(node))]);
        Ok(node)
    }

    /// A step takes with it the earlier ones on the same names, and no others.
    fn persist(&mut self, mut chosen: impl FnMut(&Step) -> bool) {
        let mut needed: Vec<Name> = Vec::new();
        for step in self.steps.iter_mut().rev().filter(|step| !step.is_synced) {
            if chosen(step) || step.names.iter().any(|(name, _)| needed.contains(name)) {
                step.is_synced = true;
                needed.extend(step.names.iter().map(|(name, _)| name.clone()));
            }
        }
    }

    fn lose_power(&mut self, mut roll: impl FnMut(usize) -> usize) {
        self.persist(|_| roll(2) == 1);
        self.names.clear();
        for step in std::mem::take(&mut self.steps)
            .into_iter()
            .filter(|step| step.is_synced)
        {
            self.link(step.names);
        }
        self.persist(|_| true);
        for node in self
            .nodes
            .iter_mut()
            .filter(|node| node.bytes != node.synced)
        {
            let kept = node.synced.len().min(node.bytes.len());
            let cut = kept + roll(node.bytes.len() - kept + 1);
            match roll(4) {
                0 => node.bytes.clone_from(&node.synced),
                1 => node.bytes.truncate(cut),
                2 => node.bytes[cut..].fill(0),
                _ => {}
            }
            node.synced.clone_from(&node.bytes);
        }
    }
}

impl Disk for FakeDisk {
    fn stat(&self, path: &RelPath) -> io::Result<Stat> {
        self.run(false, |state, _| {
            let inode = state.find(path)?;
            let Node {
                is_dir,
                bytes,
                changed,
                ..
            } = &state.nodes[inode];
            let kind = if *is_dir {
                FileKind::Dir
            } else {
                FileKind::File
            };
            let changed = Timestamp::from_millis(*changed);
            Ok(Stat {
                kind,
                len: bytes.len() as u64,
                mode: 0o600,
                inode: inode as u64,
                modified: changed,
                changed,
            })
        })
    }

    fn read_range(&self, path: &RelPath, range: Range<u64>) -> io::Result<Vec<u8>> {
        self.run(false, |state, _| {
            let Node {
                is_dir: false,
                bytes,
                ..
            } = &state.nodes[state.find(path)?]
            else {
                return Err(ErrorKind::IsADirectory.into());
            };
            let end = bytes.len().min(range.end as usize);
            Ok(bytes[end.min(range.start as usize)..end].into())
        })
    }

    fn list(&self, dir: &RelPath) -> io::Result<Vec<String>> {
        self.run(false, |state, _| {
            let dir = state.find(dir)?;
            Ok(state
                .names
                .keys()
                .filter(|name| name.0 == dir)
                .map(|name| name.1.clone())
                .collect())
        })
    }

    fn write(&self, path: &RelPath, offset: u64, bytes: &[u8], _: u32) -> io::Result<()> {
        self.run(true, |state, completes| {
            let node = state.find(path).or_else(|_| state.create(path, false))?;
            let start = offset as usize;
            let bytes = &bytes[..bytes.len() / if completes { 1 } else { 2 }];
            let file = &mut state.touch(node).bytes;
            file.resize(file.len().max(start + bytes.len()), 0);
            file[start..start + bytes.len()].copy_from_slice(bytes);
            Ok(())
        })
    }

    fn truncate(&self, path: &RelPath, len: u64) -> io::Result<()> {
        self.change(|state| {
            state
                .find(path)
                .map(|node| state.touch(node).bytes.resize(len as usize, 0))
        })
    }

    fn make_dir(&self, path: &RelPath) -> io::Result<bool> {
        self.change(|state| {
            state
                .find(path)
                .map(|_| false)
                .or_else(|_| state.create(path, true).map(|_| true))
        })
    }

    fn rename(&self, from: &RelPath, to: &RelPath) -> io::Result<()> {
        self.change(|state| {
            let names = vec![
                (state.name(from)?, None),
                (state.name(to)?, Some(state.find(from)?)),
            ];
            state.link(names);
            Ok(())
        })
    }

    fn remove(&self, path: &RelPath) -> io::Result<()> {
        self.change(|state| {
            state
                .find(path)
                .and(state.name(path))
                .map(|name| state.link(vec![(name, None)]))
        })
    }

    fn remove_dir(&self, path: &RelPath) -> io::Result<()> {
        if self.list(path)?.is_empty() {
            self.remove(path)
        } else {
            Err(ErrorKind::DirectoryNotEmpty.into())
        }
    }

    fn room(&self) -> io::Result<u64> {
        self.run(false, |state, _| Ok(state.room.unwrap_or(u64::MAX)))
    }

    fn sync(&self, path: &RelPath) -> io::Result<()> {
        self.run(false, |state, completes| {
            let node = state.find(path)?;
            if path.as_str() == AUDIT
                && let Some((file, bytes)) = state.edit_at_commit.take()
            {
                let edited = state.find(&file)?;
                state.touch(edited).bytes = bytes;
            }
            if completes {
                state.ticks += 2;
                state.nodes[node].synced = state.nodes[node].bytes.clone();
                state.persist(|step| step.names.iter().any(|(name, _)| name.0 == node));
            }
            Ok(())
        })
    }

    fn try_lock(&self, path: &RelPath) -> io::Result<Option<Box<dyn Send>>> {
        self.run(false, |state, _| {
            state.find(path).or_else(|_| state.create(path, false))
        })?;
        Ok(Some(Box::new(())))
    }
}
