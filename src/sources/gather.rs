//! Finds the documents and skills in people's folders.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::exports::Exports;
use super::read::{self, ImportSource, unreadable};
use super::remarks;
use crate::entry::{
    DOCUMENT_TYPES, Error, Frontmatter, Kind, MARKDOWN, RelPath, Result, SKILL_FILE,
};
use crate::files::{Glob, Node};
use crate::library::import::Found;

/// The hidden folders where agents keep rules, and what of each is taken.
const AGENT_FOLDERS: [(&str, &[&str]); 4] = [
    (".agents", &["skills"]),
    (".claude", &["rules", "skills"]),
    (".cursor", &["rules"]),
    (".github", &["copilot-instructions.md", "instructions"]),
];

const LOCK_FILE_ENDINGS: [&str; 6] = [
    ".lock",
    ".lock.json",
    "-lock.json",
    "-lock.yaml",
    "-lock.yml",
    "npm-shrinkwrap.json",
];

#[derive(Default)]
pub struct FoundFiles {
    pub sources: Vec<ImportSource>,
    /// Each with the reason.
    pub skipped: Vec<(PathBuf, &'static str)>,
    pub refused: Vec<(PathBuf, Error)>,
    origins: HashSet<String>,
    exports: Exports,
}

/// Everything at or below `paths`, each in order of name, and nothing twice.
pub fn gather(paths: &[PathBuf], excludes: &[Glob]) -> FoundFiles {
    let mut gathered = FoundFiles::default();
    for path in paths {
        if let Err(error) = gathered.add_named(path, excludes) {
            gathered.refused.push((path.clone(), error));
        }
    }
    gathered
}

impl FoundFiles {
    fn add_named(&mut self, path: &Path, excludes: &[Glob]) -> Result<()> {
        let node = Node::named(path, excludes).map_err(unreadable)?;
        if node.stat.is_dir() {
            self.add_folder(node, None);
        } else if !node.stat.is_file() {
            return Err(Error::refused("It is no file and no folder."));
        } else if is_skill_file(&node) {
            self.add_skill(own_folder(path, excludes)?, &node);
        } else {
            self.add_document(node);
        }
        Ok(())
    }

    /// With `only`, just the children of these names.
    fn add_folder(&mut self, folder: Node, only: Option<&[&str]>) {
        let mut children = match folder.children() {
            Ok(children) => children,
            Err(cause) => return self.refused.push((folder.path, unreadable(cause))),
        };
        let is_other =
            |child: &mut Node| only.is_some_and(|only| !only.contains(&child.name().as_str()));
        for other in children.extract_if(.., is_other) {
            self.skipped.push((
                other.path,
                "In a hidden folder, it is taken only if you name it.",
            ));
        }
        if let Some(main_file) = children.iter().find(|child| is_skill_file(child)) {
            return match main_file.ignored() {
                Some(why) => self.skipped.push((folder.path, why)),
                None => self.add_skill(folder, main_file),
            };
        }
        for child in children {
            let name = child.name();
            let agent_folder = AGENT_FOLDERS.iter().find(|known| known.0 == name);
            let only = agent_folder
                .filter(|_| child.stat.is_dir())
                .map(|known| known.1);
            if name.starts_with('.') && only.is_none() {
                continue;
            }
            if let Some(why) = child.ignored() {
                self.skipped.push((child.path, why));
            } else if child.stat.is_dir() {
                self.add_folder(child, only);
            } else if let Some(why) = self.why_skipped(&child) {
                self.skipped.push((child.path, why));
            } else if child.stat.is_file() {
                self.add_document(child);
            } else {
                self.refused.push((child.path, read::link()));
            }
        }
    }

    /// Why a file or link that was found in a folder is not taken. `None` if it is taken.
    fn why_skipped(&mut self, node: &Node) -> Option<&'static str> {
        let name = node.name();
        if self.exports.find(&node.absolute).is_some() {
            None
        } else if LOCK_FILE_ENDINGS.iter().any(|end| name.ends_with(end)) {
            Some("It is a lock file.")
        } else if name == "robots.txt" {
            Some("It is meant for crawlers.")
        } else if document_type(node).is_none() && !node.path.is_dir() {
            Some(remarks::not_text(&name).unwrap_or("Its type is taken only if you name the file."))
        } else if self.exports.is_manifest(&node.absolute) {
            Some("It is a seed's manifest.")
        } else if node.stat.is_symlink() && leads_into_the_tree(node) {
            Some("It is a link to something else in this folder.")
        } else {
            None
        }
    }

    fn add_document(&mut self, file: Node) {
        let mime_type = document_type(&file).unwrap_or("text/plain");
        if let Some(found) = self.found(&file, Kind::Document, mime_type) {
            self.sources.push(ImportSource {
                main_file: file.path.clone(),
                path: file.path.clone(),
                files: vec![file],
                found,
            });
        }
    }

    fn add_skill(&mut self, folder: Node, main_file: &Node) {
        let Some(found) = self.found(&folder, Kind::Skill, MARKDOWN) else {
            return;
        };
        let tree = folder.walk(|_| true);
        if let Some((path, cause)) = tree.unreadable.into_iter().next() {
            let error = read::within(&folder.path, &path, unreadable(cause));
            return self.refused.push((folder.path, error));
        }
        for (node, why) in tree.ignored {
            self.skipped.push((node.path, why));
        }
        let name = main_file.path.file_name().unwrap_or_default();
        self.sources.push(ImportSource {
            main_file: folder.path.join(name),
            path: folder.path,
            files: tree.files,
            found,
        });
    }

    /// `None` if it was found before.
    fn found(&mut self, node: &Node, kind: Kind, mime_type: &'static str) -> Option<Found> {
        // Escapes keep two names apart that are not UTF-8.
        let origin = match node.absolute.to_str() {
            Some(path) => path.to_owned(),
            None => {
                let bytes = node.absolute.as_os_str().as_encoded_bytes();
                bytes.escape_ascii().to_string()
            }
        };
        self.origins.insert(origin.clone()).then(|| Found {
            origin,
            depth: node.depth.max(1),
            is_named: node.depth == 0,
            kind,
            mime_type,
            exported: self.exports.find(&node.absolute),
        })
    }
}

fn leads_into_the_tree(link: &Node) -> bool {
    let tree = link.absolute.ancestors().nth(link.depth);
    let target = link.path.canonicalize();
    target.is_ok_and(|target| tree.is_some_and(|tree| target.starts_with(tree)))
}

/// The folder of a named `SKILL.md`, if its frontmatter names that folder. One that lies in
/// `Downloads` must not bring along every file there.
fn own_folder(main_file: &Path, excludes: &[Glob]) -> Result<Node> {
    let folder = Path::new(".").join(main_file).with_file_name("");
    let folder = Node::named(&folder, excludes).map_err(unreadable)?;
    let text = read::text(main_file)?;
    if Frontmatter::of(&text).text("name") == Some(&folder.name()) {
        return Ok(folder);
    }
    Err(Error::refused(
        "Its frontmatter does not name its folder. To take every file there, name the folder instead.",
    ))
}

fn is_skill_file(node: &Node) -> bool {
    node.name().eq_ignore_ascii_case(SKILL_FILE)
}

fn document_type(node: &Node) -> Option<&'static str> {
    let mime_type = RelPath::trusted(node.name()).mime_type();
    mime_type.filter(|found| DOCUMENT_TYPES.iter().any(|(known, _)| known == found))
}
