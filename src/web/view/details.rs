//! Changing an entry's title, description, core, project and archived.

use super::comparison::field_changes;
use super::editor::{self, BASE, CORE, DESCRIPTION, Form, PROJECT, TITLE};
use super::frame::{Outcome, View};
use super::parts::heading;
use crate::entry::{Details, Entry, Target, json};
use crate::library::{Intent, MetadataPatch};
use crate::web::controls::Field;
use crate::web::fields::Fields;
use crate::web::html::Html;
use crate::web::problem::Problem;
use crate::web::textarea;
use crate::web::words::Word;

const ARCHIVED: Field = Field::new("archived", Word::Archived).hinted(Word::ArchivedHint);

pub fn show(view: &View, target: &Target) -> Outcome {
    let entry = view.door.entry(&target.id)?;
    view.door.may_write_in(entry.meta.project.as_ref())?;
    let details = entry.meta.details();
    page(view, &entry, &values(&details), None, Html::default())
}

pub fn submit(view: &View, target: &Target, form: &Fields) -> Outcome {
    let entry = view.door.entry(&target.id)?;
    let show = |problem: Option<&Problem>| page(view, &entry, form, problem, Html::default());
    view.save_or_show(form, || save(view, &entry, form), show)
}

fn save(view: &View, entry: &Entry, form: &Fields) -> Outcome {
    let base: Details =
        serde_json::from_str(form.text(BASE)).map_err(|_| Problem::Other(Word::BrokenForm))?;
    let typed = typed(&base, form)?;
    let current = entry.meta.details();
    let Some(wanted) = current.merged(&base, &typed) else {
        return both_sides(view, entry, &base, &typed, form);
    };
    // A field that stays is not checked: an imported entry may have no description.
    let mut patch = MetadataPatch {
        core: Some(wanted.core),
        project: Some(wanted.project),
        archived: Some(wanted.archived),
        ..MetadataPatch::default()
    };
    if wanted.title != current.title {
        patch.title = Some(editor::parse(TITLE, &wanted.title)?);
    }
    if wanted.description != current.description {
        patch.description = Some(editor::parse(DESCRIPTION, &wanted.description)?);
    }
    let intent = Intent {
        target: Target::from(&entry.meta.id),
        expected: entry.meta.revision(),
        merge: false,
        summary: editor::summary(form)?,
    };
    let (written, _) = view.door.update_metadata(&intent, patch)?;
    Ok(view.after(&written))
}

/// The form's fields, with those that the writer left alone exactly as they were.
fn typed(base: &Details, form: &Fields) -> Result<Details, Problem> {
    let title = match form.text(TITLE.name) {
        title if title == one_line(&base.title) => &base.title,
        title => title,
    };
    Ok(Details {
        title: title.into(),
        description: textarea::edited(&base.description, form.text(DESCRIPTION.name)),
        core: form.is_checked(CORE.name),
        project: editor::project(form)?,
        archived: form.is_checked(ARCHIVED.name),
    })
}

fn one_line(text: &str) -> String {
    textarea::shown(text).replace('\n', " ")
}

/// Shows the other writer's changes, and the form with this writer's changes on top of them.
fn both_sides(
    view: &View,
    entry: &Entry,
    base: &Details,
    typed: &Details,
    form: &Fields,
) -> Outcome {
    let current = entry.meta.details();
    let mut values = values(&current);
    let own = self::values(typed);
    for name in base.changes(typed).keys() {
        values.set(name, own.text(name));
    }
    values.set(editor::SUMMARY.name, form.text(editor::SUMMARY.name));
    let theirs = html!(
        r#"<div class="caution">{}{}</div>"#,
        view.say(Word::DetailsBothShown),
        field_changes(view, &base.changes(&current))
    );
    page(view, entry, &values, Some(&Problem::Collision), theirs)
}

fn values(shown: &Details) -> Fields {
    let project = shown.project.as_ref().map_or("", |name| name.as_str());
    Fields::default()
        .with(BASE, json::to_line(shown))
        .with(TITLE.name, one_line(&shown.title))
        .with(DESCRIPTION.name, textarea::shown(&shown.description))
        .with(PROJECT.name, project)
        .with(CORE.name, shown.core)
        .with(ARCHIVED.name, shown.archived)
}

fn page(
    view: &View,
    entry: &Entry,
    values: &Fields,
    problem: Option<&Problem>,
    theirs: Html,
) -> Outcome {
    let target = Target::from(&entry.meta.id);
    let controls = view.controls(values);
    // Every skill is in the context, so core means nothing for one.
    let core = if entry.meta.is_skill() {
        controls.hidden(CORE.name)
    } else {
        controls.checkbox(CORE)
    };
    let form = Form {
        fields: Html::from_iter([
            controls.hidden(BASE),
            editor::naming_fields(view, values),
            editor::project_field(view, values),
            core,
            controls.checkbox(ARCHIVED),
            editor::summary_field(view, values),
        ]),
        submit: Word::Save,
        proposes: view.door.proposes(&entry.meta),
        has_preview: false,
        cancel: &view.target_href(&target, ""),
    };
    let main = html!(
        r#"{}{}{}<div class="narrow">{}</div>"#,
        heading(view, entry, &target, Html::default()),
        view.alert(problem),
        theirs,
        form.render(view)
    );
    Ok(view.form_page(&entry.meta.title, main, problem))
}
