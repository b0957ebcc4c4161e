//! Choosing an entry's project: one that exists is picked, and a new one has a field of its own.

use std::collections::BTreeSet;

use super::frame::View;
use crate::entry::{EntryId, Project};
use crate::library::Scope;
use crate::web::controls::Field;
use crate::web::fields::Fields;
use crate::web::html::Html;
use crate::web::problem::Problem;
use crate::web::words::Word;

pub const PROJECT: Field = Field::new("project", Word::Project);
const NEW_PROJECT: Field = Field::new("new-project", Word::NewProject).hinted(Word::NewProjectHint);
/// Begins the option for a new project that its writer has been asked about.
const ASKED: char = '+';

pub fn render(view: &View, form: &Fields, problem: Option<&Problem>) -> Html {
    let mut values = form.clone();
    if let Some(Problem::SimilarProject { new, .. }) = problem {
        values.set(PROJECT.name, format!("{ASKED}{new}"));
        values.set(NEW_PROJECT.name, "");
    }
    let known = known(view);
    let mut options: Vec<(&str, &str)> = known
        .iter()
        .map(|project| (project.as_str(), project.as_str()))
        .collect();
    let chosen = values.text(PROJECT.name);
    let as_new = view.say(Word::AsNewProject);
    let as_new = as_new.replace("{}", chosen.trim_start_matches(ASKED));
    if !chosen.is_empty() && options.iter().all(|(value, _)| *value != chosen) {
        options.push((chosen, &as_new));
    }
    let controls = view.controls(&values);
    if view.door.caller().scope != Scope::All {
        if chosen.is_empty() && known.len() > 1 {
            options.insert(0, ("", view.say(Word::ChooseProject)));
        }
        return controls.select(PROJECT.hinted(Word::OwnProjectsHint), options);
    }
    options.insert(0, ("", view.say(Word::NoProject)));
    html!(
        r#"<div class="pair">{}{}</div>"#,
        controls.select(PROJECT, options),
        controls.line(NEW_PROJECT)
    )
}

/// A new name that is close to a known one is asked about once.
pub fn chosen(view: &View, form: &Fields) -> Result<Option<Project>, Problem> {
    let (field, name) = match form.text(NEW_PROJECT.name).trim() {
        "" => (PROJECT, form.text(PROJECT.name).trim()),
        name => (NEW_PROJECT, name),
    };
    if name.is_empty() {
        return Ok(None);
    }
    let new = EntryId::from_name(name.trim_start_matches(ASKED))
        .and_then(|id| id.as_str().parse::<Project>())
        .map_err(|error| Problem::Field(field.label, error))?;
    let known = known(view);
    let needs_no_question =
        name.starts_with(ASKED) || known.contains(&new) || view.door.caller().scope != Scope::All;
    match known.into_iter().find(|known| are_similar(known, &new)) {
        Some(known) if !needs_no_question => Err(Problem::SimilarProject { new, known }),
        _ => Ok(Some(new)),
    }
}

/// Those that the caller may write in, even if all their entries are archived.
fn known(view: &View) -> BTreeSet<Project> {
    match &view.door.caller().scope {
        Scope::Projects(own) => own.clone(),
        Scope::All => {
            let entries = view.door.entries();
            let projects = entries.iter().map(|entry| entry.meta.project.clone());
            projects.flatten().collect()
        }
    }
}

/// They begin with the same word, one holds the other, or they differ by a typing error.
fn are_similar(one: &Project, other: &Project) -> bool {
    let same_first_word = one.as_str().split('-').next() == other.as_str().split('-').next();
    let [one, other] = [one, other].map(|project| project.as_str().replace('-', ""));
    let typing_errors = one.len().min(other.len()) / 4;
    same_first_word
        || one.contains(&other)
        || other.contains(&one)
        || strsim::osa_distance(&one, &other) <= typing_errors
}
