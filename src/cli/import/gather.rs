//! Finds what `import` is to take in people's folders.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::read::{self, Source, children, name, unreadable};
use crate::entry::{
    DOCUMENT_TYPES, Error, Frontmatter, Kind, MARKDOWN, RelPath, Result, SKILL_FILE,
};
use crate::library::import::Found;
use crate::store::{Seed, layout};

/// The hidden folders where agents keep rules, and what of each is taken.
const AGENT_FOLDERS: [(&str, &[&str]); 4] = [
    (".agents", &["skills"]),
    (".claude", &["rules", "skills"]),
    (".cursor", &["rules"]),
    (".github", &["copilot-instructions.md", "instructions"]),
];

const OTHER_TYPE: &str = "Its type is taken only if you name the file.";
const INNER_LINK: &str = "It is a link to something else in this folder.";

#[derive(Default)]
pub struct Gathered {
    pub sources: Vec<Source>,
    pub skipped: Vec<(PathBuf, &'static str)>,
    pub refused: Vec<(PathBuf, Error)>,
    origins: HashSet<String>,
}

/// Everything at or below `paths`, each in order of name, and nothing twice.
pub fn gather(paths: &[PathBuf]) -> Gathered {
    let mut gathered = Gathered::default();
    for path in paths {
        if let Err(error) = gathered.add_named(path) {
            gathered.refused.push((path.clone(), error));
        }
    }
    gathered
}

/// A place as the user knows it, and within the folder that they named.
#[derive(Clone)]
struct Place {
    path: PathBuf,
    absolute: PathBuf,
    depth: usize,
}

impl Place {
    /// A link keeps its own name, which gives the id.
    fn named(path: &Path) -> Result<Self> {
        let absolute = match path.file_name() {
            Some(name) => {
                let folder = Path::new(".").join(path).with_file_name("").canonicalize();
                folder.map(|folder| folder.join(name))
            }
            None => path.canonicalize(),
        };
        Ok(Self {
            path: path.into(),
            absolute: absolute.map_err(unreadable)?,
            depth: 0,
        })
    }

    fn child(&self, path: PathBuf) -> Self {
        Self {
            absolute: self.absolute.join(path.file_name().unwrap_or_default()),
            path,
            depth: self.depth + 1,
        }
    }

    fn is_link_within_the_tree(&self) -> bool {
        let tree = self.absolute.ancestors().nth(self.depth);
        let target = self.path.canonicalize();
        target.is_ok_and(|target| tree.is_some_and(|tree| target.starts_with(tree)))
    }
}

impl Gathered {
    fn add_named(&mut self, path: &Path) -> Result<()> {
        let stat = fs::metadata(path).map_err(unreadable)?;
        if stat.is_dir() {
            self.add_folder(&Place::named(path)?, None);
        } else if !stat.is_file() {
            return Err(Error::refused("It is no file and no folder."));
        } else if is_skill_file(path) {
            self.add_skill(&own_folder(path)?, path);
        } else {
            let mime_type = document_type(path).unwrap_or("text/plain");
            self.add(&Place::named(path)?, Kind::Document, mime_type, path);
        }
        Ok(())
    }

    /// With `only`, just the children of these names.
    fn add_folder(&mut self, folder: &Place, only: Option<&[&str]>) {
        let mut children = match children(&folder.path) {
            Ok(children) => children,
            Err(error) => return self.refused.push((folder.path.clone(), error)),
        };
        children.retain(|(path, _)| only.is_none_or(|only| only.contains(&name(path).as_str())));
        if let Some((main_file, _)) = children.iter().find(|(path, _)| is_skill_file(path)) {
            return self.add_skill(folder, main_file);
        }
        for (path, stat) in children {
            let name = name(&path);
            let child = folder.child(path);
            if !name.starts_with('.') {
                self.add_child(child, &stat);
            } else if let Some((_, only)) = AGENT_FOLDERS.iter().find(|known| known.0 == name)
                && stat.is_dir()
            {
                self.add_folder(&child, Some(only));
            }
        }
    }

    fn add_child(&mut self, child: Place, stat: &fs::Metadata) {
        let mime_type = document_type(&child.path);
        if stat.is_dir() {
            self.add_folder(&child, None);
        } else if mime_type.is_none() && !child.path.is_dir() {
            self.skipped.push((child.path, OTHER_TYPE));
        } else if is_a_seeds_manifest(&child.path) {
            self.skipped.push((child.path, "It is a seed's manifest."));
        } else if let Some(mime_type) = mime_type.filter(|_| stat.is_file()) {
            self.add(&child, Kind::Document, mime_type, &child.path);
        } else if stat.is_symlink() && child.is_link_within_the_tree() {
            self.skipped.push((child.path, INNER_LINK));
        } else {
            self.refused.push((child.path, read::link()));
        }
    }

    fn add_skill(&mut self, folder: &Place, main_file: &Path) {
        let main_file = folder.path.join(main_file.file_name().unwrap_or_default());
        self.add(folder, Kind::Skill, MARKDOWN, &main_file);
    }

    fn add(&mut self, place: &Place, kind: Kind, mime_type: &'static str, main_file: &Path) {
        // Escapes keep two names apart that are not UTF-8.
        let origin = match place.absolute.to_str() {
            Some(path) => path.to_owned(),
            None => place
                .absolute
                .as_os_str()
                .as_encoded_bytes()
                .escape_ascii()
                .to_string(),
        };
        if self.origins.insert(origin.clone()) {
            self.sources.push(Source {
                path: place.path.clone(),
                main_file: main_file.into(),
                found: Found {
                    origin,
                    depth: place.depth.max(1),
                    is_named: place.depth == 0,
                    kind,
                    mime_type,
                },
            });
        }
    }
}

/// A `SKILL.md` in the downloads must not bring along all that lies beside it.
fn own_folder(main_file: &Path) -> Result<Place> {
    let folder = Place::named(&Path::new(".").join(main_file).with_file_name(""))?;
    let text = read::text(main_file)?;
    if Frontmatter::of(&text).text("name") == Some(&name(&folder.absolute)) {
        return Ok(folder);
    }
    Err(Error::refused(
        "Its frontmatter does not name its folder. To take every file there, name the folder instead.",
    ))
}

fn is_skill_file(path: &Path) -> bool {
    name(path).eq_ignore_ascii_case(SKILL_FILE)
}

fn is_a_seeds_manifest(path: &Path) -> bool {
    name(path) == layout::MANIFEST && path.parent().is_some_and(|dir| Seed::from_dir(dir).is_ok())
}

fn document_type(path: &Path) -> Option<&'static str> {
    let mime_type = RelPath::trusted(name(path)).mime_type();
    mime_type.filter(|found| DOCUMENT_TYPES.iter().any(|(known, _)| known == found))
}
