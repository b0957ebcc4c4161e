//! The pages of a signed-in person. Each decodes its fields and calls a use case on the door,
//! which alone knows what that person may see and do.

mod base;
mod comparison;
mod context;
mod create;
mod description;
mod details;
mod edit;
mod editor;
mod entry;
mod feed;
mod files;
mod filter;
mod frame;
mod history;
mod list;
mod parts;
mod people;
mod project;
mod project_field;
mod record;
mod review;
mod search;
mod text;
mod undo;
mod upload;

pub use frame::{Admin, View, ViewReply};

use super::fields::Fields;
use super::problem::Problem;
use frame::PageResult;

impl View<'_> {
    /// Shows the page, or acts on the form that was sent to it.
    pub fn answer(&self, form: Option<&Fields>) -> ViewReply {
        let reply = match form {
            Some(form) => submit(self, form),
            None => show(self),
        };
        reply.unwrap_or_else(|problem| self.failure(&problem))
    }
}

fn show(view: &View) -> PageResult {
    match view.segments()[..] {
        [""] | ["sign-in"] => list::show(view),
        ["search"] => search::show(view),
        ["projects"] => project::show(view),
        ["context"] => context::show(view),
        ["changes"] => feed::show(view),
        ["change"] => history::change(view),
        ["take-back"] => undo::ask_to_take_back(view),
        ["new"] => create::show_entry(view),
        ["people"] => people::show(view, view.admin()?),
        ["people", "added"] => people::setup::show(view, view.admin()?),
        ["proposals"] => review::list::show(view),
        ["proposals", id] => review::single::show(view, &id.parse()?),
        ["proposals", id, "group"] => review::group::show(view, &id.parse()?),
        ["proposals", id, "download"] => review::single::download(view, &id.parse()?),
        ["entries", id, ref page @ ..] => {
            let target = &view.target(id)?;
            match page {
                [] => entry::show(view, target, text::rendered),
                ["source"] => entry::show(view, target, text::source),
                ["download"] => entry::download(view, target),
                ["history"] => history::show(view, target),
                ["files"] => files::show(view, target),
                ["description"] => description::show(view, target),
                ["details"] => details::show(view, target),
                ["edit"] => edit::show(view, target),
                ["new-file"] => create::show_file(view, target),
                ["restore"] => undo::ask_to_restore(view, target),
                _ => Err(Problem::NoSuchPage),
            }
        }
        _ => Err(Problem::NoSuchPage),
    }
}

fn submit(view: &View, form: &Fields) -> PageResult {
    match view.segments()[..] {
        ["people"] => people::submit(view, view.admin()?, form),
        ["people", "revoke"] => people::revoke(view, view.admin()?, form),
        ["take-back"] => undo::take_back(view, form),
        ["new"] => create::submit_entry(view, form),
        ["proposals", id] => review::single::decide(view, &id.parse()?, form),
        ["proposals", id, "group"] => review::group::decide(view, &id.parse()?, form),
        ["entries", id, page] => {
            let target = &view.target(id)?;
            match page {
                "files" => files::upload(view, target, form),
                "description" => description::submit(view, target, form),
                "details" => details::submit(view, target, form),
                "edit" => edit::submit(view, target, form),
                "new-file" => create::submit_file(view, target, form),
                "restore" => undo::restore(view, target, form),
                _ => Err(Problem::NoSuchPage),
            }
        }
        _ => Err(Problem::NoSuchPage),
    }
}
