//! A form's base: the version that it was filled from, and against which it is saved.

use super::frame::{BASE, PageResult, View};
use super::parts::note_with_link;
use crate::entry::{Error, Revision, Stale};
use crate::web::controls::Controls;
use crate::web::fields::Fields;
use crate::web::html::Html;
use crate::web::problem::Problem;
use crate::web::words::Word;

/// The hidden field with the base from before a collision. While it is set, the form warns.
pub const FIRST_BASE: &str = "first-base";

pub fn hidden_fields(controls: &Controls) -> Html {
    let has_collided = controls.values.has(FIRST_BASE);
    let first = controls.hidden(FIRST_BASE);
    html!("{}{}", controls.hidden(BASE), first.only_if(has_collided))
}

pub fn revision(form: &Fields) -> Result<Revision, Problem> {
    let base = form.text(BASE).parse();
    base.map_err(|_| Problem::Other(Word::BrokenForm))
}

/// The form on a newer base, after a collision.
pub fn moved(form: &Fields, base: impl ToString) -> Fields {
    let mut moved = form.clone().with(BASE, base);
    if !form.has(FIRST_BASE) {
        moved.set(FIRST_BASE, form.text(BASE));
    }
    moved
}

/// Saves a form. If it collides with a newer version, `rebase` puts it on top of that one,
/// and it is shown again for its writer to decide.
pub fn save_or_rebase(
    view: &View,
    form: &Fields,
    save: impl FnOnce() -> PageResult,
    rebase: impl Fn(Revision) -> Result<Fields, Problem>,
    page: impl Fn(&Fields, Option<&Problem>) -> PageResult,
) -> PageResult {
    view.save_or_show(form, save, |problem| {
        let theirs = match problem {
            Some(Problem::Collision(theirs)) => *theirs,
            Some(Problem::Library(Error::Conflict(conflict)))
                if conflict.cause != Stale::Exists =>
            {
                conflict.current
            }
            _ => return page(form, problem),
        };
        page(&rebase(theirs)?, Some(&Problem::Collision(theirs)))
    })
}

/// A collision's page has no address of its own, and a reload can put it on a still newer base.
/// Firefox would restore the old typing into it, but not if the form's name has changed.
pub fn form_name(form: &Fields) -> Html {
    let name = Revision::of(form.text(BASE).as_bytes()).short();
    html!(r#" name="{}""#, name).only_if(form.has(FIRST_BASE))
}

/// For a form whose base is no longer the current version.
pub fn outdated_note(view: &View) -> Html {
    let href = view.here();
    note_with_link(view, "notice", Word::NewerVersion, &href, Word::StartAgain)
}
