//! Walks people's folders in order of name. It follows no link, and knows what git ignores.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use unicode_normalization::UnicodeNormalization;

use super::ignore::{Glob, GlobList};
use crate::entry::RelPath;
use crate::sort::StableSort;

/// The two reasons why a walk leaves a node out, as the user is told them.
pub const IGNORED_BY_GIT: &str = "Git ignores it.";
pub const EXCLUDED: &str = "--exclude leaves it out.";

/// A file, folder or link at or below a path that the user named.
#[derive(Clone)]
pub struct Node {
    /// Begins with the path that the user typed.
    pub path: PathBuf,
    pub absolute: PathBuf,
    /// 0 for the path that was named.
    pub depth: usize,
    pub stat: fs::Metadata,
    /// The ignore files of the folders above it, the outermost first.
    gitignores: Vec<Rc<GlobList>>,
    excludes: Rc<[GlobList]>,
}

/// What lies below a node.
#[derive(Default)]
pub struct Walked {
    /// All that is no folder, links too.
    pub files: Vec<Node>,
    /// Each with the reason. A folder here stands for all that is in it.
    pub ignored: Vec<(Node, &'static str)>,
    pub unreadable: Vec<(PathBuf, io::Error)>,
}

impl Node {
    /// A named link is followed, and keeps its own name. `excludes` are relative to `path`, or
    /// to the working directory.
    pub fn named(path: &Path, excludes: &[Glob]) -> io::Result<Self> {
        let stat = fs::metadata(path)?;
        let absolute = match path.file_name() {
            Some(name) => {
                let folder = Path::new(".").join(path).with_file_name("");
                folder.canonicalize()?.join(name)
            }
            None => path.canonicalize()?,
        };
        let excludes = exclude_lists(&absolute, excludes);
        Ok(Self {
            path: path.into(),
            // A named path is taken even if git ignores it, and then the outer rules do not apply.
            gitignores: gitignores_above(&absolute, stat.is_dir()).unwrap_or_default(),
            absolute,
            depth: 0,
            stat,
            excludes: excludes.into(),
        })
    }

    /// In Unicode's composed form, however the disk has it.
    pub fn name(&self) -> String {
        let name = self.absolute.file_name().unwrap_or_default();
        name.to_string_lossy().nfc().collect()
    }

    /// Why a walk leaves it out, if it does.
    pub fn ignored(&self) -> Option<&'static str> {
        let is_folder = self.stat.is_dir();
        if self.depth == 0 {
            None
        } else if excludes_match(&self.excludes, &self.absolute, is_folder) {
            Some(EXCLUDED)
        } else {
            git_ignores(&self.gitignores, &self.absolute, is_folder).then_some(IGNORED_BY_GIT)
        }
    }

    /// In order of name, with the ignored ones, but without clutter such as `.git` and `node_modules`.
    pub fn children(&self) -> io::Result<Vec<Self>> {
        let mut gitignores = self.gitignores.clone();
        gitignores.extend(gitignores_in(&self.absolute));
        let mut children = Vec::new();
        for item in fs::read_dir(&self.path)? {
            let item = item?;
            if RelPath::trusted(item.file_name().to_string_lossy()).is_clutter() {
                continue;
            }
            children.push(Self {
                path: item.path(),
                absolute: self.absolute.join(item.file_name()),
                depth: self.depth + 1,
                stat: item.metadata()?,
                gitignores: gitignores.clone(),
                excludes: self.excludes.clone(),
            });
        }
        children.stable_sort_by(|a, b| a.path.cmp(&b.path));
        Ok(children)
    }

    /// Goes into the folders that are not ignored and that `enter` allows. On a file, it gives that file.
    pub fn walk(&self, mut enter: impl FnMut(&Self) -> bool) -> Walked {
        let mut tree = Walked::default();
        let mut stack = vec![self.clone()];
        while let Some(node) = stack.pop() {
            if let Some(reason) = node.ignored() {
                tree.ignored.push((node, reason));
            } else if !node.stat.is_dir() {
                tree.files.push(node);
            } else if node.depth == self.depth || enter(&node) {
                match node.children() {
                    Ok(children) => stack.extend(children.into_iter().rev()),
                    Err(cause) => tree.unreadable.push((node.path, cause)),
                }
            }
        }
        tree
    }
}

/// Whether git ignores the file at this absolute path, which need not exist, or a folder above it.
pub fn is_ignored(path: &Path) -> bool {
    gitignores_above(path, false).is_none()
}

/// Whether a walk from `root` with these `excludes` would leave out `file`. Both are absolute.
pub fn is_excluded(file: &Path, root: &Path, excludes: &[Glob]) -> bool {
    let lists = exclude_lists(root, excludes);
    let mut below_root = file.ancestors().take_while(|path| *path != root);
    below_root.any(|path| excludes_match(&lists, path, path != file))
}

fn exclude_lists(root: &Path, excludes: &[Glob]) -> [GlobList; 2] {
    let here = std::env::current_dir().unwrap_or_else(|_| root.into());
    [root, &here].map(|folder| GlobList::new(folder, excludes.into()))
}

fn excludes_match(lists: &[GlobList], path: &Path, is_folder: bool) -> bool {
    lists
        .iter()
        .any(|list| list.ignores(path, is_folder) == Some(true))
}

/// The ignore files from the repository's top down to `path`. `None` if they ignore `path`.
fn gitignores_above(path: &Path, is_folder: bool) -> Option<Vec<Rc<GlobList>>> {
    let chain: Vec<&Path> = path.ancestors().collect();
    let top = chain.iter().position(|folder| folder.join(".git").exists());
    let mut lists = Vec::new();
    for at in (0..top.unwrap_or(0)).rev() {
        lists.extend(gitignores_in(chain[at + 1]));
        if git_ignores(&lists, chain[at], at > 0 || is_folder) {
            return None;
        }
    }
    Some(lists)
}

fn gitignores_in(folder: &Path) -> impl Iterator<Item = Rc<GlobList>> {
    let files = [".git/info/exclude", ".gitignore"].into_iter();
    files.filter_map(|file| GlobList::read(folder, file).map(Rc::new))
}

/// The innermost list with a matching pattern decides.
fn git_ignores(lists: &[Rc<GlobList>], path: &Path, is_folder: bool) -> bool {
    let mut innermost_first = lists.iter().rev();
    innermost_first.find_map(|list| list.ignores(path, is_folder)) == Some(true)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_walk_leaves_out_what_is_ignored_unless_it_was_named() {
        let dir = tempfile::tempdir().unwrap();
        let root = dir.path().canonicalize().unwrap();
        for (name, text) in [
            (".git/info/exclude", "mine.md\n"),
            (".gitignore", "\u{feff}*.txt \r\n# a.md\r\ndist/\r\n"),
            ("site/.gitignore", "!keep.txt"),
            ("site/a.md", ""),
            ("site/dist/b.txt", ""),
            ("site/keep.txt", ""),
            ("site/log.txt", ""),
            ("site/mine.md", ""),
            ("site/old/c.md", ""),
            ("site/sub/dist", ""),
        ] {
            fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
            fs::write(root.join(name), text).unwrap();
        }
        let walk = |path: &str| {
            let named = Node::named(&root.join(path), &["/old".parse().unwrap()]);
            let tree = named.unwrap().walk(|_| true);
            let names: Vec<String> = tree.files.iter().map(Node::name).collect();
            (names.join(" "), tree.ignored.len())
        };
        assert_eq!(walk("site"), (".gitignore a.md keep.txt dist".into(), 4));
        assert_eq!(walk("site/dist"), ("b.txt".into(), 0));
        assert_eq!(walk("site/log.txt"), ("log.txt".into(), 0));
        assert!(is_ignored(&root.join("site/dist/new/d.md")));
        assert!(!is_ignored(&root.join("site/keep.txt")));
    }
}
