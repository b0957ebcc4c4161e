//! Taking back one change, and restoring a version. Both first show what they will do.

use super::comparison::{Comparison, field_changes, text_diff};
use super::editor::{self, SUMMARY, WriteForm};
use super::frame::{BASE, PageResult, View};
use super::parts::{button, figure, name, note, title_bar};
use super::{base, record};
use crate::entry::limits::Summary;
use crate::entry::{Error, Metadata, Revision, Target};
use crate::library::Intent;
use crate::library::history::Change;
use crate::web::fields::Fields;
use crate::web::html::Html;
use crate::web::markdown::visible;
use crate::web::problem::Problem;
use crate::web::words::Word;

/// What the button would do now: `None` for nothing, and an error if it would be refused.
type Effect = Result<Option<Html>, Problem>;

pub fn ask_to_take_back(view: &View) -> PageResult {
    let change = view.door.change(&view.required("id")?)?;
    let why = view.say(Word::TakeBackSummary);
    let why = why.replace("{}", summary_of(view, &change));
    let why: String = why.chars().take(Summary::MAX).collect();
    let values = Fields::default().with(SUMMARY.name, why);
    take_back_page(view, &change, &values, None)
}

pub fn take_back(view: &View, form: &Fields) -> PageResult {
    let change = view.door.change(&view.required("id")?)?;
    let save = || match view.door.take_back(&change.id, editor::summary(form)?) {
        Err(Error::Conflict(now)) if Some(now.current) == change.from => {
            Ok(view.already_done(&now.target))
        }
        written => Ok(view.after(&written.map_err(take_back_problem)?)),
    };
    view.save_or_show(form, save, |problem| {
        // The entry may have changed since it was read.
        take_back_page(view, &view.door.change(&change.id)?, form, problem)
    })
}

fn summary_of<'c>(view: &View, change: &'c Change) -> &'c str {
    record::given_summary(change).unwrap_or(view.say(record::kind(change)))
}

fn take_back_problem(error: Error) -> Problem {
    match error {
        Error::Conflict(_) => Problem::Other(Word::CannotTakeBack),
        error => error.into(),
    }
}

fn take_back_page(
    view: &View,
    change: &Change,
    form: &Fields,
    problem: Option<&Problem>,
) -> PageResult {
    let (Some(entry), Some(target), true) =
        (&change.entry, &change.target, change.can_be_taken_back())
    else {
        return Err(Problem::NoSuchPage);
    };
    let line = &change.line;
    let summary = summary_of(view, change);
    let credited = record::credited(view, summary, line.actor.as_deref(), line.at);
    let effect = take_back_effect(view, change, &entry.meta, target);
    let heading = html!("<h2>{}</h2>", view.say(Word::TakeBackEffect));
    let confirmation = Confirmation {
        meta: &entry.meta,
        target,
        action: Word::TakeBack,
        hint: Word::TakeBackHint,
        done: Word::AlreadyTakenBack,
        context: html!(r#"<div class="rows"><div>{}</div></div>"#, credited),
        effect: effect.map(|shown| Some(html!("{}{}", heading, shown?))),
    };
    confirmation.page(view, form, problem)
}

fn take_back_effect(view: &View, change: &Change, meta: &Metadata, target: &Target) -> Effect {
    if let Some(fields) = &change.line.metadata {
        let reverted = meta.details().reverted(fields);
        let reverted = reverted.ok_or(Problem::Other(Word::CannotTakeBack))?;
        view.door.may_write_in(reverted.project.as_ref())?;
        let changes = meta.details().changes(&reverted);
        return Ok((!changes.is_empty()).then(|| field_changes(view, &changes)));
    }
    if change.from.is_none() || change.to.is_none() {
        return match target.file {
            Some(_) => file_effect(view, change, target),
            None => Ok((!meta.archived).then(|| note(view, "caution", Word::TakeBackCreation))),
        };
    }
    let current = view.door.bytes(target, None)?;
    let new = view.door.without_change(change, target, &current)?;
    let new = new.map_err(|_| Problem::Other(Word::CannotTakeBack))?;
    content_effect(view, meta, target, &current, &new)
}

/// For a change that added a file to a skill, or removed one.
fn file_effect(view: &View, change: &Change, target: &Target) -> Effect {
    let current = view.door.bytes(target, None).ok();
    let (words, revision) = match (current, change.from, change.to) {
        (Some(current), _, Some(added)) => {
            let allowed = view.door.may_remove(target, &current, added);
            allowed.map_err(take_back_problem)?;
            (Word::RemovesFile, added)
        }
        (None, Some(removed), _) => (Word::BringsFileBack, removed),
        (Some(current), Some(removed), None) if Revision::of(&current) != removed => {
            return Err(Problem::Other(Word::CannotTakeBack));
        }
        _ => return Ok(None),
    };
    let figure = figure(view, target, Some(revision));
    Ok(Some(html!("{}{}", note(view, "caution", words), figure)))
}

fn content_effect(
    view: &View,
    meta: &Metadata,
    target: &Target,
    current: &[u8],
    new: &[u8],
) -> Effect {
    if current == new {
        return Ok(None);
    }
    if let Ok(text) = str::from_utf8(new) {
        editor::check_text(view, meta, target, text)?;
    }
    let stored = Comparison::stored(view, target, Some(Revision::of(current)), Revision::of(new));
    if let Some(comparison) = stored {
        return Ok(Some(comparison.render(view)));
    }
    // Only a merge is no stored version, and only texts are merged.
    let [current, new] = [current, new].map(String::from_utf8_lossy);
    Ok(Some(text_diff(view, &current, &new)))
}

pub fn ask_to_restore(view: &View, target: &Target) -> PageResult {
    let why = view.say(Word::RestoreSummary);
    let why = why.replace("{}", &view.required::<Revision>("revision")?.short());
    let current = Revision::of(&view.door.bytes(target, None)?);
    view.pinned(current, |base| {
        let values = Fields::default().with(BASE, base).with(SUMMARY.name, why);
        restore_page(view, target, &values, None)
    })
}

pub fn restore(view: &View, target: &Target, form: &Fields) -> PageResult {
    let wanted = view.required("revision")?;
    let save = || {
        let intent = Intent {
            target: target.clone(),
            expected: base::revision(form)?,
            merge: false,
            summary: editor::summary(form)?,
        };
        match view.door.restore(&intent, wanted) {
            Err(Error::Conflict(now)) if now.current == wanted => Ok(view.already_done(target)),
            Err(Error::Conflict(_)) => Err(Error::NotAsShown.into()),
            written => Ok(view.after(&written?)),
        }
    };
    view.save_or_show(form, save, |problem| {
        restore_page(view, target, form, problem)
    })
}

/// It always compares with the current version, and says so if that is not the form's base.
fn restore_page(
    view: &View,
    target: &Target,
    form: &Fields,
    problem: Option<&Problem>,
) -> PageResult {
    let meta = &view.door.entry(&target.id)?.meta;
    let current = view.door.bytes(target, None)?;
    let revision = Revision::of(&current);
    let has_changed = problem.is_none() && base::revision(form).ok() != Some(revision);
    let confirmation = Confirmation {
        meta,
        target,
        action: Word::Restore,
        hint: Word::RestoreHint,
        done: Word::AlreadyRestored,
        context: note(view, "caution", Word::ChangedSinceShown).only_if(has_changed),
        effect: match view.door.bytes(target, Some(view.required("revision")?)) {
            Ok(wanted) => content_effect(view, meta, target, &current, &wanted),
            Err(error) => Err(error.into()),
        },
    };
    confirmation.page(view, &form.clone().with(BASE, revision), problem)
}

/// The page that shows what taking back or restoring would do, and asks whether to go on.
struct Confirmation<'a> {
    meta: &'a Metadata,
    target: &'a Target,
    action: Word,
    hint: Word,
    /// Said in place of the form if there is nothing left to do.
    done: Word,
    context: Html,
    effect: Effect,
}

impl Confirmation<'_> {
    /// Has a form only if its button would do something.
    fn page(self, view: &View, values: &Fields, problem: Option<&Problem>) -> PageResult {
        view.door.may_write_in(self.meta.project.as_ref())?;
        let subject = name(self.meta, self.target);
        let title = format!("{}: {subject}", view.say(self.action));
        let history = view.entry_href(&self.meta.id, "/history");
        let why_not = match self.effect {
            Ok(Some(effect)) => {
                let controls = view.controls(values);
                let form = WriteForm {
                    fields: Html::from_iter([
                        base::hidden_fields(&controls),
                        controls.line(SUMMARY),
                    ]),
                    values,
                    submit: self.action,
                    entry: Some(self.meta),
                    cancel: &history,
                };
                let main = Html::from_iter([
                    title_bar(visible(&title), Html::default()),
                    note(view, "lead", self.hint),
                    view.alert(problem),
                    self.context,
                    effect,
                    form.render(view),
                ]);
                return Ok(view.form_page(&title, main, problem));
            }
            Ok(None) => note(view, "notice", self.done),
            Err(refusal) => refusal.alert(view.language),
        };
        let heading = title_bar(visible(&title), button(view, &history, Word::History));
        let main = Html::from_iter([heading, self.context, why_not]);
        Ok(view.page_with_status(&title, main, problem))
    }
}
