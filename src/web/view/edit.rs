//! Editing the text of an entry, or of a skill's file.

use std::sync::Arc;

use super::base::{self, FIRST_BASE};
use super::comparison::text_diff;
use super::editor::{self, CONTENT, SUMMARY, WriteForm};
use super::frame::{BASE, PageResult, View};
use super::parts::{name, note};
use super::record;
use crate::entry::{Body, Revision, Target};
use crate::library::{Intent, Version};
use crate::text::merge::{Merged, merge};
use crate::web::fields::Fields;
use crate::web::html::Html;
use crate::web::problem::Problem;
use crate::web::textarea;
use crate::web::words::Word;

pub fn show(view: &View, target: &Target) -> PageResult {
    let current = view.door.read(target, None)?;
    let project = current.entry.meta.project.as_ref();
    view.door.may_write_in(project)?;
    view.pinned(current.body.revision, |base| {
        // An erased base stays the form's base, so that saving shows both sides.
        let body = version(view, target, base).unwrap_or(current.body);
        let values = Fields::default()
            .with(BASE, base)
            .with(CONTENT.name, textarea::shown(&body.text));
        page(view, target, &values, None)
    })
}

pub fn submit(view: &View, target: &Target, form: &Fields) -> PageResult {
    base::save_or_rebase(
        view,
        form,
        || save(view, target, form),
        |theirs| Ok(rebased(view, target, form, theirs)),
        |values, problem| page(view, target, values, problem),
    )
}

fn save(view: &View, target: &Target, form: &Fields) -> PageResult {
    let intent = Intent {
        target: target.clone(),
        expected: base::revision(form)?,
        merge: true,
        summary: editor::summary(form)?,
    };
    let (_, typed) = base_and_typed(view, target, form);
    Ok(view.after(&view.door.update(&intent, &typed)?))
}

/// `None` if the history no longer has it.
fn version(view: &View, target: &Target, revision: Revision) -> Option<Arc<Body>> {
    Some(view.door.read(target, Some(revision)).ok()?.body)
}

/// The version that the form was filled from, and the text that its writer means.
fn base_and_typed(view: &View, target: &Target, form: &Fields) -> (Option<Arc<Body>>, String) {
    let base = base::revision(form).ok();
    let base = base.and_then(|base| version(view, target, base));
    let base_text = base.as_ref().map_or("", |base| &base.text);
    let typed = textarea::edited(base_text, form.text(CONTENT.name));
    (base, typed)
}

/// The form on top of the version `theirs`, with those of its changes that do not collide.
fn rebased(view: &View, target: &Target, form: &Fields, theirs: Revision) -> Fields {
    let mut values = base::moved(form, theirs);
    let (base, typed) = base_and_typed(view, target, form);
    if let Some((base, theirs)) = base.zip(version(view, target, theirs)) {
        let merged = merge_preferring_ours(view, &base.text, &typed, &theirs.text);
        values.set(CONTENT.name, textarea::shown(&merged));
    }
    values
}

fn merge_preferring_ours(view: &View, base: &str, ours: &str, theirs: &str) -> String {
    let merge = || Merged::new(base, ours, theirs).preferring_ours();
    view.door.throttled(ours.len() + theirs.len(), merge)
}

/// It must not fail, even if the entry is gone, or the typed text would be lost.
fn page(view: &View, target: &Target, form: &Fields, problem: Option<&Problem>) -> PageResult {
    let current = view.door.read(target, None).ok();
    let meta = current.as_ref().map(|current| &current.entry.meta);
    let name = meta.map_or_else(|| target.to_string(), |meta| name(meta, target));
    let is_outdated = current
        .as_ref()
        .is_some_and(|current| base::revision(form).ok() != Some(current.body.revision));
    let mut notes = base::outdated_note(view).only_if(is_outdated);
    notes.push(collision(view, target, form).unwrap_or_default());
    let controls = view.controls(form);
    let editor = WriteForm {
        fields: Html::from_iter([
            base::hidden_fields(&controls),
            controls.area(CONTENT),
            controls.line(SUMMARY),
        ]),
        values: form,
        submit: Word::Save,
        entry: meta,
        cancel: &view.target_href(target, ""),
    };
    let previewed = current.as_ref().filter(|_| editor::wants_preview(form));
    let preview = previewed.map(|current| preview(view, target, current, form));
    let title = view.say(Word::Editing).replace("{}", &name);
    editor.page(view, &title, problem, notes, preview)
}

/// Shows what saving would store now, which includes what others have saved since the base.
fn preview(view: &View, target: &Target, current: &Version, form: &Fields) -> Html {
    let (meta, current) = (&current.entry.meta, &current.body);
    let (base, typed) = base_and_typed(view, target, form);
    let merge = || merge(&base?.text, &typed, &current.text).ok();
    let merged = view.door.throttled(typed.len() + current.text.len(), merge);
    match merged {
        Some(merged) => editor::preview(view, meta, target, Some(&current.text), &merged, None),
        None => {
            let refusal = Problem::Other(Word::WouldCollide);
            editor::preview(view, meta, target, None, &typed, Some(refusal))
        }
    }
}

/// What the others saved, and which of it the form's text would replace. `None` with no collision.
fn collision(view: &View, target: &Target, form: &Fields) -> Option<Html> {
    let first_base = form.text(FIRST_BASE).parse().ok()?;
    let (theirs, typed) = base_and_typed(view, target, form);
    let theirs = &theirs?.text;
    let credits = view.door.credits_since(target, Some(first_base));
    let (their_changes, with_theirs) = match version(view, target, first_base) {
        Some(first) => (
            text_diff(view, &first.text, theirs),
            merge_preferring_ours(view, &first.text, theirs, &typed),
        ),
        None => (Html::default(), theirs.clone()),
    };
    let replaced = if with_theirs == typed {
        note(view, "notice", Word::NothingReplaced)
    } else {
        let warning = note(view, "caution", Word::BothShown);
        html!("{}{}", warning, text_diff(view, &with_theirs, &typed))
    };
    Some(html!(
        r#"<h2>{}</h2><ul class="feed"><li class="card">{}{}</li></ul>{}"#,
        view.say(Word::TheirChanges),
        record::credits(view, &credits),
        their_changes,
        replaced
    ))
}
