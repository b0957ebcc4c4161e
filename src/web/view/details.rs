//! Changing an entry's title, description, core, project and archived.

use super::base::{self, FIRST_BASE};
use super::comparison::{field_changes, text_diff};
use super::editor::{self, CORE, DESCRIPTION, SUMMARY, TITLE, WriteForm};
use super::frame::{BASE, PageResult, View, ViewReply};
use super::parts::{heading, note};
use super::project_field::{self, PROJECT};
use crate::entry::{Details, Entry, EntryId, Error, Revision, Target, json};
use crate::library::{Intent, MetadataPatch};
use crate::web::controls::{Field, hidden};
use crate::web::fields::Fields;
use crate::web::html::Html;
use crate::web::problem::Problem;
use crate::web::textarea;
use crate::web::words::Word;

const ARCHIVED: Field = Field::new("archived", Word::Archived).hinted(Word::ArchivedHint);
/// The hidden field with the revision of the note's text that the page showed.
const SHOWN_NOTE: &str = "shown-note";

pub fn show(view: &View, target: &Target) -> PageResult {
    let entry = view.door.entry(&target.id)?;
    view.door.may_write_in(entry.meta.project.as_ref())?;
    view.pinned(entry.meta.revision(), |base| {
        match view.door.earlier_details(&entry.meta, base) {
            Some(base) => page(view, &entry, &values(&base), None),
            None => Ok(ViewReply::SeeOther(view.here())),
        }
    })
}

pub fn submit(view: &View, target: &Target, form: &Fields) -> PageResult {
    let entry = || view.door.entry(&target.id);
    base::save_or_rebase(
        view,
        form,
        || save(view, &target.id, form),
        |theirs| rebased(view, &*entry()?, form, theirs),
        |values, problem| page(view, &*entry()?, values, problem),
    )
}

fn save(view: &View, id: &EntryId, form: &Fields) -> PageResult {
    let base = details_in(form, BASE)?;
    let typed = typed(view, &base, form)?;
    loop {
        let meta = &view.door.entry(id)?.meta;
        let current = meta.details();
        let wanted = current.merged(&base, &typed);
        let wanted = wanted.ok_or(Problem::Collision(meta.revision()))?;
        let intent = Intent {
            target: Target::from(id),
            expected: meta.revision(),
            merge: false,
            summary: editor::summary(form)?,
        };
        let shown = (meta.is_note() && wanted.core).then(|| form.text(SHOWN_NOTE).parse());
        let patch = MetadataPatch {
            shown_text: shown.transpose().or(Err(Error::NotAsShown))?,
            ..patch(&current, wanted)?
        };
        match view.door.update_metadata(&intent, patch) {
            // Another write came between the reading and the lock, as in a double click.
            Err(Error::Conflict(_)) => {}
            written => return Ok(view.after(&written?.0)),
        }
    }
}

/// An unchanged text is not checked: an imported entry may have no description.
fn patch(current: &Details, wanted: Details) -> Result<MetadataPatch, Problem> {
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
    Ok(patch)
}

/// This form's base fields hold the details themselves, as JSON.
fn details_in(form: &Fields, name: &str) -> Result<Details, Problem> {
    serde_json::from_str(form.text(name)).map_err(|_| Problem::Other(Word::BrokenForm))
}

/// The form's fields, with those that the writer left alone exactly as they were.
fn typed(view: &View, base: &Details, form: &Fields) -> Result<Details, Problem> {
    let title = match form.text(TITLE.name) {
        title if title == one_line(&base.title) => &base.title,
        title => title,
    };
    Ok(Details {
        title: title.into(),
        description: textarea::edited(&base.description, form.text(DESCRIPTION.name)),
        core: form.is_checked(CORE.name),
        project: project_field::chosen(view, form)?,
        archived: form.is_checked(ARCHIVED.name),
    })
}

fn one_line(text: &str) -> String {
    textarea::shown(text).replace('\n', " ")
}

/// The form on top of the details `theirs`, with their values in the fields that it did not change.
fn rebased(view: &View, entry: &Entry, form: &Fields, theirs: Revision) -> Result<Fields, Problem> {
    let base = details_in(form, BASE)?;
    let own_changes = base.changes(&typed(view, &base, form)?);
    let theirs = view.door.earlier_details(&entry.meta, theirs);
    let theirs = values(&theirs.unwrap_or_else(|| entry.meta.details()));
    let mut rebased = base::moved(form, theirs.text(BASE));
    for (name, value) in theirs.all() {
        if !own_changes.contains_key(name) {
            rebased.set(name, value);
        }
    }
    Ok(rebased)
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

/// Those of the others' changes that saving would replace. `None` if there are none.
fn collision(view: &View, form: &Fields) -> Option<Html> {
    let theirs = details_in(form, BASE).ok()?;
    let mut replaced = details_in(form, FIRST_BASE).ok()?.changes(&theirs);
    if let Ok(typed) = typed(view, &theirs, form) {
        let own_changes = theirs.changes(&typed);
        replaced.retain(|name, _| own_changes.contains_key(name));
    }
    (!replaced.is_empty()).then(|| {
        html!(
            r#"<div class="caution">{}{}</div>"#,
            view.say(Word::DetailsBothShown),
            field_changes(view, &replaced)
        )
    })
}

/// A note's writer can change it at any time, so only the text that is shown here can become a rule.
fn note_text(view: &View, entry: &Entry) -> Html {
    match entry.body() {
        Ok(body) if entry.meta.is_note() => Html::from_iter([
            hidden(SHOWN_NOTE, body.revision),
            note(view, "caution", Word::NoteAsCore),
            html!(
                r#"<div class="scroll">{}</div>"#,
                text_diff(view, "", &body.text)
            ),
        ]),
        _ => Html::default(),
    }
}

fn page(view: &View, entry: &Entry, values: &Fields, problem: Option<&Problem>) -> PageResult {
    let target = Target::from(&entry.meta.id);
    let controls = view.controls(values);
    // Every skill is in the context, so core means nothing for one.
    let core = if entry.meta.is_skill() {
        controls.hidden(CORE.name)
    } else {
        controls.checkbox(CORE)
    };
    let form = WriteForm {
        fields: Html::from_iter([
            base::hidden_fields(&controls),
            controls.line(TITLE),
            controls.area(DESCRIPTION),
            project_field::render(view, values, problem),
            core,
            note_text(view, entry),
            controls.checkbox(ARCHIVED),
            controls.line(SUMMARY),
        ]),
        values,
        submit: Word::Save,
        entry: Some(&entry.meta),
        cancel: &view.target_href(&target, ""),
    };
    let is_outdated = details_in(values, BASE).ok() != Some(entry.meta.details());
    let main = Html::from_iter([
        heading(view, entry, &target, Html::default()),
        view.alert(problem),
        base::outdated_note(view).only_if(is_outdated),
        collision(view, values).unwrap_or_default(),
        html!(r#"<div class="narrow">{}</div>"#, form.render(view)),
    ]);
    Ok(view.form_page(&entry.meta.title, main, problem))
}
