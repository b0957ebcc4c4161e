//! Files in memory, which lose at a power cut whatever was not synced.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::ops::Range;

use crate::entry::{RelPath, Timestamp};
use crate::store::disk::{FileKind, Stat};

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

#[derive(Clone)]
pub struct Volume {
    nodes: Vec<Node>,
    names: BTreeMap<Name, usize>,
    steps: Vec<Step>,
    ticks: i64,
}

impl Default for Volume {
    fn default() -> Self {
        let root = Node {
            is_dir: true,
            ..Node::default()
        };
        Self {
            nodes: vec![root],
            names: BTreeMap::new(),
            steps: Vec::new(),
            ticks: 0,
        }
    }
}

impl Volume {
    pub fn generation(&self) -> i64 {
        self.ticks
    }

    pub fn stat(&self, path: &RelPath) -> io::Result<Stat> {
        let inode = self.find(path)?;
        let node = &self.nodes[inode];
        let kind = if node.is_dir {
            FileKind::Dir
        } else {
            FileKind::File
        };
        let changed = Timestamp::from_millis(node.changed);
        Ok(Stat {
            kind,
            len: node.bytes.len() as u64,
            mode: 0o600,
            inode: inode as u64,
            modified: changed,
            changed,
        })
    }

    pub fn read_range(&self, path: &RelPath, range: Range<u64>) -> io::Result<Vec<u8>> {
        let node = &self.nodes[self.find(path)?];
        if node.is_dir {
            return Err(ErrorKind::IsADirectory.into());
        }
        let end = node.bytes.len().min(range.end as usize);
        Ok(node.bytes[end.min(range.start as usize)..end].into())
    }

    pub fn list(&self, dir: &RelPath) -> io::Result<Vec<String>> {
        let dir = self.find(dir)?;
        let names = self.names.keys().filter(|name| name.0 == dir);
        Ok(names.map(|name| name.1.clone()).collect())
    }

    pub fn open_or_create(&mut self, path: &RelPath) -> io::Result<usize> {
        self.find(path).or_else(|_| self.create(path, false))
    }

    pub fn write(&mut self, path: &RelPath, start: usize, bytes: &[u8]) -> io::Result<()> {
        let node = self.open_or_create(path)?;
        let file = &mut self.touch(node).bytes;
        file.resize(file.len().max(start + bytes.len()), 0);
        file[start..start + bytes.len()].copy_from_slice(bytes);
        Ok(())
    }

    /// The bytes of a file that exists, which counts as changed.
    pub fn edit(&mut self, path: &RelPath) -> io::Result<&mut Vec<u8>> {
        let node = self.find(path)?;
        Ok(&mut self.touch(node).bytes)
    }

    pub fn make_dir(&mut self, path: &RelPath) -> io::Result<bool> {
        if self.find(path).is_ok() {
            return Ok(false);
        }
        self.create(path, true).map(|_| true)
    }

    pub fn rename(&mut self, from: &RelPath, to: &RelPath) -> io::Result<()> {
        let names = vec![
            (self.name(from)?, None),
            (self.name(to)?, Some(self.find(from)?)),
        ];
        self.link(names);
        Ok(())
    }

    pub fn remove(&mut self, path: &RelPath) -> io::Result<()> {
        self.find(path)?;
        self.link(vec![(self.name(path)?, None)]);
        Ok(())
    }

    pub fn sync(&mut self, node: usize) {
        self.ticks += 2;
        self.nodes[node].synced = self.nodes[node].bytes.clone();
        self.persist(|step| step.names.iter().any(|(name, _)| name.0 == node));
    }

    pub fn find(&self, path: &RelPath) -> io::Result<usize> {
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

    pub fn lose_power(&mut self, mut roll: impl FnMut(usize) -> usize) {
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
