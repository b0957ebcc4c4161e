//! Where entries lie in a pulled folder: `shared/` and `projects/<name>/`.

use crate::client::{Attempt, Row};
use crate::entry::{EntryId, Kind, Project, RelPath, SKILL_FILE};

const SHARED: &str = "shared";
const PROJECTS: &str = "projects";

/// The project in whose folder `path` lies, and how many names it has below that folder.
pub fn locate(path: &RelPath) -> Attempt<(Option<Project>, usize)> {
    let names: Vec<&str> = path.names().collect();
    match names[..] {
        [SHARED, _, ..] => Ok((None, names.len() - 1)),
        [PROJECTS, name, _, ..] => match name.parse() {
            Ok(project) => Ok((Some(project), names.len() - 2)),
            Err(_) => Err(format!(
                "A project's name has only a-z, 0-9 and -. Rename its folder to {}.",
                EntryId::for_name(name)
            )),
        },
        _ => Err(format!("It is not inside {SHARED}/ or {PROJECTS}/<name>/.")),
    }
}

/// The path of a document, or of a skill's folder. A `number` above 1 is added to the name, for
/// when the plain one is taken.
pub fn usual_place(row: &Row, number: usize) -> RelPath {
    let folder = match &row.project {
        Some(project) => format!("{PROJECTS}/{project}"),
        None => SHARED.into(),
    };
    let name = match number {
        1 => row.id.to_string(),
        _ => format!("{}.{number}", row.id),
    };
    RelPath::trusted(match row.kind {
        Kind::Document => format!("{folder}/{name}.{}", row.extension()),
        Kind::Skill => format!("{folder}/{name}"),
    })
}

/// The file with the content of an entry at `place`.
pub fn main_file(place: &RelPath, kind: Kind) -> RelPath {
    match kind {
        Kind::Document => place.clone(),
        Kind::Skill => place.join(&RelPath::trusted(SKILL_FILE)),
    }
}
