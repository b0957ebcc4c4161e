//! Reading an entry, or one file of a skill.

use super::frame::{PageResult, View, ViewReply};
use super::parts::{
    button, figure, heading, may_change, name, note, note_with_link, primary_button, warning_notes,
};
use crate::entry::warning::Warning;
use crate::entry::{Entry, Error, Metadata, Revision, Target};
use crate::library::Version;
use crate::web::html::Html;
use crate::web::markdown::visible;
use crate::web::words::Word;

/// Shows a text as it reads, or as it was typed.
type Render = fn(&View, &Metadata, &Target, &str) -> Html;

pub fn download(view: &View, target: &Target) -> PageResult {
    let entry = view.door.entry(&target.id)?;
    let bytes = view.door.bytes(target, view.parameter("revision")?)?;
    let file = target.file.as_ref().unwrap_or(&entry.meta.path);
    Ok(ViewReply::File(file.clone(), bytes))
}

pub fn show(view: &View, target: &Target, render: Render) -> PageResult {
    let entry = view.door.entry(&target.id)?;
    let revision = view.parameter("revision")?;
    let (actions, body) = match view.door.read(target, revision) {
        Ok(version) => (
            buttons(view, &entry, target, earlier(&version), true),
            text_version(view, target, &version, render),
        ),
        Err(Error::NotText(_)) => {
            let current = view.door.bytes(target, None).ok();
            let current = current.map(|bytes| Revision::of(&bytes));
            let earlier = revision.filter(|revision| Some(*revision) != current);
            let actions = buttons(view, &entry, target, earlier, false);
            (actions, binary_version(view, target, earlier))
        }
        // The heading still leads to its history.
        Err(error @ Error::Unreadable { .. }) => (Html::default(), view.alert(Some(&error.into()))),
        Err(error) => return Err(error.into()),
    };
    let file = target.file.iter();
    let file = file.map(|file| html!(r#"<h2 class="file">{}</h2>"#, visible(file.as_str())));
    let main = html!(
        "{}{}{}",
        heading(view, &entry, target, actions),
        Html::from_iter(file),
        body
    );
    Ok(view.page(&name(&entry.meta, target), main))
}

fn earlier(version: &Version) -> Option<Revision> {
    (!version.is_current).then_some(version.body.revision)
}

fn buttons(
    view: &View,
    entry: &Entry,
    target: &Target,
    earlier: Option<Revision>,
    is_text: bool,
) -> Html {
    let href = |page| view.version_href(target, page, earlier);
    let mut buttons = button(view, &href("/download"), Word::Download);
    if !may_change(view, &entry.meta) {
        return buttons;
    }
    if earlier.is_some() {
        buttons.push(primary_button(view, &href("/restore"), Word::Restore));
        return buttons;
    }
    buttons.push(button(view, &href("/files"), Word::Replace).only_if(target.file.is_some()));
    buttons.push(primary_button(view, &href("/edit"), Word::Edit).only_if(is_text));
    buttons
}

fn text_version(view: &View, target: &Target, version: &Version, render: Render) -> Html {
    let body = &version.body;
    let time = view.time(body.updated_at);
    let size = view.language.size(body.text.len());
    let permalink = html!(
        r#"<a href="{}"><code>{}</code></a>"#,
        view.version_href(target, "", Some(body.revision)),
        body.revision.short()
    );
    let facts = if version.is_current {
        Word::Updated
    } else {
        Word::Replaced
    };
    html!(
        r#"{earlier}<p class="quiet">{facts}</p>{warnings}{figure}{text}"#,
        earlier = earlier_note(view, target).only_if(!version.is_current),
        facts = view.fill(facts, &[&time, &size, &permalink]),
        warnings = warning_notes(view, &Warning::all_in(&body.text)),
        figure = figure(view, target, earlier(version)),
        text = render(view, &version.entry.meta, target, &body.text),
    )
}

fn binary_version(view: &View, target: &Target, earlier: Option<Revision>) -> Html {
    let mut shown = figure(view, target, earlier);
    if shown.is_empty() {
        shown = note(view, "empty", Word::NotShown);
    }
    let note = earlier_note(view, target).only_if(earlier.is_some());
    html!("{}{}", note, shown)
}

fn earlier_note(view: &View, target: &Target) -> Html {
    let href = view.target_href(target, "");
    note_with_link(
        view,
        "caution",
        Word::EarlierVersion,
        &href,
        Word::CurrentVersion,
    )
}
