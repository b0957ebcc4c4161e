//! The project filter. It stands in the address, and every link between the pages carries it on.

use super::frame::{PROJECT, View};
use super::parts::filled_note;
use crate::entry::Project;
use crate::web::controls::Field;
use crate::web::html::Html;
use crate::web::words::Word;

/// A form that reloads this page with a project and the `other` controls. `none` labels the empty choice.
pub fn form(view: &View, none: Word, other: Html) -> Html {
    let entries = view.door.entries();
    let chosen = view.project();
    let mut projects = entries.projects();
    let unknown = chosen.as_ref().filter(|chosen| projects.insert(chosen));
    let names = projects.iter().copied().map(Project::as_str);
    let options = [("", view.say(none))]
        .into_iter()
        .chain(names.map(|name| (name, name)));
    let select = view
        .controls(&view.query)
        .select(Field::new(PROJECT, Word::Project), options);
    let controls = html!("{}{}", select.only_if(!projects.is_empty()), other);
    let form = html!(
        r#"<form class="filters" action="{}">{}<button>{}</button></form>"#,
        view.href(view.path),
        controls,
        view.say(Word::Filter)
    );
    let caution = unknown.map(|name| filled_note(view, "caution", Word::UnknownProject, &[name]));
    html!(
        "{}{}",
        form.only_if(!controls.is_empty()),
        caution.unwrap_or_default()
    )
}

/// For a page about one project. The empty choice gives a token with a single project that one.
pub fn for_one_project(view: &View) -> Html {
    let none = match view.door.project_or_default(None) {
        Some(_) => Word::All,
        None => Word::SharedOnly,
    };
    form(view, none, Html::default())
}
